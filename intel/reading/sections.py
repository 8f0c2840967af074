"""Free, quoted and metered plans that a page offers in a section of text, away from its cards."""

from itertools import takewhile

from intel.reading.cards import Card, Survey
from intel.reading.groups import MAX_CARDS, MAX_SIBLINGS
from intel.reading.kinds import QUOTE_OFFER, cost_line, quote_offer, states_cost_plainly
from intel.reading.layout import Line
from intel.reading.looks import CONTROL
from intel.reading.names import Name
from intel.reading.vocabulary import count_words, words

MAX_SECTION_LINES = 15
SECTION_TITLE = (
    r"(?:(?:.* )?(?:for|try|need|want|in|our|go|about) (?:an? |the )?)?(enterprise)"
    r"(?: (?:plan|edition|solution|pricing|licen[sc]e|option|customer)s?)?\W*"
    r"|(?:(?:start with|try|get|use|join) (?:our|the) |the )?"
    r"((?:free|custom|community|open[- ]source) (?:plan|tier|edition|version)|free|pay[- ]as[- ]you[- ]go)"
)
PLAN_TITLE = r"(?:.+ )?(?:plan|edition|tier|licen[sc]e|{audience}|enterprise)|(?:plano?|offre|édition) .+"
TITLE_TAGS = ("strong", "b", "dt")


def section_cards(survey: Survey, taken: set[Line]) -> list[Card]:
    """The sections that have a plan's title and say what it costs, or leave that to the page's offer of a quote."""
    titles = [line for line in survey.page.body if len(line.text) < 60 and line not in taken and _may_be_title(line)]
    sections = [section for line in titles[:MAX_SIBLINGS] if (section := _section(survey, line, taken))]
    offered = [section for section in sections if _offers_itself(section)]
    silent = [each for each in sections if words(PLAN_TITLE).fullmatch(each.name.lower) and not cost_line(each)]
    if len(silent) > 1 and (quote := quote_offer(survey)):
        for section in silent:
            section.lines.append(quote)
        offered += silent
    return offered[:MAX_CARDS]


def _offers_itself(card: Card) -> bool:
    """Any section can end in "Contact us". Unless its title is a plan's own, it must say outright what it costs."""
    if words(SECTION_TITLE).fullmatch(card.name.line.lower):
        return bool(cost_line(card))
    if words(PLAN_TITLE).fullmatch(card.name.lower):
        return bool(card.lead) or any(map(states_cost_plainly, card.lines[1:8]))
    return any(words(f"{QUOTE_OFFER}|{{on_request}}").search(line.lower[:200]) for line in card.lines[1:8])


def _may_be_title(line: Line) -> bool:
    return line.heading > 1 or line.box.tag in TITLE_TAGS or "Enterprise" in line.text[:40]


def _plan_title(survey: Survey, title: Line) -> Name | None:
    """A short name that says it is a plan's, or any that heads a list."""
    listed = title.heading and any(line.listed for line in survey.page.lines[title.number : title.number + 2])
    name = survey.name_on(title) if listed or words(PLAN_TITLE).match(title.lower) else None
    if not name or count_words(name.text) > 3 or words("^for|{extras}|support|services?").search(name.lower):
        return None
    return name if listed or words(PLAN_TITLE).fullmatch(name.lower) else None


def _section(survey: Survey, title: Line, taken: set[Line]) -> Card | None:
    """Under a title such as "Education plan" or "Looking for Enterprise?"."""
    text, box = title.lower, title.box
    if found := len(text) == len(title.text) and words(SECTION_TITLE).fullmatch(text):
        name = Name(title.text[slice(*found.span(found.lastindex or 0))], title, box, 2)
    elif text.count(" ") > 3 or not (name := _plan_title(survey, title)):
        return None
    below = survey.page.lines[title.number : title.number + MAX_SECTION_LINES]
    if not title.heading:
        # Other text heads only the small box that it begins.
        own = next((lines for outer in box.outwards() if len(lines := survey.page.lines_in(outer)) > 1), [title])
        heads = own[0] is title and len(own) < MAX_SECTION_LINES and not box.style & CONTROL
        below = own[1:] if heads and "|" not in own[-1].before else []
    # A line of the title's own rank straight below it is its subtitle.
    ends = (line for line in below[1:] if 0 < line.heading <= title.heading)
    end = next(ends, None)
    lines = [title, *takewhile(lambda line: line is not end and line not in taken, below)]
    lines = [line for line in lines if not line.chrome]
    card = Card(lines, survey.offers_in(lines), [name], [box])
    lead = card.lead
    return card if len(lines) > 1 and not (lead and lead.amount.value and not lead.metered) else None

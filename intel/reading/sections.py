"""Free, quoted and metered plans that a page offers in a section of text, away from its cards."""

from itertools import takewhile

from intel.reading.cards import Card, Survey, known_names, says_free
from intel.reading.groups import MAX_SIBLINGS
from intel.reading.kinds import QUOTE_OFFER, unpriced_kind
from intel.reading.layout import CONTROL, Line
from intel.reading.names import Name
from intel.reading.sidelines import is_add_on, is_menu, is_sideline
from intel.reading.vocabulary import count_words, words

MAX_SECTION_LINES = 15
SECTION_TITLE = (
    r"(?:(?:.* )?(?:for|try|need|want|in|our|go|about) (?:an? |the )?)?(enterprise)"
    r"(?: (?:plan|edition|solution|pricing|licen[sc]e|option|customer)s?)?\W*"
    r"|(?:(?:start with|try|get|use|join) (?:our|the) |the )?"
    r"((?:free|custom|community|open[- ]source) (?:plan|tier|edition|version)|free|pay[- ]as[- ]you[- ]go)"
)
TITLE_TAGS = ("strong", "b", "dt")


def section_plans(survey: Survey, cards: list[Card], taken: set[Line]) -> list[Card]:
    """At most one of each kind that the cards lack."""
    titles = [line for line in survey.page.body if len(line.text) < 60 and line not in taken and _may_be_title(line)]
    sections = [
        section for line in titles[:MAX_SIBLINGS] if (section := _section(survey, line, taken, beside=bool(cards)))
    ]
    names = known_names(cards)
    kinds = {None, *map(unpriced_kind, cards)} if sections else set[None]()
    found: dict[object, Card] = {}
    for section in sections:
        if (kind := unpriced_kind(section)) not in kinds and not any(section.name.key in name for name in names):
            found.setdefault(kind, section)
    return list(found.values())


def _may_be_title(line: Line) -> bool:
    return line.heading > 1 or line.box.tag in TITLE_TAGS or "Enterprise" in line.text[:40]


def _section(survey: Survey, title: Line, taken: set[Line], *, beside: bool) -> Card | None:
    """Under a title such as "Free plan" or "Looking for Enterprise?", or beside other plans under any plan's name."""
    text, box = title.lower, title.box
    found = len(text) == len(title.text) and words(SECTION_TITLE).fullmatch(text)
    if found:
        name = Name(title.text[slice(*found.span(found.lastindex or 0))], title, box, 2, weak=False)
    elif not (beside and text.count(" ") < 4 and (name := survey.name_on(title)) and count_words(name.text) <= 3):
        return None
    below = survey.page.lines[title.number : title.number + MAX_SECTION_LINES]
    if not title.heading:
        # Other text heads only the small box that it begins.
        own = next((lines for outer in box.outwards() if len(lines := survey.page.lines_in(outer)) > 1), [title])
        below = own[1:] if own[0] is title and len(own) < MAX_SECTION_LINES and not box.style & CONTROL else []
    lines = [title, *takewhile(lambda line: not (0 < line.heading <= title.heading or line in taken), below)]
    lines = [line for line in lines if not line.chrome]
    card = Card(lines, survey.offers_in(lines), [name], [box])
    if len(lines) < 2 or not (found or _offers_itself(card)):
        return None
    return None if is_menu(lines) or is_add_on(card) or is_sideline(survey, title.number) else card


def _offers_itself(card: Card) -> bool:
    """A section of any name can end in "Contact us". A plan's says what it costs, and is named or built like one."""
    name = card.name.lower
    named = words(r"(?:.+ )?(?:plan|edition|licen[sc]e|{audience})|plan .+").fullmatch(name)
    if not (named or (card.has_list and card.name.line.heading)) or words("^for|{extras}|support|services?").search(
        name
    ):
        return False
    for line in card.lines[1:8]:
        text = line.lower[:200]
        if words(f"{QUOTE_OFFER}|{{on_request}}|request pricing").search(text) or (
            named and words("{usage}").search(text)
        ):
            return True
        if named and (says_free(line) or words("{free_prose}|free of charge").search(text)):
            return True
    return bool(named and card.lead and card.lead.metered)

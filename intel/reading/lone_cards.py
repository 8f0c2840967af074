"""Plans whose cards do not repeat: a company's only plan, or a banner beside the others."""

import re

from intel.reading.cards import NAME_LINES, Card, Survey, known_names
from intel.reading.groups import MAX_CARDS
from intel.reading.kinds import unpriced_kind
from intel.reading.layout import CONTROL, Line
from intel.reading.names import Name, alike, same_template
from intel.reading.offers import Offer
from intel.reading.sections import section_plans
from intel.reading.sidelines import is_add_on, is_menu, is_sideline
from intel.reading.terms import Terms
from intel.reading.vocabulary import count_words, words

MAX_LONE_CARD_LINES = 80
APART_WORD = "{tier}|^(?:dedicated|life ?time|private cloud|custom(?= plan|$)|plano |offre |formule )"
APART = (
    rf"(?:\w+ )?(?:{APART_WORD})(?: plans?| edition| tier| solutions?| cloud| server| package| licen[sc]e|プラン)?"
    r"|(?:plano|offre|formule)(?: \w+){1,2}"
)
TITLE_BREAK = re.compile(r" [-–—|·:•] |: ")
PAGE_TITLE = "(?!plan|pa[ck]|licen|subscr|member|abon|edition|プラン){pricing}|{rivals}"


def with_others(survey: Survey, cards: list[Card], taken: set[Line]) -> list[Card]:
    """With the plans beside these, and the sections that offer a kind of plan which is still lacking."""
    cards = cards and cards + _plans_beside(survey, cards, taken)
    if cards and (first := _first_plan(survey, taken)):
        cards.insert(0, first)
    return cards + section_plans(survey, cards, taken)


def _first_plan(survey: Survey, taken: set[Line]) -> Card | None:
    """A full card that holds the page's first price, above a set of packs or of other editions."""
    offer = next(iter(survey.headlines), None)
    if not offer or offer.other_words or not offer.terms.period or offer.amount.line in taken:
        return None
    card = _grow(survey, offer.amount.line, taken, named=False)
    return card if card and card.has_button and card.has_list and _is_only_plan(card, offer, True) else None


def _plans_beside(survey: Survey, cards: list[Card], taken: set[Line]) -> list[Card]:
    """Plans that stand apart from the others, such as a banner for large customers."""
    model, found = cards[0], list[Card]()
    known, title = known_names(cards), model.name.box
    last = max(card.lines[-1].number for card in cards)
    for line in survey.page.lines[max(model.lines[0].number - 25, 0) : last + 60]:
        if line in taken or line.chrome or len(line.text) > 60:
            continue
        one, other = line.box, line.pieces[-1].box
        likely = (alike(one, title) or (other is not one and alike(other, title))) and (
            title.classes in (one.classes, other.classes)
            or survey.offers_in(survey.page.lines[line.number - 1 : line.number + NAME_LINES])
        )
        name = survey.name_on(line) if likely or words(APART_WORD).search(line.lower) else None
        if not name or name.key in known:
            continue
        called_plan = bool(words(APART).fullmatch(name.lower))
        card = _grow(survey, line, taken, named=True) if called_plan or name.looks_like(model.name) else None
        if card and _stands_as_plan(survey, card) and _joins(card, cards, called_plan):
            found.append(card)
            taken.update(card.lines)
    return found


def _stands_as_plan(survey: Survey, card: Card) -> bool:
    if len(card.lines) < 3 or card.boxes[0].tag == "tr" or not (card.lead or card.has_button):
        return False
    extra = words("{extras}").search(" ".join(line.text for line in card.lines[:3] if len(line.text) < 40).lower())
    return not (extra or is_menu(card.lines) or is_sideline(survey, card.lines[0].number))


def _joins(card: Card, cards: list[Card], called_plan: bool) -> bool:
    """Whether a card is named as a plan or built like the others. A second free plan must be built like them."""
    model = cards[0]
    twin = card.is_twin_of(model) and same_template(card.boxes[0], model.boxes[0])
    if not (card.lead and card.lead.amount.value):
        if twin:
            return called_plan or (not card.lead and count_words(card.name.text) <= 3)
        return called_plan and not (unpriced_kind(card) == "free" and "free" in map(unpriced_kind, cards[:MAX_CARDS]))
    same_price_style = (
        model.lead
        and same_template(card.lead.amount.box, model.lead.amount.box)
        and card.lead.terms.period == model.lead.terms.period
    )
    repeats = any(each.lead and each.lead.amount.value == card.lead.amount.value for each in cards)
    return called_plan or (not repeats and (twin or bool(same_price_style and card.has_button)))


def only_plans(survey: Survey, sidelines: set[Line], *, about_pricing: bool) -> list[Card]:
    """Plans on a page where no cards repeat, unless on the sidelines."""
    found: list[Card] = []
    taken = set(sidelines)
    amounts: set[float] = set()
    # A price that stands by itself is more surely a card's than one in a title or on a button.
    for offer in sorted(survey.headlines[:MAX_CARDS], key=lambda offer: offer.other_words > 0):
        card = _grow(survey, offer.amount.line, taken, named=False)
        if not card or len(card.lines) < 3 or is_sideline(survey, card.lines[0].number) or is_add_on(card):
            continue
        if _is_only_plan(card, offer, about_pricing) and (
            not found or (card.name.score >= 2 and offer.amount.value not in amounts)
        ):
            found.append(card)
            taken.update(card.lines)
            amounts.add(offer.amount.value)
    if about_pricing and not found:
        found = _unnamed_plan(survey)
    return with_others(survey, found, taken) if found or about_pricing else []


def _unnamed_plan(survey: Survey) -> list[Card]:
    """A page's one price, with no name of its own, is the product's. Its name is that of the title and a line."""
    page, offers = survey.page, [offer for offer in survey.headlines if offer.amount.value]
    offer = next(
        (offer for offer in offers if not offer.other_words and offer.terms.period not in (None, "other")), None
    )
    if not offer or len({each.amount.value for each in offers}) > 1:
        return []
    number = offer.amount.line.number
    heading = next((line.lower for line in reversed(page.lines[: number - 1]) if line.heading), "")
    if words("{extras}|{rivals}|{questions}|others?").search(heading):
        return []
    parts = [part for part in TITLE_BREAK.split(page.title) if not words("{pricing}").search(part.lower())]
    text = page.site_name or min(parts, key=len, default="")
    named = next((line for line in page.lines if text and text.casefold() in line.text.casefold()), None)
    if not named or count_words(text) > 3:
        return []
    lines = page.cited(offer.lines)
    return [Card(lines, survey.offers_in(lines), [Name(text, named, named.box)], [offer.amount.box])]


def _is_only_plan(card: Card, offer: Offer, about_pricing: bool) -> bool:
    name = card.name.lower
    far = not card.name.line.heading and offer.amount.line.number - card.name.line.number > NAME_LINES
    is_link = card.name.box.style & CONTROL & ~offer.amount.box.style
    if _holds_others(card, offer) or card.name.score < -1 or far or is_link or words(PAGE_TITLE).search(name):
        return False
    usual = bool(words("{tier}|plan|package").search(name))
    if not offer.amount.value:
        real = usual or (card.has_button and any(words("{free}").search(line.lower) for line in card.lines[:6]))
    else:
        real = not words("{free}").match(name)
    signs = (card.name.score >= 2) + card.has_button + card.has_list + (offer.terms != Terms())
    return real and (signs >= 2 if about_pricing else usual and signs >= 3 and bool(offer.terms.period))


def _holds_others(card: Card, offer: Offer) -> bool:
    """Whether prices set like this one follow at a distance, each for a plan whose name was not found."""
    one = offer.amount
    others = (each.amount for each in card.offers if not (each.other_words or each.aside) and each.terms == offer.terms)
    return any(
        each.value != one.value and abs(each.line.number - one.line.number) > 3 and alike(each.box, one.box)
        for each in others
    )


def _grow(survey: Survey, line: Line, taken: set[Line], *, named: bool) -> Card | None:
    """The box around a name or a price that holds both, with as much more as is not another plan's."""
    best: Card | None = None
    for box in line.box.outwards():
        lines = survey.page.lines_in(box)
        if box.tag == "tr" and len(box.children) > 2:
            break
        if len(lines) > MAX_LONE_CARD_LINES or not taken.isdisjoint(lines):
            break
        card = survey.card([box])
        if card and named and card.name.line is not line:
            break
        if best and (not card or (card.name is not best.name and card.name.score <= best.name.score)):
            break
        if card and _is_parted(card, line):
            break
        if card and (card.lead or (named and unpriced_kind(card))):
            best = card
            if len(lines) > 4 and card.has_button and (card.name.score >= 2 or card.has_list):
                break
    return best


def _is_parted(card: Card, line: Line) -> bool:
    """Whether a heading of the name's rank stands between the name and this line."""
    title = card.name.line
    return any(title.number < each.number < line.number and 0 < each.heading <= title.heading for each in card.lines)

"""Cards that do not repeat: a company's only plan, or a banner beside the others."""

import re

from intel.reading.cards import NAME_LINES, Card, Survey
from intel.reading.groups import MAX_CARDS
from intel.reading.kinds import unpriced_kind
from intel.reading.layout import Line
from intel.reading.names import Name, alike, same_template
from intel.reading.vocabulary import count_words, words

MAX_LONE_CARD_LINES = 80
APART_WORD = "{tier}|^(?:dedicated|life ?time|private cloud|custom(?= plan|$)|plano |offre |formule )"
APART = (
    rf"(?:\w+ )?(?:{APART_WORD})(?: plans?| edition| tier| solutions?| cloud| server| package| deal"
    r"| licen[sc]e|プラン)?"
    r"|(?:plano|offre|formule)(?: \w+){1,2}"
)
TITLE_BREAK = re.compile(r" [-–—|·:•] |: ")
PAGE_TITLE = "(?!plan|pa[ck]|licen|subscr|member|abon|edition|プラン){pricing}|{rivals}"


def lone_cards(survey: Survey, cards: list[Card], taken: set[Line]) -> list[Card]:
    """What may be a plan outside the lines that are taken: around a price, or under a name near the known cards."""
    prices = (offer.amount.line for offer in survey.headlines[:MAX_CARDS] if not (cards and offer.other_words > 2))
    grown = [_grow(survey, line, taken, named=True) for line in (_titles_beside(survey, cards, taken) if cards else ())]
    for line in prices:
        if line not in taken and not any(card and card.lead and card.lead.amount.line is line for card in grown):
            grown.append(_grow(survey, line, taken, named=False))
    found = {card.name.line: card for card in reversed(grown) if card}
    likely = [card for card in reversed(found.values()) if _may_be_plan(card, alone=not cards)]
    if cards:
        return [card for card in likely if _joins(card, cards[0])]
    # On a page of another subject, the only plan must be called one.
    return [card for card in likely if survey.about_pricing or (card.is_subscription and _is_called_plan(card))]


def is_named_apart(name: Name) -> bool:
    """Whether a name is enough to tell that it is a plan's."""
    return bool(words(APART).fullmatch(name.lower) or words("{audience}").match(name.lower))


def _joins(card: Card, model: Card) -> bool:
    """Whether a card beside the plans is named as one, or built like them."""
    if is_named_apart(card.name) or card.is_built_like(model):
        return True
    one, other = card.lead, model.lead
    return bool(one and other and card.has_button and same_template(one.amount.box, other.amount.box))


def _is_called_plan(card: Card) -> bool:
    return card.name.usual or bool(words("plan|package").search(card.name.lower))


def _titles_beside(survey: Survey, cards: list[Card], taken: set[Line]) -> list[Line]:
    """The lines that are named as a plan, or set like the plans' names."""
    model, titles = cards[0].name, list[Line]()
    last = max(card.lines[-1].number for card in cards)
    for line in survey.page.lines[max(cards[0].lines[0].number - 25, 0) : last + 60]:
        if line in taken or line.chrome or len(line.text) > 60:
            continue
        one, other = line.box, line.pieces[-1].box
        likely = (alike(one, model.box) or (other is not one and alike(other, model.box))) and (
            model.box.classes in (one.classes, other.classes)
            or survey.offers_in(survey.page.lines[line.number - 1 : line.number + NAME_LINES])
        )
        name = survey.name_on(line) if likely or words(APART_WORD).search(line.lower) else None
        if name and (name.looks_like(model) or words(APART).fullmatch(name.lower)):
            titles.append(line)
    return titles[:MAX_CARDS]


def _may_be_plan(card: Card, *, alone: bool) -> bool:
    if len(card.lines) < 3 or card.boxes[0].tag == "tr" or not (card.lead or card.has_button):
        return False
    unsold = not (card.is_subscription or card.has_button or _is_called_plan(card) or (card.has_list and alone))
    if card.lead and card.lead.amount.value and (unsold or words("{free}").match(card.name.lower)):
        return False
    return not (words(PAGE_TITLE).search(card.name.lower) or _holds_others(card))


def unnamed_plan(survey: Survey) -> list[Card]:
    """A page's one price, with no name of its own, is the product's. Its name is that of the title and a line."""
    page, offers = survey.page, [offer for offer in survey.headlines if offer.amount.value]
    offer = next(
        (offer for offer in offers if not offer.other_words and offer.terms.period not in (None, "other")), None
    )
    if not offer or len({each.amount.value for each in offers if each.other_words < 3}) > 1:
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


def _holds_others(card: Card) -> bool:
    """Whether prices set like this one follow at a distance, each for a plan whose name was not found."""
    if not (offer := card.lead):
        return False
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
    """Whether the page's title, or a heading of the name's rank, stands between the name and this line."""
    title = card.name.line
    return any(
        title.number < each.number < line.number and 0 < each.heading <= (title.heading or 1) for each in card.lines
    )

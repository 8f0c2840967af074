"""Tells what has a price and is no plan: add-ons, rivals' prices, worked examples and answers."""

from intel.reading.cards import Card, Survey, known_names
from intel.reading.layout import Line
from intel.reading.money import DIGIT
from intel.reading.page import Page
from intel.reading.vocabulary import plain, words

HEADING_REACH = 6


def is_sideline(survey: Survey, number: int) -> bool:
    """Whether other prices came first, and the title over this line announces add-ons, rivals or questions."""
    above = survey.page.lines[max(number - HEADING_REACH, 0) : number - 1]
    heading = next((line for line in reversed(above) if line.heading), None)
    if not heading or not survey.headlines or survey.headlines[0].amount.line.number >= heading.number:
        return False
    # A slogan may stand under a small label that says what the section is.
    label = survey.page.lines[heading.number - 2].lower
    text = heading.lower
    own = "plans" in text or words("{tier} (?:vs\\.?|versus) {tier}").search(text)
    announced = len(text) <= 70 and not own and words("{extras}|{rivals}|{questions}").search(text)
    return bool(announced or words(r"(?:{extras} ?)+").fullmatch(label))


def is_aside(survey: Survey, card: Card) -> bool:
    """For a card or a section by itself, which has no set to speak for it."""
    extra = any(words("{extras}").search(line.lower) for line in card.lines[:3] if len(line.text) < 40)
    return extra or is_add_on(card) or is_menu(card.lines) or is_sideline(survey, card.lines[0].number)


def is_add_on(card: Card) -> bool:
    """Whether the card says so of itself, before its list."""
    opening = (line for line in card.lines[:4] if line.box.tag != "li")
    if card.lines[0].heading and words("add[- ]?ons").fullmatch(card.lines[0].lower):
        return True
    said = words(r"\W*(?:optional |an )?add[- ]?on(?:\W*$| (?:to|for) )")
    return card.name.lower.endswith(("add-on", "addon", "time setup", "setup fee")) or any(
        said.match(line.lower) for line in opening
    )


def is_other_product(card: Card, first: Card) -> bool:
    """Whether two cards only share a name. A pane for another billing term repeats the plan's features."""
    if (
        card.column
        or first.column
        or not card.lead
        or (first.lead and first.lead.amount.value == card.lead.amount.value)
    ):
        return False
    one, other = ({line.text for line in each.lines if not DIGIT.search(line.text)} for each in (card, first))
    return min(len(one), len(other)) > 5 and len(one & other) * 3 < min(len(one), len(other)) * 2


def is_menu(lines: list[Line]) -> bool:
    return sum(line.clickable for line in lines) > max(3, len(lines) / 2)


def are_rivals(cards: list[Card], title: set[str]) -> bool:
    """Whether one card begins with a word of the title, and a priced one beside it is neither ours nor on sale.

    Under a title such as "Acme vs Globex", the cards that it names are all suspect.
    """
    others = [card for card in cards if card.name.key.partition(" ")[0] not in title]
    if "vs" in title and len(others) < len(cards) - 1:
        return True
    return len(others) == len(cards) - 1 and any(
        card.lead and card.lead.amount.value and not card.has_button and not _is_usual(card) for card in others
    )


def are_extras(cards: list[Card], plans: list[Card]) -> bool:
    """Whether a set of other names is sold on top of subscriptions: rates for usage, or small cards further down."""
    names = known_names(plans)
    if not any(plan.is_subscription for plan in plans) or any(
        _is_usual(card) or card.name.key in names for card in cards
    ):
        return False
    if all(card.lead and card.lead.metered for card in cards):
        return True
    apart = all(cards[0].lines[0].number > plan.lines[-1].number + 1 for plan in plans)
    return apart and all(card.lead and len(card.lines) < 5 and not card.column for card in cards)


def title_words(page: Page) -> set[str]:
    """The words of the title that may be the product's name."""
    return {word for word in plain(page.title).split() if not words("{tier}|{pricing}|{filler}").fullmatch(word)}


def _is_usual(card: Card) -> bool:
    return card.name.weak or bool(words("{tier}").match(card.name.lower))

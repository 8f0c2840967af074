"""The sets of cards that are worth weighing as plans."""

from itertools import islice

from intel.reading.cards import Card, Survey, says_contact
from intel.reading.groups import MAX_CARDS, Group, find_groups
from intel.reading.layout import Line
from intel.reading.sidelines import is_menu
from intel.reading.vocabulary import words

MAX_UNPRICED_LINES = 25
"""How far below a usual name its offer of a quote may stand, in a second set of plans."""


def candidate_groups(survey: Survey) -> list[Group]:
    groups = find_groups(survey, [offer.amount.box for offer in survey.headlines])
    if survey.about_pricing:
        groups += _unpriced_groups(survey, {line for group in groups for line in group.lines})
    else:
        groups = [group for group in groups if _speaks_for_itself(group.cards)]
    return [group for group in groups if not _are_copies(group.cards) and not _are_figures(group.cards)]


def _unpriced_groups(survey: Survey, taken: set[Line]) -> list[Group]:
    """Sets of plans that show no amount. With so little to go on, they need a usual name or lists of features."""
    short = [line for line in survey.page.lines if len(line.text) < 40 and not line.chrome and line not in taken]
    if taken:
        usual = (line.number for line in short if words("{tier}").search(line.lower) and survey.name_on(line))
        reach = {number + step for number in usual for step in range(MAX_UNPRICED_LINES)}
        short = [line for line in short if line.number in reach]
    lines = (line for line in short if len(line.text) < 20 or line.clickable)
    sign = words("{demo}|enterprise(?: plan| edition)?$")
    anchors = (line.box for line in lines if says_contact(line) or sign.match(line.lower))
    groups = find_groups(survey, list(islice(anchors, MAX_CARDS)))
    groups = [group for group in groups if all(taken.isdisjoint(card.lines) for card in group.cards)]
    groups = [group for group in groups if not any(is_menu(card.lines) for card in group.cards)]
    return [
        group
        for group in groups
        if any(card.name.usual for card in group.cards)
        or (not taken and all(card.has_list or len(card.lines) > 4 for card in group.cards))
    ]


def _are_figures(cards: list[Card]) -> bool:
    """Whether they are only labels with amounts, as a list of fees is."""
    thin = all(card.lead and len(card.lines) < 3 and not card.column for card in cards)
    return thin and not any(
        card.is_subscription or card.has_button or card.name.usual or card.name.weak for card in cards
    )


def _are_copies(cards: list[Card]) -> bool:
    """Whether they are one card in many languages or panes."""
    amounts = {card.lead and card.lead.amount.value for card in cards}
    return len(cards) > 3 and len(amounts) == 1 and all(amounts) and not any(card.name.usual for card in cards)


def _speaks_for_itself(cards: list[Card]) -> bool:
    """On a page of another subject, amounts under headings are as likely figures or pictures of the product."""
    built_as_plans = all(card.has_button and card.has_list for card in cards)
    unpaid = any(not (card.lead and card.lead.amount.value) for card in cards)
    return (built_as_plans and unpaid) or any(card.name.usual or card.is_subscription for card in cards)

"""Reads a page's plans by rule. With no key this is the extractor; with one, it is the check on the model."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

from intel.reading.cards import Card, Survey, says_free
from intel.reading.defaults import Defaults, read_defaults
from intel.reading.features import read_features
from intel.reading.groups import MAX_CARDS
from intel.reading.kinds import described_kind, stated_kind, unpriced_kind
from intel.reading.layout import Line
from intel.reading.money import DIGIT
from intel.reading.offers import Offer
from intel.reading.page import Page
from intel.reading.prices import plan_offers, settle_billing, settle_prices, without_repeats
from intel.reading.selection import find_cards
from intel.reading.sidelines import is_other_product, title_words
from intel.reading.vocabulary import plain, words
from intel.schema.plans import Plan, PlanKind

EMPTY_PRICE = re.compile(r"[$€£] ?(?:/|$)|[1-9][\d.,]+$")
MIN_SEATS = r"{at_least} ?(\d{1,5}) ?{seat}|(\d{1,5})[- ]{seat} min(?:imum)?"
MAX_SEATS = r"{at_most} ?(\d{1,5}) ?(?:team )?{seat}"
TRIAL = (
    r"(\d{1,3})[- ]?{days}\W{0,2}(?:\w+ ){0,2}?{trial}"
    r"|{trial}\W{1,2}(?:\w+ ){0,4}?(\d{1,3})[- ]?{days}|{free} for (\d{1,3}) {days}"
)


@dataclass(frozen=True)
class Reading:
    """What the rules make of a page."""

    survey: Survey
    cards: dict[str, list[Card]]
    plans: dict[str, Plan]
    """Both by the plain form of the plan's name."""


def read_plans(page: Page) -> list[Plan]:
    return list(_read(page).plans.values())


def merge_states(states: Iterable[list[Plan]]) -> list[Plan]:
    """The plans of one page, read before and after its monthly/annual switch was clicked."""
    merged: dict[str, Plan] = {}
    for plan in chain.from_iterable(states):
        first = merged.setdefault(plain(plan.name), plan.model_copy(deep=True))
        if first.kind == plan.kind:
            first.prices = without_repeats([*first.prices, *(price.model_copy() for price in plan.prices)])
            settle_billing(first.prices, Defaults(has_switch=len(first.prices) > len(plan.prices)))
    return list(merged.values())


@lru_cache(maxsize=4)
def reading_of(page: Page) -> Reading:
    """One reading for all the checks of a page. Nothing in it may be changed."""
    return _read(page)


def _read(page: Page) -> Reading:
    survey = Survey(page)
    cards = _by_plan(page, find_cards(survey))
    if not cards:
        return Reading(survey, {}, {})
    inside = {line for own in cards.values() for card in own for line in card.lines}
    defaults = read_defaults(survey, inside)
    plans = {key: plan for key, own in cards.items() if (plan := _read_plan(page, own, defaults))}
    leads = [own[0].lead for own in cards.values()]
    if (
        len(leads) > 1
        and all(lead and not lead.amount.value for lead in leads)
        and not any(plan.prices for plan in plans.values())
    ):
        # Every price is a zero that a script would replace.
        plans = {key: plan for key, plan in plans.items() if any(map(says_free, cards[key][0].lines))}
    features = read_features(survey, cards)
    for key, plan in plans.items():
        plan.features = features[key]
    return Reading(survey, cards, plans)


def _by_plan(page: Page, found: list[Card]) -> dict[str, list[Card]]:
    """Names are one plan's when they differ only in spaces, or in having the product's name in front."""
    cards: dict[str, list[Card]] = {}
    keys: dict[str, str] = {}
    brand = title_words(page)
    for card in found:
        name = card.name.key
        first, _, rest = name.partition(" ")
        key = rest if first in brand and rest in cards else keys.setdefault(name.replace(" ", ""), name)
        if key not in cards:
            earlier = islice(cards.items(), MAX_CARDS)
            key = next((known for known, own in earlier if _is_respelled(card, own[0])), key)
        if key not in cards or not is_other_product(card, cards[key][0]):
            cards.setdefault(key, []).append(card)
    return dict(sorted(cards.items(), key=lambda item: item[1][0].name.line.number))


def _is_respelled(card: Card, first: Card) -> bool:
    """Whether a table or a pane repeats a plan at the same cost, with a word more or less in its name."""
    if card.boxes[0].parent is first.boxes[0].parent or card.boxes[0].depth == first.boxes[0].depth:
        return False
    shorter, longer = sorted((f" {each.name.key.removesuffix('s')} " for each in (card, first)), key=len)
    if shorter not in longer:
        return False
    one, other = card.lead, first.lead
    return (
        one.amount.value == other.amount.value
        if one and other
        else not one and (card.column or shorter == longer) and unpriced_kind(card) in (None, unpriced_kind(first))
    )


def _read_plan(page: Page, cards: list[Card], defaults: Defaults) -> Plan | None:
    offers = plan_offers(cards[:MAX_CARDS])
    prices = settle_prices(page, offers, defaults)
    stated = _kind(cards, offers, bool(prices))
    if not stated:
        return None
    kind, line = stated
    cited = sorted({cards[0].name.line.number, line.number})
    text = "\n".join(each.text[:200] for each in cards[0].lines if DIGIT.search(each.text)).lower()
    return Plan(
        name=cards[0].name.text,
        kind=kind,
        prices=prices if kind == "paid" else [],
        min_seats=stated_number(MIN_SEATS, text),
        max_seats=stated_number(MAX_SEATS, text),
        trial_days=stated_number(TRIAL, text),
        lines=cited,
        quote=page.quote(cited),
    )


def _kind(cards: list[Card], offers: list[Offer], priced: bool) -> tuple[PlanKind, Line] | None:
    """The plan's kind with the line that shows it, or None if its cards do not say."""
    name = cards[0].name
    first = next((offer for offer in offers if not offer.former), None)
    if first and ((first.metered and first.amount.value) or (not priced and words("{usage}").search(name.lower))):
        return "usage", first.amount.line
    if first and not first.amount.value and not any(offer.afterwards for offer in offers):
        return "free", first.amount.line
    if priced:
        return "paid", name.line
    stated = next(filter(None, chain(map(stated_kind, cards), map(described_kind, cards))), None)
    if not stated and words("enterprises?|{unpriced}").search(name.lower):
        stated = ("contact", name.line)
    # A script or a style sheet completes a lone sign or a lone number, unless words stand in the price's place.
    blank = next((line for line in cards[0].lines[:4] if EMPTY_PRICE.match(line.text)), None)
    if blank and blank.text[0].isdigit() and (blank.number != name.line.number + 1 or "|" in blank.before):
        blank = None
    return None if stated and blank and (stated[1].number > blank.number or stated[1] is name.line) else stated


def stated_number(template: str, text: str) -> int | None:
    match = words(template).search(text)
    return int(next(filter(None, match.groups()))) if match else None

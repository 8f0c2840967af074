"""Whether a plan that shows no price is free, sold by quote or paid by use."""

import re
from itertools import islice

from intel.reading.cards import Card, Survey, says_contact, says_free
from intel.reading.layout import Box, Line
from intel.reading.memory import remembered
from intel.reading.vocabulary import words
from intel.schema.plans import PlanKind

QUOTE_OFFER = r"{contact}(?: \w+){0,6} (?:quote|quotation|pric(?:e|es|ing))|(?:get|request) (?:a |your )?(?:\w+ )?quote"
EXCEPTION = r"special|discount\w*|volume|non-?profits?|education\w*|students?|more(?! info| detail)|larger|enterprises?"
PLAIN_COST = f"{QUOTE_OFFER}|{{on_request}}|{{usage}}|{{free_prose}}|free of charge|(?:request|custom) pricing"
SALES_ADDRESS = re.compile("mailto:|contact|kontakt|sales|quote")
IN_PASSING = (
    r"(?P<free>{free_prose}|free of charge|^[$€£]0(?:\.00)? forever|^(?:view|get it|star|fork) on github$)"
    r"|(?P<usage>{usage})"
    r"|^(?:volume|flexible|variable) pricing$|^pricing (?:based|depends) on"
    rf"|{QUOTE_OFFER}|{{on_request}}"
    r"|^call [(+\d]|^\w+@\w+\.\w+$|{demo}|^request (?:access|info\w*)$"
    r"|(?=contact (?:us|our|sales)|(?:talk|speak) to (?:us|sales|our)|get |let|reach|ask|on |upon ){contact}"
)


def stated_kind(card: Card) -> tuple[PlanKind, Line] | None:
    """What a card without a price says of its cost. The price's place counts for more than a button or a hint."""
    lines = [line for line in card.lines if len(line.text) < 120]
    title, top = card.name.line, [line for line in lines[:6] if not line.clickable]
    for line in dict.fromkeys(top + lines):
        if kind := "free" if line is title and _is_called_free(card, line.lower) else _kind_said(line):
            return kind, line
    for index, line in enumerate(lines):
        if _asks_for_sales(line):
            return "contact", line
        feature = line.listed and not title.listed
        placed = line.clickable or (
            index < 4 and not feature and not (line is title and words(r"{free} \w+").match(line.lower))
        )
        if placed and _hints_free(line.lower):
            return "free", line
    return next((("usage", offer.amount.line) for offer in card.offers if offer.metered), None)


@remembered
def _kind_said(line: Line) -> PlanKind | None:
    text = line.lower
    if says_free(line):
        return "free"
    if len(text) < 60 and words("{usage}").match(text):
        return "usage"
    return "contact" if says_contact(line) and "support" not in text and "form" not in text else None


@remembered
def _asks_for_sales(line: Line) -> bool:
    return bool(words("{demo}").match(line.lower)) or (line.clickable and _leads_to_sales(line.box))


@remembered
def _hints_free(text: str) -> bool:
    hint = words("{free}|open[- ]source|^oss$|^download(?: now)?$|^community edition$").search(text)
    return bool(hint) and not words(r"{trial}|{days}|{month}|^\W*{inherits} free").search(text)


@remembered
def _kind_in_passing(text: str) -> PlanKind | None:
    found = words(IN_PASSING).search(text)
    return found and ("free" if found["free"] else "usage" if found["usage"] else "contact")


def _is_called_free(card: Card, text: str) -> bool:
    """ "Free backups" with nothing to click is a feature."""
    return bool(
        words("{free}").match(text) and (card.has_button or words("{pricing}|{tier}$|{trial}|version").search(text))
    )


def is_for_enterprises(card: Card) -> bool:
    """Such a plan is sold by quote unless it shows a price."""
    return bool(words(r"(?:\w+ )?ent(?:er|re)prise(?: plan| edition)?").fullmatch(card.name.lower))


def described_kind(card: Card) -> tuple[PlanKind, Line] | None:
    """What a card with neither a price nor a word in its place says of its cost in passing."""
    if words("{trial}(?: plan| version)?").fullmatch(card.name.lower):
        return "free", card.name.line
    for line in card.lines:
        if kind := _kind_in_passing(line.lower[:400]):
            return kind, line
    return ("contact", card.in_price_place) if card.in_price_place else None


def unpriced_kind(card: Card) -> PlanKind | None:
    """None for a card with a price, and for one that says nothing of its cost."""
    if lead := card.lead:
        return "usage" if lead.metered else None if lead.amount.value else "free"
    stated = stated_kind(card) or described_kind(card)
    return stated[0] if stated else None


def states_cost_plainly(line: Line) -> bool:
    """Any section can end in "Contact us". A plan's says outright that it is free, quoted or metered."""
    return says_free(line) or bool(words(PLAIN_COST).search(line.lower[:200]))


def cost_line(card: Card) -> Line | None:
    """Where the card says what it costs."""
    if lead := card.lead:
        return lead.amount.line
    stated = stated_kind(card) or described_kind(card)
    return stated and stated[1]


def quote_offer(survey: Survey) -> Line | None:
    """On a page with no price, the line that says all prices are given on request."""
    lines = () if survey.headlines else survey.page.body
    offers = (line for line in lines if words(QUOTE_OFFER).search(line.lower[:300]))
    return next((line for line in offers if not words(EXCEPTION).search(line.lower[:300])), None)


def _leads_to_sales(box: Box) -> bool:
    near = list(islice(box.outwards(), 3))
    address = " ".join(each.element.get("href", "") for each in near)
    return all(each.tag != "li" for each in near[:2]) and bool(SALES_ADDRESS.search(address))

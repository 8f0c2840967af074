"""What a page says about billing and currency for all its plans: the monthly/annual switch, and notes."""

import re
from dataclasses import dataclass, field
from itertools import islice

from intel.reading.cards import is_headline
from intel.reading.layout import Box, Line, Piece
from intel.reading.money import DOLLARS
from intel.reading.offers import Offer
from intel.reading.page import Page
from intel.reading.terms import Terms, read_terms
from intel.reading.vocabulary import words
from intel.schema.plans import Billing, Period

SWITCH_LINES = 30
"""How far above the first plan its switch may be."""
ACTIVE = re.compile(r"(?<![a-z])(?:active|selected|checked|current|on)(?![a-z:\]=])")
STATES = ("aria-selected", "aria-pressed", "aria-checked", "aria-current", "data-state", "data-active", "data-selected")
DOLLAR_CODE = re.compile("|".join(DOLLARS))
DOLLAR_NAMES = {
    "AUD": "australian dollars",
    "CAD": "canadian dollars|dollars canadiens",
    "NZD": "new zealand dollars",
    "SGD": "singapore dollars",
    "MXN": "pesos mexicanos|mexican pesos",
    "COP": "pesos colombianos",
    "CLP": "pesos chilenos",
    "ARS": "pesos argentinos",
    "USD": "u\\.?s\\.? dollars",
}
ANY_DOLLAR = "|".join(f"(?P<{code}>{code.lower()}|{DOLLAR_NAMES.get(code, code)})" for code in DOLLARS)
DOLLAR_NOTE = re.compile(
    r"(?:pric(?:es?|ing)|amounts?|plans|fees|billed|charged|prix|precios|valores)\b[^.$]{0,30}\b(?:in|en|are) \(?\$?"
    rf"(?:{ANY_DOLLAR})\b"
)
GENERAL_NOTE = re.compile(
    r"\*|(?:all |our )*(?:paid )?(?:prices|pricing|plans|subscriptions) (?:are|is|shown|listed) "
    r"|(?:we (?:only )?(?:bill|charge)|you(?: are|.re|.ll be| will be) (?:only )?(?:billed|charged)|you (?:only )?pay) "
    r"|(?:your|our) (?:\w+ )?(?:card|account|subscription|service) (?:is|will be) (?:billed|charged|month.to)"
)
TERMS_NOTE = re.compile(
    r"\b(?:prices?|priced|pricing|plans|preise|prix|tarifs|precios|we charge|we bill|billed|charged|you pay)\b"
    r"(?:,? (?!includes? |come |get )[^\W\d]+){0,5}?,? ((?:per|pro|par|por|for each)(?: [^. ]+){1,4})"
    r"|^(?:simple,? |\W*)(per[- ](?:user|seat)(?: pricing)?(?:\W*$|(?:,| ?/| per| a) ?.{0,30}))"
)
ON_OFFER = r"saves?|discount|off|or|if|can|available|{month} free|\d+ ?%|{extras}|{rivals}|others?|most|enterprise"
"""A note with these words is about a choice or an exception, and not about the prices shown."""
AS_SHOWN = r"\W*(?:all )?prices? (?:\w+ ){0,2}(?:reflects?|based on|assumes?)|\* ?(?:when )?{billed_annually}, or"
PERIOD_NOTE = (
    r"({one_payment})|(?:{monthly}|{yearly}) (?:subscription|licen[sc]e|fee|pric(?:e|ing))s?|^\*.{0,20}per {year}"
)


@dataclass(frozen=True)
class Defaults:
    has_switch: bool = False
    billing: Billing = "unknown"
    """The side of the switch that is on, or else what a note says of all plans."""
    dollar: str = "USD"
    terms: Terms = field(default_factory=Terms)
    currency: str | None = None
    """For an amount with no sign: the currency of all the others, if they agree."""


def read_defaults(page: Page, inside: set[Line], offers: list[Offer]) -> Defaults:
    """For the plans whose cards hold the lines `inside`."""
    priced = {offer.amount.line for offer in offers if not offer.aside}
    first, last = min(line.number for line in inside), max(line.number for line in inside)
    around = page.lines[max(first - SWITCH_LINES, 0) : last + 4]
    dollars = any(offer.amount.sign == "$" for offer in offers)
    text = "\n".join(line.text for line in page.lines).lower() if dollars else ""
    codes = {match.lastgroup or "" for match in DOLLAR_NOTE.finditer(text)}
    dollar = codes.pop() if len(codes) == 1 else "USD"
    signed = {dollar if offer.amount.sign == "$" else offer.amount.currency for offer in offers if offer.amount.sign}
    currency = signed.pop() if len(signed) == 1 else None
    notes = [
        sentence
        for line in page.lines
        if line not in inside and line not in priced and not line.chrome and line.text[-1] != "?"
        for sentence in line.text[:400].lower().split(". ")
        if around[0].number <= line.number <= around[-1].number or GENERAL_NOTE.match(sentence)
    ]
    stars = {
        "*" in page.quote(offer.lines)
        for offer in offers
        if offer.amount.value and offer.amount.line in inside and is_headline(offer)
    }
    if len(stars) > 1:
        # The footnote is about some of the prices.
        notes = [note for note in notes if not note.startswith("*")]
    # What follows "no" is not so, and what comes before it stands: "Billed yearly, no hidden fees".
    notes = [
        words(r"not?|never|without|\w+n.t|instead|unlike").split(note)[0]
        for note in notes
        if not words(ON_OFFER).search(note) or words(AS_SHOWN).match(note)
    ]
    said_in_cards = [offer.terms for offer in offers if offer.amount.line in inside and is_headline(offer)]
    terms = _noted_terms(notes, [line for line in around if line not in priced], said_in_cards)
    if side := _switch([line for line in around if line.number < first + 12 or line not in inside], priced):
        return Defaults(True, side, dollar, terms, currency)
    said: set[Billing] = {
        read_terms(note).billing for note in notes if words("{billed_annually}|{billed_monthly}").search(note)
    }
    titles = (line.text.lower() for line in around if line.heading and line not in inside)
    titled = words("(?:{monthly}|{yearly}) plans")
    sides: set[Billing] = {_side(title) or "unknown" for title in titles if titled.fullmatch(title)}
    said |= sides
    return Defaults(len(sides) == 2, said.pop() if len(said) == 1 else "unknown", dollar, terms, currency)


def _noted_terms(notes: list[str], around: list[Line], in_cards: list[Terms]) -> Terms:
    """A note gives no seat unit where some cards name a unit, because the others then differ on purpose."""
    found = [read_terms(match[1] or match[2]) for note in notes if (match := TERMS_NOTE.search(note))]
    period: Period | None = next((terms.period for terms in found if terms.period), None)
    if not period and not any(terms.period for terms in in_cards):
        texts = (line.text.lower() for line in around if len(line.text) < 120 and not line.chrome)
        matches = (words(PERIOD_NOTE).search(text) for text in texts if not words(f"{ON_OFFER}|not?").search(text))
        periods: set[Period | None] = {
            "once" if match[1] else read_terms(match[0]).period for match in matches if match
        }
        period = periods.pop() if len(periods) == 1 else None
    counted = any(terms.per_seat or terms.unit for terms in in_cards)
    return Terms(period, per_seat=not counted and any(terms.per_seat for terms in found))


def _switch(lines: list[Line], priced: set[Line]) -> Billing | None:
    """The side that is on, "unknown" if the markup does not show it, or None if there is no switch."""
    labels: list[tuple[Piece, Billing]] = []
    alone: bool | None = None
    for line in lines:
        if line in priced:
            labels.clear()
            continue
        for piece in line.pieces[:8]:
            if not (side := _side(piece.text)):
                continue
            if labels and labels[-1][1] != side and line.number - labels[-1][0].line.number <= 3:
                second_on = _second_is_on(labels[-1][0], piece)
                return "unknown" if second_on is None else side if second_on else labels[-1][1]
            labels.append((piece, side))
            if side == "annual" and len(labels) == 1:
                small = (box for box in islice(piece.box.outwards(), 3) if box.end - box.start < 4)
                alone = next((on for on in map(_is_ticked, small) if on is not None), alone)
    return None if alone is None else "annual" if alone else "monthly"


def pane_billing(box: Box) -> Billing:
    """The billing term that the markup around an amount is named for, as in `<div id="annual">`."""
    for outer in box.outwards():
        names = " ".join(
            value
            for key, value in outer.element.items()
            if key in ("class", "id") or key.startswith(("data-", "x-", "aria-l"))
        )
        names = (outer.hint or names)[:300].lower()
        monthly, annual = "month" in names, "annual" in names or "year" in names
        if monthly != annual:
            return "monthly" if monthly else "annual"
    return "unknown"


def _side(text: str) -> Billing | None:
    if len(text) > 45:
        return None
    found = words(r"(?:{billed} (?:me )?|save .*|1 )?(?:(?P<monthly>{monthly}|{month}$)|{yearly}|{year}$)").match(
        text.lower()
    )
    return found and ("monthly" if found["monthly"] else "annual")


def _second_is_on(one: Piece, other: Piece) -> bool | None:
    holder = next(box for box in one.box.outwards() if box.end > other.line.start + other.line.pieces.index(other))
    sides = [[box for box in piece.box.outwards() if box.depth > holder.depth] for piece in (one, other)]
    inputs = list(holder.element.iter("input"))
    radios = [each.get("checked") is not None for each in inputs if each.get("type") == "radio"]
    if len(radios) == 2 and radios[0] != radios[1]:
        return radios[1]
    for test in (_is_marked_on, _is_filled):
        first, second = (any(map(test, side)) for side in sides)
        if first != second:
            return second
    return _is_ticked(holder)


def _is_ticked(holder: Box) -> bool | None:
    """The state of the tick box or slider in here, if there is one."""
    for each in holder.element.iter():
        if each.get("type") == "checkbox" or each.get("role") == "switch":
            return each.get("checked") is not None or any(each.get(key) in ("true", "checked") for key in STATES)
    return None


def _is_marked_on(box: Box) -> bool:
    names = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", box.element.get("class", "")[:500]).lower()
    return bool(ACTIVE.search(names)) or any(
        box.element.get(key) in ("true", "active", "checked", "on") for key in STATES
    )


def _is_filled(box: Box) -> bool:
    return bool(re.search(r"(?:^| )(?:bg-(?!transparent)|btn-primary)", box.element.get("class", "")))

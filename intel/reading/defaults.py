"""What a page says once for all its plans: the billing term, the seat unit, the period and the currency."""

import re
from dataclasses import dataclass, field

from intel.reading.cards import Survey
from intel.reading.currency import page_currencies
from intel.reading.layout import Line
from intel.reading.switch import read_switch, selected_terms, side_of
from intel.reading.terms import BILLING_WORDS, Terms, is_caption, other_words, read_terms
from intel.reading.vocabulary import words
from intel.schema.plans import Billing, Period

SWITCH_LINES = 30
"""How far above the first plan its switch may be."""
SENTENCE_BREAK = re.compile(
    r"\. |^(?:yes|no|ja|nein|oui|non)[,!] |,? and (?=(?:you )?can (?:be )?(?:cancel|stop|leave))"
)
TERMS_NOTE = re.compile(
    r"\b(?:prices?|priced|pricing|plans|preise|prix|tarifs|precios|we charge|we bill|billed|charged|you pay)\b"
    r"(?:,? (?!includes? |come |get )(?:\w['’])?[^\W\d]+){0,5}?,? ((?:per|pro|par|por|for each)(?: [^. ]+){1,4})"
    r"|^(?:simple,? |\W*)(per[- ](?:user|seat)(?: pricing)?(?:\W*$|(?:,| ?/| per| a) ?.{0,30}))"
)
AS_SHOWN = r"\W*(?:all )?prices? (?:\w+ ){0,2}(?:reflects?|based on|assumes?)|\* ?(?:when )?{billed_annually}, or"
PERIOD_NOTE = (
    r"({one_payment})|(?:{monthly}|{yearly}) (?:subscription|licen[sc]e|fee|pric(?:e|ing))s?|^monthly plans$"
    r"|^(?:all )?plans are billed monthly|prices (?:\w+ ){1,2}(?:{monthly}|for (?:a )?(?:one|1)[- ]year)"
    r"|^\*.{0,20}per {year}"
)


@dataclass(frozen=True)
class Defaults:
    has_switch: bool = False
    billing: Billing = "unknown"
    """The side of the switch that is on, or else what a note says of all plans."""
    terms: Terms = field(default_factory=Terms)
    currencies: dict[str, str] = field(default_factory=dict[str, str])


def read_defaults(survey: Survey, inside: set[Line]) -> Defaults:
    """For the plans whose cards hold the lines `inside`."""
    page, priced = survey.page, {offer.amount.line for offer in survey.offers if not offer.aside}
    first, last = min(line.number for line in inside), max(line.number for line in inside)
    around = page.lines[max(first - SWITCH_LINES, 0) : last + 4]
    shown = [offer for offer in survey.headlines if offer.amount.line in inside]
    headed = {offer.amount.line for offer in survey.headlines}
    notes = _notes([line for line in page.lines if line not in inside and line not in headed], around)
    open_terms = (offer for offer in shown if offer.amount.value and offer.terms.billing == "unknown")
    starred = {(offer.amount.value, "*" in page.quote(offer.lines)) for offer in open_terms}
    if len({(value, True) in starred for value, _ in starred}) > 1:
        # The footnote is about some of the prices.
        notes = [note for note in notes if not note.startswith("*")]
    terms = _noted_terms(notes, [line for line in around if line not in priced], [offer.terms for offer in shown])
    currencies = page_currencies(survey)
    if side := read_switch([line for line in around if line.number < first + 12 or line not in inside], priced):
        return Defaults(True, side, terms, currencies)
    if chosen := selected_terms(page):
        return Defaults(True, chosen.billing, chosen.filled(terms), currencies)
    titles = (line.lower for line in around if line.heading and line not in inside)
    titled = words("(?:{monthly}|{yearly})(?: plans| pricing| billing)?")
    sides: set[Billing] = {side_of(title) or "unknown" for title in titles if titled.fullmatch(title)}
    if len(sides) == 1 and not any(line.lower.endswith("ly plans") or line.lower == "annual plans" for line in around):
        sides.clear()
    billed = words(BILLING_WORDS)
    said: set[Billing] = {*sides, *(read_terms(note).billing for note in notes if billed.search(note))}
    return Defaults(len(sides) == 2, said.pop() if len(said) == 1 else "unknown", terms, currencies)


def _notes(lines: list[Line], around: list[Line]) -> list[str]:
    """The sentences near the plans, and those elsewhere that speak for all of them. A table's cell speaks for one."""
    sentences = (
        sentence
        for line in lines
        if not line.chrome and line.text[-1] != "?" and len(line.text) > 7 and "|" not in line.before + line.after
        for sentence in SENTENCE_BREAK.split(line.lower[:400])
        if around[0].number <= line.number <= around[-1].number or words("{general_note}").match(sentence)
    )
    # What follows "no" is not so, and what comes before it stands: "Billed yearly, no hidden fees".
    return [
        words(r"not?|never|without|kein\w*|nicht|pas|geen|\w+n['’]t|instead|unlike").split(note)[0]
        for note in sentences
        if not words("{on_offer}").search(note) or words(AS_SHOWN).match(note)
    ]


def _noted_terms(notes: list[str], around: list[Line], in_cards: list[Terms]) -> Terms:
    """A note gives no seat unit where some cards name a unit, because the others then differ on purpose."""
    found = [read_terms(match[1] or match[2]) for note in notes if (match := TERMS_NOTE.search(note))]
    marked = [note for note in notes if note[:1] in "*†※" and not words("{extras}|{at_least}|{at_most}").search(note)]
    seated = (note for note in notes if any(found[0][:2] != "a " for found in words("{per_seat}").finditer(note)))
    found += [read_terms(note) for note in seated if is_caption(note) or (note in marked and other_words(note) < 6)]
    period: Period | None = next((terms.period for terms in found if terms.period), None)
    if not period and not any(terms.period for terms in in_cards):
        texts = (line.lower.partition(", no ")[0] for line in around if len(line.text) < 120 and not line.chrome)
        matches = (words(PERIOD_NOTE).search(text) for text in texts if not words("{on_offer}|not?").search(text))
        periods: set[Period | None] = {
            "once" if match[1] else read_terms(match[0]).period for match in matches if match
        }
        period = periods.pop() if len(periods) == 1 else None
    counted = any(terms.per_seat or terms.unit for terms in in_cards)
    return Terms(period, per_seat=not counted and any(terms.per_seat for terms in found))

"""Finds all the offers on a page, each with what the lines above and below it add."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from intel.reading.layout import Box, Line
from intel.reading.looks import CONTROL
from intel.reading.money import ANY_SIGN, DIGIT, SIGNS, Amount, bare_amount, find_amounts, with_sign
from intel.reading.offers import CONTEXT_CHARACTERS, Offer, read_line, share_along_line
from intel.reading.page import Page
from intel.reading.terms import (
    BILLING_WORDS,
    billing_clause,
    is_caption,
    is_term_line,
    names_term,
    other_words,
    read_terms,
)
from intel.reading.vocabulary import words

SMALL_PRINT_LINES = 4
MAX_AMOUNTS = 3000
PLAIN_TERMS = "/|per |par |pro |por |billed|{billed_annually}"


def read_offers(page: Page) -> list[Offer]:
    """Every amount, in the page's order."""
    offers: list[Offer] = []
    counted = (line for line in page.lines if DIGIT.search(line.text) and not line.noise)
    priced = ((line.number, found) for line in counted if (found := _amounts_in(page, line)))
    amounts = dict(islice(priced, MAX_AMOUNTS))
    with_cents = {found[-1] for found in amounts.values() if _has_cents_below(page, found[-1])}
    for amount in with_cents:
        cents = page.lines[amount.line.number]
        amount.value = round(amount.value + int(cents.text) / 100, 2)
        amounts.pop(cents.number, None)
    for found in amounts.values():
        if len(offers) + len(found) > MAX_AMOUNTS:
            break
        on_line = read_line(found)
        on_line[-1].aside |= _is_first_digit(page, found[-1])
        if found[-1] in with_cents:
            on_line[-1].lines.append(found[-1].line.number + 1)
        _read_neighbours(page, on_line, amounts, offers[-1].lines if offers else [])
        share_along_line(on_line)
        offers += on_line
    return offers


def _amounts_in(page: Page, line: Line) -> list[Amount]:
    amounts = find_amounts(line, page.language)
    if not amounts and line.text[0].isdigit() and len(line.text) < 60 and (bare := bare_amount(line)):
        if sign := _sign_beside(page, bare):
            return [with_sign(bare, sign, page.language)]
        return [bare] if _is_bare_price(page, bare) else []
    return [each for amount in amounts for each in (amount, _twin(amount)) if each]


def _sign_beside(page: Page, amount: Amount) -> str:
    """The sign of a number that stands alone, from a block of its own above or from the small print below."""
    number = amount.line.number
    if amount.end < len(amount.line.text) or amount.box.hint or not 1 < number < len(page.lines):
        return ""
    above, below = page.lines[number - 2], page.lines[number]
    if "|" in amount.line.before + below.before or (DIGIT.search(above.text) and len(above.text) < 4):
        return ""
    if above.text.removesuffix(".") in SIGNS:
        return above.text.removesuffix(".")
    sign = ANY_SIGN.match(below.text)
    rest = below.lower[sign.end() :].strip() if sign else ""
    return (
        sign[0]
        if sign and not DIGIT.search(rest[:2]) and (not rest or (is_term_line(rest) and read_terms(rest).period))
        else ""
    )


def _has_cents_below(page: Page, amount: Amount) -> bool:
    """Whether a block of its own, beside a whole amount, holds what can only be its cents."""
    line = amount.line
    if line.number == len(page.lines) or amount.end < len(line.text) or not amount.sign or amount.value % 1:
        return False
    below = page.lines[line.number]
    is_cents = below.text == "00" or (below.text in ("90", "95", "99") and amount.value < 90)
    if not is_cents:
        return False
    holder = next(box for box in below.box.outwards() if box.start <= line.start)
    block = page.lines_in(holder)
    only_price = block[0] is line and all(is_term_line(each.lower) for each in block[2:4])
    return only_price and len(block) <= 4 and holder.tag != "tr"


def _is_first_digit(page: Page, amount: Amount) -> bool:
    """Whether a counter goes on in a block for each digit, which may hold the digits that it rolls past too."""
    if amount.value > 9 or amount.box.hint or len(amount.piece.text) > 1 or amount.end < len(amount.line.text):
        return False
    below = page.cited([amount.line.number + 1])
    return any(len(line.text) == 1 and line.text.isdigit() and line.box.parent is amount.box.parent for line in below)


def _twin(amount: Amount) -> Amount | None:
    """A second number that shares the first one's sign, for a switch to show in its place."""
    twin = bare_amount(amount.line, amount.end + 1) if len(amount.line.pieces) > 1 else None
    if twin and twin.piece.text == twin.raw and twin.box is not amount.box and twin.box.tag == amount.box.tag:
        rest = amount.line.text[twin.end : twin.end + CONTEXT_CHARACTERS].lower()
        if not other_words(rest) and not words("{seat}").match(rest.strip()) and twin.value:
            return replace(twin, currency=amount.currency, sign=amount.sign)
    return None


def _is_bare_price(page: Page, amount: Amount) -> bool:
    """A number alone may as well be a quota, so its markup or its billing term must say that it is a price."""
    box, rest = amount.box, amount.line.text[amount.end :].lower().strip()
    if box.hint:
        return not rest
    if amount.currency:
        return not rest or is_term_line(rest)
    names = " ".join(outer.classes for outer in (box, box.parent or box)).lower()
    marked = re.search(r"price(?![a-z_-]*(?:table|grid|feature|list|card|row|col))|amount", names)
    if marked and not amount.value and not rest:
        return True
    rest = rest or page.quote([amount.line.number + 1]).lower().partition("(")[0]
    marked = marked or amount.raw.endswith(("-", "–", "—"))
    if not (marked or "bill" in rest) or not is_term_line(rest):
        return False
    terms = read_terms(rest)
    return bool(terms.period and (marked or terms.billing != "unknown"))


def _read_neighbours(page: Page, offers: list[Offer], priced: dict[int, list[Amount]], used: list[int]) -> None:
    """Add the terms that stand on lines of their own: small print below, and a label above."""
    first, last = offers[0], offers[-1]
    number = first.amount.line.number
    above = page.lines[number - 2]
    text = above.lower if number > 1 and above.number not in priced and len(above.text) < 60 else ""
    if text and _cell(above.box) is not _cell(first.amount.box):
        text = ""
    label = bool(text) and above.number not in used and _is_label(above, first)
    said = "per" if last.amount.line.lower.endswith(" per") else ""
    for line, small_print in _small_print(page, last, priced, has_period=bool(last.terms.period) or label):
        # "per" and "user" may stand on two lines.
        said = f"{said} {small_print}" if words("{per}").fullmatch(said) else small_print
        last.terms = last.terms.labelled(said) if last.terms.period else last.terms.filled(read_terms(said))
        last.promotional = last.promotional or bool(words("{promotion}").search(said))
        last.lines = [*last.lines, line.number]
    for offer in {first, next((offer for offer in offers if not offer.former), first)} if label else ():
        offer.terms = offer.terms.labelled(text)
        offer.starting = offer.starting or bool(words("{starting}").match(text))
        offer.lines = [above.number, *offer.lines]
    if text and not above.heading and words(r"\+$|{extras}|save$").match(text):
        first.aside = True


def _small_print(
    page: Page, offer: Offer, priced: dict[int, list[Amount]], has_period: bool
) -> Iterator[tuple[Line, str]]:
    amount, interrupted = offer.amount, False
    for line in page.lines[offer.lines[-1] : offer.lines[-1] + SMALL_PRINT_LINES]:
        text, box = _shown_terms(line), line.box
        if box.hint or box.hidden_beside(amount.box):
            continue
        if _cell(box) is not _cell(amount.box) or box.style & CONTROL & ~amount.box.style:
            return
        if line.number in priced:
            # "per month, billed yearly ($12 billed monthly)" begins with the terms of the amount above.
            opening, *rest = re.split(r"\(|\. |\bor\b", text[: priced[line.number][0].start])
            if len(opening) > 8 and is_term_line(opening) and (rest or not (has_period and names_term(opening))):
                yield line, opening
            return
        if names_term(text) and has_period and line.number + 1 in priced and not words("billed|paid").search(text):
            return
        ends_unit = line.number == amount.line.number + 1 and amount.line.lower.endswith(" per")
        last_sentence = text.rpartition(". ")[2] if len(text) < 90 else text
        # As in "per workspace and month", whatever the unit is called.
        ends_unit = ends_unit or (line.number == offer.lines[-1] + 1 and not has_period and _ends_in_period(line))
        if ends_unit or ((not interrupted or words(PLAIN_TERMS).match(text.lstrip("(*"))) and is_term_line(text)):
            yield line, text
        elif last_sentence != text and is_term_line(last_sentence) and read_terms(last_sentence).period:
            yield line, last_sentence
        elif line.heading or line.listed:
            return
        elif clause := billing_clause(text):
            yield line, clause
        elif not words("{badge}").fullmatch(text):
            interrupted = True


def _ends_in_period(line: Line) -> bool:
    counted = words(r"(?:for |für |pour )?\d+ {seat}\W*").sub("", line.lower[:60], 1)
    ending = words(r"(?:/ ?|(?:per|par|pro|por|al) )(?:{month}|{year})\W*$").search(line.lower[:60])
    quota = re.search(r"\d|s ?(?:/|p[aeo]r )", counted)
    return bool(ending) and not line.listed and not quota and other_words(counted) <= 2


def _shown_terms(line: Line) -> str:
    """The line in lower case. Of two billing terms that a switch shows in turn, the hidden one is left out, or both."""
    parts = [piece.text.lower() for piece in line.pieces[:5]] if len(line.pieces) > 1 else []
    if not {"monthly", "annual"} <= {read_terms(part).billing for part in parts} or DIGIT.search(line.text):
        return line.lower
    shown = " ".join(piece.text.lower() for piece in line.pieces if not piece.box.hidden_beside(line.box))
    return shown if len(shown) < len(" ".join(parts)) else words(BILLING_WORDS).sub("", line.lower).strip() or "-"


def _is_label(line: Line, offer: Offer) -> bool:
    """Whether a line belongs to the amount below it, and not to a switch."""
    text, box, amount = line.lower, line.box, offer.amount
    holder = next(outer for outer in box.outwards() if outer.end > amount.line.start)
    close = holder.start >= line.start or amount.box.depth - holder.depth <= 3
    if not close or box.style & CONTROL & ~amount.box.style:
        return False
    return (
        names_term(text)
        or bool(words(r"{starting}\W*").fullmatch(text))
        or (text.startswith("per ") and not other_words(text))
        or (not line.heading and not text[0].isdigit() and is_caption(text))
    )


def _cell(box: Box) -> Box | None:
    return next((outer for outer in box.outwards() if outer.tag in ("td", "th")), None)

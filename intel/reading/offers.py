"""Reads what the words around each amount say of it: its terms, and whether it is a price at all."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from intel.reading.layout import CONTROL, HIDDEN, Box, Line
from intel.reading.money import Amount, bare_amount, find_amounts
from intel.reading.page import Page
from intel.reading.terms import Terms, billing_clause, is_caption, is_term_line, names_term, other_words, read_terms
from intel.reading.vocabulary import words

CONTEXT_CHARACTERS = 120
SMALL_PRINT_LINES = 4
MAX_AMOUNTS = 3000
LARGEST_PRICE = {"USD": 1e6, "EUR": 1e6, "GBP": 1e6}
PLAIN_TERMS = "/|per |billed|{billed_annually}"
CLAUSE_BREAK = re.compile(r"[(\[·•|;+,、（]|\. | [-–—] |\b(?:or|oder|ou|o|of|then|and)\b")


@dataclass(slots=True, eq=False)
class Offer:
    amount: Amount
    terms: Terms
    lines: list[int]
    """The amount's line, and those that give its terms."""
    aside: bool = False
    """A saving, a fee, a limit or an add-on."""
    other_words: int = 0
    """How many words around it are not about its terms."""
    prose: bool = False
    starting: bool = False
    former: bool = False
    """Struck through, or called the former price."""
    promotional: bool = False
    afterwards: bool = False
    """What is paid when a promotion ends."""

    @property
    def metered(self) -> bool:
        unit, period = self.terms.unit, self.terms.period
        if 0 < self.amount.value < 1 and not self.terms.per_seat:
            return bool(unit) or period in (None, "other") or self.amount.value < 0.1
        return bool(unit) and bool(words("{metered}" if period is None else "^[gt]i?b").search(unit))

    def labelled(self, label: str) -> "Offer":
        """This offer under a table's row or column label."""
        label = label[:CONTEXT_CHARACTERS].lower()
        aside = self.aside or bool(words("{extras}").search(label))
        return replace(self, terms=self.terms.labelled(label), aside=aside)


def read_offers(page: Page) -> list[Offer]:
    """Every amount, in the page's order."""
    offers: list[Offer] = []
    priced = ((line.number, found) for line in page.lines if (found := _amounts_in(page, line)))
    amounts = dict(islice(priced, MAX_AMOUNTS))
    cents = {number + 1: found[-1] for number, found in amounts.items() if _has_cents_below(page, found[-1])}
    for number, amount in cents.items():
        amount.value = round(amount.value + int(page.lines[number - 1].text) / 100, 2)
        amounts.pop(number, None)
    for found in amounts.values():
        if len(offers) + len(found) > MAX_AMOUNTS:
            break
        on_line = _read_line(found)
        on_line[-1].lines += [number for number in [found[-1].line.number + 1] if number in cents]
        _read_neighbours(page, on_line, amounts, offers[-1].lines if offers else [])
        _share_along_line(on_line)
        offers += on_line
    return offers


def _amounts_in(page: Page, line: Line) -> list[Amount]:
    if line.noise:
        return []
    amounts = find_amounts(line, page.language)
    if not amounts and line.text[0].isdigit() and len(line.text) < 60 and (bare := bare_amount(line)):
        return [bare] if _is_bare_price(page, bare) else []
    return [each for amount in amounts for each in (amount, _twin(amount)) if each]


def _has_cents_below(page: Page, amount: Amount) -> bool:
    """Whether a block of its own, beside a whole amount, holds what can only be its cents."""
    line = amount.line
    if line.number == len(page.lines) or amount.end < len(line.text) or not amount.sign or amount.value % 1:
        return False
    below = page.lines[line.number]
    is_cents = below.text == "00" or (below.text in ("90", "95", "99") and amount.value < 90)
    return is_cents and amount.box.parent in islice(below.pieces[0].box.outwards(), 3)


def _twin(amount: Amount) -> Amount | None:
    """A second number that shares the first one's sign, for a switch to show in its place."""
    twin = bare_amount(amount.line, amount.end + 1)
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
    names = " ".join(outer.element.get("class", "") for outer in (box, box.parent or box)).lower()
    marked = re.search(r"price(?![a-z_-]*(?:table|grid|feature|list|card|row|col))|amount", names)
    if marked and not amount.value and not rest:
        return True
    rest = rest or page.quote([amount.line.number + 1]).lower().partition("(")[0]
    if not (marked or "bill" in rest) or not is_term_line(rest):
        return False
    terms = read_terms(rest)
    return bool(terms.period and (marked or terms.billing != "unknown"))


def _read_line(amounts: list[Amount]) -> list[Offer]:
    line = amounts[0].line
    edges = [0, *(edge for amount in amounts for edge in (amount.start, amount.end)), len(line.text)]
    gaps = [line.text[start:end].lower() for start, end in zip(edges[::2], edges[1::2], strict=True)]
    offers: list[Offer] = []
    before = (
        re.split(r"\(|\. ", gaps[0][-CONTEXT_CHARACTERS:])[-1]
        if is_term_line(gaps[0])
        else gaps[0][-CONTEXT_CHARACTERS:]
    )
    labels_lead = bool(words(r"(?:{monthly}|{yearly})(?: {billed})?\W*$").search(before))
    for index, amount in enumerate(amounts):
        after, upcoming = gaps[index + 1][:CONTEXT_CHARACTERS], ""
        if index + 1 < len(amounts):
            after, upcoming = _split_gap(gaps[index + 1], labels_lead)
        offers.append(_read_amount(amount, before, after, gaps[index][-CONTEXT_CHARACTERS:]))
        if index and re.fullmatch(r" ?(?:[-–—~〜]|to|bis|à) ?", gaps[index]):
            offers[-2].starting = offers[-1].aside = True
        before = upcoming
    return offers


def _share_along_line(offers: list[Offer]) -> None:
    """In "$29 $19 a month" the terms are those of both."""
    for offer, following in reversed(list(pairwise(offers))):
        if not offer.terms.period and not offer.other_words and offer.terms.billing == "unknown":
            shared = Terms(following.terms.period) if following.aside else following.terms
            offer.terms, offer.lines = offer.terms.filled(shared), following.lines
        following.prose = following.prose or offers[0].prose


def _split_gap(gap: str, labels_lead: bool) -> tuple[str, str]:
    """Share the words between two amounts."""
    if len(gap) > 2 * CONTEXT_CHARACTERS:
        return gap[:CONTEXT_CHARACTERS], gap[-CONTEXT_CHARACTERS:]
    label = words(
        r"(?:(?:{monthly}|{yearly})(?: {billed})?|{starting}|{former})\W*$"
        if labels_lead
        else r"{billed_annually} (?:at|as)\W*$"
    )
    cuts = [match.start() for match in (*CLAUSE_BREAK.finditer(gap), *label.finditer(gap))]
    cut = max(cuts, default=len(gap))
    return gap[:cut], gap[cut:]


def _read_amount(amount: Amount, before: str, after: str, lead_in: str) -> Offer:
    clause = re.split(
        r"\. (?!/)|\+| then |; |\bor\b(?! month| annual| year)", after.removeprefix("+") if after[:2] == "+/" else after
    )[0]
    afterwards = bool(words(r"{afterwards}\W*$").search(lead_in))
    before = "" if afterwards else before
    leading, trailing = other_words(before), other_words(re.split(" [·•|] ", clause)[0])
    terms = read_terms(clause)
    rest = words(r"(?:/|per |a )? ?(?:{month}|{year}|{once})(?: fee)?").sub("", clause, 1).strip(" */(")
    aside = (
        words(r"(?:{aside_before})(?: an?| about| approx\.?)?[ :~(]*$|{extras}[^.,]{0,30}$").search(lead_in)
        or words("{aside_after}").match(rest)
        or lead_in.strip() == "-"
        or "?" in after[:15]
        or amount.value >= LARGEST_PRICE.get(amount.currency or "", 1e10)
    )
    return Offer(
        amount,
        terms.labelled(before) if before.strip() and leading < 3 else terms,
        [amount.line.number],
        aside=bool(aside),
        other_words=leading + trailing,
        prose=leading > 4 or (leading > 0 and trailing > 4),
        starting=bool(words(r"{starting}(?: just| only)?\W*$").search(before))
        or after in ("+", "〜")
        or after[:2] in ("+/", "〜(", "〜 "),
        former=amount.struck or bool(words(r"{former}\W*$").search(lead_in)),
        promotional=bool(words("{promotion}").search(f"{before} {clause}")),
        afterwards=afterwards,
    )


def _read_neighbours(page: Page, offers: list[Offer], priced: dict[int, list[Amount]], used: list[int]) -> None:
    """Add the terms that stand on lines of their own: small print below, and a label above."""
    first, last = offers[0], offers[-1]
    number = first.amount.line.number
    above = page.lines[number - 2]
    text = above.text.lower() if number > 1 and above.number not in priced and len(above.text) < 60 else ""
    if text and _cell(above.pieces[0].box) is not _cell(first.amount.box):
        text = ""
    label = bool(text) and above.number not in used and _is_label(above, first)
    said = ""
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
        text, box = line.text.lower(), line.pieces[0].box
        if box.hint or box.style & HIDDEN & ~amount.box.style:
            continue
        if _cell(box) is not _cell(amount.box) or box.style & CONTROL & ~amount.box.style:
            return
        if line.number in priced:
            # "per month, billed yearly ($12 billed monthly)" begins with the terms of the amount above.
            opening, *rest = re.split(r"\(|\. |\bor\b", text[: priced[line.number][0].start])
            if len(opening) > 8 and is_term_line(opening) and (rest or not (has_period and names_term(opening))):
                yield line, opening
            return
        if names_term(text) and has_period and line.number + 1 in priced and "billed" not in text:
            return
        if is_term_line(text) and (not interrupted or words(PLAIN_TERMS).match(text.lstrip("(*"))):
            yield line, text
        elif line.heading or "li" in (box.tag, (box.parent or box).tag):
            return
        elif clause := billing_clause(text):
            yield line, clause
        elif not words("{badge}").fullmatch(text):
            interrupted = True


def _is_label(line: Line, offer: Offer) -> bool:
    """Whether a line belongs to the amount below it, and not to a switch."""
    text, box, amount = line.text.lower(), line.pieces[0].box, offer.amount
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

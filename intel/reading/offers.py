"""Reads what the words around each amount say of it: its terms, and whether it is a price at all."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from intel.reading.money import Amount
from intel.reading.terms import Terms, is_term_line, other_words, read_terms
from intel.reading.vocabulary import anywhere, words

CONTEXT_CHARACTERS = 120
LARGEST_PRICE = {"USD": 1e6, "EUR": 1e6, "GBP": 1e6}
TAX = re.compile(r"\+ ?(?:vat|gst|tax(?:es)?|iva|tva|btw|mwst|usage)\b")
TRIAL_FEE = r"¤ ?(?:today|due today|{trial})\W*$|^{trial} (?:it )?for ¤"
"""¤ stands for the amount."""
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
        if period is None and self.amount.value < 5:
            return bool(unit)
        return bool(unit) and bool(words("{metered}" if period is None else "^(?:[gt]i?b|million)").search(unit))

    def labelled(self, label: str) -> "Offer":
        """This offer under a table's row or column label."""
        label = label[:CONTEXT_CHARACTERS].lower()
        aside = self.aside or bool(words("{extras}").search(label))
        return replace(self, terms=self.terms.labelled(label), aside=aside)


def read_line(amounts: list[Amount]) -> list[Offer]:
    line = amounts[0].line
    edges = [0, *(edge for amount in amounts for edge in (amount.start, amount.end)), len(line.text)]
    gaps = [line.text[start:end].lower() for start, end in zip(edges[::2], edges[1::2], strict=True)]
    if len(amounts) == 1 and len(line.pieces) > 2:
        gaps[1] = _shown_after(amounts[0]) or gaps[1]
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
        elif index and gaps[index].endswith(" plus "):
            offers[-1].aside = True
        elif index and not gaps[index].strip(" /") and amount.currency != amounts[index - 1].currency:
            offers[-1].aside |= offers[-2].aside
        before = upcoming
    return offers


def share_along_line(offers: list[Offer]) -> None:
    """In "$29 $19 a month" the terms are those of both."""
    for offer, following in reversed(list(pairwise(offers))):
        if not offer.terms.period and not offer.other_words and offer.terms.billing == "unknown":
            shared = Terms(following.terms.period) if following.aside else following.terms
            offer.terms, offer.lines = offer.terms.filled(shared), following.lines
        following.prose = following.prose or offers[0].prose
        # A switch shows one of each pair in "$12 $120/month/year".
        if anywhere(r" ?/ ?{month} ?/ ?{year}").match(following.amount.line.lower, following.amount.end):
            following.terms = replace(following.terms, period="year")


def _shown_after(amount: Amount) -> str:
    """The words after an amount, if a switch hides one period among them and shows another."""
    later = [piece for piece in amount.line.pieces[:12] if piece.offset >= amount.end]
    shown = [piece.text.lower() for piece in later if not piece.box.hidden_beside(amount.box)]
    return " ".join(shown) if len(shown) < len(later) and read_terms(" ".join(shown)).period else ""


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
    after = TAX.sub("", after)
    clause = re.split(
        r"\. (?!/|per |pro |par )|\+| then |; |\bor\b(?! month| annual| year)",
        after.removeprefix("+") if after[:2] == "+/" else after,
    )[0]
    afterwards = bool(words(r"{afterwards}\W*$").search(lead_in))
    before = "" if afterwards else before
    leading, trailing = other_words(before), other_words(re.split(" [·•|] ", clause)[0])
    terms = read_terms(clause)
    if words(r"(?:or|oder|ou) $").search(lead_in) and not trailing:
        # In "billed yearly, or $12 monthly" the last word is a billing term.
        before, terms = "", Terms().labelled(clause)
    rest = words(r"(?:/|per |a )? ?(?:{month}|{year}|{once})(?: fee)?").sub("", clause, 1).strip(" */(")
    aside = (
        words(r"(?:{aside_before})(?: an?| about| approx\.?)?[ :~(]*$|{extras}[^.,]{0,30}$").search(lead_in)
        or words("{aside_after}").match(rest)
        or lead_in.strip() == "-"
        or (not terms.period and words(TRIAL_FEE).search(f"{before}¤{clause}"))
        or (lead_in.strip() in ("~", "≈") and not terms.period)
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

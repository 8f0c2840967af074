"""Reads a price's terms from words: period, billing term and unit. All text here is lower case."""

from dataclasses import dataclass, replace

from intel.reading.memory import remembered
from intel.reading.vocabulary import anywhere, count_words, words
from intel.schema.plans import Billing, Period

PERIODS = (
    "(?P<other>{other_period})|(?P<month>{month}|(?<=/)m|(?<=/ )m(?! ?\\w))|(?P<year>{year}|(?<=/)y|(?<=/ )y(?! ?\\w))"
    "|(?P<monthly>{monthly})|(?P<yearly>{yearly})|(?P<once>{once})"
)
PERIOD_OF: dict[str, Period] = {"month": "month", "monthly": "month", "year": "year", "yearly": "year", "once": "once"}
TERM_WORDS = "{monthly}|{yearly}|{month}|{year}|{once}|{seat}|{starting}|{filler}"
UNIT = r"(?:/ ?|(?:per|pro|par|por) )(?!(?:{filler}|{month}|{year}|{once}|[my])(?!\w|,\d))(\w[\w,.]*(?: \w+)?)"
OPENING = (
    "/|⁄|(?:per|pro|je|par|por|billed|paid|when|if) |an? (?:{month}|{year})|one[- ]time|{one_payment}"
    "|(?:(?:on|with|im) (?:an? |the )?)?(?:{billed_annually}|{billed_monthly})"
)
BILLING_CLAUSE = (
    r"(?:^|(?<=[.,·•|] )|(?<=[(（・※]))(?:then )?(?:{billed_annually}|{billed_monthly})"
    r"(?: only| in advance|のみ)?(?=\W*$|[.,(（・]| [·•|(])"
)
BILLING_WORDS = "{billed_annually}|{billed_monthly}"
EITHER = r"{billed} (?:{monthly} or {yearly}|{yearly} or {monthly})"
CHOICE = "saves?|free|or|available|option|switch"
"""Beside these words a billing term is on offer, and is not this price's."""


@dataclass(slots=True, frozen=True)
class Terms:
    period: Period | None = None
    billing: Billing = "unknown"
    per_seat: bool = False
    unit: str = ""
    """What else the amount is counted by, as in "per site"."""

    def filled(self, other: "Terms") -> "Terms":
        """These terms, with their gaps filled from the other's."""
        billing = other.billing if self.billing == "unknown" else self.billing
        return Terms(self.period or other.period, billing, self.per_seat or other.per_seat, self.unit or other.unit)

    def labelled(self, label: str) -> "Terms":
        """These terms under a label. "Monthly" over an amount says how it is billed; "Monthly price" does not."""
        terms = read_terms(label)
        if terms.billing == "unknown" and words("{monthly}").search(label) and not words("{pricing}|or").search(label):
            terms = replace(terms, billing="monthly")
        return self.filled(terms)


@remembered
def read_terms(text: str) -> Terms:
    text = words(r"{promotion}|(?:\d+|one|a) (?:{year}|{month}) (?:\w+ ){0,2}(?:updates|support)").sub(" ", text)
    text = words("{denied}").sub(" ", text) if words("{negation}").search(text) else text
    text = words(EITHER).sub(" ", text) if " or " in text else text
    billing: Billing = "unknown"
    if found := words("(?P<annual>{billed_annually})|{billed_monthly}").search(text):
        if not words(CHOICE).search(text, 0, found.start()) and not anywhere(
            " (?:or {monthly}|or {yearly}|available)"
        ).match(text, found.end()):
            billing = "annual" if found["annual"] else "monthly"
        text = f"{text[: found.start()]} {text[found.end() :]}"
    kinds = [match.lastgroup or "" for match in words(PERIODS).finditer(text)]
    noun = next((kind for kind in kinds if kind not in ("monthly", "yearly")), kinds[0] if kinds else None)
    if (
        not found
        and ("yearly" in kinds or ("monthly" in kinds and noun != "monthly"))
        and not words(CHOICE).search(text)
    ):
        billing = "annual" if "yearly" in kinds else "monthly"
    per_seat = bool(words("{per_seat}").search(text))
    unit = None if per_seat else words(UNIT).search(text)
    return Terms(PERIOD_OF.get(noun, "other") if noun else None, billing, per_seat, unit[1] if unit else "")


@remembered
def other_words(text: str) -> int:
    """How many words are not about terms. In a long sentence that is as good as all."""
    return count_words(words(TERM_WORDS).sub(" ", text) if text.count(" ") < 14 else text) if text else 0


@remembered
def is_term_line(text: str) -> bool:
    """Whether a line is the small print of a price, such as "per user, billed yearly"."""
    text = text.lstrip("(（*-–, ")
    if len(text) > 90 or not text or (text[0].isdigit() and not words("{per_seat}|1[- ]{year} \\w+$").match(text)):
        return False
    return not other_words(text) or bool(words(OPENING).match(text) and read_terms(text) != Terms())


def is_caption(text: str) -> bool:
    """Whether words are about prices' terms and little else, as "Prices in euros per user" is."""
    if len(text) > 120 or names_term(text) or not words("{per_seat}|{month}|{year}|{monthly}|{yearly}").search(text):
        return False
    rest, titled = words("{pricing}|euros?|dollars?|pesos \\w+").subn(" ", text.lstrip("(*†¹²123) "))
    return other_words(rest) <= bool(titled)


def billing_clause(text: str) -> str:
    """The billing term as a clause of other small print, as in "Minimum 5 users, billed yearly", or ""."""
    found = len(text) < 90 and words(BILLING_CLAUSE).search(text)
    return found[0] if found and not words(r"save|off|or|{month} free|\d+ ?%").search(text) else ""


@remembered
def names_term(text: str) -> bool:
    """Whether a line is just "Monthly", "Yearly plan" or the like."""
    return bool(
        words(r"\W*(?:{billed} )?(?:{monthly}|{yearly}|{once}|{other_period})(?: {filler})?\W*").fullmatch(text)
    )

"""Whether a line could be a plan's name, and how likely that is."""

import re
from dataclasses import dataclass, field

from intel.reading.layout import Box, Line, Piece
from intel.reading.looks import CONTROL, HIDDEN, STRUCK
from intel.reading.memory import remembered
from intel.reading.terms import TERM_WORDS, other_words
from intel.reading.vocabulary import anywhere, count_words, plain, words

NAME_END = re.compile(r" [-–—·|•] (?<!\d . (?=\d))|: |, | [(（]|\(|（")
WORD_CHARACTER = re.compile(r"\w")
SENTENCES = re.compile(r"\. (?:(?<=[^\W\d]{3}\. )|(?<=\d\. )\w+$)")
COMMONPLACE = "{pricing}|&|simple|transparent|flexible"
ANNEX = r"{badge}!?$|{not_a_name}|{free_statement}$|{unpriced}$|{free} {trial}|{contact}|\d+ {seat}"
PRICE_LEAD = re.compile(r"(?i)(?:^| )(?:from|starting at|starts at|at|for|only|ab)\W*$")
SECONDARY = re.compile("badge|ribbon|desc|sub-?title|tagline")
NAME_TRIM = re.compile(r"^[^\w(]+|[^\w+)™®]+$")


@dataclass(slots=True, eq=False)
class Name:
    text: str
    line: Line
    box: Box
    score: float = 0
    weak: bool = False
    """A billing term or a quantity, which may as well label one price of a plan."""
    lower: str = field(init=False)
    key: str = field(init=False)
    """What its other spellings have in common with it."""
    usual: bool = field(init=False)
    """Whether it holds a word that many plans are named with."""

    def __post_init__(self) -> None:
        self.lower, self.key = self.text.lower(), plain(self.text)
        self.usual = _is_usual(self.lower)

    def looks_like(self, other: "Name") -> bool:
        return alike(self.box, other.box)


def alike(one: Box, other: Box) -> bool:
    """Whether two elements came from one template. A highlighted card changes some classes, and not most."""
    if one.heading or other.heading:
        return one.heading == other.heading
    if one.tag != other.tag:
        return False
    return one.classes == other.classes or _share_most(one.classes, other.classes)


@remembered
def _share_most(classes: str, others: str) -> bool:
    first, second = classes.split(), others.split()
    shared = set(first).intersection(second)
    return bool(shared) and len(shared) * 2 >= min(len(first), len(second))


def same_template(one: Box, other: Box) -> bool:
    """Like `alike`, for elements that have more in common than being plain text."""
    return alike(one, other) and bool(one.heading or one.classes or one.tag in ("strong", "b", "dt", "th"))


def read_name(line: Line, end: int, *, trusted: bool = False) -> Name | None:
    """The start of a line, up to `end` or to the badge or description that shares it.

    A trusted line stands where other cards have their names, so its words need not look like one.
    """
    if not end or line.chrome or line.noise:
        return None
    pieces, stop = line.pieces, end
    if len(pieces) > 1:
        pieces = [piece for piece in pieces[:12] if piece.offset < end and WORD_CHARACTER.search(piece.text)]
        while len(pieces) > 1 and words("{badge}").fullmatch(pieces[0].text.lower()):
            del pieces[0]
        stop = next((piece.offset for piece in pieces[1:] if _is_annex(piece, pieces[0])), end)
    elif line.text.count(" ", 0, end) > 7 and not NAME_END.search(line.text, 0, 55):
        return None
    if not pieces or pieces[0].box.style & STRUCK:
        return None
    box, whole = pieces[0].box, line.text[pieces[0].offset : stop][:200].strip()
    worded = _read_wording(whole, end < len(line.text), line.heading > 0 or box.tag == "th", trusted)
    if not worded:
        return None
    text, score, weak = worded
    own = box.classes.lower()
    around = own + (box.parent or box).classes.lower()
    score += (
        2.8 * bool(line.heading)
        + 1.0 * ("name" in around or "title" in around or box.tag in ("strong", "b", "th"))
        - 1.5 * bool(own and SECONDARY.search(own))
        - 0.5 * bool(box.style & (CONTROL | HIDDEN))
    )
    return Name(text, line, box, score, weak)


@remembered
def _read_wording(whole: str, before_price: bool, is_title: bool, trusted: bool) -> tuple[str, float, bool] | None:
    """The name in these words, the score that its wording earns, and whether it is weak."""
    cut, text = NAME_END.search(whole), whole
    if cut and not words(r"(?!free){tier}\W*").fullmatch(whole[cut.end() :].lower()):
        text = whole[: cut.start()]
    if before_price:
        text = PRICE_LEAD.sub("", text)
    if not (text[:1].isalnum() and text[-1:].isalnum()):
        text = NAME_TRIM.sub("", text)
    if not text or len(text) > 50 or whole.endswith(("?", "？")):
        return None
    lower, count = text.lower(), count_words(text)
    trusted = (trusted and not words("{demo}").fullmatch(lower)) or _can_name(lower, whole, count)
    if not (trusted or (is_title and words("{title_only}|{term_name}").fullmatch(lower))):
        return None
    weak = text[0].isdigit() or bool(words("{term_name}|{other_period}").fullmatch(lower))
    score = (
        2.0 * _is_usual(lower)
        - 1.0 * max(count - 2, 0)
        - 1.5 * (text[0].islower() or lower.startswith("for ") or whole.endswith((".", "。")))
        - 3.0 * (weak and not words("plan|package").search(lower))
    )
    return text, score, weak


@remembered
def _is_usual(text: str) -> bool:
    return bool(words("{tier}").search(text))


def _is_annex(piece: Piece, first: Piece) -> bool:
    if piece.box.style & CONTROL & ~first.box.style or piece.box.tag == "small" or count_words(piece.text) > 2:
        return True
    return bool(words(ANNEX).match(piece.text.lower()))


def _can_name(text: str, whole: str, count: int) -> bool:
    if count > 2 and text.endswith((" to", " for", " with", " at", " of", " and", " the")):
        return False
    if count > 5 or SENTENCES.search(text) or (whole.endswith((".", "!", ":", "。")) and count > 2):
        return False
    if words("{plain_name}").fullmatch(text) or (len(text) == 1 and text.isalpha()):
        return True
    if words(r"{badge}$|{not_a_name}|{contact}|{demo}|[\d.,]+$").match(text):
        return False
    if anywhere("{questions}(?![a-z])").search(text):
        return False
    if not words(rf"\W|{TERM_WORDS}|{COMMONPLACE}").match(text):
        return True
    return other_words(words(COMMONPLACE).sub(" ", text)) > 0

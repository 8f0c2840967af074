"""Whether a line could be a plan's name, and how likely that is."""

import re
from dataclasses import dataclass

from intel.reading.layout import CONTROL, HIDDEN, STRUCK, Box, Line, Piece
from intel.reading.terms import TERM_WORDS, other_words
from intel.reading.vocabulary import count_words, words

NAME_END = re.compile(r"(?<!\d) [-–—·|•] |(?<=\d) [-–—·|•] (?!\d)|: | ?[(（]|, ")
WORD_CHARACTER = re.compile(r"\w")
SENTENCES = re.compile(r"[^\W\d]{3}\. |\d\. \w+$")
COMMONPLACE = "{pricing}|&|simple|transparent|flexible"
NAME_TRIM = re.compile(r"^[^\w(]+|[^\w+)™®]+$")


@dataclass(slots=True, eq=False)
class Name:
    text: str
    line: Line
    box: Box
    score: float
    weak: bool
    """A billing term or a quantity, which may as well label one price of a plan."""

    def looks_like(self, other: "Name") -> bool:
        return alike(self.box, other.box)


def alike(one: Box, other: Box) -> bool:
    """Whether two elements came from one template. A highlighted card changes some classes, and not most."""
    if one.heading or other.heading:
        return one.heading == other.heading
    if one.tag != other.tag:
        return False
    first, second = one.element.get("class", ""), other.element.get("class", "")
    if first == second:
        return True
    shared = set(first.split()) & set(second.split())
    return bool(shared) and len(shared) * 2 >= min(len(first.split()), len(second.split()))


def same_template(one: Box, other: Box) -> bool:
    """Like `alike`, for elements that have more in common than being plain text."""
    return alike(one, other) and bool(one.heading or one.element.get("class") or one.tag in ("strong", "b", "dt", "th"))


def read_name(line: Line, end: int, *, trusted: bool = False) -> Name | None:
    """The start of a line, up to `end` or to the badge or description that shares it.

    A trusted line stands where other cards have their names, so its words need not look like one.
    """
    if not end or line.chrome or line.noise:
        return None
    if len(line.pieces) == 1 and line.text.count(" ", 0, end) > 7 and not NAME_END.search(line.text, 0, 55):
        return None
    pieces = [piece for piece in line.pieces[:12] if piece.offset < end and WORD_CHARACTER.search(piece.text)]
    while len(pieces) > 1 and words("{badge}").fullmatch(pieces[0].text.lower()):
        del pieces[0]
    if not pieces or pieces[0].box.style & STRUCK:
        return None
    stop = min([end, *(piece.offset for piece in pieces[1:] if _is_annex(piece))])
    whole = line.text[pieces[0].offset : stop][:200].strip()
    text, *rest = NAME_END.split(whole, maxsplit=1)
    if rest and words(r"(?!free){tier}\W*").fullmatch(rest[0].lower()):
        text = whole
    if end < len(line.text):
        text = re.sub(r"(?i)(?:^| )(?:from|starting at|starts at|at|for|only|ab)\W*$", "", text)
    text = NAME_TRIM.sub("", text)
    lower, box = text.lower(), pieces[0].box
    trusted = trusted or bool((line.heading or box.tag == "th") and words("{title_only}|{term_name}").fullmatch(lower))
    if not text or len(text) > 50 or whole.endswith(("?", "？")) or not (trusted or _can_name(lower, whole)):
        return None
    weak = text[0].isdigit() or bool(words("{term_name}|{other_period}").fullmatch(lower))
    own, outer = (each.element.get("class", "").lower() for each in (box, box.parent or box))
    score = (
        2.8 * bool(line.heading)
        + 2.0 * bool(words("{tier}").search(lower))
        + 1.0 * bool(re.search("name|title", own + outer) or box.tag in ("strong", "b", "th"))
        - 1.0 * max(count_words(text) - 2, 0)
        - 1.5 * bool(re.search("badge|ribbon|desc|sub-?title|tagline", own))
        - 1.5 * (text[0].islower() or lower.startswith("for ") or whole.endswith((".", "。")))
        - 3.0 * (weak and not words("plan|package").search(lower))
        - 0.5 * bool(box.style & (CONTROL | HIDDEN))
    )
    return Name(text, line, box, score, weak)


def _is_annex(piece: Piece) -> bool:
    opening = words("{badge}!?$|{not_a_name}|{free_statement}$|{unpriced}$|{contact}").match(piece.text.lower())
    return piece.box.tag == "small" or count_words(piece.text) > 2 or bool(opening)


def _can_name(text: str, whole: str) -> bool:
    count = count_words(text)
    if count > 5 or SENTENCES.search(text) or (whole.endswith((".", "!", ":", "。")) and count > 2):
        return False
    if words("{plain_name}").fullmatch(text) or (len(text) == 1 and text.isalpha()):
        return True
    if words(r"{badge}$|{not_a_name}|{contact}|{demo}|.*{questions}|[\d.,]+$").match(text):
        return False
    if not words(rf"\W|{TERM_WORDS}|{COMMONPLACE}").match(text):
        return True
    return other_words(words(COMMONPLACE).sub(" ", text)) > 0

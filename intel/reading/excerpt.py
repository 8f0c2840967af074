"""The lines of a pricing page that a model needs. They are chosen by wording, so plans that the rules miss stay in."""

from intel.reading.layout import Line
from intel.reading.lists import CONNECTS, KNOWN_TOOLS, USED_BY
from intel.reading.money import ANY_SIGN, DIGIT
from intel.reading.standards import STANDARD
from intel.reading.vocabulary import count_words, words

NAME_WORDS = 6
"""A line with more words is running text."""
PRICE_REACH = 3
"""How far from an amount its name and its small print may stand."""
COST = (
    r"{billed_annually}|{billed_monthly}|{per_seat}|{one_payment}|{usage}|{free_prose}|{free} (?:plan|tier|version)"
    r"|\d+[- ]?{days}.{0,30}{trial}|(?:{trial}|{free}).{0,40}\d+[- ]?{days}|(?:{tier}|{unpriced}).{0,80}{contact}"
    r"|{at_least} ?\d+ ?{seat}|dollars|pesos|cad|aud|nzd|mxn"
    r"|^\d[\d.,]* ?\w{0,3} ?{per} ?(?:{month}|{year})"
)
KIND = "{tier}|{free}|{contact}|{unpriced}|{demo}|{monthly}|{yearly}"


def pricing_excerpt(lines: list[Line]) -> list[Line]:
    """Without repeats, and without running text that speaks of neither cost nor tools, standards or customers."""
    priced = {line.number for line in lines if DIGIT.search(line.text) and ANY_SIGN.search(line.text)}
    near = {number + step for number in priced for step in range(-PRICE_REACH, PRICE_REACH + 1)}
    first = {line.text: line for line in reversed(lines)}
    return [line for line in lines if line.number in priced or _is_needed(line, line.number in near, first)]


def _is_needed(line: Line, near_price: bool, first: dict[str, Line]) -> bool:
    text, new = line.lower, first[line.text] is line
    if count_words(text[:200]) <= NAME_WORDS and not text.endswith(("?", "？")):
        return new or near_price or bool(words(f"{KIND}|{COST}").search(text))
    if words(COST).search(text) or words("{contact}|{demo}|{free}(?! {trial})").search(text, 0, 120):
        return new or near_price
    return new and any(pattern.search(line.text) for pattern in (STANDARD, KNOWN_TOOLS, CONNECTS, USED_BY))

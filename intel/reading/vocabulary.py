"""Compiles the word lists in vocabulary.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from intel.reading.memory import remembered

# Japanese has no spaces, so only letters of the alphabets make a word longer.
LETTER = "[a-zß-ɏа-яё]"
EDGE = f"(?!(?<={LETTER}){LETTER})"
WORD = re.compile(r"[\u3040-\u9fff]{1,3}|[^\W\u3040-\u9fff]+(?:['’.,-]\w+)*")
NAME_PART = re.compile(r"\w+|\+")


@cache
def _lists() -> dict[str, str]:
    return tomllib.loads(files("intel.reading").joinpath("vocabulary.toml").read_text(encoding="utf-8"))


def _expand(template: str) -> str:
    def alternatives(name: re.Match[str]) -> str:
        return "(?:" + _expand("|".join(_lists()[name[1]].strip().splitlines())) + ")"

    return re.sub(r"\{([a-z_]+)\}", alternatives, template)


@cache
def words(template: str) -> re.Pattern[str]:
    """A pattern for whole words in lower-case text, in which `{month}` stands for the list of that name."""
    return re.compile(f"{EDGE}(?:{_expand(template)}){EDGE}")


@cache
def anywhere(template: str) -> re.Pattern[str]:
    """Like `words`, also inside longer words. It searches several times faster, so it can rule a text out first."""
    return re.compile(_expand(template))


def count_words(text: str) -> int:
    """Three characters of Japanese or Chinese count as a word."""
    simple = text.isascii() and text.replace(" ", "").isalnum()
    return len(text.split() if simple else WORD.findall(text))


@remembered
def plain(text: str) -> str:
    """What two spellings of a name have in common."""
    text = text.casefold()
    parts = text.split() if text.replace(" ", "").isalnum() else NAME_PART.findall(text)
    if "plan" in parts or "the" in parts:
        parts = [part for part in parts if part not in ("plan", "the")] or parts
    return " ".join(parts)

"""Compiles the word lists in vocabulary.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from intel.reading.memory import remembered

# Japanese has no spaces, so only letters of the alphabets make a word longer.
LETTER = "[a-zß-ɏа-яё]"
LIST = re.compile(r"\{([a-z_]+)\}")
TOKEN = re.compile(r"[()|]|(?:\\.|\[(?:\\.|[^\]])*\]|[^()|])+")
FIRST_LETTER = re.compile(r"[^\W\d](?![?*+{])")
WORD = re.compile(r"[\u3040-\u9fff]{1,3}|[^\W\u3040-\u9fff]+(?:['’.,-]\w+)*")
NAME_PART = re.compile(r"\w+|\+")


@cache
def _lists() -> dict[str, str]:
    return tomllib.loads(files("intel.reading").joinpath("vocabulary.toml").read_text(encoding="utf-8"))


def _alternatives(template: str) -> list[str]:
    """Its outermost alternatives, with those of each list that is one of them."""
    parts, depth = [""], 0
    for token in TOKEN.findall(template):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return [each for part in parts for each in (_listed(part[1:-1]) if LIST.fullmatch(part) else [part])]


@cache
def _listed(name: str) -> list[str]:
    return _alternatives("|".join(_lists()[name].strip().splitlines()))


@cache
def _expand(template: str) -> str:
    """Alternatives are gathered under their first letter, which halves the time that a long list takes to try."""
    rests: dict[str, list[str]] = {}
    for each in _alternatives(template):
        each = LIST.sub(lambda name: f"(?:{_expand(name[0])})", each)
        cut = 1 if FIRST_LETTER.match(each) else len(each)
        rests.setdefault(each[:cut], []).append(each[cut:])
    return "|".join(start + (f"(?:{'|'.join(own)})" if len(own) > 1 else own[0]) for start, own in rests.items())


@cache
def words(template: str) -> re.Pattern[str]:
    """A pattern for whole words in lower-case text, in which `{month}` stands for the list of that name.

    No match begins with a space.
    """
    return re.compile(f"(?!(?<={LETTER}){LETTER}| )(?:{_expand(template)})(?!(?<={LETTER}){LETTER})")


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
    parts = NAME_PART.findall(text.casefold())
    return " ".join([part for part in parts if part not in ("plan", "the")] or parts)

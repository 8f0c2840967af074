"""Keeps what was made of a text while one page is read. Cards repeat their words, and many rules ask about one line."""

from collections.abc import Callable
from functools import lru_cache
from typing import ParamSpec, TypeVar, cast

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_clears: list[Callable[[], None]] = []


def remembered(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    cached = lru_cache(maxsize=1024)(function)
    _clears.append(cached.cache_clear)
    return cast("Callable[Arguments, Result]", cached)


def forget() -> None:
    """Called for each new page, so that the text of earlier ones is not held."""
    for clear in _clears:
        clear()

"""The monthly/annual switch: whether a page has one, which side is on, and which pane holds an amount."""

import re
from itertools import islice

from intel.reading.layout import Box, Line, Piece
from intel.reading.page import Page
from intel.reading.terms import Terms, other_words
from intel.reading.vocabulary import words
from intel.schema.plans import Billing

ACTIVE = re.compile(r"(?<![a-z])(?:active|selected|checked|current|on)(?![a-z:\]=])")
GREYED = re.compile(r"(?:^| )(?:inactive|text-(?:muted|(?:gray|slate|zinc|neutral|stone)-[345]00)|opacity-[4-7]0)")
STARTS_AS = re.compile(r"(?:(?P<annual>annual|year)|month)\w*(?:['\"]|: ?(?P<value>true|false))")
FILL = re.compile(
    r"(?:^| )(?:bg-(?!transparent)|btn-primary)|background(?:-color)?: ?(?!transparent|none|rgba\([^)]*, ?0\))\S"
)
STATES = ("aria-selected", "aria-pressed", "aria-checked", "aria-current", "data-state", "data-active", "data-selected")


def read_switch(lines: list[Line], priced: set[Line]) -> Billing | None:
    """The side that is on, "unknown" if the markup does not show it, or None if there is no switch."""
    labels: list[tuple[Piece, Billing]] = []
    alone: bool | None = None
    for line in lines:
        if line in priced:
            labels.clear()
            continue
        for piece in line.pieces[:8]:
            if not (side := side_of(piece.text) or _ticked_side(piece)):
                continue
            if labels and labels[-1][1] != side and line.number - labels[-1][0].line.number <= 6:
                second_on = _second_is_on(labels[-1][0], piece)
                return "unknown" if second_on is None else side if second_on else labels[-1][1]
            labels.append((piece, side))
            if side == "annual" and len(labels) == 1:
                small = (box for box in islice(piece.box.outwards(), 3) if box.end - box.start < 4)
                alone = next((on for on in map(_is_ticked, small) if on is not None), alone)
    return None if alone is None else "annual" if alone else "monthly"


def selected_terms(page: Page) -> Terms | None:
    """The choice in a drop-down list of billing terms. Its options are not among the page's lines."""
    for choice in page.root.element.iter("select"):
        options = list(islice(choice.iter("option"), 6))
        texts = [(option.text or "")[:60].lower().partition("(")[0] for option in options]
        terms = [Terms() if other_words(text) else Terms().labelled(text) for text in texts]
        if {"monthly", "annual"} <= {each.billing for each in terms}:
            return terms[next((at for at, option in enumerate(options) if option.get("selected") is not None), 0)]
    return None


def pane_billing(box: Box) -> Billing:
    """The billing term that the markup around an amount is named for, as in `<div id="annual">`."""
    for outer in box.outwards():
        names = " ".join(
            value
            for key, value in outer.element.items()
            if key in ("class", "id") or key.startswith(("data-", "x-", "aria-l"))
        )
        names = (outer.hint or names)[:300].lower()
        monthly, annual = "month" in names, "annual" in names or "year" in names
        if monthly != annual:
            return "monthly" if monthly else "annual"
    return "unknown"


def side_of(text: str) -> Billing | None:
    if len(text) > 45:
        return None
    found = words(
        r"\W*(?:{billed} (?:me )?|save .*|1 |p[ae]r |pro )?(?:(?P<monthly>{monthly}|{month}$)|{yearly}|{year}$)"
    ).match(text.lower())
    return found and ("monthly" if found["monthly"] else "annual")


def _ticked_side(piece: Piece) -> Billing | None:
    """A tick box's label may name its term anywhere, as in "Show annual prices"."""
    is_label = piece.box.tag == "label" and len(piece.text) < 45
    return "annual" if is_label and words("{yearly}|{billed_annually}").search(piece.text.lower()) else None


def _second_is_on(one: Piece, other: Piece) -> bool | None:
    holder = next(box for box in one.box.outwards() if box.end > other.line.start + other.line.pieces.index(other))
    sides = [[box for box in piece.box.outwards() if box.depth > holder.depth] for piece in (one, other)]
    inputs = list(holder.element.iter("input"))
    radios = [each.get("checked") is not None for each in inputs if each.get("type") == "radio"]
    if len(radios) == 2 and radios[0] != radios[1]:
        return radios[1]
    for test in (_is_marked_on, _is_filled):
        first, second = (any(map(test, side)) for side in sides)
        if first != second:
            return second
    if (ticked := _is_ticked(holder)) is not None:
        return ticked
    if any(_is_marked_on(box) for box in holder.children if box.start == box.end):
        return True
    if start := _starting_side(holder):
        return start == side_of(other.text)
    first, second = (any(GREYED.search(box.classes) for box in side) for side in sides)
    return first if first != second else None


def _starting_side(holder: Box) -> Billing | None:
    """The state that a page's script starts in, where an attribute declares it."""
    for box in holder.outwards():
        if found := STARTS_AS.search(box.element.get("x-data", "")[:500].lower()):
            annual = bool(found["annual"]) != (found["value"] == "false")
            return "annual" if annual else "monthly"
    return None


def _is_ticked(holder: Box) -> bool | None:
    """The state of the tick box or slider in here, if there is one."""
    for each in holder.element.iter():
        if each.get("type") == "checkbox" or each.get("role") == "switch" or each.get("aria-pressed"):
            return each.get("checked") is not None or any(each.get(key) in ("true", "checked") for key in STATES)
    return None


def _is_marked_on(box: Box) -> bool:
    names = " ".join(value[:500] for key, value in box.element.items() if key == "class" or key.endswith("-name"))
    names = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", names).lower()
    return bool(ACTIVE.search(names)) or any(
        box.element.get(key) in ("true", "active", "checked", "on") for key in STATES
    )


def _is_filled(box: Box) -> bool:
    return bool(FILL.search(f"{box.element.get('class', '')} {box.element.get('style', '')}"))

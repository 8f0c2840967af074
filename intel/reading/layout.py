"""Walks parsed HTML into lines of text and the boxes that hold them. It knows nothing of what the text means."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from intel.errors import InputError
from intel.reading.looks import (
    CONTROL,
    HIDDEN,
    RAISED,
    STRUCK,
    Element,
    icon_meaning,
    icon_words,
    is_icon_font,
    names_icon,
    read_style,
)

MAX_DEPTH = 300
MAX_STORED = 8
MAX_ELEMENTS = 300_000


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


UNSEEN = _tags("script style noscript template title meta link iframe object canvas video audio select textarea")
INLINE = _tags(
    "span b strong i em u s del strike ins small big sup sub font abbr bdi bdo cite code data dfn kbd mark q samp time "
    "tt var wbr nobr img svg picture source input use output"
)
LANDMARKS = _tags("nav header footer")
CONTROLS = _tags("a button label")
CELLS = _tags("td th")
HEADINGS = {f"h{level}": level for level in range(1, 7)}
TAG_STYLES = {"s": STRUCK, "del": STRUCK, "strike": STRUCK, "sup": RAISED, "a": CONTROL, "button": CONTROL}
MEANINGFUL = LANDMARKS | CELLS | {*HEADINGS, *TAG_STYLES}
INVISIBLE = dict.fromkeys([*range(9), *range(14, 28), 0x7F, 0xAD, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF])
STORED_KEY = re.compile(
    r"data-(?![\w-]*(?:id|url|link|href|sav|discount|count|limit|credit))[\w-]*(?:month|annual|year)"
)
STORED_VALUE = re.compile(r"[$€£¥₹]? ?\d[\d.,]*(?: ?[$€£]| ?/.*)?$")
LONE_SIGN = re.compile(r"(?:US|CA?|AU?|R)?[$€£¥₹]")


class Box:
    """An element that holds text or an icon. Its text is `pieces[start:end]` of the page."""

    __slots__ = (
        "children",
        "classes",
        "depth",
        "element",
        "end",
        "heading",
        "hint",
        "icon",
        "parent",
        "start",
        "style",
        "tag",
    )

    def __init__(self, element: Element, tag: str, parent: Box | None, start: int) -> None:
        self.element, self.tag, self.parent = element, tag, parent
        self.start = self.end = start
        self.children: list[Box] = []
        if parent is None:
            self.depth = self.style = self.heading = 0
        else:
            self.depth: int = parent.depth + 1
            self.style: int = parent.style
            self.heading: int = parent.heading
        self.classes = ""
        self.hint = ""
        """For a price that a switch keeps in an attribute: the attribute's name."""
        self.icon = ""
        """For an icon: "yes", "no", or "?" when nothing labels it."""

    def hidden_beside(self, other: Box) -> bool:
        """Whether it is hidden while the other shows. A pane that is hidden as a whole hides neither from the other."""
        return bool(self.style & HIDDEN & ~other.style)

    def outwards(self) -> Iterator[Box]:
        """This box, then each that holds it."""
        box = self
        while box:
            yield box
            box = box.parent

    def inwards(self) -> Iterator[Box]:
        """This box and all inside it, in the page's order."""
        waiting: list[Box] = [self]
        while waiting:
            box = waiting.pop()
            yield box
            waiting.extend(reversed(box.children))


@dataclass(slots=True, eq=False)
class Piece:
    """One run of text in one element."""

    text: str
    box: Box
    line: Line
    offset: int
    """Where it starts in its line's text."""


@dataclass(slots=True, eq=False)
class Line:
    number: int
    text: str
    box: Box = field(repr=False)
    """Where it begins."""
    heading: int
    """1 to 6, or 0 for other text."""
    start: int
    """The index of its first piece in the page."""
    pieces: list[Piece] = field(repr=False)
    clickable: bool
    """Whether it begins in a link or a button."""
    listed: bool
    """Whether it is a list's entry, and no heading."""
    lower: str = field(default="", repr=False)
    """The text in lower case."""
    before: str = ""
    """Marks for the table cells and icons that lead up to the text."""
    after: str = ""
    """Marks for those that follow it in its row."""
    chrome: bool = False
    """Part of the site's navigation, header or footer."""
    noise: bool = False
    """A cookie banner or a copyright line."""


class Layout:
    """One pass over the tree."""

    def __init__(self, root: Element) -> None:
        self.lines: list[Line] = []
        self.pieces: list[Piece] = []
        self.landmarks: list[Box] = []
        """Boxes that may be navigation or a cookie banner."""
        self.links: list[Box] = []
        self.images: list[tuple[int, str]] = []
        self._line: Line | None = None
        self._rest: list[str] = []
        """What the open line holds after its `text`."""
        self._elements = 0
        self._space = False
        self._marks: list[str] = []
        self._stored: list[tuple[str, str]] = []
        self.root = Box(root, "html", None, 0)
        self._add_text(root.text or "", self.root)
        self._fill(self.root, root[:])
        self.root.end = len(self.pieces)
        self._end_line()

    def _fill(self, parent: Box, children: list[Element]) -> None:
        if parent.depth >= MAX_DEPTH:
            raise InputError(f"The page nests its elements more than {MAX_DEPTH} deep.")
        self._elements += len(children)
        if self._elements > MAX_ELEMENTS:
            raise InputError(f"The page has more than {MAX_ELEMENTS:,} elements.")
        for element in children:
            tag: str = element.tag  # pyright: ignore[reportAssignmentType]  # The parser leaves out comments.
            if tag not in UNSEEN or element.get("x-if") is not None:
                self._add_element(element, tag, parent)
            if tail := element.tail:
                if tail.isspace():
                    self._space = True
                else:
                    self._add_text(tail, parent)

    def _add_element(self, element: Element, tag: str, parent: Box) -> None:
        box = Box(element, tag, parent, len(self.pieces))
        if tag in MEANINGFUL:
            self._read_tag(box, parent)
        if attributes := element.items():
            self._read_attributes(box, attributes)
        block = tag not in INLINE and not (tag in CONTROLS and self._in_sentence(element, parent))
        if block and self._line:
            self._end_line()
        text, children = element.text, element[:] if tag != "svg" and len(element) else None
        drawn = tag == "svg" or (text and not children and box.classes and is_icon_font(text, box.classes))
        if not drawn:
            if text:
                self._add_text(text, box)
            if children:
                self._fill(box, children)
            box.end = len(self.pieces)
        if block:
            if self._line:
                self._end_line()
            if self._stored:
                self._add_stored(box)
        if box.end > box.start:
            if self._marks and block and tag not in CELLS:
                self.lines[-1].after += "".join(self._marks)
                self._marks.clear()
        elif drawn or tag == "img" or tag == "i" or (box.classes and not box.children and names_icon(box.classes)):
            self._add_icon(box, dict(attributes))
        elif not box.children and not block:
            return
        parent.children.append(box)

    def _read_tag(self, box: Box, parent: Box) -> None:
        if box.tag in TAG_STYLES:
            box.style |= TAG_STYLES[box.tag]
        elif box.tag in HEADINGS:
            box.heading = HEADINGS[box.tag]
        elif box.tag in CELLS:
            self._marks.append("|" if parent.children else "")
        else:
            self.landmarks.append(box)

    def _read_attributes(self, box: Box, attributes: list[tuple[str, str]]) -> None:
        role = False
        for key, value in attributes:
            if key == "class" or key == "style" or key == "id":
                style, landmark = read_style(value)
                box.style |= style
                box.classes = value if key == "class" else box.classes
                role = role or landmark
            elif key == "href" and box.tag == "a":
                self.links.append(box)
            elif key == "hidden":
                box.style |= HIDDEN
            elif key == "role":
                role = role or value in ("navigation", "banner", "contentinfo")
            elif key[:5] == "data-" and _is_stored_price(key, value):
                self._stored = [*self._stored, (key, value)][:MAX_STORED]
        if role and box.tag not in LANDMARKS:
            self.landmarks.append(box)

    def _add_stored(self, parent: Box) -> None:
        """Give a line of its own to each price that a switch keeps in a data attribute."""
        for key, value in self._stored:
            box = Box(parent.element, "data", parent, len(self.pieces))
            box.hint, box.heading, box.style = key, 0, HIDDEN
            self._marks.append(f"[{key}]")
            self._add_text(value, box)
            self._end_line()
            box.end = parent.end = len(self.pieces)
            parent.children.append(box)
        self._stored.clear()

    def _in_sentence(self, element: Element, parent: Box) -> bool:
        """A link inside running text stays in its line; one among other elements gets its own."""
        follows_text = self._line is not None and self.pieces[-1].box is parent
        return follows_text or parent.tag == "p" or bool((element.tail or "").strip())

    def _add_icon(self, box: Box, attributes: dict[str, str]) -> None:
        box.icon = icon_meaning(icon_words(box.element, attributes))
        if alt := " ".join(attributes.get("alt", "").split()):
            self.images.append((max(len(self.lines), 1), alt))
        if box.icon != "?" or (self._marks and self._marks[-1] == "|"):
            self._marks.append(f"[{box.icon}]")

    def _add_text(self, raw: str, box: Box) -> None:
        if not (text := raw.strip()):
            self._space = True
            return
        if "  " in text or not text.isprintable():
            text = " ".join(text.split())
            if not text.isprintable() and not (text := " ".join(text.translate(INVISIBLE).split())):
                return
        line, lines = self._line, self.lines
        if (
            not line
            and lines
            and len(lines[-1].text) <= 10
            and not self._marks
            and _continues(lines[-1].text, text, box)
        ):
            line = self._line = lines[-1]
        if line is None:
            clickable = box.style & CONTROL > 0
            listed = not box.heading and (box.tag == "li" or (box.parent or box).tag == "li")
            line = self._line = Line(len(lines) + 1, text, box, box.heading, len(self.pieces), [], clickable, listed)
            lines.append(line)
            if self._marks:
                line.before = "".join(self._marks)
                self._marks.clear()
            piece = Piece(text, box, line, 0)
        else:
            last = self.pieces[-1]
            gap = " " if self._space or raw[0].isspace() or _stand_apart(last, text, box) else ""
            self._rest.append(gap + text)
            piece = Piece(text, box, line, last.offset + len(last.text) + len(gap))
        self._space = raw[-1].isspace()
        line.pieces.append(piece)
        self.pieces.append(piece)

    def _end_line(self) -> None:
        if line := self._line:
            if self._rest:
                line.text += "".join(self._rest)
                self._rest.clear()
            line.lower, self._line = line.text.lower(), None


def _is_stored_price(key: str, value: str) -> bool:
    termed = "month" in key or "annual" in key or "year" in key
    return termed and len(value) < 40 and bool(STORED_KEY.match(key) and STORED_VALUE.match(value))


def _continues(last: str, text: str, box: Box) -> bool:
    """Whether a block carries on an amount whose sign, digits and cents are laid out as separate blocks."""
    if not last[-1].isdigit():
        return text[0].isdigit() and bool(LONE_SIGN.fullmatch(last))
    cents = re.fullmatch(r"[.,]\d\d", text) or (box.style & RAISED and len(text) == 2 and text.isdigit())
    return bool(cents or (last[0].isdigit() and text == "€"))


def _stand_apart(last: Piece, text: str, box: Box) -> bool:
    """Whether two runs with no white space between them are separate words all the same."""
    if last.box is box:
        return False
    left, right = last.text[-1], text[0]
    if len(last.text) == 1 and len(text) == 1 and last.box.style == box.style:
        return False  # Letters or digits that are animated one by one.
    if left.isdigit():
        return right.isalnum() or right in "$€£"
    if left.isalpha() and right.islower():
        return last.box is not box.parent and box is not last.box.parent and len(last.text) > 1
    return (left.isalpha() or left in ".!?%)€") and (
        right.isalpha() or right in "$€£(" or (right.isdigit() and left != ".")
    )

"""Walks parsed HTML into lines of text and the boxes that hold them. It knows nothing of what the text means."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import cast

from lxml import etree

from intel.errors import InputError

Element = etree._Element  # pyright: ignore[reportPrivateUsage]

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
HEADINGS = {f"h{level}": level for level in range(1, 7)}
STRUCK, RAISED, HIDDEN, CONTROL = 1, 2, 4, 8
TAG_STYLES = {"s": STRUCK, "del": STRUCK, "strike": STRUCK, "sup": RAISED, "a": CONTROL, "button": CONTROL}
# Pages come without their style sheets, so the names of classes are the only trace of these styles.
STRUCK_STYLE = re.compile(
    r"(?<![:\w-])[\w-]*(?:line-?through|strike|crossed|barr[ée]e?\b|durchgestrichen)|decoration[\w-]*:\s*line-through"
    r"|(?:old|original|was|previous|before|compare)[-_]*(?:price|amount|cost)|price[-_]*(?:old|original|was|before)"
)
HIDDEN_STYLE = re.compile(r"display:\s*none|(?:^| )(?:hidden|hide|d-none|is-hidden)(?: |$)(?!.*(?:block|flex|grid))")
INVISIBLE = dict.fromkeys([*range(9), *range(14, 28), 0x7F, 0xAD, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF])
YES_ICON = re.compile(r"(?<![a-z])(?:check(?:mark|ed)?|tick|yes|included|available|supported|done|true|ok|ja|oui)\b")
NO_ICON = re.compile(
    r"(?<![a-z])(?:not?|cross|times|xmark|close|minus|dash|excluded|unavailable|unsupported|unchecked|false|nein|non"
    r"|(?:icon|lucide|bi|fa|feather|circle) x|x (?:mark|circle|icon))\b(?! (?:repeat|wrap|shrink|underline))"
)
CENTS_STYLE = re.compile(r"fraction|(?<!list-)decimal|(?<!per)cents")
STORED_KEY = re.compile(
    r"data-(?![\w-]*(?:id|url|link|href|sav|discount|count|limit|credit))[\w-]*(?:month|annual|year)"
)
STORED_VALUE = re.compile(r"[$€£¥₹]? ?\d[\d.,]*(?: ?[$€£]| ?/.*)?$")
LONE_SIGN = re.compile(r"(?:US|CA?|AU?|R)?[$€£¥₹]")
ICON_CLASS = re.compile(r"icon|check|tick|cross|\bfa-|\bbi-")


class Box:
    """An element that holds text or an icon. Its text is `pieces[start:end]` of the page."""

    __slots__ = ("children", "depth", "element", "end", "heading", "hint", "icon", "parent", "start", "style", "tag")

    def __init__(self, element: Element, tag: str, parent: Box | None, start: int) -> None:
        self.element, self.tag, self.parent = element, tag, parent
        self.start = self.end = start
        self.children: list[Box] = []
        self.depth: int = parent.depth + 1 if parent else 0
        self.style: int = (parent.style if parent else 0) | TAG_STYLES.get(tag, 0)
        self.heading: int = HEADINGS.get(tag) or (parent.heading if parent else 0)
        self.hint = ""
        """For a price that a switch keeps in an attribute: the attribute's name."""
        self.icon = ""
        """For an icon: "yes", "no", or "?" when nothing labels it."""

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
    heading: int = 0
    """1 to 6, or 0 for other text."""
    chrome: bool = False
    """Part of the site's navigation, header or footer."""
    noise: bool = False
    """A cookie banner or a copyright line."""
    pieces: list[Piece] = field(default_factory=list[Piece], repr=False)
    start: int = 0
    """The index of its first piece in the page."""
    before: str = ""
    """Marks for the table cells and icons that lead up to the text."""
    after: str = ""
    """Marks for those that follow it in its row."""

    @property
    def clickable(self) -> bool:
        """Whether it begins in a link or a button."""
        return bool(self.pieces[0].box.style & CONTROL)

    @property
    def listed(self) -> bool:
        """Whether it is a list's entry, and no heading."""
        box = self.pieces[0].box
        return not self.heading and "li" in (box.tag, (box.parent or box).tag)


def _icon_words(element: Element) -> tuple[str, str]:
    """An icon's label, and the names of its picture."""
    inner = {child.tag: child for child in element.iterchildren("title", "use", reversed=True)} if len(element) else {}
    title, use = inner.get("title"), inner.get("use")
    label = element.get("aria-label") or element.get("alt") or element.get("title")
    label = label or (title is not None and title.text) or ""
    source = element.get("src", "") if use is None else use.get("href") or use.get("xlink:href") or ""
    picture = "" if source.startswith("data:") else source.rpartition("/")[2]
    return label, f"{element.get('data-icon', '')} {element.text or ''} {picture} {element.get('class', '')}"


def _icon_meaning(sources: tuple[str, str]) -> str:
    for words in sources:
        words = words[:200].lower().replace("-", " ").replace("_", " ")
        if NO_ICON.search(words):
            return "no"
        if YES_ICON.search(words):
            return "yes"
    return "?"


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
        self._parts: list[str] = []
        self._length = self._elements = 0
        self._space = False
        self._marks: list[str] = []
        self._stored: list[tuple[str, str]] = []
        self._icons: dict[tuple[str, str], str] = {}
        self._styles: dict[str, tuple[int, bool]] = {}
        self.root = Box(root, "html", None, 0)
        self._fill(self.root)
        self._end_line()

    def _fill(self, box: Box) -> None:
        if box.depth > MAX_DEPTH:
            raise InputError(f"The page nests its elements more than {MAX_DEPTH} deep.")
        element = box.element
        text, children = element.text, element[:] if len(element) else ()
        self._elements += len(children)
        if self._elements > MAX_ELEMENTS:
            raise InputError(f"The page has more than {MAX_ELEMENTS:,} elements.")
        for child in children:
            if text:
                if text.isspace():
                    self._space = True
                else:
                    self._add_text(text, box)
            self._add_element(child, box)
            text = child.tail
        if text:
            if text.isspace():
                self._space = True
            else:
                self._add_text(text, box)
        box.end = len(self.pieces)

    def _add_element(self, element: Element, parent: Box) -> None:
        tag = cast("str", element.tag)  # The parser leaves out comments, whose tags are no text.
        if tag in UNSEEN and element.get("x-if") is None:
            return
        box = Box(element, tag, parent, len(self.pieces))
        attributes = element.items()
        names = self._read_attributes(box, attributes) if attributes or tag in LANDMARKS else ""
        block = tag not in INLINE and not (tag in CONTROLS and self._in_sentence(element, parent))
        if block and self._line:
            self._end_line()
        if tag == "td" or tag == "th":
            self._marks.append("|" if parent.children else "")
        drawn = tag == "svg" or (names != "" and not len(element) and _is_icon_font(element.text, names))
        if not drawn:
            self._fill(box)
        if block:
            if self._line:
                self._end_line()
            if self._stored:
                self._add_stored(box)
        if box.end > box.start:
            if self._marks and block and (tag not in ("td", "th")):
                self.lines[-1].after += "".join(self._marks)
                self._marks.clear()
        elif drawn or tag in ("img", "i") or (not box.children and ICON_CLASS.search(names)):
            self._add_icon(box)
        elif not box.children and not block:
            return
        parent.children.append(box)

    def _read_attributes(self, box: Box, attributes: list[tuple[str, str]]) -> str:
        tag, names, role = box.tag, "", None
        for key, value in attributes:
            if key == "class" or key == "style" or key == "id":
                style, landmark = self._styles.get(value) or self._styles.setdefault(value, _read_style(value))
                box.style |= style
                names = value if key == "class" else names
                role = role or landmark
            elif key == "hidden":
                box.style |= HIDDEN
            elif key == "role":
                role = role or value in ("navigation", "banner", "contentinfo")
            elif key == "href" and tag == "a":
                self.links.append(box)
            elif len(key) > 8 and STORED_KEY.match(key) and len(value) < 40 and STORED_VALUE.match(value):
                self._stored = [*self._stored, (key, value)][:MAX_STORED]
        if role or tag in LANDMARKS:
            self.landmarks.append(box)
        return names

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

    def _add_icon(self, box: Box) -> None:
        box.icon = self._icons.get(words := _icon_words(box.element)) or self._icons.setdefault(
            words, _icon_meaning(words)
        )
        if alt := " ".join(box.element.get("alt", "").split()):
            self.images.append((max(len(self.lines), 1), alt))
        if box.icon != "?" or (self._marks and self._marks[-1] == "|"):
            self._marks.append(f"[{box.icon}]")

    def _add_text(self, raw: str, box: Box) -> None:
        text = " ".join(raw.split())
        if not text.isprintable() and not (text := " ".join(text.translate(INVISIBLE).split())):
            return
        line = self._line
        if line is None and self.lines and not self._marks and _continues(self.lines[-1].text, text, box):
            line = self._line = self.lines[-1]
            self._parts, self._length = [line.text], len(line.text)
        if line is None:
            line = self._line = Line(len(self.lines) + 1, "", box.heading, start=len(self.pieces))
            line.before = "".join(self._marks)
            self._marks.clear()
            self.lines.append(line)
        elif self._space or raw[0].isspace() or _stand_apart(self.pieces[-1], text, box):
            self._parts.append(" ")
            self._length += 1
        piece = Piece(text, box, line, self._length)
        self._parts.append(text)
        self._length += len(text)
        self._space = raw[-1].isspace()
        line.pieces.append(piece)
        self.pieces.append(piece)

    def _end_line(self) -> None:
        if self._line:
            self._line.text = "".join(self._parts)
            self._line, self._parts, self._length = None, [], 0


def _read_style(value: str) -> tuple[int, bool]:
    value = value[:1000].lower()
    struck = ("through" in value or "price" in value or "strik" in value or "cross" in value) and STRUCK_STYLE.search(
        value
    )
    hidden = ("hid" in value or "none" in value) and HIDDEN_STYLE.search(value)
    landmark = "footer" in value or "cookie" in value or "consent" in value or "navbar" in value
    cents = ("cents" in value or "fraction" in value or "decimal" in value) and CENTS_STYLE.search(value)
    return STRUCK * bool(struck) | HIDDEN * bool(hidden) | RAISED * bool(cents), landmark


def _is_icon_font(text: str | None, names: str) -> bool:
    """Such a font draws a picture for a word, or for a character of the private use area."""
    return bool(text and ("material-" in names or (len(text) == 1 and "\ue000" <= text <= "\uf8ff")))


def _continues(last: str, text: str, box: Box) -> bool:
    """Whether a block carries on an amount whose sign, digits and cents are laid out as separate blocks."""
    if len(last) > 10:
        return False
    if LONE_SIGN.fullmatch(last):
        return text[0].isdigit()
    if not last[-1].isdigit():
        return False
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

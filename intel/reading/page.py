"""A web page as numbered lines, with what it says about itself. Every reader and every receipt starts here."""

import gc
import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, cast
from urllib.parse import urljoin

from lxml import etree
from w3lib.encoding import html_to_unicode

from intel.errors import InputError
from intel.reading.layout import Box, Layout, Line
from intel.reading.looks import RAISED, STRUCK, Element
from intel.reading.memory import forget

__all__ = ["MAX_PAGE_BYTES", "Line", "Link", "Page", "numbered", "read_page"]

MAX_PAGE_BYTES = 10 * 1024 * 1024
MARKUP = re.compile(
    r"<(?:!doctype html|html|head|body|meta|title|script|div|p|h[1-6]|table|ul|section|main|span|a)[\s>]", re.I
)
COPYRIGHT = re.compile(r"©|\(c\) ?\d{4}|copyright \d{4}|all rights reserved|rechte vorbehalten|droits réservés")
PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?[€円]")
FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
NO_HTML = "This is not a web page: it holds no HTML."
MAX_BANNER_LINES = 80


class Link(NamedTuple):
    url: str
    text: str


class Page:
    def __init__(self, document: Element, url: str) -> None:
        layout = Layout(document)
        self.url, self.root, self.lines, self.pieces = url, layout.root, layout.lines, layout.pieces
        self.title = " ".join((document.findtext("head/title") or document.findtext("body/title") or "").split())
        self.language = document.get("lang", "").strip().lower()
        self.images = layout.images
        """Each image's alt text, with the number of the line before it."""
        self._document, self._links = document, layout.links
        _mark_surroundings(self, layout.landmarks)

    @cached_property
    def _meta(self) -> dict[str, str]:
        return {
            (tag.get("property") or tag.get("name") or "").lower(): " ".join(tag.get("content", "").split())
            for tag in self._document.iter("meta")
        }

    @cached_property
    def _base(self) -> str:
        return next((_absolute(self.url, tag.get("href", "")) for tag in self._document.iter("base")), "") or self.url

    @property
    def description(self) -> str:
        return self._meta.get("description") or self._meta.get("og:description", "")

    @property
    def site_name(self) -> str:
        return self._meta.get("og:site_name", "")

    @property
    def published(self) -> str:
        """The date of publication as the page writes it, or ""."""
        dates = [
            self._meta.get("article:published_time"),
            *(item.get("datePublished") for item in self.json_ld),
            self._meta.get("date"),
            next((tag.get("datetime") for tag in self._document.iter("time")), None),
        ]
        return next((date for date in dates if date and isinstance(date, str)), "")

    @cached_property
    def json_ld(self) -> list[dict[str, Any]]:
        return list(_json_ld(self._document))

    @property
    def feeds(self) -> list[str]:
        tags = (tag for tag in self._document.iter("link") if tag.get("type") in FEED_TYPES)
        return [feed for tag in tags if (feed := _absolute(self._base, tag.get("href", "")))]

    @cached_property
    def links(self) -> list[Link]:
        return [
            Link(address, self.text_in(box) or box.element.get("aria-label", ""))
            for box in self._links
            if (address := _absolute(self._base, box.element.get("href", "")))
        ]

    @property
    def has_password_field(self) -> bool:
        return any(tag.get("type", "").lower() == "password" for tag in self._document.iter("input"))

    @property
    def has_scripts(self) -> bool:
        return any("json" not in tag.get("type", "") for tag in self._document.iter("script"))

    @property
    def body(self) -> list[Line]:
        """The lines without the menus, the footer and banners."""
        return [line for line in self.lines if not line.chrome and not line.noise]

    def cited(self, numbers: Iterable[int]) -> list[Line]:
        """These lines in the page's order. A number that the page lacks is left out."""
        return [self.lines[number - 1] for number in sorted(set(numbers)) if 1 <= number <= len(self.lines)]

    def quote(self, numbers: Iterable[int]) -> str:
        return "\n".join([line.text for line in self.cited(numbers)])

    def lines_in(self, box: Box) -> list[Line]:
        start, end, pieces = box.start, box.end, self.pieces
        return self.lines[pieces[start].line.number - 1 : pieces[end - 1].line.number] if start < end else []

    def text_in(self, box: Box) -> str:
        return " ".join([piece.text for piece in self.pieces[box.start : box.end]])


def read_page(html: str | bytes, url: str = "") -> Page:
    forget()
    # A page is thousands of objects that all stay alive, so looking for garbage among them is wasted.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return Page(_parse(html), url)
    finally:
        if collecting:
            gc.enable()


def numbered(lines: Iterable[Line]) -> str:
    """What a model is shown: `#` heading, `|` next table cell, `[yes]` `[no]` `[?]` icons, `~~struck~~`, `^raised`."""
    return "\n".join(
        " ".join(filter(None, (str(line.number), line.before, "#" * line.heading, _styled(line), line.after)))
        for line in lines
    )


def _styled(line: Line) -> str:
    parts: list[str] = []
    done = 0
    for piece in line.pieces:
        if piece.box.style & (STRUCK | RAISED):
            mark = f"~~{piece.text}~~" if piece.box.style & STRUCK else "^" * piece.text.isdigit() + piece.text
            parts += line.text[done : piece.offset], mark
            done = piece.offset + len(piece.text)
    return ("".join(parts) + line.text[done:]).replace("~~~~", "")


def _parse(html: str | bytes) -> Element:
    if len(html) > MAX_PAGE_BYTES:
        raise InputError(f"The page is over {MAX_PAGE_BYTES // 2**20} MB.")
    text = html if isinstance(html, str) else html_to_unicode(None, html)[1]
    if "\0" in text[:1000] or text.lstrip()[:1] in "{[" or text.startswith("%PDF") or not MARKUP.search(text):
        raise InputError(NO_HTML)
    # Browsers read on after these end tags, and libxml2 does not.
    data = text.encode(errors="replace").replace(b"</body>", b"").replace(b"</html>", b"")
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = cast("Element | None", etree.fromstring(data, parser))
    if root is None:
        raise InputError(NO_HTML)
    return root


def _absolute(base: str, href: str) -> str:
    """The address of a web link, or "" for any other kind and for a broken one."""
    href = href.strip()
    if href.startswith(("https://", "http://")):
        return href
    if not href or ":" in href.partition("/")[0].partition("?")[0].partition("#")[0]:
        return ""
    try:
        return urljoin(base, href)
    except ValueError:
        return ""


def _json_ld(root: Element) -> Iterator[dict[str, Any]]:
    for script in root.iter("script"):
        if script.get("type") != "application/ld+json":
            continue
        try:
            waiting: list[object] = [json.loads(script.text or "", strict=False)]
        except (ValueError, RecursionError):
            continue
        for item in waiting:
            if isinstance(item, list):
                waiting.extend(cast("list[object]", item))
            elif isinstance(item, dict):
                yield (record := cast("dict[str, Any]", item))
                waiting.append(record.get("@graph"))


def _mark_surroundings(page: Page, landmarks: list[Box]) -> None:
    done = 0
    first_title = next((line.number for line in page.lines if line.heading == 1), len(page.lines) + 1)
    for box in landmarks:
        if box.start < done or not (lines := page.lines_in(box)) or box.tag == "body":
            continue
        names = f"{box.element.get('class', '')} {box.element.get('id', '')}".lower()
        if "cookie" in names or "consent" in names:
            if len(lines) <= MAX_BANNER_LINES and _is_cookie_banner(lines):
                done = box.end
                for line in lines:
                    line.noise = True
        elif _is_chrome(page, box, lines, names, first_title):
            done = box.end
            for line in lines:
                line.chrome = True
    for line in page.lines:
        text = line.lower
        likely = "©" in text or "(c)" in text or "right" in text or "recht" in text or "droit" in text
        if likely and len(text) < 200 and COPYRIGHT.search(text):
            line.noise = True


def _is_cookie_banner(lines: list[Line]) -> bool:
    return any("cookie" in line.lower for line in lines) and not any(line.heading == 1 for line in lines)


def _is_chrome(page: Page, box: Box, lines: list[Line], names: str, first_title: int) -> bool:
    """Cards have headers and footers too, and a tag that was never closed can hold the whole page."""
    role = box.element.get("role")
    if box.tag != "nav" and PRICE.search("\n".join([line.text for line in lines if len(line.text) < 40])):
        return False
    if box.tag == "nav" or role == "navigation" or "navbar" in names:
        if box.heading:
            return False  # Its class tells how far it must scroll clear of the bar.
        return len(lines) < len(page.lines) * 0.9 or len(lines) < 20 or not any(line.heading for line in lines)
    if any(outer.tag in ("article", "li", "blockquote", "table", "figure") for outer in box.outwards()):
        return False
    if box.tag == "header" or role == "banner":
        links = sum(inner.tag == "a" for inner in box.inwards())
        return links > 1 and links * 2 >= len(lines) and lines[-1].number < first_title
    last = all(line.noise or not line.heading for line in page.lines[lines[-1].number : lines[-1].number + 30])
    if box.tag == "footer" or role == "contentinfo":
        return (last and len(page.lines) - lines[-1].number < 4) or len(lines) > 6 or box.depth <= 2
    return last and lines[0].number > len(page.lines) / 3 and len(page.lines) - lines[-1].number < 10 and len(lines) > 4

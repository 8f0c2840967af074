"""A web page as numbered lines, with what it says about itself. Every reader and every receipt starts here."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast
from urllib.parse import urljoin

from lxml import etree
from w3lib.encoding import html_to_unicode

from intel.errors import InputError
from intel.reading.layout import RAISED, STRUCK, Box, Element, Layout, Line, Piece

__all__ = ["MAX_PAGE_BYTES", "Line", "Link", "Page", "numbered", "read_page"]

MAX_PAGE_BYTES = 10 * 1024 * 1024
MARKUP = re.compile(
    r"<(?:!doctype html|html|head|body|meta|title|script|div|p|h[1-6]|table|ul|section|main|span|a)[\s>]", re.I
)
COPYRIGHT = re.compile(r"©|\(c\) ?\d{4}|copyright \d{4}|all rights reserved|rechte vorbehalten|droits réservés")
PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?[€円]")
FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
MAX_BANNER_LINES = 80


class Link(NamedTuple):
    url: str
    text: str


@dataclass(eq=False)
class Page:
    url: str
    title: str
    language: str
    description: str
    site_name: str
    published: str
    """The date of publication as the page writes it, or ""."""
    json_ld: list[dict[str, Any]]
    feeds: list[str]
    links: list[Link]
    images: list[tuple[int, str]]
    """Each image's alt text, with the number of the line before it."""
    has_password_field: bool
    has_scripts: bool
    lines: list[Line] = field(repr=False)
    pieces: list[Piece] = field(repr=False)
    root: Box = field(repr=False)

    @property
    def body(self) -> list[Line]:
        """The lines without the menus, the footer and banners."""
        return [line for line in self.lines if not line.chrome and not line.noise]

    def cited(self, numbers: Iterable[int]) -> list[Line]:
        """These lines in the page's order. A number that the page lacks is left out."""
        return [self.lines[number - 1] for number in sorted(set(numbers)) if 1 <= number <= len(self.lines)]

    def quote(self, numbers: Iterable[int]) -> str:
        return "\n".join(line.text for line in self.cited(numbers))

    def lines_in(self, box: Box) -> list[Line]:
        if box.start == box.end:
            return []
        return self.lines[self.pieces[box.start].line.number - 1 : self.pieces[box.end - 1].line.number]

    def text_in(self, box: Box) -> str:
        return " ".join(piece.text for piece in self.pieces[box.start : box.end])


def read_page(html: str | bytes, url: str = "") -> Page:
    root = _parse(html)
    layout = Layout(root)
    meta = {
        (tag.get("property") or tag.get("name") or "").lower(): " ".join(tag.get("content", "").split())
        for tag in root.iter("meta")
    }
    base = next((_absolute(url, tag.get("href", "")) for tag in root.iter("base")), "") or url
    json_ld = list(_json_ld(root))
    dates = [
        meta.get("article:published_time"),
        *(item.get("datePublished") for item in json_ld),
        meta.get("date"),
        next((tag.get("datetime") for tag in root.iter("time")), None),
    ]
    feeds = (_absolute(base, tag.get("href", "")) for tag in root.iter("link") if tag.get("type") in FEED_TYPES)
    page = Page(
        url=url,
        title=" ".join((root.findtext("head/title") or root.findtext("body/title") or "").split()),
        language=root.get("lang", "").strip().lower(),
        description=meta.get("description") or meta.get("og:description", ""),
        site_name=meta.get("og:site_name", ""),
        published=next((date for date in dates if date and isinstance(date, str)), ""),
        json_ld=json_ld,
        feeds=[feed for feed in feeds if feed],
        links=[],
        images=layout.images,
        has_password_field=any(tag.get("type", "").lower() == "password" for tag in root.iter("input")),
        has_scripts=any("json" not in tag.get("type", "") for tag in root.iter("script")),
        lines=layout.lines,
        pieces=layout.pieces,
        root=layout.root,
    )
    for box in layout.links:
        if address := _absolute(base, box.element.get("href", "")):
            page.links.append(Link(address, page.text_in(box) or box.element.get("aria-label", "")))
    _mark_surroundings(page, layout.landmarks)
    return page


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
        raise InputError("This is not a web page: it holds no HTML.")
    # Browsers read on after these end tags, and libxml2 does not.
    text = text.replace("</body>", "").replace("</html>", "")
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = cast("Element | None", etree.fromstring(text.encode(errors="replace"), parser))
    if root is None:
        raise InputError("This is not a web page: it holds no HTML.")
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
        if len(line.text) < 200 and COPYRIGHT.search(line.text.lower()):
            line.noise = True


def _is_cookie_banner(lines: list[Line]) -> bool:
    return any("cookie" in line.text.lower() for line in lines) and not any(line.heading == 1 for line in lines)


def _is_chrome(page: Page, box: Box, lines: list[Line], names: str, first_title: int) -> bool:
    """Cards have headers and footers too, and a tag that was never closed can hold the whole page."""
    role = box.element.get("role")
    if box.tag != "nav" and any(PRICE.search(line.text) for line in lines if len(line.text) < 40):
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

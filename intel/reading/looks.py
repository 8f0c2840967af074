"""What an element looks like, as far as its markup tells: struck, raised or hidden, and a tick or a cross."""

import re

from lxml import etree

from intel.reading.memory import remembered

Element = etree._Element  # pyright: ignore[reportPrivateUsage]

STRUCK, RAISED, HIDDEN, CONTROL = 1, 2, 4, 8
# Pages come without their style sheets, so the names of classes are the only trace of these styles.
STRUCK_STYLE = re.compile(
    r"(?<![:\w-])[\w-]*(?:line-?through|strike|crossed|barr[ée]e?\b|durchgestrichen)|decoration[\w-]*:\s*line-through"
    r"|(?:old|original|was|previous|before|compare)[-_]*(?:price|amount|cost)|price[-_]*(?:old|original|was|before)"
)
HIDDEN_STYLE = re.compile(
    r"display:\s*none|(?:^| )(?:hidden|hide|d-none|is-hidden|invisible)(?: |$)(?!.*(?:block|flex|grid))"
)
YES_ICON = re.compile(r"(?<![a-z])(?:check(?:mark|ed)?|tick|yes|included|available|supported|done|true|ok|ja|oui)\b")
NO_ICON = re.compile(
    r"(?<![a-z])(?:not?|cross|times|xmark|close|minus|dash|excluded|unavailable|unsupported|unchecked|false|nein|non"
    r"|(?:icon|lucide|bi|fa|feather|circle) x|x (?:mark|circle|icon))\b(?! (?:repeat|wrap|shrink|underline))"
)
CENTS_STYLE = re.compile(r"fraction|(?<!list-)decimal|(?<!per)cents")
ICON_CLASS = re.compile(r"icon|check|tick|cross|\bfa-|\bbi-")


def icon_words(element: Element, attributes: dict[str, str]) -> tuple[str, str]:
    """An icon's label, and the names of its picture."""
    title = use = None
    for child in element[::-1]:
        if (tag := child.tag) == "title":
            title = child
        elif tag == "use":
            use = child
    label = attributes.get("aria-label") or attributes.get("alt") or attributes.get("title")
    label = label or (title is not None and title.text) or ""
    source = attributes.get("src", "") if use is None else use.get("href") or use.get("xlink:href") or ""
    picture = "" if source.startswith("data:") else source.rpartition("/")[2]
    return label, f"{attributes.get('data-icon', '')} {element.text or ''} {picture} {attributes.get('class', '')}"


@remembered
def icon_meaning(sources: tuple[str, str]) -> str:
    for words in sources:
        words = words[:200].lower().replace("-", " ").replace("_", " ")
        if NO_ICON.search(words):
            return "no"
        if YES_ICON.search(words):
            return "yes"
    return "?"


@remembered
def names_icon(classes: str) -> bool:
    return bool(ICON_CLASS.search(classes))


@remembered
def read_style(value: str) -> tuple[int, bool]:
    value = value[:1000].lower()
    struck = ("through" in value or "price" in value or "strik" in value or "cross" in value) and STRUCK_STYLE.search(
        value
    )
    hidden = ("hid" in value or "none" in value or "invis" in value) and HIDDEN_STYLE.search(value)
    landmark = "footer" in value or "cookie" in value or "consent" in value or "navbar" in value
    cents = ("cents" in value or "fraction" in value or "decimal" in value) and CENTS_STYLE.search(value)
    return STRUCK * bool(struck) | HIDDEN * bool(hidden) | RAISED * bool(cents), landmark


def is_icon_font(text: str, classes: str) -> bool:
    """Such a font draws a picture for a word, or for a character of the private use area."""
    return "material-" in classes or (len(text) == 1 and "\ue000" <= text <= "\uf8ff")

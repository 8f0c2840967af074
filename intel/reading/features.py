"""Each plan's features, from the list on its card and from comparison tables."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from intel.reading.cards import Card, Survey
from intel.reading.columns import MAX_COLUMNS, cells_of
from intel.reading.layout import Box, Line
from intel.reading.looks import CONTROL, STRUCK
from intel.reading.names import alike
from intel.reading.page import Page
from intel.reading.vocabulary import plain, words
from intel.schema.plans import PlanFeature, Support

MAX_FEATURES = 300
MAX_TABLES = 100
MAX_VALUE_CHARACTERS = 120
LIMIT = r"(?:{at_most} )?(?:\d[\d,.]*[km]?\+?(?: ?[kmgt]i?b)?|unlimited|unbegrenzt\w*|illimit\w+|ilimitad\w+)(?= )"
ANNEX = re.compile(r"\W*(?:new|beta|(?:coming )?soon|neu|(?:learn|read) more)\W*", re.I)
DIMMED = re.compile(r"\b(?:disabled|inactive|unavailable|excluded|missing|off|no|not|muted|opacity-\d+)(?: |$)", re.I)
BULLET = re.compile(r"^(?:[^\w(<>$€£]+|check(?:_circle)? |done |close )")


def read_features(survey: Survey, cards: dict[str, list[Card]]) -> dict[str, list[PlanFeature]]:
    """By plan. A table's word counts for more than a list's, and a plan's own list for more than what it inherits."""
    page = survey.page
    found: dict[str, dict[str, PlanFeature]] = {}
    for key, own in cards.items():
        features = found[key] = {}
        for card in own:
            parents = {line: parent for line in card.lines if (parent := _inherited(line, found, key))}
            for parent in parents.values():
                inherited = {name: each for name, each in found[parent].items() if each.support != "no"}
                features.update(inherited | features)
            for item in _items(page, card):
                line = page.pieces[item.start].line
                if line not in parents and not words(r"{at_least} ?\d+ ?{seat}").match(line.lower):
                    feature = list_feature(page, item)
                    features[_subject(feature)] = feature
    for key, feature in _table_features(survey, cards):
        subject = _subject(feature)
        if feature.support != "unknown" or subject not in found[key]:
            found[key][subject] = feature
    return {key: [each for each in own.values() if each.name][:MAX_FEATURES] for key, own in found.items()}


def _subject(feature: PlanFeature) -> str:
    """ "5 projects" and "Unlimited projects" are one feature."""
    return plain(
        re.split(" (?:and|&) ", feature.name.removeprefix(feature.limit))[0] if feature.limit else feature.name
    )


def _inherited(line: Line, earlier: dict[str, dict[str, PlanFeature]], own: str) -> str:
    """The plan that "everything in Pro" names."""
    text = BULLET.sub("", line.text).lower() if len(earlier) > 1 and len(line.text) < 90 else ""
    opening = 0 < len(text) < 80 and words("{inherits}").match(text)
    if not opening:
        return ""
    rest = f"{plain(text[opening.end() :])} "
    named = [key for key in earlier if key != own and rest.startswith((f"{key} ", f"{key.split()[0]} "))]
    return max(named, key=lambda key: rest.startswith(key) * len(key), default="")


def _items(page: Page, card: Card) -> Iterator[Box]:
    """The entries of the card's lists: `li` elements, or three or more boxes from one template."""
    priced = {number for offer in card.offers if not offer.other_words for number in offer.lines}
    waiting = card.boxes[::-1]
    while waiting:
        box = waiting.pop()
        children = [child for child in box.children if child.end > child.start]
        if not children or len(page.lines_in(box)) < len(children):
            continue
        short = [child for child in children if len(page.lines_in(child)) <= 3 and not child.heading]
        listed = [child for child in short if child.tag == "li"]
        if not listed and len(short) >= 3:
            repeated = [child for child in short if alike(child, short[len(short) // 2])]
            listed = repeated if len(repeated) >= 3 else []
        for item in listed:
            piece = page.pieces[item.start]
            button = piece.box.style & CONTROL & ~box.style and item.tag != "li"
            if piece.line.number > card.name.line.number and piece.line.number not in priced and not button:
                yield item
        waiting += [child for child in reversed(children) if child.children and child not in listed]


def list_feature(page: Page, item: Box) -> PlanFeature:
    line = _label(page, item)
    name = _feature_name(line)
    limit = words(LIMIT).match(name.lower())
    icon = _icon(item)
    support: Support = "limit" if limit else "yes"
    crossed = line.text[0] in "✗✘✕✖❌×"
    if crossed or line.pieces[-1].box.style & STRUCK or (icon and icon.icon == "no"):
        support = "no"
    elif DIMMED.search(item.classes) or (icon and icon.icon == "?" and _icons_differ(item.parent or item)):
        support = "unknown"
    size = name[: limit.end()] if limit and support == "limit" else ""
    return PlanFeature(name=name, support=support, limit=size, lines=[line.number], quote=line.text)


def _label(page: Page, box: Box) -> Line:
    """The line that names a feature. A tooltip may come before it, and is a sentence."""
    lines = page.lines_in(box)[:3]
    if len(lines) == 1:
        return lines[0]
    shown = (line for line in lines if not line.box.hidden_beside(box))
    return next((line for line in shown if len(line.text) < 70 and line.text[-1] != "."), lines[0])


def _feature_name(line: Line) -> str:
    """The line without its bullet, and without a badge or a link for more that follows."""
    end = next((piece.offset for piece in line.pieces[1:] if ANNEX.fullmatch(piece.text)), len(line.text))
    return BULLET.sub("", line.text[:end]).rstrip(" -–—")[:200]


def _icon(box: Box) -> Box | None:
    """The first icon that says yes or no, or else the first."""
    found = box if box.icon else None
    for child in box.children:
        if found and found.icon != "?":
            break
        inner = _icon(child)
        found = inner if inner and (not found or inner.icon != "?") else found
    return found


@lru_cache(maxsize=1)
def _icons_differ(items: Box) -> bool:
    """One picture all down a list is a bullet. Two pictures are a tick and a cross, and nothing says which is which."""
    icons = (_icon(sibling) for sibling in items.children[:40])
    pictures = {
        str([each.get("d") or each.get("src") or each.get("class") for each in icon.element.iter()])
        for icon in icons
        if icon
    }
    return len(pictures) == 2


def _cell_feature(page: Page, name: str, label: Line, cell: Box, row: list[Box]) -> PlanFeature:
    lines = page.lines_in(cell)[:1]
    support, limit = _read_cell(page, cell), ""
    if support == "limit":
        limit = lines[0].text[:200]
    elif not lines and not cell.children and not cell.icon and not cell.classes:
        support = "no" if any(_read_cell(page, other) == "yes" for other in row) else "unknown"
    numbers = [label.number, lines[0].number] if lines else [label.number]
    quote = page.quote(numbers) if lines else label.text
    return PlanFeature(name=name, support=support, limit=limit, lines=numbers, quote=quote)


def _read_cell(page: Page, cell: Box) -> Support:
    if cell.end > cell.start:
        text = page.pieces[cell.start].line.lower
        mark = len(text) < 60 and words("(?:(?P<no>{no})|{yes})(?: in .*)?").fullmatch(text)
        return "limit" if not mark else "no" if mark["no"] else "yes"
    icon = _icon(cell)
    return "unknown" if not icon or icon.icon == "?" else "yes" if icon.icon == "yes" else "no"


def _table_features(survey: Survey, cards: dict[str, list[Card]]) -> Iterator[tuple[str, PlanFeature]]:
    page, headers = survey.page, _headers(survey, cards)
    for header, columns in islice(headers.items(), MAX_TABLES):
        for row in _rows_under(header, -min(columns), headers):
            label = _label(page, row[0])
            values = [line for cell in row[1:] for line in page.lines_in(cell)[:1]]
            buttons = values and all(line.clickable for line in values)
            prose = any(len(line.text) > MAX_VALUE_CHARACTERS for line in (label, *values))
            if not (buttons or prose or words("{pricing}").fullmatch(label.lower)):
                name, cells = _feature_name(label), row[1:]
                yield from ((key, _cell_feature(page, name, label, row[at], cells)) for at, key in columns.items())


def _headers(survey: Survey, cards: dict[str, list[Card]]) -> dict[Box, dict[int, str]]:
    """The rows that name two or more plans, each with its plans by column, counted from the right."""
    keys = {name.key: key for key, own in cards.items() for name in own[0].names[:2]} | {key: key for key in cards}
    short = re.compile("|".join(re.escape(key.split()[0]) for key in keys if key))
    rows: dict[Box, dict[int, str]] = {}
    for line in survey.page.lines:
        if line.chrome or len(line.text) > 60 or not short.search(line.text.casefold()):
            continue
        name = survey.name_on(line)
        if name and (key := keys.get(name.key)):
            for cell in list(name.box.outwards())[:6]:
                if not cell.parent or len(survey.page.lines_in(cell)) > 8 or len(cell.parent.children) > MAX_COLUMNS:
                    break
                cells = cell.parent.children if cell.tag not in ("td", "th") else cells_of(cell.parent)
                if cell in cells and cell.tag != "tr":
                    rows.setdefault(cell.parent, {}).setdefault(cells.index(cell) - len(cells), key)
    return {row: columns for row, columns in rows.items() if len(set(columns.values())) == len(columns) > 1}


def _rows_under(header: Box, width: int, headers: dict[Box, dict[int, str]]) -> list[list[Box]]:
    """The rows after a header that have a label and a cell for each of its columns."""
    rows: list[list[Box]] = []
    for outer in list(header.outwards())[1:6]:
        waiting = [outer]
        while waiting and len(rows) < MAX_FEATURES:
            box = waiting.pop()
            if box.end <= header.end or box.end == box.start:
                continue
            if box in headers:
                break
            cells = cells_of(box)
            if box.start >= header.end and _is_row(box, cells, width, len(cells_of(header))):
                rows.append(cells)
            else:
                waiting += reversed(box.children)
        if rows and (outer.tag != "thead" and outer.tag != "tbody"):
            break
        rows = []
    return rows


def _is_row(box: Box, cells: list[Box], width: int, header_width: int) -> bool:
    if len(cells) not in (width + 1, header_width) or len(cells) <= width or cells[0].end == cells[0].start:
        return False
    values = cells[-width:]
    return cells[0] is not values[0] and (
        box.tag == "tr"
        or (
            all(cell.end - cell.start <= 3 and cell.tag == values[0].tag != "li" for cell in values)
            and cells[0].end - cells[0].start <= 4
        )
    )

"""Plans that stand in columns: of a table, of rows of boxes, or of one flat grid."""

import re
from dataclasses import replace
from itertools import chain, islice, pairwise

from intel.reading.cards import Card, Survey, agree_on_names, is_headline, says_contact, says_free
from intel.reading.layout import Box
from intel.reading.memory import remembered
from intel.reading.names import alike
from intel.reading.offers import Offer
from intel.reading.page import Page
from intel.reading.terms import is_term_line, other_words
from intel.reading.vocabulary import words

MAX_COLUMNS = 12
MAX_ROWS = 300
SPANS = {str(span): span for span in range(2, MAX_COLUMNS + 1)}
Row = list[Box]


@remembered
def cells_of(row: Box) -> Row:
    """A row's cells, one for each column that they span. Cells that share a wrapper are taken out of it."""
    if row.tag != "tr":
        cells = row.children
        wrapped = (
            len(cells) == 2
            and len(cells[1].children) > 1
            and all(alike(cell, cells[1].children[0]) for cell in cells[1].children)
        )
        return [cells[0], *cells[1].children] if wrapped else cells
    cells: Row = []
    for cell in row.children[: MAX_COLUMNS + 1]:
        cells += [cell] * SPANS.get(cell.element.get("colspan", ""), 1)
    return cells


def table_rows(row: Box) -> list[Box]:
    """The rows of the table that holds this one."""
    table = next((outer for outer in row.outwards() if outer.tag == "table"), row.parent or row)
    rows = (inner for part in table.children for inner in chain([part], part.children) if inner.tag == "tr")
    return list(islice(rows, MAX_ROWS)) or [row]


def table_grid(rows: list[Box]) -> list[Row]:
    """The cells as a browser sets them out: one that spans rows is in each, and a short row ends in empty cells."""
    grid: list[Row] = []
    spanning: dict[int, tuple[Box, int]] = {}
    for index, row in enumerate(rows):
        cells = list(cells_of(row))
        for column, (cell, last) in sorted(spanning.items()):
            if index <= last:
                cells.insert(column, cell)
        for column, cell in enumerate(cells):
            if cell.parent is row and (span := cell.element.get("rowspan")) and re.fullmatch("[0-9]{1,5}", span):
                spanning[column] = cell, index + (int(span) or MAX_ROWS) - 1
        missing = len(grid[0]) - len(cells) if grid and row.tag == "tr" else 0
        grid.append([*cells, *(Box(row.element, "td", row, row.end) for _ in range(missing))])
    return grid


def column_cards(survey: Survey, row: Box) -> list[Card]:
    """The plans whose prices are this box's children, with their names somewhere above."""
    page, cells = survey.page, cells_of(row)
    filled = [index for index, cell in enumerate(cells[: MAX_COLUMNS * 5]) if cell.end > cell.start]
    if row.tag != "tr" and not any(alike(cells[one], cells[other]) for one, other in pairwise(filled)):
        return []
    stated = [index for index in filled if _states_price(survey, cells[index])]
    if len(stated) == 1 and row.tag == "tr" and len(cells) > 2 and _is_price_label(page.text_in(cells[0])):
        stated = [index for index in filled if index] or stated
    elif len({page.pieces[cells[index].start].line for index in stated}) < 2:
        return []
    columns = [index - len(cells) for index in stated]
    if row.tag == "tr":
        rows = table_rows(row)
        return (
            _under_header(survey, rows, row, columns)
            if row in rows and not _plans_head_rows(page, rows[0], row)
            else []
        )
    if _are_variants(survey, [cells[index] for index in stated]):
        return []
    if folded := _fold(survey, cells, stated[0]):
        return _cut_columns(survey, folded, 0)
    if len(cells) > MAX_COLUMNS or len(stated) < len(filled) - 2:
        return []
    tables = (_box_rows(outer, row, len(stated)) for outer in islice(row.outwards(), 1, 4))
    found = (_under_header(survey, rows, row, columns) for rows in tables if row in rows)
    return next(filter(None, found), list[Card]())


def _plans_head_rows(page: Page, header: Box, row: Box) -> bool:
    """Whether the corner says "Plan" of the first column, and not of the header row."""
    corner, label = (page.text_in(box.children[0]).lower() if box.children else "" for box in (header, row))
    usual = words("{tier}").search(page.text_in(header).lower())
    return bool(words("plan|package|tier").fullmatch(corner)) and not usual and not _is_price_label(label)


def _under_header(survey: Survey, rows: list[Box], row: Box, columns: list[int]) -> list[Card]:
    """The names are in one of the first rows. In a table they may also share the prices' row, or follow it."""
    place = rows.index(row)
    last = place + (1 + (place < 2) if row.tag == "tr" else 0)
    for index, box in enumerate(rows[: min(last, 4)]):
        heads = cells_of(box)
        if heads and (heads[-1].tag == "li") == (row.children[-1].tag == "li") and _is_header(survey, heads, columns):
            return _cut_columns(survey, table_grid(rows), index)
    return []


def _states_price(survey: Survey, cell: Box) -> bool:
    lines = survey.page.lines_in(cell)
    if not 0 < len(lines) <= 12:
        return False
    return any(
        is_headline(offer) and (cell.tag in ("td", "th") or offer.other_words < 4) for offer in survey.offers_in(lines)
    ) or (
        (len(lines) < 4 or cell.element.get("role") == "tabpanel")
        and not lines[0].heading
        and (lines[0].text == "0" or says_free(lines[0]) or says_contact(lines[0]))
    )


def _are_variants(survey: Survey, cells: Row) -> bool:
    """Whether these are one plan's prices, for different terms or before and after a cut."""
    offers = [offer for cell in cells for offer in survey.offers_in(survey.page.lines_in(cell))[:1]]
    return (
        len(cells) == 2 == len(offers)
        and all(offer.amount.value for offer in offers)
        and (offers[0].terms != offers[1].terms or offers[0].former != offers[1].former)
    )


def _fold(survey: Survey, cells: Row, first_price: int) -> list[Row]:
    """A flat grid's cells as rows. Its width is that of the run of names that it begins with."""
    heads = cells[: min(first_price + MAX_COLUMNS, 3 * MAX_COLUMNS)]
    for start in range(min(3, len(heads))):
        run: list[Card] = []
        for card in (survey.card([cell]) for cell in heads[start:]):
            if not card or card.lead or card.name.weak or (run and not card.name.looks_like(run[0].name)):
                break
            run.append(card)
        priced = [index for index in range(start + len(run), len(cells)) if _states_price(survey, cells[index])][:1]
        for width in (len(run), len(run) + 1) if len(run) > 1 and priced else ():
            origin = start + len(run) - width
            if origin >= 0 and (priced[0] - start) % width == 0 and len(cells) >= origin + 2 * width:
                return [cells[at : at + width] for at in range(origin, len(cells) - width + 1, width)]
    return []


def _box_rows(outer: Box, row: Box, fewest: int) -> list[Box]:
    """The boxes in `outer` with as many cells as this row, give or take a label."""
    width = len(cells_of(row))
    rows: list[Box] = []
    waiting = [outer] if len(outer.children) <= MAX_ROWS else []
    while waiting and len(rows) < MAX_ROWS:
        box = waiting.pop()
        holds_row = box.start <= row.start < box.end
        if box is row or (not holds_row and max(fewest, width - 1) <= len(cells_of(box)) <= width + 1):
            rows.append(box)
        elif box.depth < row.depth + 2:
            waiting.extend(reversed(box.children))
    return rows


def _is_header(survey: Survey, row: Row, columns: list[int]) -> bool:
    cards = [survey.card([row[column]]) if -column <= len(row) else None for column in columns]
    named = [card for card in cards if card and not words("{monthly}|{yearly}|{extras}|price").search(card.name.lower)]
    if len(named) < len(cards) or len({card.name.key for card in named}) < len(named):
        return False
    return row[0].tag in ("td", "th") or all(
        card.name.looks_like(named[0].name) and len(card.lines) < 6 and card.boxes[0].tag != "a" for card in named
    )


def _cut_columns(survey: Survey, rows: list[Row], header: int) -> list[Card]:
    page, heads = survey.page, rows[header]
    level = [row for row in rows if len(row) == len(heads)]
    has_labels = len(level) > 1 and not any(_states_price(survey, row[0]) for row in level)
    cards: list[Card] = []
    for column in range(-len(heads) + has_labels, 0):
        card = survey.card([heads[column]])
        if not card or (column > -len(heads) and heads[column] is heads[column - 1]):
            continue
        card.column, card.lines = True, list(card.lines)
        has_rates = False
        for row in rows:
            if row is heads or -column > len(row) or (len(row) > 1 and row[column] is row[0] is row[1]):
                continue
            label = page.text_in(row[0]) if has_labels or len(row) > len(heads) else ""
            lines = page.lines_in(row[column])
            offers = [offer.labelled(label) for offer in survey.offers_in(lines)]
            if card.offers and not (label or offers) and lines and is_term_line(text := lines[0].lower):
                card.set_offers(
                    [
                        replace(offer.labelled(text), lines=[*offer.lines, lines[0].number])
                        if offer is card.offers[-1] or not offer.terms.period
                        else offer
                        for offer in card.offers
                    ]
                )
            # Below rates for usage, an amount under another label is for an extra, unless every plan has one.
            has_rates = has_rates or any(offer.metered or offer.afterwards for offer in offers)
            is_extra = has_rates and not all(_states_price(survey, cell) for cell in row[1:])
            if _is_price_row(label, [] if is_extra or any(offer.metered for offer in offers) else offers, card):
                card.lines += lines
                card.set_offers(card.offers + offers)
                card.boxes.append(row[column])
        cards.append(card)
    agree_on_names(cards)
    return cards


@remembered
def _is_price_label(label: str) -> bool:
    """Whether a row's label is like "Price", "Billed yearly" or "Subscription cost", or empty."""
    rest, count = words("{pricing}").subn(" ", label[:200].lower())
    return other_words(rest) <= bool(count)


def _is_price_row(label: str, offers: list[Offer], card: Card) -> bool:
    priced = _is_price_label(label) or (any(offer.terms.period for offer in offers) and not card.lead)
    return priced and not words("{extras}").search(label[:200].lower())

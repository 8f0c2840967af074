"""Plans that only head the columns of a feature table, with no price anywhere."""

from itertools import islice

from intel.reading.cards import Card, Survey, known_names
from intel.reading.columns import MAX_COLUMNS, cells_of, table_rows
from intel.reading.kinds import quote_offer
from intel.reading.layout import Box, Line
from intel.reading.looks import CONTROL
from intel.reading.sidelines import is_sideline
from intel.reading.vocabulary import plain, words

EDITION = r"(?:\w+ )?{tier}(?: \w+)?"
MAX_HEADERS = 40


def table_editions(survey: Survey, known: list[Card], taken: set[Line]) -> list[Card]:
    """The first row of usual names. Beside other plans, it must be their table."""
    names = known_names(known)
    short = (line for line in survey.page.body if len(line.text) < 25 and line not in taken)
    usual = (line for line in short if words(EDITION).fullmatch(line.lower) and plain(line.text) not in names)
    for line in islice(usual, MAX_HEADERS):
        for cell in islice(line.box.outwards(), 3):
            cards = _columns(survey, cell.parent) if cell.parent and not is_sideline(survey, line.number) else []
            new = [card for card in cards if card.name.key not in names]
            if new and (not known or len(new) * 2 <= len(cards)):
                quote = quote_offer(survey)
                for card in new:
                    card.lines += [quote] if quote else []
                return new
    return []


def _columns(survey: Survey, row: Box) -> list[Card]:
    page, cells = survey.page, cells_of(row)
    if not 2 < len(cells) <= MAX_COLUMNS or any(len(page.lines_in(cell)) > 3 for cell in cells):
        return []
    cards = {column: card for column in range(1 - len(cells), 0) if (card := survey.card([cells[column]]))}
    usual = [card for card in cards.values() if words(EDITION).fullmatch(card.name.lower)]
    rows = table_rows(row) if row.tag == "tr" else []
    is_header = (
        rows[0] is row
        if rows
        else not page.lines_in(cells[0]) or not words("{tier}").search(page.text_in(cells[0]).lower())
    )
    if len(usual) < 2 or not is_header or any(card.name.box.style & CONTROL or row.tag == "ul" for card in usual):
        return []
    for column, card in cards.items():
        below = (
            line for each in rows[1:] if len(own := cells_of(each)) == len(cells) for line in page.lines_in(own[column])
        )
        card.lines, card.column = [*card.lines, *(line for line in below if line.clickable)], True
    return list(cards.values())

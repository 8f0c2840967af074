"""Whether a line belongs to the plan whose name stands on another, judged by layout alone."""

import re

from intel.reading.cards import Survey, is_headline, says_contact, says_free
from intel.reading.columns import cells_of, table_grid, table_rows
from intel.reading.layout import Box, Line
from intel.reading.looks import CONTROL
from intel.reading.names import alike, same_template
from intel.reading.vocabulary import words

MAX_DISTANCE_LINES = 80


def name_pattern(name: str) -> re.Pattern[str]:
    """The name in any case and punctuation, with "plan" and plural endings left open."""
    parts = re.findall(r"\w+|\+", name.lower())
    parts = [part for part in parts if part not in ("plan", "the")] or parts
    stems = (re.escape(re.sub(r"(?<=\w{4})(?:ies|y|s)$", "", part)) + "(?:ies|y|s)?" for part in parts)
    return re.compile(r"(?<![a-z0-9])" + r"\W*".join(stems) + r"(?![a-z0-9+])", re.I)


def binds(survey: Survey, name_line: Line, name: re.Match[str], line: Line, position: int, box: Box) -> bool:
    """`position` and `box` say where in its line the amount or statement stands."""
    if line is name_line:
        return _nearest_in_sentence(line.text, name, position)
    if len(name_line.text) - len(name[0]) > 40:
        # A paragraph that opens with the name may end in a button.
        return not name.start() and line.number == name_line.number + 1 and bool(box.style & CONTROL)
    named = next(piece.box for piece in reversed(name_line.pieces) if piece.offset <= name.start())
    around = set(named.outwards())
    holder = next(outer for outer in box.outwards() if outer in around)
    if holder.tag in ("tr", "tbody", "thead", "table"):
        return _in_line_with(survey, named, box)
    in_grid = any(outer.tag == "tr" and len(outer.children) > 2 for outer in box.outwards() if outer not in around)
    if in_grid or abs(line.number - name_line.number) > MAX_DISTANCE_LINES:
        return False
    page = survey.page
    nearby = [each for each in page.lines_in(holder) if abs(each.number - name_line.number) <= MAX_DISTANCE_LINES]
    peers = [each for each in nearby if each is name_line or _is_peer(survey, each, named)]
    branch = page.lines_in(next((outer for outer in named.outwards() if outer.parent is holder), named))
    if len(branch) > 3 and any(map(is_headline, survey.offers_in(branch))) and line not in branch:
        return False  # The name's own box has its price, and this line is outside it.
    if len(peers) == 1:
        return len(nearby) <= MAX_DISTANCE_LINES or 0 < line.number - name_line.number < 8
    return _follows(survey, peers, name_line, line)


def _nearest_in_sentence(text: str, name: re.Match[str], position: int) -> bool:
    """No other name comes between, as in "Pro is $10, and Team is $20"."""
    if position < name.start():
        between = text[position : name.start()]
        return len(between) < 45 and not re.search(r"[,;]|\. |\b(?:and|or)\b|\d.* [$€£]", between)
    between = text[name.end() : position]
    later = re.split(r"\d", between, maxsplit=1)[1:]
    rival = words("{tier}").search(between.lower()) or (later and re.search(r"\b[A-Z][a-z]+", later[0]))
    return len(between) < 200 and not rival


def _is_peer(survey: Survey, line: Line, named: Box) -> bool:
    """Whether this line names another plan, or begins another section."""
    box = line.box
    if named.heading and 0 < line.heading <= named.heading:
        return not survey.offers_in([line]) or survey.name_on(line) is not None
    name = survey.name_on(line)
    usual = name and alike(box, named) and words("{tier}").match(name.lower) and not says_free(line)
    return bool(usual or (name and same_template(name.box, named)))


def _follows(survey: Survey, peers: list[Line], name_line: Line, line: Line) -> bool:
    """Each name is followed by its price, or else a run of names by a run of as many prices."""
    page, place = survey.page, peers.index(name_line)
    span = page.lines[peers[0].number - 1 : max(line.number, peers[-1].number) + 3 * len(peers)]
    priced = {offer.amount.line for offer in survey.offers_in(span) if is_headline(offer)}
    stated = [
        each for each in span if each in priced or (each not in peers and (says_free(each) or says_contact(each)))
    ]
    if stated and stated[0].number > peers[-1].number:
        first = [each for each in stated if alike(each.box, line.box)]
        return len(first) == len(peers) and first[place] is line
    end = peers[place + 1].number if place + 1 < len(peers) else line.number + 1
    return name_line.number < line.number < end


def _in_line_with(survey: Survey, named: Box, box: Box) -> bool:
    """The name heads the column, or begins the row."""
    one, other = (
        next((outer for outer in each.outwards() if outer.tag in ("td", "th")), None) for each in (named, box)
    )
    if not (one and other and one.parent and other.parent):
        return False
    rows = table_rows(other.parent)
    grid = dict(zip(rows, table_grid(rows), strict=True))
    names, cells = (grid.get(row) or cells_of(row) for row in (one.parent, other.parent))
    if one not in names or other not in cells:
        return False
    if one.parent is other.parent:
        heads_column = other.parent is rows[0] and survey.card([other])
        return names.index(one) < 2 and not survey.offers_in(survey.page.lines_in(one)) and not heads_column
    return names.index(one) - len(names) == cells.index(other) - len(cells)

"""Finds the sets of cards that repeat on a page."""

from dataclasses import dataclass

from intel.reading.cards import NAME_LINES, Card, Survey, agree_on_names, says_free
from intel.reading.columns import cells_of, column_cards, table_rows
from intel.reading.kinds import described_kind, is_for_enterprises, stated_kind
from intel.reading.layout import Box, Line
from intel.reading.names import Name, alike, same_template
from intel.reading.terms import is_term_line
from intel.reading.vocabulary import count_words, words

MAX_CARDS = 40
MAX_SIBLINGS = 500


@dataclass(slots=True, eq=False)
class Group:
    cards: list[Card]

    @property
    def start(self) -> int:
        return min(card.lines[0].number for card in self.cards)

    @property
    def weak(self) -> bool:
        return all(card.name.weak for card in self.cards)

    @property
    def lines(self) -> list[Line]:
        return [line for card in self.cards for line in card.lines]


Holders = dict[Box, list[Group]]
"""The boxes that hold a price, each with the groups inside it."""


def find_groups(survey: Survey, anchors: list[Box]) -> list[Group]:
    """From the innermost box outwards, so that a row of cards is not taken for one card."""
    holders: Holders = {}
    for anchor in anchors:
        for box in anchor.outwards():
            if box in holders:
                break
            holders[box] = []
    columns: set[Line] = set()
    found: list[Group] = []
    for box in sorted(holders, key=lambda box: (-box.depth, box.start)):
        inner = [group for child in box.children for group in holders.get(child, ())]
        holders[box] = inner
        if len(box.children) < 2 or len(survey.page.lines_in(box)) < 2 or survey.page.pieces[box.start].line in columns:
            continue
        cards = column_cards(survey, box) if box.tag == "tr" else []
        cards = cards or _sibling_cards(survey, box, holders)
        if not cards and not inner and box.tag != "tr":
            cards = column_cards(survey, box)
        cards = cards or _headed_cards(survey, box, holders)
        if cards:
            found.append(Group(cards))
            covered = set(found[-1].lines)
            holders[box] = [group for group in inner if group.cards[0].lines[0] not in covered] + [found[-1]]
            if cards[0].column:
                rows = table_rows(box) if box.tag == "tr" else [part.parent for card in cards for part in card.boxes]
                columns.update(line for row in set(rows) if row for line in survey.page.lines_in(row))
    return sorted(found, key=lambda group: group.start)


def _own_card(survey: Survey, boxes: list[Box], holders: Holders) -> Card | None:
    """These boxes as one card, unless they begin with cards of their own."""
    inner = [group for box in boxes for group in holders.get(box, ())]
    if any(not group.weak and _is_full(group) for group in inner):
        return None
    card = survey.card(boxes)
    if not card:
        return None
    nested = [group for group in inner if not _is_detail(group, card)]
    first = min((group.start for group in nested), default=None)
    if first is None:
        return card
    if sum(len(each.lines) for group in nested for each in group.cards) > 0.6 * len(card.lines):
        return None
    if card.lead and card.lead.amount.line.number < first:
        return card
    return card if any(says_free(line) for line in card.lines[:8] if line.number < first) else None


def _is_full(group: Group) -> bool:
    """Whether it has several cards with a price and a button each, which no one plan holds."""
    return sum(bool(card.lead) and card.has_button for card in group.cards) > 1


def _is_detail(group: Group, card: Card) -> bool:
    """Whether the group only lists the card's billing terms, sizes or kinds of seat."""
    if card.name.weak or card.name.line.number >= group.start:
        return False
    if all(words(r"\w+ (?:seat|user|member)s?").fullmatch(each.name.lower) for each in group.cards):
        return card.name.score >= 2
    priced = [each for each in group.cards if each.lead]
    usual = any(each.name.usual for each in group.cards)
    if (
        len(priced) == 1
        and not usual
        and not any(offer.amount.line in priced[0].lines[:3] for offer in priced[0].offers)
    ):
        return card.name.score >= 2
    minor = sum(len(each.lines) for each in group.cards) * 2 < len(card.lines)
    return group.weak or (
        minor and card.name.score >= 2 and card.has_button and not any(each.has_button for each in group.cards)
    )


def _sibling_cards(survey: Survey, box: Box, holders: Holders) -> list[Card]:
    if len(box.children) > MAX_CARDS or box.tag == "p":
        return []
    children = [child for child in box.children if child.end > child.start]
    if not 1 < len(children) <= len(survey.page.lines_in(box)):
        return []
    if not _may_be_cards(children, holders):
        return []
    priced = {child: _own_card(survey, [child], holders) for child in children if child in holders}
    models = [card for card in priced.values() if card]
    if not models:
        return []
    rest = {
        child for child in children if child not in priced and any(_may_match(survey, child, card) for card in models)
    }
    found = (_own_card(survey, [child], holders) if child in rest else priced.get(child) for child in children)
    cards = [card for card in found if card]
    if cards and cards[0].boxes[0].tag == "tr":
        header = cells_of(table_rows(cards[0].boxes[0])[0])
        for card in cards:
            labels = dict(zip(cells_of(card.boxes[0]), map(survey.page.text_in, header), strict=False))
            card.set_offers(
                [
                    offer.labelled(
                        next((labels[outer] for outer in offer.amount.box.outwards() if outer in labels), "")
                    )
                    for offer in card.offers
                ]
            )
    peers = _peers(cards, holders)
    if peers:
        return _completed(survey, peers, children, holders)
    # One card may be the only one whose name looks like a name.
    titled = (card for card in cards if card.name.line.heading or (card.has_list and card.name.box.classes))
    lone = next((card for card in titled if card.lead and card.has_button), None)
    twins = (
        _completed(survey, [lone], [each for each in priced if same_template(each, lone.boxes[0])], holders)
        if lone
        else []
    )
    return twins if len({card.name.key for card in twins if card.lead}) > 1 else []


def _may_be_cards(children: list[Box], holders: Holders) -> bool:
    """Whether two have a price, or one has and another is more than a single run of text, as it is."""
    priced = [child for child in children if child in holders]
    full = [child for child in children if child.end - child.start > 1]
    return len(priced) > 1 or (len(full) > 1 and any(child in holders for child in full))


def _may_match(survey: Survey, box: Box, model: Card) -> bool:
    """A quick look at a box with no price, before its names are read."""
    lines = survey.page.lines_in(box)
    if not _like_in_length(lines, model.lines):
        return False
    boxes = (piece.box for line in lines[:NAME_LINES] for piece in line.pieces[:3])
    return any(
        alike(each, name.box) and (each.heading or box.tag == model.boxes[0].tag)
        for each in boxes
        for name in model.names
    )


def _headed_cards(survey: Survey, box: Box, holders: Holders) -> list[Card]:
    """Plans in running text: each begins at a title like the one before the first price."""
    page, children = survey.page, box.children[:MAX_SIBLINGS]
    if sum(child.end > child.start for child in children) < 4:
        return []
    priced = next((index for index, child in enumerate(children) if child in holders), 0)
    short = {index: lines[0] for index, child in enumerate(children) if 0 < len(lines := page.lines_in(child)) <= 2}
    near = {
        index: name for index, line in short.items() if priced - 6 <= index <= priced and (name := survey.name_on(line))
    }
    if not near:
        return []
    model = near[max(near, key=lambda index: near[index].score + index * 0.1 - 3 * _is_free_price(near, index))]
    like = {
        index: line for index, line in short.items() if any(alike(piece.box, model.box) for piece in line.pieces[:3])
    }
    if len(like) < 2:
        return []
    titles = {index: name for index, line in like.items() if (name := survey.name_on(line))}
    own = survey.card([children[priced]])
    if own and own.lead and own.name.line.number < own.lead.amount.line.number and own.name.score > model.score + 1:
        return []
    starts = [index for index, name in titles.items() if same_template(name.box, model.box)][:MAX_CARDS]
    cards: list[Card] = []
    for start, end in zip(starts, [*starts[1:], len(children)], strict=False):
        levels = (
            (index, page.pieces[children[index].start].line.heading)
            for index in range(start + 1, end)
            if children[index].end > children[index].start
        )
        end = next((index for index, level in levels if 0 < level <= model.line.heading), end)
        if card := _own_card(survey, children[start:end], holders):
            card.names = [titles[start]]
            cards.append(card)
    return _peers(cards, holders)


def _is_free_price(names: dict[int, Name], index: int) -> bool:
    """Whether this is "Free" straight below a name, in the place of its price."""
    return index - 1 in names and says_free(names[index].line) and not names[index].line.heading


def _peers(cards: list[Card], holders: Holders) -> list[Card]:
    """The largest set of these cards that look alike, have different names, and each say what they cost."""
    cards = [card for card in cards if card.lead or _says_cost(card)]
    if len(cards) < 2:
        return []
    agree_on_names(cards)
    models = [card for card in cards if any(box in holders for box in card.boxes)][:4]
    best = max(([card for card in cards if _are_peers(card, model)] for model in models), key=len, default=list[Card]())
    return best if len({card.name.key for card in best}) > 1 else []


def _like_in_length(one: list[Line], other: list[Line]) -> bool:
    fewer, more = sorted((len(one), len(other)))
    return more <= 4 * fewer + 15


def _are_peers(card: Card, model: Card) -> bool:
    one, other = card.boxes[0], model.boxes[0]
    if not _like_in_length(card.lines, model.lines):
        return False
    if card.lead and model.lead and one.tag == other.tag and card.lead.amount.box.tag == model.lead.amount.box.tag:
        shapes = {(each.name.box.tag, each.name.box.depth - each.boxes[0].depth) for each in (card, model)}
        if len(shapes) == 1 or (same_template(one, other) and alike(card.lead.amount.box, model.lead.amount.box)):
            return True
    return card.name.looks_like(model.name) and (one.tag == other.tag or bool(card.name.line.heading))


def _completed(survey: Survey, peers: list[Card], siblings: list[Box], holders: Holders) -> list[Card]:
    """With the siblings that are built like these cards, though their names are unusual or they state no price."""
    model = max(peers, key=lambda card: sum(card.name.looks_like(other.name) for other in peers))
    by_box = {card.boxes[0]: card for card in peers}
    for box in siblings:
        known = by_box.get(box)
        if (known and known.name.looks_like(model.name)) or holders.get(box) or box.tag == "tr":
            continue
        card = survey.card([box], model.name)
        if card and (
            known
            or card.lead
            or (alike(box, model.boxes[0]) and len(card.lines) > 2 and len(card.name.text.split()) <= 3)
        ):
            card.names += [name for name in known.names if name.line is not card.name.line] if known else []
            by_box[box] = card
    cards = [by_box[box] for box in siblings if box in by_box]
    if len(cards) > 1:
        _mark_quoted(cards[-2], cards[-1])
    return cards


def _mark_quoted(before: Card, last: Card) -> None:
    """In any language, the last card is sold by quote if it has words in place of a price, and a button."""
    if not (before.lead and before.lead.amount.value) or last.offers or not last.has_button:
        return
    place = before.lead.amount.line.number - before.name.line.number + last.lines.index(last.name.line)
    line = last.lines[place] if 0 < place < len(last.lines) else last.name.line
    text, box = line.lower, line.box
    undecided = words(r"{badge}|soon|tb[ad]|loading|sold out|.*\d").search(text) or is_term_line(text)
    in_place = abs(box.depth - before.lead.amount.box.depth) < 2 and not (line.listed or line.clickable)
    if line is not last.name.line and 0 < count_words(text) < 5 and in_place and not undecided:
        last.in_price_place = line


def _says_cost(card: Card) -> bool:
    if len(card.lines) == 1 and card.lines[0].text == card.name.text:
        return False
    usual = words("{tier}").fullmatch(card.name.key)
    return bool(stated_kind(card) or is_for_enterprises(card) or (usual and described_kind(card)))

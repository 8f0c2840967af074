"""What a plan's part of a page is, whatever its layout."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, takewhile

from intel.reading.layout import Box, Line
from intel.reading.memory import remembered
from intel.reading.names import NAME_END, Name, alike, read_name, same_template
from intel.reading.offers import Offer
from intel.reading.page import Page
from intel.reading.page_offers import read_offers
from intel.reading.topic import is_about_pricing
from intel.reading.vocabulary import anywhere, words

MAX_CARD_LINES = 250
NAME_LINES = 8


@dataclass(slots=True, eq=False)
class Card:
    lines: list[Line]
    offers: list[Offer]
    names: list[Name]
    """The lines that could be its name, best first."""
    boxes: list[Box] = field(default_factory=list[Box])
    column: bool = False
    in_price_place: Line | None = None
    """Words that stand where the cheaper cards beside this one have their amounts."""
    lead: Offer | None = None
    """The amount that the card is headed by."""

    def __post_init__(self) -> None:
        if self.offers:
            self.set_offers(self.offers)

    @property
    def name(self) -> Name:
        return self.names[0]

    @property
    def has_button(self) -> bool:
        return any(line.clickable for line in self.lines)

    def set_offers(self, offers: list[Offer]) -> None:
        headlines = filter(is_headline, offers)
        first = next(headlines, None)
        # A rate for usage may stand above the subscription that it comes on top of.
        second = next(headlines, None) if first and first.metered else None
        follows = first and second and 0 < second.amount.line.number - first.lines[-1] <= 1
        on_top = follows and second and second.terms.period == "month" and not second.metered
        self.offers, self.lead = offers, second if on_top else first

    @property
    def is_subscription(self) -> bool:
        """Whether its price is for a month, a year or for life."""
        shown = (offer for offer in self.offers if is_headline(offer) and not offer.amount.box.hint)
        offer = next(shown, self.lead)
        return bool(offer and (offer.terms.period in ("month", "year", "once") or offer.terms.billing != "unknown"))

    @property
    def has_list(self) -> bool:
        return sum([line.listed for line in self.lines]) > 1

    def is_twin_of(self, model: "Card") -> bool:
        same_class = self.name.box.classes == model.name.box.classes
        return same_class and alike(self.boxes[0], model.boxes[0]) and self.name.looks_like(model.name)

    def is_built_like(self, model: "Card") -> bool:
        """A twin whose box is more than a bare element."""
        return self.is_twin_of(model) and same_template(self.boxes[0], model.boxes[0])


def is_headline(offer: Offer) -> bool:
    amount = offer.amount
    set_apart = amount.start == 0 and len(amount.piece.text) <= len(amount.raw) and len(amount.line.pieces) > 1
    most_words = 20 if set_apart else 6 if offer.terms.period or amount.start == 0 else 3
    return not (offer.aside or offer.prose or amount.line.chrome) and offer.other_words <= most_words


def says_free(line: Line) -> bool:
    return len(line.text) < 50 and _states_free(line.lower)


@remembered
def _states_free(text: str) -> bool:
    statement = words(r"\W*{free_statement}\W*")
    return bool(anywhere("{free}").search(text)) and any(map(statement.fullmatch, NAME_END.split(text)))


def says_contact(line: Line) -> bool:
    text = line.lower
    if line.heading and len(line.pieces) == 2 and words("{unpriced}").fullmatch(line.pieces[1].text.lower()):
        return True
    return len(text) < 70 and _asks_to_contact(text)


@remembered
def _asks_to_contact(text: str) -> bool:
    return bool(
        words(r"\W*{unpriced}(?: pric\w+| plan| ?/.*)?\W*$|(?:\S+ ){0,3}?\W*[^\x00-\u024f]*?{contact}").match(text)
    )


def _is_superseded(name: Name, names: list[Name]) -> bool:
    """Whether another title of its rank follows further down, so that the price below both is that one's."""
    rank, number = name.line.heading, name.line.number
    return bool(rank) and any(other.line.heading == rank and other.line.number > number + 2 for other in names)


class Survey:
    """A page with its amounts, from which cards are cut."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.about_pricing = is_about_pricing(page)
        self.offers = read_offers(page)
        self.headlines = [offer for offer in self.offers if is_headline(offer)]
        on_line = [0] * (len(page.lines) + 1)
        for offer in self.offers:
            on_line[offer.amount.line.number] += 1
        self._counts = list(accumulate(on_line))
        """For each line's number, how many offers stand on it and above it."""
        self._names: dict[Line, Name | None] = {}

    def offers_in(self, lines: list[Line]) -> list[Offer]:
        return self.offers[self._counts[lines[0].number - 1] : self._counts[lines[-1].number]] if lines else []

    def card(self, boxes: list[Box], model: Name | None = None) -> Card | None:
        """The card that these neighbouring boxes make, if something in them could be a name or looks like the model."""
        start, end, pieces = boxes[0].start, boxes[-1].end, self.page.pieces
        if start == end or pieces[end - 1].line.number - pieces[start].line.number > MAX_CARD_LINES:
            return None
        lines = self.page.lines[pieces[start].line.number - 1 : pieces[end - 1].line.number]
        card = Card(lines, self.offers_in(lines), [], boxes)
        if model:
            titles = (
                line
                for line in lines[:NAME_LINES]
                if line.text[0] != "/" and (model.line.clickable or not line.clickable)
            )
            names = (read_name(line, self._name_end(line), trusted=True) for line in titles)
            card.names = [name for name in names if name and same_template(name.box, model.box)][:1]
            return card if card.names else None
        lead = card.lead
        priced = lead.amount.line.number - lines[0].number + 1 if lead else NAME_LINES
        head = lines[: min(priced, NAME_LINES)]
        # A card may be a list, but one that begins otherwise has only features in its list.
        card.names = self.names_in(head if head[0].listed else list(takewhile(lambda line: not line.listed, head)))
        if len(card.names) > 1:
            card.names = [name for name in card.names if not _is_superseded(name, card.names)]
        if priced <= 3 and not any(not name.weak for name in card.names):
            below = self.names_in(lines[priced : priced + 3])
            least = 0 if lead and lead.amount.line.heading and not card.names else 2
            card.names = [name for name in below if name.score >= least and not name.weak] + card.names
        return card if card.names else None

    def names_in(self, lines: list[Line]) -> list[Name]:
        found = [name for line in lines if (name := self.name_on(line))]
        if len(found) < 2:
            return found
        return [name for _, name in sorted(enumerate(found), key=lambda each: each[0] * 0.6 - each[1].score)]

    def name_on(self, line: Line) -> Name | None:
        if line not in self._names:
            self._names[line] = read_name(line, self._name_end(line))
        return self._names[line]

    def _name_end(self, line: Line) -> int:
        first = self._counts[line.number - 1]
        return self.offers[first].amount.start if first < self._counts[line.number] else len(line.text)


def known_names(cards: list[Card]) -> set[str]:
    """The plain forms of these plans' names. A card can carry two, such as "Pro" over "Acme Pro"."""
    return {name.key for card in cards for name in card.names[:2]}


def agree_on_names(cards: list[Card]) -> None:
    """Put first in each card the name from the template that suits all cards best, unless they all share its words."""
    if all(len(card.names) == 1 for card in cards):
        return
    repeats = Counter(text for card in cards for text in {name.key for name in card.names})
    short = (line for card in cards[:8] for line in card.lines if len(line.text) < 50)
    echoes = "\n".join(line.lower for line in short if line.clickable or words(r"\W*{inherits}").match(line.lower))
    sole = {card.name.key for card in cards if len(card.names) == 1}
    amounts = [lead.amount.box for card in cards[:8] if (lead := card.lead)]

    @cache
    def merit(card: Card, name: Name) -> float:
        shared = repeats[name.key] > max(1, len(cards) / 2) and name.key not in sole
        # "Free" or "Custom" below a name, where the other cards have their amounts, is a price.
        as_price = not card.lead and name.line is not card.lines[0] and any(alike(name.box, box) for box in amounts)
        as_price = as_price and (says_free(name.line) or says_contact(name.line))
        # A name comes again in "Everything in Pro" or "Choose Pro".
        return (
            name.score
            + 1.5 * (f" {name.lower}" in echoes)
            - 5 * (shared or as_price)
            - 2 * (name.lower.startswith("for ") and name.line is not card.lines[0])
            - 0.6 * sum(other.line.number < name.line.number for other in card.names)
        )

    def total(model: Name) -> float:
        return sum(
            max([0, *(4 + merit(card, name) for name in card.names if name.looks_like(model))]) for card in cards[:8]
        )

    model = max((name for card in cards[:4] for name in card.names[:4]), key=total, default=None)
    for card in cards if model else ():
        card.names = sorted(
            card.names, key=lambda name, card=card: -merit(card, name) - 3 * bool(model and name.looks_like(model))
        )

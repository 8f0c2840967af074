"""Weighs a card's signs. The sum is the log of the odds that it is a plan."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from intel.reading.cards import Card, Survey
from intel.reading.signs import Signs, lone_signs, member_signs, rank_signs


@cache
def weights() -> dict[str, Signs]:
    """By table."""
    return tomllib.loads(files("intel.reading").joinpath("weights.toml").read_text(encoding="utf-8"))


def weigh(table: str, signs: Signs) -> float:
    known = weights()[table]
    return sum([known[sign] * value for sign, value in signs.items() if value])


@dataclass(slots=True)
class Case:
    card: Card
    signs: dict[str, Signs] = field(default_factory=dict[str, Signs])
    """By the table that weighs them."""
    odds: float = 0

    def add(self, table: str, signs: Signs) -> "Case":
        self.signs[table] = signs
        self.odds += weigh(table, signs)
        return self


def mean_odds(cases: list[Case]) -> float:
    return sum([case.odds for case in cases]) / len(cases)


def weigh_sets(survey: Survey, sets: list[list[Card]]) -> list[list[Case]]:
    """The likeliest set first."""
    weighed = [
        [Case(card).add("repeated", signs) for card, signs in zip(cards, member_signs(survey, cards), strict=True)]
        for cards in sets
    ]
    means = [mean_odds(cases) for cases in weighed]
    order = sorted(range(len(sets)), key=lambda index: -means[index])
    for index in order:
        rank = rank_signs(sets[index], sets[order[0]], means[order[0]] - means[index])
        for case in weighed[index]:
            case.add("rank", rank)
    return [weighed[index] for index in order]


def weigh_lone(survey: Survey, card: Card, plans: list[Card]) -> Case:
    return Case(card).add("lone", lone_signs(survey, card, plans))

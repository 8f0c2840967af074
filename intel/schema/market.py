"""The comparison of all competitors, and the battlecard of one."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

from intel.schema.base import Cited, Record, now
from intel.schema.competitor import Competitor
from intel.schema.evidence import Keyword
from intel.schema.facts import Origin
from intel.schema.plans import Billing, PlanKind
from intel.schema.profile import Citation, Claim, Profile
from intel.schema.quality import Verdict

CARD_SECTIONS = {
    "win": "Where we win",
    "lose": "Where we lose",
    "objection": "Objections to expect",
    "question": "Questions to ask",
    "avoid": "What not to claim",
}
MARKET_SECTIONS = {"pattern": "What stands out", "move": "What to do about it"}
HIGH_FROM, MEDIUM_FROM = 65, 40
REACH_VISITS, HIRING_JOBS = (1_000, 10_000_000), (1, 200)
LEAST_MEASURED = 0.5
"""A threat is rated only when signals that carry this share of the weight were measured."""


def receipt(item: Cited) -> dict[str, Any]:
    """The receipt's fields alone, to hand on to a record that rests on the item."""
    return {name: getattr(item, name) for name in Cited.model_fields}


def listed(words: Iterable[str], most: int = 5, joiner: str = "and") -> str:
    """Words for a sentence: "a, b and c", or "a, b and 3 more"."""
    items = list(words)
    items = items if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1} more"]
    return f" {joiner} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def unprofiled(one: Competitor) -> Profile:
    """A company that was never profiled is still a rival, whose answers are not known."""
    reason = "It has not been profiled yet. Run `intel profile`."
    return Profile(
        competitor=one.key, name=one.name or one.key, url=one.url, status="waiting", reason=reason, updated_at=now()
    )


class Cost(Cited):
    """What one plan costs a team, on one billing term."""

    competitor: str
    """The competitor's address."""
    plan: str
    """The plan's name."""
    kind: PlanKind
    """paid, free, contact or usage."""
    seats: int
    """The size of the team."""
    billing: Billing = "unknown"
    """monthly, annual, or unknown when the page does not say."""
    currency: str | None = None
    """ISO 4217 code. Amounts in different currencies are never compared."""
    monthly_cost: float | None = None
    """The team's cost for a month, with the plan's minimum applied. Empty when the page does not settle it."""
    note: str = ""
    """The terms behind the cost, or why there is none."""


class Cell(Cited):
    """Whether one company has one feature of the matrix."""

    competitor: str
    """The competitor's address."""
    feature: str
    """The row of matrix.txt."""
    support: Literal["yes", "no", "unknown", "unchecked"]
    """yes and no have a quote; unknown (looked, not found); unchecked (could not look)."""
    wording: str = ""
    """The feature in the source's words."""
    fact: str = ""
    """The id by which analysis cites it."""
    plan: str = ""
    """The first plan that lists it, unless that is the lowest plan."""
    origin: Origin = "company"
    """Who says so: the company, a third party, or the user in a correction."""


class Threat(Record):
    """How hard a rival presses. Each signal runs from 0 to 1, and is empty when it was not measured."""

    competitor: str
    """The competitor's address."""
    tier: Literal["high", "medium", "low", "unrated"]
    """high, medium, low, or unrated when too little was measured."""
    score: int | None = None
    """The weighted mean of the measured signals, 0 to 100."""
    overlap: float | None = None
    """The share of our features in the matrix that it shows too."""
    price: float | None = None
    """Our entry price divided by its own, less 0.5."""
    reach: float | None = None
    """Its organic visits, on a log scale from a thousand to 10 million a month."""
    hiring: float | None = None
    """Its open jobs, on a log scale from 1 to 200."""


class Ranking(Keyword):
    """One company's place on a keyword that matters to the comparison."""

    competitor: str
    """The competitor's address."""
    kind: Literal["overlap", "gap"]
    """overlap (several companies rank for it); gap (among a rival's top keywords, and not the user's)."""


class Idea(Record):
    """A page to write."""

    rank: int
    """Its place in the roadmap, from 1."""
    title: str
    """What to write."""
    why: str
    """The figures behind its rank."""
    evidence: list[Citation] = []
    """The facts that it rests on."""


class Point(Claim):
    """One line of a battlecard, or of the comment on a market."""

    section: Literal["win", "lose", "objection", "question", "avoid", "pattern", "move"]
    """Where the line belongs."""


class Commentary(Record):
    """What a model made of the facts, the last time that it passed QA."""

    points: list[Point] = []
    citations: dict[str, Citation] = {}
    written_at: datetime | None = None
    note: str = ""
    """Why it is missing, old or not reviewed."""


class MarketRecord(Record):
    """Each list has the user's own company first."""

    us: str = ""
    """The address of the user's own company, if one is set."""
    names: dict[str, str] = {}
    """Every tracked company's name, by address."""
    seats: int
    costs: list[Cost] = []
    features: list[str] = []
    """The rows of the matrix, in order."""
    matrix: list[Cell] = []
    only_we: list[str] = []
    """The rows that we have, and to which every tracked rival says no."""
    threats: list[Threat] = []
    """Highest first."""
    weights: dict[str, float] = {}
    keywords: list[Ranking] = []
    roadmap: list[Idea] = []
    analysis: Commentary = Commentary()
    qa: Verdict


class Battlecard(Record):
    competitor: str
    us: str = ""
    """The address of the user's own company, if it has facts."""
    points: list[Point] = []
    """The lines that code computed."""
    citations: dict[str, Citation] = {}
    """What those lines rest on. A price or fact has the id that `Profile.citations` gives it."""
    analysis: Commentary = Commentary()
    qa: Verdict

    def lines(self) -> list[tuple[Point, list[Citation]]]:
        """Every line, code's and the model's, with what it rests on."""
        parts = (self, self.analysis)
        return [(point, [part.citations[name] for name in point.facts]) for part in parts for point in part.points]

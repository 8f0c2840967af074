"""The comparison of all current profiles. Code computes it; a model only comments, on a bounded sheet of facts."""

from intel.engine import Engine
from intel.research import pending
from intel.research.battlecard import compare_pair
from intel.research.commentary import NO_KEY, Sheet, comment, has_facts, judge, worse
from intel.research.matrix import cells, matrix_rows
from intel.research.roadmap import rankings, roadmap
from intel.research.threats import Weights, rate_threats
from intel.schema.base import Record
from intel.schema.costs import entry_costs, plan_costs
from intel.schema.market import MARKET_SECTIONS, Cell, Commentary, MarketRecord, unprofiled
from intel.schema.profile import Profile
from intel.settings import Settings
from intel.store import records
from intel.store.files import Store

RIVALS_SHOWN_TO_MODEL = 6
CELLS_SHOWN_TO_MODEL = 4


def build_market(engine: Engine) -> MarketRecord:
    profiles = _profiles(engine.store)
    market = _compare(engine.settings, engine.store, profiles)
    by_key = {profile.competitor: profile for profile in profiles if has_facts(profile)}
    rivals = [threat.competitor for threat in market.threats if threat.competitor in by_key]
    chosen = [by_key[key] for key in [market.us, *sorted(rivals[:RIVALS_SHOWN_TO_MODEL])] if key in by_key]
    if len(chosen) > 1:
        brief = {"us": market.names.get(market.us, "Not set.")}
        sheet = _sheet(market, chosen)
        market.analysis, verdict = comment(engine, "market", brief, sheet, MARKET_SECTIONS, market.analysis)
        market.qa = worse(market.qa, verdict)
    return records.markets(engine.store).replace("market", market)


def update_comparisons(settings: Settings, store: Store) -> None:
    """Follow an edit of matrix.txt, a setting or the list of competitors, with no model call."""
    markets, cards, profiles = records.markets(store), records.battlecards(store), records.profiles(store)
    due = {one.job for one in pending.outdated(store, _terms(settings, store))}
    if "market" in due or not markets.version("market"):
        market = _compare(settings, store, _profiles(store))  # This may write matrix.txt, and so change the terms.
        if _differs(market, markets.get("market")):
            markets.replace("market", market)
    terms, own = _terms(settings, store), records.own_company(store)
    us = profiles.get(own.key) if own else None
    missing = {one.key for one in records.tracked(store) if not one.us and not cards.version(one.key)}
    for key in sorted(missing | {one.competitor for one in pending.outdated(store, terms) if one.competitor}):
        if (them := profiles.get(key)) and has_facts(them):
            card, _ = compare_pair(settings, store, them, us)
            if _differs(card, cards.get(key)):
                cards.put(key, card)
    pending.mark_built(store, terms)


def _terms(settings: Settings, store: Store) -> pending.Delivery:
    return pending.terms(matrix_rows(settings, store, []), settings.seats, settings.section("threat", Weights))


def _differs(new: Record, old: Record | None) -> bool:
    """One that says the same stays, as its verdict holds the review of the model's comment too."""
    return not old or new.model_dump(exclude={"qa"}) != old.model_dump(exclude={"qa"})


def _profiles(store: Store) -> list[Profile]:
    return [records.profiles(store).get(one.key) or unprofiled(one) for one in records.tracked(store)]


def _compare(settings: Settings, store: Store, profiles: list[Profile]) -> MarketRecord:
    own = records.own_company(store)
    us, seats, weights = own.key if own else "", settings.seats, settings.section("threat", Weights)
    names = {profile.competitor: profile.name for profile in profiles}
    rows = matrix_rows(settings, store, profiles)
    matrix = [cell for profile in profiles for cell in cells(profile, rows)]
    costs = [cost for one in profiles for plan in one.plans for cost in plan_costs(one.competitor, plan, seats)]
    threats, keywords = rate_threats(profiles, us, matrix, seats, weights), rankings(profiles, us)
    last = records.markets(store).get("market")
    # A comment that calls another company "we", or speaks of one that was removed, cannot stay.
    kept = last and last.us == us and set(last.names) <= set(names) and last.analysis
    return MarketRecord(
        us=us,
        names=names,
        seats=seats,
        costs=costs,
        features=[row[0] for row in rows],
        matrix=matrix,
        only_we=_only_we(matrix, us) if us and len(profiles) > 1 else [],
        threats=threats,
        weights=weights.model_dump(),
        keywords=keywords,
        roadmap=roadmap(names, us, keywords, matrix, threats),
        analysis=kept or Commentary(note="" if "ANTHROPIC_API_KEY" in settings.env else NO_KEY),
        qa=judge(settings, "market", profiles, [*costs, *(cell for cell in matrix if cell.fact)]),
    )


def _only_we(matrix: list[Cell], us: str) -> list[str]:
    not_ruled_out = {cell.feature for cell in matrix if cell.competitor != us and cell.support != "no"}
    ours = (cell.feature for cell in matrix if cell.competitor == us and cell.support == "yes")
    return [feature for feature in ours if feature not in not_ruled_out]


def _sheet(market: MarketRecord, profiles: list[Profile]) -> Sheet:
    """The same few facts of each company. A "no" and a feature kept for a higher plan say the most."""
    sheet = Sheet()
    for profile in profiles:
        sheet.outline(profile, ("tagline", "seo.organic_traffic", "hiring.open_jobs", "company.funding", "trial_days"))
        for _, offer in list(entry_costs(profile.plans, market.seats).values())[:1]:
            sheet.offer(profile, offer, market.seats)
        known = [cell for cell in market.matrix if cell.competitor == profile.competitor and cell.fact]
        for cell in sorted(known, key=lambda cell: (cell.support != "no", not cell.plan))[:CELLS_SHOWN_TO_MODEL]:
            sheet.cell(profile, cell)
    return sheet

"""What is built from the profiles. These have runs of their own, so they happen even when a partition failed."""

# Dagster's job, sensor and schedule factories have partly untyped signatures.
# pyright: reportUnknownMemberType=false

from collections.abc import Generator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

import dagster as dg

from intel.assets.qa import COMPETITORS, Results, checked_asset, outcome
from intel.engine import Engine
from intel.errors import UnavailableError
from intel.reports.digest import send_pending
from intel.reports.profile_text import escape
from intel.reports.pull_request import propose_profiles
from intel.reports.report import write_report
from intel.research import pending
from intel.research.battlecard import build_battlecard
from intel.research.market import build_market, update_comparisons
from intel.resources.engine import EngineResource
from intel.schema.competitor import Competitor
from intel.store import records
from intel.warehouse.publish import publish

GROUP = "delivery"
WARNING = "warning"
"""The metadata entry that a command repeats to its user."""


@contextmanager
def _building(resource: EngineResource, job: str, competitor: str | None = None) -> Generator[Engine]:
    store = resource.store()
    request = records.requests(store).get(competitor) if competitor else None
    with (
        store.lock(f"{job} {competitor}"),
        resource.open(competitor or job, request.run if request else uuid4().hex) as engine,
    ):
        wanted = pending.delivery(store, job, competitor)
        try:
            yield engine
        except Exception:
            store.check_room()  # A full disk is no fault of the input.
            pending.mark_failed(store, wanted)
            raise
        pending.mark_built(store, wanted)


@checked_asset("battlecard", ["profile"], GROUP)
def battlecard(context: dg.AssetExecutionContext, engine: EngineResource) -> Results:
    """Where we win and lose against one competitor, and what not to claim."""
    key = Competitor.parse(context.partition_key).key
    with _building(engine, "battlecard", key) as opened:
        if card := build_battlecard(opened, key):
            text = "\n".join(f"- **{point.section}**: {escape(point.text)}" for point, _ in card.lines())
            yield from outcome(opened, "battlecard", card.qa, output=dg.MetadataValue.md(text))


@checked_asset("market", ["profile"], GROUP, partitioned=False)
def market(engine: EngineResource) -> Results:
    """All current profiles side by side: prices, features, keywords and threat."""
    with _building(engine, "market") as opened:
        built = build_market(opened)
        yield from outcome(opened, "market", built.qa, companies=len(built.names))


@dg.asset(group_name=GROUP, deps=["battlecard", "market"], kinds={"duckdb"})
def warehouse(engine: EngineResource) -> dg.MaterializeResult[Any]:
    """data/intel.duckdb. If someone holds it for writing, the next command or sensor tick publishes it."""
    update_comparisons(engine.settings(), engine.store())
    holder = publish(engine.settings(), engine.store())
    return dg.MaterializeResult(metadata={WARNING: holder} if holder else {})


@dg.asset(group_name=GROUP, deps=[warehouse])
def report(engine: EngineResource) -> dg.MaterializeResult[Any]:
    """data/report/index.html: one file that opens offline."""
    with _building(engine, "publish") as opened:
        return dg.MaterializeResult(
            metadata={"path": dg.MetadataValue.path(write_report(opened.settings, opened.store))}
        )


@dg.asset(group_name=GROUP, deps=[report])
def digest(engine: EngineResource) -> dg.MaterializeResult[Any]:
    """The ranked changes, notices of waiting gates and the pull request, for those that the user has set up."""
    shown: dict[str, str] = {}
    with engine.open("digest", uuid4().hex) as opened:
        failures = send_pending(opened)
        try:
            shown["pull_request"] = propose_profiles(opened)
        except UnavailableError as error:
            failures.append(str(error))
        pending.mark_unsent(opened.store, unsent=bool(failures))
    shown[WARNING] = " ".join(failures)
    return dg.MaterializeResult(metadata={name: text for name, text in shown.items() if text})


ASSETS = [battlecard, market, warehouse, report, digest]
JOBS = {
    "battlecard": dg.define_asset_job("write_battlecard", [battlecard], partitions_def=COMPETITORS),
    "market": dg.define_asset_job("compare_market", [market]),
    "publish": dg.define_asset_job("publish", [warehouse, report, digest]),
}

"""Fetch the competitor's own pages that are due, read them, and score the step."""

from intel.agents.quality import score
from intel.engine import Engine, overlap
from intel.errors import UnavailableError
from intel.research.freshness import Rechecker
from intel.research.further_pages import further_pages
from intel.research.moved_pages import follow_moves, without_old_pricing
from intel.research.pages import fetch, named_lines, read_fetched, way_of_reading
from intel.research.supplied_pages import SUPPLIED, mark_supplied, supplied_pages
from intel.schema.evidence import Check, Evidence, PageKind, Research
from intel.schema.facts import Topic
from intel.schema.profile import Scope, Target
from intel.schema.quality import Finding, Verdict, accuracy
from intel.sources.site import Fetched, load_page

STEP = "deep_scrape"
TOPICS: dict[PageKind, Topic] = {"pricing": "prices", "about": "company", "customers": "company", "careers": "company"}


def scrape_site(engine: Engine, scope: Scope, targets: list[Target], checker: Rechecker) -> Research:
    checks, supplied = [_check(target) for target in targets], supplied_pages(engine.store, scope.competitor, checker)
    if not any(target.kind == "pricing" for target in scope.targets):
        checks[0].topic = "prices"  # A one-page site has its plans on the home page.
    follow_moves(scope, targets, checker)
    fetched = _fetch_due(engine, scope, checks, checker)
    further = [_check(target) for target in further_pages(engine, scope, targets, fetched, checker)]
    checks, fetched = checks + further, fetched | _fetch_due(engine, scope, further, checker)
    fetched |= {url: copy for url, copy in supplied.items() if url not in fetched or fetched[url].status != "read"}
    pricing = [check.url for check in checks if check.kind == "pricing"]
    readable = {url for url, page in fetched.items() if page.status == "read"}
    if not any(url in readable or (url in checker.earlier and checker.earlier[url].plans) for url in pricing):
        checks[0].topic = "prices"  # Failing a pricing page, the home page may show the plans.
    repeats, linked = _repeats(engine, checks, fetched), {one.url for one in (*scope.targets, *further)}

    def look(blank: Evidence) -> Evidence:
        earlier, page, repeated = checker.earlier.get(blank.url), fetched[blank.url], repeats.get(blank.url, ())
        read = read_fetched(engine, scope, blank, earlier, page, own=True, step=STEP, shown_elsewhere=repeated)
        return mark_supplied(read) if page.reason == SUPPLIED else read

    def recheck(check: Check) -> Evidence | None:
        page, old = fetched.get(check.url), checker.earlier.get(check.url)
        if page is None:
            return old
        if page.status == "failed" and not (old and old.read_at) and check.url not in linked:
            return None  # A guessed address that leads nowhere is no gap.
        return checker.recheck(check, look, force=True)

    evidence = without_old_pricing([one for one in overlap(recheck, checks) if one])
    gaps = list(dict.fromkeys(page.note for page in fetched.values() if page.note))
    return Research(competitor=scope.competitor, evidence=evidence, gaps=gaps, qa=_verdict(engine, evidence))


def _check(target: Target) -> Check:
    return Check(url=target.url, kind=target.kind, topic=TOPICS.get(target.kind, "features"))


def _fetch_due(engine: Engine, scope: Scope, checks: list[Check], checker: Rechecker) -> dict[str, Fetched]:
    way = way_of_reading(engine, scope)
    due = [check for check in checks if checker.due(check.url) or _read_another_way(checker, check, way)]
    return dict(zip((check.url for check in due), overlap(lambda one: _fetch(engine, one), due), strict=True))


def _read_another_way(checker: Rechecker, check: Check, way: str) -> bool:
    old = checker.earlier[check.url]
    return old.status == "read" and old.reason != SUPPLIED and not old.digest.startswith(way)


def _fetch(engine: Engine, check: Check) -> Fetched:
    try:
        return fetch(engine, check.url, "pricing" if check.topic == "prices" else "if_needed", STEP)
    except UnavailableError as error:
        return Fetched(url=check.url, final_url=check.url, status="failed", reason=str(error))


def _repeats(engine: Engine, checks: list[Check], fetched: dict[str, Fetched]) -> dict[str, set[object]]:
    """For each page, its lines that a page before it shows to the model already."""
    seen: set[object] = set()
    repeats: dict[str, set[object]] = {}
    for check in checks if engine.model.available else []:
        if (page := fetched.get(check.url)) and page.status == "read":
            names = {name for _, name in named_lines(load_page(engine.store, page.snapshot, page.final_url).body)}
            repeats[check.url] = names & seen
            seen |= names
    return repeats


def _verdict(engine: Engine, evidence: list[Evidence]) -> Verdict:
    """The step scores as its pages do on average, less what could not be read."""
    unread = [one for one in evidence if one.status in ("blocked", "failed") and not one.dead_link]
    gaps = [
        Finding(
            dimension="completeness",
            severity="high" if one.topic == "prices" else "low",
            message=f"{one.url}: {one.reason}",
            mendable=False,
        )
        for one in unread
    ]
    pages = [one.qa.about(one.url) for one in evidence if one.qa]
    completeness = 1 - len(unread) / max(len(evidence), 1)
    return score(engine.settings, STEP, gaps, {"completeness": completeness, "accuracy": accuracy(pages)}).add(pages)

"""From an address to evidence: fetch the page, and read it unless it says what it said last time."""

from collections.abc import Container, Iterator
from importlib.metadata import version

from intel.engine import Engine, overlap
from intel.reading.excerpt import pricing_excerpt
from intel.reading.page import Line, Page
from intel.reading.plans import merge_states
from intel.research.page_reading import PageTask, combine, read_checked, wording
from intel.schema.base import digest
from intel.schema.evidence import Evidence
from intel.schema.profile import Scope
from intel.sources.site import Fetched, load_page

VERSION = version("intel")
MAX_CHARACTERS = {"pricing": 40_000, "own": 16_000, "other": 6_000}
"""The most of one page that a model is shown. The rules read all of it."""
LONG_LINE = 40


def fetch(engine: Engine, url: str, render: str, step: str) -> Fetched:
    return Fetched.model_validate(engine.tools.call("site", "fetch", {"url": url, "render": render}, step=step))


def read_fetched(
    engine: Engine,
    scope: Scope,
    blank: Evidence,
    earlier: Evidence | None,
    fetched: Fetched,
    *,
    own: bool,
    step: str,
    shown_elsewhere: Container[object] = (),
) -> Evidence:
    if fetched.status != "read":
        return blank.model_copy(update={"status": fetched.status, "reason": fetched.reason})
    if own and not scope.owns(fetched.final_url):
        # If it was theirs before, the site may have moved, and what it said is kept until the scope has followed.
        status = "failed" if earlier and earlier.read_at else "rejected"
        return blank.model_copy(update={"status": status, "reason": f"It leads to another site: {fetched.final_url}"})
    priced = own and blank.topic == "prices"
    views = {name: load_page(engine.store, name, fetched.final_url) for name in (fetched.snapshot, *fetched.toggled)}
    content = [wording(_content(page, blank)) for page in views.values()]
    mark = f"{way_of_reading(engine, scope)} {digest(content, priced)}"
    health = {"status": "read", "reason": fetched.reason, "failing_since": None}
    if earlier and earlier.digest == mark:
        return earlier.model_copy(update=health | {"screenshot": earlier.screenshot or fetched.screenshot}, deep=True)

    def read_view(snapshot: str) -> Evidence:
        page = views[snapshot]
        lines = _content(page, blank)
        if not priced:
            lines = [line for line, name in named_lines(lines) if name not in shown_elsewhere]
        shown = _shown(lines, scope, own=own, priced=priced)
        evidence = read_checked(engine, PageTask(scope, page, blank.kind, own, priced, shown, step), earlier)
        unread = set(lines) - set(shown) if engine.model.available else lines
        evidence.unread_characters = sum(len(line.text) for line in unread)
        for item in evidence.cited():
            item.snapshot = snapshot
        return evidence

    readings = overlap(read_view, views)
    plans = merge_states(one.plans for one in readings)
    read = combine(*readings).model_copy(update={"plans": plans})
    if priced and earlier and earlier.plans and not read.plans:
        return blank.model_copy(
            update={"status": "failed", "reason": "The page no longer shows plans that can be read."}
        )
    finished = read.qa is None or read.qa.outcome != "not_checked"
    place = blank.model_dump(include={"url", "source", "topic", "kind"})
    saved = {"snapshot": fetched.snapshot, "screenshot": fetched.screenshot, "digest": mark if finished else ""}
    return read.model_copy(update=place | health | saved)


def way_of_reading(engine: Engine, scope: Scope) -> str:
    """Changes when the same page could be read differently: a key, a playbook, a question, a new version."""
    playbooks = ("read-page", "read-pricing") if engine.model.available else ()
    return digest(VERSION, scope.aliases, playbooks and scope.questions, [*map(engine.model.fingerprint, playbooks)])


def named_lines(lines: list[Line]) -> Iterator[tuple[Line, object]]:
    """Each line with a name that its repeats on other pages share. A short line needs its neighbours."""
    for index, line in enumerate(lines):
        near = [line] if len(line.text) >= LONG_LINE else lines[max(index - 1, 0) : index + 2]
        yield line, (line.text, *(one.text for one in near))


def _content(page: Page, evidence: Evidence) -> list[Line]:
    """The menu and footer repeat on every page, so only the home page brings them."""
    return [line for line in page.lines if not line.noise and (not line.chrome or evidence.kind == "home")]


def _shown(lines: list[Line], scope: Scope, *, own: bool, priced: bool) -> list[Line]:
    if priced:
        # Any line may answer a question, in words that the question does not use.
        return _fitting(lines if scope.questions else pricing_excerpt(lines), "pricing")
    return _fitting(lines, "own") if own else _fitting(_naming(lines, scope), "other")


def _naming(lines: list[Line], scope: Scope) -> list[Line]:
    """Of a third party's page, the lines that name the company or stand near one that does."""
    names = [name.casefold() for name in scope.names]
    hits = [index for index, line in enumerate(lines) if any(name in line.text.casefold() for name in names)]
    return [
        lines[index] for index in sorted({near for hit in hits for near in range(hit, hit + 4) if near < len(lines)})
    ]


def _fitting(lines: list[Line], limit: str) -> list[Line]:
    room = MAX_CHARACTERS[limit]
    return [
        line for line in lines if len(line.text) < MAX_CHARACTERS[limit] and (room := room - len(line.text) - 5) >= 0
    ]

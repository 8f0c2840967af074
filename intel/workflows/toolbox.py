"""The tools of workflows: each public method of `Toolbox`, and every allowed tool of every MCP server."""

import inspect
import re
from collections.abc import Callable
from datetime import timedelta
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError, validate_call

from intel.agents.playbooks import suggest
from intel.engine import Engine, overlap
from intel.errors import InputError, UnavailableError, explain
from intel.reading.wording import find_phrase, fold
from intel.schema.base import Record, digest, now
from intel.settings import CommaList, Days, Section, Settings
from intel.sources.search import search_source, web_search
from intel.sources.site import Fetched, load_page
from intel.sources.source import Context
from intel.store import records
from intel.store.files import write_file
from intel.workflows.expressions import texts
from intel.workflows.runs import newest_runs

MAX_ARTICLE_CHARACTERS = 12_000
MAX_FACTS = 150
MAX_OWN_PAGES = 40
Count = Annotated[int, Field(ge=1, le=20)]


class WorkflowSettings(Section):
    allowed_dirs: CommaList = ["output"]


class Text(Record):
    title: str
    url: str
    lines: dict[str, str] = {}
    """By the id that a claim cites."""


class Reading(Record):
    sources: list[Text]
    note: str = ""


class Ideas(Record):
    keywords: list[dict[str, Any]]
    note: str = ""


class Topic(Record):
    topic: str
    covered: bool
    note: str = ""


class Written(Record):
    path: str


class Toolbox:
    def __init__(self, engine: Engine, step: str) -> None:
        self.engine, self.store, self.step = engine, engine.store, step

    def keyword_ideas(self, keyword: str, limit: Count = 20) -> Ideas:
        if reason := self.engine.tools.why_not("ahrefs"):
            return Ideas(keywords=[], note=f"Search volumes are unknown. {reason}")
        try:
            reply = self.engine.tools.call(
                "ahrefs", "keyword_ideas", {"keyword": keyword, "limit": limit}, step=self.step
            )
        except UnavailableError as error:
            return Ideas(keywords=[], note=f"Search volumes are unknown. {error}")
        return Ideas(keywords=reply["keywords"])

    def web_search(self, query: str, limit: Count = 10) -> Reading:
        hits = web_search(self.engine.tools, query, step=self.step, count=limit)
        return Reading(sources=[Text(title="", url=hit.url) for hit in hits])

    def web_fetch(self, url: str) -> Text:
        fetched = Fetched.model_validate(self.engine.tools.call("site", "fetch", {"url": url}, step=self.step))
        if fetched.status != "read":
            raise UnavailableError(f"{url} was not read: {fetched.reason}")
        page = load_page(self.store, fetched.snapshot, fetched.final_url)
        text, room = Text(title=page.title, url=url), MAX_ARTICLE_CHARACTERS
        for line in page.body:
            if len(line.text) <= room:
                room -= len(line.text)
                text.lines[f"{digest(url)[:4]}.{line.number}"] = (
                    "#" * line.heading + " " * bool(line.heading) + line.text
                )
        return text

    def read_articles(self, query: str, limit: Count = 5, least: int = 0, urls: list[str] | None = None) -> Reading:
        """The best-ranked pages that can be read, or the given ones."""
        if not (urls or least or search_source(self.engine.tools)):
            return Reading(sources=[], note="No ranking articles were read: no search source is usable.")
        urls = list(dict.fromkeys(urls or [hit.url for hit in self.web_search(query, min(2 * limit, 20)).sources]))
        found, faults = list[Text](), list[str]()

        def read(url: str) -> Text | None:
            try:
                return self.web_fetch(url)
            except UnavailableError as error:
                return faults.append(str(error))

        while urls and (wanted := limit - len(found)):
            found += filter(None, overlap(read, urls[:wanted]))
            urls = urls[wanted:]
        note = " ".join([f"{len(found)} of {limit} articles were read.", *sorted(faults)]) * (len(found) < limit)
        if len(found) < least:
            raise UnavailableError(note)
        return Reading(sources=found, note=note)

    def rival_facts(self, competitors: list[str] | None = None, named_in: Any = None, us: bool = False) -> Reading:
        """Verified facts of the given companies, and of those that some text names."""
        keys = {records.find(self.store, typed).key for typed in competitors or []}
        if us:
            if not (own := records.own_company(self.store)):
                raise InputError("Your own company is not set. Profile it first: `intel profile --us ADDRESS`.")
            keys.add(own.key)
        words, pages = "\n".join(text for _, text in texts(named_in)), dict[tuple[str, str], Text]()
        wanted = [
            key for key, name in records.current_names(self.store).items() if key in keys or find_phrase(words, name)
        ]
        for profile in filter(None, map(records.profiles(self.store).get, wanted)):
            if facts := profile.citations():
                keys.discard(profile.competitor)
                for name, fact in list((profile.citations(plan_features=False) | facts).items())[:MAX_FACTS]:
                    page = pages.setdefault(
                        (profile.name, fact.source_url), Text(title=profile.name, url=fact.source_url)
                    )
                    page.lines[name] = fact.text
        if keys:
            raise InputError(f"Nothing is known of {min(keys)} yet. Run `intel profile {min(keys)}` first.")
        return Reading(sources=list(pages.values()))

    def recent_changes(self, days: Days = 7) -> Reading:
        found, since = list[tuple[float, Text]](), now() - timedelta(days=days)
        for one in records.tracked(self.store):
            history = records.histories(self.store).get(one.key)
            recent = [new for new in history.changes if new.detected_at > since] if history else []
            if recent and (profile := records.profiles(self.store).get(one.key)):
                for change in recent:
                    url = cited.source_url if (cited := change.after or change.before) else profile.url
                    lines = {"c" + digest(change.competitor, change.summary)[:6]: change.summary}
                    found.append((change.importance, Text(title=profile.name, url=url, lines=lines)))
        ranked = [text for _, text in sorted(found, key=lambda pair: -pair[0])][:MAX_FACTS]
        return Reading(sources=ranked, note="" if ranked else f"No change was recorded in the last {days:g} days.")

    def own_pages(self) -> Reading:
        own = records.own_company(self.store)
        profile = records.profiles(self.store).get(own.key) if own else None
        if not profile:
            return Reading(sources=[], note="No internal links: your own company has no profile.")
        titles = {one.url: one.kind for one in profile.sources if one.source == "site" and one.status == "read"}
        titles = {url: kind for url, kind in titles.items() if kind != "other"}
        pages = titles | {page.url: page.title or page.top_keyword for page in profile.pages}
        return Reading(sources=[Text(title=title, url=url) for url, title in pages.items()][:MAX_OWN_PAGES])

    def choose_topic(self, topic: str = "", days: Days = 90) -> Topic:
        """The given topic, or else the roadmap's first that no run has published within `days`."""
        covered: dict[str, str] = {}
        for run in newest_runs(self.store):
            if run.started_at > now() - timedelta(days=days):
                results = run.results(self.store)
                done = {
                    step.tool: results[step.id].output
                    for step in run.workflow.steps
                    if results[step.id].state == "done"
                }
                if done.keys() & {"cms_publish", "cms.cms_publish", "file_write"}:
                    for place, text in texts([run.input, done.get("choose_topic")]):
                        if place[-1] == "topic":
                            covered[fold(text)] = f"Skipped: {run.id} covered this on {run.started_at:%Y-%m-%d}."
        market = records.markets(self.store).get("market")
        # An idea that is a page for a keyword holds that keyword in quotes.
        ideas = [re.sub(r".*“(.+)”.*", r"\1", idea.title) for idea in market.roadmap] if market else []
        choices = [topic] if topic.strip() else ideas
        if not choices:
            raise InputError('There is no roadmap to take a topic from. Give one: --input \'{"topic": "..."}\'.')
        topic = next((one for one in choices if fold(one) not in covered), choices[0])
        return Topic(topic=topic, covered=fold(topic) in covered, note=covered.get(fold(topic), ""))

    def file_write(self, path: str, content: str) -> Written:
        """A file that holds other text is kept, and the new one gets a number."""
        first = allowed_path(self.engine.settings, path)
        with self.store.lock("file_write"):
            files = (first.with_stem(f"{first.stem}-{number}") if number > 1 else first for number in count(1))
            file = next(
                one for one in files if not one.exists() or (one.is_file() and one.read_bytes() == content.encode())
            )
            write_file(file, content)
        return Written(path=str(file))


OWN = {name: tool for name, tool in vars(Toolbox).items() if not name.startswith("_")}


def allowed_path(settings: Settings, path: str) -> Path:
    """Links are followed first, so none leads out of the allowed folders."""
    folders = settings.section("workflows", WorkflowSettings).allowed_dirs
    if path.isprintable():
        file = (settings.home / path).resolve()
        if any((settings.home / folder).resolve() in file.parents for folder in folders):
            return file
    raise InputError(f"{path[:200]!r} is not a file inside {', '.join(folders)}. See allowed_dirs under [workflows].")


def find_tool(engine: Engine, name: str) -> tuple[str, str, Callable[..., Any] | None]:
    """Its server (empty for one of `Toolbox`), its name there, and its function when that runs in this process."""
    if name in OWN:
        return "", name, getattr(Toolbox(engine, ""), name)
    server, _, tool = name.rpartition(".")
    servers = [server] if server else engine.tools.names()
    offered = [(one, allowed) for one in servers for allowed in engine.tools.allowed(one)]
    having = [one for one, allowed in offered if allowed == tool]
    if len(having) != 1:
        known = [f"{one}.{tool}" for one in having] or [*OWN, *(allowed for _, allowed in offered)]
        raise InputError(f"There is {'more than one' if having else 'no'} tool named {name!r}.{suggest(tool, known)}")
    source = engine.tools.source(having[0])
    target = None if source.tools else source.connect(Context(engine.settings, engine.store, None))
    functions = [one for one in target if inspect.isroutine(one)] if isinstance(target, list) else []
    return having[0], tool, next((one for one in functions if one.__name__ == tool), None)


def call_tool(engine: Engine, name: str, params: dict[str, Any], step: str) -> Any:
    server, tool, _ = find_tool(engine, name)
    if server:
        return engine.tools.call(server, tool, params, step=step)
    try:
        return validate_call(getattr(Toolbox(engine, step), tool))(**params).model_dump(mode="json")
    except ValidationError as error:
        raise InputError(f"The parameters of {name} are wrong: {explain(error)}") from None

"""The second hop: which more of a competitor's pages to read, going by the links of its inner pages."""

from intel.engine import Engine
from intel.research.freshness import Rechecker
from intel.schema.competitor import host_name
from intel.schema.evidence import PageKind
from intel.schema.profile import Scope, Target
from intel.sources.site import Fetched, load_page
from intel.web.discover import choose_pages

FURTHER_KINDS: tuple[PageKind, ...] = ("pricing", "product", "integrations", "about", "security", "customers")


def further_pages(
    engine: Engine, scope: Scope, targets: list[Target], fetched: dict[str, Fetched], checker: Rechecker
) -> list[Target]:
    """Kinds of page that only the inner pages link to. They lie on hosts that were approved."""
    known = {target.url for target in targets}
    dead = {url for url, page in fetched.items() if page.http_status == 404}
    dead |= {url for url, old in checker.earlier.items() if old.dead_link and url not in fetched}
    missing = set(FURTHER_KINDS) - {target.kind for target in scope.targets if target.url not in dead}
    kept = [
        Target(url=one.url, kind=one.kind) for one in checker.earlier.values() if one.kind in missing and one.read_at
    ]
    missing -= {target.kind for target in kept}
    if missing and targets[0].url in fetched:
        pages = [
            load_page(engine.store, one.snapshot, one.final_url) for one in fetched.values() if one.status == "read"
        ]
        links = [link for page in pages for link in page.links if link.url not in dead]
        found = choose_pages(scope.root, links, [], owns=scope.owns, language=engine.settings.language)
        kept += [target for target in found if target.kind in missing]
    hosts = {host_name(url) for url in known}
    return [target for target in kept if target.url not in known and host_name(target.url) in hosts]

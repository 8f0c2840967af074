"""Copies that the user saved of pages that cannot be fetched. What is read from one is marked as the user's."""

from intel.research.corrections import corrections
from intel.research.freshness import Rechecker
from intel.schema.evidence import Evidence
from intel.sources.site import Fetched
from intel.store.files import Store

SUPPLIED = "From a copy of the page that the user saved."
"""Stored evidence is recognised by this text, so it cannot change."""


def supplied_pages(store: Store, competitor: str, checker: Rechecker) -> dict[str, Fetched]:
    """The user's saved pages that are yet to be read. Each is read once, and then ages like any blocked page."""
    saved = {one.value: one for one in corrections(store, competitor) if one.snapshot}
    for url, old in list(checker.earlier.items()):
        if old.digest.endswith(SUPPLIED) and url not in saved:
            del checker.earlier[url]  # The user took it back.
    read_at = {url: old.read_at for url, old in checker.earlier.items() if old.read_at}
    return {
        url: Fetched(url=url, final_url=url, snapshot=one.snapshot, reason=SUPPLIED)
        for url, one in saved.items()
        if url not in read_at or read_at[url] < one.made_at
    }


def mark_supplied(read: Evidence) -> Evidence:
    read.digest += SUPPLIED
    for item in (*read.facts, *(price for plan in read.plans for price in plan.prices)):
        item.origin, item.note = "user", item.note or SUPPLIED
    return read

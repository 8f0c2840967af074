"""What is left to do, worked out from the store alone. The commands and the sensors ask the same questions."""

from typing import NamedTuple

from intel.errors import InputError
from intel.schema.base import Record, digest
from intel.schema.competitor import Competitor
from intel.store import gates, records
from intel.store.files import Shelf, Store
from intel.store.gates import Gate


class Built(Record):
    inputs: str


class Delivery(NamedTuple):
    """One thing that is built from profiles."""

    job: str
    competitor: str | None
    inputs: str
    """Names what it would be built from now."""


def delivery(store: Store, job: str, competitor: str | None = None) -> Delivery:
    return _delivery(store, records.tracked(store), job, competitor)


def behind(store: Store) -> list[Delivery]:
    """The battlecards, market and publication whose inputs changed since they were built."""
    return [one for one in _deliveries(store) if not _is_built(store, one)] if records.profiles(store).keys() else []


def terms(*shared: object) -> Delivery:
    """What every comparison rests on beside the profiles. A change of these alone is worth no model call."""
    return Delivery("terms", None, digest(*shared))


def outdated(store: Store, current: Delivery) -> list[Delivery]:
    """What is behind, or everything if these are not the `terms` that it was computed on."""
    same_terms = _is_built(store, current)
    return [one for one in _deliveries(store) if not (same_terms and _is_built(store, one))]


def mark_built(store: Store, built: Delivery) -> None:
    _built(store).replace(_key(built), Built(inputs=built.inputs))


def mark_failed(store: Store, failed: Delivery) -> None:
    """It is not run again, as it would fail again and hold up the report. What code can compute of it is still due."""
    mark_built(store, terms())
    mark_built(store, failed)


def mark_unsent(store: Store, *, unsent: bool) -> None:
    _built(store).replace("digest", Built(inputs="unsent" * unsent))


def is_unsent(store: Store) -> bool:
    """Whether a message or a push failed, and is to be tried again."""
    return _built(store).get("digest") == Built(inputs="unsent")


def select_gates(store: Store, subjects: list[str]) -> list[Gate]:
    """The waiting gates of these competitors or runs. With none named: every profile's, or else a lone workflow's."""
    waiting = gates.waiting(store)
    names = {name if any(gate.subject == name for gate in waiting) else _as_key(name) for name in subjects}
    chosen = [gate for gate in waiting if gate.subject in names]
    if not subjects:
        lone = waiting if len(waiting) == 1 else []
        chosen = [gate for gate in waiting if gate.owner == "profile"] or lone
    choices = f" Name one of these: {', '.join(gate.subject for gate in waiting)}." if waiting else ""
    if missing := sorted(names - {gate.subject for gate in chosen}):
        raise InputError(f"No gate is waiting for {', '.join(missing)}.{choices}")
    if not chosen:
        raise InputError(f"Several runs are waiting.{choices}" if waiting else "No gate is waiting.")
    return chosen


def _as_key(typed: str) -> str:
    try:
        return Competitor.parse(typed).key
    except InputError:
        return typed


def answered(store: Store) -> dict[str, Gate]:
    """The competitors whose run ended at a gate that has been answered since."""
    ready: dict[str, Gate] = {}
    for gate in gates.gates(store).all():
        if gate.owner == "profile" and gate.answered_at:
            stored_at = records.profiles(store).stored_at(gate.subject)
            if stored_at and stored_at < gate.answered_at:
                ready[gate.subject] = gate
    keys = {one.key for one in records.tracked(store)}
    profiles = (records.profiles(store).get(key) for key in ready if key in keys)
    return {one.competitor: ready[one.competitor] for one in profiles if one and one.status == "waiting"}


def _deliveries(store: Store) -> list[Delivery]:
    tracked, profiled = records.tracked(store), set(records.profiles(store).keys())
    cards = [("battlecard", one.key) for one in tracked if one.key in profiled and not one.us]
    return [_delivery(store, tracked, *wanted) for wanted in [*cards, ("market", None), ("publish", None)]]


def _delivery(store: Store, tracked: list[Competitor], job: str, competitor: str | None) -> Delivery:
    used = [one for one in tracked if one.us or competitor in (None, one.key)]
    return Delivery(
        job, competitor, digest([(one.key, one.us, records.profiles(store).version(one.key)) for one in used])
    )


def _is_built(store: Store, one: Delivery) -> bool:
    return _built(store).get(_key(one)) == Built(inputs=one.inputs)


def _built(store: Store) -> Shelf[Built]:
    return store.shelf("built", Built)


def _key(one: Delivery) -> str:
    return f"{one.job} {one.competitor or ''}".strip()

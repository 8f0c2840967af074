"""One rival set against the user's own company. It reads those two profiles and the matrix's rows, and no more."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from intel.engine import Engine
from intel.research.commentary import Sheet, comment, has_facts, judge, worse
from intel.research.matrix import cells, matrix_rows
from intel.schema.costs import entry_costs, money, offers
from intel.schema.market import CARD_SECTIONS, Battlecard, Cell, Commentary, Point, listed
from intel.schema.profile import Profile
from intel.settings import Settings
from intel.store import records
from intel.store.files import Store

MAX_LINES_OF_A_KIND = 3
MAX_NAMED = 5
FEATURE_LINES = {
    (("yes", "no"), "win"): "We have {}; they say that they do not.",
    (("no", "yes"), "lose"): "They have {}; we do not.",
    (
        ("unknown", "yes"),
        "objection",
    ): "“They have {}.” That is verified for them and not for us: have an answer ready.",
    (("yes", "unknown"), "question"): "Have they shown you {}? That is verified for us and not for them.",
    (("yes", "unknown"), "avoid"): "Do not say that they lack {}: no verified fact says so.",
    (("yes", "yes"), "avoid"): "Do not claim to be alone in having {}: they have that too.",
}
"""By our answer and theirs in the matrix, and the section."""
Line = tuple[str, str, list[str]]
"""A section, a text, and the ids of its facts."""


def build_battlecard(engine: Engine, competitor: str) -> Battlecard | None:
    store = engine.store
    own, them = records.own_company(store), records.profiles(store).get(competitor)
    if them is None or not has_facts(them) or (own and own.key == competitor):
        return None
    us = records.profiles(store).get(own.key) if own else None
    card, sheet = compare_pair(engine.settings, store, them, us)
    for profile in [them, us] if us and card.us else [them]:
        sheet.outline(profile, ("tagline", "audience", "trial_days", "customer"))
        for offer in offers(profile.plans)[:4]:
            sheet.offer(profile, offer, engine.settings.seats)
    brief = {"us": us.name if us and card.us else "Not set.", "rival": them.name}
    card.analysis, verdict = comment(engine, "battlecard", brief, sheet, CARD_SECTIONS, card.analysis)
    card.qa = worse(card.qa, verdict)
    return records.battlecards(store).put(competitor, card)


def compare_pair(settings: Settings, store: Store, them: Profile, us: Profile | None) -> tuple[Battlecard, Sheet]:
    """The lines that code can write, with the last comment that passed."""
    us = us if us and has_facts(us) else None
    sheet, pair = Sheet(), [them, us] if us else [them]
    rows = matrix_rows(settings, store, pair)
    theirs, seats, lines = cells(them, rows), settings.seats, list[Line]()
    ours = cells(us, rows) if us else []
    if us:
        lines += *_prices(sheet, them, us, seats), *_terms(sheet, them, us), *_features(sheet, them, us, theirs, ours)
    lines += *_limits(sheet, them, theirs, ours), *_their_own(sheet, them, seats)
    last, our_key = records.battlecards(store).get(them.competitor), us.competitor if us else ""
    card = Battlecard(
        competitor=them.competitor,
        us=our_key,
        points=[Point.model_validate({"section": name, "text": text, "facts": facts}) for name, text, facts in lines],
        citations=dict(sheet.citations),
        analysis=last.analysis if last and last.us == our_key else Commentary(),
        qa=judge(settings, "battlecard", pair, list(sheet.citations.values())),
    )
    return card, sheet


def _prices(sheet: Sheet, them: Profile, us: Profile, seats: int) -> Iterator[Line]:
    ours, theirs = entry_costs(us.plans, seats), entry_costs(them.plans, seats)
    currency = next((currency for currency in ours if currency in theirs), None)
    if not currency:
        if ours and theirs:
            facts = [sheet.offer(one, costs[min(costs)][1], seats) for one, costs in ((us, ours), (them, theirs))]
            yield "avoid", f"Do not compare prices: ours are in {listed(ours)}, theirs in {listed(theirs)}.", facts
        return
    (our_cost, our_offer), (their_cost, their_offer) = ours[currency], theirs[currency]
    facts = [sheet.offer(us, our_offer, seats), sheet.offer(them, their_offer, seats)]
    figures = f"{money(our_cost, currency)} a month ({our_offer}) against {money(their_cost, currency)} ({their_offer})"
    if round(our_cost - their_cost, 2) < 0:
        yield "win", f"We cost less for {seats} seats: {figures}.", facts
        return
    if round(our_cost - their_cost, 2) > 0:
        yield "lose", f"We cost more for {seats} seats: {figures}.", facts
        yield "objection", f"“{them.name} is cheaper.” Its entry plan is. Ask which plan has what they need.", facts
    yield "avoid", f"Do not say that we are cheaper: for {seats} seats, our entry plan is not.", facts


def _terms(sheet: Sheet, them: Profile, us: Profile) -> Iterator[Line]:
    ours, theirs = ([plan for plan in one.plans if plan.kind == "free"] for one in (us, them))
    if ours and them.plans and not theirs:
        yield "win", "We have a free plan; their pricing page lists none.", [sheet.plan(us, ours[0])]
    if theirs and us.plans and not ours:
        yield "lose", "They have a free plan; our pricing page lists none.", [sheet.plan(them, theirs[0])]
    our_trial, their_trial = us.fact("trial_days"), them.fact("trial_days")
    if our_trial.value.isdecimal() and their_trial.value.isdecimal() and our_trial.value != their_trial.value:
        section = "win" if int(our_trial.value) > int(their_trial.value) else "lose"
        facts = [sheet.fact(us, our_trial), sheet.fact(them, their_trial)]
        yield section, f"Our free trial lasts {our_trial} days, and theirs {their_trial}.", facts


def _features(sheet: Sheet, them: Profile, us: Profile, theirs: list[Cell], ours: list[Cell]) -> Iterator[Line]:
    groups: dict[tuple[str, str], list[tuple[Cell, Cell]]] = defaultdict(list)
    for our, their in zip(ours, theirs, strict=True):
        groups[our.support, their.support if their.fact else "unknown"].append((our, their))
    for (answers, section), text in FEATURE_LINES.items():
        if found := groups[answers]:
            named = [(one, cell) for pair in found[:MAX_NAMED] for one, cell in zip((us, them), pair, strict=True)]
            features = listed((our.feature for our, _ in found), MAX_NAMED, "or" if section == "avoid" else "and")
            yield section, text.format(features), [sheet.cell(one, cell) for one, cell in named if cell.fact]


def _limits(sheet: Sheet, them: Profile, theirs: list[Cell], ours: list[Cell]) -> Iterator[Line]:
    """What they keep for a higher plan, unless we lack it or do the same. With no own company, what they lack."""
    fair = {cell.feature for cell in ours if cell.support == "yes" and not cell.plan}
    groups: dict[str, list[Cell]] = defaultdict(list)
    for cell in theirs:
        if cell.plan and (cell.feature in fair or not ours):
            groups[f"They first list that in their {cell.plan} plan."].append(cell)
        elif cell.support == "no" and not ours:
            groups["They say that they lack that."].append(cell)
    for answer, found in islice(groups.items(), MAX_LINES_OF_A_KIND):
        features = listed((cell.feature for cell in found[:MAX_NAMED]), joiner="or")
        yield "question", f"Do you need {features}? {answer}", [sheet.cell(them, cell) for cell in found[:MAX_NAMED]]


def _their_own(sheet: Sheet, them: Profile, seats: int) -> Iterator[Line]:
    """What can be said from the rival's profile alone."""
    for _, offer in islice(entry_costs(them.plans, seats).values(), 1):
        plan, facts = offer.plan, [sheet.offer(them, offer, seats)]
        if offer.billing == "annual":
            yield "question", f"Can you commit for a year? Their lowest price for {plan.name} requires it.", facts
        if (plan.min_seats or 0) > 1:
            yield "question", f"How large is your team? Their {plan.name} starts at {plan.min_seats} seats.", facts
    for plan in islice((plan for plan in them.plans if plan.kind == "contact"), MAX_LINES_OF_A_KIND):
        yield "avoid", f"Do not quote a price for their {plan.name} plan: they publish none.", [sheet.plan(them, plan)]
    for theme in islice((theme for theme in them.themes if theme.mentions), MAX_LINES_OF_A_KIND):
        if theme.sentiment == "positive":
            yield "objection", f"Some of their users praise this: {theme.name}.", [sheet.theme(them, theme)]
        elif theme.sentiment == "negative":
            yield "question", f"Some of their users report this: {theme.name}. Have you?", [sheet.theme(them, theme)]

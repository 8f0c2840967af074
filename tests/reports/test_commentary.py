"""The model's share of the battlecards and the market, against the stand-in for Claude."""

from datetime import timedelta

import pytest

from intel.engine import open_engine
from intel.research import pending
from intel.research.market import build_market, update_comparisons
from intel.schema.market import Battlecard
from intel.settings import load_settings
from intel.store import records
from tests.reports.made_up import add, compare, fact, plan, price, small_market
from tests.standins.answers_report import ANSWERS
from tests.standins.claude import Claude, error


@pytest.fixture
def claude(monkeypatch):
    with Claude(dict(ANSWERS)) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


def cards(store):
    return store.shelf("battlecard", Battlecard)


def reprice_cedar(store):
    add(store, "Cedar", plans=[plan("Pro", price(11), min_seats=15)])


def test_each_is_written_once_and_reviewed_once(claude, store):
    small_market(store)
    market = compare(load_settings())
    assert [call.playbook for call in claude.calls] == ["battlecard", "review"] * 3 + ["market", "review"]
    for made in (market, *cards(store).all()):
        assert made.qa.outcome == "passed"
        assert made.analysis.points
        assert all(made.analysis.citations[name].quote for point in made.analysis.points for name in point.facts)


def test_new_dates_cost_nothing_and_keep_the_date_of_writing(claude, store):
    small_market(store)
    written_at = compare(load_settings()).analysis.written_at
    claude.calls.clear()
    for profile in records.current_profiles(store):
        for item in profile.cited():
            item.observed_at += timedelta(days=1)
        records.profiles(store).put(profile.competitor, profile)
    assert compare(load_settings()).analysis.written_at == written_at
    assert claude.calls == []


def deliver(settings, store):
    compare(settings)
    for one in pending.behind(store):
        pending.mark_built(store, one)


def test_a_store_that_has_not_noted_its_terms_keeps_its_reviewed_cards(claude, store):
    small_market(store)
    deliver(load_settings(), store)
    before = cards(store).all(), records.markets(store).all()
    update_comparisons(load_settings(), store)
    assert (cards(store).all(), records.markets(store).all()) == before
    assert not pending.behind(store)


def test_new_terms_are_followed_with_no_job_due(claude, store, monkeypatch):
    small_market(store)
    deliver(load_settings(), store)
    update_comparisons(load_settings(), store)
    monkeypatch.setenv("INTEL_SEATS", "37")
    update_comparisons(load_settings(), store)
    assert "37 seats" in str(cards(store).get("cedar.test").points)
    assert not pending.behind(store)


@pytest.mark.parametrize("failed", [False, True])
def test_a_cards_lines_follow_its_profile_before_its_job_has_run_or_after_it_failed(claude, store, failed):
    small_market(store)
    deliver(load_settings(), store)
    update_comparisons(load_settings(), store)
    before = cards(store).get("cedar.test")
    reprice_cedar(store)
    job = pending.delivery(store, "battlecard", "cedar.test")
    if failed:
        pending.mark_failed(store, job)
    update_comparisons(load_settings(), store)
    assert cards(store).get("cedar.test").points != before.points
    assert (job in pending.behind(store)) != failed


def test_a_card_that_was_moved_away_is_computed_again(claude, store):
    small_market(store)
    deliver(load_settings(), store)
    update_comparisons(load_settings(), store)
    for file in cards(store).files("cedar.test"):
        file.unlink()
    update_comparisons(load_settings(), store)
    assert cards(store).get("cedar.test").points


def test_one_changed_rival_rewrites_one_card(claude, store):
    small_market(store)
    compare(load_settings())
    before = {key: cards(store).version(key) for key in cards(store).keys()}  # noqa: SIM118
    claude.calls.clear()
    reprice_cedar(store)
    compare(load_settings())
    assert [key for key, version in before.items() if cards(store).version(key) != version] == ["cedar.test"]
    assert [call.input["rival"] for call in claude.asked("battlecard")] == ["Cedar"]


def test_an_invented_price_is_withheld_and_the_last_good_analysis_stays(claude, store):
    small_market(store)
    good = compare(load_settings()).analysis

    def invent(call):
        first = ANSWERS[call.playbook](call)["points"][0]
        return {"points": [first | {"text": "Their plan costs 999 USD."}]}

    claude.answers.update(market=invent, battlecard=invent)
    reprice_cedar(store)
    market, card = compare(load_settings()), cards(store).get("cedar.test")
    assert (market.qa.outcome, card.qa.outcome) == ("failed", "failed")
    assert (market.analysis.points, market.analysis.written_at) == (good.points, good.written_at)
    assert "withheld" in market.analysis.note
    assert "costs 999" not in market.model_dump_json() + card.model_dump_json()
    assert any("$165" in point.text for point in card.points)


@pytest.mark.parametrize(("down", "outcome", "shown"), [("review", "not_checked", True), ("market", "passed", False)])
def test_the_comparison_outlives_a_model_that_is_down(claude, store, down, outcome, shown):
    small_market(store)
    claude.answers[down] = error(400, "invalid_request_error", "Not now.")
    market = compare(load_settings())
    assert (market.qa.outcome, bool(market.analysis.points)) == (outcome, shown)
    assert market.costs and market.analysis.note
    assert len(claude.asked("market")) == 1


def test_one_company_is_no_market_to_comment_on(claude, store):
    reprice_cedar(store)
    compare(load_settings())
    assert [call.playbook for call in claude.calls] == ["battlecard", "review"]


def test_the_markets_input_is_bounded_at_300_competitors(claude, store):
    for number in range(300):
        facts = [fact("tagline", "Long words " * 200), fact("seo.organic_traffic", 1000 + number)]
        add(store, f"Rival{number}", plans=[plan("Pro", price(5 + number), has=["SSO", "Boards"])], facts=facts)
    with open_engine(load_settings(), "market") as engine:
        assert len(build_market(engine).threats) == 300
    assert sum(call.input_tokens for call in claude.calls) < 3000

"""The check on a model's plans, on a page that the rules can read and on pages that they cannot."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intel.reading.page import Page, read_page
from intel.reading.plan_receipts import check_plan
from intel.reading.plans import read_plans
from intel.schema.plans import Plan, PlanFeature, Price

CARDS = read_page(
    "<title>Pricing</title><div><div><h3>Solo</h3><p>$0</p><ul><li>One board</li><li><s>SSO</s></li></ul></div>"
    "<div><h3>Pro</h3><p><s>$35</s> $29 per user / month</p><p>Save $72 a year</p><ul><li>Export</li></ul></div>"
    "<div><h3>Team</h3><p>$59 a month</p><ul><li>Audit log</li></ul></div>"
    "<div><h3>Fleet</h3><p>Contact us</p><ul><li>An SLA</li></ul></div></div>"
    "<section><h2>Domains</h2><p>$8 a month</p></section><p>Every plan has a 14-day free trial.</p>"
)
UNREADABLE = {
    "prose": "<p>Heron costs $12 a month for one shop, and larger firms take Crane at $40 a month.</p>",
    "columns": "<table><tr><td></td><td>Heron</td><td>Crane</td></tr><tr><td>Fee</td>"
    "<td>It would set you back by just about $12 a month</td>"
    "<td>It would set you back by just about $40 a month</td></tr></table>",
    "sections": "<h2>Heron</h2><p>If you run one small shop you will pay $12 a month.</p>"
    "<h2>Crane</h2><p>If you run a chain of shops you will pay $40 a month.</p>",
}


def at(page: Page, *texts: str) -> list[int]:
    return [line.number for line in page.lines if any(text in line.text for text in texts)]


def claim(page: Page, name: str, *amounts: int, kind="paid", **terms) -> Plan:
    terms = {"currency": "USD", "period": "month"} | terms
    prices = [Price(amount=amount, lines=at(page, f"${amount}") or at(page, "$"), **terms) for amount in amounts]
    return Plan(name=name, kind=kind, prices=prices, lines=at(page, name) or [1])


def held(page: Page, claimed: Plan) -> list[float]:
    plan, _ = check_plan(page, claimed)
    return [price.amount for price in plan.prices] if plan else []


@pytest.mark.parametrize(
    ("sentence", "kind", "holds"),
    [
        ("Our Heron plan is free for anyone who runs one shop.", "free", True),
        ("If you run a chain, ask us about the Heron plan.", "contact", True),
        ("Our Heron plan comes with a free domain for one shop.", "free", False),
        ("Should I contact you about the Heron plan?", "contact", False),
    ],
)
def test_plan_without_a_price_that_only_a_sentence_offers(sentence, kind, holds):
    page = read_page(f"<p>{sentence}</p>")
    assert bool(check_plan(page, claim(page, "Heron", kind=kind))[0]) == holds


def test_right_answer_gets_the_pages_own_words():
    plan, findings = check_plan(CARDS, claim(CARDS, "Team", 59))
    assert (plan.quote, plan.prices[0].quote, plan.prices[0].raw, findings) == ("Team", "$59 a month", "$59", [])


@pytest.mark.parametrize(
    ("name", "amount", "reason"),
    [
        ("Pro", 999, "does not stand"),
        ("Pro", 59, "another plan"),
        ("Fleet", 8, "another plan"),
        ("Pro", 35, "struck"),
        ("Pro", 72, "saving"),
        ("Audit log", 59, "name"),
        ("Galaxy", 59, "name"),
    ],
)
def test_wrong_amount_is_dropped_and_never_repeated(name, amount, reason):
    plan, findings = check_plan(CARDS, claim(CARDS, name, amount))
    assert not (plan and plan.prices)
    assert reason in findings[0].message
    assert not any(str(amount) in each.message or name in each.message for each in findings)


def test_list_price_may_stand_beside_its_sale_price():
    claimed = claim(CARDS, "Pro", 35, 29)
    claimed.prices[1].promotional = True
    assert [(price.amount, price.promotional) for price in check_plan(CARDS, claimed)[0].prices] == [
        (35, False),
        (29, True),
    ]


def test_terms_are_set_to_what_the_page_says():
    plan, findings = check_plan(
        CARDS, claim(CARDS, "Team", 59, currency="EUR", period="year", billing="annual", per_seat=True)
    )
    assert (str(plan.prices[0]), [each.severity for each in findings]) == ("59 USD a month", ["low"])


@pytest.mark.parametrize(("name", "wrong", "right"), [("Fleet", "free", "contact"), ("Team", "contact", "paid")])
def test_kind_is_set_to_what_the_page_says(name, wrong, right):
    assert check_plan(CARDS, claim(CARDS, name, kind=wrong))[0].kind == right


def test_features_and_trial():
    claimed = claim(CARDS, "Solo", kind="free")
    claimed.features = [PlanFeature(name=name, lines=at(CARDS, name)) for name in ("SSO", "Export", "One board")]
    claimed.trial_days, claimed.min_seats, claimed.lines = 14, 5, at(CARDS, "Solo", "trial")
    plan, findings = check_plan(CARDS, claimed)
    assert [(each.name, each.support) for each in plan.features] == [("SSO", "no"), ("One board", "yes")]
    assert (plan.trial_days, plan.min_seats, len(findings)) == (14, None, 2)


@pytest.mark.parametrize("layout", UNREADABLE)
def test_model_adds_what_the_rules_cannot_read_but_cannot_swap_it(layout):
    page = read_page(UNREADABLE[layout])
    assert read_plans(page) == []
    assert [held(page, claim(page, name, 12, 40)) for name in ("Heron", "Crane")] == [[12], [40]]


def test_kind_needs_words_on_a_page_that_the_rules_cannot_read():
    page = read_page("<h2>Heron</h2><p>Free forever</p><h2>Crane</h2><p>For chains</p><a href='/x'>Talk to us</a>")
    kinds = [(name, kind) for name in ("Heron", "Crane") for kind in ("free", "contact", "usage", "paid")]
    assert [each for each in kinds if check_plan(page, claim(page, each[0], kind=each[1]))[0]] == [
        ("Heron", "free"),
        ("Crane", "contact"),
    ]


@pytest.mark.parametrize("name", ["Contact us", "An SLA", "Every plan"])
def test_a_line_that_is_no_name_is_no_plan(name):
    assert check_plan(CARDS, claim(CARDS, name, kind="contact"))[0] is None


def test_a_cards_price_is_not_a_second_plan():
    page = read_page(
        "<title>Pricing</title><div><h2>Basic</h2><h3>Free</h3></div><div><h2>Pro</h2><h3>$5/mo</h3></div>"
    )
    assert check_plan(page, claim(page, "Free", kind="free"))[0] is None


def test_no_plans_on_a_privacy_policy():
    page = read_page("<h1>Privacy</h1><p>We keep basic logs for 30 days.</p><p>Contact us about your data.</p>")
    assert check_plan(page, Plan(name="Basic", kind="paid", lines=[2], prices=[Price(amount=30, lines=[2])]))[0] is None


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    name=st.sampled_from(["Pro", "Team", "Fleet", "Solo", "", "(", "+", "a"]) | st.text(max_size=8),
    amount=st.sampled_from([29, 59, 8, 35, 72, 14]) | st.floats(),
    lines=st.lists(st.integers(-2, 25), max_size=25),
)
def test_whatever_is_cited_only_a_plans_own_price_holds(name, amount, lines):
    claimed = Plan(name=name, kind="paid", lines=lines, prices=[Price(amount=amount, lines=lines)])
    assert held(CARDS, claimed) in ([], {"Pro": [29], "Team": [59]}.get(name))


def test_name_inside_another_plans_name_does_not_take_its_price():
    page = read_page(
        "<title>Pricing</title><div><div><h3>Pro</h3><p>$9/mo</p></div><div><h3>Pro Plus</h3><p>$19/mo</p></div></div>"
        "<p>After the trial, Pro Plus goes on at $25 a month unless you cancel.</p>"
    )
    assert (held(page, claim(page, "Pro", 25)), held(page, claim(page, "Pro Plus", 25))) == ([], [25])


def test_set_up_fee_is_not_a_price():
    page = read_page(
        "<title>Pricing</title><div><div><h3>Pro</h3><p>$9/mo</p><p>One-time: $199</p></div>"
        "<div><h3>Team</h3><p>$19/mo</p></div></div>"
    )
    assert held(page, claim(page, "Pro", 9, 199)) == [9]


def test_one_offer_of_a_quote_covers_the_plans_of_a_page_with_no_price():
    plans = "<h2>Heron plan</h2><p>For one shop</p><h2>Crane plan</h2><p>For chains</p><h2>Reviews</h2>"
    pages = [read_page(plans + offer) for offer in ("<p>Please contact us for a quote.</p>", "")]
    assert [bool(check_plan(page, claim(page, "Heron", kind="contact"))[0]) for page in pages] == [True, False]
    assert check_plan(pages[0], claim(pages[0], "Crane", kind="free"))[0].kind == "contact"


def test_a_tables_one_amount_is_not_the_price_of_the_plan_in_its_title():
    page = read_page(
        "<h2>Heron</h2><table><tr><td>Name<td>Users<td>Fee<tr><td>Heron<td>1<td>Ask us"
        "<tr><td>Crane<td>5<td>It would set you back by just about $40 a month</table>"
    )
    assert held(page, claim(page, "Heron", 40)) == []


def test_a_cards_heading_is_a_name_and_its_slogan_is_not():
    def plan(label, title, amount):
        return f'<div><div class="name">{label}</div><h4>{title}</h4><p>${amount}/month</p><a href="/go">Buy</a></div>'

    titled = read_page(f"<div>{plan('Basic', 'All You Can Learn', 8)}{plan('Pro', 'More power for teams.', 20)}</div>")
    assert held(titled, claim(titled, "All You Can Learn", 8)) == [8]
    assert held(titled, claim(titled, "All You Can Learn", 20)) == []
    assert held(titled, claim(titled, "More power for teams", 20)) == []
    assert held(titled, claim(titled, "power", 20)) == []


def test_either_of_a_cards_two_titles_is_its_name_and_a_feature_is_not():
    def plan(name, title, amount):
        return f"<div><p class='a'>{name}</p><p class='b'>{title}</p><p>${amount}/month</p><a>Choose {name}</a></div>"

    titled = read_page(f"<div>{plan('Heron', 'Lone Seller', 8)}{plan('Crane', 'Big Brand', 20)}</div>")
    assert held(titled, claim(titled, "Big Brand", 20, 8)) == [20]
    plans = [("Basic", "Shared boards", 8), ("Pro", "Audit log", 20)]
    each = (f"<div><h3>{name}</h3><p>{more}</p><p>${n}/month</p></div>" for name, more, n in plans)
    featured = read_page(f"<div>{''.join(each)}</div>")
    assert held(featured, claim(featured, "Audit log", 20)) == []

"""Plans that stand alone, and priced things that are no plans. Every page here is made up."""

import pytest

from tests.reading.made_up import LIST, card, cards, page, read, table, two_plans

BUY = '<a href="/go">Buy</a>'
TWO = "Heron: 8 USD month; Crane: 20 USD month"
LONE = {
    "plain name": (f"<p>Pricing</p><div><p>Basic Plan</p><p>$9 / month</p>{LIST}</div>", "Basic Plan: 9 USD month"),
    "price in the headline too": (
        f"<main><h1>Pricing: free until June. Then $25/mo</h1>{card('Heron', '<p>$25/mo</p>')}</main>",
        "Heron: 25 USD month",
    ),
    "no name but the product's": (
        f"<p>Acme</p><h1>Pricing</h1><div><p>$19/month</p>{LIST}</div>",
        "Acme: 19 USD month",
    ),
    "free plan only": ("<h1>Plans</h1><h2>Free plan</h2><p>Three boards, for one person.</p>", "Free plan: free"),
    "above its add-ons": (
        f"<h1>Pricing</h1>{card('Base Package', '<p>$12/month</p>')}<p>Add-ons</p><h2>Grow when ready</h2>"
        + two_plans("$8/mo", "$20/mo"),
        "Base Package: 12 USD month",
    ),
    "above other sets": (
        f"<h1>Pricing</h1><section>{card('Walrus licence', '<p>$149 one-time</p>')}</section>"
        + "<p>More</p>" * 30
        + two_plans("$8/mo", "$20/mo"),
        f"Walrus licence: 149 USD once; {TWO}",
    ),
}


@pytest.mark.parametrize("case", LONE)
def test_lone_plan(case):
    body, wanted = LONE[case]
    assert read(page(body, title="Acme")) == wanted


def test_price_is_not_given_to_a_title_further_up():
    unnamed = "".join(f"<div><p>{price}/month</p>{LIST}{BUY}</div>" for price in ("$11", "$27"))
    assert read(page(f"<section><h2>Host your show</h2>{unnamed}</section>")) == ""


@pytest.mark.parametrize("name", ["Pro Plus", "Developer Plus", "Pro Lifetime", "All Apps", "Base Package"])
def test_name_made_of_words_that_terms_use(name):
    assert f"; {name}: 20 USD month" in read(page(two_plans("$8/mo", "$20/mo").replace("Crane", name)))


def test_plans_named_for_their_terms():
    html = page(cards(card("Monthly subscription", "<p>$9/month</p>"), card("12 months", "<p>$90/year</p>")))
    assert read(html) == "Monthly subscription: 9 USD month monthly; 12 months: 90 USD year annual"


def test_prices_in_sentences_under_titles():
    sections = (
        f"<h3>{name}</h3><p>If you run a shop or two, you pay {price} a month for it all.</p>"
        for name, price in (("Heron", "$8"), ("Crane", "$20"))
    )
    body = "".join(sections)
    assert (read(page(body)), read(page(body, title="Acme blog"))) == (TWO, "")


def test_card_that_calls_itself_an_add_on():
    extra = card("Walrus", "<p>$49/year</p><p>Add-on to any plan.</p>")
    assert read(page(cards(card("Heron", "<p>$8/mo</p>"), card("Crane", "<p>$20/mo</p>"), extra))) == TWO


def test_rivals_beside_the_company_are_not_its_plans():
    assert read(page(table("|Acme|Badger", "Price|$8/month|$40/month"), title="Acme pricing")) == ""


def test_heading_that_compares_own_plans_hides_none():
    html = page("<p>$5/month</p>" + "<p>Fast</p>" * 8 + "<h2>Free vs Pro</h2>" + two_plans("$8/mo", "$20/mo"))
    assert read(html) == TWO


def test_second_products_prices_stay_off_plans_of_the_same_name():
    def product(subject, heron, crane):
        items = "<ul>" + "".join(f"<li>{subject} {part}</li>" for part in ("maps", "logs", "keys", "tags", "jobs"))
        return cards(*(card(name, price, f"{items}</ul>{BUY}") for name, price in (("Heron", heron), ("Crane", crane))))

    first = product("Fleet", "<p>$8/mo</p>", "<p>Custom</p>")
    assert read(page(first + product("Payroll", "<p>$90/year</p>", "<p>$20/mo</p>"))) == (
        "Heron: 8 USD month; Crane: contact"
    )


def test_cell_that_spans_rows_moves_no_price():
    grid = table("|Heron|Crane|Walrus", "Billed monthly|$10/mo|$20/mo|Ask us", "Billed yearly|$8/mo|$16/mo")
    wanted = "Heron: 10 USD month monthly, 8 USD month annual; Crane: 20 USD month monthly, 16 USD month annual"
    assert read(page(grid.replace("<td>Ask us", '<td rowspan="2">Ask us'))) == f"{wanted}; Walrus: contact"


def test_extra_below_usage_rates_is_not_the_plans_price():
    rows = table("|Hobby|Pro|Max", "Transfer|1 GB|$0.15 per GB|$0.10 per GB", "Reports|1|$12/month|$9/month")
    assert "12" not in read(page(rows))
    assert read(page(table("|Heron|Crane", "Per SMS|$0.05|$0.04", "Platform access|$8/mo|$20/mo"))) == TWO


def test_words_in_the_last_cards_price_place_mean_a_quote():
    def last(words):
        return read(page(cards(card("Heron", "<p>$8/mo</p>"), card("Crane", "<p>$20/mo</p>"), card("Walrus", words))))

    assert (last("<p>Ota yhteyttä</p>"), last("<p>Coming soon</p>")) == (f"{TWO}; Walrus: contact", TWO)


def test_editions_that_only_head_a_table_need_an_offer_of_a_quote():
    grid = table("Feature|Basic|Pro", "Boards|5|50", "SSO|No|Yes")
    assert read(page(f"<p>Please contact us for a quote.</p>{grid}")) == "Basic: contact; Pro: contact"
    assert read(page(grid)) == ""


def test_free_features_are_not_free_plans():
    features = "".join(f"<div><h3>Free {name}</h3><p>Kept for a week.</p></div>" for name in ("backups", "exports"))
    assert read(page(f"<div>{features}{card('Heron', '<p>$8/mo</p>')}</div>")) == "Heron: 8 USD month"


def test_heading_styled_to_clear_the_navigation_bar_is_a_name():
    assert read(page(two_plans("$8/mo", "$20/mo").replace("<h3>", '<h3 class="belowStickyNavbar">'))) == TWO


def test_footnote_on_one_price_is_not_every_plans():
    assert read(page(two_plans("$8/mo", "$20/mo*") + "<p>* Billed annually</p>")) == TWO


@pytest.mark.parametrize(
    ("note", "currency"), [("All prices are in Australian dollars.", "AUD"), ("Precios en pesos mexicanos", "MXN")]
)
def test_dollar_named_in_words(note, currency):
    assert read(page(two_plans("$8/mo", "$20/mo") + f"<p>{note}</p>")) == TWO.replace("USD", currency)


def test_amounts_with_no_sign_take_the_pages_one_currency():
    bare = two_plans("8/mo", "20/mo").replace("<p>", '<p class="price">')
    assert read(page(f"{bare}<p>A domain of your own adds another 3 € to the bill.</p>")) == TWO.replace("USD", "EUR")


@pytest.mark.parametrize(
    "extra",
    [
        "<h3>Can I be billed in Canadian dollars?</h3><p>No.</p>",
        "<p>Customers in Canada are billed in Canadian dollars.</p>",
        "<h2>Goodbye to the free plan</h2><p>It was retired in 2021.</p>",
        "<select><option>Monthly revenue<option>Annual revenue</select>",
    ],
)
def test_text_that_only_sounds_like_a_term_or_a_plan(extra):
    assert read(page(two_plans("$8/mo", "$20/mo") + extra)) == TWO


def test_number_beside_a_price_is_not_its_cents():
    assert read(page(table("Plan|Price per month|Days of history", "Heron|$8|90", "Crane|$20|99"))) == TWO
    assert read(page(two_plans("$8/mo", "$20</p><p>90</p><p>credits a month"))).endswith("Crane: 20 USD other")


@pytest.mark.parametrize("span", ["2", "13", "0"])
def test_corner_that_spans_rows(span):
    grid = f"<table><tr><th rowspan={span}>Plans<th>Heron<th>Crane<tr><td>$8/mo<td>$20/mo</table>"
    assert read(page(grid)) == TWO


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Pricing", "<h1>Pricing</h1><h3>Domains</h3><p>You can attach a domain of your own for $5 a month.</p>"),
        ("Pricing | Acme", "<p>Acme is for all.</p><h2>What others charge</h2><p>$99/month</p>"),
        ("Pricing", table("Feature|Basic|Pro", "Price||") + "<p>Nonprofit? Contact us for special pricing.</p>"),
        ("Buy coffee", cards(card("Ethiopia", "<p>$14</p>", BUY), card("Colombia", "<p>$12</p>", BUY))),
    ],
)
def test_pages_that_look_priced_and_show_no_plan(title, body):
    assert read(page(body, title=title)) == ""

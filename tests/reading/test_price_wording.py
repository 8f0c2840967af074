"""Currencies, periods and billing terms in the many ways that pages write them. Every page here is made up."""

import pytest

from tests.reading.made_up import card, cards, page, read


def heron(price: str, above: str = "", below: str = "") -> str:
    """What is read for a card with this price block, in which ¶ begins a new element."""
    block = "".join(f"<div>{part}</div>" for part in price.split("¶"))
    plans = read(page(above + cards(card("Otter", "<p>Free</p>"), card("Heron", block)) + below))
    return plans.removeprefix("Otter: free; Heron: ")


CURRENCIES = {
    "19¶EUR / month": "19 EUR month",
    "19¶€/mois HT": "19 EUR month",
    "19¶$¶/mo": "19 USD month",
    "CHF¶19¶pro Monat": "19 CHF month",
    "19¶円/月": "19 JPY month",
    "19 Euros per month": "19 EUR month",
    "19 usd/month": "19 USD month",
    "CDN$ 19/mo": "19 CAD month",
    "19 $ CA / mois": "19 CAD month",
    "$19/month AUD": "19 AUD month",
    "$19¶per month (AUD)": "19 AUD month",
    "$19/month (about 26 CAD)": "19 USD month, 26 CAD month",
    "$19/month per CAD user": "19 USD month seat",
    "$19/month¶3¶CAD users": "19 USD month",
    "$19/mo AED 69/mo¶+ $400 AED 1,500 one-time": "19 USD month, 69 AED month",
}
NOTES = {
    ("$19/mo", "All prices CAD"): "CAD",
    ("$19/mo", "Pricing (CAD)"): "CAD",
    ("$19/mo", "* CAD, taxes extra"): "CAD",
    ("$19/mo", "All prices in Canadian dollars, not US dollars."): "CAD",
    ("$19/mo", "* CAD export needs the desktop app"): "USD",
    ("$19/mo", "Prices are not in CAD."): "USD",
    ("$19/mo", "Plans are also available in CAD."): "USD",
    ("$19/mo", "Precios en MXN y COP"): "USD",
    ("19 kr/mo", "All prices in SEK"): "SEK",
    ("19 kr/mo", "No contract"): "None",
    ("Rs 19/mo", "Prices in PKR"): "PKR",
    ("¥19/mo", "选择适合您团队的套餐，" * 5): "CNY",
    ("¥19/mo", "日本語 简体中文 繁體中文"): "JPY",
}
TERMS = {
    "$19 / m": "19 USD month",
    "$19¶workspace / month": "19 USD month",
    "$19¶for 5 users per month": "19 USD month",
    "$19¶Flat rate per month": "19 USD month",
    "$19¶Two reports per year": "19 USD other",
    "$19 + usage / month": "19 USD month",
    "$0.50 / M tokens": "usage",
    "$19 per builder/month": "19 USD month seat",
    "$19/month¶A website builder": "19 USD month",
    "$19/mo¶Billed monthly or annually": "19 USD month",
    "$19/mo¶paid yearly, or $24 monthly": "19 USD month annual, 24 USD month monthly",
    "$19¶<span>per user / month, billed yearly</span><span hidden>per month, billed monthly</span>": (
        "19 USD month annual seat"
    ),
    "$19¶<span>per month, billed yearly</span> <span>per month, billed monthly</span>": "19 USD month",
    "$49/month plus $5 per employee": "49 USD month",
    "$100/month $6/month per user¶$1080/year $65/year per user": "100 USD month monthly, 1080 USD year annual",
    '$180<span class="hidden">/month</span><span>/year</span>': "180 USD year annual",
    "$19/mo¶<p hidden>Billed annually</p>": "19 USD month",
    '$19/mo¶<p class="invisible">Billed annually</p>': "19 USD month",
    "19 €/mois¶Facturé à l’année": "19 EUR month annual",
    "19 €/Monat¶im Jahresabo": "19 EUR month annual",
    "19'95 €/mes": "19.95 EUR month",
    "CHF 1'995 / Monat": "1995 CHF month",
    "月額19万8,000円": "198000 JPY month",
    "月額19万5千円": "195000 JPY month",
    "月額180円/1ユーザー": "180 JPY month seat",
    "$1 trial¶$19/mo": "19 USD month",
    "$0 today¶then $19/mo": "19 USD month",
    "$180 perpetual license¶Renew updates for $19/year": "180 USD once",
    "$0.99 per resolution¶$29 per seat/mo": "29 USD month seat",
}
SWITCHES = [
    "<button>Per month</button><button class='active'>Per year</button>",
    "<button>Par mois</button><button class='active'>Par an</button>",
    "<button>Monthly</button><button class='active'>🎉 Annual</button>",
    "<button class='tab inactive'>Monthly</button><button class='tab'>Yearly</button>",
    "<span>Monthly</span><div class='toggle active'></div><span>Yearly</span>",
]


@pytest.mark.parametrize(("price", "wanted"), (CURRENCIES | TERMS).items())
def test_price_block(price, wanted):
    assert heron(price) == wanted


@pytest.mark.parametrize(("price", "note"), NOTES)
def test_note_settles_a_shared_sign(price, note):
    assert heron(price, below=f"<p>{note}</p>") == f"19 {NOTES[price, note]} month"


@pytest.mark.parametrize("switch", SWITCHES)
def test_switch_is_on_its_annual_side(switch):
    assert heron("$19/mo", above=f"<div>{switch}</div>") == "19 USD month annual"


@pytest.mark.parametrize(
    ("note", "wanted"),
    [
        ("<p>Prices shown are monthly.</p>", "month"),
        ("<p>All prices are for a one-year subscription</p>", "year annual"),
        ("<p>Hosting is billed monthly.</p>", "other"),
    ],
)
def test_note_gives_the_period(note, wanted):
    assert heron("$19", below=note) == f"19 USD {wanted}"


def test_counter_with_a_block_for_each_digit_gives_no_price():
    assert "Heron" not in heron("<span>$</span><div>1</div><div>9</div>¶/month")


def test_a_heading_on_annual_pricing_is_no_switch():
    assert heron("$19/mo", below="<h3>Annual pricing</h3><p>Ask for it at checkout.</p>") == "19 USD month"


@pytest.mark.parametrize(
    ("first", "second", "wanted"),
    [
        ("$9/month", "$39/year", "9 USD month monthly, 39 USD year annual"),
        ("$12/mo billed monthly", "$5/mo billed yearly", "12 USD month monthly, 5 USD month annual"),
        ("$10", "$100", "10 USD month monthly, 100 USD year annual"),
        ("$50/month", "$120/year", "50 USD month"),
    ],
)
def test_second_card_adds_only_a_price_on_other_terms(first, second, wanted):
    panes = (cards(card("Otter", "<p>Free</p>"), card("Heron", f"<p>{price}</p>")) for price in (first, second))
    switch = "<div><a>Monthly</a><a>Yearly</a></div>"
    assert read(page(switch + "".join(f"<section>{pane}</section>" for pane in panes))).endswith(f"Heron: {wanted}")

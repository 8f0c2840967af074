"""The rule reader on each layout and wording. Every page here is made up."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intel.reading.page import read_page
from intel.reading.plans import merge_states, read_plans
from tests.reading.made_up import LIST, SWITCH, brief, card, cards, page, read, table, two_plans

FREE = card("Otter", "<p>$0</p>")
PRICE_BLOCKS = {
    "<p>$12 per user / month, billed yearly</p>": "12 USD month annual seat",
    "<p><sup>$</sup><b>9</b><sup>99</sup><span>/mo</span></p>": "9.99 USD month",
    '<div>$</div><div>39</div><div class="fractional-part">50</div><div>Monthly</div>': "39.5 USD month",
    "<div>19</div><div>€</div><div>pro Nutzer und Monat</div>": "19 EUR month seat",
    "<p>12<sup>90</sup> € HT / mois par utilisateur</p><p>facturé annuellement</p>": "12.9 EUR month annual seat",
    "<p>月額 1,200円（税込）/ユーザー</p>": "1200 JPY month seat",
    "<p>¥9,800/年</p>": "9800 JPY year annual",
    "<p>Desde 29,90 € al mes</p>": "29.9 EUR month from",
    "<p>CHF 49.– pro Monat bei jährlicher Zahlung</p>": "49 CHF month annual",
    "<p>€ 15,- per gebruiker per maand</p>": "15 EUR month seat",
    "<p>R$ 89,90/mês</p>": "89.9 BRL month",
    "<p>$20 CAD/month</p>": "20 CAD month",
    "<p>Starting at</p><p>$1.5k/mo</p>": "1500 USD month from",
    "<p>$10/mo</p><p>or $96 billed annually (save $24)</p>": "10 USD month monthly, 96 USD year annual",
    "<p>$8/mo</p><p>Billed annually at $96</p>": "8 USD month annual, 96 USD year annual",
    "<p>$8/seat/mo</p><p>$96 billed yearly</p>": "8 USD month annual seat, 96 USD year annual seat",
    "<p>$8</p><p>per editor/month billed annually or $11 month-to-month</p>": (
        "8 USD month annual seat, 11 USD month monthly seat"
    ),
    "<p>$25</p><p>Per month on an annual subscription ($300 billed up front). $30 if billed monthly.</p>": (
        "25 USD month annual, 300 USD year annual, 30 USD month monthly"
    ),
    "<p>Monthly: $10 Yearly: $100</p>": "10 USD month monthly, 100 USD year annual",
    "<p>Monthly</p><p>$10</p><p>Yearly</p><p>$100</p>": "10 USD month monthly, 100 USD year annual",
    "<p>$10</p><p>monthly</p><p>$100</p><p>yearly</p>": "10 USD month monthly, 100 USD year annual",
    '<p class="monthly">$15/mo</p><p class="yearly" hidden>$12/mo</p>': "15 USD month monthly, 12 USD month annual",
    '<p>$<span class="month">15</span><span class="year" hidden>12</span>/mo</p>': (
        "15 USD month monthly, 12 USD month annual"
    ),
    '<p>$<span data-monthly="15" data-annual="12">15</span>/mo</p>': "15 USD month monthly, 12 USD month annual",
    '<p>$<span data-monthly="15" data-yearly="150">15</span>/mo</p>': "15 USD month monthly, 150 USD year annual",
    "<p><s>$35</s> $29/month</p>": "29 USD month promo, 35 USD month",
    '<p style="text-decoration:line-through">$35</p><p>$29/month</p>': "29 USD month promo, 35 USD month",
    "<p>Was $35, now $29 a month</p>": "29 USD month promo, 35 USD month",
    "<p>$5/mo for the first 3 months, then $20/mo</p>": "5 USD month promo, 20 USD month",
    "<p>$0 for the first month, then $20/mo</p>": "20 USD month",
    "<p>$49/month + $5 per extra user</p>": "49 USD month",
    "<p>$49/month</p><p>One-time: $199</p>": "49 USD month",
    "<p>$49/month</p><p>+ $99 setup fee</p>": "49 USD month",
    "<p>Save $120 a year</p><p>$49/month</p>": "49 USD month",
    "<p>$49/month</p><p>Includes $50 of usage credit</p>": "49 USD month",
    "<p>$49/month</p><p>Save 20% with annual billing</p>": "49 USD month",
    "<p>$49/month</p><p>For growing teams</p><p>Billed annually</p>": "49 USD month annual",
    "<p>$49/month for 5 users</p>": "49 USD month",
    "<p>$49/month</p><p>Monthly reports</p>": "49 USD month",
    "<p>Per user / month</p><p>$7</p>": "7 USD month seat",
    "<p>$199</p><p>one-time payment</p>": "199 USD once",
    "<p>$120 per quarter</p>": "120 USD other",
    "<p>$500 – $900 / month</p>": "500 USD month from",
    "<p>$10 / €9 per month</p>": "10 USD month, 9 EUR month",
    "<p>$0.002 per request</p>": "usage",
    "<p>$4</p><p>per</p><p>user</p><p>per month</p>": "4 USD month seat",
    "<p>1.5% per transaction</p>": "usage",
    "<p>$50 base + $8/user per month</p>": "50 USD month",
    "<p>Try it free for 14 days, then $19/month</p>": "19 USD month",
    "<p>$49/month for all project members</p>": "49 USD month",
    "<p>$49/month or $588/year</p>": "49 USD month, 588 USD year annual",
    "<p>$49</p><p>Great value for one</p><p>Lifetime access</p>": "49 USD once",
    "<p>$9/mo</p><p>Minimum 5 users, billed annually</p>": "9 USD month annual",
    "<p>$9/mo</p><p>Save 20%, billed annually</p>": "9 USD month",
    "<p>$9/mo</p><p>on an annual subscription for the whole firm</p>": "9 USD month annual",
    "<p>$9/mo</p><p>Annual plan</p><p>$11 month by month</p>": "9 USD month annual, 11 USD month monthly",
    "<p>$9</p><p>a month for each member of your crew</p>": "9 USD month seat",
    "<p>$9 per month per full-time team member</p>": "9 USD month seat",
    "<p>9 € pro Monat und Nutzer</p>": "9 EUR month seat",
    "<p>$9</p><p>Made for small crews</p><p>/month</p>": "9 USD month",
    "<p>$9/mo</p><a href='/b'>Buy</a><p>per user, billed annually</p>": "9 USD month annual seat",
    "<p>$90</p><p>1 year license</p>": "90 USD year annual",
    "<p>9€90 HT / mois</p>": "9.9 EUR month",
    "<p>24 €<sup>50</sup> / mois</p>": "24.5 EUR month",
    "<div><div>$19</div><div>99</div></div><p>per month</p>": "19.99 USD month",
    "<p>€ 190,00 + IVA / anno</p>": "190 EUR year annual",
    "<p>US $189 / year</p>": "189 USD year annual",
    "<p>UGX 15,000/month</p>": "15000 UGX month",
    "<p>$8/міс</p><p>або $80/рік</p>": "8 USD month monthly, 80 USD year annual",
    '<p><i class="fa fa-eur"></i>50 / month</p>': "50 EUR month",
    "<p>$429</p><p>AUD/user</p><p>per month</p>": "429 AUD month seat",
    "<p>$1,200+/mo</p>": "1200 USD month from",
    "<p>$5/mo</p><p>billed annually ($50/yr)</p>": "5 USD month annual, 50 USD year annual",
    "<p>$16/month</p><p>Billed annually or $19 on-demand</p>": "16 USD month annual, 19 USD month monthly",
    "<p>$5</p><p>For four people. USD per month, when billed annually.</p>": "5 USD month annual",
    "<p>$8/mo</p><p>For a whole year. Billed monthly, excl. VAT</p>": "8 USD month monthly",
    "<p>Monthly price per recruiter</p><p>$55</p>": "55 USD month seat",
    "<p>$12/month per</p><p>standard user</p>": "12 USD month seat",
    "<p>$279/month, no per-user fees</p>": "279 USD month",
    "<p>4 €</p><p>je Nutzer und Monat, jährlich abgerechnet</p>": "4 EUR month annual seat",
    "<p>¥400/月</p><p>（税抜・年間一括払い）</p>": "400 JPY month annual",
    "<p>Monthly payment: $3 Annual payment: $30</p>": "3 USD month monthly, 30 USD year annual",
    "<p>$2.00 per credit</p>": "usage",
    "<p><b>$12</b><b>$120</b><i>/month</i><i>/year</i></p>": "12 USD month monthly, 120 USD year annual",
    "<p>$8/mo</p><p>Great value</p><p>Price per member. Visitors can look on at no cost.</p>": "8 USD month seat",
    "<p>$0.00/100 words</p>": "free",
    "<p>$90</p><p>Perpetual license with 1 year of updates</p>": "90 USD once",
    "<p>$90 for 12 months</p>": "90 USD year annual",
    "<p>$9/mo for 12 months</p>": "9 USD month",
    "<p>$9 /mo. /user</p>": "9 USD month seat",
    "<p>$9/mo</p><ul><li>Billed annually</li><li>$2 per extra seat</li></ul>": "9 USD month annual",
    "<p>Pay yearly, 10% off</p><p>Pay monthly</p><p>Team size</p><p>$9/mo</p>": "9 USD month",
    "<p>Free / month</p>": "free",
    "<p>This plan is free for anyone who works in the open, and it always will be.</p>": "free",
    "<p>2% of revenue</p>": "usage",
    "<p>Custom /month</p>": "contact",
    "<p>Volume pricing</p>": "contact",
    "<p>Nous consulter</p>": "contact",
    "<p>Pay as you go</p>": "usage",
    "<p>Custom</p>": "contact",
    "<p>Auf Anfrage</p>": "contact",
    "<p>Let's talk</p><p>Insured for $50,000</p>": "contact",
    "<p>Free</p><p>$5 per extra seat</p>": "free",
}


@pytest.mark.parametrize("block", PRICE_BLOCKS)
def test_price_block(block):
    assert read(page(cards(FREE, card("Heron", block), card("Crane", "<p>$99/month</p>")))).split("; ") == [
        "Otter: free",
        f"Heron: {PRICE_BLOCKS[block]}",
        "Crane: 99 USD month",
    ]


THREE = "Otter: free; Heron: 12 USD month; Walrus: contact"
OFFERS = [("Otter", "$0"), ("Heron", "$12/month"), ("Walrus", "Contact us")]


def each_plan(template: str) -> str:
    return "".join(template.format(name=name, price=price) for name, price in OFFERS)


LAYOUTS = {
    "cards": cards(*(card(name, f"<p>{price}</p>") for name, price in OFFERS)),
    "price above the name": each_plan("<div><p>{price}</p><h3>{name}</h3>" + LIST + "</div>"),
    "price below the list": each_plan("<div><h2>{name}</h2><h4>Features</h4>" + LIST + "<p>{price}</p></div>"),
    "no headings": each_plan('<div><div class="a">{name}</div><div class="b">{price}</div>' + LIST + "</div>"),
    "badge and slogan": each_plan(
        "<div><span>Most popular</span><b>{name}</b><h3>For teams that ship every day</h3><p>{price}</p></div>"
    ),
    "price is the heading": each_plan('<div><p class="a">{name}</p><h2>{price}</h2></div>').replace("$0", "Free"),
    "whole card is a link": each_plan('<a href="/go"><h3>{name}</h3><p>{price}</p>' + LIST + "</a>"),
    "card header and footer": each_plan(
        '<div><header><h3>{name}</h3><a href="/a">More</a></header>' + LIST + "<footer>{price}</footer></div>"
    ),
    "running text": "<h1>Pricing</h1>" + each_plan("<h2>{name}</h2><p>{price}</p>" + LIST) + "<h2>FAQ</h2><p>$99</p>",
    "one line each": "<ul>" + each_plan("<li><b>{name}</b>: {price}</li>") + "</ul>",
    "table columns": table(
        "|Otter|Heron|Walrus", "Seats|1|5|50", "Price|$0|$12/month|Contact us", "Extra seat|$3|$2|$1"
    ),
    "table header holds prices": table("|" + each_plan("<h4>{name}</h4><p>{price}</p>|")[:-1], "Seats|1|5|50"),
    "table rows": table("Plan|Seats|Price per month", "Otter|1|$0", "Heron|5|$12", "Walrus|50|Contact us"),
    "rows of boxes": f"<div><div></div>{each_plan('<div>{name}</div>')}</div>"
    f"<div><div>Price</div>{each_plan('<div>{price}</div>')}</div>",
    "flat grid": f"<div>{each_plan('<div><h3>{name}</h3></div>')}{each_plan('<div>{price}</div>')}</div>",
    "two rows": cards(FREE, card("Heron", "<p>$12/month</p>")) + cards(card("Walrus", "<p>Contact us</p>")),
    "repeated for small screens": 2 * cards(*(card(name, f"<p>{price}</p>") for name, price in OFFERS)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(layout):
    assert read(page(LAYOUTS[layout])) == THREE


BESIDE = {
    "add-ons": "<h2>Add-ons</h2>" + cards(card("Backups", "<p>$5/month</p>"), card("Audit", "<p>$9/month</p>")),
    "rivals": "<h2>Us vs. them</h2>" + table("Tool|Price", "Badger|$40/month", "Marmot|$55/month"),
    "usage rates": "<h2>Models</h2>" + cards(card("Small", "<p>$1 / MTok</p>"), card("Large", "<p>$15 / MTok</p>")),
    "figures": "<div><div><b>$4,000</b><p>Saved yearly</p></div><div><b>$2M</b><p>Raised</p></div></div>",
    "questions": "<h2>FAQ</h2><h3>What does a domain cost?</h3><p>A custom domain costs $8 a month.</p>",
    "call to action": '<div><h3>Still have questions</h3><p>We answer fast.</p><a href="/c">Contact us</a></div>',
    "stale JSON-LD": '<script type="application/ld+json">{"@type": "Offer", "name": "Heron", "price": "9"}</script>',
}


@pytest.mark.parametrize("section", BESIDE)
def test_other_amounts_are_not_plans(section):
    assert read(page(LAYOUTS["cards"] + f"<section>{BESIDE[section]}</section>")) == THREE


def test_add_ons_inside_a_card_are_not_plans():
    extras = "<ul><li><b>Backups</b> $5/month</li><li><b>Audit</b> $9/month</li></ul>"
    html = page(
        cards(card("Heron", "<p>$30/month</p>", LIST + extras), card("Crane", "<p>$60/month</p>", LIST + extras))
    )
    assert read(html) == "Heron: 30 USD month; Crane: 60 USD month"


def test_banner_for_large_customers():
    banner = '<section><h2>Enterprise</h2><p>Audit logs and an SLA.</p><a href="/s">Talk to sales</a></section>'
    assert read(page(LAYOUTS["cards"] + banner)) == THREE + "; Enterprise: contact"


SALES = '<a href="/s">Talk to sales</a>'
APART = {
    f"<h2>Enterprise</h2><p>Audit logs.</p>{SALES}<h2>FAQ</h2>": "; Enterprise: contact",
    f"<div><h3>Looking for an Enterprise plan?</h3>{SALES}</div>": "; Enterprise: contact",
    f"<div><b>Need Enterprise?</b><p>Larger firms get an SLA, so {SALES} about it.</p></div>": "; Enterprise: contact",
    table(*["Boards|1|2"] * 40) + f"<div><h3>Enterprise</h3><p>An SLA.</p>{SALES}</div>": "; Enterprise: contact",
    f"<div><h2>Dedicated</h2>{LIST}{SALES}</div>": "; Dedicated: contact",
    "<h2>Free plan</h2><p>Three boards, for one person.</p>": "; Free plan: free",
    "<h2>Open Source</h2><p>Run it on your own hardware, free of charge.</p>": "; Open Source: free",
    "<h2>OEM</h2><p>To ship it in your own toolkit, email us for a quote.</p>": "; OEM: contact",
    f"<h2>Walrus</h2>{LIST}<p>Price on request</p>": "; Walrus: contact",
    "<h2>API</h2><p>$0.01 per request</p>": "; API: usage",
    f"<h2>Our story</h2>{LIST}{SALES}": "",
    f"<h2>Training services</h2>{LIST}<p>Price on request</p>": "",
    f"<div><h2>Enterprise-grade security</h2><p>We are audited.</p>{SALES}</div>": "",
    f"<h2>FAQ</h2><h3>What about Enterprise?</h3><p>Not yet.</p>{SALES}": "",
    "<div><h3>Enterprise</h3>" + '<a href="/a">Stories</a>' * 4 + "<p>Made in Leeds</p></div>": "",
}


@pytest.mark.parametrize("section", APART)
def test_plan_set_apart_from_the_cards(section):
    assert read(page(two_plans("$8/mo", "$20/mo") + section)) == (
        f"Heron: 8 USD month; Crane: 20 USD month{APART[section]}"
    )


def test_section_on_the_free_plan_is_no_second_free_plan():
    assert read(page(LAYOUTS["cards"] + "<h2>Free plan</h2><p>Three boards, for one person.</p>")) == THREE


def test_editions_that_name_no_cost():
    editions = cards(card("Community", "", LIST + '<a href="/d">Download</a>'), card("Enterprise", ""))
    assert read(page(editions)) == "Community: free; Enterprise: contact"


def test_quoted_plans_with_unusual_names_need_lists_of_features():
    assert read(page(cards(card("Heron", "", LIST + SALES), card("Crane", "", LIST + SALES)))) == (
        "Heron: contact; Crane: contact"
    )
    offices = "<p>Open daily</p><p>Third floor</p>" + SALES
    assert read(page(cards(card("Leeds", "", offices), card("Lyon", "", offices)))) == ""


def test_second_set_of_plans_without_buttons():
    editions = f"<div><h4>Community</h4><p>Free</p>{LIST}</div><div><h4>Enterprise</h4><p>On request</p>{LIST}</div>"
    found = read(page(f"{two_plans('$8/mo', '$20/mo')}<h2>On your server</h2><div>{editions}</div>"))
    assert found.endswith("Community: free; Enterprise: contact")


def test_a_set_of_cards_for_each_billing_term():
    html = f"<h2>Monthly plans</h2>{two_plans('$10/mo', '$20/mo')}<h2>Annual plans</h2>{two_plans('$8/mo', '$16/mo')}"
    assert read(page(html)).startswith("Heron: 10 USD month monthly, 8 USD month annual;")


def test_name_spelt_with_and_without_a_space_is_one_plan():
    html = two_plans("$8/mo", "$20/mo").replace("Crane", "Scale Up") + table("|Heron|ScaleUp", "Price|$8/mo|$20/mo")
    assert read(page(html)) == "Heron: 8 USD month; Scale Up: 20 USD month"


def test_lone_price_in_a_table_stays_in_its_column():
    assert read(page(table("|Otter|Heron", "Users|5|50", "Price|–|$10/month"))) == "Heron: 10 USD month"


def test_section_whose_title_names_a_price_is_not_a_plan():
    example = "<section><h2>Send an invoice</h2><p>$1,000</p>" + LIST + "</section>"
    assert read(page(f"<section><h2>Plans from $12/month</h2>{LAYOUTS['cards']}</section>{example}")) == THREE


def test_only_plan():
    assert read(page("<h1>Pricing</h1>" + card("Heron", "<p>$12/month</p>"))) == "Heron: 12 USD month"


def test_plans_with_no_amounts():
    html = page(cards(card("Community", "<p>Free</p>"), card("Business", "<p>Contact sales</p>")))
    assert read(html) == "Community: free; Business: contact"


def test_zeros_that_a_script_would_replace_are_not_free_plans():
    assert read(page(cards(card("Heron", "<p>$0/month</p>"), card("Crane", "<p>$0/month</p>")))) == ""


@pytest.mark.parametrize(
    "body",
    [
        "<h1>Privacy</h1><p>Our liability is limited to $100 per year.</p>",
        "<h1>What an audit costs</h1><h2>Gap review</h2><p>Expect $2,000 to $3,000.</p><h2>Full audit"
        "</h2><p>$9,000</p>",
        "<h1>Carrier fees rise</h1>" + table("Class|Old|New", "SMS|$0.002|$0.003", "MMS|$0.004|$0.008"),
        "<h1>Our story</h1><div><div><h3>Seed</h3><p>$2 million</p></div><div><h3>Series A</h3><p>$9M</p></div></div>",
    ],
)
def test_pages_with_money_and_no_plans(body):
    assert read(page(body, title="Acme")) == ""


@pytest.mark.parametrize(
    ("above", "billing"),
    [
        (SWITCH.format(' class="active"', ""), " monthly"),
        (SWITCH.format("", ' aria-selected="true"'), " annual"),
        (SWITCH.format("", ""), ""),
        ('<div><span>Monthly</span><input type="checkbox" checked><span>Annual</span></div>', " annual"),
        ('<label><input type="checkbox"> Annual billing</label>', " monthly"),
        ("<p>All plans are billed annually.</p>", " annual"),
        ("<p>Save 20% when billed annually.</p>", ""),
        ('<div><button>Monthly</button><button class="active">Save 20% with annual</button></div>', " annual"),
        ('<div><b>Monthly</b><button role="switch" data-state="checked"></button><b>Yearly</b></div>', " annual"),
        ("<p>Billed annually, no hidden fees</p>", " annual"),
        ("<p>* Billed annually, or 20% more if billed monthly</p>", " annual"),
        ("<p>Prices shown reflect a 20% discount for annual billing.</p>", " annual"),
        ("<p>No annual contract</p>", ""),
        ("<h2>Annual plans</h2>", " annual"),
        ('<div><a>1 month</a><a class="active">12 months</a></div>', " annual"),
        ("<p>Simple per-user pricing.</p>", " seat"),
        ("<p>We charge per active user.</p>", " seat"),
        ("<p>Prices in USD, excluding VAT, per user per month.</p>", " seat"),
        ("<p>We charge per project, not per user.</p>", ""),
        ("<p>Other tools are priced per seat.</p>", ""),
        ("<p>Per-seat pricing punishes growth.</p>", ""),
        ("<p>All plans include 10 GB per user.</p>", ""),
        ("<p>* je Nutzer und Monat bei jährlicher Zahlung</p>", " annual seat"),
        ('<div><b class="text-zinc-400">Monthly</b><b class="text-zinc-900">Yearly</b></div>', " annual"),
        ('<div><b style="background:#111">Monthly</b><b style="background:none">Yearly</b></div>', " monthly"),
        ('<div x-data="{ annual: false }"><b>Monthly</b><b>Yearly</b></div>', " monthly"),
        ("""<div x-data="{ term: 'yearly' }"><b>Monthly</b><b>Yearly</b></div>""", " annual"),
        ("<p>All plans are billed monthly and you can cancel at any time.</p>", " monthly"),
        ("<p>Get a student license</p>", ""),
        ("<p>† For each user on your account.</p>", " seat"),
        ("<p>No, both prices are per user.</p>", " seat"),
        ("<p>Precios en euros por usuario</p>", " seat"),
        ("<p>You see prices with annual billing.</p><a>Switch to monthly billing</a>", " annual"),
        ('<label><input type="checkbox"> Show annual prices</label>', " monthly"),
        ("<select><option>Paid monthly</option><option selected>Paid annually</option></select>", " annual"),
    ],
)
def test_terms_of_the_whole_page(above, billing):
    assert (
        read(page(above + two_plans("$8/mo", "$20/mo"))) == f"Heron: 8 USD month{billing}; Crane: 20 USD month{billing}"
    )


def test_hidden_pane_gives_a_second_term_and_its_struck_price_is_no_sale():
    html = page(
        SWITCH.format("", "") + two_plans("$10/mo", "$20/mo") + two_plans("<s>$10</s> $8/mo", "<s>$20</s> $16/mo")
    )
    assert read(html) == (
        "Heron: 10 USD month monthly, 8 USD month annual; Crane: 20 USD month monthly, 16 USD month annual"
    )


def test_clicked_switch_gives_two_terms_of_one_plan():
    states = [two_plans("$25/mo", "$50/mo"), two_plans("$21/mo, $250 billed yearly", "$42/mo, $500 billed yearly")]
    heron = merge_states(read_plans(read_page(page(state))) for state in states)[:1]
    assert brief(heron) == "Heron: 25 USD month monthly, 21 USD month annual, 250 USD year annual"


def test_notes_on_currency_and_unit():
    html = page(two_plans("$8", "$20") + "<p>All prices are per user per month.</p><p>Prices are in AUD.</p>")
    assert read(html) == "Heron: 8 AUD month seat; Crane: 20 AUD month seat"


def test_note_on_seats_leaves_a_flat_plan_beside_a_seat_plan_alone():
    html = page(two_plans("$80/mo", "$20/user/mo") + "<p>We charge per active user.</p>")
    assert read(html) == "Heron: 80 USD month; Crane: 20 USD month seat"


@pytest.mark.parametrize(
    ("note", "period"), [("Pay once, keep it.", "once"), ("*Fees are per year", "year annual"), ("Thanks!", "other")]
)
def test_note_gives_bare_amounts_their_period(note, period):
    assert read(page(two_plans("$80", "$200") + f"<p>{note}</p>")) == f"Heron: 80 USD {period}; Crane: 200 USD {period}"


def test_billing_terms_in_table_columns():
    html = page(table("Plan|Monthly|Yearly", "Heron|$10|$100", "Crane|$20|$200"))
    assert (
        read(html)
        == "Heron: 10 USD month monthly, 100 USD year annual; Crane: 20 USD month monthly, 200 USD year annual"
    )


def test_billing_terms_in_table_rows():
    html = page(table("|Heron|Crane", "Billed monthly|$10/mo|$20/mo", "Billed annually|$8/mo|$16/mo"))
    assert (
        read(html)
        == "Heron: 10 USD month monthly, 8 USD month annual; Crane: 20 USD month monthly, 16 USD month annual"
    )


def test_seats_trial_and_receipts():
    rest = "<ul><li>Minimum 3 users</li><li>Up to 50 users</li></ul><a href='/t'>Start 14-day free trial</a>"
    html = read_page(page(cards(FREE, card("Heron", "<p>1 099,00 €</p><p>par an</p>", rest)), "fr"))
    heron = read_plans(html)[1]
    assert (heron.min_seats, heron.max_seats, heron.trial_days) == (3, 50, 14)
    assert (heron.prices[0].raw, heron.prices[0].quote) == ("1 099,00 €", "1 099,00 €\npar an")
    assert html.quote(heron.lines) == heron.quote == "Heron"


def features(html: str) -> dict[str, dict[str, str]]:
    plans = read_plans(read_page(html))
    return {plan.name: {each.name: each.limit or each.support for each in plan.features} for plan in plans}


def test_listed_features_and_everything_in():
    otter = "<ul><li>Up to 10 users</li><li>✓ Export</li><li><s>SSO</s></li></ul>"
    heron = "<p>Everything in Otter, plus:</p><ul><li>Unlimited users and guests</li><li>Timeline <i>NEW</i></li></ul>"
    found = features(page(cards(card("Otter", "<p>$0</p>", otter), card("Heron", "<p>$9/mo</p>", heron))))
    assert found["Otter"] == {"Up to 10 users": "Up to 10", "Export": "yes", "SSO": "no"}
    assert found["Heron"] == {"Export": "yes", "Unlimited users and guests": "Unlimited", "Timeline": "yes"}


@pytest.mark.parametrize("tags", [{}, {"table": "section", "tr": "div", "td": "div"}])
def test_comparison_table_never_reads_an_unlabelled_icon_as_no(tags):
    tick, cross, blank = '<svg aria-label="Included"></svg>', '<img alt="Not included">', "<svg></svg>"
    grid = table("Feature|Heron|Crane", f"SSO|{cross}|{tick}", f"Audit log|{blank}|{blank}", "Storage|5 GB|—")
    grid = re.sub(r"(?<=[</])\w+(?=>)", lambda tag: tags.get(tag[0], tag[0]), grid)
    found = features(page(two_plans("$8/mo", "$20/mo") + grid))
    assert [found["Heron"][name] for name in ("SSO", "Audit log", "Storage")] == ["no", "unknown", "5 GB"]
    assert [found["Crane"][name] for name in ("SSO", "Audit log", "Storage")] == ["yes", "unknown", "no"]
    assert "SOC 2" not in found["Heron"]


def test_two_unlabelled_pictures_in_a_list_are_unknown():
    items = '<ul><li><svg><path d="M1"/></svg>Export</li><li><svg><path d="M2"/></svg>SSO</li></ul>'
    found = features(page(cards(FREE, card("Heron", "<p>$9/mo</p>", items))))
    assert found["Heron"] == {"Export": "unknown", "SSO": "unknown"}


@settings(max_examples=120, derandomize=True, deadline=None)
@given(
    layout=st.sampled_from(sorted(LAYOUTS)),
    space=st.sampled_from(["", " ", "\n\t  ", "\r\n"]),
    inner=st.sampled_from([" ", "\xa0", "\n  ", "\u202f"]),
    wrappers=st.integers(0, 3),
    prefix=st.text("abxyz-_", max_size=6),
    encoding=st.sampled_from(["utf-8", "utf-16", "windows-1252", "shift_jis"]),
)
def test_markup_that_changes_no_meaning_changes_no_plan(layout, space, inner, wrappers, prefix, encoding):
    body = LAYOUTS[layout].replace("Contact us", f"Contact{inner}us").replace("$12/", f"${inner}12{inner}/")
    body = re.sub(r'class="(\w+)"', rf'class="{prefix}\1x"', body).replace("><", f">{space}<")
    body = re.sub(
        r"<(h3|ul)>.*?</\1>", lambda found: "<div>" * wrappers + found[0] + "</div>" * wrappers, body, flags=re.S
    )
    html = page(body).replace("<head>", f'<head><meta charset="{encoding}">')
    assert read(html.encode(encoding, "xmlcharrefreplace")) == THREE

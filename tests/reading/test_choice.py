"""Which cards are plans, and the weights that decide it. Every page here is made up."""

import gc
import random
import re

import pytest

from benchmarks import weights as fitting
from intel.errors import InputError
from intel.reading import evidence
from intel.reading.cards import Survey
from intel.reading.page import read_page
from intel.reading.selection import Choice
from intel.reading.vocabulary import anywhere
from tests.reading.made_up import LIST, card, cards, page, read, table, two_plans

BUY, SALES = '<a href="/go">Get started</a>', '<a href="/contact">Contact us</a>'
PLANS, TWO = two_plans("$8/mo", "$20/mo"), "Heron: 8 USD month; Crane: 20 USD month"
FAR = "<h2>Features</h2>" + "<p>One more thing that it does very well indeed.</p>" * 40


def section(title: str, rest: str, tag: str = "h2") -> str:
    return f"<section><{tag}>{title}</{tag}>{rest}</section>"


BESIDE = {
    "extra": (section("Extra storage", f"<p>$5/month</p>{LIST}{BUY}", "h3"), ""),
    "service": (section("Priority support", f"<p>$99/month</p>{LIST}{BUY}", "h3"), ""),
    "feature for large firms": (section("Enterprise security", f"<p>SSO and audit logs.</p>{SALES}"), ""),
    "discount": (section("Nonprofits", f"<p>We give 30% off.</p>{SALES}"), ""),
    "add-ons in the plans' template": (cards(*(card(f"{name} add-on", "<p>$90/mo</p>") for name in "AB")), ""),
    "small cards under a title": (
        "<h2>Do more</h2>" + cards(*(card(name, "<p>$30/mo</p>", BUY) for name in ("Fixed IP", "White label"))),
        "",
    ),
    "for life": (section("Lifetime Deal", f"<p>$299 one-time</p>{BUY}"), "; Lifetime Deal: 299 USD once"),
    "far below": (FAR + section("Self-hosted", "<p>Free and open source.</p>"), "; Self-hosted: free"),
    "table with badges": (table("|Heron|Most liked Crane", "Price|$8/mo|$20/mo", "Boards|1|2"), ""),
}


@pytest.mark.parametrize("name", BESIDE)
def test_what_stands_beside_the_plans(name):
    html, added = BESIDE[name]
    assert read(page(PLANS + html)) == TWO + added


def test_sections_that_hold_a_price_are_not_cards():
    story = "<p>It takes a while to explain, and we are glad to.</p>" * 8
    sections = (
        section("Why we built it", f"{story}<h3>The old way</h3><p>$589/mo</p><h3>Our way</h3>"),
        section("Questions", f"<h3>What does it cost?</h3>{story}<p>$8/mo</p>"),
    )
    assert read(page(f"<main>{''.join(sections)}</main>{PLANS}")) == TWO


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Pricing", "<div><div><h3>Chargebacks</h3><p>$15</p></div><div><h3>Wires</h3><p>$25</p></div></div>"),
        ("Acme merch", cards(card("Cap", "<p>$15</p>"), card("Shirt", "<p>$25</p>"), card("Hoodie", "<p>$55</p>"))),
        ("Heron vs Crane: pricing", PLANS),
    ],
)
def test_priced_things_that_are_not_our_plans(title, body):
    assert read(page(body, title=title)) == ""


def test_add_ons_straight_below_the_only_plan():
    extras = section("Add-ons", card("Storage", "<p>$5/mo</p>", ""))
    assert read(page(card("Heron", "<p>$8/mo</p>") + extras)) == "Heron: 8 USD month"


def test_feature_that_is_free_does_not_make_its_plan_free():
    soon = card("Walrus", "<p>Coming soon</p>", "<ul><li>Free guests</li></ul>")
    assert read(page(cards(card("Heron", "<p>$8/mo</p>"), card("Crane", "<p>$20/mo</p>"), soon))) == TWO


def test_name_inside_a_longer_word_is_its_own_plan():
    html = cards(card("Freelancer", "<p>$8/mo</p>"), card("Crane", "<p>$20/mo</p>"))
    assert read(page(html + section("Free", f"<p>Free forever</p>{LIST}{BUY}", "h3"))).endswith("; Free: free")


def test_of_two_titles_the_name_is_the_one_that_comes_again():
    def plan(name, title, rest):
        return f"<div><div class='a'>{name}</div><div class='title'>{title}</div>{rest}<a>Choose {name}</a></div>"

    html = plan("Heron", "Lone Seller", f"<p>$8/mo</p>{LIST}") + plan("Crane", "Big Brand", f"<p>$20/mo</p>{LIST}")
    assert read(page(f"<div>{html}</div>")) == TWO


def test_kinds_of_seat_are_not_plans():
    seats = "<div><div><p>Standard seat</p><b>${}/mo</b></div><div><p>Premium seat</p><b>$90/mo</b></div></div>"
    assert read(page(cards(card("Heron", seats.format(8)), card("Crane", seats.format(20))))) == TWO


def test_editions_under_one_offer_of_a_quote():
    editions = "".join(f"<h3>{name} Edition</h3><p>For those who need it.</p>" for name in ("Heron", "Crane"))
    offer = "<h2>Next</h2><p>Contact us for more information on pricing.</p>"
    assert read(page(editions + offer)) == "Heron Edition: contact; Crane Edition: contact"
    assert read(page(editions)) == ""


def test_every_weight_has_its_sign():
    pages = (PLANS + two_plans("$6/mo", "$15/mo") + BESIDE["for life"][0], card("Heron", "<p>$8/mo</p>"))
    seen = {table: set() for table in evidence.weights()}
    for html in pages:
        for case in Choice(Survey(read_page(page(html)))).cases:
            for name, signs in case.signs.items():
                seen[name] |= signs.keys()
    assert seen == {name: set(own) for name, own in evidence.weights().items()}


def test_fit_finds_the_sign_that_tells_and_keeps_the_others_on_their_side():
    chance = random.Random(1)
    samples = []
    for _ in range(400):
        is_plan = chance.random() < 0.5
        signs = {"card": 1, "button": is_plan == (chance.random() < 0.9), "list": is_plan != (chance.random() < 0.9)}
        samples.append(fitting.Sample({"lone": signs}, is_plan, 1))
    fitted = fitting.fit(samples, "lone")
    assert fitted["button"] > 3
    assert fitted["list"] == fitting.LEAST


def test_gathered_alternatives_match_what_the_plain_ones_do():
    chance = random.Random(1)
    atoms = ["a", "b", "c", "a?", "b+", r"\d", r"\|", "[a|(]", "(?:a|c)", "c{2}", " "]
    for _ in range(300):
        template = "|".join("".join(chance.choices(atoms, k=chance.randint(1, 3))) for _ in range(5))
        for text in ("".join(chance.choices("abc1|( ", k=chance.randint(1, 4))) for _ in range(30)):
            assert bool(anywhere(template).fullmatch(text)) == bool(re.fullmatch(template, text)), template


def test_garbage_is_collected_again_after_a_page_is_refused():
    with pytest.raises(InputError):
        read_page("no markup")
    assert gc.isenabled()

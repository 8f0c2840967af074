"""What a model is shown of a pricing page."""

import pytest

from intel.reading.excerpt import pricing_excerpt
from intel.reading.page import read_page
from tests.reading.made_up import page, two_plans


def shown(body):
    return [line.text for line in pricing_excerpt(read_page(page(body)).body)]


def test_each_plan_keeps_its_name_and_terms_and_a_feature_is_shown_once():
    terms = "</p><p>per user</p><p>billed yearly</p><p>For crews</p><p>and for fleets"
    lines = shown(two_plans(f"$8{terms}", f"$20{terms}"))
    assert [lines.count(text) for text in ("Heron", "Crane", "billed yearly", "Email support")] == [1, 1, 2, 1]


@pytest.mark.parametrize(
    ("sentence", "kept"),
    [
        ("If you run one small shop you will pay $12 a month.", True),
        ("All of our plans, large and small, are billed annually.", True),
        ("Every new account begins with a 14-day trial of it all.", True),
        ("Larger firms should talk to us about what they need.", True),
        ("We have been audited under SOC 2 since our second year.", True),
        ("Your boards also stay in step with Slack, in both directions.", True),
        ("Drag a card to move it, and drop it wherever you like.", False),
        ("Which browsers work?", False),
    ],
)
def test_running_text_is_shown_only_if_the_model_is_asked_about_it(sentence, kept):
    assert (sentence in shown(f"<p>{sentence}</p>")) == kept

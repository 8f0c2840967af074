"""Chooses the cards that are the company's plans, and not its add-ons, its rivals' prices or its figures."""

from itertools import islice

from intel.reading.cards import Card, Survey, is_headline, says_contact
from intel.reading.editions import table_editions
from intel.reading.groups import MAX_CARDS, Group, find_groups
from intel.reading.layout import Line
from intel.reading.lone_cards import only_plans, with_others
from intel.reading.names import Name, same_template
from intel.reading.offers import Offer
from intel.reading.page import Page
from intel.reading.sidelines import are_rivals, is_add_on, is_menu, is_sideline, title_words
from intel.reading.vocabulary import words

PASS_SCORE = 4
MAX_UNPRICED_LINES = 25
"""How far below a usual name its offer of a quote may stand, in a second set of plans."""


def find_cards(survey: Survey) -> list[Card]:
    """The main set comes first. A plan has several cards when panes or a table repeat it."""
    anchors = [offer.amount.box for offer in survey.headlines]
    about_pricing = _is_about_pricing(survey.page)
    groups = find_groups(survey, anchors)
    taken = {line for group in groups for card in group.cards for line in card.lines}
    if about_pricing:
        groups = sorted([*groups, *_unpriced_groups(survey, taken)], key=lambda group: group.start)
    groups = [Group(cards) for group in groups if (cards := [card for card in group.cards if not is_add_on(card)])]
    groups = [group for group in groups if about_pricing or _speaks_for_itself(group)]
    title = title_words(survey.page)
    groups = [group for group in groups if not are_rivals(group.cards, title)]
    scores = {group: _score(group) + 2 * about_pricing for group in groups if not is_sideline(survey, group.start)}
    bar = max(max(scores.values(), default=0) - 1.5, PASS_SCORE)
    main = next((group for group, score in scores.items() if score >= bar or _is_price_list(group, fewest=3)), None)
    if main:
        others = [group for group, score in scores.items() if group is not main and _belongs_with(group, main, score)]
        cards = [card for group in (main, *others) for card in group.cards]
        cards = with_others(survey, cards, taken.union(*(card.lines for card in cards)))
    else:
        sidelines = {line for group in groups if group not in scores for card in group.cards for line in card.lines}
        cards = only_plans(survey, sidelines, about_pricing=about_pricing)
    if about_pricing and not any(card.lead for card in cards) and _promote_sentences(survey):
        return find_cards(survey)
    return cards + table_editions(survey, cards, taken) if about_pricing else cards


def _promote_sentences(survey: Survey) -> bool:
    """Where no card has a price, take for prices the amounts that sentences give under two or more like titles."""
    page, titled = survey.page, dict[Name, Offer]()
    if words("{rivals}|explained|guide|review").search(page.title.lower()):
        return False
    for offer in survey.offers:
        line = offer.amount.line
        if line.number == 1 or offer.terms.period in (None, "other") or offer.aside or offer.former or line.chrome:
            continue
        name = survey.name_on(title := page.lines[line.number - 2])
        if name and name.text == title.text.strip("¶# ") and name.score >= 1:
            titled.setdefault(name, offer)
    alike = {name: offer for name, offer in titled.items() if name.looks_like(next(iter(titled)))}
    several = len({name.text for name in alike}) > 1
    fresh = [offer for offer in alike.values() if several and not is_headline(offer)]
    for offer in fresh:
        offer.prose, offer.other_words = False, 1
    survey.headlines = list(filter(is_headline, survey.offers))
    return bool(fresh)


def _unpriced_groups(survey: Survey, taken: set[Line]) -> list[Group]:
    """Sets of plans that show no amount. With so little to go on, they need a usual name or lists of features."""
    short = [line for line in survey.page.lines if len(line.text) < 40 and not line.chrome and line not in taken]
    if taken:
        usual = (line.number for line in short if words("{tier}").search(line.lower) and survey.name_on(line))
        reach = {number + step for number in usual for step in range(MAX_UNPRICED_LINES)}
        short = [line for line in short if line.number in reach]
    lines = (line for line in short if len(line.text) < 20 or line.clickable)
    sign = words("{demo}|enterprise(?: plan| edition)?$")
    anchors = (line.box for line in lines if says_contact(line) or sign.match(line.lower))
    groups = find_groups(survey, list(islice(anchors, MAX_CARDS)))
    groups = [group for group in groups if all(taken.isdisjoint(card.lines) for card in group.cards)]
    groups = [group for group in groups if not any(is_menu(card.lines) for card in group.cards)]
    return [
        group
        for group in groups
        if _share_tiers(group) or (not taken and all(card.has_list or len(card.lines) > 4 for card in group.cards))
    ]


def _is_about_pricing(page: Page) -> bool:
    headings = [line.text for line in page.lines if line.heading in (1, 2) and len(line.text) < 60]
    headings = [text for text in headings if not words("{questions}").search(text.lower())]
    types = [str(item.get("@type")) for item in page.json_ld] if len(page.title) > 60 else []
    if any("Article" in each or "Posting" in each for each in types) and page.published:
        return False
    if words("(?!cost|fee|rate){pricing}").search(" ".join([page.title, page.url, *headings[:40]]).lower()):
        return True
    if words("buy|purchase|order|acheter|comprar|kaufen").search(page.title[:30].lower()):
        # A shop is called so too.
        return any(
            words(r"li[cz]en[sczç]\w+|software|download|herunterladen").search(line.lower) for line in page.lines
        )
    labels = (line for line in page.body if len(line.text) < 30 and not line.clickable)
    return any(
        words(r"(?:our |simple )?(?:plans (?:and|&) )?pricing(?: plans?)?").fullmatch(line.lower) for line in labels
    )


def _speaks_for_itself(group: Group) -> bool:
    """On a page of another subject, amounts under headings are as likely figures or pictures of the product."""
    built_as_plans = all(card.has_button and card.has_list for card in group.cards)
    return bool(built_as_plans or _share_periodic(group) or _share_tiers(group))


def _is_price_list(group: Group, fewest: int) -> bool:
    """Whether each card has a price, a period and a button. Such a set needs no usual names."""
    on_sale = all(card.lead and card.lead.amount.value and card.has_button for card in group.cards)
    return on_sale and len(group.cards) >= fewest and _share_periodic(group) == 1


def _share_periodic(group: Group) -> float:
    leads = [
        next((offer for offer in card.offers if is_headline(offer) and not offer.amount.box.hint), lead)
        for card in group.cards
        if (lead := card.lead) and lead.amount.value
    ]
    return sum(
        lead.terms.period in ("month", "year", "once") or lead.terms.billing != "unknown" for lead in leads
    ) / max(len(leads), 1)


def _share_tiers(group: Group) -> float:
    return sum(card.name.usual for card in group.cards) / len(group.cards)


def _score(group: Group) -> float:
    """How much a set of cards looks like plans: periods, usual names, lists, buttons, a free or a quoted tier."""
    cards = group.cards
    leads = [lead for card in cards if (lead := card.lead)]
    periodic = _share_periodic(group)
    tiers = _share_tiers(group)
    rich = sum(len(card.lines) >= 4 or card.column for card in cards) / len(cards)
    buttons = sum(card.has_button for card in cards) / len(cards)
    amounts = {lead.amount.value for lead in leads}
    if not tiers and (amounts == {0} or (len(amounts) == 1 and len(leads) > 3)):
        return 0
    rates = sum(lead.metered for lead in leads) / len(cards)
    if leads and not (tiers or buttons) and all(lead.metered for lead in leads):
        return 0
    ladder = any(not card.lead or not card.lead.amount.value for card in cards)
    return (
        ladder
        + 2 * periodic
        + 2.5 * min(1, 2 * tiers)
        + 1.5 * rich
        + 1.5 * buttons
        - rates
        - 2 * (not leads)
        - (len(cards) > 8)
    )


def _belongs_with(group: Group, main: Group, score: float) -> bool:
    """Whether it repeats the main plans, is cut from their template, or is a second product's full set."""
    if len(group.names & main.names) * 2 >= len(group.names):
        return True
    if _share_periodic(main) > 0.5 and not _share_periodic(group) and any(card.lead for card in group.cards):
        return False
    rich = sum(len(card.lines) for card in group.cards) >= 4 * len(group.cards)
    gap = min(abs(one.start - other.cards[-1].lines[-1].number) for one, other in ((group, main), (main, group)))
    one, other = group.cards[0], main.cards[0]
    if one.is_twin_of(other) or (gap == 1 and same_template(one.name.box, other.name.box)):
        return score >= PASS_SCORE and (rich or len(main.cards[0].lines) < 4)
    tiers, buttons = _share_tiers(group), all(card.has_button for card in group.cards)
    if not any(card.lead for card in group.cards):
        return rich and tiers >= (0.5 if buttons else 1)
    return rich and buttons and (score >= 8 or tiers == 1 or _is_price_list(group, fewest=2))

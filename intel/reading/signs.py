"""What speaks for and against a card's being a plan. weights.toml says how much each sign counts."""

import re
from itertools import pairwise

from intel.reading.cards import Card, Survey, is_headline
from intel.reading.kinds import cost_line, states_cost_plainly, unpriced_kind
from intel.reading.sidelines import is_menu
from intel.reading.vocabulary import count_words, words

Signs = dict[str, float]
PLAN_CLASS = re.compile("pric|plan|tier|pack", re.I)
NEAR_LINES, FAR_LINES = 3, 30


def _card_signs(card: Card) -> Signs:
    name, lead = card.name, card.lead
    return {
        "card": 1,
        "name_score": name.score,
        "usual_name": _has_usual_name(card),
        "term_name": name.weak,
        "name_is_line": len(name.line.text) - len(name.text) < 3,
        "button": card.has_button,
        "list": card.has_list,
        "headings": min(sum([line.heading > 0 for line in card.lines]), 6),
        "huge_amount": bool(lead and lead.amount.value > 5000 and not lead.terms.period and lead.amount.sign in "$€£"),
    }


def member_signs(survey: Survey, cards: list[Card]) -> list[Signs]:
    """For each card of a set: its own signs, and those of the set."""
    costs = [cost_line(card) for card in cards]
    shared = _set_signs(survey, cards)
    pairs = list(zip(cards, costs, strict=True))
    steps = [
        0 if card.column or not cost else min(abs(cost.number - card.name.line.number), 12) for card, cost in pairs
    ]
    shared["uneven_layout"] = max(steps) - min(steps)
    return [
        _card_signs(card)
        | shared
        | {
            "long_name": min(max(count_words(card.name.text) - 2, 0), 3),
            "fee_name": not card.name.usual and bool(words("{extras}|fees?").search(card.name.lower)),
            "plan_class": bool(PLAN_CLASS.search(f"{card.boxes[0].classes} {card.name.box.classes}")),
            "period": card.is_subscription,
            "cost_stands_out": bool(cost and len(cost.text) < 35),
            "menu": is_menu(card.lines),
        }
        for card, cost in pairs
    ]


def _set_signs(survey: Survey, cards: list[Card]) -> Signs:
    leads = [lead for card in cards if (lead := card.lead)]
    amounts, sizes = [lead.amount.value for lead in leads], [len(card.lines) for card in cards]
    shown = sum([is_headline(offer) for card in cards for offer in card.offers])
    return {
        "usual_names": sum([_has_usual_name(card) for card in cards]) / len(cards),
        "buttons": sum([card.has_button for card in cards]) / len(cards),
        "thin_cards": sum([len(card.lines) < 4 and not card.column for card in cards]) / len(cards),
        "fills_pricing_page": survey.about_pricing * min(shown / max(len(survey.headlines), 1), 1),
        "first_price": bool(leads) and leads[0] is survey.headlines[0],
        "no_amounts": not leads,
        "ascending": len(amounts) > 1 and all(one < other for one, other in pairwise(amounts)),
        "one_amount": len(amounts) > 1 and len(set(amounts)) == 1,
        "pair": len(cards) == 2,
        "even_length": min(sizes) / max(sizes),
    }


def rank_signs(cards: list[Card], likeliest: list[Card], behind: float) -> Signs:
    """For a set beside the likeliest one, which is ahead of it by `behind`."""
    if cards is likeliest:
        return {"likeliest": 1}
    names, amounts = {card.name.key for card in likeliest}, _amounts(likeliest) - {0}
    renamed = [card for card in cards if card.name.key not in names and _amounts([card]) & amounts]
    return {
        "behind": min(behind, 8),
        "same_names": sum([card.name.key in names for card in cards]) / len(cards),
        "renames": len(renamed) / len(cards),
        "twin": cards[0].is_twin_of(likeliest[0]),
        "near": min(_gap(cards[0], likeliest), _gap(cards[-1], likeliest)) <= NEAR_LINES,
    }


def lone_signs(survey: Survey, card: Card, plans: list[Card]) -> Signs:
    """For a card that does not repeat, beside the plans that were found before it."""
    lead, name, opening = card.lead, card.name, card.lines[:8]
    signs = _card_signs(card) | {
        "audience": bool(words("{audience}").search(name.lower)),
        "name_is_link": name.line.clickable,
        "question": any(line.text[-1] in "?？" for line in opening[:6]),
        "first_price": bool(lead) and lead is survey.headlines[0],
        "bare_amount": bool(lead and not lead.other_words),
        "amounts": min(len({offer.amount.value for offer in card.offers if is_headline(offer)}), 4),
        "no_amount": not lead,
        "plain_cost": not lead and any(map(states_cost_plainly, opening[1:])),
    }
    if not plans:
        return signs | {"alone": 1}
    model, kind, gap = plans[0], unpriced_kind(card), _gap(card, plans)
    known = bool(kind) and kind in map(unpriced_kind, plans)
    return signs | {
        "twin": card.is_built_like(model),
        "like_name": name.looks_like(model.name),
        "known_amount": bool(_amounts([card]) & _amounts(plans)),
        "known_kind": known,
        "new_kind": bool(kind) and not known and (signs["plain_cost"] or name.usual or bool(lead)),
        "near": gap <= NEAR_LINES,
        "far": gap > FAR_LINES,
    }


def _has_usual_name(card: Card) -> bool:
    return card.name.usual and " " not in card.name.key


def _amounts(cards: list[Card]) -> set[float]:
    return {lead.amount.value for card in cards if (lead := card.lead)}


def _gap(card: Card, others: list[Card]) -> int:
    first, last = card.lines[0].number, card.lines[-1].number
    return min([min(abs(first - each.lines[-1].number), abs(each.lines[0].number - last)) for each in others])

"""Chooses the cards that are the company's plans, and not its add-ons, its rivals' prices or its figures."""

from intel.reading.candidates import candidate_groups
from intel.reading.cards import Card, Survey, is_headline, known_names
from intel.reading.editions import table_editions
from intel.reading.evidence import Case, mean_odds, weigh_lone, weigh_sets
from intel.reading.groups import MAX_CARDS, Group
from intel.reading.kinds import unpriced_kind
from intel.reading.layout import Line
from intel.reading.lone_cards import is_named_apart, lone_cards, unnamed_plan
from intel.reading.names import Name
from intel.reading.offers import Offer
from intel.reading.sections import section_cards
from intel.reading.sidelines import are_extras, are_rivals, is_add_on, is_aside, is_sideline, title_words
from intel.reading.vocabulary import words

SET_ODDS = 0.7
"""About two to one, since a wrong price does more harm than a missing one."""
ONLY_SET_ODDS = -1
"""For subscriptions that hold every price of a pricing page."""
NAMED_ODDS = -1.5
"""For a lone card, named or built like a plan, with a price or kind that the others lack. Any other needs 0."""
MEMBER_SLACK = 1.2
"""How far below the bar a card may be when its set passes."""


class Choice:
    """The plans' cards, of which a plan has several when panes or a table repeat it."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.cards: list[Card] = []
        self.cases: list[Case] = []
        """The cards that were weighed and were still free, for fitting the weights."""
        self._taken: set[Line] = set()
        groups, title = candidate_groups(survey), title_words(survey.page)
        aside = {group for group in groups if are_rivals(group.cards, title) or is_sideline(survey, group.start)}
        self._choose_sets([group for group in groups if group not in aside])
        self._taken.update(line for group in aside for line in group.lines)
        # With no set chosen, one card of a set may yet be the only plan.
        grouped = {line for group in groups for line in group.lines} if self.cards else set[Line]()
        if not self.cards:
            self._choose_only(lone_cards(survey, [], self._taken))
        if self.cards:
            self._choose_beside(lone_cards(survey, self.cards, self._taken | grouped))
        if survey.about_pricing:
            self.cards = self.cards or unnamed_plan(survey)
            self._take(table_editions(survey, self.cards, self._taken | grouped))
        if survey.about_pricing or self.cards:
            self._choose_beside(section_cards(survey, self._taken))

    def _take(self, cards: list[Card]) -> None:
        self.cards += cards
        self._taken.update(line for card in cards for line in card.lines)

    def _choose_sets(self, groups: list[Group]) -> None:
        """Where one set lies inside another, the likelier stands."""
        sets = [cards for group in groups if (cards := [card for card in group.cards if not is_add_on(card)])]
        for weighed in weigh_sets(self.survey, sets):
            cases = [case for case in weighed if self._is_free(case.card)]
            self.cases += cases
            if not cases or are_extras([case.card for case in cases], self.cards[:MAX_CARDS]):
                continue
            only = cases[0].signs["repeated"]["fills_pricing_page"] == 1
            bar = ONLY_SET_ODDS if only and any(case.card.is_subscription for case in cases) else SET_ODDS
            if mean_odds(cases) > bar:
                self._take([case.card for case in cases if case.odds > bar - MEMBER_SLACK])
        self.cards.sort(key=lambda card: card.name.line.number)

    def _is_free(self, card: Card) -> bool:
        return self._taken.isdisjoint(card.lines) or (card.column and card.name.line not in self._taken)

    def _choose_only(self, cards: list[Card]) -> None:
        cases = [weigh_lone(self.survey, card, []) for card in cards if not is_aside(self.survey, card)]
        best = max(cases, key=lambda case: case.odds, default=None)
        if best and best.odds > 0:
            self.cases.append(best)
            self._take([best.card])
        else:
            self.cases += cases

    def _choose_beside(self, cards: list[Card]) -> None:
        """In turn, as each plan that is found changes what the next must add."""
        for card in cards:
            if not self._is_new(card) or is_aside(self.survey, card):
                continue
            case = weigh_lone(self.survey, card, self.cards)
            signs = case.signs["lone"]
            if signs.get("known_kind") and not signs["twin"] and unpriced_kind(card) == "free":
                continue  # It only tells more of the free plan.
            self.cases.append(case)
            adds = signs.get("new_kind") or (card.is_subscription and not signs.get("known_amount"))
            if case.odds > (NAMED_ODDS if adds and (signs.get("twin") or is_named_apart(card.name)) else 0):
                self._take([card])

    def _is_new(self, card: Card) -> bool:
        """With no price of its own, "Enterprise" repeats "Acme Enterprise"."""
        if card.name.line in self._taken or (card.lead and card.lead.amount.line in self._taken):
            return False
        key = card.name.key
        return not any(name == key or (not card.lead and name.endswith(f" {key}")) for name in known_names(self.cards))


def find_cards(survey: Survey) -> list[Card]:
    cards = Choice(survey).cards
    if survey.about_pricing and not any(card.lead for card in cards) and _promote_sentences(survey):
        return Choice(survey).cards
    return cards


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

"""Checks a model's plan against the lines that it cites. It needs no plan from the rules, but never overrules one."""

import re
from dataclasses import replace

from intel.reading.binding import binds, name_pattern
from intel.reading.cards import Card, is_headline, says_free
from intel.reading.defaults import Defaults
from intel.reading.features import MAX_FEATURES, list_feature
from intel.reading.kinds import quote_offer, stated_kind
from intel.reading.layout import Box, Line
from intel.reading.looks import CONTROL
from intel.reading.money import bare_amount
from intel.reading.names import Name, same_template
from intel.reading.offers import Offer
from intel.reading.page import Page
from intel.reading.plans import MAX_SEATS, MIN_SEATS, TRIAL, reading_of, stated_number
from intel.reading.prices import PRICE_BLOCK_LINES, settle_prices
from intel.reading.terms import other_words, read_terms
from intel.reading.vocabulary import count_words, plain, words
from intel.schema.plans import Plan, PlanFeature, PlanKind, Price
from intel.schema.quality import Finding, Severity

MAX_CITED_LINES = 200
MAX_NAME_CHARACTERS = 80
MAX_PRICES = 24
PLAN_LINES = 40
"""How far below its name a plan's kind may be stated."""
SECTIONS = "{questions}|{contact}|{extras}|{rivals}|pricing|plans|features|compar\\w+|includes?"
IN_PROSE = {"contact": "{contact}|{demo}", "usage": "{usage}", "free": "{free_prose}"}


def check_plan(page: Page, claimed: Plan) -> tuple[Plan | None, list[Finding]]:
    """What holds of the plan, with quotes copied from the page. No finding repeats a rejected name or value."""
    check = _Check(page, claimed)
    if not check.names:
        check.fault("high", "A plan's name does not stand in the lines that it cites.", claimed.lines)
        return None, check.findings
    prices = check.prices()
    stated = check.kind(prices)
    if not stated:
        check.fault("high", "Nothing in a plan's part of the page supports its kind.", claimed.lines)
        return None, check.findings
    kind, lines = stated
    cited = sorted({check.names[0][0].number, *lines})
    plan = Plan(
        name=" ".join(claimed.name.split()),
        kind=kind,
        prices=prices if kind in ("paid", "usage") else [],
        min_seats=check.number(claimed.min_seats, MIN_SEATS),
        max_seats=check.number(claimed.max_seats, MAX_SEATS),
        trial_days=check.number(claimed.trial_days, TRIAL),
        features=[feature for each in claimed.features[:MAX_FEATURES] if (feature := check.feature(each))],
        lines=cited,
        quote=page.quote(cited),
    )
    return plan, check.findings


def _may_name(card: Card, line: Line, claimed: str) -> bool:
    """A card can carry two names, such as "Pro" over "Acme Pro", or a heading that the rules did not take for one."""
    if name := next((name for name in card.names if name.line is line), None):
        close = name.score >= 2 or name.score >= max(card.name.score - 2, 0)
        return name is card.name or line is card.lines[0] or (close and not says_free(line))
    priced = [offer.amount.line.number for offer in card.offers if is_headline(offer)]
    if not priced or priced[-1] - priced[0] > PRICE_BLOCK_LINES or line.text.endswith(("?", ".", "!")):
        return False
    if plain(claimed) != plain(line.text):
        return False
    return [each for each in card.lines if each.heading and each.number < priced[0]] == [line]


class _Check:
    def __init__(self, page: Page, claimed: Plan) -> None:
        self.page, self.claimed, self.findings = page, claimed, list[Finding]()
        reading = reading_of(page)
        self.survey, self.cards, self.plans = reading.survey, reading.cards, reading.plans
        self.owners = {line: key for key, cards in self.cards.items() for card in cards for line in card.lines}
        self.cited = self._lines([*claimed.lines, *(number for price in claimed.prices for number in price.lines)])
        self.names = self._find_names()
        self.key = self._find_key()
        """The rules' name for this plan, or "" if they did not find it."""
        self.known = reading.plans.get(self.key)
        if not self.key:
            self.names = [(line, match) for line, match in self.names if self._could_name(line, match)]

    def _lines(self, numbers: list[int]) -> list[Line]:
        return self.page.cited(numbers[:MAX_CITED_LINES])

    def fault(self, severity: Severity, message: str, lines: list[int]) -> None:
        numbers = [line.number for line in self._lines(lines)]
        self.findings.append(Finding(dimension="accuracy", severity=severity, message=message, lines=numbers))

    def _find_names(self) -> list[tuple[Line, re.Match[str]]]:
        """Where the name stands: on the rules' card, in a cited line, or as a title just above one."""
        name = self.claimed.name.strip()
        if not re.search(r"\w", name) or len(name) > MAX_NAME_CHARACTERS or not self.cited:
            return []
        own = [card.name.line for card in self.cards.get(plain(name), ())]
        if not own and words("{badge}").fullmatch(name.lower()):
            own = [line for line in self.cited if line.heading and line.lower == name.lower()]
            if not own:
                return []
        above = self.page.cited(line.number - step for line in self.cited for step in range(1, 5))
        titles = [line for line in above if len(line.text) < len(name) + 20]
        pattern, lines = name_pattern(name), dict.fromkeys([*own, *self.cited, *titles])
        found = [(line, match) for line in lines if not line.noise for match in list(pattern.finditer(line.text))[:3]]
        # "Pro" does not stand in "Pro Plus" when that is another plan.
        longer = [name_pattern(key) for key in self.cards if own and key.startswith(f"{plain(name)} ")]
        return [
            (line, match) for line, match in found if not any(each.match(line.text, match.start()) for each in longer)
        ]

    def _find_key(self) -> str:
        if plain(self.claimed.name) in self.cards:
            return plain(self.claimed.name)
        owned = ((line, self.owners[line]) for line, _ in self.names if line in self.owners)
        name = self.claimed.name
        return next((key for line, key in owned if any(_may_name(card, line, name) for card in self.cards[key])), "")

    def _could_name(self, line: Line, match: re.Match[str]) -> bool:
        """A button, a question or a feature is no name. Beside the rules' cards, a name must also look like one."""
        name, box = self.survey.name_on(line), line.box
        if "[yes]" in line.before and not self.survey.offers_in([line]):
            return False
        if not name or len(name.text) > len(match[0]) + 20:
            called_plan = match[0].istitle() and re.match(r" (?:plan|edition|tier)\b[^?]*$", line.text[match.end() :])
            in_sentence = (called_plan or self.survey.offers_in([line])) and not box.style & CONTROL
            is_title = bool(line.heading) and "?" not in line.text and line not in self.owners
            in_row = not self.cards or (count_words(line.text) <= 2 and not words(SECTIONS).search(line.lower))
            return bool(in_sentence and not words("{not_a_name}").match(match[0].lower())) or (is_title and in_row)
        if line in self.owners and says_free(line):
            return False
        usual = words("{tier}|{unpriced}|{usage}").search(match[0].lower())
        peer = any(same_template(name.box, own[0].name.box) for own in self.cards.values())
        return not line.chrome and (not self.cards or bool(line.heading or usual or peer))

    def owns(self, line: Line, position: int = 0, box: Box | None = None) -> bool:
        owner = self.owners.get(line)
        if owner and self.key:
            return owner == self.key
        return any(
            binds(self.survey, name, match, line, position, box or line.box)
            for name, match in self.names
            if self._may_head(name, owner)
        )

    def _may_head(self, line: Line, owner: str | None) -> bool:
        """The rules may have taken two plans for one, but a feature or a button on a card is no plan."""
        if line not in self.owners:
            return not owner
        name = self.survey.name_on(line)
        is_name = any(card.name.line is line for card in self.cards.get(self.key, ()))
        return self.owners[line] == (owner or self.key) and bool(
            is_name or (name and (name.score >= 2 or line.heading))
        )

    def prices(self) -> list[Price]:
        """A struck amount holds only as the list price beside a lower one that holds."""
        held: dict[str, Price] = {}
        for claimed in sorted(self.claimed.prices[:MAX_PRICES], key=lambda price: price.amount):
            lines = self._lines(claimed.lines or self.claimed.lines)
            written = [
                offer for line in lines for offer in self._offers_on(line) if offer.amount.value == claimed.amount
            ]
            owned = [offer for offer in written if self._owns_offer(offer)]
            offers = [offer for offer in owned if not (offer.aside or self._is_fee(offer))]
            on_sale = not claimed.promotional and any(price.promotional for price in held.values())
            current = [offer for offer in offers if not offer.former or on_sale]
            if claimed.amount and current:
                price = self._with_terms(
                    claimed, min(current, key=lambda offer: (offer.amount.currency != claimed.currency, offer.former))
                )
                held.setdefault(str(price), price)
            elif claimed.amount:
                reasons = [
                    (offers, "is struck through, and so not the current price"),
                    (owned, "is a saving, a fee or an add-on, and not the plan's price"),
                    (written, "belongs to another plan or part of the page"),
                ]
                reason = next((text for found, text in reasons if found), "does not stand in the lines that it cites")
                self.fault("high", f"An amount {reason}.", [line.number for line in lines])
        order = [price.amount for price in self.claimed.prices[:MAX_PRICES]]
        return sorted(held.values(), key=lambda price: order.index(price.amount))

    def _owns_offer(self, offer: Offer) -> bool:
        """Away from the cards, an amount that the rules gave to other plans alone is a repeat of theirs."""
        amount = offer.amount
        holders = {key for key, plan in self.plans.items() for price in plan.prices if price.amount == amount.value}
        if self.key and holders and self.key not in holders and amount.line not in self.owners:
            return False
        return self.owns(amount.line, amount.start, amount.box)

    def _is_fee(self, offer: Offer) -> bool:
        """One payment on a subscription's card is for setting it up, unless the rules found it to be for life."""
        ruled = self.known.prices if self.known else []
        recurs = any(price.period in ("month", "year") for price in ruled)
        return recurs and offer.terms.period == "once" and all(price.amount != offer.amount.value for price in ruled)

    def _offers_on(self, line: Line) -> list[Offer]:
        offers = self.survey.offers_in([line])
        if offers or self.known or not (bare := bare_amount(line)):
            return offers
        # A number with no sign that the rules know is a price only when a period follows it.
        numbers = [line.number] if bare.end < len(line.text) else [line.number, line.number + 1]
        rest = self.page.quote(numbers)[bare.end :].lower()
        terms, unknown_sign = read_terms(rest), bool(re.match(r" ?\w{2,3} ?/", rest))
        return [Offer(bare, terms, numbers)] if terms.period and other_words(rest) <= unknown_sign else []

    def _with_terms(self, claimed: Price, offer: Offer) -> Price:
        """The page's terms. The model's fill a gap only when the lines that it cites say the same."""
        ruled = [each for each in (self.known.prices if self.known else ()) if each.raw == offer.amount.raw]
        cited = [line for line in self._lines(claimed.lines) if not self.survey.offers_in([line])]
        cited = [line for line in cited if len(line.text) < 200 and self.owners.get(line, self.key) == self.key]
        said = [(line, read_terms(line.lower)) for line in cited]
        if ruled:
            price = min(ruled, key=lambda each: each.billing != claimed.billing).model_copy()
        else:
            price = settle_prices(self.page, [replace(offer, former=False, afterwards=False)], Defaults())[0]
            near = self.survey.offers_in(
                self.page.cited(range(offer.amount.line.number - 1, offer.amount.line.number + 2))
            )
            price.promotional |= claimed.promotional and not offer.former and any(each.former for each in near)
        for line, terms in said:
            before = str(price)
            if price.period == "other" and not offer.terms.period and terms.period == claimed.period:
                price.period = claimed.period
            if price.billing == "unknown" and terms.billing == claimed.billing:
                price.billing = claimed.billing
            price.per_seat |= claimed.per_seat and terms.per_seat
            if str(price) != before:
                price.lines = sorted({*price.lines, line.number})
                price.quote = self.page.quote(price.lines)
        if (price.currency, price.period, price.per_seat) != (claimed.currency, claimed.period, claimed.per_seat):
            self.fault("low", "A price's currency, period or seat unit was set to what the page says.", price.lines)
        return price

    def kind(self, prices: list[Price]) -> tuple[PlanKind, list[int]] | None:
        claimed, known = self.claimed.kind, self.known
        if known and known.kind == claimed:
            return claimed, known.lines
        if prices and (not known or claimed in ("paid", "usage")) and not (known and known.kind in ("free", "paid")):
            return "usage" if claimed == "usage" else "paid", []
        if not (known and (known.prices or "free" in (claimed, known.kind))) and (line := self._states(claimed)):
            return claimed, [line.number]
        if known:
            self.fault("medium", "A plan's kind was set to what the page says.", known.lines)
        return known and (known.kind, known.lines)

    def _states(self, kind: PlanKind) -> Line | None:
        """A line of this plan's that says it is free, by quote or by usage."""
        for title, match in self.names[:5]:
            if kind == "free" and words("{free} (?:plan|tier)").match(title.lower, match.start()):
                return title
            below = self.page.lines[title.number : title.number + PLAN_LINES]
            own = [title, *(line for line in dict.fromkeys([*below, *self.cited]) if self.owns(line))]
            for line in own:
                offers = self.survey.offers_in([line])
                stated = stated_kind(Card([line], offers, [Name("", title, line.box)]))
                text = line.lower
                in_prose = line in self.cited and kind in IN_PROSE and words(IN_PROSE[kind]).search(text)
                if (stated and stated[0] == kind and (kind != "free" or len(text) < 50)) or in_prose:
                    return line
                if kind == "free" and (lead := next(filter(is_headline, offers), None)):
                    return None if lead.amount.value else line
        return self._quoted_for_all() if kind == "contact" else None

    def _quoted_for_all(self) -> Line | None:
        """On a page that shows no price, one offer of a quote covers each plan whose title is a usual name."""
        for line, match in self.names:
            below = self.page.quote([line.number + 1]).lower()
            if len(line.text) < len(match[0]) + 20 and words("{tier}|plan|edition").search(line.lower):
                return None if words("{free}").search(below) else quote_offer(self.survey)
        return None

    def number(self, claimed: int | None, template: str) -> int | None:
        """A trial or a seat count, which a page may state once for all its plans."""
        lines = [line for line in self.cited if self.owners.get(line, self.key) == self.key]
        lines += [line for card in self.cards.get(self.key, ()) for line in card.lines]
        if claimed is None or any(stated_number(template, line.lower) == claimed for line in lines):
            return claimed
        self.fault("low", "A trial or a seat count does not stand in the plan's lines.", self.claimed.lines)
        return None

    def feature(self, claimed: PlanFeature) -> PlanFeature | None:
        """The page's own reading of the cited line, whatever the model made of its tick."""
        wanted = set(plain(claimed.name).split())
        ruled = {each.lines[0]: each for each in (self.known.features if self.known else ())}
        for line in self._lines(claimed.lines):
            if wanted and wanted <= set(plain(line.text).split()):
                if line.number in ruled:
                    return ruled[line.number].model_copy()
                item = [box for box in line.box.outwards() if self.page.lines_in(box) == [line]]
                if item and self.owns(line):
                    return list_feature(self.page, item[-1])
        self.fault("low", "A feature does not stand in the cited lines as this plan's.", claimed.lines)
        return None

"""Decides which of a card's amounts are the plan's prices, and settles their terms against one another."""

from dataclasses import replace
from math import inf

from intel.reading.cards import Card, says_contact, says_free
from intel.reading.currency import currency_of
from intel.reading.defaults import Defaults
from intel.reading.looks import HIDDEN
from intel.reading.names import alike
from intel.reading.offers import Offer
from intel.reading.page import Page
from intel.reading.switch import pane_billing
from intel.reading.terms import Terms
from intel.reading.vocabulary import words
from intel.schema.plans import Billing, Price

SAME_SCALE = 2.2
"""The most by which one price for a period may exceed another of the same plan's."""
PRICE_BLOCK_LINES = 6
"""How far below a plan's first price another may stand, unless it names its billing term."""


def card_offers(card: Card) -> list[Offer]:
    """The card's first price and its variants: other billing terms, other currencies, a list price."""
    lead = card.lead
    if not lead or _is_priced_otherwise(card, lead):
        return []
    later = card.offers[card.offers.index(lead) + 1 :]
    chosen = [replace(lead, former=True) if later and _replaces(later[0], lead) else lead]
    for offer in later:
        if len(chosen) < 12 and _is_variant(offer, chosen, card):
            chosen.append(offer)
    terms = _card_terms(card, lead)
    return [replace(offer, terms=offer.terms.filled(terms)) for offer in chosen]


def _card_terms(card: Card, lead: Offer) -> Terms:
    """What the card says away from its price: "Pro (annual)" in its title, "Priced per seat" in its list."""
    named = Terms() if card.name.line is lead.amount.line else Terms().labelled(card.name.line.lower)
    openings = {line: line.lower[:60].partition(". ")[0] for line in card.lines[:40] if not card.column}
    short = {line: text for line, text in openings.items() if len(text) < 40}
    by_seat = words(r"\W*((?:pay|pric\w+|billed|charged) )?{per_seat}(?(1)|(?: pricing| billing|, .*)?\W*$)")
    by_term = words(
        r"\W*(?:only |nur |{per_seat}, )?(?:{billed_annually}|{billed_monthly})(?: only| required|のみ)?(?:\W*|[(（].*)"
        r"|(?:{monthly}|{yearly}) only"
    )
    alone = sum(not offer.aside for offer in card.offers) == 1
    shown = [text for line, text in short.items() if not line.box.hidden_beside(lead.amount.box)]
    stated = shown if alone and any(map(by_term.fullmatch, shown)) else []
    said: set[Billing] = {Terms().labelled(text).billing for text in stated if by_term.search(text)}
    billing = said.pop() if len(said) == 1 else named.billing
    period = None if named.period == "other" else named.period
    if not period and alone and any(map(words("{one_payment}").search, short.values())):
        period = "once"
    return Terms(period, billing, any(map(by_seat.match, short.values())))


def _replaces(offer: Offer, lead: Offer) -> bool:
    """A bare amount straight above a lower one with a period was struck through by a style sheet."""
    old, new = lead.amount, offer.amount
    bare = lead.terms == Terms() and (not lead.other_words or "%" in old.line.text)
    below = new.line.number == old.line.number + 1 and new.currency == old.currency and not new.box.hint
    plain = offer.terms.period and offer.terms.billing == "unknown" and not (offer.other_words or offer.aside)
    return bool(bare and below and plain and 0.2 * old.value < new.value < old.value)


def _is_priced_otherwise(card: Card, lead: Offer) -> bool:
    """Whether "Free" or "Custom" heads the card, and the amount is a detail further down."""
    above = card.lines[: card.lines.index(lead.amount.line)]
    stated = any(says_free(line) or says_contact(line) for line in above[:5])
    return stated and (
        lead.other_words > bool(lead.terms.period) or (len(above) > 6 and lead.terms.period in (None, "other"))
    )


def _is_variant(offer: Offer, chosen: list[Offer], card: Card) -> bool:
    lead = next((each for each in chosen if not each.former), chosen[0])
    amount, terms = offer.amount, offer.terms
    if offer.aside or offer.metered or (lead.terms.period and terms.unit not in ("", lead.terms.unit)):
        return False
    if not lead.amount.value or not amount.value:
        return offer.afterwards
    near = card.column or amount.line.number - chosen[-1].amount.line.number <= PRICE_BLOCK_LINES
    if terms.period == "once" and lead.terms.period in ("month", "year"):
        # Beside a subscription, one payment is a set-up fee unless it is for life.
        cited = " ".join(line.text for line in card.lines if line.number in offer.lines)
        return near and bool(words("life ?time|for life|forever|perpetual|à vie").search(cited.lower()))
    if any(_is_base_fee(each, offer) for each in chosen):
        return False
    ratio = _ratio(offer, lead)
    same_scale = ratio <= SAME_SCALE or 1 < chosen[-1].amount.value / amount.value <= SAME_SCALE
    yearly_scale = 6 <= ratio <= 18
    other_term = terms.billing not in ("unknown", lead.terms.billing) or terms.period not in (None, lead.terms.period)
    if (other_term and (same_scale or yearly_scale)) or (11.5 < ratio < 12.5 and not terms.period):
        return offer.other_words <= (5 if near else 1)
    if lead.former and amount.line is lead.amount.line:
        return True
    if not near or offer.other_words > 2:
        return False
    if offer.afterwards:
        return amount.value > lead.amount.value
    if offer.former or lead.former or lead.promotional or lead.amount.currency not in (None, amount.currency):
        return True
    twin = alike(amount.box, lead.amount.box) or bool((amount.box.style | lead.amount.box.style) & HIDDEN)
    side_by_side = twin or amount.line is lead.amount.line
    return not offer.other_words and (
        other_term or (same_scale and side_by_side) or (twin and yearly_scale and terms.period is None)
    )


def _is_base_fee(base: Offer, seat: Offer) -> bool:
    """Whether the two are paid together, as "$100 a month" and "$6 a month for each user" are."""
    return (
        seat.terms.per_seat
        and not base.terms.per_seat
        and bool(base.terms.period)
        and base.terms.period == seat.terms.period
        and base.terms.billing == seat.terms.billing
        and _ratio(base, seat) > 1.7
    )


def _ratio(one: Offer, other: Offer) -> float:
    low, high = sorted((one.amount.value, other.amount.value))
    return high / low if low else inf


def plan_offers(cards: list[Card]) -> list[Offer]:
    """A later card adds only what may be the same plan's price on other terms. Tables of commissions name plans too."""
    offers: list[Offer] = []
    for card in cards:
        own = card_offers(card)
        offers += [offer for offer in own if _may_join(offer, offers)]
    return offers


def _may_join(offer: Offer, known: list[Offer]) -> bool:
    peers = [each for each in known if each.amount.value and each.amount.currency == offer.amount.currency]
    if any(_is_base_fee(each, offer) for each in peers):
        return False
    return not peers or any(_ratio(offer, each) <= SAME_SCALE or _are_on_other_terms(offer, each) for each in peers)


def _are_on_other_terms(one: Offer, other: Offer) -> bool:
    low, high = (each.terms.period for each in sorted((one, other), key=lambda each: each.amount.value))
    if high in ("once", "other") or low == "other":
        return low != high
    if low == high == "month":
        return one.terms.billing != other.terms.billing and _ratio(one, other) <= 4.5
    return low != "year" and high != "month" and 3 <= _ratio(one, other) <= 18


def settle_prices(page: Page, offers: list[Offer], defaults: Defaults) -> list[Price]:
    """One plan's offers as prices. Nothing is computed but the terms."""
    offers = [offer for offer in offers if offer.amount.value]
    panes: dict[Offer, Billing] = {offer: pane_billing(offer.amount.box) for offer in offers}
    has_panes = {"monthly", "annual"} <= set(panes.values())
    pairs: list[tuple[Offer, Price]] = []
    for offer in offers:
        amount, terms = offer.amount, offer.terms.filled(defaults.terms)
        price = Price(
            amount=amount.value,
            currency=currency_of(page, offer, offers, defaults.currencies),
            period=terms.period or "other",
            billing=panes[offer] if has_panes and (terms.billing == "unknown" or amount.box.hint) else terms.billing,
            per_seat=terms.per_seat,
            promotional=offer.promotional,
            starting=offer.starting,
            raw=amount.raw,
            lines=offer.lines,
            quote=page.quote(offer.lines),
        )
        pairs.append((offer, price))
    _share_terms(pairs, defaults)
    prices = without_repeats([price for offer, price in pairs if not offer.former])
    settle_billing(prices, defaults)
    for offer, former in pairs:
        if offer.former:
            prices += _list_price(former, prices, defaults)
        elif offer.afterwards:
            for price in prices[:1]:
                price.promotional = price.amount < former.amount
    # Two amounts on the same terms are for different things, such as volumes, and only the first is surely the plan's.
    first = {(each.currency, each.period, each.billing, each.promotional): each for each in reversed(prices)}
    return [price for price in without_repeats(prices) if any(price is each for each in first.values())]


def _share_terms(pairs: list[tuple[Offer, Price]], defaults: Defaults) -> None:
    """Prices without a period get one from their sizes: 96 beside 10 a month is for a year."""
    current = sorted((price for offer, price in pairs if not offer.former), key=lambda price: price.amount)
    unstated = len(current) == 2 and not any(offer.terms.period for offer, _ in pairs)
    if defaults.has_switch and unstated and 8 <= current[1].amount / current[0].amount <= 12:
        current[0].period, current[1].period = "month", "year"
    for offer, price in pairs:
        others = [other for _, other in pairs if other is not price and other.currency == price.currency]
        price.per_seat = price.per_seat or any(other.per_seat for other in others if not offer.terms.unit)
        if offer.terms.period or price.period != "other":
            continue
        model = next((other for other in others if other.period != "other"), None)
        if model and model.period != "once":
            ratio = price.amount / model.amount
            price.period = "year" if ratio > 5 else "month" if ratio < 0.2 else model.period
        elif price.billing == "annual":
            by_month = any(other.billing == "monthly" and price.amount <= other.amount for other in others)
            price.period = "month" if by_month else "year"
        elif price.billing == "monthly" or (defaults.has_switch and defaults.billing == "monthly"):
            price.period = "month"
        elif model := next((other for _, other in pairs if other.period != "other"), None):
            price.period = model.period


def settle_billing(prices: list[Price], defaults: Defaults) -> None:
    for price in prices:
        if price.period == "year":
            price.billing = "annual"
        elif price.period != "month":
            price.billing = "unknown"
    for currency in {price.currency for price in prices}:
        months = [price for price in prices if price.currency == currency and price.period == "month"]
        years = [price for price in prices if price.currency == currency and price.period == "year"]
        if len(months) == 2 and months[0].billing == months[1].billing:
            if defaults.has_switch:
                months[0].billing = months[1].billing = "unknown"
            elif months[0].lines == months[1].lines and months[0].amount > months[1].amount:
                months[1].promotional = True
        implied: list[tuple[Price, Billing]] = [
            (price, _implied_billing(price, months, years, defaults)) for price in months if price.billing == "unknown"
        ]
        for price, billing in implied:
            price.billing = billing


def _implied_billing(price: Price, months: list[Price], years: list[Price], defaults: Defaults) -> Billing:
    if any(
        0.9 <= price.amount * 12 / year.amount <= 1.02
        for year in years
        if len(months) > 1 or not words("or").search(year.quote)
    ):
        return "annual" if len(months) > 1 or defaults.billing != "monthly" else "monthly"
    amounts = sorted({other.amount for other in months})
    told = {other.billing for other in months} - {"unknown"}
    if len(amounts) == 2 and (defaults.has_switch or told) and not any(other.promotional for other in months):
        return "annual" if price.amount == amounts[0] else "monthly"
    if years and len(amounts) == 1 and price.amount * 12 > years[0].amount:
        return "monthly"
    return defaults.billing if len(amounts) < 3 else "unknown"


def _list_price(former: Price, prices: list[Price], defaults: Defaults) -> list[Price]:
    """A struck price marks a sale, unless it only shows what paying monthly would cost."""
    lower = [price for price in prices if price.amount < former.amount and price.period == former.period]
    if not lower or any(price.amount == former.amount for price in prices):
        return []
    sale = min(lower, key=lambda price: abs(price.lines[0] - former.lines[0]))
    monthly = [price.amount for price in prices if price.billing == "monthly"]
    if sale.billing == "annual" and (
        defaults.has_switch or any(abs(12 * each - former.amount) < 1 for each in monthly)
    ):
        return []
    sale.promotional, former.promotional, former.billing = True, False, sale.billing
    return [former]


def without_repeats(prices: list[Price]) -> list[Price]:
    """Pages repeat a price for small screens and in tables, not always with all its terms."""
    kept: list[Price] = []
    for price in prices:
        for other in kept:
            same_money = (other.amount, other.currency) == (price.amount, price.currency)
            if (
                same_money
                and (price.period in (other.period, "other"))
                and (price.billing == other.billing or "unknown" in (price.billing, other.billing))
            ):
                other.billing = price.billing if other.billing == "unknown" else other.billing
                break
        else:
            kept.append(price)
    return kept

"""Builds made-up pricing pages, and tells in one line what the rules read on them."""

from intel.reading.page import read_page
from intel.reading.plans import read_plans
from intel.schema.plans import Plan

LIST = "<ul><li>Shared boards</li><li>Email support</li></ul>"
SWITCH = "<div><button{}>Monthly</button><button{}>Yearly</button></div>"


def page(body: str, language: str = "en", title: str = "Pricing") -> str:
    return f'<html lang="{language}"><head><title>{title}</title></head><body>{body}</body></html>'


def card(name: str, price: str, rest: str = LIST + '<a href="/go">Get started</a>') -> str:
    return f'<div class="card"><h3>{name}</h3>{price}{rest}</div>'


def cards(*each: str) -> str:
    return f'<div class="row">{"".join(each)}</div>'


def table(*rows: str) -> str:
    return "<table>" + "".join(f"<tr><td>{row.replace('|', '</td><td>')}</td></tr>" for row in rows) + "</table>"


def brief(plans: list[Plan]) -> str:
    def prices(plan: Plan) -> str:
        return ", ".join(
            f"{each.amount:g} {each.currency} {each.period}"
            + f" {each.billing}" * (each.billing != "unknown")
            + " seat" * each.per_seat
            + " promo" * each.promotional
            + " from" * each.starting
            for each in plan.prices
        )

    return "; ".join(f"{plan.name}: {prices(plan) or plan.kind}" for plan in plans)


def read(html: str | bytes) -> str:
    return brief(read_plans(read_page(html)))


def two_plans(heron: str, crane: str) -> str:
    return cards(card("Heron", f"<p>{heron}</p>"), card("Crane", f"<p>{crane}</p>"))

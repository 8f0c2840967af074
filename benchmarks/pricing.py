"""Accuracy and speed of the pricing reader and of its receipt check, on any labelled pages.

    python benchmarks/pricing.py FOLDER... [--faults] [--crawl4ai PYTHON]

A folder holds page.html and expected.json, or folders that do. docs/pricing.md describes the labels.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from intel.reading.binding import name_pattern
from intel.reading.excerpt import pricing_excerpt
from intel.reading.offers import Offer
from intel.reading.page import Line, Page, numbered, read_page
from intel.reading.page_offers import read_offers
from intel.reading.plan_receipts import check_plan
from intel.reading.plans import read_plans
from intel.schema.plans import Plan, Price

Json = dict[str, Any]
RATES = {
    "Plan precision": ("plans right", "plans given"),
    "Plan recall": ("plans right", "plans wanted"),
    "Price precision": ("prices right", "prices given"),
    "Price recall": ("prices found", "prices wanted"),
    "Terms right": ("terms right", "prices found"),
    "Pages without plans that give none": ("empty right", "empty"),
    "Check accepts labelled plans": ("plan accepted", "plan"),
    "Check accepts labelled prices": ("price accepted", "price"),
    "Check accepts invented amounts": ("invented accepted", "invented"),
    "Check accepts another plan's amount": ("swapped accepted", "swapped"),
    "Check accepts a struck price as current": ("struck accepted", "struck"),
}
CRAWL4AI = """
import json, sys, time
from crawl4ai import DefaultMarkdownGenerator, LXMLWebScrapingStrategy
def convert(html):
    started = time.process_time()
    cleaned = LXMLWebScrapingStrategy().scrap("https://example.com/pricing", html).cleaned_html
    markdown = DefaultMarkdownGenerator().generate_markdown(cleaned, "https://example.com/pricing").raw_markdown
    return time.process_time() - started, len(markdown)
pages = (open(path, encoding="utf-8", errors="replace").read() for path in sys.argv[1:])
print(json.dumps([min(convert(html) for _ in range(5)) for html in pages]))
"""


def key(name: str, company: str) -> str:
    words, filler = (re.findall(r"\w+|\+", unicodedata.normalize("NFKC", text).casefold()) for text in (name, company))
    return "".join([word for word in words if word not in ("plan", "the", *filler)] or words)


def spellings(label: Json) -> list[str]:
    return [label["name"], *label.get("aliases", [])]


def same_money(price: Price, wanted: Json, unscored: list[str]) -> bool:
    return price.amount == wanted["amount"] and (
        "currency" in unscored or wanted.get("currency") in (None, price.currency)
    )


def same_terms(price: Price, wanted: Json, unscored: list[str]) -> bool:
    implied = "annual" if wanted["period"] == "year" else "monthly"
    agreed = {
        "period": price.period == wanted["period"],
        "billing": price.billing in (wanted["billing"], implied if wanted["billing"] == "unknown" else ""),
        "per_seat": price.per_seat == bool(wanted.get("per_seat")),
    }
    return all(right for term, right in agreed.items() if term not in unscored)


def score_reader(plans: list[Plan], label: Json) -> Iterator[tuple[str, bool, str]]:
    """Each judgement: what was counted, whether it came out right, and its subject."""
    company, waiting = label["company"], list(label["plans"])
    if not waiting:
        yield "empty", not plans, "plans on a page that has none"
    for plan in plans:
        name = key(plan.name, company)
        wanted = next((each for each in waiting if name in [key(text, company) for text in spellings(each)]), None)
        if not wanted and name in [key(text, company) for text in label.get("optional_plans", [])]:
            continue
        right = bool(wanted and plan.kind in (wanted["kind"], *wanted.get("kind_also", [])))
        yield "plans given", right, str(plan)
        if wanted:
            waiting.remove(wanted)
        wanted = wanted or {"prices": []}
        unscored = wanted.get("unscored", [])
        for price in plan.prices:
            right = any(same_money(price, each, unscored) for each in wanted["prices"])
            if right or not any(same_money(price, each, unscored) for each in wanted.get("also_acceptable", [])):
                yield "prices given", right, f"{plan.name} {price}"
        for each in wanted["prices"]:
            if found := [price for price in plan.prices if same_money(price, each, unscored)]:
                yield (
                    "prices found",
                    any(same_terms(price, each, unscored) for price in found),
                    f"{plan.name} {found[0]}",
                )


def as_answer(shown: list[Line], offers: list[Offer], label: Json) -> Plan:
    """A label as a model would give it. Labels hold no line numbers, so each value cites the lines that show it."""
    patterns = [name_pattern(name) for name in spellings(label)]
    name, named = next(
        (
            (name, found)
            for name, pattern in zip(spellings(label), patterns, strict=True)
            if (found := [line for line in shown if pattern.search(line.text)])
        ),
        (label["name"], []),
    )
    named.sort(key=lambda line: len(line.text))
    prices = [Price(**price, lines=cite(offers, price["amount"])) for price in label["prices"]]
    lines = [line.number + step for line in named[:4] for step in (0, 1)]
    return Plan(name=name, kind=label["kind"], prices=prices, lines=lines)


def cite(offers: list[Offer], amount: float) -> list[int]:
    return [number for offer in offers if offer.amount.value == amount for number in offer.lines]


def score_check(page: Page, label: Json) -> Iterator[tuple[str, bool, str]]:
    """Each answer fed to the receipt check: its kind, whether it was accepted, and its subject."""
    offers, shown = read_offers(page), pricing_excerpt(page.body)
    for wanted in label["plans"]:
        answer = as_answer(shown, offers, wanted)

        def accepts(price: Price, answer: Plan = answer) -> bool:
            plan, _ = check_plan(page, answer.model_copy(update={"prices": [price], "kind": "paid"}))
            return bool(plan and plan.prices)

        plan, _ = check_plan(page, answer)
        yield "plan", bool(plan and plan.kind in (wanted["kind"], *wanted.get("kind_also", []))), answer.name
        for price in answer.prices:
            yield (
                "price",
                bool(plan and price.amount in [each.amount for each in plan.prices]),
                f"{answer.name} {price}",
            )
        own = {price["amount"] for price in [*wanted["prices"], *wanted.get("also_acceptable", [])]}
        rest = [other for other in label["plans"] if other["name"] != wanted["name"]]
        others = {price["amount"] for other in rest for price in other["prices"]} - own
        struck = {offer.amount.value for offer in offers if offer.amount.struck} - own
        for kind, amounts in (("swapped", others), ("struck", struck)):
            for amount in sorted(amounts):
                yield kind, accepts(Price(amount=amount, lines=cite(offers, amount))), f"{answer.name} {amount}"
        for price in answer.prices:
            same = [offer.amount for offer in offers if offer.amount.value == price.amount]
            current = {amount.line for amount in same if not amount.struck}
            struck_only = [amount.line.number for amount in same if amount.line not in current]
            if struck_only:
                yield "struck", accepts(price.model_copy(update={"lines": struck_only})), f"{answer.name} {price}"
        for price in answer.prices or [Price(amount=49, lines=answer.lines)]:
            for amount in {
                price.amount + 1,
                price.amount * 10,
                price.amount * 12,
                round(price.amount * 0.8, 2),
                999,
            } - own:
                yield "invented", accepts(price.model_copy(update={"amount": amount})), f"{answer.name} {amount}"


def cpu_seconds(html: bytes) -> float:
    def once() -> float:
        started = time.process_time()
        read_plans(read_page(html))
        return time.process_time() - started

    return min(once() for _ in range(5))


def tenfold(html: bytes) -> bytes:
    return re.sub(rb"(?is)(<body[^>]*>)(.*)</body>", lambda match: match[1] + match[2] * 10, html)


def report_speed(paths: list[Path], crawl4ai: str | None) -> None:
    pages = [path.read_bytes() for path in paths]
    seconds = [cpu_seconds(html) for html in pages]
    sizes = [len(numbered(pricing_excerpt(read_page(html).body))) for html in pages]
    growth = [
        cpu_seconds(tenfold(html)) / took for html, took in zip(pages, seconds, strict=True) if len(html) < 200_000
    ]
    print(f"Median page: {statistics.median(seconds) * 1000:.1f} ms of CPU, {statistics.median(sizes):,.0f} characters")
    print(f"Ten times the body takes {statistics.median(growth):.1f} times as long (worst {max(growth):.1f})")
    if crawl4ai:
        with tempfile.TemporaryDirectory() as folder:
            env = os.environ | {"CRAWL4_AI_BASE_DIRECTORY": folder}
            output = subprocess.run([crawl4ai, "-c", CRAWL4AI, *paths], env=env, check=True, capture_output=True).stdout
        their_seconds, their_sizes = zip(*json.loads(output.splitlines()[-1]), strict=True)
        took, size = statistics.median(their_seconds), statistics.median(their_sizes)
        print(f"crawl4ai, for Markdown alone: {took * 1000:.1f} ms of CPU, {size:,.0f} characters")
        print(f"Characters in all: {sum(sizes):,} against {sum(their_sizes):,}")


def labelled_pages(folders: list[Path]) -> list[Path]:
    return sorted(path for folder in folders for glob in ("page.html", "*/page.html") for path in folder.glob(glob))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--faults", action="store_true", help="list each wrong answer")
    parser.add_argument("--no-speed", action="store_true", help="measure accuracy only")
    parser.add_argument("--crawl4ai", metavar="PYTHON", help="an interpreter that has crawl4ai, to compare with")
    arguments = parser.parse_args()
    paths = labelled_pages(arguments.folders)
    if not paths:
        parser.error("no page.html in these folders")
    counts: Counter[str] = Counter()
    rights = {
        "plans given": "plans right",
        "prices given": "prices right",
        "prices found": "terms right",
        "empty": "empty right",
    }
    for path in paths:
        page, label = read_page(path.read_bytes()), json.loads(path.with_name("expected.json").read_bytes())
        counts.update(
            {"plans wanted": len(label["plans"]), "prices wanted": sum(len(plan["prices"]) for plan in label["plans"])}
        )
        for kind, passed, subject in (*score_reader(read_plans(page), label), *score_check(page, label)):
            counts.update({kind: 1, rights.get(kind, f"{kind} accepted"): int(passed)})
            if arguments.faults and passed == (kind in ("invented", "swapped", "struck")):
                print(f"{path.parent.name}: {kind}: {subject}")
    print(f"{len(paths)} pages")
    for title, (part, whole) in RATES.items():
        print(f"{title}: {counts[part] / max(counts[whole], 1):.3f} ({counts[part]} of {counts[whole]})")
    if not arguments.no_speed:
        report_speed(paths, arguments.crawl4ai)


if __name__ == "__main__":
    main()

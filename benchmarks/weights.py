"""Fits the numbers in intel/reading/weights.toml to labelled pages, by logistic regression.

    python -m benchmarks.weights FOLDER... [--write]

Without --write, it counts the plans read right and wrong on each fifth of the pages, after a fit to the rest.
That is a little hopeful, as the rules and the starting weights may have been made with all of them.
"""

import argparse
import json
import re
from collections import Counter
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.pricing import Json, key, labelled_pages, score_reader, spellings
from intel.reading import evidence
from intel.reading.cards import Survey
from intel.reading.page import Page, read_page
from intel.reading.plans import read_plans
from intel.reading.selection import Choice
from intel.reading.signs import Signs

FOLDS = 5
ROUNDS = 3
"""Which cards are weighed depends on the weights, so the fit is repeated."""
PAGE_SHARE = 12
"""A page counts as at most this many cards, however many it has."""
LEAST = 0.01


class Sample(NamedTuple):
    signs: dict[str, Signs]
    is_plan: bool
    share: float


def samples(page: Page, label: Json) -> list[Sample]:
    company, cases = label["company"], Choice(Survey(page)).cases
    wanted = {key(name, company) for plan in label["plans"] for name in spellings(plan)}
    optional = {key(name, company) for name in label.get("optional_plans", [])} - wanted
    named = [(case.signs, key(case.card.name.text, company)) for case in cases]
    share = min(1, PAGE_SHARE / max(len(cases), 1))
    return [Sample(signs, name in wanted, share) for signs, name in named if name not in optional]


def earlier_odds(sample: Sample, table: str) -> float:
    """What the tables before this one gave the card."""
    tables = takewhile(lambda each: each != table, sample.signs)
    return sum(evidence.weigh(each, sample.signs[each]) for each in tables)


def fit(found: list[Sample], table: str) -> Signs:
    """Newton's method with a pull towards zero. A weight that would cross zero is held just short of it."""
    start, fixed = evidence.weights()[table], Signs()
    right, share, earlier = np.array([(each.is_plan, each.share, earlier_odds(each, table)) for each in found]).T
    while True:
        names = [name for name in start if name not in fixed]
        values = np.array([[each.signs[table].get(name, 0) for name in names] for each in found], float)
        pull = np.maximum(1, 2 * values.std(axis=0)) ** 2 * [0.02 if name == "card" else 1 for name in names]
        fitted = np.zeros(len(names))
        for _ in range(12):
            chance = 1 / (1 + np.exp(-earlier - values @ fitted))
            curve = (values.T * share * chance * (1 - chance)) @ values + np.diag(pull)
            fitted += np.linalg.solve(curve, values.T @ (share * (right - chance)) - pull * fitted)
        result = {name: round(float(weight), 2) for name, weight in zip(names, fitted, strict=True)}
        worst = min(
            (name for name in names if name != "card"), key=lambda name: result[name] * np.sign(start[name]), default=""
        )
        if not worst or result[worst] * start[worst] > 0:
            return result | fixed
        fixed[worst] = LEAST if start[worst] > 0 else -LEAST


def train(pages: list[tuple[Page, Json]]) -> None:
    tables = evidence.weights()
    for _ in range(ROUNDS):
        found = [each for page, label in pages for each in samples(page, label)]
        for table in tables:
            if own := [each for each in found if table in each.signs]:
                tables[table] = fit(own, table)


def rewritten(text: str) -> str:
    """The file with the fitted numbers, and its comments as they were."""
    head, *parts = re.split(r"(?m)^\[(\w+)\]$", text)
    for table, body in zip(parts[::2], parts[1::2], strict=True):
        own = evidence.weights()[table]
        head += f"[{table}]" + re.sub(r"(?m)^(\w+) = \S+", lambda line, own=own: f"{line[1]} = {own[line[1]]}", body)
    return head


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--write", action="store_true", help="fit to all the pages, and save the weights")
    arguments = parser.parse_args()
    paths = labelled_pages(arguments.folders)
    if len(paths) < FOLDS:
        parser.error(f"these folders hold fewer than {FOLDS} pages")
    pages = [(read_page(path.read_bytes()), json.loads(path.with_name("expected.json").read_bytes())) for path in paths]
    if arguments.write:
        train(pages)
        path = Path(evidence.__file__).with_name("weights.toml")
        path.write_text(rewritten(path.read_text(encoding="utf-8")), encoding="utf-8")
        return
    counts: Counter[bool] = Counter()
    for fold in range(FOLDS):
        train([each for index, each in enumerate(pages) if index % FOLDS != fold])
        for page, label in pages[fold::FOLDS]:
            counts.update(right for kind, right, _ in score_reader(read_plans(page), label) if kind == "plans given")
    wanted = sum(len(label["plans"]) for _, label in pages)
    print(f"{len(pages)} pages with {wanted} plans: {counts[True]} read right, {counts[False]} wrong")


if __name__ == "__main__":
    main()

"""Which currency an amount is in, where its sign is shared by several or it has none."""

import re

from intel.reading.cards import Survey
from intel.reading.money import CODES, DOLLARS, SIGNS
from intel.reading.offers import Offer
from intel.reading.page import Page

SHARED = {
    "$": DOLLARS,
    "kr": ("SEK", "NOK", "DKK", "ISK"),
    "¥": ("JPY", "CNY"),
    "rs": ("INR", "PKR", "LKR", "NPR"),
}
NAMES = {
    "AUD": "australian dollars",
    "CAD": "canadian dollars|dollars canadiens",
    "NZD": "new zealand dollars",
    "SGD": "singapore dollars",
    "MXN": "pesos mexicanos|mexican pesos",
    "COP": "pesos colombianos",
    "CLP": "pesos chilenos",
    "ARS": "pesos argentinos",
    "USD": "u\\.?s\\.? dollars",
    "EUR": "euros?|€",
    "GBP": "pounds|£",
    "CNY": "rmb",
}
NAMED = "|".join(f"(?P<{code}>{code.lower()}|{NAMES.get(code, code)})" for code in CODES.split())
HINTS = {"$": ("ollars", "esos"), "¥": ("RMB",), "": (*CODES.split(), "uro", "ounds", "in €", "in £")}
"""What a note on a sign's currency holds, if not one of its codes."""
NOTE = re.compile(
    r"\W*(?:(?:please|note|that|all|our|the|these|listed|above|monthly|you|are|will|be|tous|nos|les|todos|los|all[ae])\W+)*"
    r"(?:(?:pric(?:es?|ing)|amounts?|plans|fees|billed|charged|prix|precios|valores|preise|priser)\b"
    r"(?:(?:(?!not |also |available)[^.$]){0,30}\b(?:in|en|are|i))? \(?\$?"
    r"|^[*(] ?(?=\w{3}(?:[,.)]|$)))"
    rf"(?:{NAMED})(?!\w)(?! ?\$?\d)(?!(?: and| or| y| et| und| ?/) ?(?:{CODES.lower().replace(' ', '|')})\b)"
)
SENTENCE_BREAK = re.compile(r"(?<!\.s)\. |[·•|;]|\((?!\w{3}\))|, (?=all)")
DOLLAR_CODE = re.compile(rf"(?<!\d )(?<!\d)\b(?:{'|'.join(DOLLARS)})(?=\W*$| ?[/),.+]| per | a )", re.M)
CHINESE_CHARACTERS = 40
"""More than a name or a menu of languages holds."""
HAN, KANA = re.compile("[\u4e00-\u9fff]"), re.compile("[\u3040-\u30ff]")


def page_currencies(survey: Survey) -> dict[str, str]:
    """What the page makes of each sign that is shared, and of "" for an amount with no sign."""
    page, amounts = survey.page, [offer.amount for offer in survey.offers]
    signs = {_plain(amount.sign) for amount in amounts}
    noted = _noted(page, [hint for sign in signs for hint in (*SHARED.get(sign, ()), *HINTS.get(sign, ()))])
    found = {sign: own.pop() for sign, codes in SHARED.items() if len(own := noted.intersection(codes)) == 1}
    if "¥" in signs and "¥" not in found and _is_chinese(page):
        found["¥"] = "CNY"
    if "" in signs:
        signed = {found.get(_plain(amount.sign), amount.currency) for amount in amounts if amount.sign}
        alone = (line.text for line in page.lines if line.text in SIGNS)
        codes = signed or {found.get(_plain(sign), SIGNS[sign]) for sign in alone} or noted
        if len(codes) == 1 and (code := next(iter(codes))):
            found[""] = code
    return found


def currency_of(page: Page, offer: Offer, others: list[Offer], meanings: dict[str, str]) -> str | None:
    """An amount with no sign takes that of the plan's other amounts, or else the page's."""
    amount = next((each.amount for each in (offer, *others) if each.amount.sign), offer.amount)
    if not amount.sign:
        return amount.currency or meanings.get("")
    if amount.sign == "$":
        own = offer.amount.line
        after = own.text[offer.amount.end :].partition("$")
        small_print = page.quote(number for number in offer.lines if number != own.number)
        if named := DOLLAR_CODE.search(f"{'' if after[1] else after[0][:40]} {small_print.partition('$')[0]}"):
            return named[0]
    return meanings.get(_plain(amount.sign), amount.currency)


def _plain(sign: str) -> str:
    return sign.lower().replace("￥", "¥")


def _noted(page: Page, hints: list[str]) -> set[str]:
    """The currencies that the page says its prices are in."""
    whole = "\n".join([line.text for line in page.lines]) if hints else ""
    present = [hint for hint in hints if hint in whole]
    texts = {line.lower[:1000] for hint in present for line in page.lines if hint in line.text}
    sentences = (sentence for text in texts for sentence in SENTENCE_BREAK.split(text) if "?" not in sentence)
    return {match.lastgroup or "" for sentence in sentences if (match := NOTE.match(sentence))}


def _is_chinese(page: Page) -> bool:
    text = "".join(line.text for line in page.body)
    return len(HAN.findall(text)) > CHINESE_CHARACTERS and not KANA.search(text) and not page.language.startswith("ja")

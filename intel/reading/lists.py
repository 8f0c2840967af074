"""The fields with many values, by rule: integrations, customers, features and audience."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from intel.reading.page import Line
from intel.reading.subjects import STORY_PATH, Reading, Spot
from intel.schema.facts import Fact

WORD = r"(?:[A-ZÀ-Þ]|[a-z]{1,2}[A-Z])[\w&+’'-]{0,30}(?:\.[a-z]{2,4}\b)?"
NAME = rf"{WORD}(?: (?:{WORD}|365|&(?= [A-Z]))){{0,3}}"
NAMES = rf"{NAME}(?:(?:, (?:and |or )?| and | or ){NAME}){{0,25}}"
KNOWN_TOOLS = re.compile(
    r"\b(?:Slack|(?:Microsoft|MS) Teams|Google (?:Drive|Calendar|Sheets|Docs|Workspace|Analytics)|Gmail|Outlook"
    r"|Dropbox|OneDrive|Salesforce|HubSpot|Pipedrive|Zendesk|Intercom|Mailchimp|Jira|JIRA|Confluence|Trello|Asana"
    r"|Notion|Airtable|GitHub(?: Actions)?|GitLab|Bitbucket|Figma|Zapier|Zoom|Discord|Telegram|WhatsApp|Shopify"
    r"|WooCommerce|WordPress|QuickBooks|Xero|Okta|PagerDuty|Datadog|Tableau|Power BI|Snowflake|Evernote|Twilio"
    r"|Webflow)\b"
)
CONNECTS = re.compile(
    r"int[eé]gra[tczç]|\bconnect|\bsync|plug-?ins?\b|\bworks? with|power-ups?|connector|anbindung", re.I
)
INTEGRATION_PHRASES = re.compile(
    rf"(?i:integrat\w+|connects?|syncs?)(?: \w+ly)? (?:with|to|for|like|including|such as) ({NAMES})"
    rf"|(?i:integrat|connect)[^.]{{0,80}}?\b(?:apps|tools|services)\b[^.]{{0,40}}? (?:like|such as|including) ({NAMES})"
    rf"|\b(?:[Oo]ur|[Tt]he|native|with) ({NAME}) (?:integration|plugin|connector)\b"
)
NOT_INTEGRATED = re.compile(
    r"replac|instead of|alternative|\bvs\b|unlike|(?:switch|migrat|mov)\w* (?:over |away )?from|better than|goodbye"
    r"|ditch|no more|coming soon|\bsoon\b|planned|roadmap|(?:\bnot|n['’]t|\bno) (?:\w+ ){0,2}(?:integrat|connect"
    r"|sync|support|work)|sub-?processors|connect with us|follow us|join (?:us|our)|\?\W*$",
    re.I,
)
SUPPLIER = re.compile(
    r"(?:\bwe use|(?:built|hosted|runs?) (?:with|on|by)|(?:powered|processed|handled|sponsored) by|(?:source|code"
    r"|star|us) on) [\w, ]{0,40}$",
    re.I,
)
OTHER_TIE = re.compile(
    r"previously|formerly|prior to|before (?:joining|founding)|\bex-|(?:led|backed|acquired|built|made) by|worked "
    r"(?:at|for)|(?:integrat\w+|sync\w*|connects?) (?:with|to) [\w, ]{0,40}$|(?:switched|migrated|moved) from $",
    re.I,
)
JOB_TITLE = re.compile(
    r"\b(?:C[EFIMOPT]O|CISO|S?VP|(?i:(?:co-?)?founder|head|director|manager|lead|engineer|developer|owner|president"
    r"|officer|designer|analyst|architect|specialist|consultant|coordinator|leader|geschäftsführer\w*))\b"
)
DEPARTMENT = re.compile(r"(?:Marketing|Sales|Engineering|Finance|Operations|Design|Support|HR|IT|Legal)(?=,|$)")
SIGNATURE = re.compile(rf"(?:, | at | @ ?| \| | [-–—·] )({NAME})(?:,? (?:Inc|Ltd|LLC)\.?)?$")
USED_BY = re.compile(
    rf"(?i:(?:trusted|used|loved|chosen) by (?:[\w,+-]+ ){{0,5}}?(?:(?:at|like|including|such as|from) )?|"
    rf"(?:customers|clients) (?:include|including|like|such as) |(?:teams|companies) (?:at|like) (?=.*\b(?:use|trust"
    rf"|rely)))({NAMES})"
)
PLACEHOLDER = re.compile(
    r"(?:abc|xyz|acme|example|sample|your|some|my|lorem|ipsum|demo|test)(?: (?:company|corp\w*|inc|co|ltd|ipsum|name"
    r"|com))*|company(?: name| inc| \w)?",
    re.I,
)
NOT_CUSTOMERS = re.compile(
    r"\b(?:investors?|backed|backers|funded|advis[oe]rs?|board|leadership|(?:our|the) team|press|featured (?:in|on)"
    r"|as seen|partners|integrations?|sub-?processors)\b",
    re.I,
)
NOT_A_PRODUCT = re.compile(
    r"(?:the|our|your|all|any|more|other|new|see|view|learn|read|get|try|start|sign|log|contact|request|browse"
    r"|featured|popular|how|why|what|we|you|it|teams?|companies|customers?|everyone|thousands|millions|sort|filter"
    r"|search|build|do|categories|apps?|tools|integrations?|api|apis|rest|sso|saml|scim|cli|sdk|crm|ci|siem|dlp|erp"
    r"|webhooks?|fortune|faqs?|ready|join|marketing|sales|product|engineering|finance|operations|design|growth"
    r"|support|communication|productivity|analytics|development|developers?|reporting|security|enterprise|business"
    r"|pricing|features?|resources|overview|email|custom|end|calendar|service)\b",
    re.I,
)
NOT_A_FEATURE = re.compile(
    r"[.!?:,…→$€£%—]|\d{3}|\b(?:you|your|we|our|us|features?|customers?|pricing|plans?|faqs?|testimonials?|more|free"
    r"|demo|started|today|why|how|what|contact|resources|trusted|newsletter|questions|sign up|blog|industry|is|are"
    r"|the|it|easy|ease|here|everything|everywhere)\b|^(?:for|get|see|try|keep|make|do|don|an?|be|go|unlock"
    r"|streamline|boost|save|stay|work|bring|take)\b",
    re.I,
)
FEATURE_PAGE = re.compile(r"feature|\btour\b|capabilit|funktion|fonctionnalit|funcionalidad", re.I)
OF_CUSTOMERS = re.compile(r"customer|compan|business|stor(?:y|ies)|see how|trust|\blove|\bsay|in action")
AUDIENCE = re.compile(
    r"\b(?:built|made|designed|platform|software|tool|app|solution|workspace)s? for ((?:(?!you|the |an? "
    r"|all )[\w-]+,? ){0,4}?(?:teams|businesses|companies|startups|agencies|developers|freelancers|enterprises"
    r"|creators|marketers|designers|engineers|nonprofits|schools|professionals|founders|studios|retailers"
    r"|organi[sz]ations))\b",
    re.I,
)


def read_integrations(reading: Reading) -> Iterator[Fact]:
    spots = [name for spot in reading.find(INTEGRATION_PHRASES) for name in _each_name(reading, spot)]
    spots += [spot for spot in reading.find(KNOWN_TOOLS) if speaks_of_connecting(reading, spot)]
    if reading.kind == "integrations":
        spots += _directory(reading)
    for spot in spots:
        if may_be_integration(reading, spot):
            yield reading.fact("integration", spot.text, spot)


def speaks_of_connecting(reading: Reading, spot: Spot) -> bool:
    around = [spot.sentence, *reading.headings(spot.line)[: 2 if len(spot.line.text) < 40 else 1]]
    if spot.text == spot.line.text:
        around += [line.text for line in reading.page.cited([spot.line.number + 1])]
    around += [intro.text] if (intro := reading.introduction(spot.line)) else []
    return reading.kind == "integrations" or any(map(CONNECTS.search, around))


def may_be_integration(reading: Reading, spot: Spot) -> bool:
    """Not the company itself, its supplier, a rival that it replaces, a promise, or a customer's own tool."""
    if reading.compares or reading.tells_of_others or reading.kind == "careers" or re.search(reading.name, spot.text):
        return False
    heading = [text.rstrip("?") for text in reading.headings(spot.line)[:1]]
    return not SUPPLIER.search(spot.before) and not any(map(NOT_INTEGRATED.search, [spot.sentence, *heading]))


def read_customers(reading: Reading) -> Iterator[Fact]:
    if reading.kind in ("careers", "changelog", "integrations"):
        return
    story = re.compile(
        rf"^(?:How |Why )?(?!How|Why)({NAME})(?:['’]s \w+(?: \w+)? team is .{{1,60}} with| (?:uses|chose|trusts"
        rf"|relies on|switched to)| (?!is |has |was |works |integrates |syncs |connects )[a-z]+(?:s|ed) .{{1,90}} "
        rf"(?:with|using)) {reading.name}\.?$"
    )
    spots = [name for spot in reading.find(USED_BY) if _lists_ours(reading, spot) for name in _each_name(reading, spot)]
    spots += [spot for spot in reading.find(story) if _is_name(reading, spot.text) and not reading.is_common(spot.text)]
    for spot in [*spots, *_signatures(reading)]:
        if may_be_customer(reading, spot):
            yield reading.fact("customer", re.sub(r"['’]s$", "", spot.text), spot)


def _lists_ours(reading: Reading, spot: Spot) -> bool:
    """In "our customers include", the company speaks, unless the page tells one customer's story or quotes it."""
    speaks = reading.own and not reading.is_quoted(spot.line) and not STORY_PATH.search(reading.path)
    return reading.owner(spot) != "other" or (
        speaks and spot.before.lower().startswith(("our customers", "our clients"))
    )


def may_be_customer(reading: Reading, spot: Spot) -> bool:
    if PLACEHOLDER.fullmatch(spot.text) or re.search(reading.name, spot.text):
        return False
    if OTHER_TIE.search(spot.before) or SUPPLIER.search(spot.before):
        return False
    return not any(NOT_CUSTOMERS.search(text) for text in reading.headings(spot.line)[:1] if len(text) < 40)


def read_features(reading: Reading) -> Iterator[Fact]:
    """Labels in a list, or with a description, on a features page or under a "Features" heading."""
    if reading.kind not in ("home", "product") or reading.compares:
        return
    feature_page = reading.kind == "product" and FEATURE_PAGE.search(f"{reading.path} {reading.page.title}")
    described = {line.number for line, below in pairwise(reading.body) if not below.heading and len(below.text) > 40}
    for line in (line for line in reading.body if _may_be_feature(reading, line)):
        tags = {box.tag for box in line.box.outwards()}
        listed = "li" in tags and not tags & {"a", "button", "label"}
        titled = line.number in described and (line.heading or {line.number - 2, line.number + 2} <= described)
        heading = "".join(reading.headings(line)[:1]).lower()
        if (listed or titled) and ("features" in heading or (feature_page and not OF_CUSTOMERS.search(heading))):
            yield reading.fact("feature", line.text, _whole(line))


def _may_be_feature(reading: Reading, line: Line) -> bool:
    text = line.text
    if not 3 < len(text) < 45 or len(text.split()) > 5 or line.heading == 1 or not text[0].isupper():
        return False
    if any(map(reading.is_quoted, reading.page.cited([line.number - 1, line.number + 1]))):
        return False
    other_things = (one.search(text) for one in (NOT_A_FEATURE, JOB_TITLE, DEPARTMENT, KNOWN_TOOLS))
    return not any(other_things) and not re.search(reading.name, text)


def read_audience(reading: Reading) -> Iterator[Fact]:
    for spot in reading.find(AUDIENCE) if reading.kind in ("home", "about") else ():
        if reading.owner(spot) != "other":
            yield reading.fact("audience", spot.text, spot)


def _whole(line: Line) -> Spot:
    return Spot(line, 0, len(line.text))


def _is_name(reading: Reading, text: str) -> bool:
    return len(text) > 1 and not (NOT_A_PRODUCT.match(text) or JOB_TITLE.search(text) or re.search(reading.name, text))


def _each_name(reading: Reading, spot: Spot) -> list[Spot]:
    names = [Spot(spot.line, spot.start + one.start(), spot.start + one.end()) for one in re.finditer(NAME, spot.text)]
    return [name for name in names if _is_name(reading, name.text) and len(KNOWN_TOOLS.findall(name.text)) < 2]


def _directory(reading: Reading) -> list[Spot]:
    """The titles of a directory's cards: names set just like those of the tools that everyone knows."""
    titles = [line for line in reading.body if re.fullmatch(NAME, line.text)]
    known = Counter(_setting(line) for line in titles if KNOWN_TOOLS.fullmatch(line.text))
    return [_whole(line) for line in titles if known[_setting(line)] >= 2 and _is_name(reading, line.text)]


def _setting(line: Line) -> tuple[str, str, int]:
    box = line.box
    return box.tag, box.classes, box.depth


def _signatures(reading: Reading) -> Iterator[Spot]:
    """The employer under a testimonial, as in "Jo Park, Head of Support, Northwind"."""
    for index, line in enumerate(reading.body):
        role = JOB_TITLE.search(line.text) or DEPARTMENT.match(line.text) if len(line.text) < 110 else None
        if not role or not _follows_praise(reading, index):
            continue
        employer = SIGNATURE.search(line.text, role.end())
        if employer and _is_name(reading, employer[1]):
            yield Spot(line, *employer.span(1))
        elif ", " in line.text[: role.end() + 20]:
            for below in reading.body[index + 1 : index + 2]:
                if not below.heading and re.fullmatch(NAME, below.text) and _is_name(reading, below.text):
                    yield _whole(below)


def _follows_praise(reading: Reading, index: int) -> bool:
    """Whether a quotation stands just above. On an about page, prose that names the company is a colleague's life."""
    for line in reversed(reading.body[max(0, index - 4) : index]):
        if JOB_TITLE.search(line.text[-40:]):
            break
        if reading.is_quoted(line) and len(line.text) > 20:
            return True
        if len(line.text) > 40:
            return reading.kind != "about" and bool(re.search(reading.name, line.text))
    return False

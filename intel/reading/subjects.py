"""Whose statement it is: the company's, or a customer's, partner's, host's or founder's.

The rules take only what is clearly the company's. The check of a model's answer refuses only what is clearly not.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from intel.reading.page import Line, Page
from intel.reading.wording import phrase_pattern, sentence_span
from intel.schema.evidence import PageKind
from intel.schema.facts import Fact

Owner = Literal["company", "other", "unclear"]

MAX_LOOK_BACK = 40
MAX_LINE_CHARACTERS = 20_000
MAX_SPOTS, MAX_SPOTS_PER_LINE = 500, 40
STORY_PATH = re.compile(
    r"case[-_]?stud|success|testimonial|/(?:customers?|clients?|stories|partners?|investors?)/.", re.I
)
COMPARISON = re.compile(r"alternative|\bvs\b|versus|/compar(?:e|ison)\b", re.I)
OTHERS_SECTION = re.compile(
    r"\b(?:partners|investors|backers|advis[oe]rs|board of|testimonials?|case stud|(?:customer|success) stor|portfolio"
    r"|sub-?processors|(?:customers|clients|users|people) (?:say|are saying|love)|our (?:customers|clients)\W*$)",
    re.I,
)
THIRD_PARTY = (
    r"(?i:\b(?:he|she|his|her|they|their|providers?|vendors?|(?:sub-?)?processors?|data ?cent(?:er|re)s?"
    r"|parent company|(?:our|a|one) (?:\w+ )?(?:customer|client|partner|investor|host)s?(?! (?:data|information|success"
    r"|support|base|trust)))\b)|\b(?:AWS|Amazon|Azure|GCP|Google Cloud|Heroku|Hetzner|DigitalOcean|Cloudflare|Stripe"
    r"|Paddle|PayPal|Braintree)\b"
)
ACTS = (
    r"(?:['’]s\b|,? \(|, (?:an?|which|who|with|founded|based|headquartered)\b| (?:also |now |recently |previously )?"
    r"(?:is|was|has|had|have|raise[sd]|(?:co-)?founded|started|launche[sd]|employs|joined|holds|maintains|uses|grew"
    r"|announce[sd]|close[sd]|secure[sd]|offers)\b)"
)
NOT_A_NAME = re.compile(
    r"It|Th(?:is|at|e|ere|ese)|What|Who|Here|Every\w*|All|Today|Now|Company|Security|Privacy|Compliance|Work"
    r"|Development|Headquarters|Team|Funding|Yes|No|Type|I+|[A-Z]{1,5}\d*|Inc|Ltd|GmbH|Regulation|Act|Shield|FedRAMP"
    r"|Series"
)
FOUNDERS = re.compile(r"(?<=ed) by [^,;]+ (?:in|on) (?:\w+ )?$")
AS_OBJECT = re.compile(
    r"\b(?:with|uses?|using|used|chose|adopted|than|like|unlike|before|to|by|for|joining|founding) $", re.I
)


class Spot(NamedTuple):
    """A place in a line where a value stands."""

    line: Line
    start: int
    end: int

    @property
    def before(self) -> str:
        """The sentence up to the value."""
        return self.line.text[sentence_span(self.line.text, self.start)[0] : self.start]

    @property
    def after(self) -> str:
        return self.line.text[self.end : sentence_span(self.line.text, self.end - 1)[1]]

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end]

    @property
    def sentence(self) -> str:
        return (self.before + self.text + self.after).strip()


class Reading:
    """A page, read for what it says about one company. `own` is whether the company published it."""

    def __init__(self, page: Page, kind: PageKind, names: list[str], own: bool) -> None:
        self.page, self.kind, self.names, self.own = page, kind, names, own
        self.name = phrase_pattern(names)
        self.body = page.body
        self.path = urlsplit(page.url).path
        self.compares = bool(COMPARISON.search(f"{self.path} {page.title}"))
        self.tells_of_others = kind == "customers" or bool(STORY_PATH.search(self.path))
        self._actors = re.compile(
            rf"(?P<named>{self.name})|(?P<other>{THIRD_PARTY})|(?P<we>(?i:\b(?:we|our|wir|unsere?|nous|notre)\b)"
            rf"|\bus\b)|(?P<it>(?i:\bthe (?:company|startup|firm)\b))|\b(?P<proper>[A-Z][\w&-]+)(?={ACTS})(?! \S+ "
            rf"(?:{self.name}|the company))"
        )

    def find(self, pattern: re.Pattern[str], lines: list[Line] | None = None) -> Iterator[Spot]:
        """Where a pattern matches: its last group that took part, or the whole match."""
        spots = (
            Spot(line, *match.span(match.lastindex or 0))
            for line in (self.body if lines is None else lines)
            for match in islice(pattern.finditer(line.text, 0, MAX_LINE_CHARACTERS), MAX_SPOTS_PER_LINE)
        )
        return islice(spots, MAX_SPOTS)

    def fact(self, field: str, value: str, spot: Spot) -> Fact:
        quote = spot.line.text if len(spot.line.text) < 300 else spot.sentence
        origin = "company" if self.own else "third_party"
        return Fact(field=field, value=value, quote=quote, lines=[spot.line.number], origin=origin)

    def above(self, line: Line, count: int = MAX_LOOK_BACK) -> list[Line]:
        """The lines before one, nearest first."""
        return self.page.lines[max(0, line.number - 1 - count) : line.number - 1][::-1]

    def headings(self, line: Line) -> list[str]:
        """The headings that a line stands under, nearest first."""
        level, found = line.heading or 7, list[str]()
        for earlier in self.above(line):
            if 0 < earlier.heading < level and not earlier.chrome:
                level = earlier.heading
                found.append(earlier.text)
        return found

    def introduction(self, line: Line) -> Line | None:
        """For a short line, the line ending in a colon that opens its list."""
        for earlier in self.above(line, 12) if len(line.text) < 80 else []:
            if earlier.text.endswith(":"):
                return earlier
            if earlier.heading or len(earlier.text) >= 80:
                break
        return None

    def is_quoted(self, line: Line) -> bool:
        in_quote = any(box.tag in ("blockquote", "q") for box in line.box.outwards())
        return in_quote or line.text.startswith(("“", '"', "„", "«"))

    def is_common(self, word: str) -> bool:
        """Whether the page also writes a word in lower case, so that its capital only starts a sentence."""
        return word.lower() in self._common_words

    def owner(self, spot: Spot) -> Owner:
        """The nearest subject decides: in the sentence, then earlier in the paragraph, then above the list."""
        line = spot.line
        foreign = (
            self.tells_of_others or self.is_quoted(line) or any(map(OTHERS_SECTION.search, self.headings(line)[:2]))
        )
        speaking = self.own and not foreign
        earlier = line.text[max(0, spot.start - 600) : spot.start - len(spot.before)]
        intro = self.introduction(line)
        near = self._subjects(FOUNDERS.sub("", spot.before), speaking)[-1:] or self._subjects(spot.after, speaking)[:1]
        far = self._subjects(earlier, speaking)[-1:] or self._subjects(intro.text if intro else "", speaking)[-1:]
        for subject in near + far:
            if subject != "unclear":
                return subject
        if foreign or self.compares or not (self.own or self._is_about_company):
            return "other"
        return "company" if "unclear" in near else "unclear"

    @cached_property
    def _is_about_company(self) -> bool:
        first = next((line.text for line in self.body if line.heading), "")
        return bool(re.search(self.name, f"{self.page.title} {first}"))

    @cached_property
    def _common_words(self) -> set[str]:
        return {word for line in self.body for word in re.findall(r"\b[a-z]{3,}\b(?!\.\w)", line.text)}

    def _subjects(self, text: str, speaking: bool) -> list[Owner]:
        """Who acts in a text, in order. "The company" is unclear: it is whoever was named before."""
        found: list[Owner] = []
        for match in self._actors.finditer(text):
            if match["named"]:
                if not AS_OBJECT.search(text[max(0, match.start() - 12) : match.start()]):
                    found.append("company")
            elif match["we"]:
                found.append("company" if speaking else "other")
            elif match["it"]:
                found.append("unclear")
            elif match["other"] or not (NOT_A_NAME.fullmatch(match[0]) or self.is_common(match[0])):
                found.append("other")
        return found

"""What a number or a place in a sentence stands for. The rules and the check of a model's answer both ask here."""

import re
from collections.abc import Callable

from intel.reading.money import SIGN, SIGNS
from intel.reading.page import Line
from intel.reading.subjects import Reading, Spot
from intel.schema.base import now
from intel.schema.facts import Fact

YEAR = r"(?:1[89]|20)\d\d(?!\d)"
FOUNDING = re.compile(
    r"\bfound(?:ed|ing|ation)|establish|incorporat|\best\b|\bstart|\bbeg[aiu]n|\bborn|\blaunch|\bsince|\bcreated"
    r"|\bset (?:up|out)|gründ|\bseit|\bfond[ée]|\bcréé|depuis|\bfunda|\bdesde|opgericht|設立|創業",
    re.I,
)
OTHER_EVENT = re.compile(
    r"acqui|\bjoin|award|\bwon\b|\braise|\breach|\bmerge|graduat|\bmoved|updated|copyright|©|certified|\bcustomer since"
    r"|\blaunch\w* (?:the|our|its|an?) (?!company|business)",
    re.I,
)
EVENT_REACH = 90
"""How many characters may lie between a year and the event that it dates."""
DAY_OF_MONTH = re.compile(r"\d(?:st|nd|rd|th)?[,./]? ?(?:[A-Z]\w+,? )?$")
EVENT = re.compile(f"(?P<other>{OTHER_EVENT.pattern})|{FOUNDING.pattern}", re.I)
PEOPLE = (
    r"people|person(?!al)|employ|staff|\bteam|colleague|member|\bof us\b|strong|folks|humans|engineers|headcount"
    r"|workforce|company size|mitarbeit|kolleg|köpf|salari|collabora|équipe|emplead|equipo|medewerk|[人名]"
)
LEADS_TO_COUNT = "of|is|size|has|grown|grew|to|now|numbers|counts|about|around|over|nearly|more|than|just|von|de"
NOT_STAFF = re.compile(
    r"\+? ?(?:%|-\d|(?:(?!people|employees|staff|in\b|across|and\b|team\b)[\w-]+ ){0,2}"
    r"(?:(?<!team )(?<!staff )members|users?|customers|clients|organi[sz]ations|companies|businesses|teams|brands"
    r"|countries|offices|cities|languages|years|days|months|hours|seats|projects|downloads|integrations|contributors"
    r"|subscribers|translators|freelancers|partners|locations|open|jobs|time ?zones|kunden|nutzer)\b|(?:\w+ )?(?:use"
    r"|using|trust|rely|who use|have signed)\b)",
    re.I,
)
STAFF_OF_OTHERS = re.compile(
    r"(?:up to|fewer than|less than|under|per|for|\d ?(?:to|or|[–-])|[$€£]|(?:used|trusted|loved) by|help\w*|serv\w+"
    r"|join|whether .*|(?:help|let|enabl)\w* .* its|your|(?:teams|companies|business(?:es)?|organi[sz]ations) (?:of"
    r"|with))(?: (?:over|more than|an?|teams? of))* ?$",
    re.I,
)
FUNDING = re.compile(
    r"\brais|\bfund|invest|series [a-h]\b|\bseed\b|\bbacke[dr]|\bround\b|financ|finanz|\blev[ée]|調達", re.I
)
NOT_FUNDING = re.compile(
    r"valu(?:ation|ed|ing)|revenue|\bARR\b|\bsav(?:e|ed|ings)\b|acqui|charit|donat|\bsales\b|\bdeals\b|price|\bper\b"
    r"|\bmonth\b",
    re.I,
)
TRIAL = re.compile(
    r"trial|\btry|\bfree|\btest|evaluat|kostenlos|essai|gratuit|prueba|gratis|on us|no charge|無料", re.I
)
NOT_A_TRIAL = re.compile(r"money.back|refund|guarantee|retention|history|notice", re.I)
SEAT_OF_BUSINESS = re.compile(
    r"headquarter|\bHQ\b|\b(?:head|main|registered|principal) (?:office|place)|\bbased\b|located|\bhome\b|\bmade "
    r"(?:with \S+ )?in|\bsitz|hauptsitz|siège|\bsede\b|\bbasée?|本社|\b(?:work\w*|operat\w+|run\w*|built) (?:\w+ )?"
    r"(?:from|out of|in)\b|\bour office\b",
    re.I,
)
ELSEWHERE = re.compile(
    r"\blaws?\b|courts?\b|jurisdiction|arbitrat|\bhost(?:ed|ing)|\bservers?\b|data ?cent|\bstored|\boffices\b|\ban? "
    r"(?:\w+ )?office\b|if you|\b(?:users?|customers?|residents?)\b|\b(?:role|position|job|candidates?)\b",
    re.I,
)
POSTAL_ADDRESS = re.compile(r"\d.{0,60}\b\d{4,5}\b|\b(?:Street|St\.|Road|Avenue|Suite)\b")


def label_of(reading: Reading, line: Line) -> str:
    """For a value that stands alone on its line, the short line that shares a box with it and with nothing else."""
    for box in line.box.outwards() if len(line.text) < 60 else ():
        others = [other for other in reading.page.lines_in(box)[:3] if other is not line]
        if others:
            return (others if len(others) == 1 else reading.above(line, 1) or others)[0].text[:80]
    return ""


def is_headquarters(reading: Reading, spot: Spot) -> bool:
    """The nearest cue decides, so that "based in Oslo, with offices in Lisbon" gives Oslo alone."""
    if cues := list(re.finditer(f"(?P<seat>{SEAT_OF_BUSINESS.pattern})|{ELSEWHERE.pattern}", spot.before, re.I)):
        cue = cues[-1]
        weak = cue["seat"] and not re.search(r"head|HQ", cue[0], re.I)
        return bool(cue["seat"]) and not (
            weak and ELSEWHERE.search(spot.before[max(0, cue.start() - 25) : cue.start()])
        )
    label = label_of(reading, spot.line)
    if SEAT_OF_BUSINESS.search(spot.after[:25].partition(",")[0]) or (
        SEAT_OF_BUSINESS.search(label) and "(" not in label
    ):
        return True
    prose = reading.kind == "about" and len(spot.sentence.split()) > 4
    return bool(prose or POSTAL_ADDRESS.search(spot.sentence)) and not ELSEWHERE.search(spot.sentence)


def _founded(reading: Reading, spot: Spot, value: str) -> Fact | None:
    """The nearest event decides. A year with none is the founding only if the company's own story starts with it."""
    if spot.line.noise or not re.fullmatch(YEAR, spot.text) or int(spot.text) > now().year:
        return None
    before, after = re.split(YEAR, spot.before)[-1][-EVENT_REACH:], re.split(YEAR, spot.after)[0][:EVENT_REACH]
    if spot.sentence == spot.text:
        after = label_of(reading, spot.line)
    if nearest := [*EVENT.finditer(before)][-1:] or [*EVENT.finditer(after)][:1]:
        founding = not nearest[0]["other"]
    else:
        earliest = min((one.text for one in reading.find(re.compile(rf"\b{YEAR}"))), default="")
        told = not spot.before or (reading.owner(spot) == "company" and not DAY_OF_MONTH.search(spot.before))
        founding = told and spot.text == earliest and reading.kind in ("about", "careers", "home")
    return reading.fact("company.founded", value, spot) if founding else None


def _team_size(reading: Reading, spot: Spot, value: str) -> Fact | None:
    after = f" {label_of(reading, spot.line)}" if spot.sentence.rstrip("+") == spot.text else spot.after
    nickname = "|".join(rf"{re.escape(name)}\w" for name in reading.names) or "(?!)"  # "60 Fernwooders"
    counted = re.match(rf"\+?[ -]?(?:[\w-]+,? ){{0,3}}?(?:{PEOPLE}|{nickname})", after, re.I)
    introduced = re.search(rf"(?:{PEOPLE}|\bwe(?: are|['’]re))\w*:?(?: (?:{LEADS_TO_COUNT})\b:?)* $", spot.before, re.I)
    if reading.kind == "pricing" or not (counted or introduced) or not value.isdecimal():
        return None
    year = re.fullmatch(YEAR, spot.text) and re.search(r"\b(?:in|since|(?<!team )of) $", spot.before, re.I)
    if year or NOT_STAFF.match(after) or STAFF_OF_OTHERS.search(spot.before):
        return None
    at_least = after.startswith("+") or re.search(r"(?:over|more than) $", spot.before, re.I)
    return reading.fact("company.team_size", value, spot).model_copy(update={"note": "at least" if at_least else ""})


def _funding(reading: Reading, spot: Spot, value: str) -> Fact | None:
    before, after = re.split(r"\d", spot.before)[-1], re.split(r"[\d,;]| (?:at|and|to) ", spot.after)[0]
    sign = re.search(rf"({SIGN}) ?$", before) or re.match(rf"\.? ?(?:d['’])?({SIGN})", after)
    context = f"{spot.sentence} {label_of(reading, spot.line)}"
    if (
        not sign
        or not FUNDING.search(context)
        or NOT_FUNDING.search(f"{before[-30:].rpartition(' rais')[2]} {after[:25]}")
        or float(value) < 10_000
    ):
        return None
    stage = re.search(r"series [a-h]\b|(?:pre-)?seed\b|\bround\b", f"{after} {before}", re.I)
    total = re.search(r"total|to date|so far", f"{before} {after}", re.I)
    note = f"one round: {stage[0]}".removesuffix(": round") if stage and not total else ""
    unit = SIGNS[sign[1]]
    return reading.fact("company.funding", value, spot).model_copy(update={"unit": unit, "note": note})


def _trial(reading: Reading, spot: Spot, value: str) -> Fact | None:
    near = f"{spot.before[-40:]} {spot.after[:40]}"
    timed = re.match(r"[\s-]*(?:\w+ )?(?:day|tag|täg|jour|día|giorni|dag|日|week|woche|month|monat)", spot.after, re.I)
    offered = TRIAL.search(f"{spot.sentence} {label_of(reading, spot.line)}")
    refund = NOT_A_TRIAL.search(spot.after[:25]) or (NOT_A_TRIAL.search(near) and "trial" not in near.lower())
    return reading.fact("trial_days", value, spot) if timed and offered and not refund else None


FIGURES: dict[str, Callable[[Reading, Spot, str], Fact | None]] = {
    "company.founded": _founded,
    "company.team_size": _team_size,
    "company.funding": _funding,
    "trial_days": _trial,
}
"""For each numeric field: the fact, if the number at a spot can be that field's value."""

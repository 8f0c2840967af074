"""Tells content from what a crawler gets in its place. Length alone never makes a wall: a short page is content."""

import re

from intel.reading.money import find_amounts
from intel.reading.page import Line, Page

MAX_WALL_CHARACTERS = 2500
"""A page with more text than this, its navigation apart, is content whatever it says."""
THIN_CHARACTERS = 400
CHALLENGE = re.compile(
    r"^just a moment|^attention required|^one more step|^security check\W*$|^(?:re|h)?captcha\W*$|^bot verification|"
    r"(?:verify|verifying|confirm|prove|make sure|checking)(?: that| if)? you(?:['’]re| are) (?:a |not a )?(?:human|"
    r"(?:ro)?bot)|are you (?:a )?(?:human|robot)|not a robot|checking (?:your browser|if the site connection)"
    r"|human verification|(?:complete|solve|enter) the (?:security check|captcha|challenge|characters)|press (?:&"
    r"|and) hold|unusual traffic|javascript and cookies to continue|pardon our interruption"
    r"|performing security verification|incapsula incident|access (?:to this page )?(?:has been |is )?denied|you"
    r"(?:['’]ve| have) been blocked|request (?:was )?(?:blocked|rejected)|^(?:error )?(?:40[13]|429)\W+(?:forbidden"
    r"|unauthorized|error)|^forbidden$|^too many requests|being rate limited|not available in your (?:country"
    r"|region)|kein roboter|zugriff verweigert|ein mensch sind|pas un robot|accès refusé|acceso denegado"
    r"|доступ ограничен|не робот|капч|安全验证|ロボットではありません",
    re.I,
)
MISSING = re.compile(
    r"^(?:error |http )?404(?! ?[$€£\w]\S*/)(?:$|\W{2}| error| not| page)|\berror 404\b|^not found\W*$|\bpage "
    r"(?:you.{0,40})?(?:was |is |could |can ?)?(?:not|n?['’]t) (?:be )?found|(?:n['’]t|not) find (?:that|the"
    r"|this) page|\bpage (?:you.{0,40})?(?:does(?: not|n['’]t) exist|no longer exists)|seite "
    r"(?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|p[áa]gina n(?:o|ão) encontrada|pagina non trovata"
    r"|страница не найдена|ページが見つかりません",
    re.I,
)
OUT_OF_SERVICE = re.compile(
    r"(?:down for|under(?:going)?) (?:scheduled )?(?:maintenance|construction)|temporarily unavailable"
    r"|^service unavailable|^50[0234] \w+ \w+|^internal server error|^bad gateway|^application error|^"
    r"(?:oops\W+)?something went wrong\W*$|domain (?:name )?(?:is|may be) for sale|account has been suspended"
    r"|^welcome to nginx",
    re.I,
)
LOGIN = re.compile(r"\b(?:log|sign)[ -]?(?:in|on)\b|welcome back|anmeld|connexion|iniciar sesi|ログイン|password", re.I)
LOGIN_DEMAND = re.compile(
    r"\b(?:log(?:ged)?|sign(?:ed)?)[ -]?in (?:is required|required|to (?:continue|view|see|access))", re.I
)
CONSENT = re.compile(
    r"cookie|consent|privacy|datenschutz|before you continue|personali[sz]ed (?:ads|content)|^\W*(?:accept|reject"
    r"|decline|allow|deny|(?:i )?agree|ok(?:ay)?\b|got it|manage|settings|preferences|customi[sz]e|save|close"
    r"|learn more|more options|(?:only |strictly )?(?:necessary|essential)|alle |akzeptieren|ablehnen|tout |refuser"
    r"|aceptar|rechazar)[\w /]{0,25}\W*$",
    re.I,
)
WAITING = re.compile(
    r"^\W*(?:loading|please wait|redirecting|skip to)[\w ]{0,25}\W*$|(?:enable|requires?|turn on|without"
    r"|need) javascript|javascript (?:is |must be )?(?:required|disabled|enabled)",
    re.I,
)
TEMPLATE = re.compile(r"\{\{.{1,80}?\}\}|\[\[.{1,80}?\]\]")
SHELL = "an empty page that needs scripts"


def wall_reason(page: Page) -> str:
    """What the page is in place of content, or "" for content."""
    body = page.body
    size = sum(len(line.text) for line in body)
    if size > MAX_WALL_CHARACTERS:
        return ""
    # On a page of some length only the title and main heading say what it is: a form may hold a hidden error message.
    heading = min((line for line in body if line.heading), key=lambda line: line.heading, default=None)
    leads = [*re.split(r" [|·–—-] ", page.title), *(line.text for line in ([heading] if heading else body[:1]))]
    if any(map(OUT_OF_SERVICE.search, leads)):
        return "an error or maintenance page"
    if size < THIN_CHARACTERS and any(map(find_amounts, body)):
        return ""
    said = leads + [line.text for line in body if size < THIN_CHARACTERS]
    if any(map(CHALLENGE.search, said)):
        return "a CAPTCHA or a refusal of robots"
    if any(map(MISSING.search, said + [alt for _, alt in page.images if alt.startswith("404")])):
        return 'a "not found" page'
    only_form = all(len(line.text.split()) < 3 or LOGIN.search(line.text) for line in body)
    if any(map(LOGIN_DEMAND.search, said)) or (
        page.has_password_field and (only_form or any(map(LOGIN.search, leads)))
    ):
        return "a login page"
    return _emptiness(page, body)


def needs_scripts(page: Page) -> bool:
    """Whether a browser is likely to show more. Never for a challenge: a wall is recorded, not passed."""
    if not page.has_scripts or wall_reason(page) not in ("", SHELL):
        return False
    body = page.body
    unfilled = any(TEMPLATE.search(line.text) or WAITING.match(line.text) for line in body if "kip to" not in line.text)
    return unfilled or sum(len(line.text) for line in body) < THIN_CHARACTERS


def _emptiness(page: Page, body: list[Line]) -> str:
    shown = [line for line in body if not WAITING.search(line.text)]
    notice = any("cookie" in line.lower for line in shown or page.lines if not line.chrome)
    if notice and all(CONSENT.search(line.text) for line in shown):
        return "only a cookie notice" if shown or not page.has_scripts else SHELL
    if not shown:
        # With no scripts to fill it, a page of nothing but links is all that its site has to say.
        return SHELL if page.has_scripts or body or not page.links else ""
    stray_word = len(shown) == 1 and shown[0].text.isascii() and " " not in shown[0].text and not shown[0].heading
    return SHELL if stray_word and not page.links else ""

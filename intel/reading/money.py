"""Finds amounts of money in a line, in the number formats of Europe, India and Japan. It does not judge them."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace

from intel.reading.layout import Box, Line, Piece
from intel.reading.looks import RAISED, STRUCK
from intel.reading.vocabulary import anywhere

MAX_LINE_CHARACTERS = 20_000
CODES = (
    "USD EUR GBP CHF CAD AUD NZD SGD HKD JPY CNY KRW INR BRL MXN SEK NOK DKK PLN CZK HUF RON RUB UAH ZAR AED SAR ILS "
    "IDR MYR THB VND NGN KES PKR TWD COP CLP ARS EGP UGX TZS GHS RWF ZMW ETB XOF XAF MAD TND DZD QAR KWD BHD OMR "
    "JOD BDT LKR NPR PEN UYU DOP CRC GTQ BGN RSD ISK KZT BYN"
)
SIGNS = {code: code for code in CODES.split()} | {
    **{"$": "USD", "US$": "USD", "US $": "USD", "$US": "USD", "＄": "USD", "dollars": "USD", "ドル": "USD"},
    **{"C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "S$": "SGD", "HK$": "HKD", "NT$": "TWD"},
    **{"R$": "BRL", "MX$": "MXN", "€": "EUR", "Euro": "EUR", "euro": "EUR", "euros": "EUR", "£": "GBP"},
    **{"¥": "JPY", "￥": "JPY", "円": "JPY", "元": "CNY", "₩": "KRW", "원": "KRW", "₹": "INR", "Rs": "INR"},
    **{"Fr": "CHF", "SFr": "CHF", "zł": "PLN", "Kč": "CZK", "Ft": "HUF", "lei": "RON", "₽": "RUB", "руб": "RUB"},
    **{"₴": "UAH", "₺": "TRY", "TL": "TRY", "₪": "ILS", "₦": "NGN", "₱": "PHP", "฿": "THB", "₫": "VND"},
    **{"VNĐ": "VND", "đ": "VND"},
    **{"Rp": "IDR", "RM": "MYR", "kr": ""},
    **{"грн": "UAH", "KSh": "KES", "Ksh": "KES", "৳": "BDT", "₸": "KZT", "₵": "GHS", "ريال": "SAR", "ر.س": "SAR"},
    **{"eur": "EUR", "Euros": "EUR", "EURO": "EUR", "usd": "USD", "Dollar": "USD", "dólares": "USD"},
    **{"Kr": "", "р.": "RUB"},
    **{"CDN$": "CAD", "CAN$": "CAD", "$CA": "CAD", "$ CA": "CAD", "$ US": "USD", "U$S": "USD", "S/": "PEN"},
    "â‚¬": "EUR",  # Published so, by sites that decoded their own text wrongly.
}
CROWNS = {"sv": "SEK", "da": "DKK", "nb": "NOK", "nn": "NOK", "no": "NOK", "is": "ISK"}
DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "TWD", "COP", "CLP", "ARS")
MULTIPLES = {"k": 1e3, "K": 1e3, "万": 1e4, "M": 1e6, "B": 1e9, "million": 1e6, "billion": 1e9, "Mio": 1e6}

ANY_SIGN = anywhere("|".join(map(re.escape, sorted(SIGNS, key=len, reverse=True))))
SIGN = ANY_SIGN.pattern
NUMBER = (
    r"\d{1,3}(?:[ '’]\d{3}){1,4}(?:[.,]\d\d?)?(?!\d)|\d{1,3}(?:,\d\d){1,3},\d{3}(?:\.\d\d?)?(?!\d)"
    r"|\d{1,4}['’]\d\d(?!\d)|(?<=[$£])\.\d{1,8}"
    r"|\d{1,12}(?:[.,]\d{3}(?!\d)){0,4}(?: ?[.,]\d{1,8}|[.,] \d\d(?![\d%]| [a-z]{4}))?"
)
MULTIPLE = r"[kKMB](?![A-Za-z])| ?万(?P<rest>\d千|\d,?\d{3})?| (?:[mb]illion|Mio)\b"
FIGURE = rf"(?P<number>{NUMBER})(?:[.,][-–—]{{1,2}})?(?P<multiple>{MULTIPLE})?"
LEADING = re.compile(
    rf"(?:(?<![A-Za-z])|(?=[₹¥]))(?:(?P<first>{'|'.join(DOLLARS)}) ?(?=\$))?(?P<sign>{SIGN})(?:(?<=[a-z])\.)? ?{FIGURE}"
)
TRAILING = re.compile(rf"(?<![\d.,]){FIGURE} ?(?P<sign>{SIGN})(?![A-Za-z])")
BARE = re.compile(FIGURE)
CODE = re.compile(rf" ?\(?({'|'.join(DOLLARS)})\b\)?")
WHOLE = re.compile(r"(\d{1,6})[.,]? ?$")
SIGN_ICON = re.compile(r"-(?:(?P<USD>usd|dollar)|(?P<EUR>euro?)|(?P<GBP>gbp|pound|sterling)|(?P<INR>inr|rupee))\b")
AFTER_SIGN = re.compile(r"(?<=€)\d\d(?![\d.,]?\d| ?[€%])")
"""Cents as French shops write them: 9€90."""
DIGIT = re.compile(r"\d")


@dataclass(slots=True, eq=False)
class Amount:
    value: float
    currency: str | None
    sign: str
    """The currency as written, or "" for a bare number."""
    line: Line
    start: int
    end: int
    piece: Piece
    """The run of text that holds the first digit."""

    @property
    def raw(self) -> str:
        return self.line.text[self.start : self.end]

    @property
    def box(self) -> Box:
        return self.piece.box

    @property
    def struck(self) -> bool:
        return bool(self.box.style & STRUCK)


def parse_number(text: str) -> float:
    """Three digits after the last separator make it a thousands mark, unless the number begins with 0 or has both."""
    if text.isdecimal():
        return float(text)
    groups = re.split(r"[.,]|['’](?=\d\d$)", re.sub(r" |['’](?=\d{3})", "", text))
    mixed = "." in text and "," in text
    if len(groups) > 1 and (len(groups[-1]) != 3 or mixed or not int(groups[0] or 0)):
        return float("".join(groups[:-1]) + "." + groups[-1])
    return float("".join(groups))


def find_amounts(line: Line, language: str = "") -> list[Amount]:
    text = line.text[:MAX_LINE_CHARACTERS]
    if not ANY_SIGN.search(text):
        return []
    amounts: list[Amount] = []
    done = 0
    leading, trailing = LEADING.search(text), TRAILING.search(text)
    while match := _first(line, leading, trailing):
        amounts.append(_amount(line, match, language))
        done = amounts[-1].end
        leading = leading and (leading if leading.start() >= done else LEADING.search(text, done))
        trailing = trailing and (trailing if trailing.start() >= done else TRAILING.search(text, done))
    return amounts


def with_sign(amount: Amount, sign: str, language: str) -> Amount:
    return replace(amount, sign=sign, currency=_currency(sign, language[:2]))


def bare_amount(line: Line, start: int = 0) -> Amount | None:
    """The number at this place, for a page that draws its currency sign with a style sheet or an icon."""
    match = BARE.match(line.text, start)
    amount = match and _amount(line, match, "")
    if amount:
        near = (amount.box, *amount.box.children[:2], *(amount.box.parent or amount.box).children[:2])
        icons = (SIGN_ICON.search(box.classes) for box in near if box.start == box.end)
        if icon := next(filter(None, icons), None):
            amount.currency = icon.lastgroup
    return amount


def _first(line: Line, leading: re.Match[str] | None, trailing: re.Match[str] | None) -> re.Match[str] | None:
    """A sign between two numbers goes to the one that it touches: "10 $49", but "10€ 49"."""
    if not leading or not trailing:
        return leading or trailing
    if leading.start("sign") == trailing.start("sign"):
        raised = line.pieces[_piece_at(line, leading.start("number"))].box.style & RAISED
        touches_next = leading.end("sign") == leading.start("number") and not raised
        return leading if touches_next and trailing.end("number") < trailing.start("sign") else trailing
    return min(leading, trailing, key=re.Match[str].start)


def _amount(line: Line, match: re.Match[str], language: str) -> Amount:
    start, end, number = match.start(), match.end(), match["number"]
    index = _piece_at(line, match.start("number"))
    piece, following = line.pieces[index], line.pieces[index + 1 : index + 2]
    if (
        " " in number
        and match.re is LEADING
        and match["sign"] in "$£"
        and re.fullmatch(r"\d+ \d{3} [a-z]{4}", line.text[match.start("number") : end + 5])
    ):
        # "$29 100 credits" is two numbers.
        end, number = end - 4, number[:-4]
    elif following and " " in number and following[0].text[0].isdigit() and piece.text[-1].isdigit():
        # Two elements side by side are two numbers, and not the thousands of one.
        if match.re is TRAILING:
            return _amount(line, TRAILING.search(line.text, following[0].offset) or match, language)
        end = piece.offset + len(piece.text)
        number = line.text[match.start("number") : end]
    rest = match["rest"] or ""
    value = parse_number(number) * MULTIPLES.get((match["multiple"] or "").removesuffix(rest).strip(), 1)
    value += parse_number(rest.replace("千", "000")) if rest else 0
    if number.isdigit() and following and _are_cents(following[0], end):
        value += int(following[0].text) / 100
        end = following[0].offset + 2
    elif (
        match.re is TRAILING
        and _are_cents(piece, start)
        and (whole := WHOLE.search(line.text, max(start - 8, 0), start))
    ):
        value, start, piece = int(whole[1]) + value / 100, whole.start(), line.pieces[index - 1]
    elif match.re is TRAILING and number.isdigit() and (cents := AFTER_SIGN.match(line.text, end)):
        value, end = value + int(cents[0]) / 100, cents.end()
    sign = match.groupdict().get("first") or match.groupdict().get("sign") or ""
    if sign == "$" and (code := CODE.match(line.text, end)):
        sign, end = code[1], code.end() - code[0].endswith(")") * ("(" not in code[0])
    return Amount(round(value, 8), _currency(sign, language[:2]), sign, line, start, end, piece)


def _currency(sign: str, language: str) -> str | None:
    if sign in ("kr", "Kr"):
        return CROWNS.get(language)
    return "CNY" if language == "zh" and sign in ("¥", "￥") else SIGNS.get(sign)


def _are_cents(piece: Piece, position: int) -> bool:
    if len(piece.text) != 2 or not piece.text.isdecimal() or not -1 <= piece.offset - position <= 2:
        return False
    return bool(piece.box.style & RAISED) or piece.box.tag == "small" or piece.text in ("00", "99", "95")


def _piece_at(line: Line, position: int) -> int:
    return bisect_right(line.pieces, position, key=lambda piece: piece.offset) - 1 if len(line.pieces) > 1 else 0

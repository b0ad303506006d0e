"""Numbers with their comparators and units, and dates, as patterns over lower-case text."""

import re
from calendar import month_abbr
from functools import lru_cache
from math import inf

from msgspec import Struct

DAYS_IN = {"hour": 1 / 24, "day": 1.0, "week": 7.0, "month": 30.44, "year": 365.25}
UPPER_NORMAL = "x ULN"

_WORDS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
)  # fmt: skip
_NUMBER = (
    r"(?:0,\d{2,3}(?![\d,])|\d{1,3}(?:[, ]000|,\d{3}(?!\d))+|\d+(?:\.\d+|,\d\d?(?![\d,]| or))?|\.\d+|"
    rf"(?:{'|'.join(_WORDS)})\b(?: \(\d+\))?)"
)
_ROMANS = ("0", "i", "ii", "iii", "iv")
_ROMAN = r"(?(grade)(?:iv|i{1,3})\b|(?!))"
_LESS = r"(?:less|lower|fewer|younger|shorter|smaller) than|below|under"
_MORE = r"(?:more|greater|higher|older|longer|larger) than|above|over|exceed(?:s|ing)?|in excess of"
_AT_LEAST = (
    rf">[ /]?(?:or )?=|=[ /]?>|at least|(?:a )?minimum(?: of)?|not? (?:be )?(?:{_LESS})|(?:{_MORE}"
    rf"|greater|more) or equal(?: to| than)?|equal (?:to )?or (?:{_MORE})"
)
_AT_MOST = (
    r"<[ /]?(?:or )?=|=[ /]?<|at most|up to|(?:a )?maximum(?: of)?|not? (?:be |to |have )?(?:received "
    rf"|had )?(?:{_MORE})|(?:{_LESS}|less) or equal(?: to| than)?|equal (?:to )?or (?:{_LESS})"
)
_WITHIN = r"(?:within|in|during)(?: the)? (?:last|past|previous|preceding|prior)|within(?: the)?"
_TIME = r"hours?|hrs?|days?|weeks?|wks?|months?|mos?|years?|yrs?|[dy]"
_NORMAL = (
    # In "3.1 (ULN 1.2)" it opens the normal range, and is no unit.
    r"(?!\(?(?:i?uln|normal|upper limit(?: of normal)?)[ :=<]{1,3}\d)"
    r"(?:(?:[x*?]|times|fold)\.? ?)?(?:(?:of|the|above|institution\S*|local|laboratory) )*"
    r"(?:\(?i?u[ln]{2}\b\)?|upper (?:limits?|normal|reference)(?: (?:of|the|normal|limits?|range|value))*"
    r"(?: \(i?uln\))?|normal)"
)
_PREFIX = r"(?:[mnpuk]|mc|micro|milli|nano|kilo)?"
_AMOUNT = (
    rf"{_PREFIX}(?:g(?:ms?|r|rams?)?|mol(?:es?)?|eq|iu|u(?:nits?)?|l(?:s|it(?:er|re)s?)?)|cc|cells|k"
    r"|copies|beats|breaths|[cm]m|(?:centi|milli)met(?:er|re)s?"
)
_PER = (
    r"(?: ?/ ?| per )(?:(?:[dmu]|mc|micro|milli|deci)?l(?:it(?:er|re))?|(?:cu(?:bic)? ?)?mm\^?[3?]?|cmm"
    r"|m(?:in(?:ute)?|n)|m ?[\^*]?[2?]|m|kg|g|m?mol|d(?:ay)?|h(?:ou)?r?|s(?:ec)?|week|24 ?h\w*"
    r"|1[.,]7\d? ?m\^?[2?]?)"
)
_UNIT = (
    rf"(?:(?:(?:[x*?] ?)?10 ?[\^e*]? ?[\d?]|(?<=\d)e9) ?(?:cells)?|{_AMOUNT})?(?:{_PER})+|(?:m?g)?%|percent"
    rf"|mm ?hg|cm ?h2o|[cm]m[23]|microns?|um|{_AMOUNT}|(?:m|milli-?)?sec(?:onds?)?|ms|lbs?|pounds"
    r"|bpm|gy|points?|degrees?(?: c(?:elsius)?)?|\? ?[cf]|ppm|minutes"
)
_UNITS = rf"{_NORMAL}|(?:{_TIME}|{_UNIT})(?![a-z])"
# How a quantity can begin. Few words do, and this turns the rest away in a fraction of the time.
_OPENING = (
    rf"[\d.<>=]|{'|'.join(_WORDS)}|less|lower|fewer|younger|shorter|smaller|below|under|more|greater|higher"
    r"|older|longer|larger|above|over|exceed|equal|at |a m|minimum|maximum|not? |up to|within|in |during"
    r"|between|grade|class|g\d|i[iv]*\b"
)
QUANTITY = (
    rf"(?={_OPENING})(?:(?:(?P<least>{_AT_LEAST})|(?P<most>{_AT_MOST})|(?P<more>>|{_MORE})|(?P<less><|{_LESS})|(?P<within>{_WITHIN})"
    r"|(?P<between>between)) ?(?:to |the age of |ages? )?)?(?P<grade>(?:grades?|class(?:es)?) ?|g"
    r"(?=[1-4]\b)|(?<=nyha ))?"
    rf"(?<![\d.])(?P<first>{_NUMBER}|{_ROMAN})"
    r"(?:(?:, ?\d(?!\.?\d))*(?:,? or (?=\d(?!\.?\d)|two|three|iv\b|iii)|/(?=iv|iii)"
    r"|(?<= 0)/(?=[12]\b)|, ?(?=\d(?!\.?\d| ?[a-z]))"
    r"|(?: ?(?:%|years?))?(?: ?[-~] ?| to |(?(between) and |(?!))))"
    rf"(?:<=? ?)?(?P<last>{_NUMBER}|{_ROMAN}))?(?P<plus>\+(?!\d))?(?:[ -]?(?P<unit>{_UNITS}))?"
    r"(?:(?: old| of age)?,? (?:or|and) (?:(?P<up>more|greater|higher|above|over|older|longer)|"
    r"(?P<down>less|lower|below|under|fewer|younger))\b(?! than))?"
)
_MONTHS = [name.lower() for name in month_abbr[1:]]
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct"
    r"(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR = r"(?:19[5-9]|20[0-9])\d"
DATE = (
    rf"(?:{_YEAR}-\d\d(?:-\d\d)?|\d\d?[/.-]\d\d?[/.-]{_YEAR}|\d\d?/\d\d?/\d\d|(?:0?[1-9]|1[0-2])[/.-]{_YEAR}"
    rf"|(?:0?[1-9]|1[0-2])/[12]\d(?! ?(?:\+|lymph|node|ln|core|sln|pos|axill|\)))"
    rf"|(?:\d\d?(?:st|nd|rd|th)?[ -])?{_MONTH}\.?[ -](?:\d\d?(?:st|nd|rd|th)?,? )?(?:{_YEAR}|'\d\d)|{_YEAR}"
    rf"|'\d\d)(?![\d/]| ?(?:{_UNIT})(?![a-z]))"
)
_THOUSANDS = re.compile(r"(?<!^0)[, ](?=\d{3})")
_DIGITS = re.compile(r"\d+")
_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (" per ", "/"),
        (r"^\? ?(?=[cf]$)|degrees? (?=c)", "deg"),
        (r"elsius|onds?$|[ ?^*-]|^cells|/1[.,]7.*|(?<=min)/24.*", ""),
        ("microns?", "um"),
        ("mc|micro", "u"),
        ("milli", "m"),
        ("nano", "n"),
        ("kilo", "k"),
        ("deci", "d"),
        ("centi", "c"),
        ("met(?:er|re)s?", "m"),
        (r"lit(?:er|re)s?|ls\b", "l"),
        (r"g(?:rams?|ms?|r)\b", "g"),
        ("units?", "u"),
        ("moles?", "mol"),
        ("minutes?|mn", "min"),
        ("g%", "g/dl"),
        ("percent", "%"),
        ("pounds", "lb"),
        (r"^/(?:cu(?:bic)?|c)?mm3?$", "/ul"),
    )
]


class Quantity(Struct, frozen=True, gc=False):
    """The numbers from `low` to `high`; a plain number is both."""

    low: float
    high: float
    unit: str = ""
    # The one finite end is left out, as in "over 3".
    is_strict: bool = False

    @property
    def value(self) -> float:
        return self.high if self.low == -inf else self.low

    @property
    def is_plain(self) -> bool:
        return self.low == self.high

    @property
    def days(self) -> float | None:
        return self.value * DAYS_IN[self.unit] if self.unit in DAYS_IN else None


def read_quantity(found: re.Match[str], text: str) -> Quantity:
    """`text` is as written, where a sign still shows whether it takes in its number."""
    first = _number(found["first"])
    unit = "grade" if found["grade"] is not None else unit_of(found["unit"] or "")
    if found["last"]:
        return Quantity(*sorted((first, _number(found["last"]))), unit)  # type: ignore[call-arg, arg-type]
    is_strict = bool(found["more"] or found["less"]) and text[found.start()] not in "≤≥≦≧⩽⩾"
    if found["least"] or found["more"] or found["up"] or found["plus"]:
        return Quantity(first, inf, unit, is_strict)
    if found["most"] or found["less"] or found["down"] or found["within"]:
        return Quantity(-inf, first, unit, is_strict)
    return Quantity(first, first, unit)


@lru_cache(maxsize=2000)
def _number(written: str) -> float:
    if written in _ROMANS:
        return float(_ROMANS.index(written))
    if written[0].isalpha():
        return float(_WORDS.index(written.partition(" ")[0]))
    return float(_THOUSANDS.sub("", written).replace(",", "."))


@lru_cache(maxsize=1000)
def unit_of(written: str) -> str:
    """One spelling for each unit."""
    if not written:
        return ""
    if "normal" in written or "upper" in written or "uln" in written or "unl" in written:
        return UPPER_NORMAL
    if re.fullmatch(_TIME, written):
        return next(name for name in DAYS_IN if name[0] == written[0])
    if "10" in written or written.startswith(("k/", "e9")) or written == "k":
        return "10^9/l"
    for spelling, plain in _SPELLINGS:
        written = spelling.sub(plain, written)
    return written


def read_date(written: str) -> str:
    """A match of `DATE` as `yyyy`, `yyyy-MM` or `yyyy-MM-dd`. The month comes first unless it cannot."""
    numbers = [int(digits) for digits in _DIGITS.findall(written)]
    if month := re.search(_MONTH, written):
        year, rest = numbers[-1], [_MONTHS.index(month[0][:3]) + 1, *numbers[:-1]]
    elif numbers[0] > 1900:
        year, *rest = numbers
    else:
        *rest, year = numbers
        if len(rest) == 2 and (rest[0] > 12 or "." in written):
            rest.reverse()
    if year < 100:
        year += 2000 if year < 50 else 1900
    is_real = all(1 <= number <= most for number, most in zip(rest, (12, 31), strict=False))
    return "-".join([str(year), *(f"{number:02}" for number in rest if is_real)])

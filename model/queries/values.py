"""Performance status, laboratory values and named scores."""

import re
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from trialsift.model.patient import Measure, Patient
from trialsift.model.queries.chart import Chart, Sentence
from trialsift.model.text.measures import scales
from trialsift.model.text.quantities import DAYS_IN
from trialsift.model.text.readings import Reading, readings_in
from trialsift.model.text.tokens import Token

_NOT_THE_PATIENTS = frozenset({"family section", "advice section", "uncertain section"})
_VALUE = r"(?P<value>\d{1,3}(?:\.\d{1,3})?)"
_IS = r"(?: (?:of|is|was|index|score|level))*[ :=|~(]{0,5}"
# Ways of writing a value that only charts have. A `plus` is added to the value.
_SHORTHAND = [
    (measure, re.compile(rf"(?<![\w.-])(?:{pattern})"))
    for measure, pattern in (
        ("ecog", r"(?:ecog|ps)-?(?P<value>[0-4])\b(?!\+)"),
        ("ecog", r"ecog (?:ps )?(?:of |is )?(?P<value>)zero\b"),
        ("testosterone", rf"t <?{_VALUE} ng/dl"),
        ("weight", rf"(?<=, ){_VALUE} kg(?=[,.]|$)"),
        ("saturation", r"sats? (?P<value>[7-9]\d|100) ?%"),
        ("karnofsky", r"kps-?(?P<value>\d0|100)\b"),
        ("systolic", rf"(?:bp|blood pressure){_IS}(?P<value>\d{{2,3}})/\d{{2,3}}\b"),
        ("diastolic", rf"(?:bp|blood pressure){_IS}\d{{2,3}}/(?P<value>\d{{2,3}})\b"),
        ("gleason", rf"(?:gleason|gs|gl){_IS}(?P<value>[3-5]) ?\+ ?(?P<plus>[3-5])\b"),
        ("child-pugh", r"(?:cp|ctp|cps)[ -]?[abc] ?\(?(?P<value>[5-9]|1[0-5])\b"),
        ("ast", rf"ast/alt{_IS}{_VALUE}/\d+"),
        ("ast", rf"alt/ast{_IS}\d+/{_VALUE}"),
        ("alt", rf"alt/ast{_IS}{_VALUE}/\d+"),
        ("alt", rf"ast/alt{_IS}\d+/{_VALUE}"),
        ("potassium", r"k\+?:? (?P<value>[2-7]\.\d)\b"),
        ("calcium", r"c?ca(?:\+\+|2\+)?:? (?P<value>(?:[1-9]|1[0-6])\.\d\d?)\b(?! ?[cm]m)"),
        ("magnesium", r"(?<!\d )mg:? (?P<value>[0-3]\.\d\d?)\b"),
        ("blasts", rf"{_VALUE} ?% (?:(?:marrow|bm|myeloid|b|lymphoid) )?(?:myelo|lympho)?blasts\b"),
        ("plasma-cells", rf"{_VALUE} ?% (?:(?:mono)?clonal |kappa |lambda )?(?:plasma cells|pcs?)\b"),
        ("ki-67", rf"(?:ki.?67|mib.?1)(?: proliferat\w+)?{_IS}>?{_VALUE} ?%"),
        ("tmb", rf"[bt]?tmb(?:[ -](?:high|low|h|l))?{_IS}{_VALUE}(?![\d%/-])"),
        ("tmb", rf"{_VALUE} ?(?:mut\w*|mt?)(?: ?/ ?| per )(?:mb|megabase)"),
    )
]
_NORMAL_RANGE = re.compile(
    r"\W{0,3}(?:[hl] )?[(\[](?:ref\w*\W*|normal\W*|nl\W*|range\W*)*(?:[\d.]+ ?- ?|uln\W*|< ?)(\d+(?:\.\d+)?)"
)
_ENDS_A_VALUE = re.compile(r"\s*(?:$|[,;.()|/\n]|and\b|at\b|on\b)")
_ACRONYM = re.compile(r"\b[a-z]?[A-Z][A-Za-z-]*[A-Z][a-z]?[ :=]{1,3}$")
_AIMED_AT = re.compile(r"\b(?:goal|target|aim|if|until|once|unless|keep|maintain)\b[^,;.]{0,14}$")
_EARLIER = re.compile(r"\b(?:baseline|nadir|peak|initial|presenting|prior|previous|pre-?\w+) $")
_BACK_THEN = re.compile(r"[ (]{1,2}at (?:diagnosis|dx|baseline|presentation)")
_IN_URINE = re.compile(r" ?(?:wbcs?|cells)? ?(?:/|per) ?(?:hpf|high.power)")
_CHANGE = re.compile(r"\bfrom $")
_LAST_NUMBER = re.compile(r"(\d+(?:\.\d+)?)[^\d]*$")
_SERIES_WORDS = frozenset({"to", "in", "on", "now", "preop", "at", "diagnosis", "dx"})
_REACH = 24


class _Value(NamedTuple):
    id: str
    value: float
    unit: str
    start: int
    end: int


def read_values(chart: Chart, patient: Patient) -> None:
    """Of several values of one measure the last stands, unless the chart calls it an earlier one."""
    values: dict[str, _Value] = {}
    lowered = chart.text.lowered
    for sentence in chart.sentences:
        if not sentence.section.isdisjoint(_NOT_THE_PATIENTS):
            continue
        for value in _values_in(sentence, chart):
            before = max(sentence.start, value.start - _REACH), value.start
            is_earlier = _EARLIER.search(lowered, *before) or _BACK_THEN.match(lowered, value.end)
            is_no_result = _AIMED_AT.search(lowered, *before) or _IN_URINE.match(lowered, value.end)
            if not (is_no_result or (is_earlier and value.id in values)):
                values[value.id] = value
    if ecog := values.pop("ecog", None):
        patient.ecog, patient.spans["ecog"] = min(4, int(ecog.value)), chart.span(ecog.start, ecog.end)
    patient.measures = [_measure(value, chart) for value in values.values()]


def _measure(value: _Value, chart: Chart) -> Measure:
    normal = _NORMAL_RANGE.match(chart.text.lowered, value.end)
    return Measure(
        id=value.id,
        name=scales()[value.id].name if value.id in scales() else value.id,
        value=value.value,
        unit="" if value.unit == "grade" else value.unit,
        upper_normal=float(normal[1]) if normal else None,
        span=chart.span(value.start, value.end),
    )


def _values_in(sentence: Sentence, chart: Chart) -> list[_Value]:
    short = list(_shorthand(sentence, chart))
    others = (
        value
        for value in _readings(sentence, chart)
        if not any(one.start < value.end and value.start < one.end for one in short)
    )
    return sorted([*short, *others], key=lambda value: value.start)


def _shorthand(sentence: Sentence, chart: Chart) -> Iterator[_Value]:
    for measure, pattern in _SHORTHAND:
        for found in pattern.finditer(chart.text.lowered, sentence.start, sentence.end):
            value = float(found["value"] or 0) + float(found.groupdict().get("plus") or 0)
            yield _Value(measure, value, "%" if "%" in found[0] else "", *found.span())


def _readings(sentence: Sentence, chart: Chart) -> Iterator[_Value]:
    for reading in readings_in(sentence.tokens, chart.text):
        name = reading.names[0]
        if name == "age" or reading.is_second or not (name in scales() or _is_a_score(reading, chart)):
            continue
        start, end = min(one.start for one in reading.tokens), max(one.end for one in reading.tokens)
        number = next((one for one in reading.tokens if one.kind == "number"), None)
        value, unit = _value_of(reading, number, chart), reading.quantity.unit
        if number and name in scales() and (last := _last_in_series(number, sentence)) is not number:
            value, unit, end = last.value.value, last.value.unit or unit, last.end
        yield from (_Value(key, value, unit, start, end) for key in reading.names)


def _value_of(reading: Reading, number: Token | None, chart: Chart) -> float:
    """Of a range the lower end, since between two grades the better hides no trial."""
    quantity, lowered = reading.quantity, chart.text.lowered
    if quantity.low == -inf and reading.names[0] == "pd-l1-tps":
        return quantity.high * 0.99
    is_range = -inf < quantity.low < quantity.high < inf
    if number and is_range and _CHANGE.search(lowered, max(0, number.start - _REACH), number.start):
        reached = _LAST_NUMBER.search(lowered, number.start, number.end)
        return quantity.low if reached and float(reached[1]) == quantity.low else quantity.high
    return quantity.value


def _last_in_series(first: Token, sentence: Sentence) -> Token:
    """As in "PSA 4 -> 9 -> 31", "0.1 (April), 0.4 (June)" and a table's columns."""
    last, depth, is_parted, is_dated = first, 0, False, False
    for token in (one for one in sentence.tokens if one.start >= first.end):
        was_inside = depth > 0
        depth += ("(" in token.roles) - (")" in token.roles)
        if not (was_inside or _SERIES_WORDS.issuperset(token.gap)) or depth < 0:
            break
        if was_inside or depth or token.kind == "date" or "now" in token.roles:
            is_dated = True
        elif token.roles & {",", "and"}:
            is_parted = True
        elif token.kind == "number" and _continues(first, token) and (is_dated or not is_parted):
            last, is_parted = token, False
        elif "then" not in token.roles:
            break
    # "Hb 9 (12-16), 3 nodes" is no series.
    following = next(one for one in sentence.tokens if one.start >= last.end)
    return last if last.value.unit or _SERIES_WORDS.issuperset(following.gap[:1]) else first


def _continues(first: Token, number: Token) -> bool:
    return (
        number.value.is_plain
        and "time" not in number.roles
        and (not (first.value.unit and number.value.unit) or number.value.unit == first.value.unit)
    )


def _is_a_score(reading: Reading, chart: Chart) -> bool:
    """A name without a record counts where a value ends its phrase, and is no dose, date or count."""
    number, *before = reading.tokens
    unit = reading.quantity.unit
    if not reading.quantity.is_plain or unit in ("grade", "gy", *DAYS_IN):
        return False
    if before and _is_no_measure(before[-1], unit):
        return False
    is_an_acronym = _ACRONYM.search(chart.text.written, max(0, number.start - _REACH), number.start)
    return bool(is_an_acronym or "/" in unit or _ENDS_A_VALUE.match(chart.text.lowered, number.end))


def _is_no_measure(name: Token, unit: str) -> bool:
    """Lipase and ferritin are drugs and genes as well, but only a test has a concentration."""
    if name.kind in ("drug", "marker"):
        return not unit.endswith(("/l", "/dl", "/ml"))
    return name.kind in ("date", "extent", "therapy", "procedure") or bool(
        name.rules or name.roles & {"stop", "then"}
    )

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
_STAIN = r"(?:[ :|(,+-]|\b(?:positive|negative|pos|neg|ihc|in|strong)\b){1,9}"
# Ways of writing a value that only charts have. A `plus` is added to the value.
_SHORTHAND = [
    (measure, re.compile(rf"(?<![\w.-])(?:{pattern})"))
    for measure, pattern in (
        ("ecog", r"(?:ecog|ps)-?(?P<value>[0-4])\b(?!\+| ?[-/] ?[1-4]\b)"),
        ("ecog", r"(?:ecog|ps)(?: ps)?[ :=-]{0,2}[0-3] ?[-/] ?(?P<value>[1-4])\b(?![/.-]\d)"),
        ("ecog", r"(?<!cns )who (?P<value>[01])(?=[).,;]|$)"),
        ("ecog", r"ecog (?:ps )?(?:of |is )?(?P<value>zero)\b"),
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
        ("gleason", r"(?:(?<=gg\d )|(?<=group \d ))\((?P<value>[3-5]) ?\+ ?(?P<plus>[3-5])\b"),
        ("grade-group", r"gg ?(?P<value>[1-5])\b"),
        ("er", rf"(?:er|o?estrogen receptor){_STAIN}{_VALUE} ?%"),
        ("pr", rf"(?:pg?r|progesterone receptor){_STAIN}{_VALUE} ?%"),
        ("pain", r"pain(?: is| of| rated)?:? (?P<value>\d|10)/10\b(?!/)"),
        ("who-class", r"who[ -](?:fc|functional class) (?P<value>[1-4]|iv|i{1,3})\b"),
        ("bcr-abl", rf"bcr[:/-]{{1,2}}abl1?(?: (?:pcr|transcripts?|p210))*{_IS}{_VALUE} ?%"),
        ("tmb", rf"[bt]?tmb(?:[ -](?:high|low|h|l))?{_IS}{_VALUE}(?![\d%/-])"),
        ("tmb", rf"{_VALUE} ?(?:mut\w*|mt?)(?: ?/ ?| per )(?:mb|megabase)"),
    )
]
_SHARING = re.compile(r" (?:and|&) | ?[/(] ?")
_IN_WORDS = {"zero": "0", "i": "1", "ii": "2", "iii": "3", "iv": "4"}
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
_NAME_NO_MEASURE = frozenset(
    {
        "gr",
        "x",
        "vaf",
        "af",
        "karyotype",
        "he",
        "she",
        "out",
        "ttf",
        "cycle",
        "case",
        "page",
        "mrn",
        "room",
        "block",
    }
)
_LONGEST_NAME = 4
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
            is_outranked = value.id in values and (is_earlier or _is_a_lesser_grade(value, values[value.id]))
            if not (is_no_result or is_outranked):
                values[value.id] = value
    if ecog := values.pop("ecog", None):
        patient.ecog, patient.spans["ecog"] = min(4, int(ecog.value)), chart.span(ecog.start, ecog.end)
    patient.measures = [_measure(value, chart) for value in values.values()]


def _is_a_lesser_grade(value: _Value, earlier: _Value) -> bool:
    """Of several cores, the worst grades the prostate."""
    return value.id in ("gleason", "grade-group") and value.value < earlier.value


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
            value = float(_IN_WORDS.get(found["value"], found["value"])) + float(
                found.groupdict().get("plus") or 0
            )
            yield _Value(measure, value, "%" if "%" in found[0] else "", *found.span())


def _readings(sentence: Sentence, chart: Chart) -> Iterator[_Value]:
    for reading in readings_in(sentence.tokens, chart.text):
        name = reading.names[0]
        if name == "age" or reading.is_second or not (name in scales() or _is_a_score(reading, chart)):
            continue
        if _is_anothers_value(reading, sentence, chart):
            continue
        start, end = min(one.start for one in reading.tokens), max(one.end for one in reading.tokens)
        number = next((one for one in reading.tokens if one.kind == "number"), None)
        value, unit = _value_of(reading, number, chart), reading.quantity.unit
        if number and name in scales() and (last := _last_in_series(number, sentence)) is not number:
            value, unit, end = last.value.value, last.value.unit or unit, last.end
        yield from (_Value(key, value, unit, start, end) for key in reading.names)


def _is_anothers_value(reading: Reading, sentence: Sentence, chart: Chart) -> bool:
    """ "AST and ALT" may share a number, but "creatinine pending, Hgb" do not."""
    name, number = reading.tokens[0], reading.tokens[-1]
    between = (one for one in sentence.tokens if name.end <= one.start < number.start)
    other = next((one for one in between if one.kind == "measure" and one.id != name.id), None)
    return other is not None and not _SHARING.fullmatch(chart.text.lowered, name.end, other.start)


def _value_of(reading: Reading, number: Token | None, chart: Chart) -> float:
    """Of a range the lower end, but of two ECOG grades the worse, so that no limit is passed in error."""
    quantity, lowered = reading.quantity, chart.text.lowered
    if quantity.low == -inf and reading.names[0] in ("pd-l1-tps", "pd-l1-cps"):
        return quantity.high * 0.99
    is_range = -inf < quantity.low < quantity.high < inf
    if number and is_range and _CHANGE.search(lowered, max(0, number.start - _REACH), number.start):
        reached = _LAST_NUMBER.search(lowered, number.start, number.end)
        return quantity.low if reached and float(reached[1]) == quantity.low else quantity.high
    return quantity.high if is_range and reading.names[0] == "ecog" else quantity.value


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
    if not _could_name_a_measure(reading.names[0]):
        return False
    is_an_acronym = _ACRONYM.search(chart.text.written, max(0, number.start - _REACH), number.start)
    return bool(is_an_acronym or "/" in unit or _ENDS_A_VALUE.match(chart.text.lowered, number.end))


def _could_name_a_measure(name: str) -> bool:
    words = name.split()
    return len(name) > 1 and len(words) <= _LONGEST_NAME and _NAME_NO_MEASURE.isdisjoint(words)


def _is_no_measure(name: Token, unit: str) -> bool:
    """Lipase and ferritin are drugs and genes as well, but only a test has a concentration."""
    if name.kind in ("drug", "marker"):
        return not unit.endswith(("/l", "/dl", "/ml"))
    return name.kind in ("date", "extent", "therapy", "procedure") or bool(
        name.rules or name.roles & {"stop", "then"}
    )

"""Performance status, laboratory values and named scores."""

import re
from collections.abc import Iterator
from math import inf

from msgspec.structs import replace

from trialsift.model.patient import Measure, Patient
from trialsift.model.queries.chart import Chart, Sentence
from trialsift.model.queries.other_scores import is_a_score
from trialsift.model.queries.short_values import Value, short_values
from trialsift.model.text.measures import scales
from trialsift.model.text.readings import Reading, readings_in
from trialsift.model.text.tokens import Token

_NOT_THE_PATIENTS = frozenset({"family section", "advice section", "uncertain section"})
_SHARING = re.compile(r" (?:and|&) | ?[/(] ?")
_NORMAL_RANGE = re.compile(
    r"\W{0,3}(?:[hl] )?[(\[](?:ref\w*\W*|normal\W*|nl\W*|range\W*)*(?:[\d.]+ ?- ?|uln\W*|< ?)(\d+(?:\.\d+)?)"
)
_AIMED_AT = re.compile(r"\b(?:goal|target|aim|if|until|once|unless|keep|maintain|requires?)\b[^,;.]{0,14}$")
_EARLIER = re.compile(r"\b(?:baseline|nadir|peak|initial|presenting|prior|previous|pre-?\w+) $")
_BACK_THEN = re.compile(r"[ (]{1,2}at (?:diagnosis|dx|baseline|presentation)")
_IN_URINE = re.compile(r" ?(?:wbcs?|cells)? ?(?:/|per) ?(?:hpf|high.power)")
_CHANGE = re.compile(r"\bfrom $")
_LAST_NUMBER = re.compile(r"(\d+(?:\.\d+)?)[^\d]*$")
_SERIES_WORDS = frozenset({"to", "in", "on", "now", "preop", "at", "diagnosis", "dx"})
_REACH = 24


def read_values(chart: Chart, patient: Patient) -> None:
    """Of several values of one measure the last stands, unless the chart calls it an earlier one."""
    values: dict[str, Value] = {}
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


def _is_a_lesser_grade(value: Value, earlier: Value) -> bool:
    """Of several cores, the worst grades the prostate."""
    return value.id in ("gleason", "grade-group") and value.value < earlier.value


def _measure(value: Value, chart: Chart) -> Measure:
    normal = _NORMAL_RANGE.match(chart.text.lowered, value.end)
    return Measure(
        id=value.id,
        name=scales()[value.id].name if value.id in scales() else value.id,
        value=value.value,
        unit="" if value.unit == "grade" else value.unit,
        upper_normal=float(normal[1]) if normal else None,
        span=chart.span(value.start, value.end),
    )


def _values_in(sentence: Sentence, chart: Chart) -> list[Value]:
    short = list(short_values(chart.text.lowered, sentence.start, sentence.end))
    others = (
        value
        for value in _readings(sentence, chart)
        if not any(one.start < value.end and value.start < one.end for one in short)
    )
    return sorted([*short, *others], key=lambda value: value.start)


def _readings(sentence: Sentence, chart: Chart) -> Iterator[Value]:
    _drop_low_flags(sentence)
    for reading in readings_in(sentence.tokens, chart.text):
        name = reading.names[0]
        if name == "age" or reading.is_second or not (name in scales() or is_a_score(reading, chart.text)):
            continue
        if _is_anothers_value(reading, sentence, chart):
            continue
        start, end = min(one.start for one in reading.tokens), max(one.end for one in reading.tokens)
        number = next((one for one in reading.tokens if one.kind == "number"), None)
        value, unit = _value_of(reading, number, chart), reading.quantity.unit
        if number and name in scales() and (last := _last_in_series(number, sentence)) is not number:
            value, unit, end = last.value.value, last.value.unit or unit, last.end
        yield from (Value(key, value, unit, start, end) for key in reading.names)


def _drop_low_flags(sentence: Sentence) -> None:
    """The L of "WBC 3.2 L" says low, and not litres."""
    measure = None
    for token in sentence.tokens:
        if token.kind == "measure":
            measure = scales()[token.id]
        elif token.kind == "number" and token.value.unit == "l" and measure and measure.units:
            token.value, measure = replace(token.value, unit=""), None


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

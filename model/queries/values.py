"""Performance status, laboratory values and named scores."""

import re
from collections.abc import Iterator
from math import inf

from msgspec.structs import replace

from trialsift.model.patient import Measure, Patient, Sign
from trialsift.model.queries.chart import Chart, Sentence
from trialsift.model.queries.other_scores import is_a_score
from trialsift.model.queries.series import latest_number
from trialsift.model.queries.short_values import Value, short_values
from trialsift.model.text.measures import scales
from trialsift.model.text.quantities import Quantity, unit_of
from trialsift.model.text.readings import Reading, readings_in
from trialsift.model.text.tokens import Token

_NOT_THE_PATIENTS = frozenset({"family section", "advice section", "uncertain section"})
_SHARING = re.compile(r" (?:and|&) | ?[/(] ?")
_FLAG = r"(?:[ |\t]+\(?(?:hh?|ll?|high|low|\*)\)?(?=[ |\t]))?"
_FLAG_AND_UNIT = re.compile(rf"{_FLAG}(?:[ |\t]+(?P<unit>[\w^*]*/[a-z]\w*|%))?{_FLAG}")
_RANGE_LABEL = r"(?:(?:ref\w*|normal|nl|range)\W*)"
_LIMIT = r"(\d+(?:\.\d+)?)(?![\d,]\d)"
_NORMAL_RANGE = re.compile(
    rf"\W{{0,3}}(?:[(\[]{_RANGE_LABEL}*|{_RANGE_LABEL}+)(?:[\d.]+ ?- ?|< ?){_LIMIT}"
    rf"|\W{{0,4}}{_RANGE_LABEL}*(?:uln|upper limit(?: of normal)?)[ :=]*{_LIMIT}"
    rf"|[ |\t]+[\d.]+ ?- ?{_LIMIT}[ |\t]*$",
    re.M,
)
# With one of these it is another test, which must not stand for the usual one.
_OTHER_TEST = r"urine|urinary|csf|free|ioni[sz]ed|indirect|unconjugated"
_OTHER_BEFORE = re.compile(rf"(?<![\w-])({_OTHER_TEST}) $")
_OTHER_WITHIN = re.compile(rf"[a-z][ ,(]+({_OTHER_TEST})[ ):|]+[\d<>]")
_AIMED_AT = re.compile(r"\b(?:goal|target|aim|if|until|once|unless|keep|maintain|requires?)\b[^,;.]{0,14}$")
# In an order, a bound is when to act: "transfuse for Hgb <7 or platelets <10".
_ORDER = re.compile(r"\b(?:transfuse|hold|withhold|call|notify|replete|treat|give|resume|restart)\b")
_EARLIER = re.compile(r"\b(?:baseline|nadir|peak|initial|presenting|prior|previous|pre-?\w+) $")
_THEN = r"[ (]{1,2}(?:at (?:diagnosis|dx|baseline|presentation)|previously|last (?:month|year))"
_BACK_THEN = re.compile(_THEN)
_SINCE_CHANGED = re.compile(
    rf"(?:{_THEN})?\)?[,;]? (?:but )?now (?:much |more )?"
    r"(?:wors|declin|deteriorat|weak|wheelchair|improv|better|recover|normal|undetectable|low\b|high\b)"
)
_NO_SUCH_ECOG = re.compile(r"\becog(?: ps)?[ :=]{0,3}([5-9]|\d\d)\b(?![/.-]\d)")
_IN_URINE = re.compile(r" ?(?:wbcs?|cells)? ?(?:/|per) ?(?:hpf|high.power)")
_CHANGE = re.compile(r"\bfrom $")
_LAST_NUMBER = re.compile(r"(\d+(?:\.\d+)?)[^\d]*$")
_OF_THE_LUNGS = ("fev1", "fvc", "dlco")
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
            is_ordered = value.sign and _ORDER.search(lowered, sentence.start, value.start)
            is_no_result = (
                is_ordered or _AIMED_AT.search(lowered, *before) or _IN_URINE.match(lowered, value.end)
            )
            is_outranked = value.id in values and (is_earlier or _is_a_lesser_grade(value, values[value.id]))
            if is_no_result or is_outranked:
                continue
            values[value.id] = value
            if _SINCE_CHANGED.match(lowered, value.end):
                name = _measure(values.pop(value.id), chart).name
                patient.warnings.append(
                    f"{name} has changed since it was {value.value:g}; add today's value."
                )
    if "ecog" not in values and (odd := _NO_SUCH_ECOG.search(lowered)):
        patient.warnings.append(f"ECOG {odd[1]} was left out, since a patient's is 0 to 4.")
    if ecog := values.pop("ecog", None):
        patient.ecog, patient.spans["ecog"] = min(4, int(ecog.value)), chart.span(ecog.start, ecog.end)
    patient.measures = [_measure(value, chart) for value in values.values()]


def _is_a_lesser_grade(value: Value, earlier: Value) -> bool:
    """Of several cores, the worst grades the prostate."""
    return value.id in ("gleason", "grade-group") and value.value < earlier.value


def _measure(value: Value, chart: Chart) -> Measure:
    """A table's row goes on with a flag, the unit and the normal range."""
    lowered, scale = chart.text.lowered, scales().get(value.id)
    row = _FLAG_AND_UNIT.match(lowered, value.end)
    unit = unit_of(row["unit"] or "") if row else ""
    normal = _NORMAL_RANGE.match(lowered, row.end() if row else value.end)
    return Measure(
        id=value.id,
        name=scale.name if scale else value.id,
        value=value.value,
        sign=value.sign,
        unit="" if value.unit == "grade" else value.unit or (unit if scale and unit in scale.units else ""),
        upper_normal=float(next(filter(None, normal.groups()))) if normal else None,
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
    lowered = chart.text.lowered
    for reading in readings_in(sentence.tokens, chart.text):
        name = reading.names[0]
        if name == "age" or reading.is_second or not (name in scales() or is_a_score(reading, chart.text)):
            continue
        if _is_anothers_value(reading, sentence, chart):
            continue
        start, end = min(one.start for one in reading.tokens), max(one.end for one in reading.tokens)
        number = next((one for one in reading.tokens if one.kind == "number"), None)
        value, unit, sign = _value_of(reading, number, chart), reading.quantity.unit, _sign(reading.quantity)
        names = reading.names
        if number and name in scales():
            if other := _OTHER_WITHIN.search(lowered, start, end) or _OTHER_BEFORE.search(
                lowered, max(0, start - _REACH), start
            ):
                names = (f"{other[1]} {name}",) if scales()[name].units else names
            last = _share_of_predicted(number, sentence, name) or latest_number(number, sentence, lowered)
            if last is not number:
                value, unit, sign = last.value.value, last.value.unit or unit, _sign(last.value)
                end = last.end
        yield from (Value(key, value, unit, start, end, sign) for key in names)


def _share_of_predicted(volume: Token, sentence: Sentence, name: str) -> Token | None:
    """Trials ask for the percentage of "FEV1 2.6 L (85% predicted)", and seldom for the litres."""
    if name not in _OF_THE_LUNGS or volume.value.unit == "%":
        return None
    later = [one for one in sentence.tokens if one.start >= volume.end][:2]
    is_beside = len(later) == 2 and later[0].kind == "cue" and not (later[0].gap or later[1].gap)
    return later[1] if is_beside and later[1].kind == "number" and later[1].value.unit == "%" else None


def _sign(quantity: Quantity) -> Sign:
    if quantity.low == -inf:
        return "<" if quantity.is_strict else "≤"
    return "" if quantity.high < inf else ">" if quantity.is_strict else "≥"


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
    is_range = -inf < quantity.low < quantity.high < inf
    if number and is_range and _CHANGE.search(lowered, max(0, number.start - _REACH), number.start):
        reached = _LAST_NUMBER.search(lowered, number.start, number.end)
        return quantity.low if reached and float(reached[1]) == quantity.low else quantity.high
    return quantity.high if is_range and reading.names[0] == "ecog" else quantity.value

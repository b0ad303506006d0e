"""The patient's markers and measured values."""

import re
from math import inf

from trialsift.model.concepts import join_term
from trialsift.model.patient import Marker, Measure, Patient
from trialsift.model.queries.chart import Chart, Sentence, is_the_patients
from trialsift.model.text.measures import scales
from trialsift.model.text.readings import Reading, readings_in
from trialsift.model.text.tokens import TREATMENTS, Token

_ONLY_COMMENT = frozenset({"plan section", "advice section"})
_NORMAL_RANGE = re.compile(
    r"\W{0,3}(?:[hl] )?[(\[](?:ref\w*\W*|normal\W*|nl\W*|range\W*)*(?:[\d.]+ ?- ?|uln\W*|< ?)([\d.]+)"
)
_NOT_A_MEASURE = frozenset({"date", "extent", "marker", *TREATMENTS})
_ENDS_A_VALUE = re.compile(r"\s*(?:$|[,;.()|/\n]|and\b|at\b|on\b)")
_SILENT = re.compile(r"\)?=|[ ,(]{1,3}(?:silent|synonymous)")


def is_result(token: Token, sentence: Sentence, chart: Chart) -> bool:
    """A gene that is only named is a result in a terse line, as in "melanoma BRAF", but not in prose."""
    if not is_the_patients(token) or _SILENT.match(chart.text.lowered, token.end):
        return False
    if "aim" in token.roles:
        return False
    if "bare" not in token.roles or token.polarity == "negative":
        return True
    is_known = token.id in chart.vocabulary.prominent or len(chart.sentences) == 1
    is_stated = (
        sentence.is_terse and sentence.section.isdisjoint(_ONLY_COMMENT)
    ) or "diagnosis" in token.context
    is_a_response = token.id == "marker:PR" and any(one.kind == "drug" for one in sentence.tokens)
    return (
        is_known and is_stated and not is_a_response and chart.text.lowered[token.end : token.end + 1] != ":"
    )


def read_markers(chart: Chart, warnings: list[str]) -> list[Marker]:
    markers: dict[str, Marker] = {}
    for token, sentence in chart.tokens("marker"):
        if not is_result(token, sentence, chart):
            continue
        marker = Marker(
            id=token.id,
            name=chart.vocabulary[token.id].name,
            result=token.polarity,
            span=chart.span(token.start, token.end),
        )
        earlier = markers.setdefault(token.id, marker)
        if (
            earlier.result != marker.result
            and "bare" not in token.roles
            and "advice section" not in sentence.section
        ):
            if "positive" in (earlier.result, marker.result):
                warnings.append(
                    f"{marker.name} is given as {earlier.result} and as {marker.result}; the later is taken."
                )
            if earlier.result != "low" or marker.result == "positive":
                markers[token.id] = marker
    return list({join_term(one.id, one.result): one for one in markers.values()}.values())


def read_values(chart: Chart, patient: Patient) -> None:
    """Of several values of one measure, the last stands."""
    measures: dict[str, Measure] = {}
    for sentence in chart.sentences:
        if sentence.section & {"family section", "advice section", "uncertain section"}:
            continue
        for reading in readings_in(sentence.tokens, chart.text):
            name, quantity = reading.names[0], reading.quantity
            start, end = min(one.start for one in reading.tokens), max(one.end for one in reading.tokens)
            if name == "age" or reading.is_second or not (name in scales() or _is_a_score(reading, chart)):
                continue
            if name == "ecog":
                # Between two grades, the better hides no trial.
                patient.ecog, patient.spans["ecog"] = (
                    min(4, int(max(quantity.low, 0) if quantity.low != -inf else quantity.high)),
                    chart.span(start, end),
                )
                continue
            value = quantity.value * (0.99 if quantity.low == -inf and name == "pd-l1-tps" else 1)
            normal = _NORMAL_RANGE.match(chart.text.lowered, end)
            for key in reading.names:
                measures[key] = Measure(
                    id=key,
                    name=scales()[key].name if key in scales() else key,
                    value=value,
                    unit="" if quantity.unit == "grade" else quantity.unit,
                    upper_normal=float(normal[1].rstrip("."))
                    if normal and normal[1].count(".") < 2 and normal[1].strip(".")
                    else None,
                    span=chart.span(start, end),
                )
    patient.measures = list(measures.values())


def _is_a_score(reading: Reading, chart: Chart) -> bool:
    """A name without a record counts where a value ends its phrase, and is no dose, date or count."""
    number, *before = reading.tokens
    if (
        any(token.kind in _NOT_A_MEASURE or token.rules for token in before[-1:])
        or not reading.quantity.is_plain
    ):
        return False
    return reading.quantity.unit not in ("grade", "gy") and bool(
        _ENDS_A_VALUE.match(chart.text.lowered, number.end)
    )

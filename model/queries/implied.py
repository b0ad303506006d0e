"""Markers that a chart does not name, but that its stains, scores, scans and subtypes settle."""

import re
from collections.abc import Iterator

from trialsift.model.concepts import PLATINUM_RESISTANCE, Polarity, Span, split_term
from trialsift.model.patient import Marker, Patient
from trialsift.model.queries.chart import Chart, is_affirmed, is_the_patients
from trialsift.model.queries.verdicts import HER2
from trialsift.model.text.markers.scores import PD_L1
from trialsift.model.vocabulary.derived import symbol_of
from trialsift.model.vocabulary.sorts import is_one_of
from trialsift.model.vocabulary.table import Vocabulary

MSI = "marker:MSI-H"

_REPAIR_PROTEINS = tuple(f"gene:{symbol}" for symbol in ("MLH1", "MSH2", "MSH6", "PMS2"))
_STAINED = re.compile(r"intact|retained|preserved|normal|proficient|\+|pos")
_SOON_AFTER_PLATINUM = re.compile(
    r" (?:(?:within |< ?)6|(?:within )?[1-5]) (?:months?|mos?) (?:after|of|from|since) (?:the |her )?"
    r"(?:last |completing |finishing )?(?:platinum|carbo|cisplatin)"
)
_WILD_TYPE = re.compile(r"wild|\bwt\b")
_AVID_PSMA_SCAN = re.compile(
    r"psma[ -]pet\b(?:(?!\b(?:no|non|not|without|neg\w*)\b)[^.\n]){0,60}?\b(?:avid|positive)\b"
)


def marker_of(marker_id: str, result: Polarity, vocabulary: Vocabulary, span: Span | None) -> Marker:
    return Marker(id=marker_id, name=vocabulary[marker_id].name, result=result, span=span)


def read_repair_stains(markers: dict[str, Marker], vocabulary: Vocabulary) -> None:
    """Several "positive" repair proteins are stains. Those are then normal, and a negative one is lost."""
    stains = [markers[one] for one in _REPAIR_PROTEINS if one in markers]
    if len(stains) < len(_REPAIR_PROTEINS) or sum(one.result == "positive" for one in stains) < 2:
        return
    for stain in stains:
        if stain.result == "positive":
            stain.result = "negative"
        else:
            loss = f"variant:{symbol_of(markers.pop(stain.id).id)}:loss"
            markers[loss] = marker_of(loss, "positive", vocabulary, stain.span)


def implied_markers(markers: dict[str, Marker], chart: Chart, patient: Patient) -> list[Marker]:
    return [
        *_lost_repair(markers, chart.vocabulary),
        *_intact_repair(markers, chart),
        *_pd_l1_by_score(patient, chart.vocabulary),
        *_by_subtype(patient, chart.vocabulary),
        *_by_scan(chart),
        *_by_platinum_free_interval(chart, patient),
        *_wild_type_her2(chart),
    ]


def _lost_repair(markers: dict[str, Marker], vocabulary: Vocabulary) -> Iterator[Marker]:
    for marker in markers.values():
        if marker.result == "positive" and MSI in vocabulary[marker.id].implies:
            yield marker_of(MSI, "positive", vocabulary, marker.span)


def _intact_repair(markers: dict[str, Marker], chart: Chart) -> Iterator[Marker]:
    """Four intact stains, unlike four genes without a mutation, mean that mismatch repair works."""
    if all(one in markers and markers[one].result == "negative" for one in _REPAIR_PROTEINS):
        for token, _ in chart.tokens("marker"):
            if token.id in _REPAIR_PROTEINS and _STAINED.search(chart.text.lowered, token.start, token.end):
                yield marker_of(MSI, "negative", chart.vocabulary, chart.span(token.start, token.end))


def _pd_l1_by_score(patient: Patient, vocabulary: Vocabulary) -> Iterator[Marker]:
    """Only PD-L1 has a CPS or a TPS, so charts leave its name out."""
    for measure in patient.measures:
        if measure.id in ("pd-l1-cps", "pd-l1-tps"):
            if measure.value < 1 or (measure.value == 1 and measure.sign == "<"):
                yield marker_of(PD_L1, "negative", vocabulary, measure.span)
            elif measure.sign not in ("<", "≤"):
                yield marker_of(PD_L1, "positive", vocabulary, measure.span)


def _by_subtype(patient: Patient, vocabulary: Vocabulary) -> Iterator[Marker]:
    """In "IDC, TNBC" only one can be the diagnosis, and the other still tells the receptors."""
    if patient.diagnosis is None or not is_one_of(patient.diagnosis.id, ("breast cancer",), vocabulary):
        return
    for finding in patient.findings:
        if finding.present and not finding.states and is_one_of(finding.id, ("breast cancer",), vocabulary):
            for marker_id, result in map(split_term, vocabulary[finding.id].implies):
                yield marker_of(marker_id, result, vocabulary, finding.span)


def _wild_type_her2(chart: Chart) -> Iterator[Marker]:
    """Unlike "HER2-negative", this speaks of its sequence too."""
    for token, _ in chart.tokens("marker"):
        is_negative = token.id == HER2 and token.polarity == "negative" and is_the_patients(token)
        if is_negative and _WILD_TYPE.search(chart.text.lowered, token.start, token.end):
            span = chart.span(token.start, token.end)
            yield marker_of("variant:ERBB2:mutation", "negative", chart.vocabulary, span)


def _by_platinum_free_interval(chart: Chart, patient: Patient) -> Iterator[Marker]:
    """An ovarian cancer that grows within six months of platinum is resistant to it."""
    if patient.diagnosis and is_one_of(patient.diagnosis.id, ("ovarian cancer",), chart.vocabulary):
        for token, _ in chart.tokens("extent"):
            is_a_setback = token.roles & {"progressing", "relapsed"} and is_affirmed(token)
            if is_a_setback and (soon := _SOON_AFTER_PLATINUM.match(chart.text.lowered, token.end)):
                span = chart.span(token.start, soon.end())
                yield marker_of(PLATINUM_RESISTANCE, "positive", chart.vocabulary, span)


def _by_scan(chart: Chart) -> Iterator[Marker]:
    if scan := _AVID_PSMA_SCAN.search(chart.text.lowered):
        yield marker_of("gene:FOLH1", "positive", chart.vocabulary, chart.span(*scan.span()))

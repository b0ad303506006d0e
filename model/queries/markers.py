"""The patient's markers: which of the genes and stains that a chart names are results, and what they say."""

import re
from collections.abc import Iterator

from trialsift.model.concepts import Polarity, Span, split_term
from trialsift.model.patient import Marker, Patient
from trialsift.model.queries.chart import Chart, Sentence, is_the_patients
from trialsift.model.queries.drugs import announces_a_plan
from trialsift.model.queries.verdicts import HER2, is_equivocal_her2
from trialsift.model.text.markers.patterns import DRUG_TARGETS
from trialsift.model.text.markers.scores import PD_L1
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.derived import gene_of, symbol_of
from trialsift.model.vocabulary.sorts import is_one_of
from trialsift.model.vocabulary.table import Vocabulary

_ONLY_COMMENT = frozenset({"plan section", "advice section"})
# Each of these names is also a test, a vital sign or a response, so it says nothing by itself.
_TESTS = frozenset(f"marker:{name}" for name in ("PR", "HR", "ER", "ctDNA", "Ki-67", "MRD", "TIL", "TMB"))
_NAME_ALONE = re.compile(r"[pher]{2}|ctdna|ki.?67|mrd|tils?|[bt]?tmb|tumou?r mutation\w* burden")
_NO_VERDICT_FOLLOWS = re.compile(
    r":| ?\d| \+ \w|[ -](?:pet|scan|imaging|panel|assay|test|ihc|fish|seq|ngs|level)"
)
_REPAIR_PROTEINS = frozenset(f"gene:{symbol}" for symbol in ("MLH1", "MSH2", "MSH6", "PMS2"))
_STAINED = re.compile(r"intact|retained|preserved|normal|proficient")
# Of these genes, "positive" or "abnormal" can only mean a mutation.
_TESTED_FOR_MUTATION = frozenset(
    f"gene:{symbol}"
    for symbol in (
        *("BRCA", "BRCA1", "BRCA2", "PALB2", "TP53", "KRAS", "NRAS", "IDH1", "IDH2", "PIK3CA", "ESR1"),
        *("NPM1", "CALR", "JAK2", "MPL", "FLT3", "ASXL1", "TET2", "DNMT3A", "SF3B1", "SRSF2", "U2AF1"),
    )
)
_POSITIVE_IN_THE_LUNG = {
    "gene:EGFR": "mutation",
    "gene:ALK": "fusion",
    "gene:ROS1": "fusion",
    "gene:RET": "fusion",
}
_FAINT = re.compile(r"(?<![/-])(?<!or )[12]\+")
_AVID_PSMA_SCAN = re.compile(
    r"psma[ -]pet\b(?:(?!\b(?:no|non|not|without|neg\w*)\b)[^.\n]){0,60}?\b(?:avid|positive)\b"
)
_ONLY_UNCHANGED = re.compile(r"(?:not |non-?|un)(?:rearranged|amplified)")
_EQUIVOCAL_HER2 = "HER2 is equivocal, and no ISH result settles it, so it is left unknown."
MSI = "marker:MSI-H"


def is_result(token: Token, sentence: Sentence, chart: Chart) -> bool:
    if not is_the_patients(token) or "aim" in token.roles:
        return False
    if token.polarity != "positive":
        return True
    if (
        token.id in _TESTS
        and "unsaid" in token.roles
        and _NAME_ALONE.fullmatch(chart.text.lowered, token.start, token.end)
    ):
        return chart.statements == 1 and _is_typed_as_a_result(token, sentence, chart)
    if "advice section" in sentence.section and "exact" not in token.roles and "signed" not in token.roles:
        return False
    return "bare" not in token.roles or _is_named_as_a_result(token, sentence, chart)


def _is_typed_as_a_result(token: Token, sentence: Sentence, chart: Chart) -> bool:
    """As in "breast cancer ER PR", but not in "FOLFOX, PR" or "HR 72"."""
    follows_a_drug = any(one.kind == "drug" and one.start < token.start for one in sentence.tokens)
    return not (follows_a_drug or _NO_VERDICT_FOLLOWS.match(chart.text.lowered, token.end))


def _is_named_as_a_result(token: Token, sentence: Sentence, chart: Chart) -> bool:
    """A gene that is only named is a result in a terse line, as in "melanoma BRAF", but not in prose."""
    if _NO_VERDICT_FOLLOWS.match(chart.text.lowered, token.end):
        return False
    if _is_awaited(token, sentence):
        return False
    if len(sentence.tokens) > 2 and token.id in DRUG_TARGETS - {PD_L1}:
        return False
    if chart.statements == 1:
        return True
    is_planned = any(announces_a_plan(one) and one.start < token.start for one in sentence.tokens)
    is_listed = sentence.is_terse and sentence.section.isdisjoint(_ONLY_COMMENT) and not is_planned
    is_a_symbol = (
        token.id in chart.vocabulary.prominent and chart.text.written[token.start : token.end].isupper()
    )
    return is_a_symbol and (is_listed or "diagnosis" in token.context)


def _is_awaited(token: Token, sentence: Sentence) -> bool:
    """As in "EGFR, ALK, ROS1 pending"."""
    for one in (one for one in sentence.tokens if one.start >= token.end):
        if "pending" in one.roles or (one.kind == "cue" and "plan" in one.roles and not one.gap):
            return True
        if one.gap or one.roles.isdisjoint((",", "/", "and", "or", ")", "bare")):
            return False
    return False


def read_markers(chart: Chart, patient: Patient) -> None:
    """Of two results for one marker the later stands, except that HER2-low is a kind of negative."""
    markers: dict[str, Marker] = {}
    for token, sentence in chart.tokens("marker"):
        if not is_result(token, sentence, chart):
            continue
        span = chart.span(token.start, token.end)
        marker = _marker(_meaning(token, patient, chart), _result(token, chart), chart.vocabulary, span)
        earlier = markers.setdefault(marker.id, marker)
        if earlier.result == marker.result or "bare" in token.roles or "advice section" in sentence.section:
            continue
        if token.id != HER2 and _ONLY_UNCHANGED.search(chart.text.lowered, token.start, token.end):
            continue  # a gene that is not rearranged may well stain
        if "positive" in (earlier.result, marker.result):
            patient.warnings.append(
                f"{marker.name} is given as {earlier.result} and as {marker.result}; the later is taken."
            )
        if earlier.result != "low" or marker.result == "positive":
            markers[marker.id] = marker
    if any(is_equivocal_her2(token) and "family" not in token.context for token, _ in chart.tokens("marker")):
        _settle_her2(markers, patient)
    for marker in _implied(markers, chart, patient):
        markers.setdefault(marker.id, marker)
    patient.markers = list(markers.values())
    patient.warnings += _contradictions(markers)


def _meaning(token: Token, patient: Patient, chart: Chart) -> str:
    """The kind of change that goes without saying."""
    if token.polarity != "positive":
        return "gene:BRCA" if token.id == "variant:BRCA:mutation" else token.id
    if token.id in _TESTED_FOR_MUTATION:
        return f"variant:{symbol_of(token.id)}:mutation"
    change = _POSITIVE_IN_THE_LUNG.get(token.id) if "signed" in token.roles else None
    if change and patient.diagnosis and is_one_of(patient.diagnosis.id, ("NSCLC",), chart.vocabulary):
        return f"variant:{symbol_of(token.id)}:{change}"
    return token.id


def _result(token: Token, chart: Chart) -> Polarity:
    """A pathologist's "HER2 negative (1+)" is what trials call low."""
    is_negative_her2 = token.id == HER2 and token.polarity == "negative"
    return (
        "low"
        if is_negative_her2 and _FAINT.search(chart.text.lowered, token.start, token.end)
        else token.polarity
    )


def _settle_her2(markers: dict[str, Marker], patient: Patient) -> None:
    """With a negative ISH, wherever the chart gives it, a stain of 2+ is HER2-low."""
    results = [one for one in markers.values() if one.id in (HER2, "variant:ERBB2:amplification")]
    if not results:
        patient.warnings.append(_EQUIVOCAL_HER2)
    elif HER2 in markers and markers[HER2].result == "negative":
        markers[HER2].result = "low"


def _contradictions(markers: dict[str, Marker]) -> Iterator[str]:
    """A HER2-negative tumour may well have a HER2 mutation."""
    for marker in markers.values():
        gene = markers.get(gene_of(marker.id))
        if gene and gene.result == "negative" and marker.result == "positive" and gene.id != "gene:ERBB2":
            yield f"The text gives {marker.name} and also {gene.name} as negative; check which holds."


def _implied(markers: dict[str, Marker], chart: Chart, patient: Patient) -> list[Marker]:
    by_score = _pd_l1_by_score(patient, chart.vocabulary)
    return [
        *_lost_repair(markers, chart.vocabulary),
        *_intact_repair(markers, chart),
        *by_score,
        *_by_subtype(patient, chart.vocabulary),
        *_by_scan(chart),
    ]


def _by_subtype(patient: Patient, vocabulary: Vocabulary) -> Iterator[Marker]:
    """In "IDC, TNBC" only one can be the diagnosis, and the other still tells the receptors."""
    for finding in patient.findings:
        is_a_breast_cancer = is_one_of(finding.id, ("breast cancer",), vocabulary)
        if finding.present and is_a_breast_cancer and "past" not in finding.states:
            for marker_id, result in map(split_term, vocabulary[finding.id].implies):
                yield _marker(marker_id, result, vocabulary, finding.span)


def _by_scan(chart: Chart) -> Iterator[Marker]:
    if scan := _AVID_PSMA_SCAN.search(chart.text.lowered):
        yield _marker("gene:FOLH1", "positive", chart.vocabulary, chart.span(*scan.span()))


def _lost_repair(markers: dict[str, Marker], vocabulary: Vocabulary) -> Iterator[Marker]:
    for marker in markers.values():
        if marker.result == "positive" and MSI in vocabulary[marker.id].implies:
            yield _marker(MSI, "positive", vocabulary, marker.span)


def _intact_repair(markers: dict[str, Marker], chart: Chart) -> Iterator[Marker]:
    """Four intact stains, unlike four genes without a mutation, mean that mismatch repair works."""
    if all(one in markers and markers[one].result == "negative" for one in _REPAIR_PROTEINS):
        tokens = (token for token, _ in chart.tokens("marker") if token.id in _REPAIR_PROTEINS)
        if stain := next(
            (one for one in tokens if _STAINED.search(chart.text.lowered, one.start, one.end)), None
        ):
            yield _marker(MSI, "negative", chart.vocabulary, chart.span(stain.start, stain.end))


def _pd_l1_by_score(patient: Patient, vocabulary: Vocabulary) -> Iterator[Marker]:
    """Only PD-L1 has a CPS or a TPS, so charts leave its name out."""
    for measure in patient.measures:
        if measure.id in ("pd-l1-cps", "pd-l1-tps"):
            yield _marker(PD_L1, "positive" if measure.value >= 1 else "negative", vocabulary, measure.span)


def _marker(marker_id: str, result: Polarity, vocabulary: Vocabulary, span: Span | None) -> Marker:
    return Marker(id=marker_id, name=vocabulary[marker_id].name, result=result, span=span)

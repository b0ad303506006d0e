"""The patient's markers: which of the genes and stains that a chart names are results, and what they say."""

import re
from collections.abc import Iterator

from trialsift.model.concepts import Polarity
from trialsift.model.patient import Marker, Patient
from trialsift.model.queries.chart import Chart, Sentence, is_the_patients
from trialsift.model.queries.drugs import announces_a_plan
from trialsift.model.queries.implied import implied_markers, marker_of, read_repair_stains
from trialsift.model.queries.verdicts import HER2, is_equivocal_her2
from trialsift.model.text.markers.patterns import DRUG_TARGETS
from trialsift.model.text.markers.scores import PD_L1
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.derived import gene_of, symbol_of
from trialsift.model.vocabulary.sorts import is_one_of

_ONLY_COMMENT = frozenset({"plan section", "advice section"})
# Each of these names is also a test, a vital sign or a response, so it says nothing by itself.
_TESTS = frozenset(f"marker:{name}" for name in ("PR", "HR", "ER", "ctDNA", "Ki-67", "MRD", "TIL", "TMB"))
_NAME_ALONE = re.compile(r"[pher]{2}|ctdna|ki.?67|mrd|tils?|[bt]?tmb|tumou?r mutation\w* burden")
_NO_VERDICT_FOLLOWS = re.compile(
    r":| ?\d| \+ \w|[ -](?:pet|scan|imaging|panel|assay|test|ihc|fish|seq|ngs|level)"
)
# Of these genes, "positive" or "abnormal" can only mean a mutation.
_TESTED_FOR_MUTATION = frozenset(
    f"gene:{symbol}"
    for symbol in (
        *("BRCA", "BRCA1", "BRCA2", "PALB2", "TP53", "KRAS", "NRAS", "IDH1", "IDH2", "PIK3CA", "ESR1"),
        *("NPM1", "CALR", "JAK2", "MPL", "FLT3", "ASXL1", "TET2", "DNMT3A", "SF3B1", "SRSF2", "U2AF1"),
        *("STK11", "KEAP1", "CHEK2", "CEBPA", "MYD88"),
    )
)
_POSITIVE_IN_THE_LUNG = {
    "gene:EGFR": "mutation",
    "gene:ALK": "fusion",
    "gene:ROS1": "fusion",
    "gene:RET": "fusion",
}
_BEFORE_A_FINDING = re.compile(
    r"(?:co)?mut\w*|alter\w+|variants?|ngs|molecular|genom\w+|genetics?|panel|sequencing|drivers?"
    r"|markers?|results?"
    r"|somatic|germline|pathogenic|biallelic|acquired|detected|found|findings|with|w|in|has|also"
    r"|ihc|tissue|plasma|known"
)
_FAINT = re.compile(r"(?<![/-])(?<!or )[12]\+")
_ONLY_UNCHANGED = re.compile(r"(?:not |non-?|un)(?:rearranged|amplified)")
_EQUIVOCAL_HER2 = "HER2 is equivocal, and no ISH result settles it, so it is left unknown."
_AT_FIRST = re.compile(r"\b(?:original\w*|initial\w*|at diagnosis|previously|primary (?:tumou?r )?was)\b")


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
    return is_a_symbol and (
        (is_listed and _stands_as_a_finding(token, sentence)) or "diagnosis" in token.context
    )


def _stands_as_a_finding(token: Token, sentence: Sentence) -> bool:
    """The words that lead to it are none, or those of a result; not so in "tissue exhausted before ALK"."""
    for one in reversed([one for one in sentence.clause_of(token) if one.start <= token.start]):
        if one.kind != "marker" and one.roles.isdisjoint((",", "/", "and")):
            break
        if one.gap:
            return "bare" not in one.roles or bool(_BEFORE_A_FINDING.fullmatch(one.gap[-1]))
    return True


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
        marker = marker_of(_meaning(token, patient, chart), _result(token, chart), chart.vocabulary, span)
        earlier = markers.setdefault(marker.id, marker)
        if earlier.result == marker.result or not _may_overrule(token, sentence, chart):
            continue
        if "positive" in (earlier.result, marker.result):
            patient.warnings.append(
                f"{marker.name} is given as {earlier.result} and as {marker.result}; the later is taken."
            )
        if earlier.result != "low" or marker.result == "positive":
            markers[marker.id] = marker
    if any(is_equivocal_her2(token) and "family" not in token.context for token, _ in chart.tokens("marker")):
        _settle_her2(markers, patient)
    read_repair_stains(markers, chart.vocabulary)
    for marker in implied_markers(markers, chart, patient):
        markers.setdefault(marker.id, marker)
    patient.markers = list(markers.values())
    patient.warnings += _contradictions(markers)


def _may_overrule(token: Token, sentence: Sentence, chart: Chart) -> bool:
    lowered = chart.text.lowered
    if "bare" in token.roles or "advice section" in sentence.section:
        return False
    # A gene that is not rearranged may well stain.
    if token.id != HER2 and _ONLY_UNCHANGED.search(lowered, token.start, token.end):
        return False
    at_first = _AT_FIRST.search(lowered, sentence.start, token.start)
    return at_first is None or "now " in lowered[at_first.end() : token.start]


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
    """A pathologist's "HER2 negative (1+)" is what trials call low. For another gene, ISH decides alone."""
    lowered = chart.text.lowered
    if token.id != HER2:
        is_settled = token.polarity == "low" and "equivocal" in lowered[token.start : token.end]
        return "negative" if is_settled else token.polarity
    is_faint = token.polarity == "negative" and _FAINT.search(lowered, token.start, token.end)
    return "low" if is_faint else token.polarity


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

"""The patient's markers: which of the genes and stains that a chart names are results, and what they say."""

import re
from collections.abc import Iterator

from trialsift.model.concepts import Polarity
from trialsift.model.patient import Marker, Patient
from trialsift.model.queries.chart import Chart, Sentence, is_the_patients
from trialsift.model.queries.drugs import announces_a_plan
from trialsift.model.text.markers.patterns import DRUG_TARGETS
from trialsift.model.text.markers.scores import PD_L1
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.derived import gene_of, symbol_of
from trialsift.model.vocabulary.table import Vocabulary

_ONLY_COMMENT = frozenset({"plan section", "advice section"})
# What may stand between a change and its verdict: figures, a method, a bracket, the rules of a table.
_CELLS = (
    r"(?:[\W\d_]|\b(?:[cp]\.\S+|vaf|af|exon|ngs|seq|pcr|ihc|dna|rna|tumou?r|somatic|germline|het\w*"
    r"|missense|variant|mutation|of|an?|is|was|as|classified|likely|probabl[ey]|possibl[ey]|suspected"
    r"|presumed|favou?r\w*|consistent with|c/w)\b){0,60}?"
)
_NO_RESULT = re.compile(
    rf"\)?=|{_CELLS}(?:vus|(?:unknown|uncertain|unclear)(?: clinical)? significance|synonymous|silent|benign"
    r"|polymorphism|clonal ha?ematopoiesis|chip?|tier (?:iii|iv|[34])|insufficient|inadequate"
    r"|failed(?= *$| qc)|(?:i+ \()?uncertain(?=\)| *$)"
    r"|not (?:evaluable|assessable|interpretable)|indeterminate|low coverage|artifact|artefact)\b"
    r"(?! ?:| in\b| ?- \w)"
)
_NOT_FOUND = re.compile(rf"(?![,;]){_CELLS}(?:not detected|negative|absent|wild.?type)\W*$")
_SILENT = re.compile(r"variant:[\w-]+:([A-Z])\d+\1")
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
    f"gene:{symbol}" for symbol in ("BRCA", "BRCA1", "BRCA2", "PALB2", "TP53", "NPM1", "CALR", "JAK2")
)
_MSI = "marker:MSI-H"


def mark_verdicts(chart: Chart) -> None:
    """A report may give its verdict on a change some columns later."""
    lowered = chart.text.lowered
    for sentence in chart.sentences:
        markers = [token for token in sentence.tokens if token.kind == "marker"]
        for at, token in enumerate(markers):
            following = next((one for one in markers[at + 1 :] if one.start >= token.end), None)
            end = following.start if following else sentence.end
            verdict = _NO_RESULT.match(lowered, token.end, end)
            # In "KRAS G12C, VUS ATM", the verdict is the next gene's.
            is_own = verdict and (following is None or lowered[verdict.end() : end].strip())
            if is_own or _SILENT.fullmatch(token.id):
                token.context["pending"] = token
            elif not following and "signed" not in token.roles and _NOT_FOUND.match(lowered, token.end, end):
                token.context.setdefault("negation", token)
            elif following and "negation" in token.context and token.value.polarity == "negative":
                # In "no del17p, TP53 wt" the list has denied it once already.
                del token.context["negation"]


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
        return len(chart.sentences) == 1 and _is_typed_as_a_result(token, sentence, chart)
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
    if len(chart.sentences) == 1:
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
        marker = _marker(_meaning(token), token.polarity, chart.vocabulary)
        marker.span = chart.span(token.start, token.end)
        earlier = markers.setdefault(marker.id, marker)
        if earlier.result == marker.result or "bare" in token.roles or "advice section" in sentence.section:
            continue
        if "positive" in (earlier.result, marker.result):
            patient.warnings.append(
                f"{marker.name} is given as {earlier.result} and as {marker.result}; the later is taken."
            )
        if earlier.result != "low" or marker.result == "positive":
            markers[marker.id] = marker
    for marker in _implied(markers, chart, patient):
        markers.setdefault(marker.id, marker)
    patient.markers = list(markers.values())
    patient.warnings += _contradictions(markers)


def _meaning(token: Token) -> str:
    is_mutated = (
        token.id in _TESTED_FOR_MUTATION and token.polarity == "positive" and "bare" not in token.roles
    )
    return f"variant:{symbol_of(token.id)}:mutation" if is_mutated else token.id


def _contradictions(markers: dict[str, Marker]) -> Iterator[str]:
    """A HER2-negative tumour may well have a HER2 mutation."""
    for marker in markers.values():
        gene = markers.get(gene_of(marker.id))
        if gene and gene.result == "negative" and marker.result == "positive" and gene.id != "gene:ERBB2":
            yield f"The text gives {marker.name} and also {gene.name} as negative; check which holds."


def _implied(markers: dict[str, Marker], chart: Chart, patient: Patient) -> list[Marker]:
    return [*_intact_repair(markers, chart), *_pd_l1_by_score(patient, chart.vocabulary)]


def _intact_repair(markers: dict[str, Marker], chart: Chart) -> Iterator[Marker]:
    """Four intact stains, unlike four genes without a mutation, mean that mismatch repair works."""
    if all(one in markers and markers[one].result == "negative" for one in _REPAIR_PROTEINS):
        tokens = (token for token, _ in chart.tokens("marker") if token.id in _REPAIR_PROTEINS)
        if stain := next(
            (one for one in tokens if _STAINED.search(chart.text.lowered, one.start, one.end)), None
        ):
            marker = _marker(_MSI, "negative", chart.vocabulary)
            marker.span = chart.span(stain.start, stain.end)
            yield marker


def _pd_l1_by_score(patient: Patient, vocabulary: Vocabulary) -> Iterator[Marker]:
    """Only PD-L1 has a CPS or a TPS, so charts leave its name out."""
    for measure in patient.measures:
        if measure.id in ("pd-l1-cps", "pd-l1-tps"):
            marker = _marker(PD_L1, "positive" if measure.value >= 1 else "negative", vocabulary)
            marker.span = measure.span
            yield marker


def _marker(marker_id: str, result: Polarity, vocabulary: Vocabulary) -> Marker:
    return Marker(id=marker_id, name=vocabulary[marker_id].name, result=result)

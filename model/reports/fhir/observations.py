"""Stage, performance status, tumor markers and laboratory values. Of each test, the latest result stands."""

import math
import re

from trialsift.model.concepts import Polarity
from trialsift.model.reports.fhir.conditions import set_stage
from trialsift.model.reports.fhir.genomics import VARIANT, add_variant
from trialsift.model.reports.fhir.resources import Resource
from trialsift.model.reports.known import named_in
from trialsift.model.reports.report import HIGH_TMB, Report

_NO_RESULT = ("cancelled", "registered")
_STAGE_GROUPS = {"21908-9", "21902-2", "21914-7"}
# Clinical, then pathological.
_TNM = {"21905-5": "T", "21899-0": "T", "21906-3": "N", "21900-6": "N", "21907-1": "M", "21901-4": "M"}
# A test's usual name, by its LOINC codes or its label.
_TESTS = {
    "ECOG": r"89247-1|\bECOG\b",
    "Karnofsky": r"89243-0|karnofsky",
    "MSI-H": r"81695-9|62862-8|microsatellite|\bMSI\b",
    "TMB": r"94076-7|mutation(al)? burden|\bTMB\b",
    "PD-L1 CPS": r"PD-?L1.*(\bCPS\b|combined positive)",
    "PD-L1 TPS": r"PD-?L1.*(\bTPS\b|tumou?r proportion)|cells\.programmed cell death ligand 1",
    "PD-L1": r"PD-?L1|programmed (cell )?death.ligand 1",
    "ER": r"16112-5|40556-3|85337-4|estrogen receptor",
    "PR": r"16113-3|40557-1|85339-0|progesterone receptor",
    "HER2": r"48676-1|18474-7|85319-2|\bHER-?2\b|\bERBB2\b(?! gene mutation)",
    "ANC": r"\b751-8|26499-4|^neutrophils \[#",
}
_MARKERS = ("MSI-H", "PD-L1", "ER", "PR", "HER2")
_ECOG_ANSWERS = {"LA9622-7": 0, "LA9623-5": 1, "LA9624-3": 2, "LA9625-0": 3, "LA9626-8": 4}
_RESULTS: tuple[tuple[str, Polarity | None], ...] = (
    (r"equivocal|indeterminate|unknown|\b2\+", None),
    (
        r"negative|absent|not (detected|amplified)|\bstable|\bMSS\b|MSI-L|wild|260385009|LA6577-6|^0\b",
        "negative",
    ),
    (r"\blow\b|\b1\+", "low"),
    (r"positive|present|detected|amplified|high|unstable|MSI-H|\b3\+|10828004|LA6576-8", "positive"),
)


def add_observations(report: Report, observations: list[Resource]) -> None:
    latest: dict[str, Resource] = {}
    for observation in sorted(observations, key=lambda observation: observation.date):
        if observation.status in _NO_RESULT:
            continue
        if VARIANT in observation.code.codes or observation.has_profile("-variant"):
            add_variant(report, observation)
        elif _STAGE_GROUPS.intersection(observation.code.codes) or observation.has_profile("stage-group"):
            set_stage(report, observation.value_codeable_concept)
        else:
            # Stain and hybridization are different tests of one marker, and may differ.
            latest[f"{_test_name(observation)} {observation.code.codes[:1]}"] = observation
    tnm = {}
    unread = 0
    for observation in sorted(latest.values(), key=lambda observation: observation.date):
        if letter := next((_TNM[code] for code in observation.code.codes if code in _TNM), None):
            stated = " ".join([observation.stated, *observation.value_codeable_concept.codes])
            if category := re.search(rf"\b[cpy]{{0,2}}{letter}(\d[a-d]?|is|X)\b", stated):
                tnm[letter] = category[0]
        elif not _add_result(report, observation):
            unread += 1
    report.patient.tnm = " ".join(tnm[letter] for letter in "TNM" if letter in tnm)
    report.patient.measures = list({measure.name: measure for measure in report.patient.measures}.values())
    if unread:
        report.warn(f"observations with no number and no clear marker result were left out ({unread:,}).")


def _test_name(observation: Resource) -> str:
    """LOINC's label has the analyte first: `Hemoglobin [Mass/volume] in Blood`."""
    code = observation.code
    for name, pattern in _TESTS.items():
        if any(re.search(pattern, text, re.IGNORECASE) for text in (code.label, *code.codes)):
            return name
    analyte, _, rest = code.label.partition(" [")
    return f"urine {analyte}" if "urine" in rest.lower() else analyte


def _add_result(report: Report, observation: Resource) -> bool:
    name, number, quantity = _test_name(observation), observation.number, observation.value_quantity
    answers = [observation.value_codeable_concept, *observation.interpretation]
    if name == "ECOG":
        coded = (_ECOG_ANSWERS[code] for answer in answers for code in answer.codes if code in _ECOG_ANSWERS)
        number = next(coded, None) if number is None else number
        if number is None or number not in range(5):
            return False
        report.patient.ecog = int(number)
    stated = " ".join([observation.stated, *(f"{a.label} {' '.join(a.codes)}" for a in answers)])
    result = next((r for pattern, r in _RESULTS if re.search(pattern, stated, re.IGNORECASE)), None)
    # A bound such as "<1" is not a value.
    is_measured = bool(name) and number is not None and math.isfinite(number) and not quantity.comparator
    if is_measured and number is not None:
        highs = (limits.high.value for limits in observation.reference_range)
        report.add_measure(name, number, quantity.unit or quantity.code, next(highs, None))
        if name == "TMB":
            result = "positive" if number >= HIGH_TMB else "low"
    marker = _marker(name, observation) if result else ""
    if marker and result:
        report.add_marker(marker, "negative" if (name, result) == ("MSI-H", "low") else result)
    return is_measured or bool(marker)


def _marker(name: str, observation: Resource) -> str:
    if name == "TMB":
        return "TMB-high"
    if name.partition(" ")[0] in _MARKERS:
        return name.partition(" ")[0]
    if observation.number is None and (observation.has_profile("tumor-marker") or " gene " in f"{name} "):
        return next((concept.name for concept in named_in(name, "variant", "gene", "marker")), "")
    return ""

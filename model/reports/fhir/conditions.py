"""The diagnosis, its stage and spread, and the other illnesses."""

import re

from trialsift.model.patient import Finding
from trialsift.model.reports.fhir.resources import Coded, Resource
from trialsift.model.reports.known import is_cancer
from trialsift.model.reports.report import Report, words

_UNCONFIRMED = {"refuted", "entered-in-error", "differential", "unconfirmed"}
_OVER = {"inactive", "remission", "resolved"}
_SECONDARY = re.compile(
    r"(?:secondary (?:malignant )?neoplasm of|metasta\w+ (?:[\w ]+ )?to) (.+)", re.IGNORECASE
)
_STAGE = re.compile(r"(?:^|stage:? )[cpy]{0,2}(IV|I{1,3}|[0-4])([A-D]?)\d?\b", re.IGNORECASE)
_METASTATIC = re.compile(r"(?<!non[- ])(?<!not )\bmetastatic\b(?!.*\bnodes?\b)", re.IGNORECASE)
_RECURRENT = re.compile(r"\b(?:recurrent|relapsed)\b", re.IGNORECASE)
_ROMAN = {"1": "I", "2": "II", "3": "III", "4": "IV"}


def add_conditions(report: Report, conditions: list[Resource]) -> None:
    patient, cancers = report.patient, []
    for condition in conditions:
        label, doubts = condition.code.label, _UNCONFIRMED.intersection(condition.verification_status.codes)
        if not label:
            report.warn("a condition has a code without a name, and was left out; type it.")
        elif doubts:
            report.warn(f"{label} was left out as {min(doubts).replace('-', ' ')}.")
        elif (spread := _SECONDARY.match(label)) or condition.has_profile("secondary-cancer-condition"):
            site = spread[1].replace("nodes", "node") if spread else label
            patient.findings.append(_finding(report, condition, f"{site} metastases" if spread else label))
            # Nodes may be regional, which is not metastatic disease.
            if "lymph node" not in site.lower():
                patient.metastatic, patient.stage = True, "advanced"
        elif condition.has_profile("primary-cancer-condition") or is_cancer(label):
            cancers.append(condition)
        else:
            patient.findings.append(_finding(report, condition, label))
    if cancers:
        chief = max(cancers, key=lambda c: (not _is_over(c), c.has_profile("primary-cancer"), c.date))
        _set_diagnosis(report, chief)
        others = [other for other in cancers if other.code.label != chief.code.label]
        patient.findings += [_finding(report, other, other.code.label) for other in others]
        if not all(map(_is_over, others)):
            report.warn(f"there are several cancers, and {chief.code.label} was taken as the diagnosis.")


def set_stage(report: Report, stated: Coded) -> None:
    stage = next(filter(None, map(_STAGE.search, (stated.label, *stated.codes))), None)
    if stage:
        number = _ROMAN.get(stage[1], stage[1].upper())
        report.patient.stage_number = number + stage[2].upper()
        if number == "IV":
            report.patient.stage = "advanced"


def _set_diagnosis(report: Report, cancer: Resource) -> None:
    label = cancer.code.label
    for extension in cancer.extension:
        # A code such as "Malignant neoplasm of lung" leaves the histology to this extension.
        histology = extension.value_codeable_concept.label
        if "histology-morphology" in extension.url and histology:
            histology = re.sub(r",? (NOS|no subtype)$", "", histology)
            vague = re.match(r"(primary )?malignant (neoplasm|tumou?r)(?= of )", label, re.IGNORECASE)
            label = histology + label[vague.end() :] if vague else label
    report.patient.diagnosis = _finding(report, cancer, label)
    if _METASTATIC.search(label) and not _is_over(cancer):
        report.patient.metastatic, report.patient.stage = True, "advanced"
    if {"recurrence", "relapse"}.intersection(cancer.clinical_status.codes) or _RECURRENT.search(label):
        report.patient.relapsed = True
    for stage in cancer.stage:
        set_stage(report, stage.summary)


def _finding(report: Report, condition: Resource, name: str) -> Finding:
    finding = Finding(name=words(name), date=condition.date, source=report.source)
    if _is_over(condition):
        finding.states = ["past"]
    return finding


def _is_over(condition: Resource) -> bool:
    return not _OVER.isdisjoint(condition.clinical_status.codes)

"""Drugs and procedures: those that were given, those intended, and those that were not given."""

import re
from typing import Literal

from trialsift.model.patient import Fact, Finding, Outcome, Therapy
from trialsift.model.reports.fhir.resources import Coded, Resource
from trialsift.model.reports.known import is_cancer_drug, named_in
from trialsift.model.reports.report import Report

_NOT_GIVEN = ("not-taken", "not-done", "cancelled")
_ONGOING = ("active", "in-progress", "on-hold")
_THERAPEUTIC_PROCEDURES = {
    "radiotherapy": r"radiotherap|radiation|brachytherap|radiosurg",
    "allogeneic stem cell transplant": r"allogen\w+ .*(marrow|cell)",
    "autologous stem cell transplant": r"autologous .*(marrow|cell)",
}


def add_medications(report: Report, medications: list[Resource]) -> None:
    patient = report.patient
    therapies: dict[str, Therapy] = {}
    everyday: dict[str, Therapy] = {}
    intended: dict[str, Fact] = {}
    not_given = set()
    for medication in sorted(medications, key=lambda medication: medication.began):
        course = _course(medication)
        for name, treats_cancer in _drugs(report, medication):
            if course == "not given":
                not_given.add(name)
            elif course == "intended" and treats_cancer:
                intended[name] = Fact(name=name, source=report.source)
            elif course == "intended":
                not_given.add(name)
            else:
                # Every dose may have a record. The first keeps its place, and the last gives the outcome.
                given = Therapy(name=name, outcome=_outcome(medication), date=medication.date)
                given.source = report.source
                (therapies if treats_cancer else everyday)[name] = given
                intended.pop(name, None)
    patient.therapies += therapies.values()
    patient.sought += intended.values()
    patient.medications += [drug for drug in everyday.values() if drug.outcome == "ongoing"]
    if ended := len(everyday) - len(patient.medications):
        report.warn(f"everyday drugs that are no longer taken were left out ({ended:,}).")
    if names := sorted(not_given - therapies.keys() - everyday.keys()):
        report.warn(f"recorded as not given, and so not counted as treatment: {', '.join(names)}.")


def add_procedures(report: Report, procedures: list[Resource]) -> None:
    done = {}
    for procedure in sorted(procedures, key=lambda procedure: procedure.began):
        label = "radiotherapy" if procedure.has_profile("radi") else procedure.code.label
        if label and _course(procedure) == "given":
            kinds = (
                name for name, words in _THERAPEUTIC_PROCEDURES.items() if re.search(words, label.lower())
            )
            done[next(kinds, label)] = procedure
    for name, procedure in done.items():
        if name in _THERAPEUTIC_PROCEDURES:
            report.patient.therapies.append(
                Therapy(name=name, outcome=_outcome(procedure), date=procedure.date, source=report.source)
            )
        else:
            report.patient.findings.append(Finding(name=name, date=procedure.date, source=report.source))


def _drugs(report: Report, medication: Resource) -> list[tuple[str, bool]]:
    """Each ingredient, and whether it treats cancer."""
    label = (
        medication.medication_codeable_concept.label
        or Coded(text=medication.medication_reference.display).label
    )
    if not label:
        report.warn("a drug has a code without a name, and was left out; type it.")
        return []
    for_cancer = medication.has_profile("cancer-related")
    drugs = [(drug.name.lower(), is_cancer_drug(drug)) for drug in named_in(label, "drug")]
    if for_cancer and not any(treats_cancer for _, treats_cancer in drugs):
        return [(drugs[0][0] if drugs else label, True)]
    return [drug for drug in drugs if drug[1]] or drugs or [(label, False)]


def _course(resource: Resource) -> Literal["given", "intended", "not given"]:
    if resource.status in _NOT_GIVEN or resource.do_not_perform:
        return "not given"
    if resource.status in ("intended", "draft", "preparation") or resource.intent in (
        "proposal",
        "plan",
        "option",
    ):
        return "not given" if resource.status == "stopped" else "intended"
    return "given"


def _outcome(resource: Resource) -> Outcome | None:
    stated = resource.status_reason
    reasons = [stated] if isinstance(stated, Coded) else list(stated)
    reasons += [item.value_codeable_concept for item in resource.extension if "reason" in item.url.lower()]
    why = " ".join(reason.label for reason in reasons).lower()
    if resource.status in _ONGOING:
        return "ongoing"
    if re.search("progress|lack of .*(response|effect|efficacy)|ineffective|not effective", why):
        return "progressed"
    if re.search("toxic|adverse|intoleran|side.effect|not tolerated", why):
        return "intolerant"
    # One completed dose says nothing of the course.
    is_course = resource.resource_type != "MedicationAdministration"
    return "completed" if resource.status == "completed" and is_course else None

"""Several files' reports as one patient."""

from collections import defaultdict
from itertools import combinations

from msgspec.structs import fields

from trialsift.model.errors import InputError
from trialsift.model.patient import MAX_FACTS, Fact, Marker, Patient
from trialsift.model.reports.known import names_cancer_gene
from trialsift.model.reports.limits import MAX_MARKERS
from trialsift.model.reports.report import Report

_LISTS = [field.name for field in fields(Patient) if getattr(Patient(), field.name) == []]
_SINGLE = ("age_years", "sex", "diagnosis", "stage", "stage_number", "tnm", "metastatic", "relapsed", "ecog")
# Markers that are not a gene's change, and are never cut.
_SIGNATURES = ("MSI-H", "TMB-high")


def merge(reports: list[Report]) -> Patient:
    _check_one_person(reports)
    patient = Patient()
    for report in reports:
        _account_for_variants(report)
        for name in _LISTS:
            getattr(patient, name).extend(getattr(report.patient, name))
        for name in _SINGLE:
            held, stated = getattr(patient, name), getattr(report.patient, name)
            if held in (None, ""):
                setattr(patient, name, stated)
            elif stated not in (None, "") and _shown(held) != _shown(stated):
                patient.warnings.append(
                    f"The files differ on {name.replace('_', ' ')}: {_shown(held)} was kept, "
                    f"and not {_shown(stated)}."
                )
    patient.markers = _chief_markers(patient)
    patient.warnings = list(dict.fromkeys(patient.warnings))
    if any(len(getattr(patient, name)) > MAX_FACTS for name in _LISTS):
        raise InputError(f"The files state over {MAX_FACTS:,} facts of one kind; export the cancer's record.")
    return patient


def _shown(value: object) -> str:
    return value.name if isinstance(value, Fact) else str(value)


def _check_one_person(reports: list[Report]) -> None:
    for one, other in combinations(reports, 2):
        same_birth = one.born.startswith(other.born) or other.born.startswith(one.born)
        if not same_birth or len({one.patient.sex, other.patient.sex} - {None}) > 1:
            raise InputError("The files differ in birth date or sex; give one patient's files at a time.")


def _account_for_variants(report: Report) -> None:
    if total := report.left_out.total():
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in report.left_out.most_common() if count)
        report.warn(f"{total:,} {'variant was' if total == 1 else 'variants were'} left out: {reasons}.")
    elif report.patient == Patient():
        report.warn("it states nothing that can be searched for.")


def _chief_markers(patient: Patient) -> list[Marker]:
    by_name: defaultdict[str, list[Marker]] = defaultdict(list)
    for marker in patient.markers:
        by_name[marker.name].append(marker)
    markers = []
    for name, results in by_name.items():
        # One specimen can miss what another shows.
        markers.append(next((marker for marker in results if marker.result == "positive"), results[0]))
        if len({marker.result for marker in results}) > 1:
            patient.warnings.append(f"The results for {name} differ; it was taken as {markers[-1].result}.")
    if len(markers) <= MAX_MARKERS:
        return markers
    markers.sort(
        key=lambda marker: (
            marker.result != "positive" and marker.name not in _SIGNATURES,
            marker.name not in _SIGNATURES and not names_cancer_gene(marker.name),
        )
    )
    patient.warnings.append(
        f"{len(markers) - MAX_MARKERS:,} markers past the first {MAX_MARKERS} were left out; "
        "changes in known cancer genes were put first."
    )
    return markers[:MAX_MARKERS]

"""Whether a viral hepatitis is active or cured, which charts say by its viral load or by "SVR"."""

import re

from trialsift.model.patient import Finding, Measure, Patient
from trialsift.model.queries.chart import Chart

# The measure of each, and the load in IU/mL from which it is active.
_LOADS = {"Hepatitis B": ("hbv", 2000), "Hepatitis C": ("hcv", 15)}
_CURED = re.compile(r"\b(?:svr(?:12|24)?|sustained virologic\w* response)\b(?! (?:not|pending|\d{3,4} ?d))")
_DENIED = re.compile(r"\b(?:no|not|never|without|failed|awaiting)\b[\w ]{0,16}$")
_REACH = 30


def settle_hepatitis(chart: Chart, patient: Patient) -> None:
    for finding in patient.findings:
        if finding.name in _LOADS and finding.present and not finding.states:
            if finding.name == "Hepatitis C" and _is_cured(chart.text.lowered):
                finding.states = ["past"]
            elif any(_shows_activity(measure, finding) for measure in patient.measures):
                finding.states = ["active"]


def _is_cured(lowered: str) -> bool:
    cure = _CURED.search(lowered)
    return cure is not None and not _DENIED.search(lowered, max(0, cure.start() - _REACH), cure.start())


def _shows_activity(measure: Measure, hepatitis: Finding) -> bool:
    virus, least = _LOADS[hepatitis.name]
    is_its_load = measure.id.endswith((f"{virus} dna", f"{virus} rna", f"{virus} viral load"))
    return is_its_load and measure.value >= least and measure.sign not in ("<", "≤")

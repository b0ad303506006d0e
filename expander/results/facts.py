"""A patient's facts in a clinician's words."""

from trialsift.expander.results.wording import age, count
from trialsift.model.concepts import Polarity
from trialsift.model.eligibility.judges import illnesses, stage
from trialsift.model.eligibility.judges.answer import in_a_sentence
from trialsift.model.eligibility.judges.markers import MGMT_RESULTS
from trialsift.model.patient import Marker, Measure, Patient, Therapy
from trialsift.model.text.measures import scales

# Where a marker's name and its result do not make a phrase: when it is positive, and when it is not.
_PHRASES = {
    "marker:TMB": ("TMB-high", "TMB-low"),
    "marker:MSI-H": ("MSI-H/dMMR", "MSS/pMMR"),
    "marker:PD-L1-high": ("PD-L1 50% or more", "PD-L1 under 50%"),
    "marker:Ki-67": ("Ki-67 high", "Ki-67 low"),
    "marker:platinum-resistance": ("Platinum-resistant", "Platinum-sensitive"),
    "gene:MGMT": MGMT_RESULTS,
}
# Those that are reported as positive or negative, by their short names.
_SIGNED = {
    **{f"marker:{name}": name for name in ("ER", "PR", "HR", "HRD", "MRD", "ctDNA")},
    "marker:p16": "p16/HPV",
    "gene:ERBB2": "HER2",
    "gene:CD274": "PD-L1",
}


def capitalised(words: str) -> str:
    """`cT3N1` and `eGFR` stay as they are."""
    return words[:1].upper() + words[1:] if words[:2].islower() else words


def marker_label(marker_id: str, name: str, result: Polarity, *, is_bare: bool = False) -> str:
    """`is_bare`: the marker was named with no word of its result."""
    if result == "positive" and is_bare and marker_id.startswith("gene:"):
        return name
    if marker_id in _PHRASES:
        return _PHRASES[marker_id][result != "positive"]
    if marker_id in _SIGNED or marker_id.startswith("gene:") or result == "low":
        return f"{_SIGNED.get(marker_id, name)}-{result}"
    return name if result == "positive" else f"No {in_a_sentence(name)}"


def stage_label(patient: Patient) -> str:
    words = stage.label(patient)
    return capitalised(f"{words} disease" if words == patient.stage else words)


def history_label(patient: Patient) -> str:
    if patient.prior_lines:
        return count(patient.prior_lines, "prior line")
    if patient.treated is None:
        return "Relapsed" if patient.relapsed else ""
    if patient.treated:
        return "Previously treated"
    return "Untreated at this stage" if patient.therapies else "Untreated"


def measure_label(measure: Measure) -> str:
    unit = measure.unit if measure.unit == "%" else f" {measure.unit}"
    return capitalised(f"{measure.name} {measure.sign}{measure.value:.10g}{unit}".strip())


def known_measures(patient: Patient) -> list[Measure]:
    """Any other is named by the words before its number, as in `Jane Doe MRN 4471902`."""
    return [one for one in patient.measures if one.id in scales()]


def fitness_labels(patient: Patient) -> dict[str, str]:
    """By the treatment's id."""
    sides = (("Fit", patient.fit_for), ("Unfit", patient.unfit_for))
    return {fact.id: f"{word} for {in_a_sentence(fact.name)}" for word, facts in sides for fact in facts}


def _marker_label(marker: Marker) -> str:
    is_bare = marker.span is not None and marker.span[1] - marker.span[0] == len(marker.name)
    return marker_label(marker.id, marker.name, marker.result, is_bare=is_bare)


def _therapy_label(therapy: Therapy) -> str:
    when = f"line {therapy.line}" if therapy.line else "for early disease" * (therapy.setting == "early")
    notes = ", ".join(filter(None, (when, therapy.outcome, therapy.date)))
    return therapy.name + (f" ({notes})" if notes else "")


def fact_groups(patient: Patient) -> dict[str, list[str]]:
    """Everything that is known, under headings. It holds none of the words that were not understood."""
    groups = {
        "Patient": [
            "" if patient.age_years is None else age(patient.age_years) + "?" * (not patient.age_certain),
            (patient.sex.capitalize() + "?" * (not patient.sex_certain)) if patient.sex else "",
            "" if patient.ecog is None else f"ECOG {patient.ecog}",
            *fitness_labels(patient).values(),
        ],
        "Diagnosis": [patient.diagnosis.name if patient.diagnosis else "", stage_label(patient)],
        "Markers": [_marker_label(one) for one in patient.markers],
        "Treatment": [history_label(patient), *map(_therapy_label, patient.therapies)],
        "Never had": [one.name for one in patient.never_had],
        "Sought": [one.name for one in patient.sought],
        "Findings": [capitalised(illnesses.label(one)) for one in patient.findings],
        "Medications": [one.name for one in patient.medications],
        "Values": [measure_label(one) for one in known_measures(patient)],
    }
    return {name: known for name, labels in groups.items() if (known := list(filter(None, labels)))}

"""Charts: each labelled fact is read rightly, missed, or read wrongly."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reading import names, subject
from reading.labelled import Chart, Facts, load
from reading.lines import shorten
from reading.sheet import Outcome, Sheet, compare
from trialsift.model.patient import Fact, Finding, Marker, Patient

# The kind of fact, its outcome, the label, and what was read of it.
Judged = tuple[str, Outcome, object, object]

_STAGE = re.compile(r"(0|IV|I{1,3})([A-D]?)")
_SEXES = {"F": "FEMALE", "M": "MALE"}
# The guide leaves these out of a cancer's drugs.
_UNLABELLED = ("leucovorin", "glucocorticoids", "dexamethasone", "prednisone", "prednisolone")
_AROUND = 90


def score(part: str) -> Sheet:
    sheet = Sheet()
    for chart in load("charts", part, Chart):
        patient = subject.read_chart(chart.text)
        for kind, outcome, label, read in judge(chart.facts, patient):
            totals = ["all facts", *([] if kind.startswith("not ") else ["all facts but the `not` ones"])]
            error = f"{chart.id} {label}  => {_shown(read)}{_excerpt(chart.text, label, read)}"
            sheet.add(outcome, f"fact: {kind}", *totals, error=error)
        if chart.facts.cancer:
            has_cancer = patient.diagnosis and names.disease("neoplasms").covers(patient.diagnosis)
            error = f"{chart.id} {chart.facts.diagnosis[0]}  => {_shown(patient.diagnosis)}"
            sheet.add(
                "right" if has_cancer or patient.warnings else "wrong",
                "cancer kept or warned of",
                error=error,
            )
    return sheet


def judge(facts: Facts, patient: Patient) -> Iterator[Judged]:
    plain = (
        ("age", facts.age and int(facts.age), patient.age_years and int(patient.age_years)),
        ("sex", _SEXES.get(facts.sex or ""), patient.sex),
        ("extent", facts.extent, patient.stage),
        ("lines", facts.lines, patient.prior_lines),
        ("ecog", facts.ecog, patient.ecog),
    )
    yield from ((kind, compare(read, label), label, read) for kind, label, read in plain if label is not None)
    yield "diagnosis", _diagnosis(facts.diagnosis, patient.diagnosis), facts.diagnosis, patient.diagnosis
    if facts.stage:
        yield "stage", _stage(facts.stage, patient.stage_number), facts.stage, patient.stage_number
    if facts.brain:
        found = [one for one in patient.findings if names.disease("brain metastases").covers(one)]
        yield "brain", _brain(facts.brain, found), f"brain {facts.brain}", found
    for judge_kind in (_markers, _drugs, _illnesses, _values):
        yield from judge_kind(facts, patient)


def _diagnosis(labels: list[str], read: Finding | None) -> Outcome:
    if read and any(names.disease(label).covers(read) for label in labels):
        return "right"
    return "missed" if not read or any(names.disease(label).is_within(read) for label in labels) else "wrong"


def _stage(label: str, read: str) -> Outcome:
    labelled, found = _STAGE.match(label), _STAGE.match(read)
    if not (labelled and found):
        return "missed"
    return "right" if labelled[1] == found[1] and len({labelled[2], found[2]} - {""}) < 2 else "wrong"


def _brain(label: str, found: list[Finding]) -> Outcome:
    if not any(one.present for one in found):
        return compare("none" if found else None, label)
    states = {state for one in found if one.present for state in one.states}
    if states & {"untreated", "uncontrolled", "active"}:
        return compare("active", label)
    if states & {"treated", "controlled"}:
        return compare("treated", label)
    return "wrong" if label == "none" else "missed"


def _markers(facts: Facts, patient: Patient) -> Iterator[Judged]:
    labels = [(names.marker(gene, change), result) for gene, change, result in facts.markers]
    # A virus is labelled as a marker, and may be read as an infection.
    read = [_as_labelled(one) for one in patient.markers] + [
        Marker(id=one.id, name=one.name, result="positive" if one.present else "negative")
        for one in patient.findings
    ]
    unfounded = [
        one for one in read if not any(r == one.result and named.is_akin(one) for named, r in labels)
    ]
    for named, result in labels:
        # What is denied of a gene is denied of each of its changes.
        same = [
            one for one in read if named.covers(one) or (one.result == "negative" and named.is_within(one))
        ]
        against = [one for one in same if one in unfounded]
        outcome: Outcome = "wrong" if against else "missed"
        if any(one.result == result for one in same) and not any(
            "positive" in (one.result, result) for one in against
        ):
            outcome = "right"
        yield "marker", outcome, f"{named.name} {result}", [one for one in read if named.is_akin(one)]
    claimed = [one for one in patient.markers if one.result == "positive" and one in unfounded]
    barred = list(map(names.marker, facts.not_markers))
    yield from _absent("not marker", barred, claimed)
    yield from _extra("marker", claimed, [*barred, *(named for named, _ in labels)])


def _as_labelled(marker: Marker) -> Marker:
    """The guide has a low mutational burden as negative for TMB-high."""
    is_low_burden = marker.result == "low" and names.marker("TMB-high").covers(marker)
    return replace(marker, result="negative") if is_low_burden else marker


def _drugs(facts: Facts, patient: Patient) -> Iterator[Judged]:
    labels, barred = list(map(names.drug, facts.drugs)), list(map(names.drug, facts.not_drugs))
    taken = patient.therapies + patient.medications
    for named in labels:
        yield _present("drug", named, patient.therapies if facts.cancer else taken, patient.never_had)
    yield from _absent("not drug", barred, [one for one in taken if not any(n.covers(one) for n in labels)])
    known = [*labels, *barred, *map(names.drug, _UNLABELLED)]
    yield from _extra("drug", list(filter(names.is_drug, patient.therapies)), known)


def _illnesses(facts: Facts, patient: Patient) -> Iterator[Judged]:
    had = [one for one in (patient.diagnosis, *patient.findings) if one and one.present]
    for name in facts.illnesses:
        yield _present(
            "illness", names.disease(name), had, [one for one in patient.findings if not one.present]
        )
    true = list(map(names.disease, facts.illnesses + facts.diagnosis))
    unfounded = [one for one in had if not any(named.covers(one) for named in true)]
    yield from _absent("not illness", list(map(names.disease, facts.not_illnesses)), unfounded)


def _values(facts: Facts, patient: Patient) -> Iterator[Judged]:
    for name, number, unit in facts.values:
        alike = [one for one in patient.measures if names.may_be_measure(name, one)]
        outcome: Outcome = "missed"
        if any(names.is_same_quantity(name, number, unit, one) for one in alike):
            outcome = "right"
        elif any(
            names.is_measure(name, one) and not any(names.is_same_quantity(*v, one) for v in facts.values)
            for one in alike
        ):
            outcome = "wrong"
        yield "value", outcome, f"{name} {number:g} {unit}", alike


def _present(kind: str, named: names.Named, had: Sequence[Fact], denied: Sequence[Fact]) -> Judged:
    if any(map(named.covers, had)):
        return kind, "right", named.name, None
    against = [one for one in denied if named.covers(one) and named.is_within(one)]
    return kind, "wrong" if against else "missed", named.name, against or list(filter(named.is_within, had))


def _absent(kind: str, labels: list[names.Named], claimed: Sequence[Fact]) -> Iterator[Judged]:
    for named in labels:
        found = list(filter(named.covers, claimed))
        yield kind, "wrong" if found else "right", named.name, found


def _extra(kind: str, read: Sequence[Fact], known: list[names.Named]) -> Iterator[Judged]:
    for fact in {one.id or one.name: one for one in read}.values():
        if not any(named.is_akin(fact) for named in known):
            yield kind, "extra", "unlabelled", fact


def _shown(read: object) -> str:
    if isinstance(read, list):
        return "; ".join(dict.fromkeys(map(_shown, read))) or "nothing"
    if not isinstance(read, Fact):
        return "nothing" if read in (None, "") else str(read)
    details = [getattr(read, field, "") for field in ("result", "value", "unit", "states")]
    denied = "" if getattr(read, "present", True) else "absent"
    return " ".join(str(word) for word in (read.name or read.id, denied, *details) if word)


def _excerpt(text: str, label: object, read: object) -> str:
    """The chart around what was read, or else around a word of the label; a short chart whole."""
    facts = [one for one in (read if isinstance(read, list) else [read]) if isinstance(one, Fact)]
    starts = [fact.span[0] for fact in facts if fact.span]
    words = re.findall(r"\w[\w.-]{2,}", " ".join([str(label), *(fact.name for fact in facts)]))
    starts += (found.start() for word in words if (found := re.search(rf"(?i)\b{re.escape(word)}", text)))
    if len(text) <= 3 * _AROUND:
        return f"\n  {shorten(text)}"
    return f"\n  …{text[max(0, starts[0] - _AROUND) : starts[0] + _AROUND]!r}…" if starts else ""

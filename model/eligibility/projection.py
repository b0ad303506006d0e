"""What the engine is told of a trial's eligibility: the traits that close every one of its cohorts."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import asdict

from trialsift.model.eligibility.assess import Assessor
from trialsift.model.eligibility.requirements import (
    AllOf,
    AnyOf,
    Carries,
    Eligibility,
    Has,
    Not,
    Received,
    Requirement,
    Staged,
    leaves,
)
from trialsift.model.patient import Patient, Therapy
from trialsift.model.vocabulary.derived import gene_of
from trialsift.model.vocabulary.sorts import sorts_of
from trialsift.model.vocabulary.table import Vocabulary

# Each is all that is known of a patient with the trait. Knowing more never turns a failure into a pass.
TYPICAL = {
    "untreated": Patient(treated=False, relapsed=False, prior_lines=0, history_complete=True),
    "treated": Patient(treated=True),
    "relapsed": Patient(treated=True, relapsed=True),
    "metastatic": Patient(stage="advanced", metastatic=True),
    "early": Patient(stage="early", metastatic=False, relapsed=False),
}
# These only describe a trial: most treated patients have had chemotherapy, but not all.
USUAL = {
    "usual treated": Patient(
        treated=True,
        relapsed=True,
        prior_lines=1,
        therapies=[Therapy(id="drug:chemotherapy", line=1, setting="advanced", outcome="progressed")],
    ),
    "usual early": Patient(stage="early", stage_number="II", metastatic=False, resectable=True),
}
_UNSTATED = asdict(Patient())


def closing_traits(eligibility: Eligibility, vocabulary: Vocabulary) -> set[str]:
    """Names from `TYPICAL` and `USUAL`, `is:` a cancer, `had:` a drug, and `has:` or `lacks:` a marker."""
    common = set(closed_by(eligibility.headline, vocabulary) if eligibility.headline else ())
    own: dict[str, set[str]] = {cohort: set() for cohort in eligibility.cohorts}
    for line in eligibility.criteria:
        if line.requirement and (traits := closed_by(line.requirement, vocabulary)):
            for closed in [own[cohort] for cohort in line.cohorts] or (common,):
                closed |= traits
    return common | (set.intersection(*own.values()) if own else set())


def traits_of(patient: Patient, vocabulary: Vocabulary) -> Iterator[str]:
    """The typical patients that this one is like, and the drugs and markers that count against it."""
    for name, typical in TYPICAL.items():
        stated = {field: value for field, value in asdict(typical).items() if value != _UNSTATED[field]}
        stated.pop("history_complete", None)
        is_plain = name != "untreated" or not patient.therapies
        is_plain &= (
            name != "early"
            or patient.stage_number.rstrip("ABCD") in ("", "0", "I", "II")
            or bool(patient.resectable)
        )
        if is_plain and all(getattr(patient, field) == value for field, value in stated.items()):
            yield name
    if own := patient.diagnosis:
        yield from (f"is:{one}" for one in (own.id, *vocabulary.ancestors(own.id)))
    for therapy in patient.therapies:
        yield from (f"had:{one}" for one in (therapy.id, *vocabulary.ancestors(therapy.id)))
    positive = [
        one
        for marker in patient.markers
        if marker.result == "positive"
        for one in (marker.id, *vocabulary.ancestors(marker.id))
    ]
    assessor = Assessor(patient, vocabulary)
    yield from (f"has:{one}" for one in positive if assessor.holds(Carries(one)))
    for marker in patient.markers:
        if marker.result == "negative" and marker.id == gene_of(marker.id) and marker.id not in positive:
            yield f"lacks:{marker.id}"


@lru_cache(maxsize=20_000)
def closed_by(requirement: Requirement, vocabulary: Vocabulary) -> frozenset[str]:
    traits = _named_traits(requirement, vocabulary)
    if any(isinstance(atom, Received | Staged) for atom, _ in leaves(requirement)):
        typical = _assessors(vocabulary).items()
        traits.update(name for name, assessor in typical if assessor.holds(requirement) is False)
    return frozenset(traits)


def _named_traits(requirement: Requirement, vocabulary: Vocabulary) -> set[str]:
    if isinstance(requirement, AllOf | AnyOf):
        parts = [_named_traits(part, vocabulary) for part in requirement.parts]
        return set.union(*parts) if isinstance(requirement, AllOf) else set.intersection(*parts)
    if isinstance(requirement, Carries) and not requirement.is_low:
        # HER2-negative says nothing of a mutation.
        is_apart = requirement.id.startswith("variant:ERBB2:")
        return set() if is_apart else {f"lacks:{gene_of(requirement.id)}"}
    if isinstance(requirement, Not):
        atom = requirement.atom
        if isinstance(atom, Carries) and atom == Carries(atom.id):
            return {f"has:{atom.id}"}
        if (
            isinstance(atom, Has)
            and atom == Has(atom.id, is_ever=True)
            and "cancer" in sorts_of(atom.id, vocabulary)
        ):
            return {f"is:{atom.id}"}
        if isinstance(atom, Received) and atom == Received(atom.id) and vocabulary.get(atom.id):
            return {f"had:{atom.id}"} if "cancer drug" in sorts_of(atom.id, vocabulary) else set()
    return set()


@lru_cache(maxsize=2)
def _assessors(vocabulary: Vocabulary) -> dict[str, Assessor]:
    return {name: Assessor(patient, vocabulary) for name, patient in (TYPICAL | USUAL).items()}

"""The signals that rank a trial. Its score is their sum, each times a learned weight."""

from collections.abc import Iterator
from math import sqrt

from msgspec import Struct

from trialsift.expander.case import Case
from trialsift.expander.conflicts import conflict_rules, prior_classes
from trialsift.expander.text import text_signals
from trialsift.model import tags
from trialsift.model.evidence import SELECTING, STUDIED, DiseaseEvidence, MarkerEvidence
from trialsift.model.logic import NEVER, Check, Clause, any_of, fact, has
from trialsift.model.query import Patient

_PASSING = tags.KEYWORD + tags.SUMMARY
_MOST_BACKGROUND = 60


class Signal(Struct):
    """Adds `scale` times the score of `clause`, which is 1 for a check. A conflict's weight is taken off."""

    feature: str
    clause: Clause
    scale: float = 1.0
    is_scored: bool = False


def signals(case: Case) -> list[Signal]:
    found = [Signal(name, check.clause(), scale) for name, check, scale in _checks(case) if check]
    found += (Signal(name, clause, scale, is_scored=True) for name, clause, scale in text_signals(case))
    found += _background(case)
    found += (Signal("conflict.person", clause) for clause in _doubtful_misfits(case.query.patient))
    return found


def _checks(case: Case) -> Iterator[tuple[str, Check, float]]:
    disease = case.disease
    if disease:
        yield from ((name, check, 1.0) for name, check in _disease(disease))
    for marker in case.markers:
        # Each further marker adds less, and a negative one is rarely what a trial is about.
        scale = (1.0 if marker.polarity != "negative" else 0.6) / sqrt(len(case.markers))
        yield from ((name, check, scale) for name, check in _marker(marker, disease))
    if case.markers:
        yield "trial.marker_led", fact(tags.MARKER_LED), 1.0
        yield "trial.genomic", fact(tags.GENOMIC), 1.0
        yield "trial.targeted", fact(tags.TARGETED_STUDY), 1.0
    if disease:
        yield "trial.drug_study", fact(tags.DRUG_STUDY), 1.0
    for drug in case.drugs:
        yield "drug.title", drug.at(tags.TITLE), 1.0
        yield "drug.studied", drug.at(STUDIED), 1.0
        yield "drug.mentioned", drug.anywhere, 1.0
    for topic in case.topics:
        yield "topic.headline", topic.at(tags.HEADLINE + tags.INTERVENTION), 1.0
        yield "topic.mentioned", topic.anywhere, 1.0
    yield from ((name, check, 1.0) for name, check in _history(case))
    for addition in case.expansion.added("recommended"):
        yield (
            "recommended",
            has(tags.named(tags.HEADLINE + tags.INTERVENTION, [addition.id])),
            addition.weight,
        )
    conflicts: dict[tuple[str, str], Check] = {}
    for rule in conflict_rules(case):
        conflicts[rule.feature, rule.id] = conflicts.get((rule.feature, rule.id), NEVER) | rule.check
    yield from ((feature, check, 1.0) for (feature, _), check in conflicts.items())


def _disease(disease: DiseaseEvidence) -> Iterator[tuple[str, Check]]:
    headline = disease.at(tags.HEADLINE)
    yield "disease.headline", headline
    yield "disease.title", disease.at(tags.TITLE)
    yield "disease.exact", has(tags.named(tags.SCOPE, [disease.id]))
    yield "disease.inclusion", disease.at(tags.INCLUSION)
    yield "disease.mentioned", disease.at(SELECTING + _PASSING)
    yield "disease.parent", disease.parent - headline
    yield "disease.basket", disease.basket - headline


def _marker(marker: MarkerEvidence, disease: DiseaseEvidence | None) -> Iterator[tuple[str, Check]]:
    yield "marker.headline", marker.gene_at(tags.HEADLINE)
    yield "marker.required", marker.gene_at(tags.REQUIRED)
    yield "marker.summary", marker.gene_at(_PASSING)
    yield "marker.mentioned", marker.mentioned
    yield "marker.change", marker.change_at(SELECTING + _PASSING + tags.BODY)
    yield "marker.change_headline", marker.change_at(tags.HEADLINE)
    yield "marker.family", marker.family_at(SELECTING + _PASSING)
    yield "marker.drug", marker.drug_given
    yield "marker.drug_class", marker.class_at(tags.ANYWHERE + tags.EXCLUSION + tags.ALLOWED)
    if disease is None:
        yield "both.selected", marker.selected
        yield "both.targeted", marker.targeted
    else:
        yield "both.selected", marker.selected & disease.open_to
        yield "both.basket", marker.selected & (disease.basket - disease.at(tags.HEADLINE))
        yield "both.targeted", marker.targeted & disease.open_to
        yield "both.mentioned", (marker.mentioned | marker.targeted) & disease.fits


def _history(case: Case) -> Iterator[tuple[str, Check]]:
    patient = case.query.patient
    yield "prior.required", any_of(has(tags.named(tags.PRIOR, prior_classes(drug))) for drug in case.prior)
    yield "prior.named", any_of(drug.at(tags.PRIOR) for drug in case.prior)
    if patient.treated is not None:
        yield "setting.line", fact(tags.PRETREATED if patient.treated else tags.UNTREATED)
    if patient.stage:
        yield "setting.stage", fact(tags.ADVANCED if patient.stage == "advanced" else tags.EARLY)


def _background(case: Case) -> Iterator[Signal]:
    """The patient's other findings, which the engine weighs by how rare each is."""
    query = case.query
    findings = query.with_role("background") + (query.with_role("prior") if query.is_note else [])
    findings = [finding for finding in findings if finding.polarity == "positive"][:_MOST_BACKGROUND]
    diseases = [finding.id for finding in findings if finding.kind == "disease"]
    others = [finding.id for finding in findings if finding.kind != "disease"]
    for name, place, ids in (
        ("background.title", tags.TITLE, diseases),
        ("background.condition", tags.CONDITION, diseases),
        ("background.inclusion", tags.INCLUSION, diseases),
        ("background.other", tags.TITLE, others),
    ):
        if ids:
            yield Signal(name, {"match": {"tags": " ".join(tags.named(place, ids))}}, 0.1, is_scored=True)


def _doubtful_misfits(patient: Patient) -> Iterator[Clause]:
    if patient.age_years is not None and not patient.age_certain:
        yield {"range": {"min_age_years": {"gt": patient.age_years}}}
        yield {"range": {"max_age_years": {"lt": int(patient.age_years)}}}
    if patient.sex and not patient.sex_certain:
        yield {"term": {"sex": "MALE" if patient.sex == "FEMALE" else "FEMALE"}}

"""The signals that rank a trial. Its score is their sum, each times a learned weight."""

from collections.abc import Iterator
from math import sqrt

from trialsift.expander.case import Case
from trialsift.expander.conflicts import conflict_rules, prior_classes
from trialsift.expander.findings import finding_signals
from trialsift.expander.signal import Signal
from trialsift.expander.text import text_signals
from trialsift.model import tags
from trialsift.model.evidence import SELECTING, STUDIED, DiseaseEvidence, MarkerEvidence
from trialsift.model.logic import NEVER, Check, Clause, any_of, fact, has
from trialsift.model.query import Patient

_PASSING = tags.KEYWORD + tags.SUMMARY
_BEST_KNOWN_DRUGS = 3
_ADULT_AGE, _YOUNG_AGE = 18, 40


def signals(case: Case) -> list[Signal]:
    found = [Signal(name, check.clause(), scale) for name, check, scale in _checks(case) if check]
    found += text_signals(case)
    found += finding_signals(case)
    age = case.query.patient.age_years
    if age is not None and age < _ADULT_AGE:
        # A trial that gives no limit is seldom one for children.
        limits = [
            {"range": {"min_age_years": {"lte": age}}},
            {"range": {"max_age_years": {"lte": _YOUNG_AGE}}},
        ]
        found.append(Signal("trial.for_children", {"bool": {"should": limits}}))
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
        yield "trial.profiling", fact(tags.PROFILING), 1.0
        yield "trial.genomic", fact(tags.GENOMIC), 1.0
        yield "trial.targeted", fact(tags.TARGETED_STUDY), 1.0
    if case.query.is_oncology:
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
    yield "disease.headline", disease.at(tags.HEADLINE)
    yield "disease.title", disease.at(tags.TITLE)
    yield "disease.exact", has(tags.named(tags.SCOPE, [disease.id]))
    yield "disease.inclusion", disease.at(tags.INCLUSION)
    yield "disease.mentioned", disease.at(SELECTING + _PASSING)
    # Each of these two holds whenever those above do, so no weights can put a relative first.
    yield "disease.fits", disease.fits
    yield "disease.open", disease.fits | disease.basket


def _marker(marker: MarkerEvidence, disease: DiseaseEvidence | None) -> Iterator[tuple[str, Check]]:
    yield "marker.headline", marker.gene_at(tags.HEADLINE)
    yield "marker.required", marker.gene_at(tags.REQUIRED)
    yield "marker.summary", marker.gene_at(_PASSING)
    yield "marker.body", marker.gene_at(tags.BODY)
    yield "marker.mentioned", marker.mentioned
    yield "marker.change", marker.change_at(SELECTING + _PASSING + tags.BODY)
    yield "marker.change_headline", marker.change_at(tags.HEADLINE)
    yield "marker.family", marker.family_at(SELECTING + _PASSING) | marker.gene_at(SELECTING)
    yield "marker.discussed", marker.discussed
    yield "marker.drug", marker.drug_given
    yield (
        "marker.drug_named",
        has(tags.named(tags.ANYWHERE, marker.drugs[:_BEST_KNOWN_DRUGS])) | marker.drug_given,
    )
    if disease is None:
        yield "both.selected", marker.selected
        yield "both.targeted", marker.targeted
    else:
        yield "both.selected", marker.selected & disease.open_to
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


def _doubtful_misfits(patient: Patient) -> Iterator[Clause]:
    if patient.age_years is not None and not patient.age_certain:
        yield {"range": {"min_age_years": {"gt": patient.age_years}}}
        yield {"range": {"max_age_years": {"lt": int(patient.age_years)}}}
    if patient.sex and not patient.sex_certain:
        yield {"term": {"sex": "MALE" if patient.sex == "FEMALE" else "FEMALE"}}

"""The signals that rank a trial. Its score is their sum, each times a learned weight."""

from collections.abc import Iterable, Iterator
from math import hypot, sqrt

from trialsift.expander.expansion.case import Case
from trialsift.expander.expansion.wording import weighted_match
from trialsift.expander.ranking.conflicts import closed_trials, for_another_change
from trialsift.expander.ranking.findings import finding_signals
from trialsift.expander.ranking.signal import Signal, halving
from trialsift.expander.ranking.text import marker_text_signals, text_signals
from trialsift.indexer.generations.bm25 import USUAL_K1
from trialsift.model import tags
from trialsift.model.query import Query
from trialsift.model.tags import SELECTING, STUDIED
from trialsift.model.tags.checks import NEVER, Check, any_of, fact, has, pooled
from trialsift.model.tags.signs import DiseaseSigns, MarkerSigns
from trialsift.model.trial import OTHER_SEX
from trialsift.model.vocabulary.sorts import sorts_of

Checks = Iterable[tuple[str, Check]]

_PASSING = tags.KEYWORD + tags.SUMMARY
_ADULT_AGE, _YOUNG_AGE = 18, 40
# The symptom that leads a note without a diagnosis is seldom what a trial is about.
_SYMPTOM_SCALE = 0.5
# Outside oncology, what a patient has taken seldom decides the trial.
_EVERYDAY_DRUG_SCALE = 0.5
_USUAL_DISEASES = 3
_PER_CONDITION_POINT = 0.5


def signals(case: Case) -> Iterator[Signal]:
    """Each scores alike on every engine, so that one set of weights serves all."""
    for signal in _all_signals(case):
        if case.inflates_bm25:
            signal.scale /= signal.k1 + 1
        yield signal


def _all_signals(case: Case) -> Iterator[Signal]:
    closed = closed_trials(case)
    yield from _signals(closed.items())
    if case.disease:
        is_a_guess = case.query.is_note and "symptom" in sorts_of(case.disease.id, case.vocabulary)
        yield from _signals(_disease(case.disease), _SYMPTOM_SCALE if is_a_guess else 1.0)
        yield Signal("trial.few_diseases", halving("scope_size", _USUAL_DISEASES), is_scored=True)
    length = _length(case)
    unrewarded = closed.get("conflict.marker", NEVER)
    if _needs_treatment(case.query):
        unrewarded |= fact(tags.OBSERVATIONAL)
    for marker in case.markers:
        # Each further marker adds less, and earns nothing for a trial that is of no use to the patient.
        scale = case.importance[marker.term] / length
        other_change = for_another_change(marker, case)
        yield from _signals([("conflict.variant", other_change)])
        ruled_out = unrewarded | (other_change - marker.drug_given)
        yield from _signals(_marker(marker, case.disease), scale, ruled_out)
        yield from marker_text_signals(marker, scale, ruled_out)
    yield from _signals(_minor(case))
    yield from _signals(_kind_of_trial(case))
    yield from _signals(_drugs_and_topics(case))
    yield from _signals(_history(case), 1.0 if case.query.is_oncology else _EVERYDAY_DRUG_SCALE)
    yield from _recommended(case)
    yield from _person(case.query)
    yield from text_signals(case)
    yield from finding_signals(case)


def _signals(checks: Checks, scale: float = 1.0, unless: Check = NEVER) -> Iterator[Signal]:
    return (Signal(feature, check.clause(), scale, unless=unless) for feature, check in checks if check)


def _length(case: Case) -> float:
    """What the markers' importances are divided by, so that one alone counts in full unless it is absent."""
    shares = [case.importance[marker.term] for marker in case.markers]
    is_any_present = any(marker.polarity != "negative" for marker in case.markers)
    return hypot(*shares) if is_any_present else sqrt(len(shares))


def _minor(case: Case) -> Checks:
    present = [marker for marker in case.minor_markers if marker.polarity != "negative"]
    absent = [marker for marker in case.minor_markers if marker.polarity == "negative"]
    yield "minor.marker", pooled(marker.gene_at(tags.REQUIRED) for marker in present)
    yield "minor.wild_type", pooled(marker.gene_at(tags.REQUIRED) for marker in absent)
    yield "minor.concept", pooled(one.at(tags.HEADLINE + tags.INTERVENTION) for one in case.minor_concepts)


def _disease(disease: DiseaseSigns) -> Checks:
    yield "disease.headline", disease.at(tags.HEADLINE)
    yield "disease.title", disease.at(tags.TITLE)
    yield "disease.exact", has(tags.named(tags.SCOPE, [disease.id]))
    yield "disease.inclusion", disease.at(tags.INCLUSION)
    yield "disease.mentioned", disease.at(SELECTING + _PASSING)
    # These hold for the stated condition too, so no weights can put a relative above it.
    yield "disease.subject", disease.is_subject
    yield "disease.fits", disease.fits
    yield "disease.open", disease.fits | disease.basket


def _marker(marker: MarkerSigns, disease: DiseaseSigns | None) -> Checks:
    yield "marker.headline", marker.gene_at(tags.HEADLINE)
    yield "marker.required", marker.gene_at(tags.REQUIRED)
    yield "marker.summary", marker.gene_at(_PASSING)
    yield "marker.body", marker.gene_at(tags.BODY)
    yield "marker.mentioned", marker.mentioned
    yield "marker.any_state", marker.in_any_state
    yield "marker.change", marker.change_at(SELECTING + _PASSING + tags.BODY)
    yield "marker.change_headline", marker.change_at(tags.HEADLINE)
    yield "marker.drug", marker.pathway_drug_given
    yield "marker.involved", marker.involved
    if disease:
        yield "both.named", marker.in_any_state & disease.is_subject
    # These hold for the marker itself too, so that what was added never outweighs what was typed.
    yield "marker.family", marker.family_at(SELECTING + _PASSING) | marker.gene_at(SELECTING)
    targeted = marker.targeted | marker.gene_at(tags.REQUIRED)
    yield "both.selected", marker.selected & disease.open_to if disease else marker.selected
    yield "both.targeted", targeted & disease.open_to if disease else targeted


def _kind_of_trial(case: Case) -> Checks:
    needs_treatment = _needs_treatment(case.query)
    if any(marker.polarity == "positive" for marker in case.markers):
        if not needs_treatment:
            yield "trial.profiling", fact(tags.PROFILING)
            yield "trial.genomic", fact(tags.GENOMIC)
        named = any_of(marker.in_any_state for marker in case.markers)
        named |= pooled(marker.gene_at(tags.REQUIRED) for marker in case.minor_markers)
        yield "conflict.other_marker", fact(tags.MARKER_LED) - named
    if needs_treatment:
        yield "conflict.observational", fact(tags.OBSERVATIONAL)
        yield "trial.treats", fact(tags.DRUG_STUDY)
    elif case.query.is_oncology:
        is_plain = not (case.markers or case.query.is_note)
        yield "trial.treatment" if is_plain else "trial.drug_study", fact(tags.DRUG_STUDY)


def _needs_treatment(query: Query) -> bool:
    patient = query.patient
    return query.is_oncology and bool(
        patient.stage == "advanced" or patient.relapsed or patient.treated is not None
    )


def _drugs_and_topics(case: Case) -> Checks:
    for drug in case.drugs:
        yield "drug.title", drug.at(tags.TITLE)
        yield "drug.studied", drug.at(STUDIED)
        yield "drug.mentioned", drug.anywhere
    for topic in case.topics:
        yield "topic.headline", topic.at(tags.HEADLINE + tags.INTERVENTION)
        yield "topic.mentioned", topic.anywhere


def _history(case: Case) -> Checks:
    patient = case.query.patient
    yield "prior.required", has(*(tags.named(tags.PRIOR, drug.with_classes) for drug in case.prior))
    asked = pooled(drug.at(tags.PRIOR) for drug in case.prior)
    yield "prior.named", asked
    # A trial that gives the same drug again, and asks for none that was had, is seldom meant for after it.
    yield "conflict.again", pooled(drug.at(tags.TITLE) for drug in case.prior) - asked
    if patient.treated is not None:
        yield "setting.line", fact(tags.PRETREATED if patient.treated else tags.UNTREATED)
    if patient.stage:
        yield "setting.stage", fact(tags.ADVANCED if patient.stage == "advanced" else tags.EARLY)
    elif patient.treated:
        # Whoever needs another drug has seldom an early cancer; too unsure to be shown as a conflict.
        yield "conflict.early", fact(tags.EARLY) - fact(tags.ADVANCED)


def _recommended(case: Case) -> Iterator[Signal]:
    """Beside a diagnosis MeSH terms only break ties, which one clause can do; without one they hint at it."""
    if likely := case.expansion.likely:
        yield Signal(
            "recommended.conditions",
            weighted_match("diseases", likely),
            _PER_CONDITION_POINT,
            is_scored=True,
            k1=USUAL_K1,
        )
    additions = case.expansion.added("recommended")
    named = [has(tags.named(tags.HEADLINE + tags.INTERVENTION, [addition.id])) for addition in additions]
    if case.disease:
        yield from _signals([("recommended.tie", any_of(named))])
    else:
        for addition, check in zip(additions, named, strict=True):
            yield Signal("recommended.hint", check.clause(), addition.weight)


def _person(query: Query) -> Iterator[Signal]:
    """An age or a sex that is certain is a filter instead."""
    patient, age = query.patient, query.patient.age_years
    if age is not None and age < _ADULT_AGE and patient.age_certain:
        # A trial that gives no limit is seldom one for children.
        limits = [
            {"range": {"min_age_years": {"lte": age}}},
            {"range": {"max_age_years": {"lte": _YOUNG_AGE}}},
        ]
        yield Signal("trial.for_children", {"bool": {"should": limits}})
    if age is not None and not query.filters_by("age"):
        yield Signal("conflict.person", {"range": {"min_age_years": {"gt": age}}})
        yield Signal("conflict.person", {"range": {"max_age_years": {"lt": age}}})
    if patient.sex and not query.filters_by("sex"):
        yield Signal("conflict.person", {"term": {"sex": OTHER_SEX[patient.sex]}})

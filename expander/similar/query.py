"""The engine query for trials like a given one: the same concepts in the same sections, and like wording.

The engine weighs every tag by its rarity. The weights here say what else matters, and were rounded from a
fit to whether trials relevant to one TREC topic find each other.
"""

from collections import Counter
from collections.abc import Iterator
from math import sqrt

from trialsift.indexer.generations.generation import Generation
from trialsift.model import tags
from trialsift.model.concepts import split_term
from trialsift.model.tags.checks import Clause, has
from trialsift.model.trial import OTHER_SEX, TaggedTrial
from trialsift.model.vocabulary.table import Vocabulary

_MOST_TERMS = 40
_MOST_LEADING = 8
# The first trial's sections, in groups. The more terms of one kind a group has, the less each counts.
_SECTION_GROUPS = (
    tags.TITLE,
    tags.CONDITION + tags.INTERVENTION,
    tags.KEYWORD + tags.SUMMARY,
    tags.INCLUSION + tags.PRIOR,
    tags.BODY,
)
# By kind, for a term in the first trial's title and for one elsewhere. Markers take the last pair.
_KIND_WEIGHTS = {"disease": (1.6, 0.6), "drug": (0.3, 0.3), "term": (0.55, 0.35)}
_MARKER_WEIGHTS = (1.1, 1.1)
# Where the other trial has the term, beside having it as a subject, which counts 1.
_SECTION_WEIGHTS = {tags.TITLE: 0.45, tags.CONDITION: 0.3, tags.INCLUSION: 0.35, tags.BODY: 0.45}
_SUBTYPE_WEIGHT = 0.3
_RECOMMENDED_WEIGHT = 0.4
_FACTS = {tags.ADVANCED, tags.EARLY, tags.GENOMIC, tags.MARKER_LED, tags.TARGETED_STUDY}
_FACT_WEIGHT = 2.5
_WORDING_WEIGHTS = {
    ("title", "official_title", "conditions", "keywords", "summary"): 0.035,
    ("inclusion",): 0.09,
}
# What is left of the score of a trial that no patient of the first could join.
_OTHER_PEOPLE_FACTOR = 0.6


def weighted_terms(trial: TaggedTrial, vocabulary: Vocabulary) -> dict[str, float]:
    """The terms that say most of the trial, the weightiest first."""
    sections = [tag.split(":", 1) for tag in trial.tags.split() if tag[1] == ":"]
    weights: dict[str, float] = {}
    for group in _SECTION_GROUPS:
        kinds = {
            term: _KIND_WEIGHTS.get(vocabulary[split_term(term)[0]].kind, _MARKER_WEIGHTS)
            for section, term in sections
            if section in group and term not in weights
        }
        alike = Counter(kinds.values())
        weights |= {term: pair[group != tags.TITLE] / sqrt(alike[pair]) for term, pair in kinds.items()}
    return dict(sorted(weights.items(), key=lambda item: (-item[1], item[0]))[:_MOST_TERMS])


def recommended_terms(
    trial: TaggedTrial, terms: dict[str, float], generation: Generation
) -> dict[str, float]:
    """What the trial might have named, given its leading subjects."""
    recommender = generation.recommender()
    seeds = [term for term in terms if term in trial.subjects][:_MOST_LEADING]
    recommended = recommender.recommend(seeds, generation.vocabulary) if recommender else []
    return {term: weight for term, weight in recommended if term not in terms}


def similar_query(trial: TaggedTrial, terms: dict[str, float], recommended: dict[str, float]) -> Clause:
    shared = [clause for term, weight in terms.items() for clause in _term_clauses(term, weight)]
    wording = [_worded_like(trial, fields, weight) for fields, weight in _WORDING_WEIGHTS.items()]
    extras = [_term("subjects", term, weight * _RECOMMENDED_WEIGHT) for term, weight in recommended.items()]
    extras += (_term("tags", fact, _FACT_WEIGHT) for fact in trial.tags.split() if fact in _FACTS)
    alike = {"bool": {"must": {"bool": {"should": [*shared, *wording]}}, "should": extras}}
    return {
        "boosting": {
            "positive": alike,
            "negative": _for_others(trial),
            "negative_boost": _OTHER_PEOPLE_FACTOR,
        }
    }


def sharing_a_leading_term(terms: dict[str, float], vocabulary: Vocabulary) -> Clause:
    """A filter that drops the trials which share only common words, and so halves the engine's work."""
    leading = [term for term in terms if vocabulary[split_term(term)[0]].kind != "term"][:_MOST_LEADING]
    if not leading:
        return {"match_all": {}}
    stated = tags.ANYWHERE.replace(tags.BODY, "")
    return has(tags.named(stated, leading), tags.narrower(tags.HEADLINE, leading)).clause()


def _term_clauses(term: str, weight: float) -> Iterator[Clause]:
    yield _term("subjects", term, weight)
    yield _term("tags", tags.narrower(tags.CONDITION, [term])[0], weight * _SUBTYPE_WEIGHT)
    for section, section_weight in _SECTION_WEIGHTS.items():
        yield _term("tags", tags.named(section, [term])[0], weight * section_weight)


def _term(field: str, value: str, weight: float) -> Clause:
    return {"term": {field: {"value": value, "boost": weight}}}


def _worded_like(trial: TaggedTrial, fields: tuple[str, ...], weight: float) -> Clause:
    options = {"min_term_freq": 1, "min_doc_freq": 2, "minimum_should_match": 1}
    return {"more_like_this": {"fields": fields, "like": [{"_id": trial.nct_id}], "boost": weight, **options}}


def _for_others(trial: TaggedTrial) -> Clause:
    """Trials for the other sex, or for ages that do not overlap."""
    others: list[Clause] = [{"match_none": {}}]
    if trial.sex in ("FEMALE", "MALE"):
        others.append({"term": {"sex": OTHER_SEX[trial.sex]}})
    if trial.min_age_years is not None:
        others.append({"range": {"max_age_years": {"lte": trial.min_age_years}}})
    if trial.max_age_years is not None:
        others.append({"range": {"min_age_years": {"gte": trial.max_age_years}}})
    return {"bool": {"should": others}}

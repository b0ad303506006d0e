"""Trials like a given one, each with the terms that the two share."""

from msgspec import Struct

from trialsift.expander.filters.structured import Filters, filter_clauses, lower_unknowns
from trialsift.expander.request import DEFAULT_SIZE, SearchRequest
from trialsift.expander.results.checklists import Checker
from trialsift.expander.results.reasons import Conflict
from trialsift.expander.search import Searcher
from trialsift.expander.similar.query import (
    recommended_terms,
    sharing_a_leading_term,
    similar_query,
    weighted_terms,
)
from trialsift.indexer.generations.bm25 import USUAL_K1
from trialsift.model import tags
from trialsift.model.concepts import NEOPLASMS, Kind, split_term
from trialsift.model.eligibility.checklist import Tally
from trialsift.model.trial import TaggedTrial
from trialsift.model.vocabulary.table import Vocabulary

_MOST_SHARED = 10
# Scores of similarity run to about 50.
_OPEN_BONUS = 5.0


class SharedTerm(Struct):
    id: str
    name: str
    kind: Kind
    # The first trial does not name it; the recommender added it.
    recommended: bool


class SimilarHit(Struct):
    nct_id: str
    title: str
    score: float
    status: str
    phases: list[str]
    last_update: str
    shared: list[SharedTerm]
    # As in a search's hit; None and empty without a patient.
    checklist: Tally | None = None
    conflicts: list[Conflict] = []


def similar_trials(
    searcher: Searcher,
    nct_id: str,
    filters: Filters,
    size: int = DEFAULT_SIZE,
    *,
    recommend: bool = True,
    checker: Checker | None = None,
) -> list[SimilarHit]:
    order = SearchRequest("", size=size).order()  # which also checks the size
    searcher = searcher.pinned()
    trial, generation = searcher.trial(nct_id), searcher.generation()
    terms = weighted_terms(trial, generation.vocabulary)
    recommended = recommended_terms(trial, terms, generation) if recommend else {}
    bonus = _OPEN_BONUS * (USUAL_K1 + 1 if generation.inflates_bm25 else 1)
    query = {
        "must": lower_unknowns(similar_query(trial, terms, recommended), filters, bonus),
        "filter": [sharing_a_leading_term(terms, generation.vocabulary), *filter_clauses(filters).values()],
        "must_not": {"term": {"nct_id": trial.nct_id}},
    }
    # The engine sends a whole `_source` faster than it can pick fields from one.
    body = {"query": {"bool": query}, "size": size, "sort": order, "track_total_hits": False}
    reply = searcher.ask(generation, body)
    hits = [
        SimilarHit(
            nct_id=hit.trial.nct_id,
            title=hit.trial.title or hit.trial.official_title,
            score=hit.score or 0.0,
            status=hit.trial.status or "UNKNOWN",
            phases=hit.trial.phases,
            last_update=hit.trial.last_update,
            shared=_shared(hit.trial, terms, recommended, generation.vocabulary),
        )
        for hit in reply.hits.hits
    ]
    if checker:
        for similar, found in zip(hits, reply.hits.hits, strict=True):
            similar.checklist, similar.conflicts = checker.summary(found.trial)
    return hits


def _shared(
    other: TaggedTrial, terms: dict[str, float], recommended: dict[str, float], vocabulary: Vocabulary
) -> list[SharedTerm]:
    """Diseases, markers and drugs come before vaguer terms."""
    its_tags = set(other.tags.split())
    found = [term for term in terms if not its_tags.isdisjoint(tags.named(tags.ANYWHERE, [term]))]
    found += (term for term in recommended if term in other.subjects)
    shared = []
    for term in found:
        concept_id, polarity = split_term(term)
        concept = vocabulary[concept_id]
        name = concept.name if polarity == "positive" else f"{concept.name}-{polarity}"
        shared.append(SharedTerm(term, name, concept.kind, term in recommended))
    return sorted(shared, key=lambda term: term.kind == "term" or term.id == NEOPLASMS)[:_MOST_SHARED]

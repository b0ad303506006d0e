"""Trials like a given one: those about the same diseases, markers and drugs, and worded alike."""

from msgspec import Struct, field

from trialsift.expander.filters import Clause, Filters, filter_clauses, lower_unknowns
from trialsift.expander.request import DEFAULT_SIZE, SearchRequest
from trialsift.expander.search import Searcher
from trialsift.model.concepts import Kind
from trialsift.model.trial import TaggedTrial


class SharedTerm(Struct):
    id: str
    name: str
    kind: Kind
    recommended: bool = False


class SimilarHit(Struct):
    nct_id: str
    title: str
    score: float
    status: str
    phases: list[str]
    last_update: str
    shared: list[SharedTerm]


class _Document(Struct):
    score: float = field(name="_score")
    trial: TaggedTrial = field(name="_source")


class _Hits(Struct):
    hits: list[_Document]


class _Reply(Struct):
    hits: _Hits


def similar_trials(
    searcher: Searcher, nct_id: str, filters: Filters, size: int = DEFAULT_SIZE
) -> list[SimilarHit]:
    order = SearchRequest("", size=size).order()
    searcher = searcher.pinned()
    trial, generation = searcher.trial(nct_id), searcher.generation()
    concepts = [generation.vocabulary[subject] for subject in trial.subjects]
    concepts = [concept for concept in concepts if concept.kind != "term"][:50]
    alike: Clause = {
        "bool": {"should": [{"match_none": {}}, *({"term": {"subjects": c.id}} for c in concepts)]}
    }
    query = {
        "must": lower_unknowns(alike, filters),
        "filter": list(filter_clauses(filters).values()),
        "must_not": {"term": {"nct_id": trial.nct_id}},
    }
    body = {"query": {"bool": query}, "size": size, "sort": order}
    reply = searcher.engine.request("POST", f"/{generation.index}/_search", body, type=_Reply)
    return [
        SimilarHit(
            hit.trial.nct_id,
            hit.trial.title or hit.trial.official_title,
            hit.score,
            hit.trial.status or "UNKNOWN",
            hit.trial.phases,
            hit.trial.last_update,
            [SharedTerm(c.id, c.name, c.kind) for c in concepts if c.id in hit.trial.subjects],
        )
        for hit in reply.hits.hits
    ]

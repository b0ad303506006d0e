"""A search from end to end: expand the query, ask the engine, reorder its first trials, and explain each."""

import re
from collections.abc import Callable, Sequence
from copy import copy
from functools import cache
from typing import Any, Self

from msgspec import Struct, field

from trialsift.expander.expansion.arms import DEFAULT_ARM, Arm, Expansion
from trialsift.expander.expansion.case import Case
from trialsift.expander.expansion.expand import expand
from trialsift.expander.filters.facets import Count, aggregations, read_facets, read_hidden
from trialsift.expander.filters.facilities import check_facilities, commonest_names, is_open_at
from trialsift.expander.filters.human_pm import human_pm_filter
from trialsift.expander.filters.structured import (
    UNPLACED_FACTOR,
    Filters,
    filter_clauses,
    lower_unknowns,
    reach_clause,
)
from trialsift.expander.ranking.compile import ranked_query
from trialsift.expander.ranking.second_pass import WINDOW, Listed, reordered
from trialsift.expander.request import SearchRequest
from trialsift.expander.results.explain import Explainer
from trialsift.expander.results.hits import Hit, Results, make_hit
from trialsift.expander.results.questions import next_questions
from trialsift.indexer.engine.client import SEARCH_TIMEOUT_SECONDS, Engine, EngineError
from trialsift.indexer.generations.digest import ONLY_DIGESTS, digest_in
from trialsift.indexer.generations.facilities import facility_words
from trialsift.indexer.generations.generation import Generation, LiveGeneration
from trialsift.model.errors import InputError, NotFoundError
from trialsift.model.query import NO_EDITS, Edits
from trialsift.model.tags.checks import Clause, all_of
from trialsift.model.trial import TaggedTrial

_MOST_KEPT = 500
_TOO_MANY_CLAUSES = re.compile("maxClauseCount|too_many_(nested_)?clauses")


class _Document(Struct):
    score: float | None = field(name="_score")
    trial: TaggedTrial = field(name="_source", default_factory=lambda: TaggedTrial(""))
    sort: list[Any] = []
    matched_queries: list[str] = []
    fields: dict[str, list[str]] = {}

    def listed(self) -> Listed:
        return Listed(self.sort[-1], self.score or 0.0, UNPLACED_FACTOR if self.matched_queries else 1.0)


class _Total(Struct):
    value: int = 0


class _Hits(Struct):
    hits: list[_Document]
    total: _Total = field(default_factory=_Total)


class _Reply(Struct):
    hits: _Hits
    aggregations: dict[str, Count] = {}


class Searcher:
    """Searches the trials behind an alias. One searcher can serve many threads."""

    def __init__(self, engine: Engine, alias: str, home_hospital: str = "") -> None:
        check_facilities((home_hospital,) if home_hospital else ())
        self.home_hospital = home_hospital
        self.engine = engine
        self.alias = alias
        self.generation: Callable[[], Generation] = LiveGeneration(engine, alias).get
        self._fetched: dict[tuple[str, str], TaggedTrial] = {}

    def pinned(self) -> Self:
        """A searcher that keeps to the first generation it sees, for work that takes several calls."""
        pinned = copy(self)
        pinned.generation = cache(self.generation)
        return pinned

    def expand(self, q: str, arm: Arm = DEFAULT_ARM, edits: Edits = NO_EDITS) -> Expansion:
        return expand(q, self.generation(), arm, edits)

    def search(self, request: SearchRequest, found_by: Sequence[Arm] = ()) -> Results:
        """With `found_by`, the hits are those that any of these arms finds, without their scores."""
        generation = self.generation()
        case, clauses, body = _prepare(request, generation, found_by)
        if request.facets:
            flagged = clauses.get("human_pm") or human_pm_filter(case)
            body["aggs"] = aggregations(clauses, flagged, reach_clause(request.filters))
        body["track_total_hits"] = True
        if _has_second_pass(request) and not found_by:
            reply, page = self._reordered(generation, case, body)
            fetched = self._fetch(generation, [one.nct_id for one in page])
            scored = [(fetched[one.nct_id], one.score) for one in page]
        else:
            reply = self.ask(generation, body)
            scored = [(found.trial, found.score or 0.0) for found in reply.hits.hits]

        explainer = Explainer(case)
        hits = [make_hit(trial, explainer, request.filters.near, score) for trial, score in scored]
        trials = [trial for trial, _ in scored]
        self.mark_home(hits, trials)
        results = Results(reply.hits.total.value, hits, case.expansion)
        if request.facets:
            results.facets = read_facets(reply.aggregations, results.total)
            results.hidden = read_hidden(reply.aggregations, results.total, clauses)
        if request.facets or request.questions:
            results.questions = next_questions(explainer.checker, trials)
        return results

    def mark_home(self, hits: Sequence[Hit], trials: Sequence[TaggedTrial]) -> None:
        if self.home_hospital:
            for hit, trial in zip(hits, trials, strict=True):
                hit.open_at_home = is_open_at(trial, self.home_hospital)

    def facilities(self, typed: str) -> list[str]:
        """Names for the `facility` filter, from a sample of the trials that are open at such a site."""
        words = " ".join(facility_words(typed))
        if len(words) < 2:
            return []
        query = {"match_phrase_prefix": {"open_facilities": {"query": words, "max_expansions": 200}}}
        fields = ["nct_id", "status", "sites.facility", "sites.city", "sites.status"]
        body = {"query": {"bool": {"filter": query}}, "size": 100, "_source": fields}
        return commonest_names((found.trial for found in self.ask(self.generation(), body).hits.hits), words)

    def ranked_ids(self, request: SearchRequest) -> list[tuple[str, float]]:
        """The ids and scores that `search` would list."""
        generation = self.generation()
        case, _, body = _prepare(request, generation)
        body["track_total_hits"] = False
        is_reordered = _has_second_pass(request)
        page = self._reordered(generation, case, body)[1] if is_reordered else self._listed(generation, body)
        return [(one.nct_id, one.score) for one in page]

    def _reordered(
        self, generation: Generation, case: Case, body: dict[str, Any]
    ) -> tuple[_Reply, list[Listed]]:
        """The page that `body` asks for, cut from the list as the second pass leaves it."""
        start, end = body["from"], body["from"] + body["size"]
        reply = self.ask(generation, {**body, **ONLY_DIGESTS, "from": 0, "size": WINDOW})
        listed = reordered(case, [(found.listed(), digest_in(found.fields)) for found in reply.hits.hits])
        if end > len(listed) == WINDOW:
            rest = {"from": WINDOW, "size": end - WINDOW, "track_total_hits": False, "aggs": {}}
            listed += self._listed(generation, body | rest)
        return reply, listed[start:end]

    def _listed(self, generation: Generation, body: dict[str, Any]) -> list[Listed]:
        reply = self.ask(generation, {**body, "stored_fields": "_none_"})
        return [found.listed() for found in reply.hits.hits]

    def _fetch(self, generation: Generation, nct_ids: list[str]) -> dict[str, TaggedTrial]:
        """A generation never changes, so the trials of recent hits are kept. They are only to be read."""
        trials = {one: kept for one in nct_ids if (kept := self._fetched.get((generation.index, one)))}
        if missing := [one for one in nct_ids if one not in trials]:
            if len(self._fetched) + len(missing) > _MOST_KEPT:
                self._fetched.clear()
            body = {"query": {"ids": {"values": missing}}, "size": len(missing)}
            for found in self.ask(generation, body).hits.hits:
                trials[found.trial.nct_id] = self._fetched[generation.index, found.trial.nct_id] = found.trial
        return trials

    def trial(self, nct_id: str) -> TaggedTrial:
        found = self.trials([nct_id])
        if not found:
            raise NotFoundError(f"There is no trial {nct_id[:40]!r} here; check the id, or load newer data.")
        return found[0]

    def trials(self, nct_ids: Sequence[str]) -> list[TaggedTrial]:
        """Those that exist, in the order asked for. A former id gives the present record."""
        wanted = [nct_id.strip().upper() for nct_id in nct_ids]
        query = {"bool": {"should": [{"terms": {"nct_id": wanted}}, {"terms": {"former_ids": wanted}}]}}
        reply = self.ask(self.generation(), {"query": query, "size": 2 * len(wanted)})
        present = {found.trial.nct_id: found.trial for found in reply.hits.hits}
        known = {former: trial for trial in present.values() for former in trial.former_ids} | present
        return list({known[nct_id].nct_id: known[nct_id] for nct_id in wanted if nct_id in known}.values())

    def ask(self, generation: Generation, body: dict[str, Any]) -> _Reply:
        # A shard that fails must fail the search: a list with trials missing would look complete.
        params = {"allow_partial_search_results": "false"}
        try:
            return self.engine.request(
                "POST",
                f"/{generation.index}/_search",
                body,
                params=params,
                timeout=SEARCH_TIMEOUT_SECONDS,
                type=_Reply,
            )
        except EngineError as error:
            # Only the engine's analyzer knows how many terms a text has.
            if _TOO_MANY_CLAUSES.search(str(error.body)):
                raise InputError("The query has too many words for the engine; shorten it.") from None
            raise


def _has_second_pass(request: SearchRequest) -> bool:
    return request.arm.synonyms and request.sort == "fit" and request.size > 0 and request.offset < WINDOW


def _prepare(
    request: SearchRequest, generation: Generation, found_by: Sequence[Arm] = ()
) -> tuple[Case, dict[str, Clause], dict[str, Any]]:
    """The case, the filters in force by name, and the body of the engine's request."""
    if not request.q.strip() and request.edits.patient is None:
        raise InputError(
            "The query is empty; give a disease, a marker, a drug or a note as `q`, or a `patient`."
        )
    case, *finders = (
        Case(
            expand(request.q, generation, arm, request.edits), generation.vocabulary, generation.inflates_bm25
        )
        for arm in (request.arm, *found_by)
    )
    clauses = _clauses(request.filters, case)
    query = _found_by_any(finders) if finders else lower_unknowns(ranked_query(case), request.filters)
    body: dict[str, Any] = {"size": request.size, "from": request.offset, "sort": request.order()}
    if request.facets:
        # Filtering after the match lets the counts see the trials that are hidden.
        body |= {"query": query, "post_filter": all_of(clauses.values())}
    else:
        body["query"] = {"bool": {"must": query, "filter": list(clauses.values())}}
    return case, clauses, body


def _found_by_any(cases: Sequence[Case]) -> Clause:
    return {"bool": {"should": [{"constant_score": {"filter": ranked_query(case)}} for case in cases]}}


def _clauses(filters: Filters, case: Case) -> dict[str, Clause]:
    query = case.query
    clauses = filter_clauses(filters, query)
    if filters.human_pm:
        clauses["human_pm"] = human_pm_filter(case)
    if query.nct_ids and not query.words.strip() and filters.status == "open":
        del clauses["status"]  # whoever asks for a trial by its id wants it, open or not
    return clauses

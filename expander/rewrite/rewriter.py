"""Expands the text clauses of a query, and turns the `trialsift` clause into plain query DSL."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import msgspec

from trialsift.expander.expansion.arms import Arm, Expansion, arm_named
from trialsift.expander.expansion.case import Case
from trialsift.expander.expansion.expand import Knowledge, expand
from trialsift.expander.filters.human_pm import human_pm_filter
from trialsift.expander.filters.structured import patient_clauses
from trialsift.expander.ranking.compile import ranked_query
from trialsift.expander.ranking.second_pass import with_second_pass
from trialsift.expander.rewrite.clauses import walk
from trialsift.expander.rewrite.fields import on_mapped_fields
from trialsift.expander.rewrite.likeness import with_own_examples
from trialsift.expander.rewrite.matchers import MAX_BOOSTS, Matcher, NameMatcher, TagMatcher
from trialsift.expander.rewrite.text_clause import TextClause
from trialsift.expander.rewrite.widening import widen
from trialsift.indexer.generations.neighbours import Neighbours
from trialsift.model.concepts import MARKER_KINDS
from trialsift.model.errors import InputError
from trialsift.model.patient import Patient
from trialsift.model.patient_json import patient_json
from trialsift.model.query import MAX_QUERY_CHARACTERS, NO_EDITS, Edits, QueryConcept
from trialsift.model.recommenders import Recommender
from trialsift.model.tags.checks import Clause

MAX_CLAUSES = 1_000
MAX_EXPANDED_CHARACTERS = 2 * MAX_QUERY_CHARACTERS
MAX_CONCEPTS = 20
# Recommending conditions and the second pass each ask the engine; further clauses of a request do without.
MAX_LOOKUPS = 20


class Options(msgspec.Struct, forbid_unknown_fields=True):
    """The body of a `trialsift` clause."""

    query: str = ""
    arm: str | None = None
    remove: frozenset[str] = frozenset()
    choose: frozenset[str] = frozenset()
    human_pm: bool = False
    # Whether an age and a sex hide the trials that they do not fit. A patient's facts also switch that on.
    patient: bool | Patient = False
    boost: float = 1.0
    name: str | None = msgspec.field(default=None, name="_name")


class _Rationed:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self._lookups = knowledge, 0
        self.vocabulary, self.count = knowledge.vocabulary, knowledge.count

    @property
    def inflates_bm25(self) -> bool:
        return self._knowledge.inflates_bm25

    def recommender(self, name: str | None = None) -> Recommender | None:
        return self._knowledge.recommender(name)

    def neighbours(self, query: Clause, size: int) -> Neighbours:
        self._lookups += 1
        return self._knowledge.neighbours(query, size) if self._lookups <= MAX_LOOKUPS else []


class Rewriter:
    """For one request: its limits hold over all the queries that it is given."""

    def __init__(
        self,
        knowledge: Knowledge,
        arm: Arm,
        matcher: Matcher | None = None,
        *,
        is_own_index: Callable[[str], bool] = lambda _: False,
    ) -> None:
        self._is_own_index = is_own_index
        self.knowledge: Knowledge = _Rationed(knowledge)
        self.arm = arm
        self.matcher = matcher or TagMatcher(knowledge.vocabulary)
        self._clauses = self._characters = 0
        self._expansions: dict[tuple[str, str, bytes], Expansion] = {}

    def rewrite(self, query: object, scoring: bool = True) -> Clause:
        return walk(query, self._rewrite_leaf, scoring)

    def for_highlighting(self, query: object) -> Clause:
        """The query with names in place of tags, which a highlighter cannot see in the text."""
        return walk(query, self._leaf_for_highlighting)

    def _rewrite_leaf(self, kind: str, body: dict[str, Any], scoring: bool) -> Clause:
        self._clauses += 1
        if self._clauses > MAX_CLAUSES:
            raise InputError(
                f"A request may hold {MAX_CLAUSES:,} clauses; join them with `terms`, or split it."
            )
        if kind == "trialsift":
            return self._explicit(_options(body), scoring)
        clause = TextClause.read(kind, body) if scoring else None
        return (clause and self._expanded(clause, self.matcher, with_boosts=True)) or self._plain(kind, body)

    def _leaf_for_highlighting(self, kind: str, body: dict[str, Any], scoring: bool) -> Clause:
        if kind == "trialsift":
            kind, body = "multi_match", {"query": self._words(_options(body))}
        clause = TextClause.read(kind, body) if scoring else None
        names = NameMatcher(self.knowledge.vocabulary)
        return (clause and self._expanded(clause, names, with_boosts=False)) or self._plain(kind, body)

    def _plain(self, kind: str, body: dict[str, Any]) -> Clause:
        if kind == "more_like_this":
            return {kind: with_own_examples(body, self._is_own_index)}
        return on_mapped_fields(kind, body)

    def _expanded(self, clause: TextClause, matcher: Matcher, *, with_boosts: bool) -> Clause | None:
        if not (self.arm.synonyms and clause.text.strip() and self.matcher.covers(clause.fields)):
            return None
        expansion = self._expand(clause.plain_words(), self.arm)
        concepts = [concept for concept in expansion.query.concepts if _is_asked_for(concept)][:MAX_CONCEPTS]
        if not concepts:
            return None
        additions = _by_weight(expansion) if with_boosts else []
        boosts = [matcher.boost(ids, weight, clause.fields) for weight, ids in additions]
        widened = widen(clause, concepts, matcher, self.knowledge.vocabulary)
        return {"bool": {"must": widened, "should": list(filter(None, boosts)), **clause.outer}}

    def _explicit(self, options: Options, scoring: bool) -> Clause:
        expansion = self._expand_options(options)
        case = Case(expansion, self.knowledge.vocabulary, self.knowledge.inflates_bm25)
        filters = list(patient_clauses(expansion.query).values()) if options.patient else []
        if options.human_pm:
            filters.append(human_pm_filter(case))
        outer = {"boost": options.boost} | ({"_name": options.name} if options.name else {})
        query: Clause = {"bool": {"must": ranked_query(case), "filter": filters}}
        if scoring and expansion.arm.synonyms:
            query = with_second_pass(case, query, self.knowledge)
        return {"bool": {"must": query, **outer}}

    def _words(self, options: Options) -> str:
        return options.query or self._expand_options(options).query.words

    def _expand_options(self, options: Options) -> Expansion:
        given = options.patient if isinstance(options.patient, Patient) else None
        if not options.query.strip() and given is None:
            raise InputError(
                "[trialsift] has an empty query; give a disease, a marker, a drug, a note or a patient."
            )
        arm = arm_named(options.arm) if options.arm else self.arm
        return self._expand(options.query, arm, Edits(options.remove, options.choose, given))

    def _expand(self, text: str, arm: Arm, edits: Edits = NO_EDITS) -> Expansion:
        key = (text, arm.name, msgspec.json.encode(edits, order="deterministic"))
        if key not in self._expansions:
            self._characters += len(text) + len(patient_json(edits.patient) if edits.patient else "")
            if self._characters > MAX_EXPANDED_CHARACTERS:
                raise InputError(f"A request may expand {MAX_EXPANDED_CHARACTERS:,} characters; split it.")
            self._expansions[key] = expand(text, self.knowledge, arm, edits)
        return self._expansions[key]


def _options(body: dict[str, Any]) -> Options:
    try:
        return msgspec.convert(body, Options)
    except msgspec.ValidationError as error:
        raise InputError(f"[trialsift] is malformed ({error}); correct it.") from None


def _is_asked_for(concept: QueryConcept) -> bool:
    is_denied = concept.polarity != "positive" and concept.kind not in MARKER_KINDS
    return concept.role not in ("ignored", "unwanted") and not is_denied


def _by_weight(expansion: Expansion) -> list[tuple[float, list[str]]]:
    """The ids of the additions that only boost, in groups of one weight, the heaviest first."""
    groups = defaultdict(list)
    for added in expansion.additions:
        if added.kind != "synonyms" and added.weight > 0:
            groups[added.weight].append(added.id)
    return sorted(groups.items(), reverse=True)[:MAX_BOOSTS]

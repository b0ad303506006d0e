"""Collaborative filtering from all of a query's findings: the nearest trials vote for their conditions."""

from collections import Counter
from collections.abc import Iterator
from math import hypot, sqrt
from typing import Protocol

from trialsift.expander.expansion.arms import Addition, Expansion
from trialsift.expander.expansion.wording import weighted_match
from trialsift.expander.filters.structured import patient_clauses
from trialsift.indexer.generations.neighbours import Neighbours
from trialsift.model import tags
from trialsift.model.concepts import SITELESS_CANCERS
from trialsift.model.query import Query
from trialsift.model.recommenders.rarity import rarities, words_in
from trialsift.model.tags.checks import Clause, has
from trialsift.model.tags.signs import BASKETS
from trialsift.model.vocabulary.sorts import sorts_of
from trialsift.model.vocabulary.table import Vocabulary

NEIGHBOURS = 20
# Among fewer trials, the nearest need not be near.
LEAST_TRIALS = 200
_MOST_CONDITIONS = 8
_KEPT_TRIALS = 5
# Votes start from this share of the farthest neighbour's score, so that the nearest count far more.
_BASELINE = 0.8
# A condition with less weight than this is too faint a guess to bring hits.
_LEAST_OFFERED = 0.2
_USUAL_RARITY = 5.0
# With "signs and symptoms" and "disease".
_SAYS_NOTHING = frozenset({*BASKETS, *SITELESS_CANCERS, "D012816", "D004194"})


class Neighbourhoods(Protocol):
    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def count(self) -> int: ...

    def neighbours(self, query: Clause, size: int) -> Neighbours: ...


def recommend_conditions(expansion: Expansion, knowledge: Neighbourhoods, removed: frozenset[str]) -> None:
    """A few words on a cancer need none: its parents and the basket trials are its neighbours."""
    query, vocabulary = expansion.query, knowledge.vocabulary
    if knowledge.count < LEAST_TRIALS or not expansion.words or (query.is_oncology and not query.is_note):
        return
    neighbours = knowledge.neighbours(_nearest(expansion), NEIGHBOURS)
    own = {one.id for one in query.concepts if one.role not in ("ignored", "unwanted")}
    barred = _SAYS_NOTHING | removed | ({one.id for one in query.concepts} - own)
    own = own.union(*map(vocabulary.ancestors, own))
    votes = _votes(neighbours, vocabulary)
    for condition in list(votes):
        # Another cancer is not the patient's, however alike their trials are.
        is_foreign = query.is_oncology and query.diagnosis and condition not in own
        if condition in barred or (is_foreign and not vocabulary.is_a(condition, query.diagnosis or "")):
            del votes[condition]
    best = dict(votes.most_common(_MOST_CONDITIONS))
    length = hypot(*best.values())
    expansion.likely = {condition: round(vote / length, 2) for condition, vote in best.items()}
    if query.is_note:
        expansion.nearest = [one.nct_id for one in neighbours[:_KEPT_TRIALS]]
    if leaves_open(query, vocabulary) or (len(neighbours) < NEIGHBOURS and not query.is_oncology):
        known = own | {addition.id for addition in expansion.additions}
        expansion.additions += _offered(expansion.likely, known, vocabulary)


def _nearest(expansion: Expansion) -> Clause:
    query = expansion.query
    filters = list(patient_clauses(query).values())
    if not query.is_note and (sought := query.with_role("sought")):
        leading = query.diagnosis or sought[0].id
        filters.append(has(tags.within(tags.ANYWHERE, leading)).clause())
    return {"bool": {"must": weighted_match("wording", expansion.words), "filter": filters}}


def _votes(neighbours: Neighbours, vocabulary: Vocabulary) -> Counter[str]:
    votes: dict[str, float] = {}
    for one in neighbours:
        nearness = (one.score - _BASELINE * neighbours[-1].score) ** 2
        named = dict.fromkeys(one.digest.names.title + one.digest.names.conditions)
        diseases = [term for term in named if (known := vocabulary.get(term)) and known.kind == "disease"]
        for condition in diseases if nearness else ():
            votes[condition] = votes.get(condition, 0.0) + nearness / sqrt(len(diseases))
    return Counter({one: vote * _rarity(vocabulary[one].name) for one, vote in votes.items()})


def _rarity(name: str) -> float:
    return max((rarities().get(word, 0.0) for word in words_in(name)), default=0.0) or _USUAL_RARITY


def leaves_open(query: Query, vocabulary: Vocabulary) -> bool:
    """Whether the query leaves open what its trials should be for."""
    if query.is_note:
        return not (query.diagnosis and "malignant" in sorts_of(query.diagnosis, vocabulary))
    if query.diagnosis:
        return "symptom" in sorts_of(query.diagnosis, vocabulary)
    return False


def _offered(likely: dict[str, float], known: set[str], vocabulary: Vocabulary) -> Iterator[Addition]:
    for condition, weight in likely.items():
        if condition not in known and weight >= _LEAST_OFFERED:
            name = vocabulary[condition].name
            yield Addition(condition, name, "conditions", "collaborative filtering", weight)

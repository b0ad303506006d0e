"""The second pass: the engine's first trials are set against the patient, criterion by criterion.

It only ever adds to a score, and its window is the same for every page, so the pages join into one list.
"""

from collections.abc import Iterable, Sequence
from operator import mul
from typing import NamedTuple

from trialsift.expander.expansion.case import Case
from trialsift.expander.expansion.conditions import Neighbourhoods
from trialsift.expander.ranking.entry import ENTRY_FEATURES, Entry
from trialsift.expander.ranking.overlap import OVERLAP_FEATURES, Overlap
from trialsift.expander.ranking.weights import weights_for
from trialsift.indexer.generations.digest import Digest
from trialsift.model.tags.checks import Clause

# Three pages. A window of 100 gains 0.01 of nDCG at most, and of 200 loses recall.
WINDOW = 60
SECOND_FEATURES = ENTRY_FEATURES + OVERLAP_FEATURES


class Listed(NamedTuple):
    nct_id: str
    score: float
    # What the engine multiplied its score by.
    factor: float = 1.0


def second_features(case: Case, digests: Iterable[Digest]) -> list[tuple[float, ...]]:
    """A row for each trial, in the order of `SECOND_FEATURES`."""
    entry, overlap = Entry(case), Overlap(case)
    return [entry.features(digest.demands) + overlap.features(digest.names) for digest in digests]


def reordered(case: Case, window: Sequence[tuple[Listed, Digest]]) -> list[Listed]:
    bonuses = _bonuses(case, (digest for _, digest in window))
    scored = (
        Listed(one.nct_id, round(one.score + one.factor * bonus, 8))
        for (one, _), bonus in zip(window, bonuses, strict=True)
    )
    return sorted(scored, key=lambda one: (-one.score, one.nct_id))


def with_second_pass(case: Case, query: Clause, trials: Neighbourhoods) -> Clause:
    """The same order as one query, for a program that sends its own search to the engine."""
    window = trials.neighbours(query, WINDOW)
    bonuses = _bonuses(case, (one.digest for one in window))
    functions: list[Clause] = [
        {"filter": {"term": {"nct_id": one.nct_id}}, "weight": round(bonus, 4)}
        for one, bonus in zip(window, bonuses, strict=True)
    ]
    added = {"functions": [*functions, {"weight": 0}], "score_mode": "first", "boost_mode": "sum"}
    return {"function_score": {"query": query, **added}} if window else query


def _bonuses(case: Case, digests: Iterable[Digest]) -> list[float]:
    by_name = weights_for(case.query, case.expansion.arm)
    weights = [by_name[feature] for feature in SECOND_FEATURES]
    return [sum(map(mul, weights, values)) for values in second_features(case, digests)]

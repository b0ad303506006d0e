"""The terms of a trial's score, and their sum as clauses for the engine."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from trialsift.model.tags.checks import NEVER, Check, Clause, none_of


class Signal(Struct):
    """Adds the feature's weight, times `scale`, to each trial that matches `clause` and fails `unless`.

    If `is_scored`, times the clause's own score as well. A conflict's weight is taken off instead.
    """

    feature: str
    clause: Clause
    scale: float = 1.0
    is_scored: bool = False
    unless: Check = NEVER
    # Of the BM25 that scores it, if one does.
    k1: float = 0.0


def halving(field: str, step: int) -> Clause:
    """Scores 1 where a count is 0, and half as much for each `step` more."""
    return {"function_score": {"exp": {field: {"origin": 0, "scale": step}}}}


def scoring_clauses(signals: Iterable[Signal], weights: Mapping[str, float]) -> list[Clause]:
    groups: dict[Check, list[Clause]] = defaultdict(list)
    for signal in signals:
        if weight := weights.get(signal.feature):
            groups[signal.unless].append(_weighted(signal, weight * signal.scale))
    clauses = groups.pop(NEVER, [])
    return clauses + [
        {"bool": {"should": group, "must_not": unless.clause()}} for unless, group in groups.items()
    ]


def _weighted(signal: Signal, boost: float) -> Clause:
    if signal.is_scored:
        return {"bool": {"must": signal.clause, "boost": boost}}
    # The engine takes no negative scores, so a conflict costs by paying every trial without it.
    is_conflict = signal.feature.startswith("conflict.")
    paid = none_of(signal.clause) if is_conflict else signal.clause
    return {"constant_score": {"filter": paid, "boost": boost}}

"""One query's results under two arms, set side by side."""

from collections.abc import Mapping
from statistics import fmean
from time import perf_counter
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from trialsift.expander.experiments.attribution import added_by
from trialsift.expander.experiments.runs import ranking
from trialsift.expander.request import SearchRequest
from trialsift.expander.search import Searcher

SHOWN = 10


class Row(Struct):
    nct_id: str
    title: str
    # The additions, and the other names for what was typed, without which it would rank lower.
    added_by: list[str]
    grade: int | None = None
    # Where the other arm puts it, if that is within its first 1,000.
    other_rank: int | None = None
    change: Literal["new", "gone", "moved", "same"] = "same"


class Listing(Struct):
    total: int
    rows: list[Row]
    ranking: list[str]
    milliseconds: float


class Side(Struct):
    total: int
    rows: list[Row]


class Pairing(Struct):
    baseline: Side
    arm: Side
    # The share of the longer list that is in both.
    overlap: float
    # The mean number of places that a trial moved. One that is off a list counts as just below it.
    rank_change: float


def list_results(searcher: Searcher, request: SearchRequest) -> Listing:
    started = perf_counter()
    results = searcher.search(request)
    milliseconds = (perf_counter() - started) * 1000
    credits = added_by(searcher, request, results)
    rows = [Row(hit.nct_id, hit.title, credit) for hit, credit in zip(results.hits, credits, strict=True)]
    return Listing(
        results.total, rows, ranking(searcher, request.q, request.arm, request.filters), milliseconds
    )


def pair(baseline: Listing, arm: Listing, size: int, grades: Mapping[str, int]) -> Pairing:
    left, right = ({row.nct_id: rank for rank, row in enumerate(side.rows)} for side in (baseline, arm))
    moves = [abs(left.get(trial, size) - right.get(trial, size)) for trial in left | right]
    return Pairing(
        _side(baseline, arm, "gone", grades),
        _side(arm, baseline, "new", grades),
        overlap=len(left.keys() & right.keys()) / max(len(left), len(right)) if moves else 1.0,
        rank_change=fmean(moves) if moves else 0.0,
    )


def _side(own: Listing, other: Listing, alone: Literal["new", "gone"], grades: Mapping[str, int]) -> Side:
    other_ranks = {trial: rank for rank, trial in enumerate(other.ranking, 1)}
    rows = []
    for rank, row in enumerate(own.rows, 1):
        other_rank = other_ranks.get(row.nct_id)
        shared = other_rank is not None and other_rank <= len(other.rows)
        change = alone if not shared else "same" if other_rank == rank else "moved"
        rows.append(replace(row, grade=grades.get(row.nct_id), other_rank=other_rank, change=change))
    return Side(own.total, rows)

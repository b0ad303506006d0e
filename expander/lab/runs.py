"""Search every topic with one arm."""

from collections.abc import Iterable, Iterator, Sequence

from trialsift.expander.expansion import Arm
from trialsift.expander.filters import Filters
from trialsift.expander.lab.metrics import DEPTH, falling_scores
from trialsift.expander.request import SearchRequest
from trialsift.expander.search import Searcher

_IDS_PER_REQUEST = 10_000


def ranking(searcher: Searcher, query: str, arm: Arm, filters: Filters, size: int = DEPTH) -> list[str]:
    request = SearchRequest(q=query, arm=arm, filters=filters, size=size)
    return [trial for trial, _ in searcher.ranked_ids(request)]


def run_lines(topic: str, trials: Sequence[str], tag: str) -> Iterator[str]:
    """A topic's part of a TREC run file."""
    for rank, (trial, score) in enumerate(falling_scores(trials).items(), 1):
        yield f"{topic} Q0 {trial} {rank} {score:g} {tag}\n"


def indexed_among(searcher: Searcher, trials: Iterable[str]) -> set[str]:
    wanted = sorted(set(trials))
    path = f"/{searcher.generation().index}/_search"
    found: set[str] = set()
    for start in range(0, len(wanted), _IDS_PER_REQUEST):
        ids = wanted[start : start + _IDS_PER_REQUEST]
        body = {"query": {"ids": {"values": ids}}, "size": len(ids), "_source": False}
        found.update(hit["_id"] for hit in searcher.engine.request("POST", path, body)["hits"]["hits"])
    return found

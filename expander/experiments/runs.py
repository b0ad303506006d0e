"""Search every topic with one arm."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from trialsift.expander.expansion.arms import Arm
from trialsift.expander.experiments.measures import DEPTH
from trialsift.expander.experiments.topics import Topics
from trialsift.expander.filters.structured import Filters
from trialsift.expander.request import SearchRequest
from trialsift.expander.search import Searcher
from trialsift.model.errors import InputError

_IDS_PER_REQUEST = 10_000


def ranking(searcher: Searcher, query: str, arm: Arm, filters: Filters, size: int = DEPTH) -> list[str]:
    request = SearchRequest(q=query, arm=arm, filters=filters, size=size)
    return [trial for trial, _ in searcher.ranked_ids(request)]


def run_file(searcher: Searcher, topics: Topics, arm: Arm, filters: Filters, size: int = DEPTH) -> str:
    """A TREC run, whole or not at all: the topics missing from half of one would score 0."""
    lines = []
    for topic, query in topics.items():
        with naming_topic(topic):
            trials = ranking(searcher, query, arm, filters, size)
        # Scorers sort by score and break ties by id, so only scores without ties keep the order shown.
        for rank, trial in enumerate(trials, 1):
            lines.append(f"{topic} Q0 {trial} {rank} {len(trials) + 1 - rank} {arm.name}\n")
    return "".join(lines)


@contextmanager
def naming_topic(topic: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Topic {topic}: {error}") from error


def indexed_among(searcher: Searcher, trials: Iterable[str]) -> set[str]:
    wanted = sorted(set(trials))
    path = f"/{searcher.generation().index}/_search"
    found: set[str] = set()
    for start in range(0, len(wanted), _IDS_PER_REQUEST):
        ids = wanted[start : start + _IDS_PER_REQUEST]
        body = {"query": {"ids": {"values": ids}}, "size": len(ids), "_source": False}
        found.update(hit["_id"] for hit in searcher.engine.request("POST", path, body)["hits"]["hits"])
    return found

"""The trials that best match a query, with the diseases that each is for."""

from typing import Any, NamedTuple

from msgspec import Struct, field

from trialsift.indexer.engine.client import Engine

_TIMEOUT_SECONDS = 15.0


class Neighbour(NamedTuple):
    nct_id: str
    score: float
    diseases: list[str]


# The nearest first.
Neighbours = list[Neighbour]


class _Hit(Struct):
    sort: tuple[float, str]
    source: dict[str, list[str]] = field(name="_source", default_factory=dict)


class _Hits(Struct):
    hits: list[_Hit]


class _Reply(Struct):
    hits: _Hits


def read_neighbours(engine: Engine, index: str, query: dict[str, Any], size: int) -> Neighbours:
    body = {"query": query, "size": size, "sort": ["_score", "nct_id"], "_source": ["diseases"]}
    reply = engine.request(
        "POST",
        f"/{index}/_search",
        {**body, "track_total_hits": False},
        params={"allow_partial_search_results": "false"},
        timeout=_TIMEOUT_SECONDS,
        type=_Reply,
    )
    return [Neighbour(hit.sort[1], hit.sort[0], hit.source.get("diseases", [])) for hit in reply.hits.hits]

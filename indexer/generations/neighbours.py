"""The trials that best match a query, each with its digest."""

from typing import Any, NamedTuple

from msgspec import Struct

from trialsift.indexer.engine.client import SEARCH_TIMEOUT_SECONDS, Engine
from trialsift.indexer.generations.digest import ONLY_DIGESTS, Digest, digest_in


class Neighbour(NamedTuple):
    nct_id: str
    score: float
    digest: Digest


# The nearest first.
Neighbours = list[Neighbour]


class _Hit(Struct):
    sort: tuple[float, str]
    fields: dict[str, list[str]]


class _Hits(Struct):
    hits: list[_Hit]


class _Reply(Struct):
    hits: _Hits


def read_neighbours(engine: Engine, index: str, query: dict[str, Any], size: int) -> Neighbours:
    body = {"query": query, "size": size, "sort": ["_score", "nct_id"], "track_total_hits": False}
    reply = engine.request(
        "POST",
        f"/{index}/_search",
        body | ONLY_DIGESTS,
        params={"allow_partial_search_results": "false"},
        timeout=SEARCH_TIMEOUT_SECONDS,
        type=_Reply,
    )
    return [Neighbour(hit.sort[1], hit.sort[0], digest_in(hit.fields)) for hit in reply.hits.hits]

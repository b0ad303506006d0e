"""Reading trials back from an index."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import msgspec

from trialsift.indexer.engine.client import Engine, EngineError
from trialsift.indexer.engine.retrying import patiently
from trialsift.indexer.generations.digest import bytes_in
from trialsift.indexer.generations.documents import Terms
from trialsift.indexer.sources.formats.record import Record
from trialsift.indexer.sources.versions import Version
from trialsift.model.errors import UnavailableError
from trialsift.model.trial import OPEN_STATUSES

_TIMEOUT_SECONDS = 120.0


class _Hit(msgspec.Struct, gc=False):
    sort: tuple[str]
    source: msgspec.Raw = msgspec.field(name="_source", default=msgspec.Raw())
    fields: dict[str, list[Any]] = {}


class _Hits(msgspec.Struct):
    hits: list[_Hit]


class _Page(msgspec.Struct):
    hits: _Hits


class _Found(msgspec.Struct):
    version: Version | None = msgspec.field(name="_source", default=None)
    error: object = None


def is_readable(engine: Engine, index: str) -> bool:
    """A disk that filled up can leave a shard beyond repair."""
    try:
        next(_scan(engine, index, {"size": 1, "_source": False}), None)
    except EngineError:
        return False
    return True


def read_fingerprints(engine: Engine, index: str) -> dict[str, int]:
    wanted = {"stored_fields": "_none_", "docvalue_fields": ["fingerprint"], "size": 10_000}
    return {hit.sort[0]: hit.fields["fingerprint"][0] for hit in _scan(engine, index, wanted)}


def read_openings(engine: Engine, index: str) -> dict[str, str]:
    """For each open trial, the day on which a load saw it open, or "" if it has been open since the first."""
    day = {"field": "seen_open", "format": "yyyy-MM-dd"}
    wanted = {"query": {"terms": {"status": OPEN_STATUSES}}, "stored_fields": "_none_", "size": 10_000}
    hits = _scan(engine, index, {**wanted, "docvalue_fields": [day]})
    return {hit.sort[0]: hit.fields.get("seen_open", [""])[0] for hit in hits}


def read_terms(engine: Engine, index: str) -> Iterator[Terms]:
    wanted = {"stored_fields": "_none_", "docvalue_fields": ["packed_terms"], "size": 5000}
    for hit in _scan(engine, index, wanted):
        yield msgspec.msgpack.decode(bytes_in(hit.fields, "packed_terms"), type=Terms)


def read_stored(engine: Engine, index: str, total: int) -> Iterator[Record]:
    for done, hit in enumerate(_scan(engine, index, {"size": 500}), 1):
        yield Record(f"{index}, {hit.sort[0]}", "stored", bytes(hit.source), done / total)


def read_versions(engine: Engine, index: str, ids: Iterable[str]) -> dict[str, Version]:
    """Sees what was written a moment ago, which a search would not."""
    body = {"ids": list(ids)}

    def fetch() -> dict[str, Version]:
        found = engine.request("POST", f"/{index}/_mget", body, type=dict[str, list[_Found]])["docs"]
        if any(document.error for document in found):
            raise UnavailableError(f"A shard of {index} does not answer; check the cluster and try again.")
        return {document.version.nct_id: document.version for document in found if document.version}

    return patiently(fetch) if body["ids"] else {}


def _scan(engine: Engine, index: str, wanted: dict[str, Any]) -> Iterator[_Hit]:
    """Pages by id, which keeps nothing open in the engine and so outlasts its restart."""
    body = {**wanted, "sort": ["nct_id"], "track_total_hits": False}
    search = partial(
        engine.request,
        "POST",
        f"/{index}/_search",
        body,
        params={"allow_partial_search_results": "false"},
        timeout=_TIMEOUT_SECONDS,
        type=_Page,
    )
    while hits := patiently(search).hits.hits:
        yield from hits
        body["search_after"] = hits[-1].sort

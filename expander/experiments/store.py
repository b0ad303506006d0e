"""Experiments, their events and grades, in one index that outlives every load of trials."""

import hashlib
from collections.abc import Iterator
from typing import Any, ClassVar, TypeVar

import msgspec

from trialsift.expander.search import Searcher
from trialsift.indexer.engine.client import EngineError

FORMAT = 1
_PAGE = 5000


class Record(msgspec.Struct):
    """Subclasses name their `kind`; `key` is unique within it, and a `group` can be read together."""

    kind: ClassVar[str]

    @property
    def key(self) -> str:
        raise NotImplementedError

    @property
    def group(self) -> str:
        return ""


R = TypeVar("R", bound=Record)


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]


class Store:
    def __init__(self, searcher: Searcher, timeout: float | None = None) -> None:
        self.engine = searcher.engine
        self.alias = f"{searcher.alias}-lab-v{FORMAT}"
        self.timeout = timeout

    def create(self) -> None:
        """Commands call this before they write. A web process never makes the index."""
        fields = {name: {"type": "keyword"} for name in ("id", "kind", "group")}
        body = {
            "aliases": {self.alias: {}},
            "settings": {"number_of_shards": 1, "auto_expand_replicas": "0-1"},
            "mappings": {"dynamic": False, "properties": fields},
        }
        try:
            self.engine.request("PUT", f"/{self.alias}-records", body)
        except EngineError as error:
            if "resource_already_exists_exception" not in str(error.body):
                raise

    def put(self, record: Record, *, replace: bool = True) -> bool:
        """False if it may not replace and the key is taken."""
        name = digest(record.kind, record.key)
        body = {"id": name, "kind": record.kind, "group": digest(record.group), "record": record}
        # Without `require_alias`, a write after the index was deleted would make one with no mapping.
        path = f"_doc/{name}?require_alias=true&op_type={'index' if replace else 'create'}"
        return self._request("PUT", path, body, allowed=409) is not None

    def get(self, kind: type[R], key: str) -> R | None:
        reply = self._request("GET", f"_doc/{digest(kind.kind, key)}")
        return msgspec.convert(reply["_source"]["record"], kind) if reply else None

    def delete(self, kind: type[Record], key: str) -> bool:
        return self._request("DELETE", f"_doc/{digest(kind.kind, key)}") is not None

    def scan(self, kind: type[R], group: str | None = None) -> Iterator[R]:
        if self._request("POST", "_refresh") is None:
            return
        filters = [{"term": {"kind": kind.kind}}]
        if group is not None:
            filters.append({"term": {"group": digest(group)}})
        body = {"query": {"bool": {"filter": filters}}, "size": _PAGE, "sort": "id", "_source": "record"}
        path = "_search?allow_partial_search_results=false"
        while hits := self._request("POST", path, body, allowed=None)["hits"]["hits"]:
            yield from (msgspec.convert(hit["_source"]["record"], kind) for hit in hits)
            body["search_after"] = hits[-1]["sort"]

    def _request(self, method: str, path: str, body: object = None, allowed: int | None = 404) -> Any:
        """The reply, or None if its status is `allowed`."""
        try:
            return self.engine.request(method, f"/{self.alias}/{path}", body, timeout=self.timeout)
        except EngineError as error:
            if error.status != allowed:
                raise
            return None

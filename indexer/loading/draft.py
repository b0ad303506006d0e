"""A generation while it is being written.

Every job writes only to an index that it created itself. An update or a rebuild starts from a clone of the
live index, and a resumed one from a clone of the unfinished one; the engine clones by linking files.
So searches never see half a job, and two jobs never write to one index, whatever becomes of the lock.
"""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from trialsift.indexer.engine.client import Engine
from trialsift.indexer.engine.retrying import patiently
from trialsift.indexer.generations import companion
from trialsift.indexer.generations.aliases import (
    DRAFT,
    create_index,
    delete_indexes,
    new_index_name,
    ownership,
)
from trialsift.indexer.generations.info import Info
from trialsift.indexer.generations.mapping import (
    IndexSettings,
    replica_settings,
    trial_fields,
    trial_settings,
)
from trialsift.model.errors import UnavailableError

# A search visits every segment; merging them all into one would cost more than it gains.
MAX_SEGMENTS = 8
_SLOW_CALL_SECONDS = 3600


class Draft:
    def __init__(
        self, engine: Engine, alias: str, layout: IndexSettings, recipe: str, base: str | None
    ) -> None:
        self.index = new_index_name(alias)
        self.exists = False
        self._engine = engine
        self._layout = layout
        self._meta = ownership(alias, recipe)
        self._base = base

    @property
    def write_alias(self) -> str:
        return self.index + DRAFT

    @property
    def readable_index(self) -> str:
        return self.index if self.exists or not self._base else self._base

    def create(self) -> None:
        aliases: dict[str, Any] = {self.write_alias: {}}
        if self._base:
            self._forbid_writes(self._base)
            settings = {**replica_settings(self._layout), "index.blocks.write": False}
            self._create(f"/{self._base}/_clone/{self.index}", {"settings": settings, "aliases": aliases})
        else:
            mappings = {"_meta": self._meta, "dynamic": False, "properties": trial_fields(self._layout)}
            body = {"settings": trial_settings(self._layout), "mappings": mappings, "aliases": aliases}
            self._create(f"/{self.index}", body)
        self.exists = True

    def refresh(self) -> None:
        self._call("POST", f"/{self.index}/_refresh")

    def finish(self, expected: int) -> None:
        """Commits the trials to disk in few segments, and checks that they are all there."""
        self.refresh()
        self._call("POST", f"/{self.index}/_forcemerge?max_num_segments={MAX_SEGMENTS}")
        self.refresh()
        found = self._call("GET", f"/{self.index}/_count")["count"]
        if found != expected:
            raise UnavailableError(
                f"The engine holds {found} of the {expected} trials sent, so the load did not go live; "
                "run the command again to resume."
            )

    def latest_update(self) -> str:
        """A date in the future is a typing error, and must not carry the sync cursor with it."""
        newest = {
            "query": {"range": {"updated": {"lte": "now+1d"}}},
            "sort": [{"updated": "desc"}],
            "size": 1,
            "_source": ["updated"],
        }
        hits = self._call("POST", f"/{self.index}/_search", newest)["hits"]["hits"]
        return str(hits[0]["_source"]["updated"]) if hits else ""

    def seal(self, info: Info, files: Mapping[str, bytes]) -> None:
        self._forbid_writes(self.index)
        body = {
            "settings": replica_settings(self._layout),
            "mappings": {"_meta": self._meta, "enabled": False},
        }
        self._create(f"/{self.index}{companion.SUFFIX}", body)
        info.loaded_at = datetime.now(UTC).isoformat(timespec="seconds")
        patiently(lambda: companion.write_companion(self._engine, self.index, info, files))

    def discard(self) -> None:
        delete_indexes(self._engine, [self.index, self.index + companion.SUFFIX])

    def _forbid_writes(self, index: str) -> None:
        self._call("PUT", f"/{index}/_settings", {"index.blocks.write": True})

    def _create(self, path: str, body: dict[str, Any]) -> None:
        patiently(lambda: create_index(self._engine, path, body))

    def _call(self, method: str, path: str, body: object = None) -> Any:
        return patiently(lambda: self._engine.request(method, path, body, timeout=_SLOW_CALL_SECONDS))

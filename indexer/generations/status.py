"""What an alias serves, and how its last job went."""

from contextlib import suppress

from msgspec import Struct

from trialsift.indexer.engine.client import Engine
from trialsift.indexer.generations.aliases import PREVIOUS, STAGED
from trialsift.indexer.generations.companion import LaterFormatError, read_info
from trialsift.indexer.generations.generation import OutdatedError, is_searchable
from trialsift.indexer.generations.info import Scope
from trialsift.indexer.loading.lock import last_job
from trialsift.indexer.loading.summary import Summary
from trialsift.model.errors import NotFoundError


class Status(Struct):
    alias: str
    # Empty if nothing is loaded.
    index: str = ""
    trials: int = 0
    by_status: dict[str, int] = {}
    examples: bool = False
    data_date: str = ""
    loaded_at: str = ""
    scope: Scope = Scope()
    own_vocabulary: bool = False
    recommenders: list[str] = []
    # What `rollback` would restore.
    previous_index: str = ""
    previous_trials: int = 0
    last_job: Summary | None = None
    # What must be done before this release can use the live trials; empty if nothing.
    needs: str = ""
    # What this release searches meanwhile, after `retag --stage`.
    staged_index: str = ""


def read_status(engine: Engine, alias: str) -> Status:
    status = Status(alias)
    with suppress(NotFoundError):
        index, info = read_info(engine, alias)
        status = Status(
            alias,
            index,
            info.count,
            _count_by_status(engine, index),
            info.examples,
            info.data_date,
            info.loaded_at,
            info.scope,
            info.own_vocabulary,
            info.recommenders,
            needs="" if is_searchable(info) else str(OutdatedError()),
        )
    with suppress(NotFoundError, LaterFormatError):
        index, staged = read_info(engine, alias + STAGED)
        if status.needs and is_searchable(staged):
            status.staged_index = index
            status.needs = "Once no server of the old release is left, run `trialsift retag`."
    with suppress(NotFoundError, LaterFormatError):
        status.previous_index, previous = read_info(engine, alias + PREVIOUS)
        status.previous_trials = previous.count
    if holder := last_job(engine, alias):
        status.last_job = holder.summary
        if holder.summary.outcome == "running" and holder.has_died_here():
            holder.summary.outcome = "interrupted"
    return status


def _count_by_status(engine: Engine, index: str) -> dict[str, int]:
    body = {"size": 0, "aggs": {"status": {"terms": {"field": "status", "missing": "UNKNOWN", "size": 50}}}}
    buckets = engine.request("POST", f"/{index}/_search", body)["aggregations"]["status"]["buckets"]
    return {bucket["key"]: bucket["doc_count"] for bucket in buckets}

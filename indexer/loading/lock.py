"""One job at a time for an alias, from whichever host. The lock is also the record of the last job.

It is a document in the engine, which its holder rewrites every few seconds. A newcomer that sees it
change gives way, and one that sees it stand still takes over, so the hosts' clocks need not agree.
"""

import os
import secrets
import socket
import threading
import time
from contextlib import suppress

import msgspec
import psutil

from trialsift.indexer.engine.client import Engine, EngineError
from trialsift.indexer.engine.retrying import patiently
from trialsift.indexer.generations.aliases import create_index
from trialsift.indexer.generations.info import FORMAT
from trialsift.indexer.generations.mapping import IndexSettings, replica_settings
from trialsift.indexer.loading.errors import LockedError
from trialsift.indexer.loading.summary import Summary
from trialsift.model.errors import TrialsiftError

HEARTBEAT_SECONDS = 1.0
LEASE_SECONDS = 20.0


class Holder(msgspec.Struct):
    summary: Summary
    host: str
    pid: int
    token: str
    format: int = FORMAT

    def has_died_here(self) -> bool:
        try:
            return (
                self.host == socket.gethostname()
                and psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE
            )
        except psutil.NoSuchProcess:
            return True


class _Stored(msgspec.Struct):
    holder: Holder = msgspec.field(name="_source")
    seq_no: int = msgspec.field(name="_seq_no")
    primary_term: int = msgspec.field(name="_primary_term")


def last_job(engine: Engine, alias: str) -> Holder | None:
    stored = _read(engine, alias)
    return stored.holder if stored else None


class Lock:
    def __init__(self, engine: Engine, alias: str, summary: Summary) -> None:
        self._engine = engine
        self._alias = alias
        self._holder = Holder(summary, socket.gethostname(), os.getpid(), secrets.token_hex(8))
        self._released = threading.Event()
        self._lost = threading.Event()
        self._writing = threading.Lock()

    def acquire(self) -> None:
        stored = _read(self._engine, self._alias)
        if stored is None:
            body = {"settings": replica_settings(IndexSettings()), "mappings": {"enabled": False}}
            create_index(self._engine, f"/{self._alias}.jobs", body)
        elif stored.holder.summary.outcome == "running":
            stored = self._outwait(stored)
        if not self._write(stored):
            raise LockedError(f"Another job has just started on {self._alias!r}; wait for it to end.")
        threading.Thread(target=self._beat, daemon=True).start()

    def check(self) -> None:
        if self._lost.is_set():
            raise LockedError("Another job took over while this one stalled; see `trialsift status`.")

    def confirm(self) -> None:
        """Asks the engine, before a step that cannot be undone."""
        patiently(self._renew)
        self.check()

    def release(self) -> None:
        """Records the summary's outcome. If the engine is gone, the next job takes over instead."""
        self._released.set()
        with suppress(TrialsiftError):
            self._renew()

    def _outwait(self, first_seen: _Stored) -> _Stored:
        holder = first_seen.holder
        # Containers can share a host name, so even a process that seems dead gets the time for a beat or two.
        deadline = time.monotonic() + (2.5 * HEARTBEAT_SECONDS if holder.has_died_here() else LEASE_SECONDS)
        while time.monotonic() < deadline:
            time.sleep(HEARTBEAT_SECONDS / 2)
            stored = _read(self._engine, self._alias) or first_seen
            if stored.holder.summary.outcome != "running":
                return stored
            if stored.seq_no != first_seen.seq_no:
                raise LockedError(
                    f"Another job ({holder.summary.job}, process {holder.pid} on {holder.host}) has been "
                    f"working on {self._alias!r} since {holder.summary.started_at}; wait for it to end."
                )
        return first_seen

    def _beat(self) -> None:
        while not self._released.wait(HEARTBEAT_SECONDS):
            with suppress(TrialsiftError):
                self._renew()

    def _renew(self) -> None:
        # Reads first, because a write whose reply was lost has still moved the sequence number.
        with self._writing:
            stored = _read(self._engine, self._alias)
            if stored is None or stored.holder.token != self._holder.token:
                self._lost.set()
            else:
                self._write(stored)

    def _write(self, over: _Stored | None) -> bool:
        params: dict[str, str | int] = {"op_type": "create"}
        if over:
            params = {"if_seq_no": over.seq_no, "if_primary_term": over.primary_term}
        try:
            self._engine.request("PUT", _path(self._alias), self._holder, params=params)
        except EngineError as error:
            if error.status != 409:
                raise
            return False
        return True


def _path(alias: str) -> str:
    return f"/{alias}.jobs/_doc/last"


def _read(engine: Engine, alias: str) -> _Stored | None:
    try:
        return engine.request("GET", _path(alias), type=_Stored)
    except EngineError as error:
        if error.status != 404:
            raise
        return None

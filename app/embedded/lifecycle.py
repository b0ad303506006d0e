"""One engine to a home: finding it, starting it, and stopping it without pulling it from under a job."""

import fcntl
import os
import socket
import sys
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import msgspec

from trialsift.embedded import process
from trialsift.embedded.location import make_folder
from trialsift.indexer.engine.client import Engine
from trialsift.model.errors import TrialsiftError, UnavailableError

STATE_FORMAT = 1
_START_SECONDS = 240
_STOP_SECONDS = 60
_POLL_SECONDS = 0.2

# A job ends by itself, so `down` will not cut it short. A reader, such as a server, does not end.
Role = Literal["job", "reader"]


class _State(msgspec.Struct):
    port: int
    pid: int
    ready: bool = False
    format: int = STATE_FORMAT


class EmbeddedEngine:
    def __init__(self, home: Path, heap_mb: int) -> None:
        self._entry = home.resolve() / "engine"
        self.heap_mb = heap_mb
        # Whether this object, and not an earlier command, launched the engine.
        self.started_here = False

    @property
    def folder(self) -> Path:
        return self._entry.resolve()

    def is_running(self) -> bool:
        state = self._state()
        return state is not None and self._is_alive(state)

    def connect(self, role: Role = "job") -> Engine:
        """Starts the engine unless it runs. It counts as in use until the result is closed or dropped."""
        make_folder(self._entry)
        with self._exclusively():
            state = self._state()
            if state is None or not self._is_alive(state):
                state = self._launch(state.port if state else 0)
            engine = Engine(f"http://127.0.0.1:{state.port}")
            if not state.ready:
                self._await_start(engine, state)
            claim = self._open_lock(role)
            fcntl.flock(claim, fcntl.LOCK_SH)
            engine.on_close = weakref.finalize(engine, os.close, claim)
        return engine

    def stop(self, unless: tuple[Role, ...] = ()) -> bool:
        """Stops the engine, unless it is in use in one of the given roles. Tells whether it is now down."""
        if not self.folder.is_dir():
            return True
        with self._exclusively():
            state = self._state()
            running = state and process.find(self.folder, state.pid)
            if state is None or not running:
                return True
            if any(map(self._is_claimed, unless)):
                return False
            running.terminate()
            deadline = time.monotonic() + _STOP_SECONDS
            while not process.has_ended(state.pid):
                if time.monotonic() > deadline:
                    running.kill()
                time.sleep(_POLL_SECONDS)
        return True

    def _launch(self, former_port: int) -> _State:
        port = _free_port(former_port)
        state = _State(port, process.launch(self.folder, port, self.heap_mb))
        self._save(state)
        self.started_here = True
        print(f"Starting the search engine with {self.heap_mb} MB of heap...", file=sys.stderr)
        return state

    def _await_start(self, engine: Engine, state: _State) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not process.has_ended(state.pid) and time.monotonic() < deadline:
            with suppress(UnavailableError):
                # Also goes on when a shard stays unassigned (408), so that a load can replace it.
                wait = {"wait_for_status": "yellow", "timeout": "60s"}
                if engine.send("GET", "/_cluster/health", params=wait, timeout=70)[0] in (200, 408):
                    state.ready = True
                    self._save(state)
                    return
            time.sleep(_POLL_SECONDS)
        raise UnavailableError(
            f"The embedded engine did not start; see {process.log_file(self.folder)}, "
            "and lower TRIALSIFT_HEAP_MB if memory is short."
        )

    def _is_alive(self, state: _State) -> bool:
        return process.find(self.folder, state.pid) is not None

    def _state(self) -> _State | None:
        path = self.folder / "state.json"
        try:
            return msgspec.json.decode(path.read_bytes(), type=_State)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError:
            raise TrialsiftError(
                f"{path} is damaged; end the engine if it runs, and delete the file."
            ) from None

    def _save(self, state: _State) -> None:
        draft = self.folder / "state.draft"
        draft.write_bytes(msgspec.json.encode(state))
        draft.replace(self.folder / "state.json")

    # Locks are flock's, as claims must be shared, and must end with a process that is killed.
    def _open_lock(self, name: str) -> int:
        return os.open(self.folder / f"{name}.lock", os.O_RDWR | os.O_CREAT, 0o600)

    @contextmanager
    def _exclusively(self, name: str = "engine", flags: int = 0) -> Iterator[None]:
        lock = self._open_lock(name)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | flags)
            yield
        finally:
            os.close(lock)

    def _is_claimed(self, role: Role) -> bool:
        try:
            with self._exclusively(role, fcntl.LOCK_NB):
                return False
        except BlockingIOError:
            return True


def _free_port(preferred: int) -> int:
    try:
        probe = socket.create_server(("127.0.0.1", preferred))
    except OSError:
        probe = socket.create_server(("127.0.0.1", 0))
    with probe:
        return int(probe.getsockname()[1])

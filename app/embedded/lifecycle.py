"""One engine to a home: finding it, starting it, and stopping it without pulling it from under a job."""

import fcntl
import os
import secrets
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

from trialsift.embedded import process
from trialsift.embedded.following import Follower
from trialsift.embedded.location import make_folder
from trialsift.embedded.runtime import CHANNEL
from trialsift.embedded.state import State
from trialsift.indexer.engine.client import Engine
from trialsift.model.errors import UnavailableError

_START_SECONDS = 240
_SHARD_SECONDS = 90
_STOP_SECONDS = 60
_POLL_SECONDS = 0.2
_BLANK_SECONDS = 2
# Requests start an engine that failed to start no oftener than this.
_RELAUNCH_SECONDS = 30

# A job ends by itself, so `down` will not cut it short. A reader, such as a server, does not end.
Role = Literal["job", "reader"]


class EmbeddedEngine:
    def __init__(self, home: Path, heap_mb: int, channel: str = CHANNEL) -> None:
        self._entry = home.resolve() / "engine"
        self.heap_mb = heap_mb
        self.channel = channel
        # Whether this object, and not an earlier command, launched the engine.
        self.started_here = False

    @property
    def folder(self) -> Path:
        return self._entry.resolve()

    def is_running(self) -> bool:
        state = State.read(self.folder)
        return state is not None and self.is_alive(state)

    def connect(self, role: Role = "job") -> Engine:
        """Starts the engine unless it runs. It counts as in use until the result is closed or dropped."""
        make_folder(self._entry)
        with self._exclusively():
            state = State.read(self.folder)
            if state and not state.key and not self._end(state, unless=("job", "reader")):
                print("The engine runs without a key; run `trialsift down` once it is idle.", file=sys.stderr)
            if state is None or not self.is_alive(state):
                state = self._launch(state)
                self.started_here = True
            claim = self._open_lock(role)
            fcntl.flock(claim, fcntl.LOCK_SH)
        with ExitStack() as on_failure:
            on_failure.callback(os.close, claim)
            if not self._await_start(state, _START_SECONDS):
                raise self._failed_start()
            on_failure.pop_all()
        return Engine(Follower(self, state, claim, patient=role == "job"))

    def stop(self, unless: tuple[Role, ...] = ()) -> bool:
        """Stops the engine, unless it is in use in one of the given roles. Tells whether it is now down."""
        if not self.folder.is_dir():
            return True
        with self._exclusively():
            state = State.read(self.folder)
            if state is None:
                return True
            if self._end(state, unless):
                state.stopped = True
                state.save(self.folder)
            return state.stopped

    def _end(self, state: State, unless: tuple[Role, ...]) -> bool:
        if running := process.find(self.folder, state.pid):
            if any(map(self._is_claimed, unless)):
                return False
            running.terminate()
            deadline = time.monotonic() + _STOP_SECONDS
            while not process.has_ended(state.pid):
                if time.monotonic() > deadline:
                    running.kill()
                time.sleep(_POLL_SECONDS)
        return True

    def recover(self, seconds: float) -> State:
        """The engine as it runs now, started again if it has died."""
        with self._exclusively():
            state = State.read(self.folder)
            if state is None or state.stopped:
                raise UnavailableError("The embedded engine was stopped; run `trialsift status` to start it.")
            if not self.is_alive(state):
                if not state.ready and 0 < time.time() - state.launched_at < _RELAUNCH_SECONDS:
                    raise self._failed_start()
                state = self._launch(state)
        if not self._await_start(state, seconds):
            raise UnavailableError("The embedded engine is starting again; try again in a moment.")
        return state

    def _launch(self, former: State | None) -> State:
        port, key = _free_port(former.port if former else 0), secrets.token_hex(32)
        pid = process.launch(self.folder, port, self.heap_mb, key=key, channel=self.channel)
        state = State(port, pid, key=key, launched_at=time.time())
        state.save(self.folder)
        print(f"Starting the search engine with {self.heap_mb} MB of heap...", file=sys.stderr)
        return state

    def _await_start(self, state: State, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        with closing(Engine(state.pool(patient=True))) as engine:
            while not state.ready and time.monotonic() < deadline:
                if process.has_ended(state.pid):
                    raise self._failed_start()
                if process.is_listening(self.folder) and _has_recovered(engine, state):
                    self._mark_ready(state)
                else:
                    time.sleep(_POLL_SECONDS)
        return state.ready

    def _mark_ready(self, state: State) -> None:
        with self._exclusively():
            is_current = State.read(self.folder) == state
            state.ready = True
            if is_current:
                state.save(self.folder)

    def _failed_start(self) -> UnavailableError:
        return UnavailableError(
            f"The embedded engine did not start; see {process.log_file(self.folder)}, "
            "and lower TRIALSIFT_HEAP_MB if memory is short."
        )

    def is_alive(self, state: State) -> bool:
        # Right after a launch the command line can be blank.
        is_new = 0 < time.time() - state.launched_at < _BLANK_SECONDS and not process.has_ended(state.pid)
        return is_new or process.find(self.folder, state.pid) is not None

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


def _has_recovered(engine: Engine, state: State) -> bool:
    """Also when a shard stays unassigned (408) for long, so that a load can replace it."""
    with suppress(UnavailableError):
        status, _ = engine.send("GET", "/_cluster/health?wait_for_status=yellow&timeout=2s")
        return status == 200 or (status == 408 and time.time() - state.launched_at > _SHARD_SECONDS)
    return False


def _free_port(preferred: int) -> int:
    try:
        probe = socket.create_server(("127.0.0.1", preferred))
    except OSError:
        probe = socket.create_server(("127.0.0.1", 0))
    with probe:
        return int(probe.getsockname()[1])

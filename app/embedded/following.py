"""A route to the embedded engine that follows it through a crash or a restart, to whichever port."""

import os
import threading
import weakref
from typing import Protocol

from trialsift.embedded.state import State
from trialsift.indexer.engine.pool import Pool
from trialsift.indexer.engine.route import Call, Reply
from trialsift.model.errors import UnavailableError


class Home(Protocol):
    def is_alive(self, state: State) -> bool: ...

    def recover(self, seconds: float) -> State: ...


class Follower:
    """Holds `claim`, the open file of a lock, until it is closed or dropped."""

    def __init__(self, home: Home, state: State, claim: int, *, patient: bool) -> None:
        self._current = state, state.pool(patient=patient)
        self._home = home
        self._patient = patient
        self._moving = threading.Lock()
        self._release = weakref.finalize(self, os.close, claim)

    @property
    def url(self) -> str:
        return self._current[1].url

    def exchange(self, call: Call) -> Reply:
        state, pool = self._current
        # Checked first, because another user's program could have taken a dead engine's port.
        if self._home.is_alive(state):
            try:
                return pool.exchange(call)
            except UnavailableError:
                if not call.is_repeatable or self._home.is_alive(state):
                    raise
        return self._follow(call.timeout).exchange(call)

    def close(self) -> None:
        self._current[1].close()
        self._release()

    def _follow(self, seconds: float) -> Pool:
        state = self._home.recover(seconds)
        with self._moving:
            former, pool = self._current
            if (state.pid, state.key) != (former.pid, former.key):
                pool.close()
                self._current = state, state.pool(patient=self._patient)
            return self._current[1]

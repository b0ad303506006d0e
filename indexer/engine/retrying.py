"""Waiting out an engine that is busy, restarting or missing a node."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from trialsift.model.errors import UnavailableError

PATIENCE_SECONDS = 90.0
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 5.0

T = TypeVar("T")


def attempts() -> Iterator[None]:
    """Yields at once, and again after ever longer pauses, until patience runs out."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    pause = _FIRST_PAUSE_SECONDS
    yield
    while time.monotonic() < deadline:
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
        yield


def patiently(request: Callable[[], T]) -> T:
    """Only for a request that does no harm when it is repeated."""
    for _ in attempts():
        try:
            return request()
        except UnavailableError as error:
            failure = error
    raise failure

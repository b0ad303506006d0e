"""What every job has in common: the lock, the summary, and the switch at its end."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from types import TracebackType
from typing import Self

from trialsift.indexer.engine.client import BusyError, Engine
from trialsift.indexer.engine.retrying import patiently
from trialsift.indexer.generations.aliases import Indexes, delete_indexes
from trialsift.indexer.generations.companion import LaterFormatError, read_info
from trialsift.indexer.generations.generation import RECHECK_SECONDS, Generation
from trialsift.indexer.loading.errors import RefusedError
from trialsift.indexer.loading.guards import Checks
from trialsift.indexer.loading.lock import Lock
from trialsift.indexer.loading.options import Options
from trialsift.indexer.loading.summary import Summary
from trialsift.model.errors import NotFoundError, TrialsiftError, UnavailableError


class Job:
    """Holds the alias's lock for the length of a `with` block. A failure carries the job's `summary`."""

    def __init__(self, name: str, engine: Engine, alias: str, options: Options | None = None) -> None:
        self.engine = engine
        self.alias = alias
        self.options = options or Options()
        self.summary = Summary(name, started_at=datetime.now(UTC).isoformat(timespec="seconds"))
        self.checks = Checks(alias, self.summary, self.options)
        self.lock = Lock(engine, alias, self.summary)
        # Servers may be searching it until the moment of the switch, so the next job removes it.
        self._last_staged: str | None = None

    def __enter__(self) -> Self:
        # Fails at once if the engine is down or the name is not ours, before anything is written.
        Indexes(self.engine, self.alias)
        self._started = time.monotonic()
        try:
            self.lock.acquire()
        except TrialsiftError as error:
            self._conclude(error)
            raise
        self._started = time.monotonic()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._conclude(error)
        self.lock.release()

    def _conclude(self, error: BaseException | None) -> None:
        summary = self.summary
        summary.seconds = round(time.monotonic() - self._started, 1)
        if error is None:
            summary.outcome = "done"
        elif isinstance(error, Exception):
            summary.outcome = "refused" if isinstance(error, RefusedError) else "failed"
            summary.error = str(error)
        else:
            summary.outcome = "interrupted"
        if error:
            vars(error)["summary"] = summary
        with suppress(TrialsiftError):
            summary.index, info = read_info(self.engine, self.alias)
            summary.trials, summary.data_date = info.count, info.data_date

    def indexes(self) -> Indexes:
        return patiently(lambda: Indexes(self.engine, self.alias))

    def live(self) -> Generation:
        return Generation(self.engine, *patiently(lambda: read_info(self.engine, self.alias)))

    @cached_property
    def predecessor(self) -> Generation | None:
        """The generation that a rebuild replaces. With `force`, it may be one whose shards are lost."""
        with suppress(NotFoundError, LaterFormatError, *([BusyError] if self.options.force else [])):
            return self.live()
        return None

    def switch_to(self, index: str) -> None:
        self.lock.confirm()

        def switch() -> None:
            # If only the reply to an earlier try was lost, there is nothing left to do.
            if index in ((indexes := Indexes(self.engine, self.alias)).live, indexes.staged):
                return
            self._last_staged = indexes.staged
            (indexes.stage if self.options.stage else indexes.switch_to)(index)

        patiently(switch)

    def remove_unused(self) -> None:
        """Best effort: the load is live already, and the next job removes what this one cannot."""
        with suppress(UnavailableError):
            if unused := self.indexes().unused(spared=self._last_staged):
                # Readers may still be on a generation that was replaced just before this job began.
                time.sleep(max(0.0, self._started + 1.5 * RECHECK_SECONDS - time.monotonic()))
                self.lock.confirm()
                delete_indexes(self.engine, unused)

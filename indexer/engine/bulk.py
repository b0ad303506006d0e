"""Writing documents in bulk. Each is keyed by its NCT id, so sending one twice does no harm."""

import os
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import msgspec

from trialsift.indexer.engine.client import NDJSON, Engine
from trialsift.indexer.engine.retrying import attempts
from trialsift.model.errors import TrialsiftError, UnavailableError

BULK_BYTES = 4 << 20
SENDERS = max(1, min(8, (os.cpu_count() or 1) // 2))
_TIMEOUT_SECONDS = 120.0
_PASSING_STATUSES = (429, 500, 502, 503, 504)

Operations = dict[str, bytes]


class _Item(msgspec.Struct, gc=False):
    status: int
    error: dict[str, Any] = {}


class BulkWriter:
    """Sends in the background. Operations on one id keep their order only across a `flush`."""

    def __init__(self, engine: Engine, write_alias: str) -> None:
        self._engine = engine
        self._path = f"/{write_alias}/_bulk"
        self._senders = ThreadPoolExecutor(SENDERS)
        self._closed = threading.Event()
        self._in_flight: deque[Future[None]] = deque()
        self._waiting: Operations = {}
        self._waiting_bytes = 0
        # Documents that the engine will never take, and why.
        self.rejected: dict[str, str] = {}

    def put(self, nct_id: str, document: bytes) -> None:
        self._add(nct_id, b'{"index":{"_id":%b}}\n%b\n' % (msgspec.json.encode(nct_id), document))

    def delete(self, nct_id: str) -> None:
        self._add(nct_id, b'{"delete":{"_id":%b}}\n' % msgspec.json.encode(nct_id))

    def flush(self) -> None:
        self._submit(leave_in_flight=0)

    def close(self) -> None:
        self._closed.set()
        self._senders.shutdown(cancel_futures=True)

    def _add(self, nct_id: str, operation: bytes) -> None:
        self._waiting[nct_id] = operation
        self._waiting_bytes += len(operation)
        if self._waiting_bytes >= BULK_BYTES:
            self._submit(leave_in_flight=4 * SENDERS)

    def _submit(self, leave_in_flight: int) -> None:
        if self._waiting:
            self._in_flight.append(self._senders.submit(self._deliver, self._waiting))
            self._waiting, self._waiting_bytes = {}, 0
        while self._in_flight and (len(self._in_flight) > leave_in_flight or self._in_flight[0].done()):
            self._in_flight.popleft().result()

    def _deliver(self, operations: Operations) -> None:
        failure = UnavailableError(
            "The engine keeps turning trials away; run the command again when it is less busy."
        )
        for _ in attempts():
            if self._closed.is_set():
                return
            try:
                operations = self._send(operations)
            except UnavailableError as error:
                failure = error
            if not operations:
                return
        raise failure

    def _send(self, operations: Operations) -> Operations:
        """Returns those worth another try."""
        reply = self._engine.request(
            "POST",
            self._path,
            b"".join(operations.values()),
            # Without `require_alias`, the engine would create afresh a draft that another job has deleted.
            params={"require_alias": "true", "filter_path": "items.*.status,items.*.error"},
            timeout=_TIMEOUT_SECONDS,
            content_type=NDJSON,
            type=dict[str, list[dict[str, _Item]]],
        )
        again = {}
        for nct_id, outcome in zip(operations, reply["items"], strict=True):
            [item] = outcome.values()
            if not item.error:
                continue
            reason = " ".join(str(item.error.get("reason")).split())[:300]
            if item.status == 400:
                self.rejected[nct_id] = reason
            elif item.status in _PASSING_STATUSES and "disk usage" not in reason:
                again[nct_id] = operations[nct_id]
            else:
                remedy = "free some disk space" if "disk" in reason else "check that no other job took over"
                raise TrialsiftError(
                    f"The engine refuses writes ({reason}); {remedy}, and run the command again."
                )
        return again

"""Parsing, tagging and encoding records on every core, and handing them back in their order."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from itertools import chain, islice

import msgspec

from trialsift.indexer.generations.documents import annotator_for, encode_document
from trialsift.indexer.sources.formats.record import BadRecord, Record
from trialsift.indexer.sources.read import parse
from trialsift.indexer.sources.versions import fingerprint
from trialsift.model.errors import TrialsiftError

# One process reads for all the workers, and cannot keep more than these busy.
MAX_WORKERS = 12
_BATCH_BYTES = 2 << 20
_BATCH_RECORDS = 250
# Fewer batches than this are done sooner than workers are started.
_MIN_BATCHES = 3


class Prepared(msgspec.Struct, array_like=True, gc=False, tag=True):
    nct_id: str
    fingerprint: int
    # JSON. A trial that the index already holds is not tagged again, and is only a `Version`.
    document: bytes
    is_tagged: bool


class Unreadable(msgspec.Struct, array_like=True, gc=False, tag=True):
    cause: str


Outcome = Prepared | Unreadable
Batch = list[tuple[Record, Outcome]]


class _Preparer:
    def __init__(self, packed_vocabulary: bytes, known: Mapping[str, int]) -> None:
        self.packed_vocabulary = packed_vocabulary
        self._known = known

    def prepare(self, record: Record) -> Outcome:
        try:
            version = parse(record)
        except BadRecord as error:
            return Unreadable(str(error))
        mark = fingerprint(version)
        if self._known.get(version.nct_id) == mark:
            return Prepared(version.nct_id, mark, msgspec.json.encode(version), is_tagged=False)
        document = encode_document(version, mark, annotator_for(self.packed_vocabulary))
        return Prepared(version.nct_id, mark, document, is_tagged=True)


def prepare_all(
    records: Iterable[Record], packed_vocabulary: bytes, known: Mapping[str, int]
) -> Generator[Batch]:
    preparer = _Preparer(packed_vocabulary, known)
    batches = _batches(records)
    first = list(islice(batches, _MIN_BATCHES))
    if len(first) < _MIN_BATCHES:
        yield from ([(record, preparer.prepare(record)) for record in batch] for batch in first)
        return
    try:
        yield from _in_workers(chain(first, batches), preparer)
    except BrokenExecutor:
        raise TrialsiftError(
            "A worker process was killed; check the free memory, and run the command again to resume."
        ) from None


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += len(record.data)
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_RECORDS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _in_workers(batches: Iterable[list[Record]], preparer: _Preparer) -> Iterator[Batch]:
    is_linux = sys.platform == "linux"
    workers = min(MAX_WORKERS, len(os.sched_getaffinity(0)) if is_linux else os.cpu_count() or 1)
    annotator_for(preparer.packed_vocabulary)
    context = multiprocessing.get_context("fork" if is_linux else "spawn")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (preparer,))
    running: deque[tuple[list[Record], Future[bytes]]] = deque()

    def oldest() -> Batch:
        records, future = running.popleft()
        return list(zip(records, msgspec.msgpack.decode(future.result(), type=list[Outcome]), strict=True))

    try:
        for batch in batches:
            running.append((batch, pool.submit(_work, msgspec.msgpack.encode(batch))))
            if len(running) > 3 * workers:
                yield oldest()
        while running:
            yield oldest()
    finally:
        pool.shutdown(cancel_futures=True)


_preparer: _Preparer  # in a worker


def _start_worker(preparer: _Preparer) -> None:
    global _preparer
    _preparer = preparer
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    gc.freeze()  # or the collector would touch, and so copy, every page shared with the parent
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(batch: bytes) -> bytes:
    records = msgspec.msgpack.decode(batch, type=list[Record])
    return msgspec.msgpack.encode([_preparer.prepare(record) for record in records])

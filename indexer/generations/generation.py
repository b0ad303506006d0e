"""The reader's side of a load: one trials index, with the vocabulary and recommenders that belong to it.

A generation never changes once it is live, so whatever is read from it can be cached.
"""

import hashlib
import threading
import time
from functools import cache, cached_property

from trialsift.indexer.engine.client import Engine
from trialsift.indexer.generations import companion
from trialsift.indexer.generations.aliases import STAGED
from trialsift.indexer.generations.bm25 import inflates_bm25
from trialsift.indexer.generations.info import FORMAT, Info
from trialsift.indexer.generations.neighbours import Neighbours, read_neighbours
from trialsift.model.errors import InputError, NotFoundError, TrialsiftError
from trialsift.model.recommenders import Recommender, load_recommender
from trialsift.model.tags.annotate import TAGGER_VERSION
from trialsift.model.tags.checks import Clause
from trialsift.model.vocabulary.table import PACKAGED_TABLE, Vocabulary

RECHECK_SECONDS = 1.0


class Generation:
    def __init__(self, engine: Engine, index: str, info: Info) -> None:
        self.index = index
        self.info = info
        self._engine = engine
        self._recommenders: dict[str, Recommender] = {}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        if self.info.vocabulary_digest == packaged_digest():
            return packaged_vocabulary()
        return Vocabulary(self.file(companion.VOCABULARY))

    @cached_property
    def inflates_bm25(self) -> bool:
        return inflates_bm25(self._engine, self.index)

    def recommender(self, name: str | None = None) -> Recommender | None:
        """The load's first recommender, unless another is named."""
        fitted = self.info.recommenders
        if name is None and not fitted:
            return None
        name = name or fitted[0]
        if name not in fitted:
            raise InputError(
                f"The recommender {name!r} is not fitted; run `trialsift retag --recommender {name}`."
            )
        if name not in self._recommenders:
            self._recommenders[name] = load_recommender(self.file(companion.recommender_file(name)))
        return self._recommenders[name]

    @property
    def count(self) -> int:
        return self.info.count

    def neighbours(self, query: Clause, size: int) -> Neighbours:
        return read_neighbours(self._engine, self.index, query, size)

    def file(self, name: str) -> bytes:
        return companion.read_file(self._engine, self.index, name)


class OutdatedError(TrialsiftError):
    """The live trials must be retagged before this release can search them or add to them."""

    def __init__(self) -> None:
        super().__init__(
            "Another release of trialsift loaded the trials; run `trialsift retag`, which needs no sources."
        )


def is_searchable(info: Info) -> bool:
    """Queries must be read by the tagger that read the trials."""
    return (info.format, info.tagger_version) == (FORMAT, TAGGER_VERSION)


def find_searchable(engine: Engine, alias: str) -> tuple[str, Info]:
    """The live generation or, while that is still another release's, the one staged for this release."""
    index, info = companion.read_info(engine, alias)
    if not is_searchable(info):
        try:
            index, info = companion.read_info(engine, alias + STAGED)
        except NotFoundError:  # perhaps because its successor has just gone live
            index, info = companion.read_info(engine, alias)
    if not is_searchable(info):
        raise OutdatedError
    return index, info


class LiveGeneration:
    """Follows an alias from one generation to the next. Safe to share between threads."""

    def __init__(self, engine: Engine, alias: str) -> None:
        self._engine = engine
        self._alias = alias
        self._lock = threading.Lock()
        self._generation: Generation | None = None
        self._checked = 0.0

    def get(self) -> Generation:
        now = time.monotonic()
        if self._generation and now - self._checked < RECHECK_SECONDS:
            return self._generation
        # Outside the lock, so that requests do not queue up behind an engine that has stalled.
        index, info = find_searchable(self._engine, self._alias)
        with self._lock:
            if self._generation is None or (self._generation.index != index and now > self._checked):
                self._generation = Generation(self._engine, index, info)
            self._checked = max(now, self._checked)
            return self._generation


@cache
def packaged_vocabulary() -> Vocabulary:
    return Vocabulary.packaged()


@cache
def packaged_digest() -> str:
    return hashlib.sha256(PACKAGED_TABLE.read_bytes()).hexdigest()

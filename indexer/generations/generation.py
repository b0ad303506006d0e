"""The reader's side of a load: one trials index, with the vocabulary and recommenders that belong to it.

A generation never changes once it is live, so whatever is read from it can be cached.
"""

import hashlib
import threading
import time
from functools import cache, cached_property

from trialsift.indexer.engine.client import Engine
from trialsift.indexer.generations import companion
from trialsift.indexer.generations.info import Info
from trialsift.model.errors import InputError, TrialsiftError
from trialsift.model.recommenders import Recommender, load_recommender
from trialsift.model.tags.annotate import TAGGER_VERSION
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

    def file(self, name: str) -> bytes:
        return companion.read_file(self._engine, self.index, name)

    def check_tagger(self) -> None:
        """Queries must be read by the tagger that read the trials."""
        if self.info.tagger_version != TAGGER_VERSION:
            raise TrialsiftError(
                f"The trials were tagged by tagger {self.info.tagger_version}, and this release has "
                f"{TAGGER_VERSION}; run `trialsift retag`."
            )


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
        index, info = companion.read_info(self._engine, self._alias)
        with self._lock:
            if self._generation is None or (self._generation.index != index and now > self._checked):
                generation = Generation(self._engine, index, info)
                generation.check_tagger()
                self._generation = generation
            self._checked = max(now, self._checked)
            return self._generation


@cache
def packaged_vocabulary() -> Vocabulary:
    return Vocabulary.packaged()


@cache
def packaged_digest() -> str:
    return hashlib.sha256(PACKAGED_TABLE.read_bytes()).hexdigest()

"""The compiled table of concepts and their names, and look-ups in it.

Sorted lists and concepts that are decoded on demand let a command open the table in a moment.
"""

import gzip
import hashlib
from bisect import bisect_left
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property, lru_cache
from importlib.resources import files
from typing import NamedTuple, Self

import msgspec

from trialsift.model.concepts import Concept
from trialsift.model.errors import InputError
from trialsift.model.text.folding import name_key
from trialsift.model.vocabulary.derived import derived_concept, narrowest_first

FORMAT = 1
PACKAGED_TABLE = files("trialsift.model") / "data" / "vocabulary.json.gz"
_CACHED_CONCEPTS = 50_000


class Guard(IntEnum):
    """What running text must show before a name counts."""

    NONE = 0
    CAPITALS = 1  # an acronym or symbol: NSCLC, EGFR
    CONTEXT = 2  # also a word or another acronym: MET, ALL, AR


class Name(NamedTuple):
    key: str
    guard: Guard
    readings: tuple[str, ...]  # terms, the likeliest first


class Table(msgspec.Struct):
    format: int
    ids: list[str]  # sorted
    concepts: list[msgspec.Raw]  # a Concept for each id
    keys: list[str]  # sorted results of `name_key`
    entries: list[str]  # for each key, its guard and its readings, separated by spaces
    treatments: dict[str, list[str]]  # from a marker's term to the drugs that target it, best known first
    prominent: list[str]  # the concepts that clinicians look for most, for completion and spelling
    own_tables: str = ""  # the digest of the project's tables when this was compiled


class Vocabulary:
    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        self.table = msgspec.json.decode(gzip.decompress(packed), type=Table)
        if self.table.format != FORMAT:
            raise InputError(
                f"The vocabulary has format {self.table.format}, not {FORMAT}; upgrade trialsift."
            )
        self.get = lru_cache(_CACHED_CONCEPTS)(self._get)
        self.ancestors = lru_cache(_CACHED_CONCEPTS)(self._ancestors)
        self.lookup = lru_cache(_CACHED_CONCEPTS)(self._lookup)

    @classmethod
    def packaged(cls) -> Self:
        return cls(PACKAGED_TABLE.read_bytes())

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.packed).hexdigest()

    @cached_property
    def prominent(self) -> frozenset[str]:
        return frozenset(self.table.prominent)

    def __getitem__(self, concept_id: str) -> Concept:
        concept = self.get(concept_id)
        if concept is None:
            raise KeyError(concept_id)
        return concept

    def __iter__(self) -> Iterator[Concept]:
        return (msgspec.json.decode(raw, type=Concept) for raw in self.table.concepts)

    def _get(self, concept_id: str) -> Concept | None:
        ids = self.table.ids
        at = bisect_left(ids, concept_id)
        if at < len(ids) and ids[at] == concept_id:
            return msgspec.json.decode(self.table.concepts[at], type=Concept)
        return derived_concept(concept_id, self.get)

    def _ancestors(self, concept_id: str) -> tuple[str, ...]:
        """Every broader concept, the nearest first; a variant's own gene comes before its family."""
        found = [concept_id]
        for known in found:
            found.extend(parent for parent in self[known].parents if parent not in found)
        return tuple(narrowest_first(concept_id, found[1:]))

    def is_a(self, concept_id: str, broader_id: str) -> bool:
        return concept_id == broader_id or broader_id in self.ancestors(concept_id)

    def name_at(self, position: int) -> Name:
        guard, *readings = self.table.entries[position].split()
        return Name(self.table.keys[position], Guard(int(guard)), tuple(readings))

    def names_from(self, prefix: str) -> Iterator[Name]:
        """The names whose key starts with `prefix`, in alphabetical order."""
        keys = self.table.keys
        for position in range(bisect_left(keys, prefix), len(keys)):
            if not keys[position].startswith(prefix):
                return
            yield self.name_at(position)

    def _lookup(self, text: str) -> Name | None:
        key = name_key(text)
        name = next(self.names_from(key), None)
        return name if name and name.key == key else None

    def treatments(self, term: str) -> list[str]:
        return self.table.treatments.get(term, [])

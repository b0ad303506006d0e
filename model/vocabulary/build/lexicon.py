"""A vocabulary while it is being put together."""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple, Self

from msgspec import Struct

from trialsift.model.concepts import Concept, Kind, is_mesh_descriptor, split_term
from trialsift.model.text.folding import name_key
from trialsift.model.vocabulary.derived import derived_concept
from trialsift.model.vocabulary.table import Guard, Vocabulary

TERM = re.compile(
    r"(?:[CD]\d+|(?:(?!variant:)[A-Za-z]+|variant:[\w-]+):[\w.*-]+)(?:~(?:negative|low))?", re.ASCII
)


class Trust(IntEnum):
    """Where a name comes from. When concepts share a name, the lowest value is applied."""

    CURATED = 0
    COMPILED = 1  # already in the vocabulary that is being extended
    SYMBOL = 2  # a gene's approved symbol
    DESCRIPTOR = 3
    REWORDED = 4  # "lung tumour", made from "lung cancer"
    NAME = 5
    SYNONYM = 6
    ALIAS = 7
    HINT = 8  # too ambiguous to apply: only offered beside a better reading


class Reading(NamedTuple):
    trust: Trust
    term: str
    guard: Guard


class Entry(Struct):
    """A concept that can still change."""

    id: str
    name: str
    kind: Kind
    parents: list[str] = []
    synonyms: list[str] = []
    implies: list[str] = []
    mesh_trees: list[str] = []


class Lexicon:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.readings: defaultdict[str, list[Reading]] = defaultdict(list)
        self.treatments: defaultdict[str, list[str]] = defaultdict(list)
        self.prominent: list[str] = []
        self._merged_into: dict[str, str] = {}

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Self:
        lexicon = cls()
        for concept in vocabulary:
            lists = map(list, (concept.parents, concept.synonyms, concept.implies, concept.mesh_trees))
            lexicon.add(Entry(concept.id, concept.name, concept.kind, *lists))
        for key, guard, terms in vocabulary.names_from(""):
            # A newly approved symbol must be able to take its name from an obscure gene.
            obscure = terms[0].startswith("gene:") and terms[0] not in vocabulary.prominent
            trust = Trust.ALIAS if obscure and key != name_key(terms[0][len("gene:") :]) else Trust.COMPILED
            lexicon.readings[key] = [Reading(trust, term, guard) for term in terms]
        lexicon.treatments.update({term: list(drugs) for term, drugs in vocabulary.table.treatments.items()})
        lexicon.prominent = list(vocabulary.table.prominent)
        return lexicon

    def add(self, entry: Entry) -> Entry:
        """The entry with this id, which is `entry` unless there is one already."""
        return self.entries.setdefault(self.current(entry.id), entry)

    def add_key(self, key: str, reading: Reading) -> None:
        if len(key) > 1 and reading not in self.readings[key]:
            self.readings[key].append(reading)

    def current(self, term: str) -> str:
        """`term`, or what it has been merged into."""
        while term in self._merged_into:
            term = self._merged_into[term]
        return term

    def concept(self, concept_id: str) -> Concept | None:
        entry = self.entries.get(self.current(concept_id))
        if entry is None:
            return derived_concept(concept_id, self.concept)
        return Concept(entry.id, entry.name, entry.kind, tuple(entry.parents))

    def ancestors(self, concept_id: str) -> set[str]:
        found: set[str] = set()
        waiting = [concept_id]
        while waiting:
            concept = self.concept(waiting.pop())
            parents = set(map(self.current, concept.parents if concept else ())) - found
            found |= parents
            waiting += parents
        return found

    def ranked(self, key: str) -> list[Reading]:
        readings = sorted(self.readings.get(key, ()), key=lambda reading: reading.trust)
        merged = self._merged_into
        return [one._replace(term=self.current(one.term)) if one.term in merged else one for one in readings]

    def find(self, name: str, kind: Kind | None = None) -> Entry | None:
        """The likeliest concept of this name."""
        for reading in self.ranked(name_key(name)):
            entry = self.entries.get(reading.term)
            if entry and kind in (None, entry.kind) and reading.trust < Trust.HINT:
                return entry
        return None

    def titled(self, key: str) -> list[Entry]:
        """The concepts that have `key` as their own name, not as a synonym."""
        entries = (self.entries.get(reading.term) for reading in self.ranked(key))
        return [entry for entry in entries if entry and name_key(entry.name) == key]

    def merge(self, kept: Entry, entries: Iterable[Entry]) -> Entry:
        """Hands the names and the children of `entries` to `kept`."""
        for other in {entry.id: entry for entry in entries if entry is not kept}.values():
            self._merged_into[other.id] = kept.id
            kept.synonyms += [other.name, *other.synonyms]
            if is_mesh_descriptor(other.id):  # other programs may hold its id, so it stays, without names
                other.parents = [kept.id]
            else:
                del self.entries[other.id]
        return kept

    def resolve(self, reference: str, kind: Kind | None = None) -> str | None:
        """The term that an id, a term or a name stands for."""
        concept = self.concept(split_term(reference)[0]) if TERM.fullmatch(reference) else None
        if concept and kind in (None, concept.kind):
            return self.current(reference)
        entry = self.find(reference, kind)
        return entry.id if entry else None

    def promote(self, terms: Iterable[str]) -> None:
        self.prominent += (term for term in terms if split_term(term)[1] == "positive")


def best_known(entries: Iterable[Entry]) -> Entry:
    """The first MeSH descriptor, else the first supplementary record, else the first."""
    return min(entries, key=lambda entry: (not is_mesh_descriptor(entry.id), ":" in entry.id))


def own_id(kind: Kind, name: str) -> str:
    """The id of a concept that no publisher lists."""
    if kind in ("gene", "marker"):
        return f"{kind}:{re.sub(r'[^A-Za-z0-9]+', '-', name).strip('-')}"
    return f"{kind}:{'-'.join(name_key(name).split())}"

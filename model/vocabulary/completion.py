"""Names that begin with what has been typed so far, the most wanted first."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from msgspec import Struct

from trialsift.model.concepts import Concept, Kind, split_term
from trialsift.model.text.folding import name_key
from trialsift.model.vocabulary.table import Guard, Vocabulary

_SHORTEST_PREFIX = 2
_KEYS_SCANNED = 200
# A match ranks as if its concept stood this many places lower among the prominent ones.
_INNER_WORD_PENALTY = 150
_SYNONYM_PENALTY = 400
_LETTER_PENALTY = 10


class Completion(Struct, frozen=True):
    id: str
    name: str
    kind: Kind
    text: str  # the name to put in the search box: "Tagrisso", where `name` is "Osimertinib"


class _Candidate(NamedTuple):
    key: str
    rank: int
    completion: Completion


def complete(prefix: str, vocabulary: Vocabulary, size: int = 8) -> list[Completion]:
    """One completion for each disease, gene, variant, marker or drug with a name that starts so."""
    key = _key(prefix)
    found: dict[str, Completion] = {}
    if len(key) >= _SHORTEST_PREFIX:
        for completion in chain(_prominent(key, vocabulary), _others(key, vocabulary)):
            if len(found) >= size:
                break
            found.setdefault(completion.id, completion)
    return list(found.values())


def _key(text: str) -> str:
    return " ".join(name_key(text).split())


def _prominent(key: str, vocabulary: Vocabulary) -> Iterator[Completion]:
    index = _prominent_index(vocabulary)
    start, end = (bisect_left(index, bound, key=lambda one: one.key) for bound in (key, key + "~"))
    typed_in_full = vocabulary.lookup(key)
    exact = typed_in_full.readings[0] if typed_in_full else None
    ranked = sorted(
        index[start:end],
        key=lambda one: (one.completion.id != exact, one.rank + _LETTER_PENALTY * len(one.key)),
    )
    return (one.completion for one in ranked)


@lru_cache(maxsize=2)
def _prominent_index(vocabulary: Vocabulary) -> list[_Candidate]:
    index = []
    for rank, concept in enumerate(vocabulary[concept_id] for concept_id in vocabulary.table.prominent):
        if concept.kind != "term":
            own = _completion(concept, concept.name)
            first, *later = _from_each_word(_key(concept.name))
            index.append(_Candidate(first, rank, own))
            index += (_Candidate(key, rank + _INNER_WORD_PENALTY, own) for key in later)
            for name in concept.synonyms:
                index.append(_Candidate(_key(name), rank + _SYNONYM_PENALTY, _completion(concept, name)))
    return sorted(index, key=lambda one: one.key)


def _from_each_word(key: str) -> list[str]:
    words = key.split()
    return [" ".join(words[start:]) for start in range(len(words))] or [key]


def _others(key: str, vocabulary: Vocabulary) -> Iterator[Completion]:
    names = islice(vocabulary.names_from(key), _KEYS_SCANNED)
    for name in sorted(names, key=lambda name: len(name.key)):
        concept_id, polarity = split_term(name.readings[0])
        concept = vocabulary[concept_id]
        text = next((text for text in (concept.name, *concept.synonyms) if _key(text) == name.key), None)
        # Of the spellings that were generated, only those of a well-known concept are worth offering.
        is_spelling = name.guard is Guard.NONE and concept_id in vocabulary.prominent
        if concept.kind != "term" and polarity == "positive" and (text or is_spelling):
            yield _completion(concept, text or concept.name)


def _completion(concept: Concept, text: str) -> Completion:
    return Completion(concept.id, concept.name, concept.kind, text)

"""Offers a name for a word that is nearly one. Nothing is ever corrected unasked."""

from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from trialsift.model.folding import name_key
from trialsift.model.vocabulary import Vocabulary

_SHORTEST = 5
_LONG = 9


def suggest(word: str, vocabulary: Vocabulary) -> str | None:
    """The name, or word of a name, one slip away from `word`; two slips if it is long."""
    key = word.lower()
    # One digit makes another gene, variant or drug code, not a misspelling.
    if len(key) < _SHORTEST or not key.isalpha():
        return None
    words = _known_words(vocabulary).get(key[0], ())
    nearest = process.extractOne(key, words, scorer=OSA.distance, score_cutoff=1 + (len(key) >= _LONG))
    if (
        nearest is None
        or nearest[1] == 0
        or key.startswith(nearest[0])
        or next(vocabulary.names_from(f"{key} "), None)
    ):
        return None
    return nearest[0]


@lru_cache(maxsize=2)
def _known_words(vocabulary: Vocabulary) -> dict[str, list[str]]:
    concepts = map(vocabulary.__getitem__, vocabulary.table.prominent)
    names = " ".join(name for concept in concepts for name in (concept.name, *concept.synonyms[:6]))
    by_initial: dict[str, list[str]] = {}
    for word in dict.fromkeys(name_key(names).split()):
        if len(word) >= _SHORTEST and word.isalpha():
            by_initial.setdefault(word[0], []).append(word)
    return by_initial

"""Offers a name for a word that is nearly one. Nothing is ever corrected unasked."""

from collections import defaultdict
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from trialsift.model.text.folding import name_key
from trialsift.model.vocabulary.table import Vocabulary

_SHORTEST = 5
_SHORTEST_SYMBOL = 4
_LONG = 9
_NEIGHBOURHOOD = 30


def suggest(text: str, start: int, end: int, vocabulary: Vocabulary) -> str | None:
    """What the unknown word at `text[start:end]` may be a slip for."""
    word = text[start:end].lower()
    before = name_key(text[max(0, start - _NEIGHBOURHOOD) : start]).rpartition(" ")[2]
    after = name_key(text[end : end + _NEIGHBOURHOOD]).partition(" ")[0]
    names = _known_names(vocabulary)
    return names.swapped_symbol(word) or names.word_between(before, word, after) or names.word(word)


class _KnownNames:
    """The words and symbols of the best-known concepts."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.by_initial: dict[str, dict[str, None]] = defaultdict(dict)
        self.by_neighbours: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self.symbols: dict[str, str] = {}
        for concept in map(vocabulary.__getitem__, vocabulary.table.prominent):
            if concept.kind == "gene" and len(concept.name) >= _SHORTEST_SYMBOL:
                self.symbols[concept.name.lower()] = concept.name
            for name in (concept.name, *concept.synonyms[:6]):
                words = name_key(name).split()
                for word in words:
                    if len(word) >= _SHORTEST and word.isalpha():
                        self.by_initial[word[0]][word] = None
                for before, word, after in zip(words, words[1:], words[2:], strict=False):
                    self.by_neighbours[before, after][word] = None

    def swapped_symbol(self, word: str) -> str | None:
        """Only two letters swapped, as in BRAC1: any other slip in a symbol makes another gene."""
        pairs = (
            at for at in range(len(word) - 1) if word[at : at + 2].isalpha() and word[at] != word[at + 1]
        )
        swaps = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in pairs)
        return next((self.symbols[swap] for swap in swaps if swap in self.symbols), None)

    def word_between(self, before: str, word: str, after: str) -> str | None:
        """A short word has too many look-alikes, unless its neighbours place it: "small cel lung"."""
        return _nearest(word, self.by_neighbours.get((before, after), {})) if len(word) > 2 else None

    def word(self, word: str) -> str | None:
        nearest = _nearest(word, self.by_initial.get(word[0], {})) if len(word) >= _SHORTEST else None
        if nearest is None or word.startswith(nearest) or next(self.vocabulary.names_from(f"{word} "), None):
            return None
        return nearest


_known_names = lru_cache(maxsize=2)(_KnownNames)


def _nearest(word: str, known: dict[str, None]) -> str | None:
    """The word one slip away; two slips if it is long."""
    # One digit makes another gene, variant or drug code, not a misspelling.
    if not word.isalpha() or word in known:
        return None
    found = process.extractOne(word, list(known), scorer=OSA.distance, score_cutoff=1 + (len(word) >= _LONG))
    return found[0] if found else None

"""Counts in how many of the loaded trials each word stands."""

import gzip
from collections import Counter, defaultdict
from math import log

import msgspec
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from trialsift.expander.search import Searcher
from trialsift.indexer.generations.stored import read_stored
from trialsift.model.recommenders.rarity import FORMAT, StoredRarities, words_in
from trialsift.model.trial import Trial

_LEAST_TRIALS = 3
_MOST_SHARE = 0.2


def count_words(searcher: Searcher) -> bytes:
    generation = searcher.generation()
    total, counts = generation.info.count, Counter[str]()
    for stored in read_stored(searcher.engine, generation.index, total):
        trial = msgspec.json.decode(stored.data, type=Trial)
        parts = (trial.title, trial.official_title, trial.summary, trial.description, trial.inclusion)
        counts.update(set(words_in(" ".join((*parts, *trial.conditions, *trial.keywords)))))
    by_rarity = defaultdict(list)
    for word, count in sorted(counts.items()):
        if count >= _LEAST_TRIALS:
            is_common = count > _MOST_SHARE * total or word in ENGLISH_STOP_WORDS
            by_rarity[0.0 if is_common else round(1 + log(total / count), 1)].append(word)
    words = {rarity: " ".join(by_rarity[rarity]) for rarity in sorted(by_rarity)}
    return gzip.compress(msgspec.json.encode(StoredRarities(FORMAT, words)), mtime=0)

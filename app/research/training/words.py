"""Weighs each word of the trials by how rare it is, and by how often a trial that says it repeats it.

A word that trials are about, as "amyloid", is repeated. One that is merely rare, as "remarkable", is not.
"""

import gzip
from collections import Counter, defaultdict
from math import log, sqrt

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
    total, counts, repeated = generation.count, Counter[str](), Counter[str]()
    for stored in read_stored(searcher.engine, generation.index, total):
        trial = msgspec.json.decode(stored.data, type=Trial)
        parts = (trial.title, trial.official_title, trial.summary, trial.description, trial.inclusion)
        said = Counter(words_in(" ".join((*parts, *trial.conditions, *trial.keywords))))
        counts.update(said.keys())
        repeated.update(word for word, times in said.items() if times > 1)
    by_rarity = defaultdict(list)
    for word, count in sorted(counts.items()):
        if count >= _LEAST_TRIALS:
            is_common = count > _MOST_SHARE * total or word in ENGLISH_STOP_WORDS
            rarity = (1 + log(total / count)) * sqrt((repeated[word] + 0.5) / (count + 2))
            by_rarity[0.0 if is_common else round(rarity, 1)].append(word)
    words = {rarity: " ".join(by_rarity[rarity]) for rarity in sorted(by_rarity)}
    return gzip.compress(msgspec.json.encode(StoredRarities(FORMAT, words)), mtime=0)

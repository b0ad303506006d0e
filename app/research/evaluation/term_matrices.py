"""The loaded trials as a utility matrix, under two ways of extracting their MeSH descriptors.

paper    every name in the text counts, so "lung cancer" also gives Lung and Neoplasms
tagger   what a load stores: of names that overlap, only the longest counts
"""

from collections import Counter
from collections.abc import Iterator

import msgspec
import numpy as np

from trialsift.expander.search import Searcher
from trialsift.indexer.generations.documents import Terms
from trialsift.indexer.generations.stored import read_stored, read_terms
from trialsift.model.concepts import is_mesh_descriptor
from trialsift.model.recommenders import TermCounts
from trialsift.model.recommenders.matrices import Sparse, records_with
from trialsift.model.recommenders.utility import mesh_matrix, utility_matrix
from trialsift.model.tags.layout import Layout
from trialsift.model.text.folding import fold
from trialsift.model.text.names.scanning import automaton_scanner
from trialsift.model.trial import Trial
from trialsift.model.vocabulary.table import Guard

EXTRACTIONS = ("paper", "tagger")


def utility_matrix_of(searcher: Searcher, extraction: str, min_trials: int) -> Sparse:
    """Rows are in order of NCT id, so that a seed gives the same split of every load of the same trials."""
    index = searcher.generation().index
    trials = _every_name(searcher) if extraction == "paper" else read_terms(searcher.engine, index)
    counts = TermCounts()
    for terms in trials:
        counts.add(terms.mesh, terms.mesh_counts, [])
    matrix = mesh_matrix(counts)
    return utility_matrix(matrix[:, np.flatnonzero(records_with(matrix) >= min_trials)])


def _every_name(searcher: Searcher) -> Iterator[Terms]:
    generation = searcher.generation()
    names = [
        name
        for name in generation.vocabulary.names_from("")
        if name.guard == Guard.NONE and is_mesh_descriptor(name.readings[0])
    ]
    scan = automaton_scanner([name.key for name in names])
    for record in read_stored(searcher.engine, generation.index, generation.info.count):
        text = Layout(msgspec.json.decode(record.data, type=Trial)).text
        # Two names of one descriptor that end together, such as "tumor" and "benign tumor", count once.
        found = dict.fromkeys((end, names[at].readings[0]) for end, at in scan(fold(text)))
        counts = Counter(descriptor for _, descriptor in found)
        yield Terms(list(counts), list(counts.values()))

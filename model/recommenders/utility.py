"""From term counts to the paper's utility matrix."""

import numpy as np
from scipy.sparse import csr_array

from trialsift.model.recommenders.counts import TermCounts
from trialsift.model.recommenders.matrices import Sparse, records_with

# Rarer terms are left out of the matrix: too little is known of them.
MIN_TRIALS = 20


def mesh_matrix(counts: TermCounts) -> Sparse:
    parts = (np.array(counts.mesh_counts), np.array(counts.mesh), np.array(counts.mesh_ends))
    return csr_array(parts, shape=(len(counts), len(counts.columns)))


def subject_matrix(counts: TermCounts) -> Sparse:
    parts = (
        np.ones(len(counts.subjects), np.float32),
        np.array(counts.subjects),
        np.array(counts.subject_ends),
    )
    return csr_array(parts, shape=(len(counts), len(counts.columns)))


def utility_matrix(counts: Sparse) -> Sparse:
    """log10(1 + count in the record) * log10(records / records with the term)"""
    rarity = np.log10(counts.shape[0] / records_with(counts).clip(1), dtype=np.float32)
    utility = counts.copy()
    utility.data = np.log10(1 + counts.data) * rarity[counts.indices]
    utility.eliminate_zeros()
    return utility

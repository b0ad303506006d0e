"""The utility matrix: log10(1 + count in the record) * log10(records / records with the term)."""

import numpy as np
from scipy.sparse import csr_array

from trialsift.model.recommenders.counts import TermCounts
from trialsift.model.recommenders.predictor import Sparse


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


def records_with(matrix: Sparse) -> np.ndarray:
    """For each term, the number of records that have it."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def utility_matrix(counts: Sparse) -> Sparse:
    rarity = np.log10(counts.shape[0] / records_with(counts)[counts.indices])
    utility = counts.copy()
    utility.data = (np.log10(1 + counts.data) * rarity).astype(np.float32)
    utility.eliminate_zeros()
    return utility

"""The paper's split of the records, and two ways to hide part of one."""

from typing import NamedTuple

import numpy as np

from trialsift.model.errors import InputError
from trialsift.model.recommenders.matrices import Sparse, cell_rows, ranks_in_row, with_values

# With fewer, a record has no three hidden terms to find.
MIN_TERMS = 6


class Split(NamedTuple):
    training: Sparse
    development: Sparse
    test: Sparse


def split_records(utility: Sparse, seed: int = 0) -> Split:
    """At random, 8:1:1."""
    order = np.random.default_rng(seed).permutation(utility.shape[0])
    return Split(*(utility[rows] for rows in np.split(order, [len(order) * 8 // 10, len(order) * 9 // 10])))


def long_enough(records: Sparse) -> Sparse:
    kept = np.flatnonzero(np.diff(records.indptr) >= MIN_TERMS)
    if not len(kept):
        raise InputError("Too few trials share their terms to measure anything; load a few thousand first.")
    return records[kept]


def hide_half(records: Sparse, random: np.random.Generator) -> Sparse:
    """The paper's test: half of each record's terms stay visible."""
    order = ranks_in_row(records, random.random(records.nnz))
    return _only(records, order >= np.diff(records.indptr)[cell_rows(records)] // 2)


def hide_all_but_a_query(records: Sparse, random: np.random.Generator) -> Sparse:
    """Two or three terms stay visible. People type what matters, so the odds go by utility."""
    order = ranks_in_row(records, records.data / random.exponential(size=records.nnz))
    return _only(records, order < random.integers(2, 4, records.shape[0])[cell_rows(records)])


def _only(records: Sparse, kept: np.ndarray) -> Sparse:
    visible = with_values(records, records.data * kept)
    visible.eliminate_zeros()
    return visible

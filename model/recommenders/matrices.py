"""Operations on matrices with a row for each record and a column for each term."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

Dense: TypeAlias = NDArray[np.float32]
Positions: TypeAlias = NDArray[np.intp]
Sparse: TypeAlias = "csr_array[np.float32, tuple[int, int]]"

_TERMS_PER_BLOCK = 1024


def with_values(matrix: Sparse, values: ArrayLike) -> Sparse:
    """The same cells, holding other values."""
    return csr_array(
        (np.asarray(values, np.float32), matrix.indices, matrix.indptr), shape=matrix.shape, copy=True
    )


def presence(matrix: Sparse) -> Sparse:
    return with_values(matrix, np.ones_like(matrix.data))


def records_with(matrix: Sparse) -> Positions:
    """For each term, the number of records that have it."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def rows_of(matrix: Sparse) -> Iterator[tuple[Positions, Dense]]:
    """Each record's terms and their values."""
    for start, end in pairwise(matrix.indptr):
        yield matrix.indices[start:end].astype(np.intp), matrix.data[start:end]


def cell_rows(matrix: Sparse) -> Positions:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def ranks_in_row(matrix: Sparse, keys: NDArray[Any]) -> Positions:
    """For each cell, how many cells of its row come before it in order of falling `keys` (all above 0)."""
    rows = cell_rows(matrix)
    ranks = np.empty_like(rows)
    ranks[np.argsort(rows + 1 / (1 + keys.astype(float)), kind="stable")] = (
        np.arange(len(rows)) - matrix.indptr[rows]
    )
    return ranks


def gram(matrix: Sparse) -> Dense:
    """The dot product of every two terms, made in blocks because the sparse form would be twice as large."""
    by_term = matrix.T.tocsr()
    products = np.empty((matrix.shape[1], matrix.shape[1]), np.float32)
    for start in range(0, len(products), _TERMS_PER_BLOCK):
        block = slice(start, start + _TERMS_PER_BLOCK)
        (by_term[block] @ matrix).toarray(out=products[block])
    return products


def cosines(matrix: Sparse) -> Dense:
    """The cosine of every two terms; 0 for a term that no record has."""
    products = gram(matrix)
    lengths = np.sqrt(products.diagonal()).clip(1e-12)
    products /= lengths
    products /= lengths[:, None]
    return products


def highest(values: NDArray[Any], count: int) -> Positions:
    """Where the `count` highest values of the last axis are, in no order."""
    count = min(count, values.shape[-1])
    return np.argpartition(-values, count - 1)[..., :count]

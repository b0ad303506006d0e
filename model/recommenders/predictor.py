"""The interface that every model of the utility matrix has."""

from typing import Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Dense: TypeAlias = NDArray[np.float32]
Sparse: TypeAlias = "csr_array[np.float32, tuple[int, int]]"


class Predictor(Protocol):
    """Matrices have a row for each record and a column for each term."""

    def fit(self, utility: Sparse) -> Self: ...

    def predict(self, visible: Sparse) -> Dense:
        """A score for every term of each record, from the utilities that the record shows."""

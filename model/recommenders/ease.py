"""Ridge regression of each term on all others, in closed form (Steck's EASE, with dropout)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import inv

from trialsift.model.recommenders.predictor import Dense, Sparse


@dataclass
class Ease:
    ridge: float = 50.0
    # Hiding each input with probability p adds p / (1 - p) of the Gram matrix's diagonal to it.
    dropout: float = 0.5

    def fit(self, utility: Sparse) -> Self:
        gram = (utility.T @ utility).toarray()
        np.fill_diagonal(gram, gram.diagonal() / (1 - self.dropout) + self.ridge)
        self.weights: Dense = np.ascontiguousarray(inv(gram, overwrite_a=True, assume_a="pos"))
        self.weights /= -self.weights.diagonal() * (1 - self.dropout)
        np.fill_diagonal(self.weights, 0)
        return self

    def predict(self, visible: Sparse) -> Dense:
        return visible @ self.weights

"""A linear recommender, which guesses best from the two or three terms of a query."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import inv

from trialsift.model.recommenders.matrices import Dense, Sparse, gram


@dataclass
class Ease:
    """Ridge regression of each term on all others, in closed form (Steck's EASE, with dropout)."""

    ridge: float = 50.0
    # Hiding each input with probability p adds p / (1 - p) of the Gram matrix's diagonal to it.
    dropout: float = 0.5

    def fit(self, utility: Sparse) -> Self:
        products = gram(utility)
        np.fill_diagonal(products, products.diagonal() / (1 - self.dropout) + self.ridge)
        self.weights: Dense = np.ascontiguousarray(inv(products, overwrite_a=True), np.float32)
        self.weights /= -self.weights.diagonal() * (1 - self.dropout)
        np.fill_diagonal(self.weights, 0)
        return self

    def predict(self, visible: Sparse) -> Dense:
        scores: Dense = visible @ self.weights + visible
        return scores

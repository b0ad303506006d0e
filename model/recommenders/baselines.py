"""Simple models, against which the others are measured."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import inv

from trialsift.model.recommenders.matrices import Dense, Sparse, cosines, gram, presence


class Echo:
    """Returns its input, and so recommends nothing."""

    def fit(self, utility: Sparse) -> Self:
        return self

    def predict(self, visible: Sparse) -> Dense:
        return visible.toarray()


class MostCommon:
    """Scores each term by the share of records that have it."""

    def fit(self, utility: Sparse) -> Self:
        self.shares: Dense = presence(utility).mean(axis=0).astype(np.float32)
        return self

    def predict(self, visible: Sparse) -> Dense:
        return np.tile(self.shares, (visible.shape[0], 1))


class CosineNeighbours:
    """Scores each term by its mean cosine with the visible terms, weighted by their utilities."""

    def fit(self, utility: Sparse) -> Self:
        self.cosines = cosines(utility)
        np.fill_diagonal(self.cosines, 0)
        return self

    def predict(self, visible: Sparse) -> Dense:
        scores: Dense = visible @ self.cosines / visible.sum(axis=1).clip(1e-12)[:, None]
        return scores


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

"""Simple recommenders that no load may choose, against which the others are measured."""

from typing import Self

import numpy as np

from trialsift.model.recommenders.matrices import Dense, Sparse, cosines, presence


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

"""The model of Xiao Zhou's "Collaborative Filtering on Keywords Recommendation for Clinical Trial Records".

    R_hat = ReLU((W ⊙ Θ) R + b)        W[i,f] = exp(τ (1 - cos(R_i, R_f))^k)
    loss = ½ Σ (R_hat - R)² + ½ λ Σ Θ²

The paper's R has a column for each record. Ours has a row, so `theta` is the transpose of its Θ.
"""

import logging
from dataclasses import dataclass
from typing import Self

import numpy as np

from trialsift.model.recommenders.matrices import Dense, Sparse, cosines, records_with

log = logging.getLogger(__name__)


@dataclass
class PaperModel:
    tau: float = 1.0
    k: float = 1.0
    # The error is a sum over records, so λ must grow with them. It was tuned to 1,000 on 48,204.
    penalty_per_record: float = 1000 / 48_204
    epochs: int = 5
    batch_size: int = 256
    seed: int = 0

    def fit(self, utility: Sparse) -> Self:
        self.start(utility)
        records = utility.shape[0]
        # Descent is stable with steps below two over the loss's greatest curvature.
        curvature = (
            1 + _greatest_variance(utility)
        ) * self.neighbour_weights.max() ** 2 + self.penalty_per_record
        random = np.random.default_rng(self.seed)
        for epoch in range(1, self.epochs + 1):
            batches = np.array_split(random.permutation(records), max(1, records // self.batch_size))
            error = sum(
                self.descend(utility[rows], len(rows) / records, 1 / curvature / len(rows))
                for rows in batches
            )
            self.losses.append(error + self.penalty_loss())
            log.info("Epoch %d of %d: loss %.1f", epoch, self.epochs, self.losses[-1])
        return self

    def start(self, utility: Sparse) -> None:
        self.neighbour_weights: Dense = np.exp(self.tau * (1 - cosines(utility)).clip(0) ** self.k)
        self.theta = np.zeros_like(self.neighbour_weights)
        self.bias = np.zeros(utility.shape[1], np.float32)
        self.penalty = self.penalty_per_record * utility.shape[0]  # λ
        self.losses: list[float] = []

    def predict(self, visible: Sparse) -> Dense:
        return self._activation(visible).clip(0)

    def descend(self, batch: Sparse, share: float, step: float) -> float:
        """Moves against the gradient of a batch's error and its `share` of the penalty. Returns the error."""
        activation = self._activation(batch)
        error = activation.clip(0) - batch.toarray()
        # ReLU's slope at 0 is taken as 1, or descent would never leave Θ = 0.
        change = error * (activation >= 0) * np.float32(step)
        shown = np.flatnonzero(records_with(batch))
        self.theta *= np.float32(1 - step * share * self.penalty)
        self.theta[shown] -= (batch[:, shown].T.tocsr() @ change) * self.neighbour_weights[shown]
        self.bias -= change.sum(axis=0)
        return float(np.vdot(error, error)) / 2

    def penalty_loss(self) -> float:
        return self.penalty * float(np.vdot(self.theta, self.theta)) / 2

    def _activation(self, records: Sparse) -> Dense:
        shown = np.flatnonzero(records_with(records))
        activation: Dense = (
            records[:, shown] @ (self.neighbour_weights[shown] * self.theta[shown]) + self.bias
        )
        return activation


def _greatest_variance(utility: Sparse) -> float:
    """The largest eigenvalue of R Rᵀ / records, by power iteration."""
    direction = np.ones(utility.shape[1], np.float32)
    for _ in range(20):
        direction = utility.T @ (utility @ (direction / max(float(np.linalg.norm(direction)), 1e-12)))
    return float(np.linalg.norm(direction)) / utility.shape[0]

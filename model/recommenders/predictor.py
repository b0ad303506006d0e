"""The interface that every model of the utility matrix has."""

from typing import Protocol, Self

from trialsift.model.recommenders.matrices import Dense, Sparse


class Predictor(Protocol):
    def fit(self, utility: Sparse) -> Self: ...

    def predict(self, visible: Sparse) -> Dense:
        """Every utility of each record, from those that it shows."""

"""The default model: the nearest records propose terms, and a small network weighs the evidence for each.

The network reads only shares, similarities and utilities, never a term's identity. So it is trained once
(`trialsift evaluate train-blend`) and shipped, and fitting to a load is just indexing and counting.
"""

from importlib.resources import files
from typing import Self

import msgspec
import numpy as np
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from trialsift.model.errors import InputError
from trialsift.model.recommenders.features import Evidence, third_highest
from trialsift.model.recommenders.matrices import Dense, Sparse, rows_of

FORMAT = 1
PACKAGED_NETWORK = files("trialsift.model") / "data" / "blend.json"

# What a term is worth if it is absent, present, or among the three highest hidden. The middle value
# trades hidden P@3 against hidden top-3.
WORTH = (0.0, 0.25, 1.0)


class Network(msgspec.Struct):
    """A perceptron with ReLU between its layers, and an output for each outcome of `WORTH`."""

    weights: list[list[list[float]]]
    biases: list[list[float]]
    format: int = FORMAT


class Blend:
    def __init__(self, network: Network | None = None) -> None:
        network = network or msgspec.json.decode(PACKAGED_NETWORK.read_bytes(), type=Network)
        if network.format != FORMAT:
            raise InputError(
                f"The blend's network has format {network.format}, not {FORMAT}; train it again."
            )
        self.layers = [
            (np.array(weights, np.float32), np.array(biases, np.float32))
            for weights, biases in zip(network.weights, network.biases, strict=True)
        ]

    def fit(self, utility: Sparse) -> Self:
        self.evidence = Evidence(utility)
        return self

    def predict(self, visible: Sparse) -> Dense:
        predicted = visible.toarray()
        with threadpool_limits(1):  # the matrices are so small that threads would only wait for one another
            for row, (terms, values) in zip(predicted, rows_of(visible), strict=True):
                candidates, features = self.evidence.gather(terms, values)
                if len(candidates):
                    # A top hidden term is about as high as a top visible one.
                    row[candidates] = self._outcomes(features) @ WORTH * third_highest(values)
        return predicted

    def _outcomes(self, features: Dense) -> Dense:
        *hidden, (last_weights, last_biases) = self.layers
        for weights, biases in hidden:
            features = np.maximum(features @ weights + biases, 0)
        chances: Dense = softmax(features @ last_weights + last_biases, axis=1)
        return chances

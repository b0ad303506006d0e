"""Trains the network that the default recommender ships with."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from trialsift.model.recommenders.blend import WORTH, Network
from trialsift.model.recommenders.features import Evidence
from trialsift.model.recommenders.matrices import Dense, Positions, Sparse, highest, rows_of
from trialsift.research.evaluation.hiding import hide_all_but_a_query, hide_half, long_enough
from trialsift.research.evaluation.term_metrics import TOP

_LAYERS = (64, 32)
_BATCH_SIZE = 1024
_ROUNDS = 200
_ROUNDS_PER_EPOCH = 20
_DECIMALS = 4
# One fold of the records for each way to hide, judged on the evidence of all other records.
_FOLDS = 8
_HIDINGS = (hide_half, hide_half, hide_all_but_a_query, hide_half)


def train_network(trainings: Sequence[Sparse], seed: int = 0) -> Network:
    """Learns from the training split of each matrix, so development and test records stay unseen."""
    random = np.random.default_rng(seed)
    examples = [example for training in trainings for example in _examples(training, random)]
    features, outcomes = (np.concatenate(part) for part in zip(*examples, strict=True))
    scaler = StandardScaler(copy=False)
    features = scaler.fit_transform(features)

    weights, biases = _descend(features, outcomes, random)
    # Folding the scaling into the first layer leaves a plain perceptron.
    weights[0] = weights[0] / scaler.scale_[:, None]
    biases[0] = biases[0] - scaler.mean_ @ weights[0]
    return Network(weights=_rounded(weights), biases=_rounded(biases))


def _rounded(layers: list[Dense]) -> list[Any]:
    return [layer.astype(float).round(_DECIMALS).tolist() for layer in layers]


def _examples(training: Sparse, random: np.random.Generator) -> Iterator[tuple[Dense, Positions]]:
    """For each hidden record, its candidates' features and their outcomes as positions in `WORTH`."""
    folds = np.arange(training.shape[0]) % _FOLDS
    for fold, hide in enumerate(_HIDINGS):
        evidence = Evidence(training[np.flatnonzero(folds != fold)])
        whole = long_enough(training[np.flatnonzero(folds == fold)])
        visible = hide(whole, random)
        for shown, (hidden, values) in zip(rows_of(visible), rows_of(whole - visible), strict=True):
            candidates, features = evidence.gather(*shown)
            if len(candidates):
                is_top = np.isin(candidates, hidden[highest(values, TOP)])
                yield features, np.isin(candidates, hidden).astype(np.intp) + is_top


def _descend(
    features: Dense, outcomes: Positions, random: np.random.Generator
) -> tuple[list[Dense], list[Dense]]:
    """The mean of the weights over the last rounds, which is steadier than where the descent ends."""
    batch_size = min(_BATCH_SIZE, len(features))
    classifier = MLPClassifier(
        _LAYERS, alpha=0.01, batch_size=batch_size, learning_rate_init=0.003, random_state=0
    )
    trail = []
    for _ in range(_ROUNDS):
        drawn = random.integers(len(features), size=max(batch_size, len(features) // _ROUNDS_PER_EPOCH))
        classifier.partial_fit(features[drawn], outcomes[drawn], classes=range(len(WORTH)))
        trail.append([layer.copy() for layer in (*classifier.coefs_, *classifier.intercepts_)])
    means = [np.mean(layer, axis=0) for layer in zip(*trail[-_ROUNDS // 4 :], strict=True)]
    return means[: len(means) // 2], means[len(means) // 2 :]

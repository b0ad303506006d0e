"""Fits the ranking weights: of two trials for one topic, the better judged should score higher.

loss = mean over topics of the pairs' logistic loss  +  PULL * |weights - priors|²
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from trialsift.training.examples import FEATURES, UNJUDGED, Topic
from trialsift.training.priors import PRIOR_WEIGHTS

Vector = NDArray[np.float64]

FOLDS = 5
PULL = 0.004
# Scores are this many times the log-odds of a pair.
_TEMPERATURE = 2.0
# An unjudged trial is only probably irrelevant.
_UNJUDGED_WEIGHT = 0.1
# What is right on its face keeps this share of its prior, whatever a few dozen topics say.
_FLOOR, _CONFLICT_FLOOR = 0.4, 0.8


def fit(topics: list[Topic], pull: float = PULL) -> dict[str, float]:
    priors = np.array(list(PRIOR_WEIGHTS.values()))
    pairs = [(topic.values, *_pairs(topic)) for topic in topics]
    pairs = [pair for pair in pairs if len(pair[1])]

    def loss_and_gradient(weights: Vector) -> tuple[float, Vector]:
        loss, gradient = pull * float(np.sum((weights - priors) ** 2)), 2 * pull * (weights - priors)
        for values, better, worse, share in pairs:
            scores = values @ weights / _TEMPERATURE
            margins = scores[better] - scores[worse]
            loss += float(share @ np.logaddexp(0, -margins)) / len(pairs)
            push = share * expit(-margins)
            by_trial = np.bincount(worse, push, len(scores)) - np.bincount(better, push, len(scores))
            gradient += by_trial @ values / _TEMPERATURE / len(pairs)
        return loss, gradient

    floors = [
        prior * (_CONFLICT_FLOOR if name.startswith("conflict.") else _FLOOR)
        for name, prior in PRIOR_WEIGHTS.items()
    ]
    best = minimize(
        loss_and_gradient, priors, jac=True, method="L-BFGS-B", bounds=[(floor, None) for floor in floors]
    )
    return {name: round(float(weight), 3) for name, weight in zip(FEATURES, best.x, strict=True)}


def held_out_weights(topics: list[Topic], pull: float = PULL) -> list[dict[str, float]]:
    """For each topic, weights fitted to the folds that it is not in."""
    folds = [fit([t for at, t in enumerate(topics) if at % FOLDS != fold], pull) for fold in range(FOLDS)]
    return [folds[at % FOLDS] for at in range(len(topics))]


def _pairs(topic: Topic) -> tuple[NDArray[np.intp], NDArray[np.intp], Vector]:
    gains = np.maximum(topic.grades, 0)
    better, worse = np.nonzero(gains[:, None] > gains)
    share = (gains[better] - gains[worse]) * np.where(topic.grades[worse] == UNJUDGED, _UNJUDGED_WEIGHT, 1.0)
    return better, worse, share / max(share.sum(), 1e-9)

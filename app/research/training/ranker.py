"""Fits the ranking weights: of two trials for one topic, the better judged should score higher.

loss = sum over topics of the pairs' logistic loss  +  PULL * |weights - priors|²

As in LambdaRank, a judged pair counts by what swapping it would change in the discounted gain.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import threadpool_limits

from trialsift.research.training.examples import FEATURES, UNJUDGED, Topic
from trialsift.research.training.priors import PRIOR_WEIGHTS, floors

Vector = NDArray[np.float64]

FOLDS = 5
PULL = 0.08
_ROUNDS = 3
# Scores are this many times the log-odds of a pair.
_TEMPERATURE = 2.0
# The share of a topic's loss that comes from unjudged trials, which are only probably irrelevant.
# A note has many more relevant trials than were judged.
_UNJUDGED_SHARE, _UNJUDGED_SHARE_OF_NOTES = 0.45, 0.15


class Pairs(NamedTuple):
    values: Vector
    better: NDArray[np.intp]
    worse: NDArray[np.intp]
    share: Vector


def fit(topics: list[Topic], pull: float = PULL) -> dict[str, float]:
    """The topics share one profile."""
    if not topics:
        return PRIOR_WEIGHTS
    priors = np.array(list(PRIOR_WEIGHTS.values()))
    bounds = [(floor, None) for floor in floors(topics[0].profile)]
    weights = priors
    for _ in range(_ROUNDS):
        pairs = [_pairs(topic, weights) for topic in topics]
        with threadpool_limits(1):  # the matrices are so small that threads would only wait for one another
            weights = minimize(
                _loss, weights, (pairs, priors, pull / len(topics)), "L-BFGS-B", jac=True, bounds=bounds
            ).x
    return {name: round(float(weight), 3) for name, weight in zip(FEATURES, weights, strict=True)}


def held_out_weights(topics: list[Topic], pull: float = PULL) -> list[dict[str, float]]:
    """For each topic, weights fitted to the folds that it is not in."""
    folds = [fit([t for at, t in enumerate(topics) if at % FOLDS != fold], pull) for fold in range(FOLDS)]
    return [folds[at % FOLDS] for at in range(len(topics))]


def _loss(weights: Vector, topics: list[Pairs], priors: Vector, pull: float) -> tuple[float, Vector]:
    """With its gradient."""
    loss, gradient = pull * float(np.sum((weights - priors) ** 2)), 2 * pull * (weights - priors)
    for values, better, worse, share in topics:
        scores = values @ weights / _TEMPERATURE
        margins = scores[better] - scores[worse]
        loss += float(share @ np.logaddexp(0, -margins)) / len(topics)
        push = share * expit(-margins)
        by_trial = np.bincount(worse, push, len(scores)) - np.bincount(better, push, len(scores))
        gradient += by_trial @ values / _TEMPERATURE / len(topics)
    return loss, gradient


def _pairs(topic: Topic, weights: Vector) -> Pairs:
    gains, is_judged = np.maximum(topic.grades, 0), topic.grades != UNJUDGED
    ranks = np.argsort(np.argsort(np.where(is_judged, -(topic.values @ weights), np.inf), kind="stable"))
    discounts = 1 / np.log2(ranks + 2)
    better, worse = np.nonzero(gains[:, None] > gains)
    gap = gains[better] - gains[worse]
    judged = gap * np.abs(discounts[better] - discounts[worse]) * is_judged[worse]
    unjudged = gap * ~is_judged[worse]
    part = _UNJUDGED_SHARE_OF_NOTES if topic.profile.endswith("note") else _UNJUDGED_SHARE
    share = (1 - part) * judged / (judged.sum() or 1) + part * unjudged / (unjudged.sum() or 1)
    return Pairs(topic.values, better, worse, share)

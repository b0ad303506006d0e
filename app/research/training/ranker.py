"""Fits the ranking weights: of two trials for one topic, the better judged should score higher.

loss = sum over topics of the pairs' logistic loss  +  PULL * |weights - priors|²

As in LambdaRank, a judged pair counts by what swapping it would change in the discounted gain. The engine's
weights are fitted first, to bring good trials into the window, and then the second pass's, to order it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import threadpool_limits

from trialsift.expander.ranking.second_pass import SECOND_FEATURES, WINDOW
from trialsift.research.training.examples import FEATURES, UNJUDGED, Topic
from trialsift.research.training.priors import PRIOR_WEIGHTS, floors

Vector = NDArray[np.float64]
Rows = NDArray[np.intp]

FOLDS = 5
_ROUNDS = 2
_MOST_STEPS = 40
# Of each topic's judged pairs, and of its others, a sample of this size stands for all.
_MOST_PAIRS = 3_000
_IS_SECOND = np.isin(FEATURES, SECOND_FEATURES)


class Stage(NamedTuple):
    # Which weights it fits.
    free: NDArray[np.bool_]
    pull: float
    # Scores are this many times the log-odds of a pair.
    temperature: float
    # The share of a topic's loss that comes from unjudged trials, which are only probably irrelevant.
    unjudged_share: float


FIRST = Stage(~_IS_SECOND, 0.03, 3.0, 0.6)
SECOND = Stage(_IS_SECOND, 0.03, 3.0, 0.1)
# Outside oncology the engine's score rests on words, and says less of who can enter.
GENERAL_SECOND = Stage(_IS_SECOND, 0.006, 7.0, 0.05)


class _Pairs(NamedTuple):
    better: Rows
    worse: Rows
    share: Vector


def fit(topics: list[Topic]) -> dict[str, float]:
    """The topics share one profile."""
    if not topics:
        return PRIOR_WEIGHTS
    priors, least = np.array(list(PRIOR_WEIGHTS.values())), np.array(floors(topics[0].profile))
    with threadpool_limits(1):  # the matrices are so small that threads would only wait for one another
        every = [(topic.values, topic.grades) for topic in topics]
        first = _fit_stage(FIRST, every, priors * FIRST.free, least)
        windows = [_window(topic, first) for topic in topics]
        second = SECOND if topics[0].profile.startswith("cancer") else GENERAL_SECOND
        weights = _fit_stage(second, windows, first + priors * second.free, least)
    return {name: round(float(weight), 3) for name, weight in zip(FEATURES, weights, strict=True)}


def held_out_weights(topics: list[Topic]) -> list[dict[str, float]]:
    """For each topic, weights fitted to the folds that it is not in."""
    folds = [fit([t for at, t in enumerate(topics) if at % FOLDS != fold]) for fold in range(FOLDS)]
    return [folds[at % FOLDS] for at in range(len(topics))]


def _window(topic: Topic, weights: Vector) -> tuple[Vector, NDArray[np.int64]]:
    rows = np.argsort(-topic.values[: topic.checked] @ weights, kind="stable")[:WINDOW]
    return topic.values[rows], topic.grades[rows]


def _fit_stage(
    stage: Stage, topics: list[tuple[Vector, NDArray[np.int64]]], start: Vector, least: Vector
) -> Vector:
    values = np.concatenate([own for own, _ in topics])
    offsets = np.cumsum([0, *(len(grades) for _, grades in topics)])
    free, fixed = values[:, stage.free], values[:, ~stage.free] @ start[~stage.free]
    priors, weights, pull = start[stage.free], start.copy(), stage.pull / len(topics)

    def loss(tried: Vector, pairs: _Pairs) -> tuple[float, Vector]:
        """With its gradient."""
        scores = (fixed + free @ tried) / stage.temperature
        margins = scores[pairs.better] - scores[pairs.worse]
        wrong = expit(-margins)
        push = pairs.share * wrong
        by_trial = np.bincount(pairs.worse, push, len(scores)) - np.bincount(pairs.better, push, len(scores))
        total = pull * np.sum((tried - priors) ** 2) - pairs.share @ np.log((1 - wrong).clip(1e-12))
        return float(total), 2 * pull * (tried - priors) + by_trial @ free / stage.temperature

    for _ in range(_ROUNDS):
        each = [_pairs(grades, own @ weights, stage.unjudged_share) for own, grades in topics]
        pairs = _Pairs(
            np.concatenate([one.better + at for one, at in zip(each, offsets, strict=False)]),
            np.concatenate([one.worse + at for one, at in zip(each, offsets, strict=False)]),
            np.concatenate([one.share for one in each]) / len(topics),
        )
        bounds = [(floor, None) for floor in least[stage.free]]
        weights[stage.free] = minimize(
            loss,
            weights[stage.free],
            (pairs,),
            "L-BFGS-B",
            jac=True,
            bounds=bounds,
            options={"maxiter": _MOST_STEPS},
        ).x
    return weights


def _pairs(grades: NDArray[np.int64], scores: Vector, unjudged_share: float) -> _Pairs:
    gains, is_judged = np.maximum(grades, 0), grades != UNJUDGED
    ranks = np.argsort(np.argsort(np.where(is_judged, -scores, np.inf), kind="stable"))
    discounts = 1 / np.log2(ranks + 2)
    relevant = np.flatnonzero(gains)
    better, worse = np.nonzero(gains[relevant, None] > gains)
    random = np.random.default_rng(0)
    kinds = (np.flatnonzero(is_judged[worse] == kind) for kind in (True, False))
    kept = np.concatenate([random.choice(rows, min(len(rows), _MOST_PAIRS), replace=False) for rows in kinds])
    better, worse = relevant[better[kept]], worse[kept]
    judged = (gains[better] - gains[worse]) * np.abs(discounts[better] - discounts[worse]) * is_judged[worse]
    unjudged = ~is_judged[worse]
    share = (1 - unjudged_share) * judged / (judged.sum() or 1) + unjudged_share * unjudged / (
        unjudged.sum() or 1
    )
    return _Pairs(better, worse, share)

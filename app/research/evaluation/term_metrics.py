"""How well a model restores records: the paper's four metrics, and two on the hidden terms alone."""

from typing import NamedTuple

import numpy as np

from trialsift.model.recommenders.matrices import Dense, Positions, Sparse, highest
from trialsift.model.recommenders.predictor import Predictor

TOP = 3
_RECORDS_PER_BATCH = 1000


class Scores(NamedTuple):
    # The squared error over all cells, and over the number of non-zero cells.
    mse: float
    mser: float
    # Of the record's 3 highest terms, and of 3 terms drawn at random, the share among the best 3 predicted.
    aptk: float
    aprk: float
    # Of the 3 best recommendations, the share that the record has.
    hidden_precision: float
    # Of the 3 highest hidden terms, the share among the 3 best recommendations.
    hidden_top: float


def score_predictions(predictor: Predictor, whole: Sparse, visible: Sparse, seed: int = 0) -> Scores:
    random = np.random.default_rng(seed)
    records, terms = whole.shape
    totals = np.zeros(5)
    for start in range(0, records, _RECORDS_PER_BATCH):
        rows = slice(start, start + _RECORDS_PER_BATCH)
        shown = visible[rows]
        totals += _totals(predictor.predict(shown), whole[rows].toarray(), shown.toarray() > 0, random)
    error, *found = totals.tolist()
    return Scores(error / (records * terms), error / whole.nnz, *(count / (TOP * records) for count in found))


def _totals(predicted: Dense, whole: Dense, shown: np.ndarray, random: np.random.Generator) -> list[float]:
    # Ties fall at random, or a model that scores nothing would gain from the order of the columns.
    shuffled = random.permutation(whole.shape[1])
    predicted, whole, shown = predicted[:, shuffled], whole[:, shuffled], shown[:, shuffled]
    best = highest(predicted, TOP)
    recommended = highest(np.where(shown, -np.inf, predicted), TOP)
    hidden = whole * ~shown
    drawn = np.array([random.choice(whole.shape[1], TOP, replace=False) for _ in whole])
    return [
        float(np.square(predicted - whole).sum(dtype=float)),
        _overlap(best, highest(whole, TOP)),
        _overlap(best, drawn),
        int(np.count_nonzero(np.take_along_axis(hidden, recommended, axis=1))),
        _overlap(recommended, highest(hidden, TOP)),
    ]


def _overlap(some: Positions, others: Positions) -> int:
    return int((some[:, :, None] == others[:, None, :]).sum())

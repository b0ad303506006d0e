"""Sets the recommenders and the baselines side by side, and tunes the paper's model."""

import time
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from trialsift.model.recommenders import RECOMMENDER_NAMES
from trialsift.model.recommenders.catalog import predictor_named
from trialsift.model.recommenders.paper import PaperModel
from trialsift.model.recommenders.predictor import Predictor
from trialsift.research.evaluation.hiding import Split, hide_all_but_a_query, hide_half, long_enough
from trialsift.research.evaluation.term_metrics import Scores, score_predictions
from trialsift.research.evaluation.yardsticks import CosineNeighbours, Echo, MostCommon

_YARDSTICKS: dict[str, type[Predictor]] = {"echo": Echo, "common": MostCommon, "cosine": CosineNeighbours}
MODEL_NAMES = (*_YARDSTICKS, *reversed(RECOMMENDER_NAMES))

_TAUS, _KS, _PENALTIES = (-2.0, -0.5, 1.0), (1.0, 8.0), (10.0, 100.0, 1000.0)


class Measured(NamedTuple):
    name: str
    half_hidden: Scores
    short_query: Scores
    fit_seconds: float
    # For each epoch, if the model is trained by descent.
    losses: list[float]


def measure_models(split: Split, names: Sequence[str]) -> Iterator[Measured]:
    """Fits each model to the training records, and hides the same terms of the test records from all."""
    whole, random = long_enough(split.test), np.random.default_rng(0)
    halves, queries = hide_half(whole, random), hide_all_but_a_query(whole, random)
    for name in names:
        model = _YARDSTICKS[name]() if name in _YARDSTICKS else predictor_named(name)
        started = time.perf_counter()
        model.fit(split.training)
        seconds = time.perf_counter() - started
        losses = model.losses if isinstance(model, PaperModel) else []
        scores = score_predictions(model, whole, halves), score_predictions(model, whole, queries)
        yield Measured(name, *scores, seconds, losses)


def tune_paper_model(split: Split) -> Iterator[tuple[float, float, float, Scores]]:
    """τ, k, λ and the development records' scores, over a grid."""
    whole = long_enough(split.development)
    visible = hide_half(whole, np.random.default_rng(0))
    for tau, k, penalty in product(_TAUS, _KS, _PENALTIES):
        model = PaperModel(tau=tau, k=k, penalty_per_record=penalty / split.training.shape[0])
        yield tau, k, penalty, score_predictions(model.fit(split.training), whole, visible)

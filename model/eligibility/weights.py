"""The weights of the reader's two logistic models, which `benchmarks/fit_reading.py` fits."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import repeat
from math import exp
from typing import Literal

import msgspec
from msgspec import Struct

PACKAGED_WEIGHTS = files("trialsift.model") / "data" / "reading.json"
# Every example has this feature.
BIAS = ""


class Weights(Struct):
    format: Literal[1]
    # For each sort of patient, the weights of a trial's being for that sort alone.
    population: dict[str, dict[str, float]]
    # Those of a failure's being right.
    trust: dict[str, float]


@cache
def shipped_weights() -> Weights:
    return msgspec.json.decode(PACKAGED_WEIGHTS.read_bytes(), type=Weights)


def log_odds(weights: dict[str, float], features: Iterable[str]) -> float:
    return sum(map(weights.get, features, repeat(0.0)))


def probability(weights: dict[str, float], features: Iterable[str]) -> float:
    return 1 / (1 + exp(-round(weights[BIAS] + log_odds(weights, features), 6)))

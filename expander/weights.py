"""The learned weight of each ranking feature. `trialsift train ranking` writes them."""

from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec

from trialsift.expander.expansion import Arm
from trialsift.model.query import Query

FORMAT = 1
PACKAGED_WEIGHTS = files("trialsift.expander") / "data" / "ranking.json"

Profile = Literal["query", "note"]


class Weights(dict[str, float]):
    def total(self, *features: str) -> float:
        """Never zero, so that it can divide."""
        return sum(self[feature] for feature in features) or 1e-9


class StoredWeights(msgspec.Struct):
    format: Literal[1]
    profiles: dict[Profile, dict[str, float]]


def profile_of(query: Query) -> Profile:
    return "note" if query.is_note else "query"


@cache
def shipped_weights(profile: Profile = "query") -> dict[str, float]:
    """Both profiles have the same features."""
    return msgspec.json.decode(PACKAGED_WEIGHTS.read_bytes(), type=StoredWeights).profiles[profile]


def weights_for(query: Query, arm: Arm) -> Weights:
    return Weights(shipped_weights(profile_of(query)) | arm.weights)

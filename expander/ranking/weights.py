"""The learned weight of each ranking feature. `trialsift train ranking` writes them."""

from functools import cache
from importlib.resources import files
from typing import Final, Literal

import msgspec

from trialsift.expander.expansion.arms import Arm
from trialsift.model.query import Query

FORMAT: Final = 1
PACKAGED_WEIGHTS = files("trialsift.expander") / "data" / "ranking.json"

Profile = Literal["cancer", "cancer note", "general", "general note"]


class StoredWeights(msgspec.Struct):
    format: Literal[1]
    profiles: dict[Profile, dict[str, float]]


def profile_of(query: Query) -> Profile:
    if query.is_oncology:
        return "cancer note" if query.is_note else "cancer"
    return "general note" if query.is_note else "general"


@cache
def shipped_weights(profile: Profile = "cancer") -> dict[str, float]:
    """Every profile has the same features."""
    return msgspec.json.decode(PACKAGED_WEIGHTS.read_bytes(), type=StoredWeights).profiles[profile]


def weights_for(query: Query, arm: Arm) -> dict[str, float]:
    return shipped_weights(profile_of(query)) | arm.weights


def addition_shares(weights: dict[str, float]) -> dict[str, float]:
    """What a trial earns through each kind of addition, as a share of what it earns by the typed name."""

    def share(added: tuple[str, ...], *only_typed: str) -> float:
        earned = sum(weights[feature] for feature in added)
        return round(earned / (earned + sum(weights[feature] for feature in only_typed) or 1), 2)

    disease = ("disease.headline", "disease.title", "disease.exact", "disease.inclusion", "disease.mentioned")
    marker = ("marker.headline", "marker.required", "marker.summary", "marker.mentioned", "marker.any_state")
    return {
        "parent": share(("disease.open", "disease.fits"), *disease),
        "basket": share(("disease.open",), "disease.fits", *disease),
        "family": share(("marker.family", "both.selected"), *marker),
        "drug": share(("marker.drug", "both.targeted"), *marker),
    }

"""What can be asked of a search, and the limits on it."""

from typing import Any, Literal

from msgspec import Struct

from trialsift.expander.expansion.arms import DEFAULT_ARM, Arm
from trialsift.expander.filters.structured import Filters
from trialsift.model.errors import InputError
from trialsift.model.query import Edits

Sort = Literal["fit", "distance", "updated"]

DEFAULT_SIZE = 20
MAX_SIZE = 1_000
MAX_DEPTH = 10_000  # the engine's default limit on paging


class SearchRequest(Struct, frozen=True):
    q: str
    arm: Arm = DEFAULT_ARM
    edits: Edits = Edits()
    filters: Filters = Filters()
    size: int = DEFAULT_SIZE
    offset: int = 0
    sort: Sort = "fit"
    # Also count the trials under each filter's values, and those that the filters hide.
    facets: bool = False
    # Also say which missing facts would settle most of the hits. Facets bring these too.
    questions: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.size <= MAX_SIZE:
            raise InputError(f"The size is out of range; ask for 0 to {MAX_SIZE:,} trials at a time.")
        if not 0 <= self.offset <= MAX_DEPTH - self.size:
            raise InputError(f"Only the first {MAX_DEPTH:,} trials can be paged through; narrow the search.")
        if self.sort == "distance" and self.filters.near is None:
            raise InputError("Sorting by distance needs a place; give `near` as well.")

    def order(self) -> list[Any]:
        """The engine's sort. It ends with the id, so that ties fall alike on every page and replica."""
        by_fit = ["_score", "nct_id"]
        if self.sort == "updated":
            return [{"updated": "desc"}, *by_fit]
        if self.sort == "distance" and (near := self.filters.near):
            return [{"_geo_distance": {"open_locations": {"lat": near.lat, "lon": near.lon}}}, *by_fit]
        return by_fit

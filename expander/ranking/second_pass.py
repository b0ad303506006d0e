"""The second pass: the engine's first trials are set against the patient, criterion by criterion.

It only ever adds to a score, and its window is the same for every page, so the pages join into one list.
"""

from collections.abc import Callable, Iterable, Sequence
from operator import mul
from typing import NamedTuple

from trialsift.expander.expansion.case import Case
from trialsift.expander.ranking.entry import ENTRY_FEATURES, Demands, Entry, demands_of
from trialsift.expander.ranking.overlap import OVERLAP_FEATURES, Names, Overlap, names_of
from trialsift.expander.ranking.weights import weights_for
from trialsift.model.trial import TaggedTrial

WINDOW = 100
SECOND_FEATURES = ENTRY_FEATURES + OVERLAP_FEATURES
DIGEST_FIELDS = ("nct_id", "eligibility", "tags")
# About 8 KB each.
_MOST_DIGESTS = 5_000


class Digest(NamedTuple):
    """All that the second pass needs of a trial."""

    demands: Demands
    names: Names


class Listed(NamedTuple):
    nct_id: str
    score: float
    # What the engine multiplied its score by.
    factor: float = 1.0


class Digests:
    """Remembers the trials that were lately in a window. A generation's trials never change."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], Digest] = {}

    def get(
        self, index: str, nct_ids: Sequence[str], fetch: Callable[[list[str]], Iterable[TaggedTrial]]
    ) -> list[Digest]:
        known = self._known
        if missing := [nct_id for nct_id in nct_ids if (index, nct_id) not in known]:
            for trial in fetch(missing):
                known[index, trial.nct_id] = Digest(demands_of(trial.eligibility), names_of(trial.tags))
        if len(known) > _MOST_DIGESTS:
            # Replaced rather than emptied, since other threads are reading it.
            self._known = {}
        return [known[index, nct_id] for nct_id in nct_ids]


def second_features(case: Case, digests: Iterable[Digest]) -> list[tuple[float, ...]]:
    """A row for each trial, in the order of `SECOND_FEATURES`."""
    entry, overlap = Entry(case), Overlap(case)
    return [entry.features(digest.demands) + overlap.features(digest.names) for digest in digests]


def reordered(case: Case, window: Sequence[Listed], digests: Iterable[Digest]) -> list[Listed]:
    by_name = weights_for(case.query, case.expansion.arm)
    weights = [by_name[feature] for feature in SECOND_FEATURES]
    scored = (
        Listed(one.nct_id, round(one.score + one.factor * sum(map(mul, weights, values)), 8))
        for one, values in zip(window, second_features(case, digests), strict=True)
    )
    return sorted(scored, key=lambda one: (-one.score, one.nct_id))

"""The records that are most like a partly hidden one, and what they say of its missing terms."""

import numpy as np

from trialsift.model.recommenders.matrices import (
    Dense,
    Positions,
    Sparse,
    cell_rows,
    highest,
    ranks_in_row,
    rows_of,
    with_values,
)

NEIGHBOURS = 100
_RIDGE = 0.7
# How much being present at all counts towards becoming a candidate, beside being a top term.
_PRESENCE_WEIGHT = 0.12


class Records:
    """The training records, indexed by term. Two are alike by the cosine of their utilities' square roots."""

    def __init__(self, utility: Sparse) -> None:
        # scipy sorts a matrix in place when it likes, which would part the cells from their top chances.
        self.utility = utility.sorted_indices()
        self.top_chances = _top_chances(self.utility)
        self.lengths = np.sqrt(self.utility.sum(axis=1)).clip(1e-12)
        profiles = with_values(
            self.utility, np.sqrt(self.utility.data) / self.lengths[cell_rows(self.utility)]
        )
        self.by_term = list(rows_of(profiles.T.tocsr()))

    def nearest(self, terms: Positions, values: Dense) -> tuple[Positions, Dense]:
        similarities = np.zeros(len(self.lengths), np.float32)
        for term, weight in zip(terms, np.sqrt(values / values.sum()), strict=True):
            records, profiles = self.by_term[term]
            similarities[records] += weight * profiles
        sharing = np.flatnonzero(similarities > 0)
        nearest = sharing[highest(similarities[sharing], NEIGHBOURS)]
        return nearest, similarities[nearest]

    def dense(self, records: Positions) -> tuple[Positions, Dense, Dense]:
        """The terms that any of `records` has, and each record's utilities and top chances for those."""
        starts, ends = self.utility.indptr[records], self.utility.indptr[records + 1]
        rows = np.repeat(np.arange(len(records)), ends - starts)
        cells = np.arange(len(rows)) + (ends - np.cumsum(ends - starts))[rows]
        used = np.bincount(self.utility.indices[cells]) > 0
        columns = (np.cumsum(used) - 1)[self.utility.indices[cells]]
        utilities, top_chances = np.zeros((2, len(records), used.sum()), np.float32)
        utilities[rows, columns] = self.utility.data[cells]
        top_chances[rows, columns] = self.top_chances[cells]
        return np.flatnonzero(used), utilities, top_chances


class Neighbourhood:
    """The nearest records of one that shows `terms`, over just the terms that they have."""

    def __init__(self, records: Records, terms: Positions, values: Dense) -> None:
        nearest, self.similarities = records.nearest(terms, values)
        self.terms, self.utilities, top_chances = records.dense(nearest)
        self.present = (self.utilities > 0).astype(np.float32)
        self.shown = np.isin(self.terms, terms, kind="table")

        regression = _kernel_regression(
            np.sqrt(self.utilities) / records.lengths[nearest, None], self.similarities
        )
        closeness = self.similarities / self.similarities.max(initial=1e-12)
        self.confidence = regression.sum()
        # Three ways to weigh the neighbours' votes: by regression, by nearness, and by the very nearest.
        self.votes = np.stack([vote / vote.sum() for vote in (regression, closeness**4, closeness**16)])
        self.top_votes, self.presence_votes = self.votes @ top_chances, self.votes @ self.present

    def candidates(self, count: int) -> Positions:
        """The likeliest missing terms, as positions in `self.terms`."""
        promise = (self.top_votes + _PRESENCE_WEIGHT * self.presence_votes).sum(axis=0)
        missing = np.flatnonzero(~self.shown)
        return missing[highest(promise[missing], count)]


def _top_chances(utility: Sparse) -> Dense:
    """Each cell's chance, when it and half of its record are hidden, to be among the three highest hidden."""
    above = ranks_in_row(utility, utility.data).astype(np.float32)
    chances: Dense = (1 + above + above * (above - 1) / 2) * np.exp2(-above)
    return chances


def _kernel_regression(profiles: Dense, similarities: Dense) -> Dense:
    """Weights for the neighbours, in which near copies of one another share a single vote."""
    kernel = (profiles @ profiles.T) ** 2 + _RIDGE * np.eye(len(profiles), dtype=np.float32)
    return np.linalg.solve(kernel, similarities**2).astype(np.float32)

"""The features on which the blend judges each candidate for a record's missing terms."""

import numpy as np

from trialsift.model.recommenders.matrices import (
    Dense,
    Positions,
    Sparse,
    gram,
    highest,
    presence,
    records_with,
)
from trialsift.model.recommenders.neighbours import Neighbourhood, Records

CANDIDATES = 50
# Keep a share from reaching 1 on the word of a record or two.
_PRIOR_RECORDS = 2
_PRIOR_VOTES = 0.015

Features = dict[str, Dense | float]


class Evidence:
    def __init__(self, utility: Sparse) -> None:
        self.records = Records(utility)
        self.frequency = records_with(utility).astype(np.float32) + _PRIOR_RECORDS
        self.rarity = np.log10((utility.shape[0] + _PRIOR_RECORDS + 1) / self.frequency)
        self.mean_utility = utility.sum(axis=0) / self.frequency
        self.together = gram(presence(utility))

    def gather(self, terms: Positions, values: Dense) -> tuple[Positions, Dense]:
        """The candidates for a record that shows `terms`, and a row of features for each."""
        near = Neighbourhood(self.records, terms, values) if len(terms) else None
        if near is None or near.shown.all():
            return np.empty(0, np.intp), np.empty((0, 0), np.float32)
        chosen = near.candidates(CANDIDATES)
        features = (
            self._of_record(near, terms, values)
            | self._among_neighbours(near, chosen, terms, values)
            | self._among_all(near.terms[chosen], near.presence_votes[0, chosen].clip(0, 1), terms, values)
        )
        rows = np.empty((len(chosen), len(features)), np.float32)
        for column, feature in enumerate(features.values()):
            rows[:, column] = feature
        # Most features are crowded near 0, where the square root spreads them out.
        return near.terms[chosen], np.sign(rows) * np.sqrt(np.abs(rows))

    def _of_record(self, near: Neighbourhood, terms: Positions, values: Dense) -> Features:
        echoed = near.presence_votes[1, near.shown] @ self.rarity[near.terms[near.shown]]
        return {
            "terms shown": np.log(len(terms)),
            "first utility": values.max(),
            "third utility": third_highest(values),
            "best similarity": near.similarities.max(),
            "mean similarity": float(near.similarities.mean()),
            "regression's confidence": near.confidence,
            "share that the neighbours have too": echoed / self.rarity[terms].sum(),
            "all top votes": near.top_votes[1, ~near.shown].sum(),
            "most top votes": near.top_votes[1, ~near.shown].max(),
        }

    def _among_neighbours(
        self, near: Neighbourhood, chosen: Positions, terms: Positions, values: Dense
    ) -> Features:
        votes, present, shown = near.votes[1], near.present[:, chosen], near.present[:, near.shown]
        top_votes, presence_votes = near.top_votes[:, chosen], near.presence_votes[:, chosen]
        coverage = shown @ self.rarity[near.terms[near.shown]] / self.rarity[terms].sum()
        covering = (coverage / coverage.max()) ** 6
        together = (shown * votes[:, None]).T @ present
        implied = together / (near.presence_votes[1, near.shown, None] + _PRIOR_VOTES)
        return {
            **{f"top votes {way}": row for way, row in enumerate(top_votes)},
            **{f"presence votes {way}": row for way, row in enumerate(presence_votes)},
            "utility where present": votes @ near.utilities[:, chosen] / presence_votes[1].clip(1e-12),
            "votes for a high utility": votes @ (near.utilities[:, chosen] > third_highest(values)),
            "share of neighbours": present.mean(axis=0),
            "share of its records": present.sum(axis=0) / self.frequency[near.terms[chosen]],
            "its best similarity": (present * near.similarities[:, None]).max(axis=0),
            "its best coverage": (present * coverage[:, None]).max(axis=0),
            "votes by coverage": covering @ present / covering.sum(),
            "most implied nearby": implied.max(axis=0),
            "most mutual nearby": (implied * together / (presence_votes[1] + _PRIOR_VOTES)).max(axis=0),
        }

    def _among_all(self, candidates: Positions, chances: Dense, terms: Positions, values: Dense) -> Features:
        together = self.together[terms[:, None], candidates]
        implied, implying = together / self.frequency[terms, None], together / self.frequency[candidates]
        mutual = implied * implying
        log_counts = values / self.rarity[terms]
        implier = implied.argmax(axis=0)
        between = self.together[candidates[:, None], candidates] / self.frequency[candidates, None]
        np.fill_diagonal(between, 0)
        return {
            "rarity": self.rarity[candidates],
            "mean utility": self.mean_utility[candidates],
            "most implied": implied.max(axis=0),
            "mean implied": implied.mean(axis=0),
            "weighted implied": values**2 @ implied / (values**2).sum(),
            "implier's count": log_counts[implier],
            "implier's rarity": self.rarity[terms[implier]],
            "most implying": implying.max(axis=0),
            "most mutual": mutual.max(axis=0),
            "weighted mutual": np.log1p(values @ mutual),
            "partner's count": log_counts[(mutual * values[:, None]).argmax(axis=0)],
            "implied by a candidate": (between * chances[:, None]).max(axis=0),
            # A term is less likely when one that nearly always comes with it is not shown.
            "implying a candidate": between.max(axis=1),
        }


def third_highest(values: Dense) -> float:
    return float(values[highest(values, 3)].min())

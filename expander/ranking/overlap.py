"""How much of what a trial names the patient has, as features for the second pass."""

from math import tanh

from trialsift.expander.expansion.case import Case
from trialsift.indexer.generations.digest import Names

OVERLAP_FEATURES = (
    "overlap.conditions",
    "overlap.inclusion",
    "overlap.whole_conditions",
    "overlap.whole_title",
    "overlap.whole_inclusion",
    "overlap.none_denied",
    "overlap.none_excluded",
)
# With this many names that the patient lacks, a section earns half of what it earns with none.
_USUAL_CONDITIONS, _USUAL_IN_TITLE, _USUAL_IN_CRITERIA = 2, 3, 8


class Overlap:
    def __init__(self, case: Case) -> None:
        concepts = case.query.concepts
        held = [one for one in concepts if one.role not in ("ignored", "unwanted")]
        present = {one.id for one in held if one.polarity == "positive"}
        self._stated = frozenset(one.term for one in held)
        self._own = self._stated.union(*map(case.vocabulary.ancestors, present))
        self._likely = self._own.union(case.expansion.likely)
        self._denied = {one.id for one in concepts if one.role == "ignored"} - self._own

    def features(self, names: Names) -> tuple[float, ...]:
        """In the order of `OVERLAP_FEATURES`. Each is from 0 to 1, and more is better."""
        conditions = names.conditions or names.title
        return (
            tanh(len(self._own.intersection(conditions)) / 2),
            tanh(len(self._stated.intersection(names.inclusion)) / 3),
            self._wholeness(conditions, _USUAL_CONDITIONS),
            self._wholeness(names.title, _USUAL_IN_TITLE),
            self._wholeness(names.inclusion, _USUAL_IN_CRITERIA),
            self._denied.isdisjoint(conditions),
            self._stated.isdisjoint(names.exclusion),
        )

    def _wholeness(self, names: tuple[str, ...], usual: int) -> float:
        """A section that names nothing says nothing."""
        return usual / (usual + len(names) - len(self._likely.intersection(names))) if names else 0.5

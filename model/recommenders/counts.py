"""The terms of every trial in a load, kept compactly until the recommender is fitted."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import count


class TermCounts:
    """The rows of two sparse matrices over the same columns: MeSH counts, and subjects."""

    def __init__(self) -> None:
        self.columns: dict[str, int] = defaultdict(count().__next__)
        self.mesh = array("i")
        self.mesh_counts = array("f")
        self.mesh_ends = array("i", [0])
        self.subjects = array("i")
        self.subject_ends = array("i", [0])

    def add(self, mesh: Sequence[str], mesh_counts: Sequence[int], subjects: Sequence[str]) -> None:
        self.mesh.extend(map(self.columns.__getitem__, mesh))
        self.mesh_counts.extend(mesh_counts)
        self.mesh_ends.append(len(self.mesh))
        self.subjects.extend(map(self.columns.__getitem__, subjects))
        self.subject_ends.append(len(self.subjects))

    def __len__(self) -> int:
        return len(self.mesh_ends) - 1

"""An experiment's events, counted for each visitor. A reload or a second click adds nothing."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trialsift.expander.experiments.live import Click, Impression

# A row for each visitor and a column for each arm.
Counts = NDArray[np.float64]


class _Shown(NamedTuple):
    row: int
    search: str
    trial: str
    arm: int | None
    position: int


class Tally:
    def __init__(self, impressions: Iterable[Impression], clicks: Iterable[Click]) -> None:
        # Each visitor's row.
        self.visitors: dict[str, int] = {}
        self.pages_without_search = 0
        self._leaders: dict[tuple[int, str], int] = {}
        self._shown: set[_Shown] = set()
        self._opened: set[_Shown] = set()
        opened = {(click.impression, click.visitor, click.trial) for click in clicks}
        for page in impressions:
            row = self.visitors.setdefault(page.visitor, len(self.visitors))
            search = page.search or page.impression
            self.pages_without_search += not page.search
            self._leaders[row, search] = page.leader
            for position, (trial, arm) in enumerate(page.trials, page.offset):
                shown = _Shown(row, search, trial, arm, position)
                self._shown.add(shown)
                if (page.impression, page.visitor, trial) in opened:
                    self._opened.add(shown)

    def led(self) -> Counts:
        """The searches that each arm served or had the first pick in."""
        return self._counted((row, leader) for (row, _), leader in self._leaders.items())

    def clicked(self) -> Counts:
        return self._counted((one.row, one.arm) for one in self._trials_opened() if one.arm is not None)

    def uncredited_clicks(self) -> int:
        return sum(one.arm is None for one in self._trials_opened())

    def gains_by_position(self) -> NDArray[np.float64]:
        """Each visitor's part in the second arm's clicks beyond what its trials' positions would earn.

        This is the Mantel-Haenszel score with a stratum for each position. Its mean is 0 if visitors
        click by position alone, however long either arm's lists are.
        """
        table = [(one.row, one.position, one.arm or 0, one in self._opened) for one in self._shown]
        rows, positions, arms, opened = np.array(table, int).reshape(-1, 4).T

        def above_its_position(values: NDArray[np.int_]) -> NDArray[np.float64]:
            return values - np.bincount(positions, values)[positions] / np.bincount(positions)[positions]

        gains = above_its_position(arms) * above_its_position(opened)
        return np.bincount(rows, gains, len(self.visitors)).astype(float)

    def _trials_opened(self) -> set[_Shown]:
        """Once in a search, though a filter may have moved the trial."""
        return {one._replace(position=0) for one in self._opened}

    def _counted(self, cells: Iterable[tuple[int, int]]) -> Counts:
        counts = np.zeros((len(self.visitors), 2))
        for cell in cells:
            counts[cell] += 1
        return counts

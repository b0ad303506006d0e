"""Team-draft interleaving (Radlinski, Kurup and Joachims): two rankings shown as one."""

from collections.abc import Sequence
from random import Random


def team_draft(rankings: Sequence[Sequence[str]], coin: Random) -> tuple[int, dict[str, int]]:
    """Which of the two picked first, and the merged trials in order, each with the one that picked it.

    In each round a coin says who goes first, and each takes its best trial that is still free.
    When one ranking runs out the other goes on, so that an experiment hides nothing.
    """
    remaining = [iter(ranking) for ranking in rankings]
    picked: dict[str, int] = {}
    leader = first = coin.randrange(2)
    while True:
        before = len(picked)
        for team in (first, 1 - first):
            if trial := next((trial for trial in remaining[team] if trial not in picked), None):
                picked[trial] = team
        if len(picked) == before:
            return leader, picked
        first = coin.randrange(2)

"""Team-draft interleaving (Radlinski, Kurup and Joachims): two rankings shown as one."""

from collections import deque
from collections.abc import Sequence
from random import Random


def team_draft(rankings: Sequence[Sequence[str]], coin: Random) -> tuple[int, dict[str, int | None]]:
    """Which of the two picked first, and the merged trials in order, each with the one that gets its clicks.

    In each round a coin says who goes first, and each takes its best trial that is still free.
    When one ranking runs out the other goes on, so that an experiment hides nothing. A round counts only
    if both would have a pick whichever way the coin fell: otherwise the longer list wins by position alone.
    """
    remaining = [deque(ranking) for ranking in rankings]
    picked: dict[str, int | None] = {}
    leader = first = coin.randrange(2)
    while True:
        choices = [_two_best(ranking, picked) for ranking in remaining]
        if not any(choices):
            return leader, picked
        is_fair = all(choices) and all(set(choices[team]) - {choices[1 - team][0]} for team in (0, 1))
        for team in (first, 1 - first):
            if trial := next((trial for trial in choices[team] if trial not in picked), None):
                picked[trial] = team if is_fair else None
        first = coin.randrange(2)


def _two_best(ranking: deque[str], picked: dict[str, int | None]) -> list[str]:
    """The first two free trials. Those before them are dropped from the ranking."""
    best: list[str] = []
    while ranking and len(best) < 2:
        if (trial := ranking.popleft()) not in picked:
            best.append(trial)
    ranking.extendleft(reversed(best))
    return best

"""From each query's scores to a difference, and to the sentence that sums it up."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from trialsift.expander.experiments.statistics import ALPHA, TIE, Estimate, Interval, holm, randomisation_test
from trialsift.expander.results.wording import count

# With fewer queries only a glaring difference shows, so finding none says nothing.
ENOUGH_QUERIES = 20


class Verdict(Struct):
    outcome: Literal["better", "worse", "no difference", "too little data", "uneven split"]
    sentence: str


class Difference(Struct):
    """An arm's score less the baseline's, over the same queries."""

    mean: Interval
    # Corrected for the number of arms.
    p_value: float
    wins: int
    ties: int
    losses: int

    @property
    def significant(self) -> bool:
        return self.p_value < ALPHA


def differences(baseline: Sequence[float], arms: Sequence[Sequence[float]]) -> list[Difference]:
    gains = [[score - base for score, base in zip(arm, baseline, strict=True)] for arm in arms]
    p_values = holm([randomisation_test(arm) for arm in gains])
    return [
        Difference(
            Estimate.of_mean(arm).interval(),
            p_value,
            wins=sum(gain > TIE for gain in arm),
            ties=sum(abs(gain) <= TIE for gain in arm),
            losses=sum(gain < -TIE for gain in arm),
        )
        for arm, p_value in zip(gains, p_values, strict=True)
    ]


def judge(arm: str, baseline: str, metric: str, difference: Difference) -> Verdict:
    queries = difference.wins + difference.ties + difference.losses
    evidence = f"{metric} changes by {difference.mean.describe()} over {count(queries, 'query', 'queries')}"
    if difference.significant:
        return clear_verdict(arm, baseline, difference.mean, evidence)
    if queries < ENOUGH_QUERIES:
        return Verdict(
            "too little data", f"There are too few queries to tell {arm} from {baseline}: {evidence}."
        )
    return unclear_verdict(arm, baseline, evidence)


def clear_verdict(arm: str, baseline: str, difference: Interval, evidence: str) -> Verdict:
    outcome: Literal["better", "worse"] = "better" if difference.value > 0 else "worse"
    return Verdict(outcome, f"{arm} is {outcome} than {baseline}: {evidence}.")


def unclear_verdict(arm: str, baseline: str, evidence: str) -> Verdict:
    return Verdict("no difference", f"There is no clear difference between {arm} and {baseline}: {evidence}.")

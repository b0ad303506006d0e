"""What the clicks of a live experiment show. The unit of evidence is the visitor, never the search."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from trialsift.expander.experiments.live import Click, Experiment, Impression
from trialsift.expander.experiments.statistics import ALPHA, Estimate, Interval
from trialsift.expander.experiments.verdicts import Verdict, clear_verdict, unclear_verdict
from trialsift.expander.results.wording import count

FORMAT = 1
ENOUGH_VISITORS = 50
ENOUGH_CLICKERS = 20
# A fair coin is this far from even once in a thousand experiments.
UNEVEN = 0.001

# A row for each visitor and a column for each arm.
Counts = NDArray[np.float64]


class ArmClicks(Struct):
    name: str
    visitors: int
    searches: int
    clicks: int
    clicks_per_search: Interval


class ClickReport(Struct):
    format: int
    experiment: Experiment
    arms: list[ArmClicks]
    # The second arm's clicks per search, less the first's.
    difference: Interval
    p_value: float
    # The second arm's share of the visitors of a split, or of the first picks of an interleaving.
    share: float
    even_p_value: float
    verdict: Verdict


def click_report(
    experiment: Experiment, impressions: Iterable[Impression], clicks: Iterable[Click]
) -> ClickReport:
    led, clicked = _by_visitor(impressions, clicks)
    if experiment.method == "split":
        searches = led
        rates = _rates(clicked, searches)
        difference = rates[1].minus(rates[0])
        draws = np.sign(led)
    else:
        searches = np.repeat(led.sum(axis=1, keepdims=True), 2, axis=1)
        rates = _rates(clicked, searches)
        difference = Estimate.of_ratio(clicked[:, 1] - clicked[:, 0], searches[:, 0])
        draws = led
    excess = Estimate.of_ratio(draws[:, 1] - draws.mean(axis=1), draws.sum(axis=1))
    arms = [
        ArmClicks(
            arm.name, int(np.count_nonzero(seen)), int(seen.sum()), int(hits.sum()), _at_least_zero(rate)
        )
        for arm, seen, hits, rate in zip(experiment.arms, searches.T, clicked.T, rates, strict=True)
    ]
    verdict = _verdict(arms, difference, excess, clickers=int(np.count_nonzero(clicked.sum(axis=1))))
    return ClickReport(
        FORMAT,
        experiment,
        arms,
        difference.interval(),
        difference.p_value(),
        0.5 + excess.value,
        excess.p_value(),
        verdict,
    )


def _by_visitor(impressions: Iterable[Impression], clicks: Iterable[Click]) -> tuple[Counts, Counts]:
    """The searches that each arm led, and its clicks on trials that their visitor was shown."""
    opened = {(click.impression, click.visitor, click.trial) for click in clicks}
    counts: dict[str, list[list[int]]] = defaultdict(lambda: [[0, 0], [0, 0]])
    for shown in impressions:
        led, clicked = counts[shown.visitor]
        led[shown.leader] += 1
        for trial, arm in shown.trials:
            clicked[arm] += (shown.impression, shown.visitor, trial) in opened
    table = np.array(list(counts.values()), float).reshape(-1, 2, 2)
    return table[:, 0], table[:, 1]


def _rates(clicked: Counts, searches: Counts) -> list[Estimate]:
    return [
        Estimate.of_ratio(hits[seen > 0], seen[seen > 0])
        for hits, seen in zip(clicked.T, searches.T, strict=True)
    ]


def _at_least_zero(rate: Estimate) -> Interval:
    interval = rate.interval()
    return Interval(interval.value, interval.low and max(interval.low, 0.0), interval.high)


def _verdict(arms: list[ArmClicks], difference: Estimate, excess: Estimate, clickers: int) -> Verdict:
    baseline, arm = arms
    if baseline.visitors + arm.visitors >= ENOUGH_VISITORS and excess.p_value() < UNEVEN:
        return Verdict(
            "uneven split",
            f"There is no verdict, as {arm.name} drew {0.5 + excess.value:.0%} instead of half: "
            "look for a cache, a robot or lost events.",
        )
    visitors = min(baseline.visitors, arm.visitors)
    if visitors < ENOUGH_VISITORS or clickers < ENOUGH_CLICKERS:
        return Verdict(
            "too little data",
            f"There is too little data to tell: it takes {ENOUGH_VISITORS} visitors an arm and "
            f"{ENOUGH_CLICKERS} who click, and there are {visitors:,} and {clickers:,}.",
        )
    interval = difference.interval()
    evidence = (
        f"clicks per search change by {interval.describe()}, with {count(clickers, 'visitor')} clicking"
    )
    if difference.p_value() < ALPHA:
        return clear_verdict(arm.name, baseline.name, interval, evidence)
    return unclear_verdict(arm.name, baseline.name, evidence)

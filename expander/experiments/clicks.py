"""What the clicks of a live experiment show. The unit of evidence is the visitor, never the search."""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from trialsift.expander.experiments.live import Click, Departure, Experiment, Impression
from trialsift.expander.experiments.statistics import ALPHA, Estimate, Interval, sign_test
from trialsift.expander.experiments.tally import Counts, Tally
from trialsift.expander.experiments.verdicts import Verdict, clear_verdict, unclear_verdict
from trialsift.expander.results.wording import count

FORMAT = 1
ENOUGH_VISITORS = 50
ENOUGH_CLICKERS = 20
# A fair coin is this far from even once in a thousand experiments.
UNEVEN = 0.001


class ArmClicks(Struct):
    name: str
    visitors: int
    searches: int
    clicks: int
    clicks_per_search: Interval
    # Visitors who chose to leave the experiment.
    left: int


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
    notes: list[str]


def click_report(
    experiment: Experiment,
    impressions: Iterable[Impression],
    clicks: Iterable[Click],
    departures: Iterable[Departure] = (),
) -> ClickReport:
    tally = Tally(impressions, clicks)
    led, clicked = tally.led(), tally.clicked()
    if experiment.method == "split":
        searches = led
        rates = _rates(clicked, searches)
        difference = rates[1].minus(rates[0])
        draws = np.sign(led)
        by_position = Estimate.of_mean(tally.gains_by_position().tolist())
    else:
        searches = np.repeat(led.sum(axis=1, keepdims=True), 2, axis=1)
        rates = _rates(clicked, searches)
        difference = Estimate.of_ratio(clicked[:, 1] - clicked[:, 0], searches[:, 0])
        draws = led
        by_position = difference  # the coin has given both arms the same positions
    gone = {departure.visitor for departure in departures}
    has_left = np.array([visitor in gone for visitor in tally.visitors], bool)
    arms = [
        ArmClicks(
            arm.name,
            visitors=int(np.count_nonzero(seen)),
            searches=int(seen.sum()),
            clicks=int(hits.sum()),
            clicks_per_search=_at_least_zero(rate),
            left=int(np.count_nonzero(seen[has_left])),
        )
        for arm, seen, hits, rate in zip(experiment.arms, searches.T, clicked.T, rates, strict=True)
    ]
    share = float(draws[:, 1].sum() / draws.sum()) if len(draws) else 0.5
    even_p_value = sign_test(draws[:, 1] - draws[:, 0])
    if even_p_value < UNEVEN and sum(arm.visitors for arm in arms) >= ENOUGH_VISITORS:
        verdict = Verdict(
            "uneven split",
            f"There is no verdict, as {arms[1].name} drew {share:.0%} instead of half: "
            "look for a cache, a robot or lost events.",
        )
    else:
        verdict = _verdict(arms, difference, by_position, clickers=int(np.count_nonzero(clicked.sum(axis=1))))
    return ClickReport(
        FORMAT,
        experiment,
        arms,
        difference.interval(),
        difference.p_value(),
        share,
        even_p_value,
        verdict,
        _notes(experiment, tally),
    )


def _rates(clicked: Counts, searches: Counts) -> list[Estimate]:
    return [
        Estimate.of_ratio(hits[seen > 0], seen[seen > 0])
        for hits, seen in zip(clicked.T, searches.T, strict=True)
    ]


def _at_least_zero(rate: Estimate) -> Interval:
    interval = rate.interval()
    return Interval(interval.value, interval.low and max(interval.low, 0.0), interval.high)


def _verdict(arms: list[ArmClicks], difference: Estimate, by_position: Estimate, clickers: int) -> Verdict:
    baseline, arm = arms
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
    if difference.p_value() >= ALPHA:
        return unclear_verdict(arm.name, baseline.name, evidence)
    if by_position.p_value() >= ALPHA or by_position.value * difference.value < 0:
        evidence += ", but not at equal positions, so the lengths of the lists may account for it"
        return unclear_verdict(arm.name, baseline.name, evidence)
    return clear_verdict(arm.name, baseline.name, interval, evidence)


def _notes(experiment: Experiment, tally: Tally) -> list[str]:
    notes = [f"It was stopped automatically. {experiment.fault}"] if experiment.fault else []
    if uncredited := tally.uncredited_clicks():
        notes.append(
            f"Counted for neither arm: {count(uncredited, 'click')} past the end of the shorter list."
        )
    if tally.pages_without_search:
        notes.append(
            f"Release 0.1.0 logged {count(tally.pages_without_search, 'page')}. It ranked differently, "
            "took each page for a new search, and let an interleaving favour the longer list; "
            "confirm the verdict with a new experiment."
        )
    return notes

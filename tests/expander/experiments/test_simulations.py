"""Seeded simulations: how often a verdict is a false alarm, and how often it finds a better arm.

`pytest -s` prints the rates that the docs quote.
"""

from random import Random

import numpy as np
import pytest

from trialsift.expander.expansion.arms import ARMS
from trialsift.expander.experiments.clicks import click_report
from trialsift.expander.experiments.interleaving import team_draft
from trialsift.expander.experiments.live import Click, Experiment, Impression, now
from trialsift.expander.experiments.verdicts import differences, judge

ROUNDS = 1000
QUERIES = 50
VISITORS = 200
TRIALS = [f"T{number}" for number in range(10)]
START = now()


def share(outcomes, *wanted):
    rate = np.mean([bool(set(wanted) & set(found)) for found in outcomes])
    print(f" {' or '.join(wanted)}: {rate:.1%} of {len(outcomes)}")
    return rate


def offline(seed, gain, arms=1):
    """Queries differ in difficulty, each arm adds noise of its own, and scores stay within 0 to 1."""
    random = np.random.default_rng(seed)
    difficulty = random.beta(2, 3, QUERIES)
    baseline, *others = (
        np.clip(difficulty + lift + random.normal(0, 0.1, QUERIES), 0, 1).tolist()
        for lift in [0] + [gain] * arms
    )
    return [judge("b", "a", "nDCG@10", found).outcome for found in differences(baseline, others)]


def test_offline_equal_arms_are_called_different_one_time_in_twenty():
    assert 0.03 < share([offline(seed, 0) for seed in range(ROUNDS)], "better", "worse") < 0.07


def test_offline_trying_four_arms_does_not_raise_the_false_alarms():
    assert share([offline(seed, 0, arms=4) for seed in range(ROUNDS // 2)], "better", "worse") < 0.07


def test_offline_a_better_arm_is_found():
    assert share([offline(seed, 0.08) for seed in range(200)], "better") > 0.9


def live(seed, method, noises, repeats_known=True):
    """Visitors differ widely in keenness, and repeat their own query. An arm with less noise is better."""
    random = Random(seed)
    experiment = Experiment(f"trial-{seed}", method, (ARMS["raw"], ARMS["expanded"]), START)
    impressions, clicks = [], []
    for cookie in range(VISITORS):
        visitor = experiment.pseudonym(str(cookie))
        keenness = random.betavariate(2, 2)
        appeal = {trial: random.random() ** 3 for trial in TRIALS}
        rankings = [sorted(TRIALS, key=lambda t: random.gauss(-appeal[t], noise))[:4] for noise in noises]
        if method == "split":
            leader = experiment.assigned(visitor)
            shown = [(trial, leader) for trial in rankings[leader]]
        else:
            leader, draft = team_draft(rankings, random)
            shown = list(draft.items())[:4]
        for search in range(1 + int(random.expovariate(0.4))):
            name = f"{cookie}-{search}"
            seen_as = visitor if repeats_known else name
            impressions.append(Impression(experiment.name, name, seen_as, START, leader, shown))
            for rank, (trial, _) in enumerate(shown, 1):
                if random.random() < keenness * appeal[trial] / rank**0.5:
                    clicks.append(Click(experiment.name, name, seen_as, START, trial))
    report = click_report(experiment, impressions, clicks)
    return [report.verdict.outcome] if repeats_known else ["different"] * (report.p_value < 0.05)


@pytest.mark.parametrize("method", ["split", "interleave"])
def test_live_equal_arms_are_called_different_one_time_in_twenty(method):
    outcomes = [live(seed, method, (0.3, 0.3)) for seed in range(ROUNDS)]
    assert 0.03 < share(outcomes, "better", "worse") < 0.07
    assert share(outcomes, "uneven split") < 0.01


def test_live_counting_each_search_as_a_new_visitor_would_raise_false_alarms():
    outcomes = [live(seed, "split", (0.3, 0.3), repeats_known=False) for seed in range(200)]
    assert share(outcomes, "different") > 0.1


@pytest.mark.parametrize("method", ["split", "interleave"])
def test_live_a_better_arm_is_found(method):
    assert share([live(seed, method, (1.5, 0.05)) for seed in range(200)], "better") > 0.8


def by_position_alone(seed, method):
    """One arm lists 0 to 4 trials and the other 6, and nobody reads them."""
    random = Random(seed)
    experiment = Experiment(f"trial-{seed}", method, (ARMS["raw"], ARMS["expanded"]), START)
    impressions, clicks = [], []
    for cookie in range(VISITORS):
        visitor, keenness = experiment.pseudonym(str(cookie)), random.betavariate(2, 2)
        rankings = [random.sample(TRIALS, length) for length in (random.randrange(5), 6)]
        if method == "split":
            leader = experiment.assigned(visitor)
            shown = [(trial, leader) for trial in rankings[leader]]
        else:
            leader, draft = team_draft(rankings, random)
            shown = list(draft.items())
        impressions.append(Impression(experiment.name, visitor, visitor, START, leader, shown))
        for rank, (trial, _) in enumerate(shown, 1):
            if random.random() < keenness / rank:
                clicks.append(Click(experiment.name, visitor, visitor, START, trial))
    return [click_report(experiment, impressions, clicks).verdict.outcome]


@pytest.mark.parametrize("method", ["split", "interleave"])
def test_live_a_longer_list_does_not_win_by_position_alone(method):
    assert share([by_position_alone(seed, method) for seed in range(300)], "better", "worse") < 0.08

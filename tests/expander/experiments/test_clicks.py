from itertools import product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trialsift.expander.expansion.arms import ARMS
from trialsift.expander.experiments.clicks import click_report
from trialsift.expander.experiments.interleaving import team_draft
from trialsift.expander.experiments.live import Click, Experiment, Impression, now

rankings = st.lists(st.sampled_from("ABCDEFGH"), unique=True)


def report(method, impressions, clicks=()):
    return click_report(
        Experiment("e", method, (ARMS["raw"], ARMS["expanded"]), now()),
        [
            Impression("e", name, visitor, now(), leader, trials)
            for name, visitor, leader, trials in impressions
        ],
        [Click("e", name, visitor, now(), trial) for name, visitor, trial in clicks],
    )


@given(rankings, rankings, st.integers())
def test_a_draft_shows_each_trial_once_and_keeps_each_arms_order(first, second, seed):
    _, draft = team_draft([first, second], Random(seed))
    assert set(draft) == {*first, *second}
    for team, ranking in enumerate([first, second]):
        picks = [trial for trial, picker in draft.items() if picker == team]
        assert picks == [trial for trial in ranking if trial in picks]


@given(st.permutations("ABCDEF"), st.integers())
def test_arms_take_turns(order, seed):
    leader, draft = team_draft(["ABCDEF", order], Random(seed))
    teams = list(draft.values())
    assert teams[0] == leader
    assert [sum(teams[start : start + 2]) for start in (0, 2, 4)] == [1, 1, 1]


class Coins:
    def __init__(self, flips):
        self.flips = iter(flips)

    def randrange(self, _):
        return next(self.flips, 0)


@given(rankings, rankings)
def test_each_position_goes_to_each_arm_equally_often_whatever_the_lengths(first, second):
    drafts = [team_draft([first, second], Coins(flips))[1] for flips in product((0, 1), repeat=4)]
    for teams in zip(*(draft.values() for draft in drafts), strict=True):
        assert teams.count(0) == teams.count(1)


def test_two_visitors_on_one_arm_are_as_likely_as_not():
    assert report("split", [("i", "v", 1, []), ("j", "w", 1, [])]).even_p_value == pytest.approx(0.5)


def test_the_pages_of_release_0_1_0_are_counted_as_they_were_and_the_report_says_so():
    found = report("split", [("i", "v", 1, [("A", 1)]), ("j", "v", 1, [("A", 1)])], [("j", "v", "A")])
    assert (found.arms[1].searches, found.arms[1].clicks) == (2, 1)
    assert "0.1.0 logged 2 pages" in found.notes[0]


def test_a_click_goes_to_the_arm_that_picked_the_trial_and_only_if_it_was_shown():
    shown = [("i", "v", 0, [("A", 0), ("B", 1)])]
    clicks = [("i", "v", "B"), ("i", "v", "B"), ("i", "v", "C"), ("i", "stranger", "A"), ("j", "v", "A")]
    assert [arm.clicks for arm in report("interleave", shown, clicks).arms] == [0, 1]


@pytest.mark.parametrize("method", ["split", "interleave"])
@pytest.mark.parametrize("visitors", [0, 1, 2])
def test_a_few_keen_visitors_are_too_little_data(method, visitors):
    shown = [(f"{v}-{n}", str(v), v, [("A", v)]) for v in range(visitors) for n in range(500)]
    found = report(method, shown, [(name, visitor, "A") for name, visitor, arm, _ in shown if arm])
    assert found.verdict.outcome == "too little data"


@pytest.mark.parametrize("method", ["split", "interleave"])
def test_an_uneven_split_gets_no_verdict(method):
    shown = [(str(v), str(v), int(v < 700), [("A", int(v < 700))]) for v in range(1000)]
    found = report(method, shown, [(str(v), str(v), "A") for v in range(500)])
    assert (found.verdict.outcome, found.share) == ("uneven split", pytest.approx(0.7))

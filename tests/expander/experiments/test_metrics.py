from math import log2

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trialsift.expander.experiments.measures import measure
from trialsift.expander.experiments.metrics import answerable, mean_scores, score_topics
from trialsift.model.errors import InputError

QRELS = {"1": {"A": 2, "B": 0, "C": 1, "D": 1}}
RUN = {"1": ["X", "B", "A", "Y", "C"]}
IDEAL = 2 + 1 / log2(3) + 1 / 2


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("nDCG@10", (2 / 2 + 1 / log2(6)) / IDEAL),
        ("judged nDCG@10", (2 / log2(3) + 1 / 2) / IDEAL),
        ("P@5", 2 / 5),
        ("P(rel=2)@5", 1 / 5),
        ("Rprec", 1 / 3),
        ("R@100", 2 / 3),
        ("RR", 1 / 3),
        ("judged RR", 1 / 2),
        ("Judged@10", 3 / 5),
        ("MRR@2", 0),
        ("R(rel=2)@100", 1),
        ("P(rel=2, judged_only=True)@2", 1 / 2),
    ],
)
def test_each_metric_against_its_formula(metric, expected):
    assert score_topics(RUN, QRELS, metric) == {"1": pytest.approx(expected)}


TREC_EVAL_NAMES = {
    "nDCG{}": "ndcg",
    "nDCG{}@5": "ndcg_cut_5",
    "P{}@5": "P_5",
    "R{}@5": "recall_5",
    "Rprec{}": "Rprec",
    "RR{}": "recip_rank",
    "AP{}": "map",
    "AP{}@5": "map_cut_5",
    "Bpref{}": "bpref",
    "Success{}@5": "success_5",
    "SetP{}": "set_P",
    "SetR{}": "set_recall",
    "SetF{}": "set_F",
}
trials = st.sampled_from("ABCDEFGHIJKL")


@pytest.mark.parametrize("least", [1, 2])
@given(st.lists(trials, unique=True, min_size=1), st.dictionaries(trials, st.integers(0, 3), min_size=1))
def test_each_metric_against_trec_eval(least, listed, grades):
    oracle = pytest.importorskip("pytrec_eval").RelevanceEvaluator(
        {"1": grades}, TREC_EVAL_NAMES.values(), least
    )
    expected = oracle.evaluate({"1": {trial: -float(rank) for rank, trial in enumerate(listed)}})["1"]
    for spelling, name in TREC_EVAL_NAMES.items():
        metric = spelling.format("" if name.startswith("ndcg") else f"(rel={least})")
        assert measure(metric).score(listed, grades) == pytest.approx(expected[name]), metric


@pytest.mark.parametrize("metric", ["nDCG@10", "judged nDCG@10", "RR"])
@pytest.mark.parametrize("second", [{}, {"2": []}, {"2": ["unjudged"]}])
def test_a_judged_topic_with_no_results_counts_as_zero(metric, second):
    qrels = {"1": {"A": 1}, "2": {"A": 1}}
    assert mean_scores({"1": ["A"], **second}, qrels, [metric]) == {metric: 0.5}


@pytest.mark.parametrize("order", [["A", "Z"], ["Z", "A"]])
def test_the_order_shown_is_the_order_scored(order):
    assert score_topics({"1": order}, {"1": {order[0]: 1}}, "RR") == {"1": 1}


def test_only_indexed_trials_and_topics_with_a_relevant_one_are_kept():
    qrels = {"1": {"A": 1, "B": 0, "gone": 2}, "2": {"B": 0, "gone": 1}}
    assert answerable(qrels, {"A", "B"}) == {"1": {"A": 1, "B": 0}}


@pytest.mark.parametrize(
    "metric", ["", "best", "P", "P@0", "P@1001", "P@x", "nDCG(no=1)@5", "ERR@10", "P(rel=0)@5", "nDCG(rel=2)"]
)
def test_an_unknown_metric_is_refused(metric):
    with pytest.raises(InputError, match="There is no metric"):
        measure(metric)

import json
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from trialsift.expander.ranking.weights import Profile, shipped_weights
from trialsift.research.training.examples import FEATURES, Topic, without_strays
from trialsift.research.training.priors import PRIOR_WEIGHTS
from trialsift.research.training.ranker import fit, held_out_weights

TOPICS = {
    "EGFR L858R": range(1, 5),
    "ALK fusion": [8],
    "KRAS G12C": [9],
    "MET exon 14": [10],
    "EGFR exon 20": [6],
}


@pytest.fixture
def judged(tmp_path):
    """A folder as TREC lays it out, judging the first example trials."""
    fields = "<disease>NSCLC</disease><gene>{}</gene><demographic>72-year-old male</demographic>"
    topics = "".join(f'<topic number="{n}">{fields.format(gene)}</topic>' for n, gene in enumerate(TOPICS))
    pairs = [
        (n, f"EXAMPLE-{i:03}", i in good) for n, good in enumerate(TOPICS.values()) for i in range(1, 16)
    ]
    (tmp_path / "topics.xml").write_text(f"<topics>{topics}</topics>")
    (tmp_path / "qrels.txt").write_text("".join(f"{n} 0 {trial} {2 * good}\n" for n, trial, good in pairs))
    rows = "".join(f"{n},{trial},{'Human' if good else 'Not'} PM\n" for n, trial, good in pairs)
    (tmp_path / "judgments.csv").write_text(f"trec_topic_number,trec_doc_id,pm_rel_desc\n{rows}")
    return tmp_path


def topic_favouring(feature):
    values = np.zeros((2, len(FEATURES)))
    values[0, FEATURES.index(feature)] = 1
    return Topic("made-up", feature, "cancer", ["good", "bad"], values, np.array([2, 0]))


def test_only_a_feature_that_marks_relevant_trials_gains_weight():
    changed = {
        name
        for name, weight in fit([topic_favouring("marker.drug")]).items()
        if weight > PRIOR_WEIGHTS[name] + 0.01
    }
    assert changed == {"marker.drug"}


def test_held_out_weights_know_nothing_of_their_topic():
    features = FEATURES[:5]
    for own, weights in zip(
        features, held_out_weights([topic_favouring(name) for name in features]), strict=True
    ):
        assert [
            name for name in features if weights[name] == pytest.approx(PRIOR_WEIGHTS[name], abs=0.01)
        ] == [own]


def test_a_few_topics_of_another_collection_are_left_out():
    usual = [topic_favouring("marker.drug")] * 10
    stray = replace(usual[0], collection="other")
    assert len(without_strays([*usual, stray])) == 10
    assert len(without_strays([*usual, stray, stray])) == 12


@pytest.mark.parametrize("profile", get_args(Profile))
def test_the_shipped_weights_have_every_feature(profile):
    assert list(shipped_weights(profile)) == FEATURES


def test_the_command_retrains_the_ranking(cli, judged):
    result = cli("train", "ranking", judged, "--output", judged / "w.json", "--held-out", judged / "h.json")
    assert "cancer weights to 5 topics" in result.stdout
    assert (
        json.loads((judged / "w.json").read_text())["profiles"]["cancer"]["marker.headline"]
        > PRIOR_WEIGHTS["marker.headline"]
    )
    assert len(json.loads((judged / "h.json").read_text())[judged.name]) == len(TOPICS)


def test_the_command_retrains_the_classifier(cli, judged):
    assert cli("train", "human-pm", judged, "--output", judged / "pm.json").exit_code == 0
    assert json.loads((judged / "pm.json").read_text())["weights"]["gene_selected"] > 0

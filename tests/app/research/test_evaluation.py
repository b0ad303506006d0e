"""The two papers' protocols and metrics, and the commands that run them."""

import re
import runpy
from pathlib import Path

import msgspec
import numpy as np
import pytest
from click.testing import CliRunner
from scipy.sparse import csr_array

from trialsift.model.recommenders.blend import Blend, Network
from trialsift.model.recommenders.matrices import presence
from trialsift.model.trial import Trial
from trialsift.research.evaluation import pm_paper
from trialsift.research.evaluation.hiding import hide_all_but_a_query, hide_half, split_records
from trialsift.research.evaluation.labels import Label, balanced_sample, paper_folds, read_pm_labels
from trialsift.research.evaluation.pm_pairs import Pair, genes_in, ten_fields
from trialsift.research.evaluation.term_matrices import utility_matrix_of
from trialsift.research.evaluation.term_metrics import score_predictions

FIELDS = [
    "asthma budesonide albuterol omalizumab montelukast theophylline spirometry",
    "migraine sumatriptan topiramate naproxen propranolol photophobia nausea",
    "melanoma ipilimumab dacarbazine vemurafenib nivolumab dermoscopy biopsy",
    "epilepsy levetiracetam lamotrigine carbamazepine phenytoin electroencephalography clobazam",
]


class Fixed:
    def __init__(self, scores):
        self.scores = np.array([scores], np.float32)

    def predict(self, visible):
        return self.scores


def sparse(rows):
    return csr_array(np.array(rows, np.float32))


def figures(output, label):
    """The numbers in the first row that starts with `label`."""
    row = next(line for line in output.splitlines() if line.startswith(f"{label} "))
    return [float(number) for number in re.findall(r"\d+\.\d+", row)]


@pytest.fixture
def four_fields(load_trials):
    random = np.random.default_rng(0)
    texts = (", ".join(np.repeat(FIELDS[at % 4].split(), random.integers(1, 6, 7))) for at in range(200))
    return load_trials([Trial(f"T{at:03}", summary=text) for at, text in enumerate(texts)])


def test_the_split_is_8_1_1_and_loses_nothing():
    parts = split_records(sparse(np.arange(1, 101)[:, None]))
    assert [part.shape[0] for part in parts] == [80, 10, 10]
    assert sorted(np.concatenate([part.data for part in parts])) == list(range(1, 101))


def test_hiding_keeps_half_or_a_querys_worth():
    whole, random = sparse(np.tril(np.ones((40, 40)))[5:] * np.arange(1, 41)), np.random.default_rng(0)
    half, query = hide_half(whole, random), hide_all_but_a_query(whole, random)
    assert np.diff(half.indptr).tolist() == [terms - terms // 2 for terms in range(6, 41)]
    assert set(np.diff(query.indptr)) == {2, 3}
    for visible in (half, query):
        assert (visible != whole.multiply(presence(visible))).nnz == 0


def test_metrics_on_a_record_worked_by_hand():
    whole = sparse([[9, 8, 7, 6, 5, 4, 0, 0, 0, 0]])
    visible = sparse([[9, 8, 0, 0, 0, 0, 0, 0, 0, 0]])
    scores = score_predictions(Fixed([9, 8, 0, 6, 0, 4, 7, 0, 0, 0]), whole, visible)
    assert (scores.mse, scores.mser) == pytest.approx((123 / 10, 123 / 6))
    assert (scores.aptk, scores.hidden_precision, scores.hidden_top) == pytest.approx((2 / 3, 2 / 3, 1 / 3))


def test_only_the_papers_extraction_counts_a_name_inside_another(load_trials):
    searcher = load_trials([Trial("A", title="Lung cancer"), Trial("B", title="Asthma")])
    assert np.diff(utility_matrix_of(searcher, "paper", 1).indptr).tolist() == [3, 1]
    assert np.diff(utility_matrix_of(searcher, "tagger", 1).indptr).tolist() == [1, 1]


def test_one_command_measures_every_recommender(four_fields, cli):
    output = cli("evaluate", "recommenders").stdout
    assert output.startswith("200 trials, ")
    for model in ("cosine", "ease", "paper", "blend (default)"):
        assert figures(output, model)[4] == 1
    assert figures(output, "echo")[4] < 0.4
    assert "paper, epoch 2: loss" in output


def test_tuning_lists_the_best_settings_first(four_fields, cli):
    rows = [line.split() for line in cli("evaluate", "tune-paper").stdout.splitlines()]
    hidden_top = [float(row[-1]) for row in rows if len(row) == 9]
    assert len(hidden_top) > 10
    assert hidden_top == sorted(hidden_top, reverse=True)


def test_a_retrained_network_can_replace_the_shipped_one(four_fields, cli, tmp_path):
    assert cli("evaluate", "train-blend", tmp_path / "blend.json").exit_code == 0
    network = msgspec.json.decode((tmp_path / "blend.json").read_bytes(), type=Network)
    training, _, test = split_records(utility_matrix_of(four_fields, "tagger", 20))
    visible = hide_half(test, np.random.default_rng(0))
    assert score_predictions(Blend(network).fit(training), test, visible).hidden_precision == 1


def test_too_few_trials_are_refused(load_trials, cli):
    load_trials([Trial("A", title="Asthma")])
    result = cli("evaluate", "recommenders")
    assert result.exit_code == 2
    assert "Too few trials" in result.stderr


def test_the_papers_sample_is_balanced_and_each_pair_is_tested_once():
    labels = [Label("1", f"T{at}", at < 10) for at in range(50)]
    sample = balanced_sample(labels)
    assert len(set(sample)) == 20
    assert set(labels[:10]) < set(sample)
    assert sorted(np.concatenate([test for _, test in paper_folds(sample)])) == list(range(20))


def test_the_real_labels_have_the_papers_count(shared):
    assert sum(label.is_human_pm for label in read_pm_labels(shared / "judged" / "pm2017")) == 3959


@pytest.mark.parametrize(
    ("title", "found"),
    [
        ("Treating patients with ERBB2 tumors", [True, True, True, True]),
        ("Treating patients with HER2 tumors", [False, True, False, True]),
        ("Treating cancer patients with Herceptin", [False, False, True, True]),
        ("Treating patients with ERBB2 asthma", [False] * 4),
        ("Treating mice with ERBB2 tumors", [False] * 4),
        ("Counting patients with ERBB2 tumors", [False] * 4),
    ],
)
def test_boolean_search_needs_all_four_aspects(vocabulary, title, found):
    pair = Pair(genes_in("ERBB2 Amplification", vocabulary), ten_fields(Trial("T", title=title)))
    assert [pm_paper.boolean_search(pair, *way) for way in pm_paper.BOOLEAN_EXPANSIONS.values()] == found


def test_tokens_carry_their_field_and_expansion_adds_the_gene(vocabulary):
    pair = Pair(
        genes_in("ERBB2", vocabulary), ten_fields(Trial("T", title="HER2", summary="Herceptin, herceptin"))
    )
    plain = {"brief title:her2", "summary:herceptin"}
    assert pm_paper.field_tokens(pair) == plain
    assert pm_paper.field_tokens(pair, synonyms=True) == plain | {"brief title:erbb2"}
    assert pm_paper.field_tokens(pair, synonyms=True, drugs=True) == plain | {
        "brief title:erbb2",
        "summary:erbb2",
    }


def test_one_command_gives_both_human_pm_tables(load_trials, cli, tmp_path):
    titles = ["Treating patients with HER2 tumors", "Exercise for asthma"]
    load_trials([Trial(f"T{at}", title=titles[at % 2], summary=f"Site {at}") for at in range(24)])
    judgments = [f"1,T{at},{'Not PM' if at % 2 else 'Human PM'}" for at in range(30)]
    topic = "<disease>Breast cancer</disease><gene>ERBB2</gene><demographic>50-year-old female</demographic>"
    assert cli("evaluate", "human-pm-paper", tmp_path).exit_code == 2
    for year in (tmp_path / "pm2017", tmp_path / "pm2018"):
        year.mkdir()
        (year / "judgments.csv").write_text(
            "\n".join(["trec_topic_number,trec_doc_id,pm_rel_desc", *judgments])
        )
        (year / "topics.xml").write_text(f'<topics><topic number="1">{topic}</topic></topics>')

    output = cli("evaluate", "human-pm-paper", tmp_path).stdout
    assert "pm2017: 24 pairs, 12 of them Human PM" in output
    assert figures(output, "no expansion") == [50, 0, 0]
    assert figures(output, "gene synonyms") == [100, 100, 100]
    for classifier in pm_paper.CLASSIFIERS:
        assert figures(output, classifier) == [100, 100, 100]
    assert figures(output, "pm2018") == [1, 1]


def test_restored_digits_are_read_better_than_masked_ones(tmp_path):
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "restore_digits.py"))
    output = (
        CliRunner().invoke(example["main"], [str(tmp_path / "digits.png")], catch_exceptions=False).stdout
    )
    assert figures(output, "whole") > figures(output, "restored") > [figures(output, "masked")[0] + 5]
    assert (tmp_path / "digits.png").read_bytes().startswith(b"\x89PNG")

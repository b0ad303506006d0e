"""`trialsift run` and `trialsift compare`, on the example trials."""

import json
import re
from itertools import groupby, pairwise
from pathlib import Path
from statistics import fmean

import pytest

from trialsift.model.trial import Intervention, Trial

EXAMPLES = Path(__file__).parents[3] / "examples" / "lab"
TOPICS, QRELS, VARIANTS = EXAMPLES / "topics.tsv", EXAMPLES / "qrels.txt", EXAMPLES / "variants.toml"


@pytest.fixture
def written(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def compared(cli):
    def run(*arguments):
        result = cli("compare", *arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return run


def test_a_run_lists_what_search_does(cli, written):
    lines = cli("run", written("queries", "Tagrisso\n"), "--arm", "synonyms").stdout.splitlines()
    found = json.loads(cli("search", "Tagrisso", "--arm", "synonyms", "--status", "any", "--json").stdout)
    count = len(found["hits"])
    assert count > 2
    assert lines == [
        f"1 Q0 {hit['nct_id']} {rank + 1} {count - rank} synonyms" for rank, hit in enumerate(found["hits"])
    ]


def test_tied_trials_get_strictly_falling_scores(cli, load_trials, written):
    load_trials([Trial(f"NCT0000000{number}", title="Gout") for number in range(5)])
    rows = [line.split() for line in cli("run", written("queries", "gout\ngout")).stdout.splitlines()]
    assert len(rows) == 10
    for _, topic in groupby(rows, key=lambda row: row[0]):
        assert all(float(above[4]) > float(below[4]) for above, below in pairwise(topic))


@pytest.mark.parametrize(
    ("least", "names"),
    [
        (1, {"nDCG@10": "ndcg_cut_10", "P@10": "P_10", "R@100": "recall_100", "RR": "recip_rank"}),
        (2, {"P(rel=2)@10": "P_10", "Rprec(rel=2)": "Rprec", "R(rel=2)@100": "recall_100"}),
    ],
)
def test_compare_scores_as_trec_eval_does_on_the_run_file(cli, compared, least, names):
    trec_eval = pytest.importorskip("pytrec_eval")
    qrels = trec_eval.parse_qrel(QRELS.read_text().splitlines())
    comparison = compared(TOPICS, "--qrels", QRELS)
    for arm in comparison["arms"]:
        run = trec_eval.parse_run(cli("run", TOPICS, "--arm", arm["name"]).stdout.splitlines())
        found = trec_eval.RelevanceEvaluator(qrels, names.values(), least).evaluate(run)
        for ours, theirs in names.items():
            expected = fmean(found.get(topic, {}).get(theirs, 0) for topic in qrels)
            assert arm["scores"][ours] == pytest.approx(expected)
    assert comparison["contrasts"][0]["verdict"]["outcome"] == "better"


def test_nothing_is_said_of_missing_trials_when_there_are_none(cli, written):
    topics, qrels = written("topics", "a\ttarlatamab\n"), written("qrels", "a 0 EXAMPLE-011 1")
    table = cli("compare", topics, "--qrels", qrels).stdout
    assert "nDCG@10" in table and "lacks" not in table


def test_a_judged_topic_with_no_results_counts_as_zero_and_missing_trials_are_told(cli, compared, written):
    topics = written("topics", "a\ttarlatamab\nb\tzzzzqx\nc\tasthma\n")
    qrels = written(
        "qrels", "a 0 EXAMPLE-011 1\na 0 NCT1 2\nb 0 EXAMPLE-001 1\nc 0 NCT2 1\nd 0 EXAMPLE-001 1"
    )
    comparison = compared(topics, "--qrels", qrels)
    assert [(arm["scores"]["RR"], arm["empty"]) for arm in comparison["arms"]] == [(0.5, 1), (0.5, 1)]
    table = cli("compare", topics, "--qrels", qrels).stdout
    assert "The index lacks 2 of the 4 judged trials" in table
    assert "in the index: 1 topic (c)" in table
    assert "not in the topics file: 1 topic (d)" in table
    assert table.splitlines()[-1].startswith("There are too few queries to tell expanded from raw")


@pytest.mark.parametrize("judgments", [(), ("--qrels", QRELS, "--fail-if-worse")])
def test_an_arm_whose_index_is_missing_is_an_error_and_gets_no_verdict(cli, written, tmp_path, judgments):
    variants = written("variants.toml", '[elsewhere]\nindex = "no-such-index"')
    result = cli("compare", TOPICS, "--variants", variants, "--html", tmp_path / "report.html", *judgments)
    assert (result.exit_code, result.stdout) == (4, "")
    assert "no-such-index" in result.stderr
    assert not (tmp_path / "report.html").exists()


@pytest.mark.parametrize(("arms", "exit_code"), [("raw,expanded", 0), ("raw,raw", 0), ("expanded,raw", 9)])
def test_a_job_fails_only_when_an_arm_is_worse(cli, arms, exit_code):
    assert cli("compare", TOPICS, "--qrels", QRELS, "--arms", arms, "--fail-if-worse").exit_code == exit_code


def test_without_judgments_the_most_changed_query_leads(compared, written):
    comparison = compared(written("queries", '"leptomeningeal"\nTagrisso'))
    [contrast] = comparison["contrasts"]
    changed, same = contrast["queries"]
    assert (contrast["verdict"], changed["query"]) == (None, "Tagrisso")
    assert (same["lists"]["overlap"], same["lists"]["rank_change"]) == (1, 0)
    row = next(row for row in changed["lists"]["arm"]["rows"] if row["nct_id"] == "EXAMPLE-003")
    assert (row["change"], row["other_rank"]) == ("new", None)
    assert row["added_by"][0] == "“AZD9291” (for Tagrisso)"


def test_an_addition_is_credited_only_for_a_trial_that_it_raised(compared, load_trials, written):
    titles = ["Osimertinib in NSCLC with EGFR L858R", "Osimertinib in NSCLC"]
    drugs = [Intervention(type="DRUG", name="Osimertinib")]
    load_trials(
        [Trial(f"NCT0000000{at}", title=title, interventions=drugs) for at, title in enumerate(titles)]
    )
    [query] = compared(written("queries", "EGFR L858R"))["contrasts"][0]["queries"]
    credited = {row["title"]: row["added_by"] for row in query["lists"]["arm"]["rows"] if row["added_by"]}
    assert credited == {"Osimertinib in NSCLC": ["Osimertinib (targets EGFR L858R)"]}


@pytest.mark.parametrize("spelling", ["absolute", "symbolic link", "hard link"])
def test_the_report_never_overwrites_an_input(cli, written, monkeypatch, tmp_path, spelling):
    monkeypatch.chdir(tmp_path)
    report = qrels = written("q.txt", QRELS.read_text())
    if spelling != "absolute":
        report = tmp_path / "report.html"
        (report.symlink_to if spelling == "symbolic link" else report.hardlink_to)(qrels)
    result = cli("compare", TOPICS, "--qrels", "q.txt", "--html", report)
    assert (result.exit_code, "also an input" in result.stderr) == (2, True)
    assert qrels.read_text() == QRELS.read_text()


def test_variants_are_set_against_expanded(compared):
    comparison = compared(TOPICS, "--variants", VARIANTS, "--qrels", QRELS, "--metric", "P@3")
    assert [arm["name"] for arm in comparison["arms"]] == ["expanded", "no-drugs", "exact-change"]
    assert all("P@3" in contrast["verdict"]["sentence"] for contrast in comparison["contrasts"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--arms", "raw"), "two arms"),
        (("--arms", "raw,best"), "no arm 'best'"),
        (("--fail-if-worse",), "add --qrels"),
        (("--qrels", QRELS, "--metric", "best"), "no metric"),
        (("--qrels", "missing.txt"), "Cannot read"),
        (("--html", "no/such/folder.html"), "cannot go to"),
    ],
)
def test_bad_options_get_one_line(cli, options, cause):
    result = cli("compare", TOPICS, *options)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("qrels", "cause"), [("x 0 EXAMPLE-001 1", "belong together"), ("1 0 NCT1 1", "lacks 1 of")]
)
def test_judgments_that_do_not_fit_get_no_verdict(cli, written, qrels, cause):
    result = cli("compare", TOPICS, "--qrels", written("qrels", qrels))
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


@pytest.mark.parametrize("judgments", [(), ("--qrels", QRELS)])
def test_the_report_stands_alone_and_a_bar_opens_its_query(cli, written, tmp_path, page, judgments):
    topics = written("topics", TOPICS.read_text().replace("TNBC", "TNBC <img src=x> [/bold]"))
    report = tmp_path / "report.html"
    assert cli("compare", topics, "--html", report, *judgments).exit_code == 0
    assert not re.search(r"<script|<link|<img|url\(|https?:", report.read_text(encoding="utf-8"))
    page.goto(report.as_uri())
    assert page.locator("svg rect").count() == page.locator("details").count() == 12
    page.locator("svg a[href='#arm1-4'] rect").click()
    opened = page.locator("details[open]")
    assert "TNBC <img src=x> [/bold]" in opened.inner_text()
    assert opened.locator(".list").count() == 2
    assert "Sacituzumab" in opened.inner_text()

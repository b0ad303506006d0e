import json
import subprocess

import pytest
from processes import TRIALSIFT

from trialsift.model.trial import Trial


def test_search_lists_trials_with_their_conflicts_and_what_is_hidden(cli):
    result = cli("search", "58F NSCLC EGFR L858R, progressed on Tagrisso", "--near", "Seattle")
    assert result.exit_code == 0
    for words in (
        "Prior therapy: Osimertinib",
        "EXAMPLE-001",
        "Seattle, Washington",
        "Conflict:",
        "(patient: had osimertinib)",
        " failed, ",
        "Ask next:",
        "Filters hide",
    ):
        assert words in result.stdout
    assert "invented examples" in result.stdout


@pytest.mark.parametrize(("command", "extra"), [("search", {"facets": "true"}), ("expand", {})])
def test_json_is_what_the_api_replies(cli, client, command, extra):
    printed = json.loads(cli(command, "Tagrisso", "--arm", "synonyms", "--json").stdout)
    assert (
        printed
        == client.get(f"/api/{command}", query_string={"q": "Tagrisso", "arm": "synonyms", **extra}).json
    )


def test_a_note_can_come_from_standard_input(cli):
    result = cli(
        "search", "-", "--status", "any", "--size", "1", "--json", input="Lung adenocarcinoma.\nGefitinib"
    )
    assert [hit["nct_id"] for hit in json.loads(result.stdout)["hits"]] == ["EXAMPLE-013"]


def test_expand_gives_each_addition_a_weight_and_a_source(cli):
    lines = cli("expand", "NSCLC EGFR L858R").stdout.splitlines()
    weight, *words = next(line for line in lines if "Osimertinib" in line).split()
    assert 0 < float(weight) <= 1
    assert " ".join(words) == "Osimertinib (targets EGFR L858R)"


@pytest.mark.parametrize(
    "arguments",
    [
        [" "],
        ["x" * 20_001],
        ["x", "--near", "Nowhereville"],
        ["x", "--within", "5"],
        ["x", "--size", "-1"],
        ["x", "--status", "ajar"],
    ],
)
def test_bad_input_gets_one_line(cli, arguments):
    result = cli("search", *arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_a_trials_text_cannot_steer_the_terminal(cli, alias, load_trials):
    load_trials([Trial("T", title="Asthma \x1b]0;title\x07 study")])
    printed = cli("search", "asthma \udcff").stdout
    assert "Asthma  ]0;title  study" in printed


@pytest.mark.parametrize("command", ["search", "expand"])
def test_a_terminal_in_latin_1_gets_escapes_for_what_it_cannot_show(
    engine, examples_alias, monkeypatch, command
):
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    words = [*TRIALSIFT, command, "Tagrisso", "--url", engine.url, "--index", examples_alias]
    result = subprocess.run(words, capture_output=True, encoding="latin-1")
    assert (result.returncode, result.stderr) == (0, "")
    assert "Osimertinib" in result.stdout


@pytest.mark.parametrize("command", ["search", "expand"])
def test_files_and_facts_stand_in_for_the_query(cli, tmp_path, command):
    (tmp_path / "note.txt").write_text("NSCLC, progressed on Tagrisso")
    printed = cli(command, "--file", tmp_path / "note.txt", "--patient", '{"markers": [{"name": "Xyzzy"}]}')
    assert "Osimertinib" in printed.stdout and "Warning: “Xyzzy” is not a known name" in printed.stdout
    assert cli(command, "--file", tmp_path / "missing").exit_code == cli(command).exit_code == 2

import json

from studies import nct, study


def test_a_users_table_makes_a_new_name_find_trials_and_outlasts_a_rebuild(cli, alias, tmp_path):
    trials, table = tmp_path / "trials.json", tmp_path / "ours.tsv"
    trials.write_text(json.dumps([study(1, title="XQ-7001 in Lung Cancer"), study(2)]))
    table.write_text("kind\tname\tsynonyms\ndrug\tZorbatinib\tXQ-7001\n")

    def found():
        return [hit["nct_id"] for hit in json.loads(cli("search", "zorbatinib", "--json").stdout)["hits"]]

    cli("index", str(trials))
    assert found() == []
    added = cli("vocabulary", "add", str(table))
    assert added.exit_code == 0
    assert "+1 concepts" in added.stderr
    assert found() == [nct(1)]
    cli("index", str(trials))
    assert found() == [nct(1)]


def test_a_bad_file_gets_one_line_and_changes_nothing(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("not a release")
    before = cli("status", "--json").stdout
    refused = cli("vocabulary", "import", str(tmp_path / "notes.txt"))
    assert refused.exit_code == 2
    assert refused.stderr.count("\n") == 1
    assert "notes.txt" in refused.stderr
    assert cli("status", "--json").stdout == before

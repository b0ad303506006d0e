"""What another release stored is opened whole, and search is never taken down in silence."""

import json

import pytest
from processes import get, serving
from studies import studies, write

from trialsift.expander.search import Searcher
from trialsift.indexer.generations import companion, generation
from trialsift.indexer.generations.info import FORMAT
from trialsift.indexer.loading import frame
from trialsift.settings import Settings
from trialsift.webui.application import WebSettings, create_app


@pytest.fixture
def mark(engine, alias, cli, tmp_path, monkeypatch):
    """Loads three trials, and gives a way to describe the live ones as another release's."""
    monkeypatch.setattr(generation, "RECHECK_SECONDS", 0)
    monkeypatch.setattr(frame, "RECHECK_SECONDS", 0)
    cli("index", write(tmp_path / "a.json", studies(3)))

    def change(**fields):
        index, info = companion.read_info(engine, alias)
        for name, value in fields.items():
            setattr(info, name, value)
        companion.write_companion(engine, index, info, {})
        return index

    return change


@pytest.fixture
def web(engine, alias):
    return create_app(Searcher(engine, alias), WebSettings()).test_client()


def status(cli):
    return json.loads(cli("status", "--json").stdout)


def test_every_door_says_what_is_needed_and_rollback_does_not_undo_it(mark, cli, web):
    mark(tagger_version=0)
    assert (
        "is down. Another release of trialsift loaded the trials; run `trialsift retag`"
        in cli("status").stdout
    )
    ready = web.get("/readyz")
    assert (ready.status_code, ready.json["needs"]) == (503, status(cli)["needs"])
    assert status(cli)["needs"] in cli("sync").stderr
    assert "100% of the trials" in cli("retag", "--progress").stderr
    refused = cli("rollback")
    assert (refused.exit_code, "cannot search it" in refused.stderr) == (2, True)
    assert (status(cli)["needs"], web.get("/readyz").status_code) == ("", 200)


def test_serve_warns_and_up_retags(engine, alias, mark):
    mark(tagger_version=0)
    for command, said, code in [("serve", "trialsift retag", 503), ("up", "100% of the trials", 200)]:
        with serving(
            command, url=engine.url, index=alias, analyzer=Settings.from_environment().analyzer
        ) as server:
            assert (said in server.log(), get(f"{server.url}/readyz").status) == (True, code)


def test_a_staged_upgrade_is_searched_while_the_old_trials_stay_live(mark, cli, web):
    assert "nothing to stage" in cli("retag", "--stage").stderr
    old = mark(tagger_version=0)
    assert cli("retag", "--stage").exit_code == cli("retag", "--stage").exit_code == 0
    assert (status(cli)["index"], bool(status(cli)["staged_index"])) == (old, True)
    assert web.get("/api/search?q=osimertinib").json["total"] == 3
    assert json.loads(cli("retag", "--json").stdout)["unchanged"] == 3
    assert (status(cli)["previous_index"], status(cli)["staged_index"]) == (old, "")
    assert web.get("/api/search?q=osimertinib").json["total"] == 3


def test_a_later_releases_load_can_be_rolled_back(mark, cli, web):
    cli("retag")
    mark(format=FORMAT + 1)
    assert "A later release" in web.get("/readyz").json["needs"]
    assert (cli("rollback").exit_code, web.get("/readyz").status_code) == (0, 200)

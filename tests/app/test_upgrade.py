"""What another release stored is opened whole, and search is never taken down in silence."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import urllib3
from processes import get, run, serving
from registry_double import RegistryDouble
from studies import FULL_JSON, NEW_CSV, nct, studies, study, write

from trialsift.expander.search import Searcher
from trialsift.indexer.generations import companion, generation
from trialsift.indexer.generations.info import FORMAT
from trialsift.indexer.loading import frame
from trialsift.settings import Settings
from trialsift.webui.application import WebSettings, create_app

ROOT = Path(__file__).parents[2]
LAST_RELEASE = "89cdee4"
TABLE = b"kind\tname\tsynonyms\ndrug\tOsimertinib\tZorbax\n"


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


@pytest.fixture
def last_release(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    source, programs = tmp_path / "source", tmp_path / "venv" / "bin"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, source], check=True)
    subprocess.run(["git", "checkout", "--quiet", LAST_RELEASE], cwd=source, check=True)
    pinned = [source, "-c", source / "constraints.txt"]
    subprocess.run([programs / "pip", "install", "--quiet", "--no-compile", *pinned], check=True)
    return [programs / "trialsift"]


@pytest.mark.package
def test_all_that_the_last_release_stored_is_opened_with_no_gap_in_search(
    engine, alias, last_release, tmp_path
):
    def command(*arguments, **program):
        done = run(*arguments, **program, **settings)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def old(*arguments):
        return command(*arguments, program=last_release)

    def found(server):
        return get(f"{server.url}/api/search?q=Zorbax&status=any").json()["total"]

    def grade(server, trial):
        body = {"q": "lung cancer", "trial": trial, "level": 2}
        return urllib3.request(
            "PUT", f"{server.url}/lab/grades", json=body, headers={"X-Grader-Key": key}
        ).status

    def stored(number):
        return engine.request("GET", f"/{alias}/_source/{nct(number)}")

    criteria = "Key inclusion criteria:\n* Adults\nKey exclusion criteria:\n* Pregnancy"
    second = study(2, eligibilityModule={"eligibilityCriteria": criteria})
    with RegistryDouble([FULL_JSON, second, *studies(3, first=3)]) as double:
        settings = {"url": engine.url, "index": alias, "home": tmp_path, "registry_url": double.url}
        old("index", "registry", "--condition", "lung", "--recommender", "cosine", "--recommender", "paper")
        old("index", "--update", write(tmp_path / "a.csv", NEW_CSV.encode()))
        old("vocabulary", "add", write(tmp_path / "ours.tsv", TABLE))
        old("experiment", "start", "spring", "--method", "split")
        key = old("grades", "invite", "me").strip()
        before, with_row = companion.read_info(engine, alias)[1], stored(1)

        with serving("serve", program=last_release, **settings) as old_server:
            assert (grade(old_server, nct(1)), get(f"{old_server.url}/?q=lung+cancer").status) == (204, 200)
            assert "trialsift retag" in command("status")
            assert "Your vocabulary is kept" in command("retag", "--stage")
            with serving("serve", **settings) as server:
                assert found(old_server) == found(server) == 5
                old_server.interrupt()
                command("retag")
                assert (found(server), grade(server, nct(2))) == (5, 204)

        assert run("rollback", **settings).returncode == 2
        old("rollback")
        assert nct(2) in old("search", "Zorbax")
        with serving("up", **settings) as server:
            assert found(server) == 5

        live = generation.LiveGeneration(engine, alias).get()
        for kept in ("count", "cursor", "scope", "data_date", "own_vocabulary"):
            assert getattr(live.info, kept) == getattr(before, kept)
        assert (before.recommenders, live.info.recommenders) == (["cosine", "paper"], ["paper"])
        assert (before.format, live.info.format) == (1, FORMAT)
        assert set(live.vocabulary.table.keys) > set(generation.packaged_vocabulary().table.keys)
        for kept in ("row", "record_date", "status", "sites", "inclusion", "exclusion"):
            assert stored(1)[kept] == with_row[kept]
        command("grades", "export", tmp_path / "graded")
        assert sorted((tmp_path / "graded" / "qrels.txt").read_text().split()[2::4]) == [nct(1), nct(2)]
        assert "running" in command("experiment", "list")
        report = json.loads(command("experiment", "report", "spring", "--json"))
        assert sum(arm["searches"] for arm in report["arms"]) == 1

        assert stored(2)["criteria"].startswith("Inclusion Criteria:")
        command("sync")
        assert stored(2)["criteria"] == criteria.replace("*", "-")

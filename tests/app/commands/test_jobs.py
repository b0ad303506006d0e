import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from conftest import wait_for
from registry_double import RegistryDouble
from studies import nct, studies, study, write


@pytest.fixture
def double():
    with RegistryDouble() as double:
        yield double


@pytest.fixture
def environment(engine, alias, double, tmp_path):
    return {
        "TRIALSIFT_URL": engine.url,
        "TRIALSIFT_INDEX": alias,
        "TRIALSIFT_HOME": str(tmp_path),
        "TRIALSIFT_REGISTRY_URL": double.url,
    }


@pytest.fixture
def run(cli, environment):
    return lambda *arguments: cli(*arguments, env=environment)


def test_an_operators_week(run, double, tmp_path):
    assert "none under" in run("status").stdout
    double.studies = [*studies(3), study(4, status="COMPLETED")]
    loaded = run("index", "registry", "--condition", "lung", "--status", "open")
    assert (loaded.exit_code, loaded.stderr) == (0, "")
    assert "3 trials are live" in loaded.stdout
    double.studies[0] = study(1, status="SUSPENDED", date="2025-03-08")
    assert json.loads(run("sync", "--json").stdout)["sent"] == 1
    status = json.loads(run("status", "--json").stdout)
    assert (status["by_status"], status["data_date"]) == ({"RECRUITING": 2, "SUSPENDED": 1}, "2025-03-08")
    assert "data up to 2025-03-01" in run("rollback").stdout
    assert "3 sent" in run("retag").stdout
    assert "retag, started" in run("status").stdout


def test_failures_have_their_own_exit_codes_and_a_json_summary(run, double, tmp_path):
    double.faults = [403]
    empty = write(tmp_path / "empty.json", [])
    for arguments, exit_code, outcome in [
        (["index", tmp_path / "missing.json"], 2, "failed"),
        (["index", "registry"], 3, "failed"),
        (["sync"], 4, "failed"),
        (["index", empty], 6, "refused"),
    ]:
        result = run(*arguments, "--json")
        summary = json.loads(result.stdout)
        assert (result.exit_code, summary["outcome"]) == (exit_code, outcome)
        assert result.stderr == f"Error: {summary['error']}\n"


def test_a_job_that_reaches_no_engine_does_not_say_that_no_trials_are_live(cli):
    summary = json.loads(cli("sync", "--json", env={"TRIALSIFT_URL": "not an address"}).stdout)
    assert (summary["outcome"], summary["trials"]) == ("failed", None)


@pytest.mark.parametrize(
    "arguments", [["a.json", "--status", "open"], ["registry", "--zip", "--condition", "lung"]]
)
def test_narrowing_that_would_be_ignored_is_refused(run, double, arguments):
    result = run("index", *arguments)
    assert (result.exit_code, "--status" in result.stderr, double.requests) == (2, True, [])


@pytest.mark.parametrize(("ending", "exit_code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_search_outlasts_a_killed_load_and_the_next_run_resumes(
    engine, alias, run, environment, double, tmp_path, ending, exit_code
):
    def written():
        return engine.request("GET", f"/{alias}-*/_stats/indexing")["_all"]["primaries"]["indexing"][
            "index_total"
        ]

    run("index", write(tmp_path / "a.json", study(1)))
    bulky = {"armsInterventionsModule": {"armGroups": [{"description": "x" * 400_000}]}}
    double.studies = studies(40, **bulky) + studies(10_000, first=41)
    double.faults = [None] * 10 + ["stall"]
    command = [sys.executable, "-P", "-m", "trialsift", "index", "registry"]
    with subprocess.Popen(command, env=os.environ | environment, stderr=subprocess.PIPE) as job:
        wait_for(lambda: written() > 20)
        workers = psutil.Process(job.pid).children()
        job.send_signal(ending)
        # The workers hold the pipe too, so it only closes once they have all ended.
        assert b"Traceback" not in job.communicate(timeout=120)[1]
    assert (job.returncode, bool(workers)) == (exit_code, True)
    assert nct(1) in run("search", "osimertinib").stdout
    assert "interrupted" in run("status").stdout
    double.studies, double.faults = double.studies[:50], []
    summary = json.loads(run("index", "registry", "--json").stdout)
    assert (summary["trials"], summary["unchanged"] > 0) == (50, True)

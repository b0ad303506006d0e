import json
import os
import select
import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
import urllib3
from conftest import temporary_home
from processes import get, run, serving
from werkzeug.wrappers import Request, Response

from trialsift.embedded import process
from trialsift.embedded.state import State
from trialsift.indexer.engine.client import Engine
from trialsift.indexer.engine.retrying import patiently
from trialsift.model.errors import UnavailableError
from trialsift.settings import Settings, connect


@pytest.fixture(scope="module")
def installed():
    with temporary_home() as folder:
        folder.chmod(0o755)
        yield folder / "a home with spaces"


@pytest.fixture
def home(installed):
    yield installed
    embedded(installed).stop()


def embedded(home):
    return Settings(home=home, heap_mb=512).embedded_engine()


def engines_of(home):
    option = f"-Dopensearch.path.conf={home.resolve()}/engine/config"
    return [found for found in psutil.process_iter(["cmdline"]) if option in (found.info["cmdline"] or [])]


def kill_engine(home):
    [running] = engines_of(home)
    running.kill()
    while not process.has_ended(running.pid):
        time.sleep(0.05)


def test_up_serves_examples_through_a_crash_and_ctrl_c_stops_the_engine_that_it_started(home):
    with serving("up", home=home) as server:
        found = get(f"{server.url}/api/search?q=Tagrisso").json()
        assert found["hits"][0]["nct_id"].startswith("EXAMPLE-")
        assert run("status", home=home).returncode == 0
        [running] = engines_of(home)
        assert running.uids().effective != 0

        kill_engine(home)
        with socket.create_server(("127.0.0.1", State.read(embedded(home).folder).port)) as squatter:
            assert any(get(f"{server.url}/readyz").status == 200 for _ in range(8))
            assert [get(f"{server.url}/api/search?q=Tagrisso").json() for _ in range(6)] == [found] * 6
            assert select.select([squatter], [], [], 0)[0] == [], "nothing may go to the former port"

        assert server.interrupt() == 0
        assert "Traceback" not in server.log()
    assert engines_of(home) == []


def test_the_engine_outlives_ctrl_c_and_down_while_a_job_runs(home):
    with serving("up", home=home) as server, closing(embedded(home).connect("job")) as job:
        server.interrupt()
        refused = run("down", home=home)
        assert (refused.returncode, "--force" in refused.stderr) == (1, True)
        assert job.request("GET", "/_cluster/health")["number_of_nodes"] == 1

    with serving("up", home=home) as second:
        second.interrupt()
    assert embedded(home).is_running(), "only the `up` that started it may stop it"
    assert run("down", home=home).returncode == 0
    assert engines_of(home) == []


def test_commands_that_start_at_once_share_one_engine_which_they_bring_back_if_it_dies(home):
    with ThreadPoolExecutor(3) as pool:
        clients = list(pool.map(lambda _: embedded(home).connect(), range(3)))
        [url] = {client.url for client in clients}
        clients[0].request("PUT", "/kept/_doc/1", {"answer": 42})
        kill_engine(home)
        answers = pool.map(lambda client: client.request("GET", "/kept/_source/1", timeout=240), clients)
        assert list(answers) == [{"answer": 42}] * 3
    assert ({client.url for client in clients}, len(engines_of(home))) == ({url}, 1)

    embedded(home).stop()
    for client in clients:
        with closing(client), pytest.raises(UnavailableError, match="was stopped"):
            client.request("GET", "/")
    assert engines_of(home) == []


def test_an_engine_that_an_earlier_release_left_running_gets_a_key_and_keeps_its_data(home):
    (folder := embedded(home).folder).mkdir(parents=True, exist_ok=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    state = {"port": port, "pid": process.launch(folder, port, 512, key=None), "ready": True, "format": 1}
    (folder / "state.json").write_text(json.dumps(state))
    with closing(Engine(f"http://127.0.0.1:{port}")) as keyless:
        patiently(lambda: keyless.request("PUT", "/earlier/_doc/1", {"answer": 42}))
        with closing(embedded(home).connect()) as engine:
            assert engine.request("GET", "/earlier/_source/1") == {"answer": 42}
            check_that_only_its_owner_gets_in(engine, folder)


def check_that_only_its_owner_gets_in(engine, folder):
    for method, path in [("POST", "/earlier/_close"), ("GET", "/_search"), ("DELETE", "/earlier")]:
        for headers in ({}, {"Authorization": "ApiKey guess"}):
            assert urllib3.request(method, engine.url + path, headers=headers).status == 401
    assert engine.request("GET", "/earlier/_source/1")

    [node] = engine.request("GET", "/_nodes/transport")["nodes"].values()
    # As a client of the port between nodes, the engine is itself turned away there.
    engine.request(
        "PUT", "/_cluster/settings", {"transient": {"cluster.remote.me.seeds": node["transport_address"]}}
    )
    assert b"no requests from other nodes" in engine.send("GET", "/me:earlier/_search").body

    [running] = engines_of(folder.parent)
    assert State.read(folder).key not in " ".join(running.cmdline())
    for name in ("state.json", "engine.log", "data", "logs", "config"):
        assert (folder / name).stat().st_mode & 0o077 == 0, name


def test_the_engine_is_installed_from_a_mirror_whose_password_no_error_shows(serve):
    asked = []

    @Request.application
    def empty_mirror(request):
        asked.append(request.path)
        return Response(status=404)

    mirror = serve(empty_mirror).replace("//", "//me:hunter2@") + "/mirror"
    with temporary_home() as home:
        refused = run("status", home=home, conda_channel=mirror)
    assert (refused.returncode, "TRIALSIFT_CONDA_CHANNEL" in refused.stderr) == (3, True)
    assert "hunter2" not in refused.stderr
    assert {path.split("/")[1] for path in asked} == {"mirror"}


def test_an_engine_that_cannot_start_points_to_its_log(home):
    with pytest.raises(UnavailableError, match=r"did not start; see .*engine\.log"):
        connect(Settings(home=home, heap_mb=10**12))


def test_down_and_serve_start_nothing(tmp_path):
    assert run("down", home=tmp_path).stdout == "The embedded engine is not running.\n"
    refused = run("serve", home=tmp_path)
    assert (refused.returncode, "trialsift up" in refused.stderr) == (3, True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root drops privileges")
def test_root_can_have_a_home_below_a_private_folder_which_stays_private(tmp_path):
    tmp_path.chmod(0o700)
    home = tmp_path / "home"
    try:
        with closing(embedded(home).connect()) as engine:
            assert engine.request("GET", "/_cluster/health")["number_of_nodes"] == 1
        assert tmp_path.stat().st_mode & 0o777 == 0o700
        assert run("down", home=home).stdout == "Stopped the embedded engine.\n"
    finally:
        embedded(home).stop()
        shutil.rmtree(embedded(home).folder)

    refused = run("status", home=home)
    assert (refused.returncode, "delete the link" in refused.stderr) == (2, True)

import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
from conftest import temporary_home
from processes import get, run, serving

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


def test_up_serves_examples_and_ctrl_c_stops_the_engine_that_it_started(home):
    with serving("up", home=home) as server:
        found = get(f"{server.url}/api/search?q=Tagrisso").json()
        assert found["hits"][0]["nct_id"].startswith("EXAMPLE-")
        assert run("status", home=home).returncode == 0
        [process] = engines_of(home)
        assert process.uids().effective != 0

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


def test_commands_that_start_at_once_share_one_engine_which_keeps_its_port_and_data(home):
    with ThreadPoolExecutor(3) as pool:
        clients = list(pool.map(lambda _: embedded(home).connect(), range(3)))
    [url] = {client.url for client in clients}
    [process] = engines_of(home)
    clients[0].request("PUT", "/kept/_doc/1", {"answer": 42})
    for client in clients:
        client.close()

    process.kill()
    process.wait()
    with closing(embedded(home).connect()) as restarted:
        assert restarted.url == url
        assert restarted.request("GET", "/kept/_source/1") == {"answer": 42}

    embedded(home).stop()
    with (
        socket.create_server(("127.0.0.1", int(url.rpartition(":")[2]))),
        closing(embedded(home).connect()) as moved,
    ):
        assert moved.url != url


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

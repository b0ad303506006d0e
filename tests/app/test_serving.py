import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import urllib3
from processes import get, run, serving

from trialsift.examples import EXAMPLE_FILES
from trialsift.settings import Settings


@pytest.fixture(scope="module")
def server(engine, examples_alias):
    with serving("serve", url=engine.url, index=examples_alias) as running:
        yield running


@pytest.fixture
def external(engine, alias, tmp_path):
    return {
        "url": engine.url,
        "index": alias,
        "home": tmp_path,
        "analyzer": Settings.from_environment().analyzer,
    }


def test_sixty_four_clients_at_once_all_get_the_same_answer(server):
    with urllib3.PoolManager(maxsize=64, retries=False) as pool, ThreadPoolExecutor(64) as clients:
        replies = list(
            clients.map(lambda _: pool.request("GET", f"{server.url}/api/search?q=NSCLC"), range(192))
        )
    assert {reply.status for reply in replies} == {200}
    assert len({reply.data for reply in replies}) == 1


def test_queries_reach_no_log_even_in_a_malformed_request(server):
    get(f"{server.url}/?q=Zebulon+NSCLC")
    with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2]))) as connection:
        connection.sendall(b"GET /?q=Zebulon has NSCLC HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 400"
    assert "Refused a malformed request" in server.log()
    assert "NSCLC" not in server.log()
    assert "Zebulon" not in server.log()


def test_a_port_in_use_is_reported_before_anything_is_loaded(engine, alias, external):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = run("up", *EXAMPLE_FILES, "--port", taken.getsockname()[1], **external)
    [line] = refused.stderr.splitlines()
    assert (refused.returncode, "--port" in line) == (2, True)
    assert engine.request("GET", f"/{alias}*") == {}


def test_up_ends_with_the_error_of_a_source_that_cannot_be_read(external, tmp_path):
    refused = run("up", tmp_path / "missing.zip", "--port", 0, **external)
    [line] = refused.stderr.splitlines()
    assert (refused.returncode, "missing.zip" in line) == (2, True)


def test_real_trials_replace_the_examples_and_are_still_there_next_time(external, tmp_path):
    source = tmp_path / "trial.json"
    source.write_text(
        '{"protocolSection": {"identificationModule": {"nctId": "NCT00000001", "briefTitle": "Asthma"}}}'
    )
    with serving("up", **external) as examples:
        assert "invented" in examples.log()
    with serving("up", source, **external):
        pass
    with serving("up", **external) as real:
        listed = get(f"{real.url}/es/_search").json()["hits"]["hits"]
    assert [hit["_id"] for hit in listed] == ["NCT00000001"]

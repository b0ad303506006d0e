"""Nodes that hang, beside nodes that are only slow."""

import threading
import time
from contextlib import closing

import pytest
from werkzeug.wrappers import Request, Response

from trialsift.indexer.engine import pool
from trialsift.indexer.engine.client import Engine
from trialsift.model.errors import UnavailableError


class FakeNode:
    def __init__(self, serve):
        self.awake = threading.Event()
        self.awake.set()
        self.searches = 0
        self.work = lambda request: None
        self.status = 200
        self.url = serve(Request.application(self.answer))

    def answer(self, request):
        self.searches += request.path != "/"
        self.awake.wait(60)
        if request.path != "/":
            self.work(request)
        return Response("{}", self.status, mimetype="application/json")


@pytest.fixture
def nodes(serve, monkeypatch):
    monkeypatch.setattr(pool, "HUNG_SECONDS", 1.0)
    first, second = FakeNode(serve), FakeNode(serve)
    yield first, second
    first.awake.set()
    second.awake.set()


def connect(*nodes, **options):
    return closing(Engine(pool.Pool(",".join(node.url for node in nodes), **options)))


def search(engine):
    return engine.request("POST", "/trials/_search", {}, timeout=3600)


def test_a_hung_node_costs_one_wait_and_gets_its_turns_back_when_it_wakes(nodes):
    hung, well = nodes
    hung.awake.clear()
    with connect(hung, well) as engine:
        assert [search(engine) for _ in range(10)] == [{}] * 10
        engine.request("PUT", "/trials/_doc/1", {}, timeout=3600)
        assert hung.searches == 1
        hung.awake.set()
        assert any(search(engine) == {} and hung.searches > 1 for _ in range(1000))


def test_a_search_that_a_well_node_passed_to_the_hung_one_is_sent_again_for_its_own_shards(nodes):
    hung, well = nodes
    hung.awake.clear()
    well.work = lambda request: request.args.get("preference") == "_local" or hung.awake.wait(60)
    with connect(well, hung) as engine:
        assert (search(engine), well.searches) == ({}, 2)


def test_when_the_only_node_hangs_requests_fail_without_piling_up_until_it_wakes(nodes):
    only, _ = nodes
    only.awake.clear()
    with connect(only) as engine:
        for _ in range(3):
            with pytest.raises(UnavailableError, match="stopped answering"):
                search(engine)
        assert only.searches == 1
        only.awake.set()
        time.sleep(0.3)
        assert search(engine) == {}


def test_a_slow_search_is_neither_given_up_nor_repeated(nodes):
    for node in nodes:
        node.work = lambda request: time.sleep(2)
    with connect(*nodes) as engine:
        assert (search(engine), sum(node.searches for node in nodes)) == ({}, 1)


def test_a_job_waits_out_a_pause(nodes):
    only, _ = nodes
    only.awake.clear()
    threading.Timer(2, only.awake.set).start()
    with connect(only, patient=True) as engine:
        assert search(engine) == {}


def test_a_node_that_is_starting_is_passed_over(nodes):
    nodes[0].status = 503
    with connect(*nodes) as engine:
        assert [search(engine), search(engine)] == [{}, {}]


@pytest.mark.parametrize("call", ["PUT /trials/_doc/1", "POST /_search/scroll"])
def test_a_write_or_a_scroll_that_timed_out_is_not_repeated(nodes, call):
    hung, well = nodes
    hung.awake.clear()
    with connect(hung, well) as engine, pytest.raises(UnavailableError, match="in time"):
        engine.request(*call.split(), {}, timeout=1)
    assert well.searches == 0

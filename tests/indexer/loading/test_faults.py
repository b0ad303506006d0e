"""Faults between a job and the real engine, and jobs that get in each other's way."""

import copy
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from studies import nct, studies, study

from trialsift.indexer.engine import bulk, retrying
from trialsift.indexer.generations.generation import LiveGeneration
from trialsift.indexer.generations.status import read_status
from trialsift.indexer.loading import jobs, lock
from trialsift.indexer.loading.errors import LockedError
from trialsift.model.errors import TrialsiftError, UnavailableError


@pytest.fixture(autouse=True)
def small_bulks(monkeypatch):
    monkeypatch.setattr(bulk, "BULK_BYTES", 3000)
    monkeypatch.setattr(bulk, "SENDERS", 1)


@pytest.fixture
def intercepting(engine):
    """An engine whose requests to paths holding `part` go to `fault(number, body, send)` instead."""

    def make(part, fault):
        faulty, numbers = copy.copy(engine), count(1)

        def send(method, path, body=None, **options):
            def forward(body=body):
                return engine.send(method, path, body, **options)

            return fault(next(numbers), body, forward) if part in path else forward()

        faulty.send = send
        return faulty

    return make


def withhold_first_item(body, send, item):
    """Answers for the bulk's first document with `item`, and never passes that one on."""
    rest = body.split(b"\n", 2)[2]
    items = json.loads(send(rest)[1])["items"] if rest else []
    return 200, json.dumps({"items": [{"index": item}, *items]}).encode()


def down_from(first):
    def fault(number, body, send):
        if number >= first:
            raise UnavailableError("down")
        return send()

    return fault


def test_rejected_items_and_requests_are_sent_again(load, live, intercepting):
    def overloaded(number, body, send):
        if number == 1:
            return 429, b"{}"
        return (
            withhold_first_item(body, send, {"status": 429, "error": {"reason": "queue"}})
            if number < 5
            else send()
        )

    assert load(studies(30), engine=intercepting("_bulk", overloaded)).sent == len(live()) == 30


def test_a_document_that_the_engine_never_takes_is_set_aside(load, live, intercepting):
    def picky(number, body, send):
        return (
            withhold_first_item(body, send, {"status": 400, "error": {"reason": "no"}})
            if number == 1
            else send()
        )

    summary = load(studies(30), engine=intercepting("_bulk", picky))
    assert (len(live()), summary.problems[0].file) == (29, nct(1))


def test_a_silently_lost_document_stops_the_switch(load, live, intercepting):
    def lossy(number, body, send):
        return withhold_first_item(body, send, {"status": 201}) if number == 1 else send()

    load(studies(3))
    with pytest.raises(UnavailableError, match="29 of the 30"):
        load(studies(30), engine=intercepting("_bulk", lossy))
    assert len(live()) == 3
    assert load(studies(30)).sent == 1


@pytest.mark.parametrize(
    "part", ["_bulk", "-20", "_refresh", "_forcemerge", "companion/_doc/vocabulary", "/_aliases"]
)
def test_a_lost_reply_does_no_harm(load, live, intercepting, part):
    def loses_reply(number, body, send):
        reply = send()
        if number == 1:
            raise UnavailableError("connection reset")
        return reply

    assert load(studies(30), engine=intercepting(part, loses_reply)).trials == len(live()) == 30


def test_the_switch_is_one_call(load, intercepting):
    calls = []
    load(studies(1))
    load(studies(1), engine=intercepting("_alias", lambda number, body, send: calls.append(body) or send()))
    assert len(calls) == 1


def test_a_rebuild_resumes_after_an_outage_and_follows_its_sources(
    engine, alias, load, live, intercepting, trial_indexes, monkeypatch
):
    first = load(studies(3))
    monkeypatch.setattr(retrying, "PATIENCE_SECONDS", 0.1)
    with pytest.raises(UnavailableError):
        load(studies(60), engine=intercepting("_bulk", down_from(5)))
    assert (len(live()), read_status(engine, alias).last_job.outcome) == (3, "failed")
    summary = load([study(2, date="2020-01-01"), *studies(58, first=3)])
    assert 0 < summary.unchanged == 59 - summary.sent
    assert (nct(1) in live(), live()[nct(2)]["last_update"]) == (False, "2020-01-01")
    assert trial_indexes() == {first.index, summary.index}


def test_a_draft_that_cannot_be_read_is_started_again(
    engine, alias, load, intercepting, trial_indexes, monkeypatch
):
    monkeypatch.setattr(retrying, "PATIENCE_SECONDS", 0.1)
    with pytest.raises(UnavailableError):
        load(studies(60), engine=intercepting("_bulk", down_from(5)))
    [draft] = trial_indexes()
    summary = load(studies(60), engine=intercepting(draft + "/", lambda *_: (503, b"{}")))
    assert (summary.sent, trial_indexes()) == (60, {summary.index})


def test_a_full_disk_is_named_and_the_next_run_resumes(engine, alias, load, live, intercepting):
    def set_flood_block(value):
        engine.request("PUT", f"/{alias}-*/_settings", {"index.blocks.read_only_allow_delete": value})

    def fills_up(number, body, send):
        if number == 3:
            set_flood_block(True)
        return send()

    load(studies(3))
    with pytest.raises(TrialsiftError, match="free some disk space"):
        load(studies(60), engine=intercepting("_bulk", fills_up))
    assert len(live()) == 3
    set_flood_block(None)
    assert load(studies(60)).unchanged > 0


@pytest.fixture
def held_up(load, intercepting):
    """Starts a rebuild, and returns once it is held up at a request to `part`, with a way to finish it."""
    reached, go_on = threading.Event(), threading.Event()

    def hold(number, body, send):
        reached.set()
        go_on.wait(120)
        return send()

    with ThreadPoolExecutor(1) as background:

        def start(part):
            job = background.submit(load, studies(30, title="Slow"), engine=intercepting(part, hold))
            assert reached.wait(120)
            return lambda: go_on.set() or job.result()

        yield start
        go_on.set()


def test_a_second_job_gives_way(engine, alias, load, held_up, monkeypatch):
    finish = held_up("_bulk")
    monkeypatch.setattr(lock.socket, "gethostname", lambda: "another-host")
    with pytest.raises(LockedError, match="Another job"):
        load(studies(1), job=jobs.update)
    assert read_status(engine, alias).last_job.outcome == "running"
    assert finish().trials == 30


@pytest.mark.parametrize("part", ["_bulk", "_forcemerge", "/_aliases"])
def test_a_stalled_job_that_wakes_cannot_touch_its_successors_load(
    engine, alias, load, live, held_up, monkeypatch, part
):
    load(studies(2))
    monkeypatch.setattr(lock, "HEARTBEAT_SECONDS", 600)
    finish = held_up(part)
    monkeypatch.setattr(lock, "HEARTBEAT_SECONDS", 0.1)
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.2)
    successor = load(studies(20, title="Quick"))
    with pytest.raises(TrialsiftError):
        finish()
    assert [trial["title"] for trial in live().values()] == ["Quick"] * 20
    assert (
        LiveGeneration(engine, alias).get().index
        == read_status(engine, alias).last_job.index
        == successor.index
    )

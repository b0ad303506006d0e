"""Live experiments, from the operator's commands to the report."""

import json
import re

import pytest
from conftest import wait_for

from trialsift.expander.experiments.live import Click, Impression
from trialsift.expander.experiments.store import Store
from trialsift.model.errors import UnavailableError
from trialsift.webui.experiments.live import COOKIE

QUERY = "Tagrisso lung cancer"


def search(client, **options):
    """The trials on the page, and its impression's id."""
    with client.get("/", query_string={"q": QUERY, **options}) as reply:
        assert reply.status_code == 200
        impression = re.search(r'data-impression="(\w+)"', reply.text)
        return re.findall(r'<li[^>]* data-nct-id="([\w-]+)"', reply.text), impression and impression[1]


@pytest.fixture
def visitor(lab_app):
    def arrive(cookie=None):
        client = lab_app.test_client()
        if cookie:
            client.set_cookie(COOKIE, cookie)
        return client

    return arrive


@pytest.fixture
def start(cli, store):
    def run(*options):
        result = cli("experiment", "start", "spring", *options)
        assert result.exit_code == 0, result.stderr

    return run


def test_nothing_is_set_or_stored_without_an_experiment(visitor, store):
    client = visitor()
    trials, impression = search(client)
    assert (bool(trials), impression, client.get_cookie(COOKIE)) == (True, None, None)
    assert store.engine.send("GET", f"/{store.alias}")[0] == 404


def test_a_split_keeps_each_visitor_on_one_arm(visitor, start):
    by_arm = {tuple(search(visitor(), arm=arm)[0]) for arm in ("raw", "expanded")}
    start("--method", "split")
    seen = [{tuple(search(visitor(f"v{number}"))[0]) for _ in range(2)} for number in range(8)]
    assert all(len(lists) == 1 for lists in seen)
    assert set.union(*seen) == by_arm


def test_interleaved_pages_hold_every_trial_of_both_arms_once(visitor, start):
    both = {trial for arm in ("raw", "expanded") for trial in search(visitor(), arm=arm, size=100)[0]}
    start()
    client = visitor()
    paged = [trial for offset in range(0, 60, 7) for trial in search(client, size=7, offset=offset)[0]]
    assert sorted(paged) == sorted(both)
    assert paged == search(client, size=100)[0]


@pytest.mark.parametrize("choice", [{"arm": "raw"}, {"arm": "expanded"}])
def test_a_chosen_arm_is_left_alone(visitor, start, choice):
    before = search(visitor(), **choice)
    start()
    assert search(visitor(), **choice) == before


@pytest.mark.parametrize("kept", [(), ("--keep-queries",), ("--keep-addresses",)])
def test_queries_and_addresses_are_stored_only_on_request(visitor, start, store, kept):
    start(*kept)
    client = visitor()
    search(client)
    assert len(list(store.scan(Impression))) == 1
    stored = str(store.engine.request("GET", f"/{store.alias}/_search"))
    assert ("Tagrisso" in stored, "127.0.0.1" in stored) == (
        "--keep-queries" in kept,
        "--keep-addresses" in kept,
    )
    cookie = client.get_cookie(COOKIE)
    assert (cookie.value in stored, cookie.http_only, cookie.same_site) == (False, True, "Lax")


@pytest.mark.parametrize(
    "query", [QUERY, f"{QUERY}. {'She is well and walks every day. ' * 5}"], ids=["query", "note"]
)
def test_a_click_in_the_browser_reaches_the_report(page, serve, lab_app, start, store, cli, query):
    start()
    page.goto(f"{serve(lab_app)}/?q={query}")
    second = page.locator("[data-nct-id]").nth(1)
    trial = second.get_attribute("data-nct-id")
    second.locator("h2 > *").click()
    wait_for(lambda: list(store.scan(Click)), seconds=30)
    assert [click.trial for click in store.scan(Click)] == [trial]
    report = json.loads(cli("experiment", "report", "--json").stdout)
    assert sum(arm["clicks"] for arm in report["arms"]) == 1
    assert "There is too little data" in cli("experiment", "report", "spring").stdout


def test_a_click_without_the_visitors_cookie_is_not_stored(visitor, start, store):
    start()
    trials, impression = search(visitor())
    visitor().post("/lab/clicks", data={"impression": impression, "trial": trials[0]}).close()
    assert list(store.scan(Click)) == []


def test_an_engine_that_refuses_to_record_fails_no_search(visitor, start, store, caplog):
    start()
    store.engine.request("PUT", f"/{store.alias}/_settings", {"index.blocks.write": True})
    assert search(visitor())[0]
    assert "Could not record" in caplog.text
    assert "Tagrisso" not in caplog.text


def test_an_unreadable_store_fails_no_search(visitor, monkeypatch):
    def away(*_):
        raise UnavailableError("away")

    usual = search(visitor())
    monkeypatch.setattr(Store, "get", away)
    assert search(visitor()) == usual


def test_one_experiment_runs_at_a_time_and_stopping_keeps_it(visitor, start, cli):
    assert cli("experiment", "stop").exit_code == cli("experiment", "report").exit_code == 4
    start()
    assert "is running" in cli("experiment", "start", "other").stderr
    assert search(visitor())[1]
    assert cli("experiment", "stop").exit_code == 0
    assert search(visitor())[1] is None
    assert "choose a new name" in cli("experiment", "start", "spring").stderr
    assert "spring" in cli("experiment", "list").stdout
    assert json.loads(cli("experiment", "report", "--json").stdout)["arms"][0]["searches"] == 1


@pytest.mark.parametrize(
    ("setting", "cause"), [('index = "other"', "`compare` only"), ('recommender = "x"', "not fitted")]
)
def test_an_arm_that_cannot_be_served_is_refused_at_the_start(cli, store, tmp_path, setting, cause):
    (tmp_path / "variants.toml").write_text(f"[odd]\n{setting}")
    result = cli("experiment", "start", "x", "--arms", "raw,odd", "--variants", tmp_path / "variants.toml")
    assert cause in result.stderr

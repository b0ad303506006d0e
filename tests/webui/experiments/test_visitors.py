"""Simulated visitors on the real pages: what they are shown, and the verdict on their clicks."""

import csv
import html
import json
import re
from random import Random

import pytest
from conftest import wait_for

from trialsift.expander.expansion.arms import ARMS, Arm
from trialsift.expander.experiments import clicks, live
from trialsift.expander.experiments.live import Experiment
from trialsift.expander.experiments.variants import Published
from trialsift.model.trial import Trial
from trialsift.webui.experiments.live import COOKIE

QUERY = "Tagrisso lung cancer"
NOTE = f"{QUERY}. {'She is well and walks every day. ' * 5}"


class Visitor:
    def __init__(self, app, cookie=None):
        self.client = app.test_client()
        if cookie:
            self.client.set_cookie(COOKIE, cookie)

    def open(self, address="/", **options):
        with self.client.get(address, query_string=options or None, follow_redirects=True) as reply:
            assert reply.status_code == 200
            self.text = reply.text
        self.trials = re.findall(r'<li[^>]* data-nct-id="([\w-]+)"', self.text)
        return self

    def follow(self, label):
        return self.open(html.unescape(re.search(rf'<a href="([^"]+)"[^>]*>\s*{label}', self.text)[1]))

    def click(self, trial):
        impression = re.search(r'data-impression="(\w+)"', self.text)[1]
        self.client.post("/lab/clicks", data={"impression": impression, "trial": trial}).close()

    @property
    def total(self):
        return int(re.search(r'id="total">(\d+)', self.text)[1])


@pytest.fixture
def begin(store):
    def start(method, arms=(ARMS["raw"], ARMS["expanded"])):
        experiment = Experiment("spring", method, arms, live.now())
        live.start(store, experiment)
        return experiment

    return start


@pytest.fixture
def report(cli):
    return lambda: json.loads(cli("experiment", "report", "--json").stdout)


@pytest.fixture
def usual(lab_app):
    return lambda arm, q=QUERY, **options: Visitor(lab_app).open(q=q, arm=arm, size=100, **options).trials


def cookie_on(experiment, position):
    return next(
        cookie
        for cookie in map(str, range(99))
        if experiment.assigned(experiment.pseudonym(cookie)) == position
    )


@pytest.mark.parametrize("method", ["split", "interleave"])
def test_reloading_paging_and_coming_back_are_one_search(lab_app, begin, report, method):
    visitor = Visitor(lab_app, cookie_on(begin(method), 1))
    for position in (0, 1, 0):
        trial = visitor.open(q=QUERY, size=2).trials[position]
        visitor.click(trial)
        visitor.open(f"/trials/{trial}", q=QUERY, size=2).follow("Back to the results")
    visitor.click(visitor.follow("Next").trials[0])
    arms = report()["arms"]
    assert (arms[1]["searches"], sum(arm["clicks"] for arm in arms)) == (1, 3)
    visitor.open(q="melanoma")
    assert report()["arms"][1]["searches"] == 2


def test_a_splits_raw_arm_is_shown_sorted_and_exported_as_raw(lab_app, begin, usual, report):
    by_date = usual("raw", sort="updated")
    visitor = Visitor(lab_app, cookie_on(begin("split"), 0)).open(q=QUERY, size=100)
    assert "Searching the typed words only" in visitor.text
    assert "Remove Osimertinib" not in visitor.text
    assert visitor.follow("Last update").trials == by_date
    assert [row[0] for row in csv.reader(visitor.follow("Export").text.splitlines())][1:] == by_date
    assert report()["arms"][0]["searches"] == 1


def test_asking_for_synonyms_on_the_raw_arm_holds_from_page_to_page(lab_app, begin, usual):
    visitor = Visitor(lab_app, cookie_on(begin("split"), 0)).open(q=QUERY, size=2)
    assert visitor.follow("Add synonyms").follow("Next").trials == usual("expanded")[2:4]


@pytest.mark.parametrize("query", [QUERY, NOTE], ids=["query", "note"])
def test_one_click_leaves_for_good(page, serve, lab_app, begin, usual, report, query):
    address = serve(lab_app)
    page.context.add_cookies([{"name": COOKIE, "value": cookie_on(begin("split"), 0), "url": address}])
    page.goto(f"{address}/?q={query}&size=100")
    with page.expect_navigation():
        page.get_by_text("Leave the experiment").click()
    shown = [hit.get_attribute("data-nct-id") for hit in page.locator("li[data-nct-id]").all()]
    assert shown == usual("expanded", query)
    assert "walks" not in page.url
    page.goto(f"{address}/?q=melanoma")
    assert page.get_by_text("Leave the experiment").count() == 0
    # An event is stored after its reply has been sent.
    wait_for(lambda: any(arm["left"] for arm in report()["arms"]))
    assert [(arm["searches"], arm["left"]) for arm in report()["arms"]] == [(1, 1), (0, 0)]


class TestOnKnownLists:
    """`raw` finds the three gout trials. With concepts, the drug finds all eleven, and QUERY the others."""

    GOUT = tuple(f"NCT0000000{number}" for number in range(3))
    LUNG = tuple(f"NCT0000001{number}" for number in range(8))

    @pytest.fixture
    def searcher(self, load_trials, monkeypatch):
        monkeypatch.setattr(clicks, "ENOUGH_VISITORS", 10)
        monkeypatch.setattr(clicks, "ENOUGH_CLICKERS", 10)
        gout = [Trial(trial, title="Tagrisso in gout", conditions=["Gout"]) for trial in self.GOUT]
        lung = [Trial(trial, title="Osimertinib in NSCLC", conditions=["NSCLC"]) for trial in self.LUNG]
        return load_trials(gout + lung)

    def browse(self, app, query, chance):
        random = Random(0)
        for cookie in range(32):
            visitor = Visitor(app, str(cookie))
            for offset in random.choice([(0, 5), (0, 0, 5), (0, 5, 0)]):
                visitor.open(q=query, size=5, offset=offset)
                for position, trial in enumerate(visitor.trials, offset):
                    if random.random() < chance(position, trial):
                        visitor.click(trial)

    @pytest.mark.parametrize("method", ["split", "interleave"])
    def test_clicks_by_position_alone_find_no_difference(self, lab_app, begin, report, usual, method):
        assert [len(usual(arm, "Tagrisso")) for arm in ("raw", "expanded")] == [3, 11]
        begin(method)
        self.browse(lab_app, "Tagrisso", lambda position, _: 0.6 - position / 50)
        assert report()["verdict"]["outcome"] == "no difference"

    @pytest.mark.parametrize("method", ["split", "interleave"])
    def test_a_better_arm_is_found(self, lab_app, begin, report, method):
        begin(method)
        self.browse(lab_app, QUERY, lambda _, trial: 0.5 if trial in self.LUNG else 0.1)
        assert report()["verdict"]["outcome"] == "better"

    def test_an_interleaving_counts_sorts_and_exports_both_lists(self, lab_app, begin):
        begin("interleave")
        visitor = Visitor(lab_app, "v")
        assert {visitor.open(q=QUERY, size=2, offset=offset).total for offset in (0, 4, 10, 2000)} == {11}
        merged = visitor.open(q=QUERY).trials
        assert [row[0] for row in csv.reader(visitor.follow("Export").text.splitlines())][1:] == merged
        assert sorted(visitor.open(q=QUERY, sort="updated").trials) == [*self.GOUT, *self.LUNG]


def test_an_interleaving_lists_only_what_its_arms_add(lab_app, begin):
    query = "NSCLC EGFR L858R"
    assert "Targeted drugs" in Visitor(lab_app).open(q=query).text
    begin("interleave", (ARMS["raw"], Arm("no-drugs", drugs=False)))
    text = Visitor(lab_app).open(q=query).text
    assert ("Synonyms" in text, "Targeted drugs" in text) == (True, False)


STALE = [Arm("old", weights={"marker.gone": 2.0}), Arm("old", recommender="gone")]


@pytest.mark.parametrize("arm", STALE, ids=["weight", "recommender"])
@pytest.mark.parametrize("finder", ["server", "command"])
def test_an_experiment_whose_arm_has_lost_a_setting_stops_and_says_why(
    lab_app, begin, store, cli, caplog, arm, finder
):
    begin("split", (ARMS["raw"], arm))
    if finder == "server":
        assert "data-impression" not in Visitor(lab_app).open(q=QUERY).text
        assert live.running(store) is None
        assert "Stopped the experiment spring" in caplog.text
    for command in ("list", "report"):
        assert re.search("stopped automatically.*gone", cli("experiment", command).stdout)
    assert cli("experiment", "start", "summer").exit_code == 0


@pytest.mark.parametrize("arm", STALE, ids=["weight", "recommender"])
def test_a_published_variant_that_has_lost_a_setting_is_withheld(lab_app, store, cli, arm):
    store.create()
    store.put(Published([arm, Arm("sound", drugs=False)]))
    text = Visitor(lab_app).open("/lab/").text
    assert (">sound</option>" in text, ">old</option>" in text, "withheld" in text) == (True, False, True)
    refused = lab_app.test_client().get("/lab/", query_string={"q": QUERY, "arm": "old"})
    assert (refused.status_code, "gone" in refused.text) == (400, True)
    assert "gone" in cli("experiment", "list").stderr

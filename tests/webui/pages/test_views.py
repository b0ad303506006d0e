from datetime import date

import pytest
from lxml import html

from trialsift.expander.search import Searcher
from trialsift.model.trial import Contact, Site, Trial
from trialsift.webui.application import WebSettings, create_app
from trialsift.webui.freshness import is_stale
from trialsift.webui.pages.template_filters import marked

PAGES = ["/", "/?q=asthma", "/trials/EXAMPLE-057?q=asthma", "/shortlist?id=EXAMPLE-057", "/nothing"]
MARKUP = '<img src=x onerror="alert(1)">'


def words(reply):
    return " ".join(html.fromstring(reply.text).text_content().split())


@pytest.mark.parametrize("address", PAGES)
def test_every_page_is_dated_private_and_says_who_decides(client, address):
    reply = client.get(address)
    for promise in (
        "Data as of 26 Nov 2026",
        "study team decides",
        "invented example",
        "trialsift index registry",
    ):
        assert promise in words(reply)
    assert reply.headers["Referrer-Policy"] == "no-referrer"
    assert "private" in reply.headers["Cache-Control"]
    assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert "unsafe" not in reply.headers["Content-Security-Policy"]
    assert "://" not in reply.text


def test_real_trials_are_credited_and_linked_and_old_data_is_called_old(load_trials):
    trial = Trial("NCT00000001", title="Asthma", last_update="2020-02")
    reply = create_app(load_trials([trial]), WebSettings()).test_client().get("/?q=asthma")
    assert "The data is old: its latest update is from Feb 2020" in words(reply)
    assert "Source: ClinicalTrials.gov" in words(reply) and "invented" not in words(reply)
    assert 'href="https://clinicaltrials.gov/study/NCT00000001"' in reply.text


@pytest.mark.parametrize(
    ("data_date", "stale"), [("2027-01-06", False), ("2027-01-05", True), ("2026", True), ("", True)]
)
def test_data_is_old_after_two_weeks(data_date, stale):
    assert is_stale(data_date, date(2027, 1, 20)) == stale


def test_markup_in_a_trial_or_a_query_stays_text(load_trials):
    text, contacts = f"asthma {MARKUP}", [Contact(MARKUP, MARKUP, MARKUP)]
    site = Site(MARKUP, MARKUP, country=MARKUP, lat=0, lon=0, contacts=contacts)
    trial = Trial(
        "T", text, text, conditions=[text], summary=text, inclusion=text, sites=[site], contacts=contacts
    )
    client = create_app(load_trials([trial]), WebSettings()).test_client()
    for path in ("/", "/trials/T", "/shortlist"):
        for q in (text, f"{text}\n</textarea>{MARKUP}"):
            reply = client.post(path, data={"q": q, "id": ["T", MARKUP], "near": "0,0", "country": MARKUP})
            assert MARKUP in words(reply)
            assert not html.fromstring(reply.text).xpath("//*[@onerror]")


def test_a_telephone_extension_is_shown_and_dialled(load_trials):
    trial = Trial("T", "Asthma", contacts=[Contact("Desk", "555-0100", extension="42")])
    reply = create_app(load_trials([trial]), WebSettings()).test_client().get("/trials/T")
    assert '<a href="tel:555-0100;ext=42">555-0100 ext. 42</a>' in reply.text


def test_overlapping_marks_lose_no_text():
    assert marked("a<b c&d", [(2, 5), (0, 3), (3, 4)]) == "<mark>a&lt;b</mark><mark> c</mark>&amp;d"


def test_only_a_short_query_is_put_in_the_address(client):
    short = client.post("/search", data={"q": " asthma ", "near": "", "within": "50", "status": "any"})
    assert (short.status_code, short.location.split("&ref=")[0]) == (303, "/?q=asthma&status=any")
    note = {"q": "Mrs Example has asthma.\nShe is 9 years old."}
    onward = client.post("/search", data=note)
    assert (onward.status_code, onward.location.split("=")[0]) == (307, "/?ref")
    page = html.fromstring(client.post(onward.location, data=note).text)
    assert page.xpath("//*[@data-nct-id='EXAMPLE-057']")
    assert not any("Example" in address for address in page.xpath("//@href | //@action | //@formaction"))


def test_a_former_id_leads_to_the_trial(client):
    assert client.get("/trials/EXAMPLE-901?q=egfr").location.startswith("/trials/EXAMPLE-001?q=egfr&")


def test_a_mistyped_town_costs_only_the_distances(client):
    page = words(client.get("/?q=asthma&near=Nowhereville&within=50&sort=distance"))
    assert "No town called 'Nowhereville'" in page and "Dupilumab for Children" in page


def test_a_refused_note_stays_in_the_box(client):
    note = "asthma " * 3000
    reply = client.post("/", data={"q": note})
    assert reply.status_code == 400 and "20,000" in words(reply)
    assert html.fromstring(reply.text).findtext(".//textarea") == note.strip()


def test_each_way_out_brings_back_as_many_trials_as_it_says(client):
    def page(address):
        tree = html.fromstring(client.get(address).text)
        return tree, len(tree.xpath("//*[@data-nct-id]"))

    tree, listed = page("/?q=58F+NSCLC+EGFR&phase=PHASE3&near=Seattle&within=500&size=100")
    ways = tree.xpath("//*[contains(@class, 'hidden-trials')]//a")
    assert len(ways) >= 2 and ways[-1].text.startswith("all of them")
    for way in ways:
        assert way.text.endswith(f"(+{page(way.get('href'))[1] - listed})")


def test_finding_nothing_offers_a_way_on(client):
    assert "No trials found" in (page := words(client.get("/?q=lecanemab&phase=PHASE1")))
    assert "any phase (+1)" in page


def test_a_page_before_any_load_says_how_to_load(engine, alias):
    reply = create_app(Searcher(engine, alias), WebSettings()).test_client().get("/")
    assert reply.status_code == 503 and "trialsift index" in words(reply)

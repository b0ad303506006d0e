import csv
import io
import logging

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from trialsift.expander.search import Searcher
from trialsift.indexer.engine.client import Engine
from trialsift.model.trial import Intervention, Trial
from trialsift.webui.application import WebSettings, create_app
from trialsift.webui.parameters import Parameters

LUNG = "NSCLC EGFR L858R"


def get(client, path, **parameters):
    reply = client.get(f"/api/{path}", query_string=parameters)
    assert reply.status_code == 200, reply.text
    return reply.json


def ids(reply):
    return [hit["nct_id"] for hit in reply["hits"]]


def rows(reply):
    return list(csv.DictReader(io.StringIO(reply.data.decode("utf-8-sig"))))


def test_a_brand_name_finds_trials_that_give_only_a_code_name(client):
    hits = {hit["nct_id"]: hit for hit in get(client, "search", q="Tagrisso")["hits"]}
    assert hits["EXAMPLE-003"]["only_by_expansion"]
    assert not hits["EXAMPLE-002"]["only_by_expansion"]
    assert ids(get(client, "search", q="Tagrisso", arm="raw")) == ["EXAMPLE-002"]


def test_a_hit_has_the_promised_fields(client):
    reply = get(
        client, "search", q=LUNG, near="47.6,-122.3", within=100, status="recruiting,available", size=1
    )
    [hit] = reply["hits"]
    assert reply["total"] > 1
    assert hit["title"] and hit["conflicts"] == [] and hit["registry_url"] is None
    assert hit["human_pm"]["flag"] and 0.5 <= hit["human_pm"]["probability"] <= 1
    assert hit["site"]["city"] in ("Seattle", "Tacoma") and hit["site"]["distance_km"] < 100


def test_an_address_a_form_and_json_ask_the_same(client):
    asked = {"q": LUNG, "status": "any", "phase": ["PHASE2", "PHASE3"], "size": 3, "human_pm": True}
    expected = get(client, "search", **asked)
    assert len(expected["hits"]) == 3
    assert client.post("/api/search", json=asked).json == expected
    assert client.post("/api/search", data=asked).json == expected
    assert (
        client.post("/api/search?status=any&phase=phase2,phase3&size=3&human_pm=1", data={"q": LUNG}).json
        == expected
    )


def test_spans_slice_the_query_as_it_was_sent(client):
    q = "  İ NSCLC,\r\nEGFR L858R "
    concepts = client.post("/api/expand", data={"q": q}).json["concepts"]
    assert [(c["kind"], q[c["start"] : c["end"]]) for c in concepts] == [
        ("disease", "NSCLC"),
        ("variant", "EGFR L858R"),
        ("gene", "EGFR"),
    ]


def test_an_addition_can_be_removed(client):
    first, *_ = get(client, "expand", q=LUNG)["drugs"]
    assert first not in get(client, "expand", q=LUNG, remove=first["id"])["drugs"]


def test_a_trial_is_judged_and_marked_for_the_query(client):
    trial = get(client, "trials/EXAMPLE-002", q=f"{LUNG}, progressed on Tagrisso", near="Milan")
    assert trial["human_pm"]["flag"]
    assert trial["sites"][0]["city"] == "Milan"
    [barred] = [line for line in trial["exclusion"] if line["conflict"]]
    assert "osimertinib" in [barred["text"][start:end] for start, end in barred["marks"]]
    assert not get(client, "trials/EXAMPLE-002", q="melanoma BRAF V600E")["human_pm"]["flag"]


@pytest.mark.parametrize(
    ("nct_id", "q", "sentences"),
    [
        ("EXAMPLE-010", "58F NSCLC", ["70 years and older"]),
        ("EXAMPLE-010", "70F NSCLC", []),
        ("EXAMPLE-049", "58F neuroblastoma", ["1 year to 17 years"]),
        ("EXAMPLE-033", "58F BRCA2", ["Male only"]),
    ],
)
def test_a_trial_that_the_filters_would_hide_says_why_on_its_own_page(client, nct_id, q, sentences):
    assert [
        conflict["sentence"] for conflict in get(client, f"trials/{nct_id}", q=q)["conflicts"]
    ] == sentences


def test_mesh_terms_are_what_the_trial_is_about(client):
    names = [term["name"] for term in get(client, "trials/EXAMPLE-002")["mesh_terms"]]
    assert "Bevacizumab" in names
    assert not {"Hemoptysis", "Therapeutics"} & set(names)


def test_criteria_keep_their_nesting(client):
    lines = get(client, "trials/EXAMPLE-901")["inclusion"]
    assert [line["depth"] for line in lines] == [0] * 6 + [1] * 3
    assert lines[-1]["text"] == "Creatinine clearance > 50 mL/min"


def test_similar_trials_leave_out_the_trial_itself(client):
    found = ids(get(client, "trials/EXAMPLE-052/similar", size=3))
    assert "EXAMPLE-053" in found and "EXAMPLE-052" not in found


def test_a_shortlist_names_what_is_missing(client):
    reply = get(client, "trials", id=["EXAMPLE-003", "GONE", "EXAMPLE-901"])
    assert (ids(reply), reply["missing"]) == (["EXAMPLE-003", "EXAMPLE-001"], ["GONE"])


def test_completion_and_status(client):
    assert get(client, "complete", q="tagri")["completions"][0]["name"] == "Osimertinib"
    assert get(client, "places", q="seatt")["places"][0]["name"] == "Seattle, Washington, United States"
    assert get(client, "status") == {"count": 60, "date": "2026-11-26", "stale": False, "examples": True}


def test_an_export_is_text_in_a_spreadsheet_and_credits_its_source(load_trials):
    trial = Trial(
        "NCT00000001",
        title='=HYPERLINK("x"); asthma, β',
        conditions=["\t@Asthma"],
        interventions=[Intervention("-2+3")],
        last_update="2026-03",
    )
    client = create_app(load_trials([trial]), WebSettings()).test_client()
    [row] = rows(client.get("/api/search?q=asthma&format=csv"))
    assert (row["title"], row["conditions"], row["drugs"]) == ("'" + trial.title, "'@Asthma", "'-2+3")
    assert "ClinicalTrials.gov; data as of Mar 2026" in row["source"]
    assert rows(client.get("/api/trials?id=NCT00000001&q=asthma&format=csv")) == [row]


@pytest.mark.parametrize(
    ("address", "status", "words"),
    [
        ("search", 400, "empty"),
        ("search?q=x&size=1001", 400, "`size`"),
        ("search?q=x&size=ten", 400, "`size`"),
        ("search?q=x&offset=99999999999999999999999", 400, ""),
        ("search?q=x&arm=best", 400, "raw, synonyms, expanded"),
        ("search?q=x&status=ajar", 400, "RECRUITING"),
        ("search?q=x&near=Nowhereville", 400, "Nowhereville"),
        ("search?q=x&within=50", 400, "`near`"),
        ("search?q=x&near=Paris&within=nan", 400, ""),
        ("search?q=x&near=Paris&within=0", 400, ""),
        ("expand?q=" + "x" * 20_001, 400, "20,000"),
        ("trials/NCT00000000", 404, "NCT00000000"),
        ("trials/NCT00000000/similar", 404, "NCT00000000"),
        ("nothing", 404, ""),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_gets_one_line(client, address, status, words):
    reply = client.get(f"/api/{address}")
    assert reply.status_code == status
    assert words in reply.json["error"] and "\n" not in reply.json["error"]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"[]",
        b"{",
        b'{"q": 5}',
        b'{"q": {"a": 1}}',
        b'{"q": "\\ud800"}',
        b'{"q": "\xff"}',
        b'{"q":' + b"[" * 100_000,
    ],
    ids=lambda body: str(body[:20]),
)
def test_a_body_that_cannot_be_read_is_refused(client, body):
    assert client.post("/api/search", data=body, content_type="application/json").status_code == 400


def test_a_huge_body_is_refused(client):
    assert client.post("/api/search", data={"q": "x" * 2_000_000}).status_code == 413


FRAGMENTS = [
    "EGFR",
    "L858R",
    "NSCLC",
    "58F",
    "HER2",
    "+",
    "-",
    '"',
    " OR ",
    "(",
    "*",
    "\\",
    "\n",
    "\0",
    " ",
    "no",
    "AR",
    "1e999",
]
odd_text = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=12).map(" ".join)


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    path=st.sampled_from(
        ["/", "/search", "/shortlist", "/trials/EXAMPLE-001", "/api/search", "/api/complete", "/api/places"]
    ),
    q=odd_text,
    others=st.dictionaries(st.sampled_from(Parameters.__struct_fields__), odd_text, max_size=1),
)
def test_nothing_typed_gives_a_fault(client, path, q, others):
    assert client.post(path, data={"q": q, **others}).status_code in (200, 303, 307, 400)


@pytest.mark.parametrize(
    "q",
    [
        " ".join(f"w{n}" for n in range(3000)),
        " ".join(f'"a{n} b"' for n in range(1500)),
        " ".join(f"-w{n}" for n in range(2500)),
        '"' + "lung cancer " * 1500 + '"',
        "-".join(f"w{n}" for n in range(3000)),
        " ".join(f"NCT{n:08}" for n in range(1500)),
        " ".join(f"EGFR L{n}R" for n in range(1, 1200)),
        "癌" * 19_000,
    ],
    ids=lambda q: q[:16],
)
@pytest.mark.parametrize("arm", ["raw", "expanded"])
def test_a_long_query_is_answered_or_refused(client, q, arm):
    assert client.post("/api/search", json={"q": q, "arm": arm, "facets": True, "size": 2}).status_code in (
        200,
        400,
    )


def test_an_engine_that_is_away_gives_503(serve):
    def unavailable(environ, start_response):
        start_response("503 Service Unavailable", [("Content-Type", "text/plain")])
        return [b""]

    client = create_app(Searcher(Engine(serve(unavailable)), "trials"), WebSettings()).test_client()
    reply, page = client.get("/api/search?q=asthma"), client.get("/?q=asthma")
    assert (reply.status_code, page.status_code) == (503, 503)
    assert "engine" in reply.json["error"] and reply.headers["Retry-After"]
    assert "Search is not available just now" in page.text


def test_a_fault_is_logged_without_the_query(client, monkeypatch, caplog):
    def fail(self, request):
        raise KeyError(request.q)

    monkeypatch.setattr(Searcher, "search", fail)
    with caplog.at_level(logging.DEBUG):
        assert client.get("/api/search?q=Confidential").status_code == 500
    assert "KeyError" in caplog.text and "Confidential" not in caplog.text


@pytest.mark.parametrize(
    ("path", "name", "remedy"),
    [
        ("search", "phases", "`phase`"),
        ("search", "Status", "`status`"),
        ("expand", "removed", "`remove`"),
        ("search", "xyzzy", "it takes q, "),
        ("places", "size", "it takes q."),
    ],
)
def test_an_unknown_parameter_is_refused_with_the_nearest_name(client, path, name, remedy):
    given = {"q": "asthma", name: "1"}
    for reply in (
        client.get(f"/api/{path}", query_string=given),
        client.post(f"/api/{path}", data=given),
        client.post(f"/api/{path}", json=given),
    ):
        assert (reply.status_code, remedy in reply.json["error"]) == (400, True)

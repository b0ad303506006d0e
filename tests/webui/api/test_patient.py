import csv
import io
import json

import pytest

from trialsift.model.patient_json import parse_patient, patient_json

CHART = "58F metastatic NSCLC EGFR L858R, progressed on osimertinib, ECOG 1"
PATIENT = {
    "age_years": 58,
    "sex": "FEMALE",
    "diagnosis": {"name": "NSCLC"},
    "metastatic": True,
    "markers": [{"name": "EGFR L858R"}],
    "therapies": [{"name": "Tagrisso", "outcome": "progressed"}],
}


def test_a_patient_is_the_same_in_json_a_form_and_an_address(client):
    expected = client.post("/api/search", json={"patient": PATIENT}).json
    assert expected["hits"]
    assert expected["expansion"]["patient"]["therapies"][0]["name"] == "Osimertinib"
    assert client.post("/api/search", data={"patient": json.dumps(PATIENT)}).json == expected
    assert client.get("/api/search", query_string={"patient": json.dumps(PATIENT)}).json == expected


def test_the_patient_that_was_read_can_be_sent_back_in_place_of_the_text(client):
    read = client.post("/api/trials/EXAMPLE-002", json={"q": CHART}).json
    patient = client.post("/api/expand", json={"q": CHART}).json["patient"]
    confirmed = client.post("/api/trials/EXAMPLE-002", json={"patient": patient}).json
    assert confirmed["checklists"] == read["checklists"]
    assert parse_patient(patient_json(parse_patient(patient))) == parse_patient(patient)


def test_a_given_fact_outweighs_the_text(client):
    patient = client.post("/api/expand", json={"q": CHART, "patient": {"ecog": 3}}).json["patient"]
    assert (patient["ecog"], patient["age_years"]) == (3, 58)


@pytest.mark.parametrize(
    ("patient", "message"),
    [
        ("{", "not a JSON object"),
        ([PATIENT, PATIENT], "not a JSON object"),
        (7, "not a JSON object"),
        ({"format": 2}, "upgrade"),
        ({"ecog": 9}, "patient's `ecog` cannot be used"),
        ({"age": 58}, "unknown field `age`"),
        ({"markers": [{"name": "ALK", "result": "maybe"}]}, "`markers[0].result`"),
    ],
)
def test_a_bad_patient_is_refused_with_its_fault(client, patient, message):
    reply = client.post("/api/search", json={"patient": patient})
    assert reply.status_code == 400 and message in reply.json["error"]


def test_the_trialsift_clause_takes_a_patient(client):
    body = {"query": {"trialsift": {"patient": PATIENT}}, "size": 100, "highlight": {"fields": {"title": {}}}}
    found = [hit["_id"] for hit in client.post("/es/_search", json=body).json["hits"]["hits"]]
    listed = client.post("/api/search", json={"patient": PATIENT, "status": "any", "size": 3}).json["hits"]
    assert found[:3] == [hit["nct_id"] for hit in listed]


def test_similar_trials_are_checked_against_the_patient(client):
    plain = client.get("/api/trials/EXAMPLE-001/similar").json["hits"]
    checked = client.post("/api/trials/EXAMPLE-001/similar", json={"q": CHART}).json["hits"]
    assert [hit["nct_id"] for hit in checked] == [hit["nct_id"] for hit in plain]
    assert {hit["checklist"] for hit in plain} == {None} and any(hit["conflicts"] for hit in checked)
    for hit in checked[:3]:
        own = client.post(f"/api/trials/{hit['nct_id']}", json={"q": CHART}).json
        assert (hit["checklist"], hit["conflicts"]) == (own["checklist"], own["conflicts"])


@pytest.mark.parametrize("path", ["/api/search", "/api/trials?id=EXAMPLE-002"])
def test_a_spreadsheet_has_the_counts_the_facts_and_the_warnings(client, path):
    asked = {"q": CHART, "patient": {"markers": [{"name": "Xyzzy"}]}, "format": "csv"}
    rows = csv.DictReader(io.StringIO(client.post(path, json=asked).data.decode("utf-8-sig")))
    row = next(row for row in rows if row["nct_id"] == "EXAMPLE-002")
    assert int(row["criteria_failed"]) > 0 and "(patient: had osimertinib)" in row["conflicts"]
    assert "Xyzzy" in row["patient_warnings"]

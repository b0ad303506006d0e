import io
import json

import pytest
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from trialsift.model.query import MAX_QUERY_CHARACTERS
from trialsift.model.reports.limits import MAX_BYTES

MAF = (
    "Hugo_Symbol\tVariant_Classification\tHGVSp_Short\tTumor_Sample_Barcode\n"
    "EGFR\tMissense_Mutation\tp.L858R\tS1\n"
    "KRAS\tSilent\tp.G12G\tS1\n"
)
NOTE = "58F with metastatic NSCLC. Progressed on osimertinib."
FILLER = "The weather was discussed at some length.\n"


def upload(client, path, *contents, **fields):
    files = [FileStorage(io.BytesIO(content.encode()), "report") for content in contents]
    boundary, body = encode_multipart({"file": files, **fields})
    return client.post(f"/api/{path}", data=body, content_type=f"multipart/form-data; boundary={boundary}")


def markers(patient):
    return [marker["name"] for marker in patient["markers"]]


def test_several_files_text_and_confirmed_facts_make_one_patient(client):
    reply = upload(client, "search", MAF, NOTE, q="ECOG 1", patient='{"markers": [{"name": "TP53"}]}').json
    patient = reply["expansion"]["patient"]
    assert markers(patient) == ["EGFR L858R", "TP53"]
    assert (patient["age_years"], patient["ecog"], len(patient["therapies"])) == (58, 1, 1)
    assert reply["hits"]


@pytest.mark.parametrize("path", ["search", "expand", "trials/EXAMPLE-002", "trials/EXAMPLE-002/similar"])
def test_an_uploaded_note_is_read_as_a_typed_one(client, path):
    assert upload(client, path, NOTE).json == client.post(f"/api/{path}", json={"q": NOTE}).json


def test_a_pasted_table_is_read_by_its_structure_on_every_path(client):
    patient = client.post("/api/expand", json={"q": f"NSCLC\n{MAF}"}).json["patient"]
    assert markers(patient) == ["EGFR L858R"] and "silent" in patient["warnings"][0]
    for clause in ({"trialsift": {"query": f"NSCLC\n{MAF}"}}, {"match": {"title": f"NSCLC\n{MAF}"}}):
        shown = client.post("/es/_search?show_query=true", json={"query": clause}).json["trialsift"]
        assert "gene:KRAS" not in json.dumps(shown)


def test_a_fact_of_a_file_can_be_removed(client):
    assert markers(upload(client, "expand", MAF, remove="gene:EGFR").json["patient"]) == []


def test_a_long_document_is_read_to_its_end(client):
    long = f"{NOTE}\n{FILLER * (2 * MAX_QUERY_CHARACTERS // len(FILLER))}Biopsy: MET amplification."
    reply = upload(client, "search", long, q="ECOG 2").json
    patient = reply["expansion"]["patient"]
    assert (markers(patient), patient["ecog"], patient["age_years"]) == (["MET amplification"], 2, 58)
    assert "All of it was read" in patient["warnings"][-1] and reply["hits"]
    assert patient["markers"][0]["span"] is None


def test_a_saved_patient_is_taken_as_a_file_but_two_are_not(client):
    saved = '{"diagnosis": {"name": "melanoma"}}'
    assert upload(client, "expand", saved).json["patient"]["diagnosis"]["name"] == "Melanoma"
    assert "several patients" in upload(client, "expand", saved, saved).json["error"]
    faulty = '{"diagnosis": {"name": "melanoma"}, "ecog": "one"}'
    assert "`ecog`" in upload(client, "expand", faulty).json["error"]
    assert "`ecog`" in client.post("/api/expand", json={"q": faulty}).json["error"]


def test_files_have_their_own_limit(client):
    assert markers(upload(client, "expand", MAF + "\n" * 2_000_000).json["patient"]) == ["EGFR L858R"]
    refused = client.post(
        "/api/search",
        content_type="multipart/form-data; boundary=x",
        environ_overrides={"CONTENT_LENGTH": str(2 * MAX_BYTES)},
    )
    assert refused.status_code == 413 and "50 MB" in refused.json["error"]


def test_a_bad_file_is_named_by_its_place(client):
    refused = upload(client, "search", NOTE, "")
    assert refused.status_code == 400 and "File 2 of 2" in refused.json["error"]
    assert upload(client, "complete", NOTE).status_code == 400


def test_a_form_with_no_file_chosen_is_a_plain_search(client):
    reply = client.post("/api/search", data={"q": NOTE, "file": (io.BytesIO(), "")})
    assert reply.json == client.post("/api/search", json={"q": NOTE}).json

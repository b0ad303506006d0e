import json
import re

import jsonschema
import pytest
from openapi_spec_validator import validate

from trialsift.webui.parameters import Parameters

# A value for every parameter, chosen so that the replies fill their optional fields.
SAMPLES = {
    "q": "58F NSCLC EGFR L858R AR, progressed on Tagrisso",
    "patient": {"ecog": 1, "markers": [{"name": "TP53"}]},
    "arm": "expanded",
    "remove": ["stage"],
    "choose": ["gene:AREG"],
    "status": ["any"],
    "phase": ["PHASE2", "PHASE3"],
    "study_type": ["INTERVENTIONAL"],
    "country": ["United States"],
    "human_pm": False,
    "near": "Seattle",
    "facility": ["Alder Sound"],
    "ids": ["EXAMPLE-001", "EXAMPLE-002", "EXAMPLE-003"],
    "since": "2000-01-01",
    "within": 5000,
    "sort": "distance",
    "size": 10,
    "offset": 0,
    "facets": True,
    "questions": True,
    "criteria": "Inclusion Criteria:\n- ECOG 0-1\nExclusion Criteria:\n- Prior osimertinib",
    "patients": [{"label": "A", "q": "NSCLC EGFR L858R, progressed on Tagrisso"}, {"label": "B"}],
    "format": "json",
    "id": ["EXAMPLE-002", "EXAMPLE-040"],
}


@pytest.fixture
def document(client):
    return client.get("/api/openapi.json").json


def check(reply, operation, document):
    """Fails on a field that the document lacks, as well as on one that the reply lacks."""
    schemas = {
        name: {**schema, "additionalProperties": False}
        for name, schema in document["components"]["schemas"].items()
    }
    schema = operation["responses"][str(reply.status_code)]["content"][reply.mimetype]["schema"]
    jsonschema.validate(reply.json, {**schema, "components": {"schemas": schemas}})


def names_in(item):
    if "get" in item:
        return [given["name"] for given in item["get"]["parameters"] if given["in"] == "query"]
    return list(item["post"]["requestBody"]["content"]["application/json"]["schema"]["properties"])


def test_the_document_is_valid_and_covers_every_route_and_parameter(app, document):
    validate(document)
    served = {
        re.sub(r"<(\w+)>", r"{\1}", rule.rule): {
            method.lower() for method in rule.methods - {"HEAD", "OPTIONS"}
        }
        for rule in app.url_map.iter_rules()
        if rule.rule.startswith("/api/") and rule.endpoint != "api.openapi"
    }
    assert {path: set(item) for path, item in document["paths"].items()} == served
    described = {name for item in document["paths"].values() for name in names_in(item)}
    # `ref` names a patient in a browser, so only the pages take it.
    assert described == set(Parameters.__struct_fields__) - {"ref"} == set(SAMPLES)


def test_every_operation_replies_as_described(client, document):
    for path, item in document["paths"].items():
        address = path.format(nct_id="EXAMPLE-002")
        asked = {name: SAMPLES[name] for name in names_in(item)}
        if path in ("/api/complete", "/api/places"):
            asked["q"] = "mel"
        as_text = {name: json.dumps(value) for name, value in asked.items() if isinstance(value, dict)}
        reply = (
            client.get(address, query_string=asked | as_text)
            if "get" in item
            else client.post(address, json=asked)
        )
        assert reply.status_code == 200
        check(reply, item.get("get") or item["post"], document)
        if "post" in item:
            schema = item["post"]["requestBody"]["content"]["application/json"]["schema"]
            jsonschema.validate(asked, {**schema, "components": document["components"]})
            assert client.post(address, json=asked).json == reply.json


def test_failures_are_as_described(client, document):
    check(client.get("/api/search?size=x"), document["paths"]["/api/search"]["get"], document)
    check(client.get("/api/trials/GONE"), document["paths"]["/api/trials/{nct_id}"]["get"], document)

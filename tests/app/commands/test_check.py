import io
import json

import pytest

import trialsift
from trialsift.expander.search import Searcher
from trialsift.webui.application import WebSettings, create_app

CRITERIA = """Inclusion Criteria:
1. ECOG performance status 0-1
2. Platelets ≥ 100 x 10^9/L
3. Able to swallow tablets
Exclusion Criteria:
1. Prior treatment with an EGFR inhibitor
"""
CHART = "ECOG 1, platelets 80, progressed on Tagrisso"
PATIENT = {"ecog": 1, "measures": [{"name": "platelets", "value": 80}], "therapies": [{"name": "Tagrisso"}]}
EXPECTED = [("inclusion", "passes"), ("inclusion", "fails"), ("inclusion", "unknown"), ("exclusion", "fails")]


def verdicts(reply):
    assert all(item["text"] and item["reason"] for item in reply["items"])
    return [(item["side"], item["verdict"]) for item in reply["items"]]


@pytest.fixture
def protocol(tmp_path):
    path = tmp_path / "protocol.txt"
    path.write_text(CRITERIA, encoding="utf-16")
    return path


@pytest.mark.parametrize("given", [{"q": CHART}, {"patient": PATIENT}])
def test_the_api_needs_no_diagnosis_and_no_trials(engine, alias, given):
    client = create_app(Searcher(engine, alias), WebSettings()).test_client()
    assert verdicts(client.post("/api/check", json={"criteria": CRITERIA, **given}).json) == EXPECTED


def test_the_criteria_and_the_chart_can_be_uploaded(client):
    files = {"criteria": (io.BytesIO(CRITERIA.encode()), "a"), "file": (io.BytesIO(CHART.encode()), "b")}
    assert verdicts(client.post("/api/check", data=files).json) == EXPECTED


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"q": CHART}, "criteria are empty"),
        ({"criteria": CRITERIA}, "no patient"),
        ({"criteria": "x " * 60_000, "q": CHART}, "over the limit"),
    ],
)
def test_what_is_missing_or_too_long_is_refused(client, given, message):
    reply = client.post("/api/check", json=given)
    assert reply.status_code == 400 and message in reply.json["error"]


def test_the_command_prints_each_verdict_with_the_patients_fact(cli, protocol):
    printed = cli("check", protocol, CHART).stdout
    assert "fails    Prior treatment with an EGFR inhibitor" in printed
    assert "(patient: had osimertinib)" in printed
    assert "2 failed, 1 unknown, 1 passed" in printed and "eligible" not in printed


def test_the_command_takes_files_and_facts(cli, protocol, tmp_path):
    (tmp_path / "note").write_text(CHART)
    (tmp_path / "facts").write_text(json.dumps(PATIENT))
    for given in (
        ("--file", tmp_path / "note"),
        ("--patient", tmp_path / "facts"),
        ("--patient", json.dumps(PATIENT)),
    ):
        assert verdicts(json.loads(cli("check", protocol, *given, "--json").stdout)) == EXPECTED
    assert verdicts(json.loads(cli("check", "-", CHART, "--json", input=CRITERIA).stdout)) == EXPECTED


def test_the_command_asks_no_engine(cli, protocol, monkeypatch):
    monkeypatch.delattr("trialsift.indexer.engine.client.Engine.request")
    assert cli("check", protocol, CHART).exit_code == 0


def test_the_library_takes_text_facts_or_files():
    for checked in (
        trialsift.check(CRITERIA, CHART),
        trialsift.check(CRITERIA, patient=PATIENT),
        trialsift.check(CRITERIA, files=[CHART.encode()]),
    ):
        assert [(item.side, item.verdict) for item in checked.items] == EXPECTED
    assert trialsift.check(CRITERIA, patient=trialsift.Patient(ecog=3)).items[0].verdict == "fails"
    with pytest.raises(trialsift.TrialsiftError, match="ecog"):
        trialsift.check(CRITERIA, patient=trialsift.Patient(ecog=30))

import csv
import io
import json

import pypdfium2
import pytest
from axe_playwright_python.sync_playwright import Axe

from trialsift.model.trial import Contact, Site, Trial

LIST = """label,age,sex,diagnosis,notes
=A<i>1,58,F,NSCLC,"Zebedee has EGFR L858R, progressed on Tagrisso"
B2,70,M,,Zebedee to follow
C3,45,M,melanoma,BRAF V600E
"""


@pytest.fixture
def patients(tmp_path):
    (tmp_path / "list.csv").write_text(LIST)
    return tmp_path / "list.csv"


def packet(cli, *arguments):
    result = cli("board", *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_each_patient_gets_a_search_and_an_unreadable_one_a_reason(cli, client, patients):
    lung, unread, melanoma = packet(cli, patients, "--size", 10)["patients"]
    assert "diagnosis" in unread["error"] and melanoma["hits"] and lung["questions"]
    searched = client.post("/api/trials/EXAMPLE-002", json={"patient": lung["patient"]}).json
    [listed] = [hit for hit in lung["hits"] if hit["nct_id"] == "EXAMPLE-002"]
    failing = [item["text"] for item in listed["deciding"] if item["verdict"] == "fails"]
    assert failing and sorted(failing) == sorted(conflict["sentence"] for conflict in searched["conflicts"])


@pytest.mark.parametrize("form", ["json", "csv", "html"])
def test_the_api_gives_the_same_packet_and_neither_holds_the_notes(cli, client, patients, form):
    output = patients.with_name(f"board.{form}")
    assert "'B2' was not read" in cli("board", patients, "--near", "Seattle", "-o", output).stderr
    posted = {"list": (io.BytesIO(LIST.encode()), "list.csv"), "near": "Seattle", "format": form}
    assert client.post("/api/board", data=posted).data == output.read_bytes()
    assert b"Zebedee" not in output.read_bytes() and output.stat().st_mode & 0o077 == 0


def test_the_spreadsheet_has_a_row_for_everyone_and_no_formula(cli, patients):
    printed = cli("board", patients, "--format", "csv", "--size", 1).stdout_bytes
    rows = list(csv.DictReader(io.StringIO(printed.decode("utf-8-sig"))))
    assert [(row["label"], row["rank"], bool(row["problem"])) for row in rows] == [
        ("'=A<i>1", "1", False),
        ("B2", "", True),
        ("C3", "1", False),
    ]


def test_the_page_stands_alone_and_each_sheet_is_one_patients(cli, patients, page):
    output = patients.with_name("board.html")
    cli("board", patients, "--size", 20, "--status", "any", "-o", output)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(output.as_uri())
    assert requests == [output.as_uri()]
    assert page.locator("h2").all_inner_texts() == ["=A<i>1", "B2", "C3"]
    assert Axe().run(page).response["violations"] == []
    with pypdfium2.PdfDocument(page.pdf()) as printed:
        sheets = [sheet.get_textpage().get_text_range() for sheet in printed][1:]
    assert len(sheets) > 3
    assert all(sum(label in sheet for label in ("=A<i>1", "B2", "C3")) == 1 for sheet in sheets)


def test_the_contact_is_at_the_chosen_hospital_or_the_nearest_or_the_studys(cli, load_trials, tmp_path):
    sites = [
        Site("Harbor Clinic", "Seattle", lat=47.6, lon=-122.3, contacts=[Contact("Near")]),
        Site("Elm Infirmary", "Boston", lat=42.4, lon=-71.1, contacts=[Contact("Far")]),
        Site("Shut Clinic", "Tacoma", status="COMPLETED", lat=47.25, lon=-122.44, contacts=[Contact("Shut")]),
    ]
    load_trials([Trial("T", "Melanoma", status="RECRUITING", sites=sites, contacts=[Contact("Study")])])
    (tmp_path / "A.txt").write_text("melanoma")

    def contact(*options):
        return packet(cli, tmp_path, *options)["patients"][0]["hits"][0]["contacts"][0]["name"]

    assert contact() == "Study"
    assert contact("--near", "Tacoma") == "Near"
    assert contact("--near", "Tacoma", "--facility", "Elm Infirmary") == "Far"


def test_since_lists_only_what_is_new(cli, patients):
    made = packet(cli, patients, "--since", "2099-01-01")
    assert [patient["hits"] for patient in made["patients"]] == [[], [], []]
    assert "New or reopened since 1 Jan 2099" in made["filters"]


def test_nothing_is_written_over_the_list_or_for_nobody(cli, patients):
    assert cli("board", patients, "-o", patients).exit_code == 2 and patients.read_text() == LIST
    patients.write_text("label,note\nA,to follow")
    assert cli("board", patients, "-o", patients.with_name("board.html")).exit_code == 2
    assert not patients.with_name("board.html").exists()


def test_the_api_takes_patients_in_json_or_as_files(client):
    listed = [{"label": "A", "patient": {"ecog": 9}}, {"label": "B", "q": "melanoma", "near": "Boston"}]
    bad, good = client.post("/api/board", json={"patients": listed, "size": 1}).json["patients"]
    assert "ecog" in bad["error"] and len(good["hits"]) == 1 and good["near"].startswith("Boston")
    files = [(io.BytesIO(b"melanoma"), "A.txt"), (io.BytesIO(b"\x89PNG"), "B.png")]
    good, bad = client.post("/api/board", data={"file": files}).json["patients"]
    assert (good["label"], bad["label"]) == ("A", "B") and good["hits"] and "picture" in bad["error"]
    for refused in ({}, {"patients": [{"label": "A"}] * 501}, {"patients": listed, "size": 0}):
        assert client.post("/api/board", json=refused).status_code == 400
    assert client.get("/api/search?q=melanoma&format=html").status_code == 400


def test_a_scheduler_can_tell_that_a_patient_was_not_read(cli, patients):
    output = patients.with_name("board.html")
    result = cli("board", patients, "--strict", "-o", output)
    assert result.exit_code == 7 and "for 2 of 3 patients" in result.stderr and output.exists()
    assert cli("board", patients, "-o", output).exit_code == 0
    patients.write_text("label,note\nA,melanoma")
    assert cli("board", patients, "--strict", "-o", output).exit_code == 0


def test_an_unknown_town_does_not_cost_a_patient_their_trials(cli, patients):
    patients.write_text("label,diagnosis,town\nA,melanoma,Nowhereville")
    [listed] = packet(cli, patients, "--near", "Boston")["patients"]
    [warning] = listed["patient"]["warnings"]
    assert listed["hits"] and "Nowhereville" in warning and "from Boston" in warning

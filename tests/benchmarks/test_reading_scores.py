import json

import pytest
from click.testing import CliRunner
from reading import charts, chia, command, pairs, pottr
from reading.labelled import PARTS, Chart, Facts, LabelledTrial, Pair, load, part_of
from reading.lines import Lines
from reading.sheet import Sheet
from reading.subject import Verdict

from trialsift.model.patient import Finding, Marker, Measure, Patient, Therapy
from trialsift.model.trial import Trial

CRITERIA = """Inclusion Criteria:
- Adequate organ function:
  - Platelets over 100
  - Creatinine under 1.5
- ECOG 0 or 1
Exclusion Criteria:
- Prior docetaxel"""
LINES = Lines(Trial("NCT00000001"), CRITERIA)
BRAIN = "disease:brain-metastases"


def failure(number, kinds=()):
    place = LINES.place(number)
    return Verdict(place and (place.start, place.end), "fails", "a reason", kinds)


def test_no_trial_or_chart_is_in_both_parts():
    def keys(part):
        found = {trial.id for trial in load("criteria", part, LabelledTrial)}
        found |= {chart.id for chart in load("charts", part, Chart)}
        return found | {pair.chart for pair in load("pairs", part, Pair)}

    dev, test = map(keys, PARTS)
    assert set(map(part_of, test)) == {"test"}
    assert dev.isdisjoint(test)


def test_a_label_follows_its_line_but_not_other_words():
    place = LINES.place(5)
    assert Lines(Trial(""), "A new line\n" + CRITERIA.replace("- ", "* ")).number(place) == 6
    assert Lines(Trial(""), CRITERIA.replace("0 or 1", "0 or 2")).number(place) is None


def test_neither_siblings_nor_headings_are_kin():
    assert [other for other in range(8) if LINES.are_kin(3, other)] == [2, 3]
    assert [other for other in range(8) if LINES.are_kin(2, other)] == [2, 3, 4]


@pytest.mark.parametrize(
    ("said", "counts"),
    [
        ([failure(3), failure(3)], {"right": 1}),
        ([failure(2)], {"right": 1}),
        ([failure(4)], {"wrong": 1}),
        ([failure(7)], {"extra": 1}),
        ([failure(0, ("measure",))], {"right": 1}),
        ([failure(0, ("stage",))], {"wrong": 1}),
        ([failure(3)._replace(verdict="passes")], {}),
    ],
)
def test_a_failure_is_right_only_on_a_labelled_line(said, counts):
    sheet = Sheet()
    pair = Pair("A01", LINES.id, "ineligible", [(LINES.place(3), "measure")], [LINES.place(7)])
    pairs.score_pair(sheet, pair, LINES, said, "")
    assert sheet.rows["failing verdicts"] == counts
    assert sheet.rows["ineligible pairs with a right failure"] == {
        "right" if "right" in counts else "missed": 1
    }


def egfr(change="", result="positive"):
    return Marker(id=f"variant:EGFR:{change}" if change else "gene:EGFR", result=result)


@pytest.mark.parametrize(
    ("labels", "read", "outcomes"),
    [
        ({"markers": [("EGFR", "mutation", "positive")]}, {"markers": [egfr("L858R")]}, ["right"]),
        ({"markers": [("EGFR", "L858R", "positive")]}, {"markers": [egfr()]}, ["missed"]),
        ({"markers": [("EGFR", "", "negative")]}, {"markers": [egfr(), egfr("", "negative")]}, ["wrong"]),
        (
            {"markers": [("EGFR", "L858R", "positive"), ("EGFR", "T790M", "negative")]},
            {"markers": [egfr("L858R"), egfr("T790M", "negative")]},
            ["right", "right"],
        ),
        ({"not_markers": ["EGFR"]}, {"markers": [egfr("Q787Q")]}, ["wrong"]),
        ({}, {"markers": [egfr()]}, ["extra"]),
        ({"not_drugs": ["sotorasib"]}, {"therapies": [Therapy(name="Sotorasib")]}, ["wrong"]),
        ({"drugs": ["sotorasib"]}, {"medications": [Therapy(name="Sotorasib")]}, ["missed"]),
        ({"illnesses": ["asthma"]}, {"findings": [Finding(id="D001249", present=False)]}, ["wrong"]),
        ({"not_illnesses": ["asthma"]}, {"findings": [Finding(id="D001249", present=False)]}, ["right"]),
        ({"stage": "IIIC1"}, {"stage_number": "III"}, ["right"]),
        ({"stage": "IIIC1"}, {"stage_number": "IIIA"}, ["wrong"]),
        ({"stage": "IV"}, {"stage_number": "I"}, ["wrong"]),
        ({"ecog": 0}, {"ecog": 0}, ["right"]),
        ({"brain": "treated"}, {"findings": [Finding(id=BRAIN, states=["controlled"])]}, ["right"]),
        ({"brain": "treated"}, {"findings": [Finding(id=BRAIN)]}, ["missed"]),
        ({"brain": "none"}, {"findings": [Finding(id=BRAIN)]}, ["wrong"]),
        (
            {"values": [("absolute neutrophil count", 1.3, "")]},
            {"measures": [Measure(name="ANC", value=1.3)]},
            ["right"],
        ),
        ({"values": [("hemoglobin", 9, "")]}, {"measures": [Measure(name="Platelets", value=9)]}, ["missed"]),
        ({"values": [("hemoglobin", 9, "")]}, {"measures": [Measure(name="Hemoglobin", value=8)]}, ["wrong"]),
        (
            {"values": [("creatinine", 133, "umol/L")]},
            {"measures": [Measure(name="Creatinine", value=1.5, unit="mg/dL")]},
            ["right"],
        ),
    ],
)
def test_facts_are_judged(labels, read, outcomes):
    judged = charts.judge(Facts(["lung cancer"], cancer=True, **labels), Patient(**read))
    assert [outcome for kind, outcome, *_ in judged if kind != "diagnosis"] == outcomes


@pytest.mark.parametrize(
    ("limit", "values"),
    [
        ("< 1.5 mg/dL", ("1.2 mg/dL", "1.8 mg/dL")),
        ("≥100,000/µL", ("120000 /µL", "80000 /µL")),
        ("no more than 2", ("1", "3")),
        ("90% or higher", ("92 %", "88 %")),
        ("= 3 mg/dl", None),
        ("> 140/90 mmHg", None),
        ("≥150 and ≤500 meters", None),
        ("< 1,5 mg/dL", None),
    ],
)
def test_values_stand_on_each_side_of_a_limit(limit, values):
    assert chia.values_around(limit) == values


def test_a_bar_counts_only_if_no_other_row_admits_the_patient():
    barring = pottr.parse_row(
        "catype:Melanoma; NOT BRAF:V600E; NOT NRAS:Q61; *NOT KIT:fusion; NOT_RECRUITING"
    )
    patients = dict(pottr.patients([barring, pottr.parse_row("BRAF:oncogenic_mutation")], "Cancer"))
    assert patients == {
        "Melanoma": None,
        "Melanoma, NRAS Q61": ("NRAS", "Q61"),
        "Cancer, BRAF mutation": None,
    }


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Runs the command on one set, whose items have the given outcomes in both parts."""
    monkeypatch.setattr(command, "SCORES", tmp_path / "scores.json")
    monkeypatch.setattr(command, "SHARED", tmp_path)

    def run(outcomes, *options):
        def score(part):
            sheet = Sheet()
            for outcome in outcomes.split():
                sheet.add(outcome, "row", error=f"an error of {part}")
            return sheet

        monkeypatch.setitem(command.SETS, "charts", score)
        return CliRunner().invoke(command.main, ["--only", "charts", *options])

    return run


def test_the_check_fails_when_a_figure_is_worse(run):
    assert run("right", "--check").exit_code == 1
    run("right missed wrong", "--record")
    assert json.loads(command.SCORES.read_bytes())["charts"]["test"]["row"]["n"] == 3
    for outcomes in ("right missed wrong", "right missed missed", "right right wrong"):
        assert run(outcomes, "--check").exit_code == 0
    for outcomes in ("missed missed wrong", "right wrong wrong", "right missed wrong extra", ""):
        assert run(outcomes, "--check").exit_code == 1


def test_errors_of_the_test_part_are_never_listed(run):
    assert run("wrong", "--errors").output == "## charts, row (wrong): 1\nan error of dev\n\n"
    assert run("wrong", "--errors", "missed").output == ""
    refused = run("wrong", "--errors", "--part", "test")
    assert (refused.exit_code, "an error" in refused.output) == (2, False)

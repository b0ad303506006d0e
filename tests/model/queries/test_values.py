"""Which number of a chart is the patient's value today, and in what unit."""

import pytest

TABLE = """Test        Result  Flag  Units   Reference
Hemoglobin  8.1     L     g/dL    12.0-15.5
ALT         130     H     U/L     7-35
Creatinine  1.0           mg/dL   0.6-1.1
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Total bilirubin 3.4 mg/dL. Bilirubin, direct 0.9 mg/dL", "Bilirubin = 3.4; Direct bilirubin = 0.9"),
        ("PSA 8, free PSA 0.9. Calcium 9.1. Calcium, ionized 1.2", "PSA = 8; Calcium = 9.1"),
        ("PD-L1 TPS 20%, CPS 5", "PD-L1 TPS = 20; PD-L1 CPS = 5"),
        ("PD-L1 CPS 60, TPS 10%", "PD-L1 TPS = 10; PD-L1 CPS = 60"),
        ("Hgb 7.2 today, baseline Hgb 12", "Hemoglobin = 7.2"),
        ("Hgb 12 at baseline, 7.2 today", "Hemoglobin = 7.2"),
        ("Platelets were 180 last month, now 45", "Platelets = 45"),
        ("Platelets nadired at 40, now recovered to 130", "Platelets = 130"),
        ("LVEF 60% before trastuzumab, fell to 38%", "LVEF = 38"),
        ("Plt 180, pain now 4", "Platelets = 180"),
        ("Hgb 9.5, now 2 liver lesions", "Hemoglobin = 9.5"),
        ("ECOG 1 at baseline, now bedbound", "ecog 4"),
        ("ECOG 1 at baseline, now much weaker", "not ecog"),
        ("FEV1 2.6 L (85% predicted)", "FEV1 = 85"),
        ("Melanoma. Father had colon ca at 60.", "not = 60"),
    ],
)
def test_the_value_is_todays_and_the_measures_own(check, text, expected):
    check(text, expected)


def test_a_fusion_keeps_its_order(check):
    check("FGFR2::BICC1 fusion and EML4::ALK fusion", "FGFR2::BICC1 fusion+; EML4::ALK fusion+")


def test_a_table_keeps_its_units_and_upper_limits(patient_of):
    read = [(one.value, one.unit, one.upper_normal) for one in patient_of(TABLE).measures]
    assert read == [(8.1, "g/dl", 15.5), (130, "u/l", 35), (1, "mg/dl", 1.1)]


def test_a_bound_is_kept_as_one(patient_of):
    [score] = patient_of("NSCLC, PD-L1 TPS <1%").measures
    assert (score.sign, score.value) == ("<", 1)


def test_an_impossible_age_or_grade_is_warned_of(patient_of):
    age, ecog = patient_of("250F NSCLC ECOG 7").warnings
    assert "250" in age
    assert "ECOG 7" in ecog

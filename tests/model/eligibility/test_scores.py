"""A criterion's number or letter against the patient's."""

import pytest


@pytest.mark.parametrize(
    ("criterion", "chart", "verdict"),
    [
        ("Creatinine ≤ 1.5 x ULN", "Creatinine 3.1 (ULN 1.2)", "fails"),
        ("AST ≤ 2.5 x ULN", "AST 22 (ULN 40)", "passes"),
        ("Hemoglobin ≥ 9 g/dL", "Hgb 7.2, transfuse to goal Hgb > 9", "fails"),
        ("FEV1 ≥ 50% predicted", "FEV1 2.6 L", "unknown"),
        ("Testosterone < 20 ng/dL", "Testosterone <20", "passes"),
        ("Testosterone < 20 ng/dL", "Testosterone <50", "unknown"),
        ("Creatinine clearance ≥ 90 mL/min", "CrCl >60", "unknown"),
        ("PD-L1 TPS ≥ 1%", "NSCLC, PD-L1 TPS <1%", "fails"),
        ("TMB ≥ 16 mut/Mb", "bladder cancer, TMB 12 mut/Mb", "fails"),
        ("TMB ≥ 16 mut/Mb", "bladder cancer, TMB-high", "unknown"),
        ("TMB ≥ 10 mut/Mb", "bladder cancer, TMB-high", "passes"),
        ("TMB ≥ 6 mut/Mb", "bladder cancer, TMB 8 mut/Mb", "passes"),
        ("ER ≥ 50%", "breast cancer, ER 15%", "fails"),
        ("ER < 10%", "breast cancer, ER 5%", "passes"),
        ("HER2 IHC 3+", "breast cancer, HER2 IHC 2+, FISH amplified", "fails"),
        ("HER2-positive (IHC 3+ or IHC 2+/ISH+)", "breast cancer, HER2 IHC 2+, FISH amplified", "passes"),
        ("HER2-low", "breast cancer, HER2 IHC 0", "fails"),
        ("HER2-low or HER2-ultralow", "breast cancer, HER2 IHC 0", "unknown"),
        ("HER2 mutation", "NSCLC, HER2 wild-type", "fails"),
        ("HER2 mutation", "NSCLC, HER2 negative", "unknown"),
        ("cT1c-T2", "breast cancer cT1bN0M0", "fails"),
        ("cT1c-T2", "breast cancer cT1N0M0", "unknown"),
        ("cT1c-T2", "breast cancer cT2N0M0", "passes"),
        ("cT1a/b", "breast cancer cT1bN0M0", "passes"),
        ("pT3b or pT4", "prostate cancer pT3aN0", "fails"),
        ("Stage IB3 to IVA", "cervical cancer FIGO IB1", "unknown"),
        ("Stage IB1 to IVA", "cervical cancer FIGO IB1", "passes"),
        ("M1c disease", "NSCLC stage IVA, M1a", "fails"),
        ("M1a-c disease", "NSCLC stage IVA, M1b", "passes"),
    ],
)
def test_a_value_is_judged_as_it_was_given(checker_of, criterion, chart, verdict):
    [item] = checker_of(chart).check(f"Inclusion Criteria:\n- {criterion}").items
    assert item.verdict == verdict


@pytest.mark.parametrize(
    ("criterion", "chart", "words"),
    [
        ("Stage IB-IIIA", "stage IV NSCLC", "stage IB to IIIA"),
        ("MGMT methylated", "glioblastoma, MGMT unmethylated", "MGMT methylation"),
        ("No major surgery within 4 weeks", "colon cancer, hemicolectomy on 2022-03-04", "Not settled"),
    ],
)
def test_a_reason_uses_the_fields_words(checker_of, criterion, chart, words):
    [item] = checker_of(chart).check(f"Inclusion Criteria:\n- {criterion}").items
    assert words in item.reason

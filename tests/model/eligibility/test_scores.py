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
    ],
)
def test_a_value_is_judged_as_it_was_given(checker_of, criterion, chart, verdict):
    [item] = checker_of(chart).check(f"Inclusion Criteria:\n- {criterion}").items
    assert item.verdict == verdict

import pytest

from trialsift.expander.results.outline import parents_of
from trialsift.model.eligibility.sides import outline_criteria


@pytest.mark.parametrize(
    ("heading", "is_shown"),
    [
        ("Patients eligible for inclusion in this study must meet all the following criteria:", False),
        ("Patients must meet one of the following criteria:", True),
        ("Patients with brain metastases must meet all of the following:", True),
    ],
)
def test_a_parent_is_left_out_only_if_it_says_nothing(heading, is_shown):
    text = f"Inclusion Criteria:\n\n* {heading}\n  * Melanoma\n  * Measurable disease"
    lines = outline_criteria(text)
    assert parents_of(lines, len(lines) - 1, text) == [heading] * is_shown

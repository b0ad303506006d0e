import pytest

from trialsift.expander.request import SearchRequest
from trialsift.model.trial import Trial

CRITERIA = """Inclusion Criteria:

* Cohort A: {}
* Cohort B: {}
"""
UNTREATED = "No prior systemic therapy for metastatic disease"


@pytest.mark.parametrize(
    ("first", "second", "shown", "other_cohorts"),
    [
        (f"BRAF V600E melanoma. {UNTREATED}", "BRAF V600E melanoma", "Cohort B", []),
        ("BRAF V600E melanoma", f"BRAF V600E melanoma. {UNTREATED}", "Cohort A", []),
        (f"BRAF V600E melanoma. {UNTREATED}", "Melanoma", "Cohort A", ["Cohort A"]),
    ],
)
def test_the_evidence_is_of_the_closest_cohort_or_says_whose_it_is(
    load_trials, first, second, shown, other_cohorts
):
    trial = Trial("T", "A study of melanoma", status="RECRUITING", criteria=CRITERIA.format(first, second))
    request = SearchRequest("metastatic melanoma BRAF V600E, progressed on nivolumab")
    [hit] = load_trials([trial]).search(request).hits
    assert hit.evidence.text.startswith(shown) and hit.evidence.other_cohorts == other_cohorts
    assert (hit.checklist.cohort == shown) != bool(other_cohorts)

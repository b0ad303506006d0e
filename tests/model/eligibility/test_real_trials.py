"""Real trials that were once misread. Their text comes from ../shared."""

from itertools import pairwise

import pytest
from reading import records

from trialsift.model.eligibility.requirements import decode_eligibility


@pytest.fixture(scope="module")
def real(shared, annotate):
    def read(nct_id):
        trial, _ = records.fields_and_criteria(nct_id)
        assert trial.criteria, f"{nct_id} is missing from labels/trials-in-tests.txt"
        return annotate(**{name: getattr(trial, name) for name in trial.__struct_fields__[1:]})

    return read


def lines_of(trial):
    lines = decode_eligibility(trial.eligibility).criteria
    return [(line, trial.criteria[line.start : line.end]) for line in lines]


@pytest.mark.parametrize(
    "nct_id",
    ["NCT06529822", "NCT05039801", "NCT06952504", "NCT06014255", "NCT03410030", "NCT05597917", "NCT03974217"],
)
def test_the_sides_change_at_the_sources_headings_and_nowhere_else(real, nct_id):
    lines = lines_of(real(nct_id))
    assert {line.side for line, _ in lines} == {"inclusion", "exclusion"}
    for (before, _), (line, words) in pairwise(lines):
        if line.side != before.side:
            assert line.is_heading
            assert line.side in words.lower()


@pytest.mark.parametrize("nct_id", ["NCT05592626", "NCT06999980"])
def test_a_permitted_condition_stands_under_its_parent(real, checker_of, nct_id):
    items = checker_of("melanoma, vitiligo").checklists(real(nct_id))[0].items
    [item] = [item for item in items if "vitiligo" in item.text.lower() and item.depth]
    assert "autoimmune" in items[item.parent].text.lower()
    assert not [item for item in items if item.verdict == "fails" and "vitiligo" in item.fact]


@pytest.mark.parametrize(
    ("nct_id", "patient", "reason"),
    [
        ("NCT01977651", "mCRPC, progressed on enzalutamide", "Excludes prior enzalutamide"),
        ("NCT05948475", "cholangiocarcinoma FGFR2 fusion, FGFR inhibitor-naive", "FGFR"),
        ("NCT05091567", "SCLC, progressed on atezolizumab", "Excludes prior"),
        ("NCT01731886", "relapsed myeloma", "Excludes prior"),
    ],
)
def test_a_closed_trial_fails(real, checker_of, nct_id, patient, reason):
    _, conflicts = checker_of(patient).summary(real(nct_id))
    assert [one for one in conflicts if reason in one.reason], conflicts


@pytest.mark.parametrize(
    ("nct_id", "patient", "words"),
    [
        ("NCT04656652", "NSCLC, treated stable brain mets", "brain"),
        ("NCT06267729", "mCRPC, s/p MI 2016", "infarction"),
        ("NCT06194929", "melanoma NRAS Q61R, BRAF WT", "BRAF"),
        ("NCT06018337", "metastatic HR+ HER2-low breast cancer, adjuvant chemotherapy only", "chemotherapy"),
        ("NCT05629585", "breast cancer", "breast cancer"),
    ],
)
def test_a_near_miss_does_not(real, checker_of, nct_id, patient, words):
    items = checker_of(patient).checklists(real(nct_id))[0].items
    verdicts = {item.verdict for item in items if words in item.text}
    assert verdicts
    assert "fails" not in {item.verdict for item in items}

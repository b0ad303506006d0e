import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trialsift.model.eligibility.assess import Assessor
from trialsift.model.eligibility.projection import closing_traits, traits_of
from trialsift.model.eligibility.requirements import decode_eligibility

INCLUSIONS = [
    "Histologically confirmed non-small cell lung cancer",
    "Locally advanced or metastatic disease",
    "EGFR exon 19 deletion or L858R mutation",
    "No prior systemic therapy for metastatic disease",
    "ECOG performance status of 0-1",
    "Hemoglobin of at least 9 g/dL and platelets of at least 100,000/uL",
]
EXCLUSIONS = [
    "Prior treatment with osimertinib or any other third-generation EGFR inhibitor",
    "Active brain metastases",
    "Myocardial infarction within 6 months",
    "KRAS mutation",
    "Small cell lung cancer",
]
PATIENTS = [
    "metastatic NSCLC EGFR L858R, progressed on osimertinib, ECOG 2, Hb 8.1",
    "stage IV lung adenocarcinoma, KRAS G12C, EGFR negative, untreated brain mets, no prior therapy",
    "stage I NSCLC, resected, MI 2016, ECOG 0",
    "relapsed SCLC after carboplatin and etoposide",
]
NEUTRAL = "Able to understand and sign the consent form"


def protocol(inclusions, exclusions, bullet="-", width=1000, spell=str):
    def lines(criteria):
        items = (f"{bullet.format(number)} {spell(words)}" for number, words in enumerate(criteria, 1))
        return "\n".join(textwrap.fill(item, width, break_on_hyphens=False) for item in items)

    return f"Inclusion Criteria:\n{lines(inclusions)}\n\nExclusion Criteria:\n{lines(exclusions)}"


def verdicts(checker, text):
    items = checker.check(text).items
    return sorted(
        (item.side, item.verdict, item.reason) for item in items if "consent" not in item.text.lower()
    )


@pytest.mark.parametrize("patient", PATIENTS)
@settings(max_examples=15)
@given(
    inclusions=st.permutations([*INCLUSIONS, NEUTRAL]),
    exclusions=st.permutations(EXCLUSIONS),
    bullet=st.sampled_from(["*", "•", "\u2013", "{}.", "{})", "- {}."]),
    width=st.sampled_from([60, 72, 1000]),
    spell=st.sampled_from([str, lambda words: words.replace("-", "\u2013"), lambda words: words + ";"]),
)
def test_layout_and_order_change_no_verdict(
    checker_of, patient, inclusions, exclusions, bullet, width, spell
):
    checker = checker_of(patient)
    expected = verdicts(checker, protocol(INCLUSIONS, EXCLUSIONS))
    assert "fails" in {verdict for _, verdict, _ in expected}
    assert verdicts(checker, protocol(inclusions, exclusions, bullet, width, spell)) == expected


@settings(max_examples=80)
@given(
    inclusions=st.lists(st.sampled_from(INCLUSIONS), min_size=1, max_size=2, unique=True),
    exclusions=st.lists(st.sampled_from(EXCLUSIONS), max_size=2, unique=True),
    text=st.sampled_from(PATIENTS),
    cohort=st.sampled_from(["", "Cohort A: "]),
)
def test_what_the_engine_penalises_fails_in_every_cohort(
    annotate, patient_of, vocabulary, inclusions, exclusions, text, cohort
):
    criteria = protocol([cohort + inclusions[0], *inclusions[1:]], exclusions)
    eligibility, patient = decode_eligibility(annotate(criteria=criteria).eligibility), patient_of(text)
    if closing_traits(eligibility, vocabulary) & set(traits_of(patient, vocabulary)):
        assert Assessor(patient, vocabulary).tally(eligibility).fails

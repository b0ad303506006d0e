import pytest

from trialsift.webui.pages.understood import understood_text


@pytest.mark.parametrize(
    "q",
    [
        "melanoma BRAF",
        "58F NSCLC EGFR L858R, progressed on Tagrisso",
        "HER2+ MBC, no brain mets, ECOG 1",
        "stage IV metastatic NSCLC PD-L1 TPS 5%, Hgb 9.5",
        "7-year-old with relapsed neuroblastoma, ALK F1174L",
        'melanoma -pembro "brain metastases"',
        "mCRPC, s/p MI 2016",
        "NCT01234567",
    ],
)
def test_a_query_that_was_all_understood_is_left_as_typed(vocabulary, q):
    assert understood_text(q, vocabulary) == q


@pytest.mark.parametrize(
    ("q", "left"),
    [
        ("John Smith 58F NSCLC", "58F NSCLC"),
        ("smith, j 58F NSCLC", "58F NSCLC"),
        ("NSCLC (O'Brien-Kowalski), no EGFR", "NSCLC, no EGFR"),
        ("Will May melanoma", "melanoma"),
        ("Rose Hunter melanoma", "melanoma"),
        ("李 Müller melanoma", "melanoma"),
        ("melanoma MRN 00123456", "melanoma"),
        ("NSCLC on osimertinib dob 01/02/1960", "NSCLC on osimertinib"),
        ('melanoma -Kowalski "Jan Kowalski"', "melanoma"),
        ("melanoma j.kowalski@example.org 555-0100", "melanoma"),
        ("Kowalski", ""),
    ],
)
def test_what_may_name_a_patient_is_cut(vocabulary, q, left):
    assert understood_text(q, vocabulary) == left

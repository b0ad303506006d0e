import pytest

from trialsift.model.eligibility.sides import outline_criteria, sides_of
from trialsift.model.queries import read_query
from trialsift.model.tags.annotate import Annotator
from trialsift.model.text.tagger import Tagger
from trialsift.model.trial import Trial

STATES = {"early", "advanced", "untreated", "pretreated"}


def split_criteria(text):
    return sides_of(outline_criteria(text), text)


@pytest.fixture(scope="module")
def states_of(vocabulary):
    annotator = Annotator(vocabulary)

    def states(**fields):
        found = annotator.annotate(Trial("NCT00000001", conditions=["Breast cancer"], **fields)).tags.split()
        return {state for state in STATES if f"is:{state}" in found}

    return states


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Stage I-III breast cancer", "early"),
        ("Early-stage, operable breast cancer", "early"),
        ("No evidence of distant metastases", "early"),
        ("Non-metastatic breast cancer", "early"),
        ("Stage I-IV breast cancer", ""),
        ("Breast cancer, stage I or II", "early"),
        ("No clinical or radiographic evidence of metastatic disease", "early"),
        ("Has had salvage radiation", ""),
        ("No metastases to the brain", ""),
        ("No other malignancy, except early-stage cervical cancer", ""),
        ("Eligible for first-line treatment", "untreated"),
        ("No prior chemotherapy or radiation for this tumor", "untreated"),
        ("Must have received prior osimertinib", "pretreated"),
        ("Failure of standard therapy", "pretreated"),
        ("Received 1-2 prior regimens", "pretreated"),
        ("Prior treatment with docetaxel is required", "pretreated"),
        ("May have received 1-2 prior regimens", ""),
        ("Has not received two prior regimens", ""),
        ("Must have had prior surgery", ""),
        ("Treatment-naive, or failure of standard therapy", ""),
    ],
)
def test_what_an_inclusion_criterion_asks_for(states_of, text, expected):
    assert states_of(inclusion=f"- Adults\n- {text}") == set(expected.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Metastatic disease", "early"),
        ("Stage IV disease", "early"),
        ("Patients with confirmed metastatic disease on CT", "early"),
        ("Known brain metastases", ""),
        ("Metastatic disease to the spine", ""),
        ("Another cancer with distant metastases", ""),
        ("Prior therapy for breast cancer", "untreated"),
        ("Any previous anticancer treatment", "untreated"),
        ("Previously treated patients", "untreated"),
        ("Prior chemotherapy, immunotherapy or targeted therapy", "untreated"),
        ("Prior chemotherapy", "untreated"),
        ("Prior treatment for breast cancer with a taxane", ""),
        ("Prior therapy for breast cancer within 4 weeks", ""),
        ("Prior therapy for brain lesions", ""),
    ],
)
def test_what_an_exclusion_criterion_leaves(states_of, text, expected):
    assert states_of(exclusion=f"1. Pregnancy\n2. {text}") == set(expected.split())


@pytest.mark.parametrize(
    ("title", "is_early"),
    [("Locally advanced tumors", True), ("Locally advanced or metastatic tumors", False)],
)
def test_a_bar_on_metastases_counts_unless_the_title_names_them(states_of, title, is_early):
    assert ("early" in states_of(title=title, exclusion="- Distant metastases")) == is_early


@pytest.mark.parametrize(
    ("text", "stage", "treated"),
    [
        ("early breast cancer", "early", None),
        ("early detection of breast cancer", None, None),
        ("stage III colon cancer after resection", "early", None),
        ("locally advanced rectal cancer", "early", None),
        ("unresectable melanoma", "advanced", None),
        ("AML relapse", None, True),
        ("preventing AML relapse", None, None),
        ("lung cancer. He has not had any systemic therapy", None, False),
        ("lung cancer, has had no treatment for metastatic disease", "advanced", False),
        ("lung cancer, has not yet started treatment", None, False),
        ("lung cancer, has not had treatment with docetaxel", None, None),
    ],
)
def test_the_setting_of_a_query(vocabulary, text, stage, treated):
    patient = read_query(text, vocabulary).patient
    assert (patient.stage, patient.treated) == (stage, treated)


@pytest.mark.parametrize(
    ("text", "concept", "polarity"),
    [
        ("HPV-negative oropharyngeal cancer", "marker:p16", "negative"),
        ("non-HPV-related head and neck cancer", "marker:p16", "negative"),
        ("HPV16+ anal cancer", "marker:p16", "positive"),
        ("HPV-positive or negative tonsil cancer", "marker:p16", None),
        ("HPV infection", "marker:p16", None),
        ("platinum-sensitive recurrent ovarian cancer", "marker:platinum-resistance", "negative"),
        ("platinum resistant recurrent ovarian cancer", "marker:platinum-resistance", "positive"),
        ("platinum-sensitive or resistant disease", "marker:platinum-resistance", None),
        ("early HER2 breast cancer", "gene:ERBB2", "positive"),
        ("ER-positive, HER2 normal", "gene:ERBB2", "negative"),
        ("ER\u207a HER2\u207b", "gene:ERBB2", "negative"),
        ("intact MLH1", "gene:MLH1", "negative"),
        ("4 mut/Mb TMB", "marker:TMB", "low"),
        ("12 mut/Mb TMB", "marker:TMB", "positive"),
        ("PD-(L)1 blockade", "class:PDCD1", "positive"),
        ("BTK degrader", "class:BTK", None),
        ("18F-FES PET", "gene:FES", None),
        ("all with t(9;22)", "D054198", "positive"),
        ("Non - small cell lung cancer", "D002289", "positive"),
        ("basal cell carcinoma of the nose", "D002280", "positive"),
    ],
)
def test_names_and_their_states(vocabulary, text, concept, polarity):
    assert {c.id: c.polarity for c in read_query(text, vocabulary).concepts}.get(concept) == polarity


def test_kit_before_receptor_is_the_gene(vocabulary):
    assert [m.id for m in Tagger(vocabulary).tag("shows the Kit receptor")] == ["gene:KIT"]


@pytest.mark.parametrize(
    "text",
    [
        "Inclusion criteria: NSCLC; exclusion criteria: EGFR mutation",
        "Eligible: NSCLC\nNot eligible: EGFR mutation, pregnancy.",
        "Who can join:\n- NSCLC\nWho cannot join:\n- EGFR mutation",
    ],
)
def test_headings_in_plain_words(text):
    inclusion, exclusion = split_criteria(text)
    assert "NSCLC" in inclusion
    assert "EGFR" in exclusion
    assert "EGFR" not in inclusion

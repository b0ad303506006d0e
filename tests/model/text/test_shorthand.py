"""Diseases and drugs under their acronyms, their nicknames, or with words left out."""

import pytest

from trialsift.model.queries import read_query
from trialsift.model.text.tagger import Tagger


@pytest.fixture(scope="module")
def read(vocabulary):
    tagger = Tagger(vocabulary)

    def read(text, typed=False):
        mentions = (m for m in tagger.tag(text, typed=typed) if m.kind in ("disease", "drug"))
        return [("no " if m.polarity == "negative" else "") + vocabulary[m.id].name for m in mentions]

    return read


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("MCL TP53", ["Mantle cell lymphoma"]),
        ("mcl", ["Mantle cell lymphoma"]),
        ("ATC BRAF V600E", ["Anaplastic thyroid cancer"]),
        ("UC FGFR3", ["Urothelial carcinoma"]),
        ("ET CALR", ["Essential thrombocythemia"]),
        ("HR+ HER2- ET resistant", ["Endocrine therapy"]),
        ("all egfr trials", []),
        ("PAD ABI 0.6", ["Peripheral arterial disease"]),
        ("APL-2", []),
        ("MCC-465", []),
        ("MDS-UPDRS", []),
        ("CMML-2", ["Chronic myelomonocytic leukemia"]),
    ],
)
def test_typed_acronyms(read, text, names):
    assert read(text, typed=True) == names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("HTN, MI, PE", ["Hypertension", "Myocardial infarction", "Pulmonary embolism"]),
        ("HTN, HL", ["Hypertension", "Hyperlipidemia"]),
        ("CHF, ASD", ["Heart failure", "Atrial septal defect"]),
        ("ADHD, ASD", ["Attention deficit hyperactivity disorder", "Autism spectrum disorder"]),
        ("diarrhea and a history of UC", ["Diarrhea", "Ulcerative colitis"]),
        ("metastatic UC, CKD", ["Urothelial carcinoma", "Chronic kidney disease"]),
        ("Problems: TBI", ["Traumatic brain injury"]),
        ("fever, PE: normal", ["Fever"]),
        ("anxious and depressed", ["Anxiety", "Depression"]),
        ("with depressed EF", []),
        ("urosepsis, CBD stones", ["Urosepsis", "Choledocholithiasis"]),
        ("Clostridium difficile toxin", ["C. difficile infection"]),
        ("filtration by CKD-EPI", []),
        ("EBV- HNSCC", ["no EBV infection", "Head and neck squamous cell carcinoma"]),
        ("HIV- infected", ["HIV infection"]),
        ("nonacute promyelocytic leukemia", ["no Acute promyelocytic leukemia"]),
        ("uveal, acral or mucosal melanoma", ["Uveal melanoma", "Acral melanoma", "Mucosal melanoma"]),
        ("Ewing or synovial sarcoma", ["Ewing sarcoma", "Synovial sarcoma"]),
        ("RCC of non-clear cell histology", ["Renal cell carcinoma", "Non-clear cell renal cell carcinoma"]),
        ("HCC on liver histology", ["Hepatocellular carcinoma"]),
    ],
)
def test_diseases_in_running_text(read, text, names):
    assert read(text) == names


@pytest.mark.parametrize("typed", [False, True])
@pytest.mark.parametrize(
    ("text", "drugs"),
    [
        ("mCRPC s/p abi", ["Abiraterone"]),
        ("myeloma len-refractory s/p dara", ["Lenalidomide", "Daratumumab"]),
        ("AML s/p 7+3", ["7+3"]),
        ("AML with a count of 7.3", []),
        ("PDAC on gem/nab-P", ["Gem/Abraxane"]),
        ("melanoma, PD-1 refractory", ["PD-1-directed therapy"]),
        ("breast cancer post-CDK4/6", ["CDK4/6-directed therapy"]),
        ("AML FLT3 refractory", []),
        ("NSCLC, a drug that targets KRAS G12C", ["KRAS-directed therapy"]),
        ("melanoma, drugs that inhibit MEK or BRAF", ["MEK-directed therapy", "BRAF-directed therapy"]),
    ],
)
def test_drugs_after_a_cancer(read, text, drugs, typed):
    assert read(text, typed)[1:] == drugs


def test_a_scale_is_no_age_group(vocabulary):
    assert [c.name for c in read_query("Child-Pugh A", vocabulary).concepts] == ["Child-Pugh score"]


def test_an_organ_vouches_for_a_typed_symbol(vocabulary):
    assert [c.name for c in read_query("ar prostate", vocabulary).concepts] == ["AR", "Prostate cancer"]


@pytest.mark.parametrize(
    ("text", "offered"),
    [("BRAC1", ["BRCA1"]), ("EFGR", ["EGFR"]), ("mantle cel lymphoma", ["cell"]), ("BRCA7", [])],
)
def test_a_slip_in_a_symbol_or_a_short_word_gets_a_suggestion(vocabulary, text, offered):
    assert [one.replacement for one in read_query(text, vocabulary).suggestions] == offered

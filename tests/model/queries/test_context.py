import pytest

from trialsift.model.queries import read_query
from trialsift.model.queries.read import tag_in_context


@pytest.fixture(scope="module")
def mention(vocabulary):
    """The mention that starts where `name` first stands in `text`."""
    return lambda text, name: next(
        m for m in tag_in_context(text, vocabulary) if m.start <= text.index(name) < m.end
    )


@pytest.fixture(scope="module")
def role(vocabulary):
    return lambda text, name: next(
        c.role for c in read_query(text, vocabulary).concepts if c.start <= text.index(name) < c.end
    )


@pytest.mark.parametrize(
    ("text", "denied", "kept"),
    [
        ("58F never smoker NSCLC EGFR L858R", "", "NSCLC EGFR"),
        ("no prior treatment AML", "", "AML"),
        ("no prior chemo metastatic pancreatic cancer", "chemo", "pancreatic"),
        ("no brain mets melanoma", "brain", "melanoma"),
        ("65M no PMH pancreatic cancer", "", "pancreatic"),
        ("not on steroids glioblastoma", "", "glioblastoma"),
        ("no evidence of metastatic disease rectal cancer", "", "rectal"),
        ("no EGFR, KRAS G12C positive", "EGFR", "KRAS"),
        ("NSCLC without EGFR, KRAS G12C+", "EGFR", "KRAS"),
        ("negative for EGFR and ALK, KRAS G12C detected", "EGFR ALK", "KRAS"),
        ("no BRAF mutation, NRAS Q61R melanoma", "BRAF", "NRAS melanoma"),
        ("no EGFR mutation, has ALK fusion", "EGFR", "ALK"),
        ("negative for EGFR, ALK, BRAF V600E", "EGFR ALK BRAF", ""),
        ("no lupus or hepatitis B, melanoma", "hepatitis", "melanoma"),
        ("no prior carboplatin, paclitaxel ovarian cancer", "carboplatin paclitaxel", "ovarian"),
        ("negative for abdominal pain, change in bowel habits, nausea, dysuria", "nausea dysuria", ""),
    ],
)
def test_a_typed_denial_ends_with_its_list(mention, text, denied, kept):
    expected = dict.fromkeys(denied.split(), "negative") | dict.fromkeys(kept.split(), "positive")
    assert {name: mention(text, name).polarity for name in expected} == expected


@pytest.mark.parametrize(
    ("text", "name", "polarity"),
    [
        ("Pertinent negatives: EGFR mutation, ALK fusion. KRAS G12C was seen.", "ALK", "negative"),
        ("Pertinent negatives: EGFR mutation, ALK fusion. KRAS G12C was seen.", "KRAS", "positive"),
        ("Tested negative for the following:\nEGFR mutation\nALK fusion", "ALK", "negative"),
        ("Tested negative for the following:\nEGFR mutation\nKRAS G12C detected", "KRAS", "positive"),
        ("Ductal carcinoma in situ (DCIS): Not identified", "Ductal", "negative"),
        ("Hepatitis C: negative. HIV: non-reactive.", "HIV", "negative"),
        ("Brain metastases: none", "Brain", "negative"),
        ("HIV and hepatitis B negative.", "HIV", "negative"),
        ("HIV, HBV and HCV serologies were negative.", "HIV", "negative"),
        ("HIV positive, hepatitis B negative.", "HIV", "positive"),
        ("Lymphoma and HIV negative", "Lymphoma", "positive"),
        ("Never smoker, malignant pleural effusion", "pleural", "positive"),
        ("No evidence of disease on anastrozole", "anastrozole", "positive"),
        ("No side effects since starting letrozole", "letrozole", "positive"),
        ("She has never been on anastrozole", "anastrozole", "negative"),
        ("without a BRAF V600 mutation", "BRAF", "negative"),
        ("not harboring an EGFR mutation", "EGFR", "negative"),
        ("KRAS G12C no mutation in EGFR", "EGFR", "negative"),
        ("KRAS G12C no mutation in EGFR", "KRAS", "positive"),
        ("No prior docetaxel for metastatic breast cancer", "docetaxel", "negative"),
        ("No prior docetaxel for metastatic breast cancer", "breast", "positive"),
        ("Breast cancer: negative margins", "Breast", "positive"),
    ],
)
def test_a_result_under_a_heading_or_after_a_colon(mention, text, name, polarity):
    assert mention(text, name).polarity == polarity


@pytest.mark.parametrize(
    ("text", "name", "is_a_relatives"),
    [
        ("Family History\nColon cancer\nSocial History\nAsthma", "Colon", True),
        ("Family History\nColon cancer\nSocial History\nAsthma", "Asthma", False),
        ("Family History\nColon cancer\n45 yo M with glioblastoma", "glioblastoma", False),
        ("Paternal GF: prostate cancer", "prostate", True),
        ("Brought in by her 34-year-old mother with headache", "headache", False),
        ("Lives with her mother, who has dementia", "dementia", True),
        ("Son: leukemia", "leukemia", True),
        ("Father had colon cancer, patient has KRAS G12C", "KRAS", False),
        ("My mother had breast cancer and I have melanoma", "melanoma", False),
        ("Daughter reported increased edema", "edema", False),
        ("Her husband has colon cancer and he is starting chemotherapy", "chemotherapy", True),
        ("His father had colon cancer and he has melanoma", "melanoma", False),
    ],
)
def test_family_history_ends_where_the_patient_returns(mention, text, name, is_a_relatives):
    assert ("family" in mention(text, name).context) == is_a_relatives


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("We recommend four cycles of FOLFIRINOX", "FOLFIRINOX", "sought"),
        ("PLAN: Discussed sotorasib versus docetaxel", "docetaxel", "sought"),
        ("Plan:\n- continue letrozole\n- palbociclib", "palbociclib", "sought"),
        ("Plan:\n- continue letrozole\n- palbociclib", "letrozole", "prior"),
        ("Next options include elacestrant", "elacestrant", "sought"),
        ("Gemcitabine is an alternative", "Gemcitabine", "sought"),
        ("Considering amivantamab after osimertinib", "osimertinib", "prior"),
        ("He declined pembrolizumab for his melanoma", "pembrolizumab", "ignored"),
        ("He declined pembrolizumab for his melanoma", "melanoma", "sought"),
        ("Declined ipilimumab, on nivolumab", "nivolumab", "prior"),
        ("Referred for CAR-T", "CAR-T", "sought"),
        ("He may be suitable for Pluvicto", "Pluvicto", "sought"),
        ("Next step is Pluvicto", "Pluvicto", "sought"),
        ("Patient asks about olaparib", "olaparib", "sought"),
        ("Would reserve Enhertu for later", "Enhertu", "sought"),
        ("Referred for progression on olaparib", "olaparib", "prior"),
        ("He was offered docetaxel", "docetaxel", "sought"),
        ("He used to be treated with metformin", "metformin", "prior"),
        ("Plan: cycle 4 of pembrolizumab today", "pembrolizumab", "prior"),
        ("Allergies\nPenicillin\nOvarian cancer, doing well on paclitaxel", "paclitaxel", "prior"),
        ("Olaparib was offered but declined", "Olaparib", "ignored"),
        ("Not eligible for cisplatin", "cisplatin", "ignored"),
        ("Therapies associated with resistance: Cetuximab", "Cetuximab", "ignored"),
        ("Side effects including diarrhea were reviewed", "diarrhea", "ignored"),
        ("Side effects have included diarrhea", "diarrhea", "sought"),
        ("Due for lung cancer screening", "lung", "ignored"),
        ("The differential included lymphoma and sarcoidosis", "sarcoidosis", "ignored"),
        ("On active surveillance for prostate cancer", "prostate", "sought"),
        ("VARIANTS OF UNKNOWN SIGNIFICANCE\nBRCA2 K3326*, ALK R1120W", "ALK", "ignored"),
        ("ALLERGIES: Penicillin", "Penicillin", "ignored"),
    ],
)
def test_what_is_only_planned_or_spoken_of(role, text, name, expected):
    assert role(text, name) == expected


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("osimertinib x 2 years then progressed", "osimertinib", "prior"),
        ("breast cancer stopped Enhertu for ILD", "Enhertu", "prior"),
        ("bladder cancer, BCG-unresponsive", "BCG", "prior"),
        ("NSCLC s/p osimertinib, amivantamab trial", "amivantamab", "sought"),
        ("NSCLC s/p lobectomy, adjuvant osimertinib", "osimertinib", "prior"),
    ],
)
def test_a_typed_drug_is_past_or_sought(role, text, name, expected):
    assert role(text, name) == expected


def test_screening_typed_alone_is_sought(role):
    assert role("lung cancer screening", "lung") == "sought"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("R/M SCCHN", "advanced"),
        ("ES-SCLC", "advanced"),
        ("LS-SCLC", "early"),
        ("RRMM", "pretreated recurrent"),
        ("NDMM", "untreated"),
        ("cT3N1M1a", "advanced"),
        ("pT2 pN0", "early"),
        ("T4N2M0", "early"),
        ("stage 4b", "advanced"),
        ("stage IIC", "early"),
        ("colon cancer spread to liver", "advanced"),
        ("not previously treated NSCLC", "untreated"),
        ("not previously treated with docetaxel", ""),
        ("recurrent glioblastoma", "pretreated recurrent"),
        ("recurrent or metastatic cervical cancer", "advanced recurrent"),
        ("stage I in 2016, now with recurrence", "advanced recurrent"),
        ("recurrent UTIs", ""),
        ("Brain metastases: none", ""),
    ],
)
def test_stage_and_line_in_chart_shorthand(patient_of, text, expected):
    patient = patient_of(text)
    read = {
        patient.stage,
        {True: "pretreated", False: "untreated"}.get(patient.treated),
        patient.relapsed and "recurrent",
    }
    assert read - {None, False} == set(expected.split())


@pytest.mark.parametrize(
    ("text", "name", "is_over"),
    [
        ("She had breast cancer in 1998, treated with doxorubicin, in remission since", "breast", True),
        ("Prostate cancer in 2005", "Prostate", True),
        ("Melanoma, NED", "Melanoma", True),
        ("Melanoma excised in 2012 and ovarian cancer", "Melanoma", True),
        ("Melanoma excised in 2012 and ovarian cancer", "ovarian", False),
        ("Remote history of lymphoma", "lymphoma", True),
        ("Breast cancer in 2016, had a lumpectomy. In 2024 she recurred.", "Breast", False),
        ("AML, not in remission", "AML", False),
        ("AML in remission until May, now relapsed", "AML", False),
        ("Diagnosed with CLL in 2005", "CLL", False),
        ("Colon cancer resected in 2010, now metastatic", "Colon", False),
    ],
)
def test_a_disease_that_is_over(mention, text, name, is_over):
    assert ("past" in mention(text, name).context) == is_over

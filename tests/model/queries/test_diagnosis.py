import pytest

from trialsift.model.queries import read_query

FILLER = " She walks daily and feels well." * 6


@pytest.fixture(scope="module")
def diagnosis(vocabulary):
    return lambda text: vocabulary[read_query(text, vocabulary).diagnosis].name


@pytest.mark.parametrize(
    ("parts", "whole"),
    [
        ("MSI-H colorectal", "colorectal cancer"),
        ("ER 90% PR 0% breast", "breast cancer"),
        ("bone mets prostate", "prostate cancer"),
        ("adenocarcinoma of the ascending colon", "colon cancer"),
        ("adenocarcinoma of the right upper lobe of the lung", "lung adenocarcinoma"),
        ("carcinoma of the left breast", "breast cancer"),
        ("pancreatic head adenocarcinoma", "PDAC"),
        ("NSCLC squamous", "squamous NSCLC"),
        ("NSCLC adenocarcinoma", "lung adenocarcinoma"),
        ("RCC clear cell", "clear cell RCC"),
        ("melanoma, uveal", "uveal melanoma"),
        ("lung cancer, small cell", "SCLC"),
        ("castrate resistant prostate adenocarcinoma", "CRPC"),
        (
            "CT shows a mass in the stomach, and metastases. Biopsy: adenocarcinoma." + FILLER,
            "gastric cancer",
        ),
    ],
)
def test_a_cancer_named_in_parts_is_the_whole(diagnosis, parts, whole):
    assert diagnosis(parts) == diagnosis(whole)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("adenocarcinoma metastatic to liver", "Adenocarcinoma"),
        ("sarcoma lung metastases", "Sarcoma"),
        ("solid tumor brain imaging", "Solid tumor"),
        ("colon cancer, liver resection", "Colon cancer"),
    ],
)
def test_another_organ_is_not_the_site(diagnosis, text, name):
    assert diagnosis(text) == name


def test_an_organ_alone_is_no_cancer(vocabulary):
    assert read_query("lung surgery", vocabulary).diagnosis is None


@pytest.mark.parametrize(
    ("text", "disease"),
    [
        ("Woman with heart failure. She had breast cancer in 1998, in remission since.", "heart failure"),
        ("60F with a COPD exacerbation. Due for lung cancer screening.", "COPD"),
        ("55F with a history of metastatic ovarian cancer. CT shows a liver hemangioma.", "ovarian cancer"),
        ("55F with history of glioblastoma. MRI shows a small meningioma.", "glioblastoma"),
        ("68F with MDS diagnosed last year, now transformed to AML.", "AML"),
        (
            "She presents with severe pain, and the pain is worse. History of sickle cell disease.",
            "sickle cell disease",
        ),
        ("She presents with cough. The cough is dry. She has a history of asthma.", "asthma"),
        ("64 yo WM with colon cancer.", "colon cancer"),
        ("60F with AML in first remission. She has hypertension and diabetes.", "AML"),
        ("She has COPD, and had breast cancer in 2015. She now has metastatic disease.", "breast cancer"),
        ("She has colitis, and had a melanoma excised in 2012. Biopsy: BRAF V600K.", "melanoma"),
        ("70F with breast cancer in 1998, cured, presents with heart failure.", "heart failure"),
        ("55F with breast cancer. Liver biopsy showed metastatic adenocarcinoma.", "breast cancer"),
        ("She has diabetes. ECG shows atrial fibrillation. Impression: ischemic stroke.", "ischemic stroke"),
        (
            "9F with sickle cell disease and three admissions for vaso-occlusive crisis.",
            "sickle cell disease",
        ),
    ],
)
def test_in_a_note_the_present_illness_leads(diagnosis, text, disease):
    assert diagnosis(text + FILLER) == diagnosis(disease)


def test_a_relative_who_is_asked_about_is_the_patient(vocabulary):
    query = read_query("my mother has stage IV lung cancer, EGFR", vocabulary)
    assert [concept.name for concept in query.with_role("sought")] == ["Lung cancer", "EGFR"]
    assert (
        read_query("my mother had breast cancer and I have asthma", vocabulary).concepts[0].role == "ignored"
    )


def test_a_tablet_does_not_make_a_cancer_a_treated_one(vocabulary):
    assert read_query("treatment-naive NSCLC taking warfarin", vocabulary).patient.treated is False


def test_a_disease_may_be_named_any_number_of_times(diagnosis):
    assert diagnosis("lung cancer, " * 1500) == "Lung cancer"


def test_an_early_stage_does_not_outlast_new_lesions(vocabulary):
    note = "Stage II melanoma, excised." + FILLER
    assert read_query(note, vocabulary).patient.stage == "early"
    assert read_query(note + " CT now shows three lung nodules.", vocabulary).patient.stage is None

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trialsift.model.errors import InputError
from trialsift.model.queries import read_query
from trialsift.model.query import MAX_QUERY_CHARACTERS, Edits

NOTE = """Ms. Example is a 61-year-old woman with a history of hypertension and type 2 diabetes.\r
Family history:\r
- mother with breast cancer and a BRCA2 mutation\r
She was diagnosed at age 59 with metastatic lung adenocarcinoma, EGFR exon 19 deletion, ALK negative.\r
MRI shows no evidence of brain metastases. eGFR 72. She progressed on osimertinib and takes metformin.
"""


@pytest.fixture(scope="module")
def read(vocabulary):
    return lambda text, **edits: read_query(text, vocabulary, Edits(**edits))


def roles(query):
    return {concept.text: concept.role for concept in query.concepts}


@pytest.mark.parametrize(
    ("text", "age", "sex"),
    [
        ("58F NSCLC", 58, "FEMALE"),
        ("NSCLC, 58 yo woman", 58, "FEMALE"),
        ("58 y/o M", 58, "MALE"),
        ("58yoF", 58, "FEMALE"),
        ("72M mCRPC", 72, "MALE"),
        ("38-year-old male", 38, "MALE"),
        ("woman of 65", 65, "FEMALE"),
        ("female, age 65", 65, "FEMALE"),
        ("4-month-old with ALL", 4 / 12, None),
        ("6 week old boy", 42 / 365.25, "MALE"),
        ("18F-FDG PET", None, None),
        ("18F FDG PET", None, None),
        ("[18F]FLT", None, None),
        ("5F9", None, None),
        ("T790M", None, None),
        ("asthma for 3 years", None, None),
        ("breast cancer on letrozole x 5y", None, None),
        ("melanoma, 3y after surgery", None, None),
        ("5 year survival in NSCLC", None, None),
        ("asthma under 18 years of age", None, None),
        ("58y NSCLC", 58, None),
        ("6mo with neuroblastoma", 0.5, None),
        ("2 year 3 month old boy", 2, "MALE"),
        ("64 yo WM with colon cancer", 64, "MALE"),
        ("72 AAM", 72, "MALE"),
        ("F/58 NSCLC", 58, "FEMALE"),
        ("Age: 65 Sex: F", 65, "FEMALE"),
        ("A lady who came with her 35-year-old son. She is 68.", 68, "FEMALE"),
    ],
)
def test_age_and_sex_as_typed(read, text, age, sex):
    patient = read(text).patient
    assert (patient.age_years, patient.sex) == (pytest.approx(age), sex)
    assert patient.age_certain
    assert patient.sex_certain


def test_what_could_be_an_isotope_or_is_said_twice_is_in_doubt(read):
    assert not read("18F sarcoma").patient.age_certain
    assert not read("asthma in a man or woman").patient.sex_certain


@pytest.mark.parametrize("wording", ["progressed on", "s/p", "after", "prior", "refractory to", "on"])
def test_prior_therapy_is_not_a_drug_sought(read, wording):
    query = read(f"NSCLC {wording} Tagrisso")
    assert roles(query)["Tagrisso"] == "prior"
    assert query.patient.treated


def test_a_drug_alone_is_sought(read):
    assert roles(read("NSCLC Tagrisso"))["Tagrisso"] == "sought"


def test_stage_and_line(read):
    patient = read("stage IV melanoma, treatment-naive").patient
    assert (patient.stage, patient.treated) == ("advanced", False)
    assert read("never smoker, with stage IV NSCLC").patient.stage == "advanced"
    assert read("NSCLC, no metastases").patient.stage is None
    assert read("resectable melanoma").patient.stage == "early"
    assert read("mCRPC").diagnosis is not None


def test_in_a_note_the_diagnosis_leads_and_negated_or_family_findings_do_not_count(read, vocabulary):
    query = read(NOTE)
    assert query.diagnosis == vocabulary.lookup("lung adenocarcinoma").readings[0]
    assert [concept.term for concept in query.with_role("sought")][1:] == [
        "variant:EGFR:exon19del",
        "gene:ALK~negative",
    ]
    found = roles(query)
    assert {found[text] for text in ("breast cancer", "BRCA2 mutation", "brain metastases")} == {"ignored"}
    assert (found["hypertension"], found["osimertinib"]) == ("background", "prior")
    assert (query.patient.age_years, query.patient.sex, query.patient.stage) == (61, "FEMALE", "advanced")


def test_a_relatives_cancer_is_not_the_diagnosis(read):
    query = read("Mother had breast cancer at age 45. A 62-year-old man with pancreatic adenocarcinoma.")
    assert (query.diagnosis, query.patient.age_years) == (read("pancreatic adenocarcinoma").diagnosis, 62)


@pytest.mark.parametrize(
    "text",
    [
        "remote history of prostate cancer, now with glioblastoma",
        "Her husband was recently diagnosed with colon cancer. She has glioblastoma",
        "ruled out lymphoma, biopsy showed glioblastoma",
    ],
)
def test_the_present_disease_leads(read, text):
    assert read(text).diagnosis == read("glioblastoma").diagnosis


@pytest.mark.parametrize("filler", ["", " She walks daily and feels well." * 8])
@pytest.mark.parametrize("denial", ["no brain mets,", "never smoker", "no prior chemotherapy,"])
def test_a_denial_does_not_reach_the_next_finding(read, denial, filler):
    query = read(f"NSCLC, {denial} EGFR L858R. No fever, progressed on osimertinib.{filler}")
    assert [marker.term for marker in query.with_role("sought", {"variant"})] == ["variant:EGFR:L858R"]
    assert query.with_role("prior")[-1].polarity == "positive"


@pytest.mark.parametrize("text", ["negative for EGFR, ALK, ROS1", "no mutation in the genes EGFR or ALK"])
def test_a_denial_covers_its_whole_list(read, text):
    assert {marker.polarity for marker in read(text).with_role("sought", {"gene", "variant"})} == {"negative"}


def test_a_minus_word_can_be_taken_back(read):
    assert read("melanoma -BRAF", removed=frozenset({"gene:BRAF"})).unwanted == []


def test_fitness_is_not_searched_as_words(read):
    assert read("AML unfit for intensive chemotherapy").other_words == []


def test_a_pending_result_does_not_count(read):
    assert roles(read("NSCLC EGFR pending"))["EGFR pending"] == "ignored"


def test_a_drug_that_cannot_be_taken_is_not_sought(read):
    assert roles(read("CLL ibrutinib intolerant"))["ibrutinib"] == "prior"
    assert roles(read("NSCLC allergic to cisplatin"))["cisplatin"] == "ignored"


def test_operators(read):
    query = read('melanoma “brain lesions” -Keytruda -"phase 3" nct01234567')
    assert (query.phrases, query.unwanted, query.nct_ids) == (
        ["brain lesions"],
        ["Keytruda", "phase 3"],
        ["NCT01234567"],
    )
    assert roles(query)["Keytruda"] == "unwanted"


def test_the_address_of_a_trials_page_is_its_id(read):
    query = read("https://clinicaltrials.gov/study/NCT01234567?rank=1")
    assert (query.nct_ids, query.words) == (["NCT01234567"], "")


def test_a_misspelt_name_is_suggested_and_not_applied(read):
    query = read("osimertnib")
    assert [suggestion.replacement for suggestion in query.suggestions] == ["osimertinib"]
    assert query.concepts == []


@pytest.mark.parametrize("text", ["BRCA9", "AZD9292", "erlotinib", "KRAS G12Q"])
def test_one_name_is_never_corrected_into_another(read, text):
    query = read(text)
    assert query.suggestions == []
    assert all(concept.name.lower() == text.lower() for concept in query.concepts)


def test_the_approved_symbol_wins_and_other_readings_are_offered(read):
    [concept] = read("AR").concepts
    assert concept.id == "gene:AR"
    other = concept.alternatives[0].id
    assert [concept.id for concept in read("AR", chosen=frozenset({other})).concepts] == [other]


def test_what_is_removed_is_not_searched_as_words_either(read):
    query = read("58F melanoma BRAF", removed=frozenset({"gene:BRAF", "age"}))
    assert (list(roles(query)), query.other_words, query.patient.age_years) == (["melanoma"], [], None)


def test_an_overlong_query_is_refused(read):
    with pytest.raises(InputError, match="over the limit"):
        read("x" * (MAX_QUERY_CHARACTERS + 1))


@given(st.lists(st.sampled_from([*NOTE.split(), '"', "-", "NCT01234567"]) | st.text(max_size=3), max_size=45))
def test_every_concept_is_a_slice_of_any_query(read, words):
    text = " ".join(words)
    assert all(concept.text == text[concept.start : concept.end] != "" for concept in read(text).concepts)


@pytest.mark.parametrize("rest", [", ID: 55102938", ", PMH: diabetes", " PMH: diabetes", ", plan: a trial"])
def test_a_heading_in_mid_line_takes_no_words_before_it(check, rest):
    check(f"ovarian cancer{rest}", "diagnosis Ovarian cancer")


def test_a_numbered_stage_points_to_its_own_words(patient_of):
    text = "stage IV lung adenocarcinoma with brain metastases"
    assert text[slice(*patient_of(text).spans["stage_number"])] == "stage IV"

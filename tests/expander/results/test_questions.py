import pytest

from trialsift.expander.results.checklists import Checker
from trialsift.expander.results.questions import next_questions
from trialsift.indexer.generations.generation import packaged_vocabulary
from trialsift.model.patient_json import parse_patient
from trialsift.model.queries import read_query
from trialsift.model.query import Edits
from trialsift.model.tags.annotate import Annotator
from trialsift.model.trial import Trial

LUNG = "65M metastatic NSCLC"
ROUTINE = "- Platelets at least 100 x 10^9/L\n- ECOG 0-1"
SIDES = [
    ("EGFR mutation", "Pregnancy"),
    ("KRAS G12C mutation", "Active brain metastases"),
    ("PD-L1 TPS ≥ 50%", "EGFR mutation or ALK fusion"),
    ("At least two prior lines of systemic therapy", "Hepatitis B"),
    ("No prior systemic therapy", "Pregnancy"),
    ("Small cell lung cancer with BRAF V600E", "Pregnancy"),
]


@pytest.fixture(scope="module")
def trials():
    annotator = Annotator(packaged_vocabulary(), is_for_many=False)
    return [
        annotator.annotate(Trial("T", inclusion=f"- {wanted}\n{ROUTINE}", exclusion=f"- {barred}"))
        for wanted, barred in SIDES
    ]


def checker_for(text, patch=None):
    vocabulary = packaged_vocabulary()
    return Checker(
        read_query(text, vocabulary, Edits(patient=patch and parse_patient(patch))).patient, vocabulary
    )


def test_what_splits_the_trials_comes_before_what_all_of_them_ask(trials):
    questions = next_questions(checker_for(LUNG), trials)
    assert [(one.label, one.decides) for one in questions] == [
        ("Driver alterations (EGFR, KRAS, ALK)", 3),
        ("Prior systemic treatment", 2),
        ("ECOG performance status", 5),
        ("PD-L1 expression", 1),
        ("Brain metastases", 1),
    ]


def test_each_answer_fails_as_many_trials_as_it_says_and_ends_its_question(trials):
    def failing(checker):
        return sum(bool(checker.summary(trial)[0].fails) for trial in trials)

    before = checker_for(LUNG)
    for question in next_questions(before, trials):
        for answer in question.answers:
            after = checker_for(LUNG, answer.patch)
            assert failing(after) - failing(before) == answer.fails, (question.label, answer.label)
            assert question.label not in [one.label for one in next_questions(after, trials)], answer.label


def test_a_protein_is_not_asked_among_the_drivers():
    trial = Trial("T", inclusion="- CD20-positive lymphoma\n- MYC rearrangement")
    tagged = Annotator(packaged_vocabulary(), is_for_many=False).annotate(trial)
    assert {one.label for one in next_questions(checker_for("DLBCL"), [tagged])} == {
        "CD20 status",
        "MYC status",
    }


def test_questions_come_only_when_asked_for(client):
    assert client.get("/api/search", query_string={"q": LUNG}).json["questions"] is None
    for flag in ("facets", "questions"):
        assert client.get("/api/search", query_string={"q": LUNG, flag: True}).json["questions"]


def test_no_answer_denies_a_gene_that_is_known_to_be_altered():
    trial = Trial("T", exclusion="- EGFR C797S or MET amplification")
    tagged = Annotator(packaged_vocabulary(), is_for_many=False).annotate(trial)
    [question] = next_questions(checker_for("NSCLC, EGFR mutation"), [tagged])
    assert "gene:EGFR" not in [marker["id"] for marker in question.answers[-1].patch["markers"]]

from copy import copy

import pytest

from trialsift.model import tags
from trialsift.model.tags.annotate import Annotator
from trialsift.model.tags.layout import Layout, unpack_span
from trialsift.model.trial import Intervention, Trial


@pytest.fixture(scope="module")
def annotate(vocabulary):
    annotator = Annotator(vocabulary)
    return lambda **fields: annotator.annotate(Trial("T", **fields))


@pytest.fixture
def id_of(vocabulary):
    return lambda name: vocabulary.lookup(name).readings[0]


@pytest.mark.parametrize(
    ("side", "text", "name", "section"),
    [
        ("inclusion", "Metastatic melanoma", "melanoma", tags.INCLUSION),
        ("inclusion", "No history of melanoma", "melanoma", tags.EXCLUSION),
        ("inclusion", "Patients with uveal melanoma are not eligible", "uveal melanoma", tags.EXCLUSION),
        ("inclusion", "Any solid tumor other than melanoma", "melanoma", tags.EXCLUSION),
        ("inclusion", "No other cancer except basal cell carcinoma", "basal cell carcinoma", tags.ALLOWED),
        ("inclusion", "None of the following:\n- hepatitis B\n- melanoma", "melanoma", tags.EXCLUSION),
        ("inclusion", "Progressed on osimertinib", "osimertinib", tags.PRIOR),
        ("inclusion", "Osimertinib-naive", "osimertinib", tags.EXCLUSION),
        ("inclusion", "Prior osimertinib is allowed", "osimertinib", tags.ALLOWED),
        ("inclusion", "Contraception for 6 months after olaparib", "olaparib", tags.ALLOWED),
        ("exclusion", "Prior osimertinib", "osimertinib", tags.EXCLUSION),
        ("exclusion", "Osimertinib within 14 days", "osimertinib", tags.ALLOWED),
        ("exclusion", "Hypersensitivity to osimertinib", "osimertinib", tags.ALLOWED),
        ("exclusion", "Another cancer, except treated cervical cancer", "cervical cancer", tags.ALLOWED),
        ("exclusion", "- Another cancer, except:\n  - melanoma in remission", "melanoma", tags.ALLOWED),
        (
            "exclusion",
            "- Another cancer, except:\n  - skin cancer\n- Hepatitis B",
            "hepatitis B",
            tags.EXCLUSION,
        ),
        ("exclusion", "Patients must not have hepatitis B", "hepatitis B", tags.EXCLUSION),
        ("exclusion", "No prior osimertinib", "osimertinib", tags.EXCLUSION),
        ("exclusion", "Must not enter if any of the following apply:\n- Asthma", "asthma", tags.EXCLUSION),
        ("title", "Non-NSCLC solid tumors", "NSCLC", tags.EXCLUSION),
        ("exclusion", "Known MSI-H tumor", "MSI-H", tags.EXCLUSION),
    ],
)
def test_a_criterion_is_filed_by_what_it_asks(annotate, id_of, side, text, name, section):
    found = annotate(**{side: text}).tags.split()
    assert [
        tag[0]
        for tag in found
        if tag[1:] == f":{id_of(name)}" and tag[0] not in tags.SCOPE + tags.REQUIRED + tags.CLOSED
    ] == [section]


def test_all_ten_fields_count_towards_mesh_terms(annotate, id_of):
    word = "asthma"
    trial = annotate(
        **dict.fromkeys(("title", "official_title", "summary", "description", "inclusion"), word),
        **{field: [word] for field in ("keywords", "conditions", "primary_outcomes", "secondary_outcomes")},
        interventions=[Intervention(word)],
    )
    assert (trial.mesh, trial.mesh_counts) == ([id_of(word)], [10])


def test_a_subtype_is_filed_under_its_parents_but_is_not_for_all_of_them(annotate, id_of):
    found = annotate(conditions=["Lung cancer", "NSCLC"]).tags.split()
    assert f"c<{id_of('lung cancer')}" in found
    assert [tag for tag in found if tag.startswith("o:")] == [f"o:{id_of('NSCLC')}"]


def test_asking_for_a_status_requires_no_marker(annotate):
    assert "r:gene:ERBB2" not in annotate(inclusion="Known HER2 status").tags.split()
    assert "r:gene:ERBB2" in annotate(inclusion="HER2-positive disease").tags.split()


@pytest.mark.parametrize(
    ("title", "fact", "opposite"),
    [
        ("First-line therapy of melanoma", tags.UNTREATED, tags.PRETREATED),
        ("Melanoma after first-line therapy", tags.PRETREATED, tags.UNTREATED),
        ("Adjuvant therapy of melanoma", tags.EARLY, tags.ADVANCED),
        ("Stage IV melanoma", tags.ADVANCED, tags.EARLY),
    ],
)
def test_the_setting_is_read_from_the_title(annotate, title, fact, opposite):
    found = annotate(title=title).tags.split()
    assert fact in found
    assert opposite not in found


@pytest.mark.parametrize(
    ("side", "text", "is_untreated"),
    [
        ("inclusion", "Treatment-naive", True),
        ("inclusion", "Previously untreated advanced disease", True),
        ("inclusion", "- Must not have received any systemic therapy for advanced disease", True),
        ("inclusion", "- No prior treatment.\n- Adults", True),
        ("exclusion", "Any prior systemic anticancer therapy", True),
        ("inclusion", "- No prior therapy with a MEK inhibitor", False),
        ("inclusion", "- No systemic therapy in the last month", False),
        ("inclusion", "- Previously untreated brain metastases", False),
        ("exclusion", "- Prior systemic therapy within 4 weeks", False),
        ("exclusion", "- Prior systemic therapy, including antibodies, within 4 weeks", False),
    ],
)
def test_criteria_that_want_untreated_patients(annotate, side, text, is_untreated):
    assert (tags.UNTREATED in annotate(conditions=["Melanoma"], **{side: text}).tags.split()) == is_untreated


def test_each_tag_points_at_its_words(annotate):
    trial = annotate(title="İİ study", exclusion="- Prior Tagrisso")
    start, end = unpack_span(
        next(s for tag, s in zip(trial.tags.split(), trial.spans, strict=True) if tag[0] == "x")
    )
    assert Layout(trial).text[start:end] == "Tagrisso"


def test_a_stored_vocabulary_need_not_have_the_inferred_markers(vocabulary):
    stored = copy(vocabulary)
    stored.get = lambda concept_id: None if concept_id.startswith("marker:") else vocabulary.get(concept_id)
    trial = Trial("T", "A study in melanoma", inclusion="Platinum-resistant disease\nPD-L1 TPS 80%")
    tagged = Annotator(stored).annotate(trial).tags
    assert "i:gene:CD274" in tagged.split()
    assert "marker:" not in tagged

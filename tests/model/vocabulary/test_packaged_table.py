"""What an oncologist expects of the table that ships."""

from graphlib import TopologicalSorter

import pytest

from trialsift.model.concepts import BLOOD_CANCER, NEOPLASMS, SOLID_TUMOR, split_term
from trialsift.model.vocabulary.build.compiler import OWN_TABLES, own_rows
from trialsift.model.vocabulary.build.word_lists import own_tables_digest
from trialsift.model.vocabulary.table import Guard


@pytest.fixture
def term(vocabulary):
    return lambda name: vocabulary.lookup(name).readings[0]


@pytest.mark.parametrize(
    "names",
    [
        [
            "NSCLC",
            "non-small cell lung cancer",
            "Carcinoma, Non-Small-Cell Lung",
            "nonsmall cell lung tumours",
        ],
        ["breast cancer", "Breast Neoplasms", "carcinoma of the breast", "malignant neoplasm of breast"],
        ["solid tumors", "solid malignancies", "solid neoplasm", "solid cancer", "solid tumours"],
        ["Hodgkin's lymphoma", "Hodgkins lymphoma", "Hodgkin disease", "cHL"],
        ["AML", "acute myeloid leukaemia", "acute myelogenous leukemia"],
        ["T2DM", "type 2 diabetes", "Diabetes Mellitus, Type 2"],
        ["OSA", "obstructive sleep apnoea"],
        ["osimertinib", "Tagrisso", "AZD9291", "AZD-9291", "osimertinib mesylate"],
        ["daraxonrasib", "RMC-6236", "RMC6236"],
        ["trastuzumab", "Herceptin", "trastuzumab-dkst"],
        ["trastuzumab deruxtecan", "T-DXd", "Enhertu", "DS-8201a"],
        ["HER2", "ERBB2", "Her-2/neu", "human epidermal growth factor receptor 2"],
        ["PD-L1", "PDL1", "PDL-1", "CD274", "programmed death ligand 1"],
        ["KRAS", "K-ras"],
        ["MSI-H", "dMMR", "microsatellite instability-high", "mismatch repair deficient"],
    ],
)
def test_every_name_of_a_thing_reads_alike(term, names):
    assert {name: term(name) for name in names} == dict.fromkeys(names, term(names[0]))


@pytest.mark.parametrize(
    ("narrow", "broad"),
    [
        ("lung adenocarcinoma", "NSCLC"),
        ("squamous cell carcinoma of the lung", "NSCLC"),
        ("rectal cancer", "colorectal cancer"),
        ("PDAC", "pancreatic cancer"),
        ("intrahepatic cholangiocarcinoma", "biliary tract cancer"),
        ("GIST", "sarcoma"),
        ("GBM", "glioma"),
        ("mCRPC", "prostate cancer"),
        ("DLBCL", "non-Hodgkin lymphoma"),
        ("myelofibrosis", "hematologic malignancy"),
        ("myxofibrosarcoma", "solid tumor"),
        ("tonsil cancer", "HNSCC"),
        ("GEJ cancer", "gastric cancer"),
        ("endometrial stromal sarcoma", "uterine sarcoma"),
        ("pulmonary embolism", "venous thromboembolism"),
        ("emphysema", "COPD"),
        ("FGFR2", "FGFR"),
        ("osimertinib", "EGFRi"),
        ("pembrolizumab", "checkpoint inhibitor"),
        ("carboplatin", "chemotherapy"),
        ("venadaparib", "PARPi"),
    ],
)
def test_subtypes(vocabulary, term, narrow, broad):
    assert term(broad) in vocabulary.ancestors(term(narrow))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("small cell lung cancer", "NSCLC"),
        ("Hodgkin lymphoma", "non-Hodgkin lymphoma"),
        ("non-melanoma skin cancer", "melanoma"),
        ("uveal melanoma", "skin cancer"),
        ("melanoma", "neuroendocrine tumor"),
        ("medulloblastoma", "glioma"),
        ("esophageal cancer", "head and neck cancer"),
        ("anal cancer", "colorectal cancer"),
        ("tonsil cancer", "blood cancer"),
        ("gastric lymphoma", "gastric cancer"),
        ("brain metastases", "brain tumor"),
        ("myasthenia gravis", "cancer"),
        ("adrenocortical adenoma", "cancer"),
        ("tetanus", "C. difficile infection"),
        ("prediabetes", "diabetes"),
        ("pulmonary hypertension", "hypertension"),
        ("Sjogren syndrome", "rheumatoid arthritis"),
        ("polycystic ovary syndrome", "cancer"),
        ("trastuzumab emtansine", "trastuzumab"),
        ("EGFR", "HER2"),
    ],
)
def test_look_alikes_stay_apart(vocabulary, term, one, other):
    assert not vocabulary.is_a(term(one), term(other))
    assert not vocabulary.is_a(term(other), term(one))


@pytest.mark.parametrize(
    "name",
    [
        *("HER2-positive breast cancer", "ER+ breast cancer", "ALK-positive anaplastic large cell lymphoma"),
        *("PARP inhibitors", "BRCA1 protein", "metastatic melanoma", "childhood leukemia", "breast cancer 3"),
        *("grade 2", "equal", "today", "will", "tall", "cart"),
    ],
)
def test_names_that_would_mislead_are_left_out(vocabulary, name):
    assert vocabulary.lookup(name) is None


@pytest.mark.parametrize(
    ("guard", "names"),
    [
        (Guard.NONE, ["BRAF", "HER2", "TP53", "NSCLC", "Keytruda"]),
        (Guard.CAPITALS, ["EGFR", "RET", "AML", "GIST"]),
        (Guard.CONTEXT, ["MET", "KIT", "ALL", "WAS", "AR", "ER", "HR", "MM", "C3"]),
    ],
)
def test_guards(vocabulary, guard, names):
    assert {name: vocabulary.lookup(name).guard for name in names} == dict.fromkeys(names, guard)


def test_the_approved_symbol_wins_and_other_genes_are_offered(vocabulary):
    first, *others = vocabulary.lookup("AR").readings
    assert first == "gene:AR"
    assert "gene:AREG" in others


def test_a_name_can_carry_a_polarity_or_an_alteration(vocabulary, term):
    assert term("microsatellite stable") == "marker:MSI-H~negative"
    assert term("Philadelphia chromosome") == "variant:ABL1:BCR-fusion"
    assert term("KRASwt") == "gene:KRAS~negative"
    assert {"gene:ERBB2~negative", "marker:ER~negative"} <= set(vocabulary[term("TNBC")].implies)


@pytest.mark.parametrize(
    ("marker", "drug", "wrong_marker"),
    [
        ("variant:KRAS:G12C", "sotorasib", "gene:KRAS"),
        ("variant:EGFR:mutation", "erlotinib", "variant:EGFR:T790M"),
        ("gene:ABL1", "imatinib", "variant:ABL1:T315I"),
        ("gene:ERBB2", "trastuzumab", "gene:ERBB2~low"),
        ("gene:RAS~negative", "cetuximab", "gene:RAS"),
    ],
)
def test_a_drug_is_listed_only_for_what_it_treats(vocabulary, term, marker, drug, wrong_marker):
    assert term(drug) in vocabulary.treatments(marker)
    assert vocabulary.treatments(wrong_marker)
    assert term(drug) not in vocabulary.treatments(wrong_marker)


def test_the_graph_has_no_cycle_and_no_loose_end(vocabulary):
    concepts = list(vocabulary)
    table = vocabulary.table
    terms = set(TopologicalSorter({concept.id: concept.parents for concept in concepts}).static_order())
    terms.update(term for concept in concepts for term in concept.implies)
    terms.update(term for entry in table.entries for term in entry.split()[1:])
    terms.update(table.prominent, table.treatments, *table.treatments.values())
    assert [term for term in terms - set(table.ids) if not vocabulary.get(split_term(term)[0])] == []


def test_a_well_known_cancer_is_either_solid_or_of_the_blood(vocabulary):
    cancers = [one for one in vocabulary.prominent if NEOPLASMS in vocabulary.ancestors(one)]
    assert len(cancers) > 200
    assert [
        one for one in cancers if vocabulary.is_a(one, SOLID_TUMOR) == vocabulary.is_a(one, BLOOD_CANCER)
    ] == []


def test_the_table_was_rebuilt_after_the_last_change_to_our_own(vocabulary):
    assert vocabulary.table.own_tables == own_tables_digest()


def test_every_name_in_our_own_tables_is_found(vocabulary):
    rows = [row for table in OWN_TABLES if table != "variants" for row in own_rows(table)]
    assert [name for row in rows for name in (row.name, *row.synonyms) if not vocabulary.lookup(name)] == []


def test_the_table_stays_small(vocabulary):
    assert len(vocabulary.packed) < 8_000_000

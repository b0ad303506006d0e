"""The rules by which the publishers' tables become one, on made-up records."""

import io

import pytest

from trialsift.model.concepts import BLOOD_CANCER, NEOPLASMS
from trialsift.model.vocabulary.build import mesh, mondo, unii
from trialsift.model.vocabulary.build.lexicon import Lexicon
from trialsift.model.vocabulary.build.packing import pack

DESCRIPTORS = f"""{NEOPLASMS};Neoplasms;;C04
{BLOOD_CANCER};Hematologic Neoplasms;;C04.1
D1;Stomach Neoplasms;Gastric Cancer;C04.2
D2;Lymphoma;;C04.1.1
D3;Pyrimidines;;D03
D4;Newtinib Mesylate;;D03.1
"""
SUBSTANCES = """NEWTINIB [INN];cn;1;NEWTINIB
XY-1234;cd;1;NEWTINIB
NEWTINIB MESYLATE [USAN];cn;2;NEWTINIB MESYLATE
NOVANIX;bn;2;NEWTINIB MESYLATE
STOMACH;bn;2;NEWTINIB MESYLATE
GRAVEL;cn;3;GRAVEL
"""


def lines(text):
    return io.StringIO(text.replace(";", "\t"))


def disease(number, name, *parents, synonyms=()):
    return mondo.Disease(number, name, list(synonyms), {"is_a": list(parents)})


@pytest.fixture(scope="module")
def compiled():
    lexicon = Lexicon()
    mesh.add_descriptors(lexicon, mesh.read_mesh_table(lines(DESCRIPTORS)))
    unii.add_substances(lexicon, unii.read_substances(lines(SUBSTANCES)))
    diseases = [
        disease("1", "gastric cancer", mondo.HUMAN_DISEASE, synonyms=["cancer of stomach", "GC"]),
        disease("2", "lymphoma", mondo.HUMAN_DISEASE),
        disease("3", "gastric lymphoma", "1", "2"),
        disease("4", "childhood lymphoma", "2", synonyms=["lymphoma of the young"]),
        disease("5", "made-up lymphoma", "4"),
        disease("6", "grade two", "9"),
    ]
    mondo.add_diseases(lexicon, diseases)
    return pack(lexicon)


def test_salts_brands_and_codes_are_one_drug_under_its_mesh_id(compiled):
    names = ("newtinib", "newtinib mesylate", "Novanix", "XY1234")
    assert {compiled.lookup(name).readings for name in names} == {("D4",)}
    assert (compiled["D4"].name, compiled["D4"].kind, compiled["D4"].parents) == ("Newtinib", "drug", ())


def test_a_known_disease_gains_names_and_no_twin(compiled):
    assert compiled.lookup("cancer of stomach").readings == ("D1",)
    assert compiled.get("MONDO:1") is None


def test_a_blood_cancer_is_no_cancer_of_the_organ_that_it_is_in(compiled):
    assert compiled["MONDO:3"].parents == ("D2",)


def test_a_subtype_that_only_adds_an_age_goes_and_its_children_move_up(compiled):
    assert compiled.lookup("lymphoma of the young") is None
    assert compiled["MONDO:5"].parents == ("D2",)


@pytest.mark.parametrize("name", ["stomach", "gravel", "GC", "grade two"])
def test_junk_is_left_out(compiled, name):
    assert compiled.lookup(name) is None

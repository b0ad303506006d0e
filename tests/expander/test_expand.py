from types import SimpleNamespace

import pytest

from trialsift.expander.expand import expand
from trialsift.expander.expansion import ARMS
from trialsift.model.query import Edits


@pytest.fixture
def knowledge(vocabulary):
    return SimpleNamespace(vocabulary=vocabulary, recommender=lambda name: None)


@pytest.mark.parametrize(
    ("text", "drug", "is_added"),
    [
        ("KRAS G12C", "Sotorasib", True),
        ("KRAS G12D", "Sotorasib", False),
        ("HER2-positive", "Trastuzumab", True),
        ("HER2-negative", "Trastuzumab", False),
        ("HER2-low", "Trastuzumab deruxtecan", True),
        ("EGFR L858R", "Erlotinib", True),
        ("EGFR T790M", "Erlotinib", False),
        ("EGFR L858R after osimertinib", "Osimertinib", False),
        ("BRCA2", "Olaparib", True),
        ("EGFR C797S", "Osimertinib", False),
        ("EGFR L858R T790M", "Erlotinib", False),
        ("EGFR L858R T790M", "Osimertinib", True),
        ("ALK G1202R", "Alectinib", False),
        ("ALK G1202R", "Lorlatinib", True),
        ("AR-V7", "Enzalutamide", False),
        ("CD19 loss lymphoma", "Blinatumomab", False),
        ("EGFR loss", "EGFR-directed therapy", False),
        ("PTEN loss", "Capivasertib", True),
        ("NTRK1 mutation", "Larotrectinib", False),
        ("NTRK1 fusion", "Larotrectinib", True),
        ("ETV6-NTRK3", "Larotrectinib", True),
        ("NTRK1", "Larotrectinib", True),
        ("ROS1", "Crizotinib", True),
        ("KRAS wild-type pancreatic cancer", "Cetuximab", False),
        ("KRAS wild-type colon cancer", "Cetuximab", True),
        ("colon cancer KRAS G12D, NRAS wild-type", "Cetuximab", False),
    ],
)
def test_a_drug_is_added_only_for_what_it_treats(knowledge, text, drug, is_added):
    assert (drug in [addition.name for addition in expand(text, knowledge).added("drugs")]) == is_added


def test_each_addition_has_a_source_and_weighs_no_more_than_what_was_typed(knowledge):
    additions = expand("NSCLC KRAS G12C", knowledge).additions
    assert {addition.kind for addition in additions} == {"synonyms", "related", "drugs"}
    assert all(addition.source and 0 < addition.weight <= 1 for addition in additions)


def test_the_raw_arm_adds_nothing(knowledge):
    assert expand("NSCLC KRAS G12C", knowledge, ARMS["raw"]).additions == []


def test_a_drug_or_a_relative_can_be_removed(knowledge):
    every = expand("NSCLC KRAS G12C", knowledge)
    removed = frozenset({every.added("drugs")[0].id, every.added("related")[0].id})
    kept = expand("NSCLC KRAS G12C", knowledge, edits=Edits(removed)).additions
    assert kept == [addition for addition in every.additions if addition.id not in removed]

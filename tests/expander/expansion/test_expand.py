from types import SimpleNamespace

import pytest

from trialsift.expander.expansion.arms import ARMS
from trialsift.expander.expansion.expand import expand
from trialsift.expander.request import SearchRequest
from trialsift.model.query import Edits
from trialsift.model.trial import Trial


@pytest.fixture
def knowledge(vocabulary):
    return SimpleNamespace(vocabulary=vocabulary, recommender=lambda name: None, count=0)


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


def test_each_addition_says_where_it_came_from(knowledge):
    sources = {one.name: (one.kind, one.source) for one in expand("NSCLC KRAS G12C", knowledge).additions}
    assert sources["KRAS"] == ("synonyms", "gene names")
    assert sources["Lung cancer"] == ("related", "includes Non-small cell lung cancer")
    assert sources["Sotorasib"] == ("drugs", "targets KRAS G12C")


def test_what_was_typed_outweighs_what_was_added(load_trials):
    titles = {
        "A-PARENT": "A pill in lung cancer with KRAS G12C",
        "B-DRUG": "Sotorasib in NSCLC",
        "C-FAMILY": "A pill in NSCLC with a RAS mutation",
        "D-TYPED": "A pill in NSCLC with KRAS G12C",
    }
    searcher = load_trials([Trial(name, title, status="RECRUITING") for name, title in titles.items()])
    first, *others = searcher.search(SearchRequest("NSCLC KRAS G12C")).hits
    assert (first.nct_id, len(others)) == ("D-TYPED", 3)
    assert all(hit.score < first.score for hit in others)


def test_the_raw_arm_adds_nothing(knowledge):
    assert expand("NSCLC KRAS G12C", knowledge, ARMS["raw"]).additions == []


def test_a_drug_or_a_relative_can_be_removed(knowledge):
    every = expand("NSCLC KRAS G12C", knowledge)
    removed = frozenset({every.added("drugs")[0].id, every.added("related")[0].id})
    kept = expand("NSCLC KRAS G12C", knowledge, edits=Edits(removed)).additions
    assert kept == [addition for addition in every.additions if addition.id not in removed]

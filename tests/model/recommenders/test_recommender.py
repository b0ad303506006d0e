"""What a query is recommended, from invented trials about real concepts."""

import gzip

import pytest

from trialsift.model.concepts import is_mesh_descriptor
from trialsift.model.errors import InputError
from trialsift.model.recommenders import (
    DEFAULT_RECOMMENDER,
    RECOMMENDER_NAMES,
    TermCounts,
    fit_recommender,
    load_recommender,
)

# Each stands for 30 trials: their subjects, then after the semicolon what only their criteria name.
TRIALS = [
    "NSCLC, gene:EGFR, variant:EGFR:mutation, gefitinib, pemetrexed, safety; interstitial lung disease",
    "NSCLC, pemetrexed, docetaxel, melanoma, safety; interstitial lung disease",
    "colorectal cancer, gene:EGFR, irinotecan",
    "colorectal cancer, gene:KRAS, cetuximab, irinotecan",
    "breast cancer, gene:ERBB2, trastuzumab, capecitabine",
    "chronic myeloid leukemia, variant:ABL1:BCR-fusion, imatinib, hydroxyurea",
    "type 2 diabetes, metformin, sitagliptin, type 1 diabetes",
    "asthma, budesonide, quality of life",
    *["cancer, cisplatin"] * 4,
    "migraine, sumatriptan",
    "epilepsy, levetiracetam",
]


@pytest.fixture(scope="module")
def ids(vocabulary):
    def look_up(names):
        names = filter(None, map(str.strip, names.split(",")))
        return [name if ":" in name else vocabulary.lookup(name).readings[0] for name in names]

    return look_up


def counted(ids, copies, trials=TRIALS):
    counts = TermCounts()
    for trial in trials:
        subjects, _, criteria = trial.partition(";")
        mesh = list(filter(is_mesh_descriptor, ids(f"{subjects}, {criteria}, pregnancy")))
        for _ in range(copies):
            counts.add(mesh, [2] * len(mesh), ids(subjects))
    return counts


@pytest.fixture(scope="module", params=RECOMMENDER_NAMES)
def recommender(request, ids, vocabulary):
    return load_recommender(fit_recommender(request.param, counted(ids, 30), vocabulary).to_bytes())


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        pytest.param("asthma", "budesonide", id="no generic term"),
        pytest.param("NSCLC", "pemetrexed, docetaxel", id="no boilerplate and no other cancer"),
        pytest.param("type 2 diabetes, metformin", "sitagliptin", id="nothing typed and no other disease"),
        pytest.param("breast cancer", "capecitabine", id="no drug for a marker that was not typed"),
        pytest.param("chronic myeloid leukemia", "hydroxyurea", id="nor if trials name only its variants"),
        pytest.param("colorectal cancer, gene:KRAS", "irinotecan", id="no drug that needs the wild type"),
        pytest.param("gene:EGFR, colorectal cancer", "irinotecan", id="the diagnosis has a veto"),
        pytest.param(
            "variant:KRAS:G12D", "colorectal cancer, irinotecan", id="a variant borrows from its gene"
        ),
        pytest.param("sumatriptan", "migraine", id="a drug suggests its disease"),
        pytest.param("inflammatory breast cancer, gene:EGFR", "", id="a disease with too few trials"),
        pytest.param("cancer", "", id="too broad"),
        pytest.param("", "", id="no concepts"),
    ],
)
def test_recommendations(recommender, ids, vocabulary, query, expected):
    assert {term for term, _ in recommender.recommend(ids(query), vocabulary)} == set(ids(expected))


def test_a_term_that_two_concepts_support_comes_first(recommender, ids, vocabulary):
    query = ids("NSCLC, variant:EGFR:L858R")
    (first, first_weight), (_, second_weight) = recommender.recommend(query, vocabulary)
    assert [first] == ids("pemetrexed")
    assert 1 >= first_weight > second_weight > 0
    assert recommender.recommend(query, vocabulary, size=1) == [(first, first_weight)]


def test_the_order_of_the_trials_does_not_matter(ids, vocabulary):
    forwards, backwards = (
        fit_recommender(DEFAULT_RECOMMENDER, counted(ids, 80, trials), vocabulary).to_bytes()
        for trials in (TRIALS, TRIALS[::-1])
    )
    assert forwards == backwards


@pytest.mark.parametrize("copies", [0, 1, 4])
def test_a_small_index_recommends_nothing(ids, vocabulary, copies):
    recommender = fit_recommender(DEFAULT_RECOMMENDER, counted(ids, copies), vocabulary)
    assert recommender.recommend(ids("NSCLC"), vocabulary) == []


def test_an_unknown_name_lists_the_known_ones(vocabulary):
    with pytest.raises(InputError, match="blend, paper"):
        fit_recommender("best", TermCounts(), vocabulary)


def test_another_format_is_refused():
    with pytest.raises(InputError, match="retag"):
        load_recommender(gzip.compress(b'{"name": "blend", "rows": {}, "format": 0}'))

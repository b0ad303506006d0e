"""Ranking by who can enter, on trials that differ in one respect. Each trial's id says which."""

import pytest
from conftest import fresh_alias
from msgspec.structs import replace

from trialsift.commands.job_options import default_options
from trialsift.expander.expansion.case import Case
from trialsift.expander.filters.places import find_place
from trialsift.expander.filters.structured import Filters
from trialsift.expander.ranking.entry import ENTRY_FEATURES, Entry
from trialsift.expander.ranking.second_pass import WINDOW
from trialsift.expander.request import SearchRequest
from trialsift.expander.search import Searcher
from trialsift.indexer.loading.jobs import rebuild
from trialsift.model.eligibility.assess import Assessor
from trialsift.model.eligibility.requirements import decode_eligibility
from trialsift.model.trial import Intervention, Site, Trial

DRUG = [Intervention("ABC-123", "DRUG")]


def trial(nct_id, title, inclusion="Adults", exclusion="", **fields):
    fields = {"study_type": "INTERVENTIONAL", "interventions": DRUG, "status": "RECRUITING"} | fields
    return Trial(nct_id, title, inclusion=inclusion, exclusion=exclusion, **fields)


TRIALS = [
    trial("Z-AFTER", "ABC-123 in NSCLC", "EGFR mutation\nProgressed on osimertinib"),
    trial("Y-OPEN", "ABC-123 in NSCLC", "EGFR mutation"),
    trial("C-NEEDS-MET", "ABC-123 in NSCLC", "EGFR mutation\nMET amplification"),
    trial("B-NEEDS-DRUG", "ABC-123 in NSCLC", "EGFR mutation\nPrior treatment with amivantamab"),
    trial("A-FAILS", "ABC-123 in NSCLC", "EGFR mutation\nECOG 0-1", "Prior EGFR TKI"),
    trial(
        "OBSERVES",
        "Outcomes of EGFR L858R NSCLC after osimertinib",
        "EGFR L858R\nProgressed on osimertinib",
        study_type="OBSERVATIONAL",
        interventions=[],
    ),
    trial("UNTYPED", "Real-world osimertinib in EGFR L858R NSCLC", "EGFR L858R", study_type=""),
    trial("BREAST", "ABC-123 in HER2-positive breast cancer", "HER2-positive breast cancer"),
    trial("BRAIN", "ABC-123 for brain metastases of breast cancer", "Progressing brain metastases"),
    trial("TNBC", "ABC-123 in triple-negative breast cancer", "Triple-negative breast cancer"),
    trial(
        "WITH-RESIDUAL",
        "ABC-123 for residual disease in breast cancer",
        "Residual invasive disease after neoadjuvant chemotherapy",
    ),
    trial("HODGKIN", "ABC-123 in Hodgkin lymphoma"),
    trial("A-NON-HODGKIN", "Non-Hodgkin lymphoma: ABC-123 in relapsed non-Hodgkin lymphoma"),
    trial("BASKET", "ABC-123 in solid tumors with an NTRK fusion", "NTRK fusion"),
    trial(
        "A-RADIOTHERAPY",
        "Proton radiotherapy in salivary gland cancer",
        interventions=[Intervention("Protons", "RADIATION")],
    ),
    trial("FIT", "ABC-123 in mesothelioma", "ECOG 0-2"),
    trial("A-FITTER", "ABC-123 in mesothelioma", "ECOG 0-1"),
    trial("DRIVER", "ABC-123 in gastric cancer", "KRAS G12C"),
    trial("PASSENGER", "ABC-123 in gastric cancer", "SMARCA4 mutation"),
    trial("A-GASTRIC", "ABC-123 in gastric cancer"),
]


@pytest.fixture(scope="module")
def ranked(engine):
    with fresh_alias(engine) as alias:
        rebuild(engine, alias, TRIALS, default_options())
        searcher = Searcher(engine, alias)
        yield lambda q: [hit.nct_id for hit in searcher.search(SearchRequest(q)).hits]


def test_the_patients_situation_leads_then_what_is_open_then_what_needs_more_then_what_fails(ranked):
    found = ranked("58F NSCLC EGFR L858R, progressed on Tagrisso")
    treatments = [one for one in found if one not in ("OBSERVES", "UNTYPED")]
    assert treatments[:2] == ["Z-AFTER", "Y-OPEN"]
    assert set(treatments[2:4]) == {"C-NEEDS-MET", "B-NEEDS-DRUG"}
    assert treatments[4] == "A-FAILS"


def test_treatment_trials_lead_for_a_patient_who_needs_treatment(ranked):
    found = ranked("58F NSCLC EGFR L858R, progressed on Tagrisso")
    assert min(found.index("OBSERVES"), found.index("UNTYPED")) > found.index("C-NEEDS-MET")


@pytest.mark.parametrize(
    ("q", "first"),
    [
        ("metastatic breast cancer with progressing brain metastases", "BRAIN"),
        ("breast cancer, residual disease after neoadjuvant chemotherapy", "WITH-RESIDUAL"),
        ("relapsed Hodgkin lymphoma", "HODGKIN"),
        ("metastatic salivary gland cancer, ETV6-NTRK3 fusion", "BASKET"),
        ("mesothelioma, ECOG 2", "FIT"),
    ],
)
def test_the_trial_made_for_the_patient_leads(ranked, q, first):
    assert ranked(q)[0] == first


def test_every_marker_counts_and_the_driver_most_wherever_it_stands(ranked):
    passengers = "TP53 APC ARID1A KMT2D LRP1B FAT1 NOTCH2 SMARCA4".replace(" ", " mutation, ")
    found = ranked(f"gastric cancer, {passengers} mutation, KRAS G12C")
    assert found[:3] == ["DRIVER", "PASSENGER", "A-GASTRIC"]


def test_pages_join_across_the_end_of_the_window_and_the_total_is_true(load_trials):
    count = WINDOW + 25
    searcher = load_trials(
        [trial(f"T{n:03}", "ABC-123 in mesothelioma", f"ECOG 0-{1 + n % 2}") for n in range(count)]
    )
    request = SearchRequest("mesothelioma, ECOG 2", size=count)
    whole = searcher.search(request).hits
    pages = [searcher.search(replace(request, size=30, offset=at, facets=True)) for at in range(0, count, 30)]
    assert [hit.nct_id for page in pages for hit in page.hits] == [hit.nct_id for hit in whole]
    assert {page.total for page in pages} == {len({hit.nct_id for hit in whole})} == {count}
    assert not any(hit.conflicts for hit in pages[0].hits)
    assert [hit.score for hit in whole] == sorted((hit.score for hit in whole), reverse=True)


def test_a_good_checklist_does_not_lift_a_trial_of_no_known_place_above_those_in_reach(load_trials):
    near = trial("NEAR", "ABC-123 in mesothelioma", "ECOG 0-1", sites=[Site(lat=47.6, lon=-122.3)])
    searcher = load_trials([near, trial("UNPLACED", "ABC-123 in mesothelioma", "ECOG 0-2")])
    filters = Filters(near=find_place("Seattle"), within_km=50)
    found = searcher.ranked_ids(SearchRequest("mesothelioma, ECOG 2", filters=filters))
    assert [nct_id for nct_id, _ in found] == ["NEAR", "UNPLACED"]


@pytest.mark.parametrize(
    "q",
    [
        "58F NSCLC EGFR L858R, progressed on Tagrisso, with brain metastases and interstitial lung disease",
        "metastatic colon cancer after fluorouracil, leucovorin and oxaliplatin; HIV; prior pembrolizumab",
        "breast cancer, ER negative, PR negative, HER2 negative, untreated, ECOG 3",
    ],
)
def test_the_second_pass_sees_a_failure_just_where_the_checklist_does(searcher, q):
    generation = searcher.generation()
    case = Case(searcher.expand(q), generation.vocabulary)
    assessor, entry = Assessor(case.query.patient, case.vocabulary), Entry(case)
    ranked = {
        one.nct_id: entry.features(one.digest.demands)[ENTRY_FEATURES.index("entry.no_failure")]
        for one in generation.neighbours({"match_all": {}}, 100)
    }
    shown = {
        one.nct_id: not assessor.tally(decode_eligibility(one.eligibility)).fails
        for one in searcher.trials(list(ranked))
    }
    assert ranked == shown
    assert set(shown.values()) == {True, False}

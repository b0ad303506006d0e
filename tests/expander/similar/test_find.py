import json

import pytest

from trialsift.expander.filters.places import find_place
from trialsift.expander.filters.structured import Filters
from trialsift.expander.similar.find import similar_trials
from trialsift.model.trial import OPEN_STATUSES, Intervention, Trial

ANY = Filters.any_status()


def similar_ids(searcher, nct_id, filters=ANY, size=60):
    return [hit.nct_id for hit in similar_trials(searcher, nct_id, filters, size)]


def study(nct_id, condition, *drugs, **fields):
    interventions = [Intervention(name=drug) for drug in drugs]
    return Trial(nct_id, title=condition, conditions=[condition], interventions=interventions, **fields)


def test_the_nearest_trials_share_disease_and_marker(searcher):
    hits = similar_trials(searcher, "EXAMPLE-001", ANY, 3)
    assert len(hits) == 3
    for hit in hits:
        assert hit.nct_id != "EXAMPLE-001"
        assert "D002289" in [term.id for term in hit.shared]
        assert any("EGFR" in term.name for term in hit.shared)


def test_a_former_id_finds_the_same_trials(searcher):
    assert similar_ids(searcher, "example-901") == similar_ids(searcher, "EXAMPLE-001")


def test_filters_apply(searcher):
    assert "EXAMPLE-012" in similar_ids(searcher, "EXAMPLE-011")
    statuses = {hit.status for hit in similar_trials(searcher, "EXAMPLE-011", Filters(), 60)}
    assert statuses <= {*OPEN_STATUSES, "UNKNOWN"}
    hits = similar_trials(searcher, "EXAMPLE-001", Filters(phases=("PHASE3",)), 60)
    assert hits
    assert all("PHASE3" in hit.phases for hit in hits)
    nearby = similar_ids(searcher, "EXAMPLE-001", Filters(near=find_place("Seattle"), within_km=80))
    assert "EXAMPLE-005" in nearby
    assert "EXAMPLE-004" not in nearby  # its site there has closed


def test_synonyms_signs_and_ages_decide(load_trials):
    searcher = load_trials(
        [
            study("FIRST", "HER2-negative breast cancer", "Taxol", min_age_years=18),
            study("A-OTHER-SIGN", "HER2-positive breast cancer", "Taxol"),
            study("B-CHILDREN", "HER2-negative breast cancer", "Taxol", max_age_years=17),
            study("C-OTHER-NAMES", "ERBB2-negative breast carcinoma", "paclitaxel"),
            study("UNRELATED", "Asthma", "budesonide"),
            Trial("EMPTY"),
        ]
    )
    best, *others = similar_trials(searcher, "FIRST", ANY)
    assert best.nct_id == "C-OTHER-NAMES"
    assert {"gene:ERBB2~negative", "D001943", "D017239"} <= {term.id for term in best.shared}
    assert {hit.nct_id for hit in others} == {"A-OTHER-SIGN", "B-CHILDREN"}
    assert similar_ids(searcher, "EMPTY") == []


def test_a_recommended_term_lifts_a_trial_and_is_marked(load_trials):
    trials = [study(f"A{number}", "Asthma", "budesonide") for number in range(25)]
    trials += [study(f"M{number}", "Migraine", "sumatriptan") for number in range(60)]
    searcher = load_trials([*trials, study("FIRST", "Asthma"), study("A", "Asthma")])
    assert similar_trials(searcher, "FIRST", ANY, 1, recommend=False)[0].nct_id == "A"
    (best,) = similar_trials(searcher, "FIRST", ANY, 1)
    assert [(term.name, term.recommended) for term in best.shared] == [
        ("Asthma", False),
        ("Budesonide", True),
    ]


def test_the_command_prints_shared_terms_or_what_the_api_replies(cli, client):
    printed = cli("similar", "EXAMPLE-052", "--size", 1).stdout
    assert "EXAMPLE-053" in printed
    assert "Shares Type 2 diabetes" in printed
    reply = client.get("/api/trials/EXAMPLE-052/similar").json
    assert json.loads(cli("similar", "EXAMPLE-052", "--json").stdout) == reply


@pytest.mark.parametrize(
    ("arguments", "exit_code"),
    [
        (["NCT00000000"], 4),
        (["\udcff"], 4),
        (["EXAMPLE-001", "--size", "-1"], 2),
        (["EXAMPLE-001", "--phase", "9"], 2),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, exit_code):
    result = cli("similar", *arguments)
    assert result.exit_code == exit_code
    assert len(result.stderr.splitlines()) == 1

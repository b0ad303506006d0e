from datetime import UTC, date, datetime

import pytest
from msgspec.structs import replace

from trialsift.expander.filters.places import find_place
from trialsift.expander.filters.structured import Filters
from trialsift.expander.request import SearchRequest
from trialsift.expander.search import Searcher
from trialsift.model.trial import Site, Trial


def asthma(nct_id, *sites, **fields):
    return Trial(nct_id, title="A study of asthma", sites=list(sites), **{"status": "RECRUITING"} | fields)


def listed(searcher, **filters):
    hits = searcher.search(SearchRequest("asthma", filters=Filters(**filters))).hits
    return "".join(sorted(hit.nct_id for hit in hits))


def test_a_hospital_is_found_in_any_spelling_where_its_site_is_open(load_trials, engine, alias):
    searcher = load_trials(
        [
            asthma("A", Site("The University of Texas M.D. Anderson Cancer Center /ID# 27", "Houston")),
            asthma("B", Site("M D Anderson Cancer Centre", "Houston")),
            asthma("C", Site("Banner MD Anderson", "Gilbert"), Site("Boston Children's Hospital", "Houston")),
            asthma("D", Site("MD Anderson", "Houston", status="WITHDRAWN"), Site("Boston Medical Ctr")),
            asthma("E", Site("Fred Hutchinson Cancer Center"), Site("Massachusetts General Hospital")),
            asthma("F", Site("Fred Hutch/University of Washington Cancer Consortium")),
        ]
    )
    for name, expected in {
        "md anderson": "ABC",
        "MD Anderson Cancer Center, Houston": "AB",
        "University of Texas, MD Anderson Cancer Center": "AB",
        "Boston Medical Center": "D",
        "Boston Childrens": "C",
        "Fred Hutch": "EF",
        "Fred Hutchinson": "EF",
        "Mass General": "E",
    }.items():
        assert listed(searcher, facility=(name,)) == expected
        hits = Searcher(engine, alias, name).search(SearchRequest("asthma")).hits
        assert {hit.nct_id for hit in hits if hit.open_at_home} == set(expected)
    completions = searcher.facilities("md and")
    assert sorted(listed(searcher, facility=(name,)) for name in completions) == ["AB", "AB", "C"]


def test_since_lists_what_is_new_or_reopened_through_later_loads(load_trials, engine, alias):
    today, old = datetime.now(UTC).date(), {"first_posted": "2020-01-01"}
    steady, paused = asthma("A", **old), asthma("B", status="SUSPENDED", **old)
    recent = asthma("C", first_posted="2024-05-01")
    assert listed(load_trials([steady, paused, recent]), since=date(2024, 5, 1), status="any") == "C"
    for summary in ("Reopened.", "Edited."):
        changed = [replace(trial, status="RECRUITING", summary=summary) for trial in (steady, paused)]
        assert listed(load_trials([*changed, recent, asthma("D", **old)]), since=today) == "BD"


def test_a_site_without_coordinates_is_placed_by_its_country_and_state(load_trials):
    sites = {
        "A": Site(lat=47.6, lon=-122.3),
        "B": Site(country="United States", state="Washington"),
        "C": Site(country="United States", state="Texas"),
        "D": Site(country="China"),
    }
    searcher = load_trials([*(asthma(*item) for item in sites.items()), asthma("E")])
    near = {"near": find_place("Seattle"), "within_km": 100}
    assert listed(searcher, **near) == "ABE"
    facets = searcher.search(SearchRequest("asthma", filters=Filters(**near), facets=True)).facets
    assert (facets.in_reach, facets.unplaced) == (1, 2)


def test_the_api_and_the_command_line_take_the_filters(client, cli):
    reply = client.get("/api/search?q=NSCLC&ids=example-001,+EXAMPLE-003&since=2000-01-01").json
    assert {hit["nct_id"] for hit in reply["hits"]} == {"EXAMPLE-001", "EXAMPLE-003"}
    assert "1 of 1 trial" in cli("search", "NSCLC", "--ids", "EXAMPLE-001", "--since", "2000-01-01").stdout
    assert client.get("/api/facilities?q=quays").json["facilities"] == ["Quayside General Hospital, Boston"]


@pytest.mark.parametrize("parameter", ["ids=NCT12", "since=May", "facility=the"])
def test_a_bad_filter_is_refused(client, parameter):
    assert client.get(f"/api/search?q=NSCLC&{parameter}").status_code == 400

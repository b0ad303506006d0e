import pytest
from msgspec.structs import replace

from trialsift.expander.expansion.arms import ARMS
from trialsift.expander.filters.places import find_place
from trialsift.expander.filters.structured import Filters, parse_status
from trialsift.expander.request import SearchRequest
from trialsift.model.errors import InputError, NotFoundError
from trialsift.model.query import Edits
from trialsift.model.trial import Site, Trial

LUNG = "NSCLC EGFR L858R"


def hits(searcher, q, **options):
    return {hit.nct_id: hit for hit in searcher.search(SearchRequest(q, size=100, **options)).hits}


def near_seattle(within_km=None):
    return Filters(near=find_place("Seattle"), within_km=within_km)


def asthma(nct_id, **fields):
    return Trial(
        nct_id, title="A study of asthma", conditions=["Asthma"], **{"status": "RECRUITING"} | fields
    )


@pytest.mark.parametrize("arm", ARMS.values(), ids=ARMS)
def test_an_age_must_fit_both_limits_and_a_missing_limit_is_none(searcher, arm):
    assert "EXAMPLE-023" in hits(searcher, "58-year-old woman with breast cancer", arm=arm)
    assert "EXAMPLE-023" not in hits(searcher, "54-year-old woman with breast cancer", arm=arm)
    assert "EXAMPLE-026" in hits(searcher, "79-year-old man with pancreatic cancer", arm=arm)
    assert "EXAMPLE-026" not in hits(searcher, "80-year-old man with pancreatic cancer", arm=arm)
    assert "EXAMPLE-040" in hits(searcher, "95-year-old man with urothelial carcinoma", arm=arm)


@pytest.mark.parametrize(
    ("age", "fits"),
    [("2-week", False), ("4-week", True), ("18-month", True), ("19-month", False), ("10-year", False)],
)
def test_limits_in_weeks_and_months_are_not_read_as_years(searcher, age, fits):
    assert ("EXAMPLE-048" in hits(searcher, f"{age}-old with acute lymphoblastic leukemia")) == fits


def test_a_woman_is_not_offered_trials_for_men(searcher):
    found = hits(searcher, "65-year-old woman, BRCA2 mutation")
    assert {"EXAMPLE-022", "EXAMPLE-035"} <= found.keys()
    assert "EXAMPLE-033" not in found
    assert "EXAMPLE-033" in hits(
        searcher, "65-year-old woman, BRCA2 mutation", edits=Edits(frozenset({"sex"}))
    )


def test_without_its_synonyms_a_name_is_searched_for_as_typed(searcher):
    [synonyms] = searcher.expand("AZD9291").added("synonyms")
    assert len(hits(searcher, "AZD9291")) > 1
    assert list(hits(searcher, "AZD9291", edits=Edits(frozenset({synonyms.id})))) == ["EXAMPLE-003"]


def test_a_closed_site_is_not_near(searcher):
    assert "EXAMPLE-004" not in hits(searcher, LUNG, filters=near_seattle(100))
    assert hits(searcher, LUNG, filters=near_seattle())["EXAMPLE-004"].site.city == "Denver"


def test_of_200_sites_the_nearest_open_one_is_shown(load_trials):
    sites = [Site(city=f"Town {n}", lat=n / 10, lon=-122.3, status="RECRUITING") for n in range(198)]
    sites[150:150] = [
        Site(city="Seattle", lat=47.6, lon=-122.3, status="WITHDRAWN"),
        Site(city="Tacoma", lat=47.25, lon=-122.44),
    ]
    [hit] = hits(load_trials([asthma("MANY", sites=sites)]), "asthma", filters=near_seattle(50)).values()
    assert (hit.site.city, round(hit.site.distance_km), hit.open_site_count) == ("Tacoma", 40, 199)


def test_a_trial_without_coordinates_is_counted_and_listed_last(searcher):
    results = searcher.search(SearchRequest(LUNG, filters=near_seattle(100), facets=True))
    placed = [hit.site is not None for hit in results.hits]
    assert "EXAMPLE-015" in [hit.nct_id for hit in results.hits]
    assert placed == sorted(placed, reverse=True)
    assert results.facets.unplaced == placed.count(False)
    assert all(hit.site.distance_km <= 100 for hit in results.hits if hit.site)


def test_open_lists_unknown_statuses_labelled_and_lower(load_trials):
    statuses = {"A": "", "B": "UNKNOWN", "C": "COMPLETED", "D": "RECRUITING", "E": "AVAILABLE"}
    searcher = load_trials([asthma(nct_id, status=status) for nct_id, status in statuses.items()])
    found = hits(searcher, "asthma")
    assert list(found) == ["D", "E", "A", "B"]
    assert found["A"].status == "UNKNOWN"
    assert list(hits(searcher, "asthma", filters=Filters.any_status())) == list(statuses)
    assert list(hits(searcher, "asthma", filters=Filters(("UNKNOWN", "COMPLETED")))) == ["A", "B", "C"]
    counts = searcher.search(SearchRequest("asthma", facets=True)).facets.status
    assert counts == {"UNKNOWN": 2, "COMPLETED": 1, "RECRUITING": 1, "AVAILABLE": 1, "open": 4, "any": 5}


def test_a_missing_or_partial_date_is_kept_as_given_and_sorts_last(searcher):
    found = hits(searcher, "afatinib erdafitinib osimertinib", sort="updated")
    dates = [hit.last_update for hit in found.values()]
    assert dates == sorted(dates, reverse=True)
    assert (found["EXAMPLE-014"].last_update, found["EXAMPLE-040"].last_update) == ("2021-04", "")


def test_sorting_by_distance(searcher):
    found = hits(searcher, LUNG, filters=near_seattle(), sort="distance").values()
    distances = [hit.site.distance_km if hit.site else float("inf") for hit in found]
    assert distances == sorted(distances)
    assert distances[0] < 5 < distances[-1]


def test_each_count_is_what_choosing_it_lists(searcher):
    filters = Filters(phases=("PHASE2",), countries=("United States",))
    facets = searcher.search(SearchRequest(LUNG, filters=filters, facets=True)).facets

    def total(**changes):
        return searcher.search(SearchRequest(LUNG, filters=replace(filters, **changes), size=0)).total

    assert len(facets.phase) > 1 < len(facets.country)
    assert facets.phase == {phase: total(phases=("PHASE2", phase)) for phase in facets.phase}
    assert facets.country == {
        country: total(countries=("United States", country)) for country in facets.country
    }
    assert facets.study_type == {kind: total(study_types=(kind,)) for kind in facets.study_type}
    assert facets.human_pm == total(human_pm=True) > 0


def test_hidden_trials_are_counted_by_the_filter_that_hides_them(searcher):
    results = searcher.search(SearchRequest(f"58F {LUNG}", facets=True))
    everything = hits(searcher, LUNG, filters=Filters.any_status())
    assert results.total + results.hidden.total == len(everything)
    assert results.hidden.by_filter["age"] == 1
    assert results.hidden.by_filter["status"] == len(everything) - len(hits(searcher, LUNG)) > 0


def test_the_human_pm_filter_lists_exactly_the_flagged_trials(searcher):
    flagged = [nct_id for nct_id, hit in hits(searcher, LUNG).items() if hit.human_pm.flag]
    assert list(hits(searcher, LUNG, filters=Filters(human_pm=True))) == flagged != []


def test_pages_counts_and_bare_ids_all_give_one_order(searcher):
    request = SearchRequest("cancer", size=100)
    ranked = searcher.ranked_ids(request)
    pages = [
        searcher.search(replace(request, size=7, offset=at, facets=True)) for at in range(0, len(ranked), 7)
    ]
    assert [hit.nct_id for page in pages for hit in page.hits] == [nct_id for nct_id, _ in ranked]
    assert pages[0].total == len(ranked) > 14


def test_a_closed_trial_is_found_by_its_id(load_trials):
    searcher = load_trials([asthma("NCT00000001", status="COMPLETED"), asthma("NCT00000002")])
    [hit] = hits(searcher, "nct00000001").values()
    assert hit.registry_url == "https://clinicaltrials.gov/study/NCT00000001"


def test_a_former_id_gives_the_present_record(searcher):
    assert searcher.trial("example-901").nct_id == "EXAMPLE-001"
    found = searcher.trials(["EXAMPLE-003", "EXAMPLE-901", "NOPE", "EXAMPLE-001"])
    assert [trial.nct_id for trial in found] == ["EXAMPLE-003", "EXAMPLE-001"]
    with pytest.raises(NotFoundError):
        searcher.trial("NCT00000000")


def test_statuses_are_read_in_any_case_and_from_lists():
    assert parse_status([]) == parse_status(["Open"]) == "open"
    assert parse_status(["completed", "any"]) == "any"
    assert parse_status(["recruiting, Completed"]) == ("RECRUITING", "COMPLETED")
    assert {"RECRUITING", "UNKNOWN", "COMPLETED"} < set(parse_status(["open,completed"]))


@pytest.mark.parametrize(
    "make",
    [
        lambda: Filters(status=("OPENISH",)),
        lambda: Filters(phases=("2",)),
        lambda: Filters(within_km=10),
        lambda: near_seattle(float("nan")),
        lambda: SearchRequest("x", size=1001),
        lambda: SearchRequest("x", offset=9_990),
        lambda: SearchRequest("x", sort="distance"),
    ],
)
def test_what_cannot_be_asked_is_refused(make):
    with pytest.raises(InputError):
        make()


def test_a_closed_trial_is_found_by_its_sites_though_none_is_open(load_trials):
    near, far = Site(lat=47.6, lon=-122.3), Site(lat=48.9, lon=2.4)
    closed = [asthma(name, status="COMPLETED", sites=[site]) for name, site in [("NEAR", near), ("FAR", far)]]
    found = hits(load_trials(closed), "asthma", filters=replace(near_seattle(50), status="any"))
    assert {nct_id: hit.open_site_count for nct_id, hit in found.items()} == {"NEAR": 0}


def test_a_renamed_country_is_one_country(load_trials):
    names = ["Korea, Republic of", "South Korea"]
    searcher = load_trials(
        [
            Trial(f"T{at}", title="Melanoma", sites=[Site("", "Seoul", "", name)])
            for at, name in enumerate(names)
        ]
    )
    for name in names:
        results = searcher.search(SearchRequest("melanoma", filters=Filters(countries=(name,)), facets=True))
        assert (results.total, results.facets.country) == (2, {"South Korea": 2})


@pytest.mark.parametrize("bare", [{"status": "RECRUITING"}, {"countries": "France"}, {"near": "Seattle"}])
def test_a_bare_string_for_a_filter_is_refused_with_the_remedy(bare):
    with pytest.raises(InputError, match=r"for just one|find_place"):
        Filters(**bare)


def test_changing_a_hit_does_not_change_the_next_search(searcher):
    before = searcher.search(SearchRequest(LUNG)).hits[0]
    conditions, phases = list(before.conditions), list(before.phases)
    before.conditions.append("changed")
    before.phases.append("changed")
    after = searcher.search(SearchRequest(LUNG)).hits[0]
    assert (after.conditions, after.phases) == (conditions, phases)

from functools import reduce
from itertools import permutations

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from trialsift.indexer.sources.versions import Version, as_version, fingerprint, resolve
from trialsift.model.eligibility.sides import with_sides
from trialsift.model.trial import Intervention, Site, Trial


def full(date, **fields):
    return as_version(Trial("NCT00000001", last_update=date, **fields))


def row(date, **fields):
    return as_version(Trial("NCT00000001", last_update=date, **fields), is_row=True)


def test_the_newer_wins_and_an_undated_one_is_the_oldest():
    versions = [full(""), full("2020-05-01"), full("2021-01")]
    assert {reduce(resolve, order).last_update for order in permutations(versions)} == {"2021-01"}


def test_on_the_same_date_the_one_read_last_wins():
    assert resolve(full("2020", title="a"), full("2020", title="b")).title == "b"


def test_a_row_changes_its_own_fields_and_keeps_the_rest():
    drug, site = (
        Intervention("Osimertinib", "DRUG", other_names=["AZD9291"]),
        Site(city="Lyon", lat=45.7, lon=4.8),
    )
    record = full("2020", status="RECRUITING", criteria="EGFR", interventions=[drug], sites=[site])
    named = [Intervention("Osimertinib", "DRUG"), Intervention("SBRT", "RADIATION")]
    newer = row("2021", status="COMPLETED", interventions=named, sites=[Site(city="Lyon")])
    merged = resolve(record, newer)
    assert (merged.status, merged.last_update, merged.criteria) == ("COMPLETED", "2021", "EGFR")
    assert (merged.interventions, merged.sites) == ([drug, named[1]], [site])
    assert resolve(newer, record) == merged


def test_an_older_or_undated_row_changes_nothing():
    record = full("2020", status="COMPLETED")
    assert resolve(record, row("2019", status="RECRUITING")) == resolve(record, row("", title="a")) == record


def test_a_newer_record_replaces_what_a_row_changed():
    assert reduce(resolve, [full("2019"), row("2020", acronym="A"), full("2021")]) == full("2021")


@given(st.lists(st.integers(2000, 2030), min_size=2, max_size=5, unique=True), st.data())
def test_neither_order_nor_repetition_matters(years, data):
    versions = [
        row(str(years[0]), status="COMPLETED"),
        *(full(str(year), criteria=str(year)) for year in years[1:]),
    ]
    expected = reduce(resolve, versions)
    assert reduce(resolve, data.draw(st.permutations(versions * 2))) == expected
    assert (expected.last_update, expected.criteria) == (str(max(years)), str(max(years[1:])))


def test_two_sides_make_the_criteria_until_the_whole_text_comes():
    composed = full("2020", inclusion="- Adult", exclusion="- Pregnant")
    assert composed.criteria == "Inclusion Criteria:\n- Adult\nExclusion Criteria:\n- Pregnant"
    whole = full("2020", criteria="Key inclusion:\n- Adult\nKey exclusion:\n- Pregnant")
    assert fingerprint(whole) != fingerprint(composed)
    assert resolve(composed, whole) == whole


def test_a_trial_keeps_its_fingerprint_when_it_is_stored_with_its_sides():
    for given_as in ({"criteria": "- Adult\nExclusion:\n- Pregnant"}, {"exclusion": "- Pregnant"}):
        trial = Trial("NCT00000001", **given_as)
        stored = with_sides(trial)
        assert stored.exclusion == "- Pregnant"
        read_back = msgspec.json.decode(msgspec.json.encode(stored), type=Version)
        assert fingerprint(read_back) == fingerprint(as_version(trial))


def test_a_row_of_unknown_status_does_not_reopen_the_same_version():
    closed = full("2020", status="ACTIVE_NOT_RECRUITING")
    assert resolve(closed, row("2020", status="UNKNOWN")).status == "ACTIVE_NOT_RECRUITING"
    assert resolve(closed, row("2021", status="UNKNOWN")).status == "UNKNOWN"

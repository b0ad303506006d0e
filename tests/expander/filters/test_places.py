import pytest

from trialsift.expander.filters.places import Place, find_place, gazetteer
from trialsift.expander.results.sites import distance_km, sites_by_distance
from trialsift.model.errors import InputError
from trialsift.model.trial import Site, Trial


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("seattle", "Seattle, Washington, United States"),
        ("Seattle WA", "Seattle, Washington, United States"),
        ("Seattle, WA, USA", "Seattle, Washington, United States"),
        ("Portland", "Portland, Oregon, United States"),
        ("Portland, Maine", "Portland, Maine, United States"),
        ("London, UK", "London, England, United Kingdom"),
        ("London, Canada", "London, Ontario, Canada"),
        ("London, Ontario", "London, Ontario, Canada"),
        ("Vancouver BC", "Vancouver, British Columbia, Canada"),
        ("Vancouver WA", "Vancouver, Washington, United States"),
        ("Newcastle, NSW", "Newcastle, New South Wales, Australia"),
        ("Perth, Scotland", "Perth, Scotland, United Kingdom"),
        ("Paris, Texas", "Paris, Texas, United States"),
        ("New York", "New York City, New York, United States"),
        ("New York, NY", "New York City, New York, United States"),
        ("Washington, DC", "Washington, District of Columbia, United States"),
        ("Saint Louis, Missouri", "St. Louis, Missouri, United States"),
        ("sao paulo", "São Paulo, Brazil"),
        ("Łódź", "Łódź, Poland"),
        ("Seoul, Korea", "Seoul, South Korea"),
        ("Seoul, Korea, Republic of", "Seoul, South Korea"),
        ("Brno, Czech Republic", "Brno, Czechia"),
        ("Ankara, Turkey (Türkiye)", "Ankara, Turkey"),
        ("Newcastle, UK", "Newcastle upon Tyne, England, United Kingdom"),
        ("Florida", "Jacksonville, Florida, United States"),
        ("Seatle", "Seattle, Washington, United States"),
        ("Pittsbrugh, PA", "Pittsburgh, Pennsylvania, United States"),
        ("Bombay", "Mumbai, India"),
        ("Amsterdam, Netherlands", "Amsterdam, The Netherlands"),
    ],
)
def test_a_town_is_found_as_people_write_it_and_again_by_the_name_shown(typed, name):
    place = find_place(typed)
    assert place.name == name
    assert find_place(place.name) == place


def test_coordinates_are_a_place():
    place = find_place(" 47.61, -122.33 ")
    assert (place.lat, place.lon) == (47.61, -122.33)
    assert find_place(place.name) == place


@pytest.mark.parametrize(
    "typed", ["Nowhereville", "Seattle, France", "91,0", "0,181", "nan,nan", ",", "東", "x" * 201]
)
def test_an_unknown_place_is_refused(typed):
    with pytest.raises(InputError):
        find_place(typed)


def test_completion_puts_large_towns_first():
    assert [place.name for place in gazetteer().complete("portl")][:2] == [
        "Portland, Oregon, United States",
        "Portland, Maine, United States",
    ]
    assert gazetteer().complete("") == []


def test_distance_is_along_the_globe_even_across_the_date_line():
    assert distance_km(Place("", 51.5074, -0.1278), Site(lat=48.8566, lon=2.3522)) == pytest.approx(
        343.6, abs=0.5
    )
    assert distance_km(Place("", 0, 179.5), Site(lat=0, lon=-179.5)) == pytest.approx(111.2, abs=0.1)


def test_sites_without_coordinates_follow_the_others():
    sites = [Site(city="Unplaced"), Site(city="Far", lat=10, lon=0), Site(city="Here", lat=0, lon=0)]
    ordered = sites_by_distance(Trial("T", sites=sites), Place("", 0, 0))
    assert [site.city for site in ordered] == ["Here", "Far", "Unplaced"]

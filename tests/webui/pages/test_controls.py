"""The box, the chips and the filters."""

import re

import pytest
from browsing import LUNG, control, follow, hit, in_address, on_paper, press, search, set_place, shortlist
from playwright.sync_api import expect

from trialsift.expander.search import Searcher
from trialsift.indexer.engine.client import Engine
from trialsift.model.errors import UnavailableError
from trialsift.model.trial import Site, Trial
from trialsift.webui.application import WebSettings, create_app


@pytest.mark.parametrize(
    ("before", "after", "option", "completed"),
    [
        ("breast cancer HER2-", "", "HER2-", "breast cancer HER2- "),
        ("HER2- breast can", "", "Breast cancer", "HER2- Breast cancer "),
        ("melanoma -pembroli", "", "Pembrolizumab", "melanoma -Pembrolizumab "),
        ("EGFR -breast", "", "Breast cancer", 'EGFR -"Breast cancer" '),
        ('"osimert', "", "Osimertinib", '"Osimertinib'),
        ("58F melanom", ", prior nivolumab", "Melanoma", "58F Melanoma, prior nivolumab"),
    ],
)
def test_a_completion_is_of_the_carets_word_and_keeps_signs(page, before, after, option, completed):
    page.fill("#q", after)
    page.press("#q", "Home")
    page.keyboard.type(before)
    page.get_by_role("option", name=option).first.click()
    assert page.input_value("#q").lower() == completed.lower()


def test_a_count_is_what_choosing_it_lists(page):
    search(page, "NSCLC")
    press(page, "Phase 3")
    count = page.locator(".option", has_text="Phase 2").locator(".count").inner_text()
    press(page, "Phase 2")
    expect(page.locator("#total")).to_have_text(f"{count} trials")


def test_a_place_is_the_likely_one_shown_in_full_and_is_not_lost(page):
    search(page, LUNG)
    for typed, place in [("Newcastle, UK", "upon Tyne, England"), ("Florida", "Florida, United States")]:
        set_place(page, typed)
        expect(page.locator("#place")).to_contain_text(place)
    page.fill("#near", "San")
    expect(page.get_by_role("listbox").get_by_role("option").first).to_be_visible()
    control(page, "Apply").click(trial=True)
    set_place(page, "Seatle", "500")
    set_place(page, "Qqxzville", "25")
    expect(page.get_by_role("alert")).to_contain_text("Qqxzville")
    expect(page.locator("#place")).to_contain_text("Seattle")
    expect(page.locator("#total")).to_contain_text("within 500 km")

    press(page, "Amivantamab With Chemotherapy")
    page.fill("#near", "Boston")
    press(page, "Sort")
    expect(page.locator(".sites tbody tr").first).to_contain_text("Boston")
    press(page, "Back to the results")
    expect(page.locator("#place")).to_contain_text("Seattle")


def test_the_count_within_a_distance_is_of_the_trials_in_reach(page, serve, load_trials):
    sites = [
        Site(city="Tacoma", lat=47.25, lon=-122.44),
        Site(country="United States"),
        Site(country="Japan"),
    ]
    trials = [Trial(f"EXAMPLE-00{at}", "Asthma", sites=[site]) for at, site in enumerate(sites)]
    page.goto(f"{serve(create_app(load_trials(trials), WebSettings()))}/?q=asthma&near=Seattle&within=100")
    expect(page.locator("#total")).to_have_text("1 trial within 100 km")
    expect(page.locator("#results .notice:visible")).to_contain_text("1 trial at an unknown distance")
    expect(page.locator(".hit .facts")).to_contain_text(["EXAMPLE-000", "EXAMPLE-001"])
    expect(hit(page, 2)).to_have_count(0)


def test_trials_are_limited_to_a_hospital_or_a_list_and_marked_at_home(page, serve, searcher):
    at_home = Searcher(searcher.engine, searcher.alias, "Tideflat Research Clinic")
    page.goto(f"{serve(create_app(at_home, WebSettings()))}/?q={LUNG}")
    expect(hit(page, 5)).to_contain_text("Open at your hospital")
    expect(hit(page, 2)).not_to_contain_text("your hospital")
    page.get_by_label("Hospital", exact=True).fill("alder sou")
    follow(page, page.get_by_role("option", name="Alder Sound").first.click)
    expect(hit(page, 5)).to_have_count(0)
    press(page, "Tideflat Research Clinic")
    expect(hit(page, 5)).to_be_visible()

    page.get_by_text("my own list").click()
    page.get_by_label("Only these NCT ids").fill("example-002, EXAMPLE-003\nNCT12")
    press(page, "Limit the search")
    expect(page.get_by_role("alert")).to_contain_text("'NCT12' is not")
    page.fill("#ids", page.input_value("#ids").replace("NCT12", ""))
    press(page, "Limit the search")
    expect(page.locator(".hit")).to_have_count(1)
    press(page, "not only my list")
    assert in_address(page).keys() == {"q", "facility"}


def test_a_hospital_and_a_date_last_through_a_trial_and_are_said_on_paper(page, live_server):
    page.goto(f"{live_server}/?q={LUNG}&facility=Tideflat&since=2001-02-03")
    follow(page, hit(page, 5).get_by_role("link").first.click)
    press(page, "Back to the results")
    assert "Open at Tideflat · New or reopened since 3 Feb 2001" in on_paper(page)
    shortlist(page, 5)
    press(page, "Handout for the patient")
    assert "Tideflat Research Clinic" in on_paper(page)


def test_trials_for_another_age_are_shown_as_failing_when_asked_for(page):
    search(page, "58F neuroblastoma")
    press(page, "any age")
    expect(hit(page, 49).locator(".conflict").first).to_contain_text("Is for another age")
    expect(page.locator(".understood")).to_contain_text("58 years")
    assert "years?" not in page.locator(".understood").inner_text() + on_paper(page)


def test_removing_the_only_chip_leaves_an_empty_search(page):
    search(page, "melanoma")
    press(page, "Remove Melanoma", exact=True)
    expect(page.locator(".hit")).to_have_count(0)
    expect(page.locator("#q")).to_have_value("")
    press(page, "Undo my changes")
    expect(hit(page, 31)).to_be_visible()


def test_chips_use_a_clinicians_words(page):
    search(page, "HER2+ breast cancer, TMB low, Ph+ ALL, no brain mets")
    chips = page.locator(".understood")
    expect(chips).to_contain_text(re.compile("HER2-positive.*TMB-low.*No brain metastases", re.S))
    expect(chips).not_to_contain_text(re.compile("Hydrogen|High tumor|Not used"))


def test_an_export_with_the_engine_down_gives_the_failure_page(page, monkeypatch):
    def away(*_, **__):
        raise UnavailableError("The engine does not answer.")

    search(page, LUNG)
    for to_shortlist in (False, True):
        if to_shortlist:
            page.go_back()
            hit(page, 1).locator(".keep").click()
            press(page, "Shortlist 1")
        with monkeypatch.context() as patch:
            patch.setattr(Engine, "request", away)
            press(page, "Export CSV")
        expect(page.locator("h1")).to_have_text("Search is not available just now")


def test_a_phrase_is_listed_once_among_the_words(page):
    search(page, 'melanoma "tidal window"')
    expect(page.locator(".understood dd").last).to_have_text("“tidal window”")

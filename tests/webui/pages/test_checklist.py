"""Criteria and their verdicts: in a hit, on a trial's page, side by side and on paper."""

import re

import pytest
from browsing import LUNG, handout, hit, keep, on_paper, press, search, shortlist
from playwright.sync_api import expect

from trialsift.model.trial import Intervention, Trial
from trialsift.webui.application import WebSettings, create_app

LONG_NAME = "Zorbatinib 240 mg by mouth twice a day on days 1 to 21 of each cycle until progression"
CRITERIA = """Inclusion Criteria:

* Able to give written informed consent
* Cohort A: NSCLC with an EGFR L858R mutation
* Cohort B: Melanoma with a BRAF V600E mutation
* Fit for treatment, as shown by all of these:
  * ECOG performance status 0 or 1
  * Hemoglobin of at least 9 g/dL

Exclusion Criteria:

* Prior treatment with an EGFR tyrosine kinase inhibitor
* Autoimmune disease, with the exception of the following:
  * Vitiligo
  * Type 1 diabetes
"""
PATIENT = f"{LUNG}, ECOG 2, active rheumatoid arthritis"


@pytest.fixture
def cohorts(page, serve, load_trials):
    drugs = [Intervention(LONG_NAME, "DRUG")]
    trial = Trial("EXAMPLE-001", "Zorbatinib in two cohorts", criteria=CRITERIA, interventions=drugs)
    trial.last_update = "2020-01-01"
    bare = Trial("EXAMPLE-002", "Another drug in NSCLC", conditions=["NSCLC"])
    page.goto(f"{serve(create_app(load_trials([trial, bare]), WebSettings()))}/?q={PATIENT}")
    return page


def test_a_hit_and_its_page_give_the_cohort_and_each_line_under_its_parent(cohorts):
    page = cohorts
    expect(hit(page, 1).locator(".counts")).to_contain_text(
        re.compile(r"failed,\s+\d+ unknown.*Cohort A", re.S)
    )
    expect(hit(page, 1).locator(".conflict").first).to_contain_text(re.compile("all of these:.*ECOG", re.S))
    expect(hit(page, 2).locator(".counts")).to_contain_text(re.compile("Not checked|unknown"))
    press(page, "Zorbatinib in two cohorts")
    expect(page.locator("#deciding li")).to_contain_text(
        ["all of these:", "ECOG", "tyrosine kinase inhibitor"]
    )
    expect(page.locator("#deciding")).not_to_contain_text("consent")
    lines = page.locator("#criteria > ul > li")
    expect(lines.filter(has_text="informed consent")).to_contain_text("Not checked")
    expect(lines.filter(has_text="Cohort A")).to_have_class(re.compile("passes"))
    expect(lines.filter(has_text="Vitiligo")).to_have_class("depth-1 detail")
    expect(lines.filter(has_text="Cohort B")).to_have_count(0)
    expect(page.locator(".cohort li.fails")).to_contain_text("Melanoma")
    assert not re.search(r"\beligible\b", page.inner_text("main"), re.I)


def test_the_boards_handout_is_whole_relevant_and_labelled(cohorts):
    page = cohorts
    shortlist(page, 1, 2)
    expect(hit(page, 1).locator("mark", has_text="EGFR tyrosine kinase inhibitor")).to_be_visible()
    expect(hit(page, 2)).not_to_contain_text("None found")
    printed = handout(page)
    assert LONG_NAME in printed and "Active rheumatoid arthritis" in printed
    assert re.search("EXCLUSION Autoimmune disease, with the exception of the following:.*Vitiligo", printed)
    body, _, _browser_footer = printed.rpartition("http://")
    assert not re.search("…|consent|trialsift index", body) and "invented example" in body


@pytest.mark.parametrize(("width", "numbers"), [(1280, (1, 2)), (1280, (1, 2, 3, 4, 5)), (375, (1, 2))])
def test_titles_stay_in_view_beside_their_criteria(page, width, numbers):
    page.set_viewport_size({"width": width, "height": 450})
    search(page, LUNG)
    shortlist(page, *numbers)
    hit(page, 2).locator("section").last.scroll_into_view_if_needed()
    expect(hit(page, 2).locator("section").first).not_to_be_in_viewport()
    expect(hit(page, 2).locator("h2")).to_be_in_viewport()


def test_the_patients_handout_gives_no_verdict_and_warns_whoever_prints_it(page):
    search(page, LUNG)
    shortlist(page, 1, 2)
    press(page, "Handout for the patient")
    expect(page.locator(".notice")).to_contain_text("fails a criterion of EXAMPLE-002")
    printed = on_paper(page)
    assert "does not mean that you can join" in printed and "555-01" in printed
    assert not re.search("fail|passed|trialsift index", printed)


def test_similar_trials_are_checked_and_a_mesh_term_adds_to_the_search(page):
    search(page, LUNG)
    keep(page, 1)
    press(page, "Amivantamab With Chemotherapy")
    expect(page.locator(".similar li", has_text="First-Line Osimertinib")).to_contain_text("failed")
    press(page, "Carboplatin", exact=True)
    expect(page.locator(".understood")).to_contain_text(
        re.compile("EGFR L858R.*Drugs.*Carboplatin.*Prior therapy.*Osimertinib.*58 years", re.S)
    )
    expect(page.locator(".tally")).to_have_text("1")

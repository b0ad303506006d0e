"""Whole visits, with a mouse, a keyboard, a phone and no JavaScript."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import (
    LUNG,
    NOTE,
    expect_listed,
    exported,
    follow,
    handout,
    hit,
    in_address,
    keep,
    paste,
    press,
    search,
    set_place,
    shortlist,
)
from playwright.sync_api import expect


def test_lung_cancer_after_osimertinib_near_seattle(page):
    search(page, LUNG)
    expect(page.locator(".understood")).to_contain_text(
        re.compile("EGFR L858R.*Osimertinib.*58 years.*Female", re.S)
    )
    page.select_option("[name=within]", "100")
    page.locator("#near").press_sequentially("Seatt")
    follow(page, page.get_by_role("option", name="Seattle, Washington, United States").click)
    assert in_address(page) == {
        "q": [LUNG],
        "near": ["Seattle, Washington, United States"],
        "within": ["100"],
    }
    expect(hit(page, 4)).to_have_count(0)
    expect(hit(page, 5)).to_contain_text("Tacoma")
    hit(page, 1).locator(".human-pm summary").click()
    expect(hit(page, 1).locator(".aspects .holds:visible")).to_have_count(4)

    shortlist(page, 1, 2)
    printed = handout(page)
    assert "Amivantamab With Chemotherapy" in printed and "206-555-0142" in printed
    assert "Prior treatment with osimertinib" in hit(page, 2).locator("li.fails").last.inner_text()


def test_her2_low_breast_cancer_by_keyboard_with_completion(page):
    page.keyboard.type("HER2-low metastatic breast can")
    expect(page.get_by_role("option").first).to_contain_text(re.compile("breast cancer", re.I))
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#q")).to_have_value(re.compile("HER2-low metastatic breast cancer $", re.I))
    follow(page, lambda: page.keyboard.press("Enter"))
    expect(page.locator(".hit").first).to_contain_text("QH-208")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#results")).to_be_focused()
    hit(page, 18).get_by_role("link").first.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    follow(page, lambda: page.locator("#shortlist a").press("Enter"))
    assert "HER2-low breast cancer" in handout(page)


def test_msi_high_colorectal_cancer_with_an_export(page):
    press(page, "MSI-H colorectal cancer")
    expect(page.locator(".hit").first).to_contain_text("Dostarlimab")
    expect(hit(page, 28).locator(".conflict")).to_contain_text("MSI-H tumor")
    shortlist(page, 27, 28, 43)
    page.get_by_role("button", name="Remove EXAMPLE-028").click()
    expect_listed(page, 27, 43)
    expect(page.locator(".tally")).to_have_text("2")
    assert [row["nct_id"] for row in exported(page)] == ["EXAMPLE-027", "EXAMPLE-043"]
    printed = handout(page)
    assert "Dostarlimab" in printed and "Regorafenib" not in printed


def test_a_child_with_neuroblastoma_on_a_phone_that_gives_its_position(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.context.grant_permissions(["geolocation"])
    page.context.set_geolocation({"latitude": 51.752022, "longitude": -1.257677})
    search(page, "7-year-old with relapsed neuroblastoma, ALK F1174L")
    page.get_by_text("Filters and location").click()
    press(page, "Use my position")
    assert in_address(page)["near"] == ["51.75,-1.26"]
    press(page, "Lorlatinib With Chemotherapy for Children")
    expect(page.locator(".sites tbody tr").first).to_contain_text("London")
    page.get_by_role("button", name="Shortlist EXAMPLE-049").click()
    press(page, "Shortlist 1")
    assert "1 year to 17 years" in handout(page)


def test_one_click_corrects_the_reading_and_back_undoes_it(page):
    search(page, "AR prostate cancer")
    press(page, "Read as AREG")
    expect(page.locator(".understood .chip", has_text="AREG")).to_be_visible()
    page.go_back()
    expect(page.locator(".added")).to_contain_text("Enzalutamide")
    press(page, "Remove Enzalutamide")
    expect(page.locator(".added")).not_to_contain_text("Enzalutamide")
    press(page, "Search the typed words only")
    expect(page.locator(".added")).to_have_count(0)
    search(page, "osimertinb")
    press(page, "osimertinib")
    expect(hit(page, 3)).to_contain_text("Found by expansion")


def test_search_works_without_javascript(browser, live_server):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(live_server)
        search(page, "gefitinib")
        press(page, "any status")
        assert in_address(page) == {"q": ["gefitinib"], "status": ["any"]}
        expect(hit(page, 13)).to_contain_text("Completed")
        search(page, NOTE.replace("\n", " "))
        assert in_address(page) == {}
        press(page, "Phase 3")
        page.get_by_text("Check, correct or add facts").click()
        page.get_by_role("combobox", name="ECOG").select_option("3")
        press(page, "Confirm and search")
        expect(hit(page, 24).locator(".conflict")).to_contain_text("ECOG 3")
        expect(hit(page, 25)).to_have_count(0)


@pytest.mark.parametrize("width", [1280, 320])
def test_every_page_passes_axe_and_fits_the_screen(page, live_server, width):
    def check():
        page.evaluate("document.querySelectorAll('details').forEach((fold) => { fold.open = true; })")
        report = Axe().run(page)
        assert report.violations_count == 0, f"{page.url}\n{report.generate_report()}"
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url

    page.set_viewport_size({"width": width, "height": 800})
    check()
    paste(page, f"{NOTE} She is also 12 years old, and has asthmaa.")
    check()
    set_place(page, "Seattle")
    keep(page, 26)
    press(page, "FOLFIRINOX Before Surgery")
    check()
    shortlist(page)
    check()
    for name in ("Handout for the patient", "Patients"):
        press(page, name)
        check()
    for address in (
        "/?q=65M metastatic NSCLC&near=Seattle&within=500",
        "/?q=asthma&phase=PHASE1",
        f"/shortlist?q={LUNG}&id=EXAMPLE-001&id=EXAMPLE-002&id=EXAMPLE-040&id=GONE",
        "/nothing",
    ):
        page.goto(live_server + address)
        check()

import csv
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

LUNG = "58F NSCLC EGFR L858R, progressed on Tagrisso"
NOTE = """Mrs Example is a 67-year-old woman with metastatic pancreatic adenocarcinoma.
Sequencing showed KRAS G12D. She progressed on FOLFIRINOX.
Family history: mother had breast cancer."""


@pytest.fixture
def page(page, live_server):
    """On the empty page. A script error, a breach of the policy or a call elsewhere fails the test."""
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "console", lambda message: "Content Security Policy" in message.text and faults.append(message.text)
    )
    page.on("request", lambda request: request.url.startswith(live_server) or faults.append(request.url))
    page.goto(live_server)
    yield page
    assert faults == []


def follow(page, action):
    with page.expect_navigation():
        action()


def press(page, name, within=None):
    scope = within or page
    control = scope.get_by_role("link", name=name).or_(scope.get_by_role("button", name=name))
    follow(page, control.first.click)


def search(page, q):
    page.fill("#q", q)
    follow(page, lambda: page.press("#q", "Enter"))


def hit(page, number):
    return page.locator(f"[data-nct-id=EXAMPLE-{number:03}]")


def shortlist(page, *numbers):
    for number in numbers:
        hit(page, number).get_by_role("button", name="Shortlist").click()
    press(page, f"Shortlist {len(numbers)}")


def handout(page):
    """The text that Print puts on paper."""
    page.evaluate("() => { window.print = () => { window.printed = true; }; }")
    page.get_by_role("button", name="Print handout").click()
    assert page.evaluate("window.printed")
    page.emulate_media(media="print")
    expect(page.locator("button:visible:not(.link), input:visible, .button:visible")).to_have_count(0)
    assert page.pdf().startswith(b"%PDF")
    text = " ".join(page.inner_text("body").split())
    assert "study team decides" in text and "Data as of" in text
    return text


def in_address(page):
    return parse_qs(urlsplit(page.url).query)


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
    hit(page, 1).locator("summary").click()
    expect(hit(page, 1).locator(".aspects .holds:visible")).to_have_count(4)

    shortlist(page, 1, 2)
    printed = handout(page)
    assert "Amivantamab With Chemotherapy" in printed and "206-555-0142" in printed
    assert "Prior treatment with osimertinib" in hit(page, 2).locator(".conflict").last.inner_text()


def test_a_pasted_note_never_reaches_an_address(page):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url + request.headers.get("referer", "")))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("note => navigator.clipboard.writeText(note)", NOTE)
    page.press("#q", "ControlOrMeta+v")
    follow(page, lambda: page.press("textarea#q", "Enter"))
    press(page, "Phase 3")
    expect(hit(page, 25)).to_have_count(0)
    press(page, "RMC-6236 in Previously Treated")
    expect(page.locator(".criteria mark").first).to_contain_text("pancreatic")
    page.go_back()
    expect(page.locator(".option[aria-current]", has_text="Phase 3")).to_be_visible()
    press(page, "Remove KRAS G12D")
    press(page, "Undo my changes")

    shortlist(page, 24)
    assert page.input_value("#q") == NOTE
    printed = handout(page)
    assert "RMC-6236" in printed and "KRAS G12D" in printed and "Mrs Example" not in printed
    assert not [address for address in addresses if re.search("Mrs|KRAS|pancrea", address)]
    assert page.evaluate("Object.values(localStorage)") == ["EXAMPLE-024"]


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
    press(page, "Remove EXAMPLE-028")
    expect(page.locator(".tally")).to_have_text("2")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row["nct_id"] for row in rows] == ["EXAMPLE-027", "EXAMPLE-043"]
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


def test_the_shortlist_outlasts_the_search_until_it_is_emptied(page, live_server):
    search(page, "asthma")
    shortlist(page, 57)
    page.goto(f"{live_server}/shortlist")
    expect(hit(page, 57)).to_be_visible()
    press(page, "Empty the list")
    expect(page.locator("main")).to_contain_text("Nothing is on the shortlist")
    expect(page.locator(".tally")).to_have_text("0")


def test_search_works_without_javascript(browser, live_server):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(live_server)
        search(page, "gefitinib")
        press(page, "any status")
        assert in_address(page) == {"q": ["gefitinib"], "status": ["any"]}
        expect(hit(page, 13)).to_contain_text("Completed")
        search(page, NOTE.replace("\n", " "))
        assert "Example" not in page.url
        expect(hit(page, 24)).to_be_visible()


@pytest.mark.parametrize("width", [1280, 320])
def test_every_page_passes_axe_and_fits_the_screen(page, live_server, width):
    page.set_viewport_size({"width": width, "height": 800})
    case = f"q={LUNG} AR&near=Seattle&within=500"
    for address in (
        "/",
        f"/?{case}",
        f"/?q={NOTE}",
        "/?q=zzzz",
        f"/trials/EXAMPLE-002?{case}",
        f"/shortlist?{case}&id=EXAMPLE-001&id=EXAMPLE-002&id=EXAMPLE-040&id=GONE",
        "/nothing",
    ):
        page.goto(live_server + address)
        page.evaluate("document.querySelectorAll('details').forEach((fold) => { fold.open = true; })")
        report = Axe().run(page)
        assert report.violations_count == 0, f"{address}\n{report.generate_report()}"
        assert page.evaluate("document.documentElement.scrollWidth") <= width, address

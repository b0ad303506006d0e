"""Patients are kept apart, and what may name one stays out of addresses, paper and storage."""

import json
import re

import pytest
from browsing import (
    LUNG,
    NOTE,
    control,
    expect_listed,
    exported,
    follow,
    handout,
    hit,
    in_address,
    in_storage,
    keep,
    on_paper,
    paste,
    press,
    search,
    set_place,
    shortlist,
)
from playwright.sync_api import expect

KEY = "trialsift.patients.v1"
REPORT = "Hugo_Symbol\tHGVSp_Short\tVariant_Classification\nBRAF\tp.V600E\tMissense_Mutation\n"


@pytest.fixture
def addresses(page):
    seen = []
    page.context.on("request", lambda request: seen.append(request.url + request.headers.get("referer", "")))
    return seen


def drop(page, name, content):
    files = page.evaluate_handle(
        "([name, text]) => { const t = new DataTransfer(); t.items.add(new File([text], name)); return t; }",
        [name, content],
    )
    page.dispatch_event("#q", "drop", {"dataTransfer": files})
    expect(page.locator(".chosen")).to_contain_text(name)


def second_tab(page, address):
    tab = page.context.new_page()
    tab.goto(address)
    return tab


def after_a_restart(page, browser):
    """A browser with the same local storage, and no session."""
    return browser.new_context(storage_state=page.context.storage_state())


def test_two_patients_in_a_row_from_a_chart_and_a_report_to_paper(page, addresses):
    paste(page, NOTE)
    set_place(page, "Seattle")
    press(page, "Phase 3")
    press(page, "RMC-6236 in Previously Treated")
    page.go_back()
    page.reload()
    expect(page.locator(".option[aria-current]", has_text="Phase 3")).to_be_visible()
    assert page.input_value("#q") == NOTE
    shortlist(page, 24)
    first_list, board = page.url, handout(page)
    for fact in ("KRAS G12D", "67 years", "ECOG 1", "No brain metastases", "Hypertension", "Hemoglobin 10.2"):
        assert fact in board
    press(page, "Handout for the patient")
    own = handout(page)
    assert "RMC-6236" in own and "Alder Sound Medical Center" in own and "206-555-0142" in own

    press(page, "New patient")
    drop(page, "Thistlewood.maf", REPORT)
    search(page, "Mr Thistlewood 61M metastatic melanoma")
    expect(page.locator(".understood")).to_contain_text("BRAF V600E")
    expect(page.locator(".understood")).not_to_contain_text("KRAS")
    expect(page.locator(".tally")).to_have_text("0")
    assert page.input_value("#near") == ""
    page.reload()
    shortlist(page, 31)
    second = handout(page)
    assert "Dabrafenib" in second and "BRAF V600E" in second and not re.search("KRAS|RMC|Seattle", second)

    tab = second_tab(page, first_list)
    expect_listed(tab, 24)
    expect(tab.locator(".whose")).to_contain_text("KRAS G12D")
    kept = in_storage(page, "sessionStorage")
    assert not re.search(
        "(?i)Quill|4471902|Thistle|\\bmother", " ".join([board, own, second, kept, *addresses])
    )
    assert not re.search("KRAS|pancrea|BRAF|melanoma|Seattle", " ".join(addresses))
    assert in_storage(page, "localStorage") == "[]"


@pytest.mark.parametrize("is_typed", [True, False], ids=["box", "address"])
def test_a_name_in_a_short_query_is_in_no_address_and_on_no_paper(page, live_server, addresses, is_typed):
    typed = f"Rose Quillfeather MRN 4471902, {LUNG}"
    if is_typed:
        search(page, typed)
    else:
        page.goto(f"{live_server}/?q={typed}")
        del addresses[0]
    expect(page.locator("#q")).to_have_value(typed)
    assert in_address(page) == {"q": [LUNG]}
    addresses += page.locator("a, [formaction]").evaluate_all("all => all.map((x) => x.href ?? x.formAction)")
    bookmark, printed = page.url, [on_paper(page)]
    keep(page, 1)
    press(page, "Amivantamab With Chemotherapy")
    printed.append(on_paper(page))
    shortlist(page)
    printed.append(handout(page))
    assert all("EGFR L858R" in text for text in printed)
    assert not re.search(
        "(?i)Rose|Quill|4471902", " ".join([*printed, *addresses, in_storage(page, "sessionStorage")])
    )
    expect(hit(second_tab(page, bookmark), 1).locator(".keep")).to_have_attribute("aria-pressed", "true")


def test_other_text_is_another_patient_and_one_click_says_otherwise(page):
    search(page, LUNG)
    set_place(page, "Seattle", "500")
    press(page, "Phase 3")
    keep(page, 2)
    search(page, f"{LUNG}, ECOG 1")
    assert in_address(page).keys() == {"q", "near", "within", "phase"}
    expect(page.locator(".tally")).to_have_text("1")

    search(page, "71M NSCLC EGFR L858R")
    assert in_address(page) == {"q": ["71M NSCLC EGFR L858R"]}
    expect(page.locator(".tally")).to_have_text("0")
    press(page, "Same patient")
    assert in_address(page)["phase"] == ["PHASE3"]
    expect(page.locator(".tally")).to_have_text("1")


def test_an_edited_address_is_another_patient_and_a_reload_is_not(page, live_server):
    page.goto(f"{live_server}/?q=asthma")
    keep(page, 57)
    page.reload()
    expect(page.locator(".tally")).to_have_text("1")
    page.goto(page.url.replace("asthma", "melanoma"))
    expect(page.locator(".tally")).to_have_text("0")


def test_answers_do_not_pass_to_text_that_goes_on_from_the_first(page):
    search(page, "65M metastatic NSCLC")
    press(page, "2 lines")
    search(page, "65M metastatic NSCLC KRAS G12C")
    expect(page.locator(".understood")).not_to_contain_text("prior line")


def test_a_shortlist_keeps_its_failures_after_another_search(page):
    search(page, LUNG)
    keep(page, 2)
    search(page, "asthma")
    press(page, "Patients")
    press(page, "EGFR L858R")
    shortlist(page)
    expect(hit(page, 2).locator("li.fails").last).to_contain_text("osimertinib")


def test_a_list_without_its_patient_says_that_nothing_was_checked(page, browser, live_server):
    paste(page, NOTE)
    shortlist(page, 24)
    with after_a_restart(page, browser) as context:
        later = context.new_page()
        later.goto(page.url)
        expect(later.locator("#not-here")).to_be_visible()
        later.goto(f"{live_server}/shortlist?id=EXAMPLE-002")
        expect(hit(later, 2)).to_contain_text("Not checked")
        expect(hit(later, 2)).not_to_contain_text("None")


@pytest.mark.parametrize("ending", ["", f". {'She walks every day. ' * 5}"], ids=["query", "note"])
def test_back_and_a_second_tab_show_and_export_the_stored_list(page, live_server, ending):
    search(page, LUNG + ending)
    shortlist(page, 1, 2, 5)
    tab = second_tab(page, f"{live_server}/shortlist")
    expect_listed(tab, 1, 2, 5)
    press(page, "First-Line Osimertinib")
    keep(page, 2)
    page.go_back()
    for each in (page, tab):
        expect_listed(each, 1, 5)
        assert [row["nct_id"] for row in exported(each)] == ["EXAMPLE-001", "EXAMPLE-005"]
    control(tab, "Empty the list").click()
    expect(page.locator("main")).to_contain_text("Nothing is on the shortlist")
    page.reload()
    expect_listed(page)
    expect(page.locator(".tally")).to_have_text("0")


def test_a_notes_trial_opens_in_a_new_tab_with_its_checklist(page):
    paste(page, NOTE)
    with page.context.expect_page() as opened:
        control(page, "FOLFIRINOX Before Surgery").click(modifiers=["ControlOrMeta"])
    expect(opened.value.locator("#deciding li.fails").first).to_be_visible()


def test_a_kept_patient_outlasts_the_visit_and_is_told_what_is_new(page, browser, live_server):
    search(page, "asthma")
    paste(page, NOTE)
    keep(page, 24)
    press(page, "Keep this patient")
    page.keyboard.type("Q.F.")
    page.get_by_label("Keep in this browser").first.check()
    kept = in_storage(page, "localStorage")
    assert "KRAS G12D" in kept and not re.search("Quill|mother|sthma", kept)
    page.evaluate("key => localStorage[key] = localStorage[key].replace('2026-11-26', '2000-01-01')", KEY)
    with after_a_restart(page, browser) as context:
        later = context.new_page()
        later.goto(f"{live_server}/patients")
        expect(later.get_by_label("Label")).to_have_value("Q.F.")
        press(later, "KRAS G12D")
        expect(later.locator(".tally")).to_have_text("1")
        total = later.inner_text("#total")
        expect(later.locator("#news")).to_contain_text(f"{total} are new or reopened")
        assert "Q.F." not in on_paper(later)
        press(later, "Show only those")
        expect(later.get_by_label("New or reopened since")).to_have_value("2000-01-01")
        press(later, "Patients")
        control(later, "Forget").click()
        assert not re.search(
            "KRAS|Q.F.", in_storage(later, "localStorage") + in_storage(later, "sessionStorage")
        )


def test_a_patient_is_saved_to_a_file_and_opened_from_it(page):
    def open_file(content):
        file = {"name": "p.json", "mimeType": "application/json", "buffer": json.dumps(content).encode()}
        page.set_input_files("#saved", file)

    paste(page, NOTE)
    keep(page, 24)
    press(page, "Patients")
    with page.expect_download() as download:
        control(page, "Save to a file").click()
    saved = json.loads(download.value.path().read_text("utf-8"))
    assert (saved["trialsift_patient"], saved["patient"]["age_years"]) == (1, 67)
    assert "Quill" not in str(saved)
    control(page, "Forget").click()
    for content, refusal in [
        (saved | {"trialsift_patient": 2}, "later version"),
        ({"resourceType": "Bundle"}, "not a patient saved"),
        (saved | {"patient": {"age_years": 500}}, "age_years"),
    ]:
        open_file(content)
        expect(page.locator("#announcement")).to_contain_text(refusal)
    open_file(saved)
    press(page, "KRAS G12D")
    shortlist(page)
    expect_listed(page, 24)


def test_the_one_shortlist_of_the_first_version_is_kept(page):
    page.evaluate("localStorage['trialsift.shortlist.v1'] = 'EXAMPLE-001 EXAMPLE-057'")
    press(page, "Patients")
    expect(page.get_by_label("Label")).to_have_value("Earlier shortlist")
    follow(page, page.locator("[name=open]").click)
    expect_listed(page, 1, 57)


@pytest.mark.parametrize(
    ("text", "is_doubted"),
    [
        ("{} 66M with melanoma", True),
        ("A 30 year old woman with melanoma.\n{}", True),
        ("{} Now 59 years old, ECOG 1. Her brother is well.", False),
    ],
)
def test_a_second_patient_pasted_beside_the_first_is_pointed_out(page, text, is_doubted):
    first = "58F NSCLC EGFR L858R.\nProgressed on Tagrisso."
    paste(page, first)
    paste(page, text.format(first))
    expect(page.get_by_text("may hold two patients").locator("visible=true")).to_have_count(int(is_doubted))

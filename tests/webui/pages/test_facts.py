"""Confirming the patient, and answering what is asked next."""

import re

import pytest
from browsing import LUNG, NOTE, control, hit, in_address, paste, press, search
from lxml import html
from playwright.sync_api import expect


def open_form(page):
    page.get_by_text("Check, correct or add facts").click()
    return page.locator("#facts")


def row(page, name):
    return page.locator("#facts").get_by_role("group", name=name, exact=True)


def test_each_fact_shows_its_words_and_can_be_corrected_removed_or_added(page):
    paste(page, NOTE)
    form = open_form(page)
    expect(row(page, "KRAS G12D").locator(".origin")).to_contain_text("Sequencing showed KRAS G12D")
    row(page, "Brain metastases").get_by_label("State").select_option(label="Untreated")
    control(page, "Take out Hypertension").click()
    form.get_by_label("Age in years").fill("68")
    form.get_by_label("Add a marker", exact=True).last.fill("TP53 R175H")
    form.get_by_label("Add a marker", exact=True).last.fill("BRCA2")
    form.get_by_label("Result").nth(-2).select_option("negative")
    press(page, "Confirm and search")

    chips = page.locator(".understood")
    expect(chips).to_contain_text(re.compile("KRAS G12D.*TP53 R175H.*BRCA2-negative.*68 years", re.S))
    expect(chips).not_to_contain_text("Hypertension")
    expect(hit(page, 24).locator(".conflict")).to_contain_text("untreated brain metastases")
    assert in_address(page) == {} and "Quill" not in page.content()
    open_form(page)
    expect(row(page, "KRAS G12D").locator(".origin")).to_have_text("“KRAS G12D”")
    expect(row(page, "TP53 R175H").locator(".origin")).to_have_text("entered by you")
    page.go_back()
    expect(chips).to_contain_text("Hypertension")


def test_a_drug_moves_between_had_never_had_and_sought(page):
    search(page, LUNG)
    for standing, fails in (("Sought", 0), ("Had", 1), ("Never had", 0)):
        open_form(page)
        row(page, "Osimertinib").get_by_label("Had, never had").select_option(label=standing)
        press(page, "Confirm and search")
        expect(hit(page, 2).locator(".conflict", has_text="osimertinib")).to_have_count(fails)
    expect(hit(page, 1).locator(".conflict").first).to_contain_text("osimertinib")
    expect(page.locator(".understood")).not_to_contain_text("prior line")


def test_a_report_is_added_to_the_confirmed_patient(page):
    search(page, "61M metastatic melanoma")
    maf = b"Hugo_Symbol\tHGVSp_Short\tVariant_Classification\nBRAF\tp.V600E\tMissense_Mutation\n"
    open_form(page).get_by_label("Add a report").set_input_files(
        {"name": "a.maf", "mimeType": "text/plain", "buffer": maf}
    )
    press(page, "Confirm and search")
    expect(page.locator(".understood")).to_contain_text(re.compile("Melanoma.*BRAF V600E.*61 years", re.S))


def test_a_doubt_is_shown_first_and_leads_to_the_form(page):
    paste(page, "Oncology visit: metastatic pancreatc adenocarcinomma, ECOG 1.\nPMH: type 2 diabetes.")
    expect(page.locator(".doubts")).to_contain_text("no cancer was read")
    control(page, "Check the facts").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("pancreatic can")
    page.get_by_role("option", name="Pancreatic cancer").first.click()
    page.get_by_label("Add a treatment", exact=True).last.fill("zorblax")
    press(page, "Confirm and search")
    expect(page.locator(".understood")).to_contain_text("Pancreatic cancer")
    expect(page.locator(".doubts")).to_contain_text("“zorblax” is not a known name")
    expect(page.locator(".doubts")).not_to_contain_text("no cancer")


def test_a_question_is_answered_in_one_click_and_the_address_keeps_it(page):
    search(page, "65M metastatic NSCLC")
    questions = page.locator(".ask")
    for topic in ("Driver", "PD-L1", "Prior systemic treatment"):
        expect(questions).to_contain_text(topic)
    expect(questions).to_contain_text(re.compile(r"decides \d+ of these \d+"))
    failures = page.locator(".conflict", has_text="Patient: previously treated")
    expect(failures).to_have_count(0)
    press(page, "2 lines")
    page.goto(page.url)
    expect(page.locator(".understood")).to_contain_text("2 prior lines")
    expect(failures.first).to_be_visible()
    expect(questions).not_to_contain_text("Prior systemic treatment")


def test_an_answer_outweighs_an_earlier_removal(page):
    search(page, "65M metastatic NSCLC")
    press(page, "Remove Stage IV")
    page.evaluate("document.querySelectorAll('.ask details').forEach((fold) => { fold.open = true; })")
    press(page, "Early, resectable")
    expect(page.locator(".understood")).to_contain_text("Resectable")
    expect(page.locator(".understood")).not_to_contain_text("IV")


def test_a_plain_search_asks_nothing_until_it_is_opened(page):
    search(page, "melanoma BRAF")
    expect(
        page.locator(".question:visible, #facts:visible, .doubts, .hit:not(:has(.conflict)) .counts")
    ).to_have_count(0)
    expect(page.locator(".hit").first).to_be_in_viewport()


def confirmed(client, q, **changes):
    """The facts after sending the form as a browser would, and before."""
    before = html.fromstring(client.post("/", data={"q": q}).text).get_element_by_id("facts")
    fields = [(name, changes.get(name, value)) for name, value in before.form_values()]
    data = {name: [value for other, value in fields if other == name] for name, _ in fields}
    reply = client.post("/", data=data)
    if reply.status_code != 200:
        return reply
    after = html.fromstring(reply.text).get_element_by_id("facts")
    return dict(after.form_values())["facts"], dict(fields)["facts"]


@pytest.mark.parametrize(
    "q",
    [
        LUNG,
        NOTE,
        "6 month old with ALL, naive to blinatumomab, severe uncontrolled asthma, bilirubin 20 umol/L",
        "myeloma, VRd -> ASCT 2019, unfit for cisplatin, KPS 70. Takes lisinopril. Grade 2 neuropathy",
    ],
)
def test_confirming_without_a_change_changes_no_fact(client, q):
    after, before = confirmed(client, q)
    assert after == before


def test_a_corrected_stage_takes_along_what_followed_from_it(client):
    after, before = confirmed(client, "stage IV NSCLC", **{"fact.stage": "early"})
    assert '"IV"' in before and '"IV"' not in after and '"metastatic":false' in after


def test_a_fact_that_cannot_be_is_refused_by_name(client):
    reply = confirmed(client, LUNG, **{"fact.age_years": "500"})
    assert reply.status_code == 400 and "age_years" in reply.text

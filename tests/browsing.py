"""What a user does on the clinician's pages."""

import csv
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from trialsift.model.reports import pdf

LUNG = "58F NSCLC EGFR L858R, progressed on Tagrisso"
NOTE = """Quillfeather MRN 4471902
Mrs Quillfeather is a 67-year-old woman with metastatic pancreatic adenocarcinoma.
Sequencing showed KRAS G12D. She progressed on FOLFIRINOX. No brain metastases. ECOG 1. Hgb 10.2.
PMH: hypertension.
Family history: mother had breast cancer."""


def follow(page, action):
    with page.expect_navigation():
        action()


def control(page, name, exact=False):
    link, button = (page.get_by_role(role, name=name, exact=exact) for role in ("link", "button"))
    return link.or_(button).first


def press(page, name, within=None, exact=False):
    follow(page, control(within or page, name, exact).click)


def search(page, q):
    page.fill("#q", q)
    follow(page, lambda: page.press("#q", "Enter"))


def paste(page, note):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("note => navigator.clipboard.writeText(note)", note)
    page.fill("#q", "")
    page.press("#q", "ControlOrMeta+v")
    follow(page, lambda: page.press("textarea#q", "Enter"))


def set_place(page, town, km=""):
    page.select_option("[name=within]", km)
    page.fill("#near", town)
    press(page, "Apply")


def hit(page, number):
    return page.locator(f"[data-nct-id=EXAMPLE-{number:03}]")


def keep(page, *numbers):
    for number in numbers:
        page.get_by_role("button", name=f"Shortlist EXAMPLE-{number:03}").click()


def shortlist(page, *numbers):
    keep(page, *numbers)
    follow(page, page.locator("#shortlist > *").click)


def expect_listed(page, *numbers):
    expect(page.locator("article .facts")).to_contain_text([f"EXAMPLE-{number:03}" for number in numbers])
    expect(page.locator("article")).to_have_count(len(numbers))


def exported(page):
    with page.expect_download() as download:
        control(page, "Export CSV").click()
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def on_paper(page):
    """The text of the page as printed, with the browser's own header and footer."""
    text = " ".join(pdf.read(page.pdf(display_header_footer=True))[0].split())
    assert "127.0.0.1" in text and "study team decides" in text and "Data as of" in text
    return text


def handout(page):
    page.evaluate("() => { window.print = () => { window.printed = true; }; }")
    page.get_by_role("button", name="Print for the").click()
    assert page.evaluate("window.printed")
    return on_paper(page)


def in_address(page):
    return {name: values for name, values in parse_qs(urlsplit(page.url).query).items() if name != "ref"}


def in_storage(page, storage):
    return page.evaluate(f"JSON.stringify(Object.values({storage}))")

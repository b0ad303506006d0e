"""The side-by-side page and blind grading."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from trialsift.expander.experiments.grades import Grade, as_collection
from trialsift.expander.experiments.topics import read_qrels, read_topics

VARIANTS = Path(__file__).parents[3] / "examples" / "lab" / "variants.toml"
QUERY = 'Tagrisso, "lung cancer"'
GRADE = {"q": "asthma", "trial": "EXAMPLE-057", "level": 2}


@pytest.fixture
def key(cli, store):
    return cli("grades", "invite", "me").stdout.strip()


@pytest.fixture
def ask(page, serve, lab_app):
    address = serve(lab_app)

    def submit(query, button):
        page.goto(f"{address}/lab/")
        page.get_by_label("Query or note").fill(query)
        page.get_by_role("button", name=button).click()

    return submit


def test_new_gone_and_moved_trials_are_marked(page, ask):
    ask("Tagrisso lung cancer", "Compare")
    baseline, arm = page.locator(".list").nth(0), page.locator(".list").nth(1)
    expect(arm.locator("li", has_text="EXAMPLE-003")).to_contain_text("AZD9291” (for")
    assert arm.locator(".new").count() == baseline.locator(".gone").count() > 0
    assert arm.locator(".moved").count() == baseline.locator(".moved").count() > 0
    assert "Tagrisso" not in page.url


def test_published_variants_can_be_chosen(cli, lab_app):
    client, asked = lab_app.test_client(), {"q": "melanoma BRAF", "arm": "no-drugs"}
    assert client.get("/lab/", query_string=asked).status_code == 400
    assert cli("experiment", "publish", VARIANTS).exit_code == 0
    assert "<strong>no-drugs</strong>" in client.get("/lab/", query_string=asked).text


def test_the_pool_does_not_tell_the_arms_apart(lab_app):
    def pool(baseline, arm):
        form = {"q": QUERY, "baseline": baseline, "arm": arm, "blind": 1}
        return lab_app.test_client().post("/lab/", data=form).text.partition('id="grading"')[2]

    assert "EXAMPLE-003" in pool("raw", "expanded")
    assert pool("raw", "expanded") == pool("expanded", "raw")


def test_grades_given_by_keyboard_are_kept_and_feed_compare(page, ask, key, cli, tmp_path):
    ask(QUERY, "Grade blind")
    page.get_by_label("Grader's key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not valid")
    page.get_by_label("Grader's key").fill(key)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("0 of")
    page.keyboard.type("20k1j0")
    expect(page.get_by_role("status")).to_contain_text("3 of")

    with page.expect_navigation():
        page.get_by_label("Query or note").press("Enter")
    expect(page.locator("[aria-pressed=true]")).to_have_text(["Relevant", "Partly relevant", "Not relevant"])
    trials = [trial.get_attribute("data-trial") for trial in page.locator(".pooled").all()]
    assert page.locator(".current").get_attribute("data-trial") == trials[2]

    assert cli("grades", "export", tmp_path).exit_code == 0
    assert "--force" in cli("grades", "export", tmp_path).stderr
    [(topic, query)] = read_topics(tmp_path / "topics.tsv").items()
    assert query == QUERY
    assert read_qrels(tmp_path / "qrels.txt") == {topic: {trials[0]: 2, trials[1]: 1, trials[3]: 0}}
    compared = cli("compare", tmp_path / "topics.tsv", "--qrels", tmp_path / "qrels.txt", "--json")
    assert json.loads(compared.stdout)["coverage"]["judged_trials"] == 3


@pytest.fixture
def grading(page, ask, key):
    """Signed in, on a pool of trials. It gives their ids."""
    # On a busy machine, a request made just after a page's first route can slip past it.
    page.route("**/lab/grades", lambda route: route.continue_())
    ask(QUERY, "Grade blind")
    sign_in(page, key)
    return [trial.get_attribute("data-trial") for trial in page.locator(".pooled").all()]


def sign_in(page, key):
    page.get_by_label("Grader's key").fill(key)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("graded by")


def stored(store):
    return {(grade.grader, grade.trial): grade.level for grade in store.scan(Grade)}


@pytest.mark.parametrize("fault", ["fails", "stalls"])
def test_a_grade_that_is_not_saved_is_warned_of_until_a_retry_saves_it(page, grading, store, fault):
    held = []
    page.route("**/lab/grades", held.append if fault == "stalls" else lambda route: route.fulfill(status=503))
    page.keyboard.type("21")
    expect(page.get_by_role("alert")).to_contain_text(grading[0], timeout=20_000)
    page.keyboard.type("0")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(page.get_by_role("status")).to_contain_text("0 of")
    page.route("**/lab/grades", lambda route: route.continue_())
    expect(page.get_by_role("status")).to_contain_text("3 of", timeout=20_000)
    expect(page.get_by_role("alert")).to_have_count(0)
    assert stored(store) == {("me", trial): level for trial, level in zip(grading, (2, 1, 0), strict=False)}
    for route in held:
        route.abort()


def test_an_unsaved_grade_outlives_the_page(page, ask, grading, store):
    page.on("dialog", lambda dialog: dialog.accept())
    page.route(
        "**/lab/grades", lambda route: route.abort() if route.request.method == "PUT" else route.fallback()
    )
    page.keyboard.type("2")
    ask("melanoma", "Grade blind")
    expect(page.get_by_role("alert")).to_contain_text("other queries: 1")
    assert "Tagrisso" not in page.evaluate("JSON.stringify(localStorage)")
    page.unroute("**/lab/grades")
    ask(QUERY, "Grade blind")
    expect(page.get_by_role("status")).to_contain_text("1 of")
    assert stored(store) == {("me", grading[0]): 2}


def test_a_key_past_the_end_changes_nothing(page, grading, store):
    page.keyboard.type("2" * len(grading) + "00")
    expect(page.get_by_role("status")).to_contain_text("Done", timeout=20_000)
    assert stored(store) == {("me", trial): 2 for trial in grading}


def test_a_second_grader_starts_afresh_and_overwrites_nothing(page, grading, store, cli):
    page.keyboard.type("2")
    expect(page.get_by_role("status")).to_contain_text("1 of")
    page.get_by_role("button", name="Sign out").click()
    assert page.evaluate("localStorage.length") == page.locator("[aria-pressed=true]").count() == 0
    sign_in(page, cli("grades", "invite", "you").stdout.strip())
    page.keyboard.type("0")
    expect(page.get_by_role("status")).to_contain_text(f"1 of {len(grading)} graded by you")
    assert stored(store) == {("me", grading[0]): 2, ("you", grading[0]): 0}


def test_only_a_valid_key_in_the_header_can_grade(lab_app, key, cli, store):
    client = lab_app.test_client()
    assert client.put("/lab/grades", json=GRADE).status_code == 403
    assert client.post("/lab/grades", data={**GRADE, "X-Grader-Key": key}).status_code == 403
    assert "Access-Control-Allow-Origin" not in client.options("/lab/grades").headers
    assert list(store.scan(Grade)) == []
    assert client.put("/lab/grades", json=GRADE, headers={"X-Grader-Key": key}).status_code == 204
    assert key not in str(store.engine.request("GET", f"/{store.alias}/_search"))
    cli("grades", "revoke", "me")
    assert client.put("/lab/grades", json=GRADE, headers={"X-Grader-Key": key}).status_code == 403
    assert cli("grades", "list").stdout.split()[-3:] == ["me", "0", "1"]


@pytest.mark.parametrize(
    ("change", "status"), [({"level": 3}, 400), ({"q": " "}, 400), ({"trial": "NCT1"}, 404)]
)
def test_a_bad_grade_is_refused(lab_app, key, change, status):
    reply = lab_app.test_client().put("/lab/grades", json=GRADE | change, headers={"X-Grader-Key": key})
    assert reply.status_code == status


def test_graders_who_disagree_give_the_lower_median():
    grades = [Grade(grader, "q1", "gout", "A", level) for grader, level in [("a", 2), ("b", 1)]]
    assert as_collection(grades) == ({"q1": "gout"}, {"q1": {"A": 1}})

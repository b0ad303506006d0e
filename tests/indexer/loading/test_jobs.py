import gzip
import json
import threading

import pytest
from msgspec import structs
from studies import FULL_JSON, FULL_XML, NEW_CSV, as_lines, as_zip, members, nct, studies, study, write

from trialsift.examples import EXAMPLE_FILES
from trialsift.indexer.generations import companion, generation, recipe
from trialsift.indexer.generations.generation import LiveGeneration
from trialsift.indexer.generations.status import read_status
from trialsift.indexer.loading import frame, jobs
from trialsift.indexer.loading.errors import LockedError, RefusedError
from trialsift.model.errors import InputError, NotFoundError, TrialsiftError
from trialsift.model.recommenders import RECOMMENDER_NAMES
from trialsift.model.vocabulary.table import Vocabulary


def test_a_document_has_tags_and_the_fields_that_filters_need(load, live):
    sites = [
        {"country": "France", "status": "COMPLETED", "geoPoint": {"lat": 45.7, "lon": 4.8}},
        {"country": "Spain", "geoPoint": {"lat": 40.4, "lon": -3.7}},
        {"country": "Spain", "status": "WITHDRAWN"},
    ]
    load([study(1, date="2025-03", contactsLocationsModule={"locations": sites}), study(2)])
    placed, unplaced = live()[nct(1)], live()[nct(2)]
    assert "D008175" in placed["tags"]
    assert (placed["countries"], placed["updated"]) == (["France", "Spain"], "2025-03")
    assert (placed["open_locations"], len(placed["locations"])) == ([[-3.7, 40.4]], 2)
    assert ("unplaced_regions" in placed, "unplaced_regions" in unplaced) == (False, True)


def test_the_newest_version_wins_across_batches_and_workers(load, live):
    dates = ["2024-01-01", "2025-01-01", "", "2023-01-01"]
    summary = load([version for date in dates for version in studies(300, date=date, title=date)])
    assert {trial["title"] for trial in live().values()} == {"2025-01-01"}
    assert (summary.read, summary.trials, summary.outdated, summary.data_date) == (
        1200,
        300,
        600,
        "2025-01-01",
    )


@pytest.mark.parametrize("row_comes", ["first", "last", "as an update"])
def test_a_newer_row_is_laid_over_the_full_record_and_tagged(load, live, tmp_path, row_comes):
    row = write(tmp_path / "a.csv", NEW_CSV.replace("Again", "Metformin").encode())
    record = write(tmp_path / "a.xml", FULL_XML)
    load(*{"first": [row, record], "last": [record, row], "as an update": [record]}[row_comes])
    assert load(row, job=jobs.update).sent == (row_comes == "as an update")
    trial = live()[nct(1)]
    assert (trial["status"], trial["interventions"][0]["other_names"]) == ("COMPLETED", ["AZD9291"])
    assert "L858R" in trial["inclusion"]
    assert "D008687" in trial["mesh"]


def test_an_update_sends_only_what_changed(load, live):
    load(studies(5))
    summary = load(
        [study(1), study(2, date="2025-04-01", title="New"), study(3, date=""), study(6)], job=jobs.update
    )
    assert (summary.sent, summary.unchanged, summary.outdated, summary.trials) == (2, 1, 1, 6)
    assert (live()[nct(2)]["title"], live()[nct(3)]["last_update"]) == ("New", "2025-03-01")


def test_an_update_of_unchanged_trials_makes_no_generation_even_from_another_format(
    load, tmp_path, trial_indexes
):
    first = load([FULL_JSON])
    summary = load(write(tmp_path / "a.xml", FULL_XML), job=jobs.update)
    assert (summary.sent, summary.unchanged, trial_indexes()) == (0, 1, {first.index})


@pytest.mark.parametrize(
    ("content", "cause", "trials_if_forced"),
    [
        (b"", "no trials", 0),
        (as_lines(studies(7)), "7 trials, under 75% of the 10", 7),
        (as_lines(studies(30))[:-20], "Cannot read all of", 29),
        (as_lines(studies(18)) + b"oops\n{}\n", "2 of 20 records are unreadable", 18),
    ],
    ids=["empty", "small", "cut off", "many bad"],
)
def test_a_doubtful_load_is_refused_unless_forced(
    load, live, trial_indexes, tmp_path, content, cause, trials_if_forced
):
    first, source = load(studies(10)), write(tmp_path / "a.jsonl", content)
    with pytest.raises(RefusedError, match=f"{cause}.*--force"):
        load(source)
    assert (len(live()), trial_indexes()) == (10, {first.index})
    assert load(source, force=True).trials == len(live()) == trials_if_forced


def test_an_update_that_is_cut_off_changes_nothing(load, live, tmp_path):
    load(studies(3))
    with pytest.raises(RefusedError):
        load(write(tmp_path / "a.jsonl", as_lines(studies(600, title="New"))[:-20]), job=jobs.update)
    assert [trial["title"] for trial in live().values()] == ["Osimertinib in Lung Cancer"] * 3


def test_a_bad_record_is_reported_and_the_load_goes_on(load, tmp_path):
    archive = write(
        tmp_path / "a.zip", as_zip(members(studies(40)) | {"bad.json": b"{", "bad.xml": b"<html/>"})
    )
    summary = load(archive)
    report = [json.loads(line) for line in (tmp_path / summary.report).read_text().splitlines()]
    assert (summary.trials, summary.set_aside) == (40, 2)
    assert report[1] == {"file": f"{archive}:bad.xml", "cause": "its root element is not <clinical_study>"}


@pytest.mark.parametrize("job", [jobs.rebuild, jobs.update])
def test_real_trials_replace_the_examples_and_never_mix_with_them(engine, alias, load, live, job):
    load(*EXAMPLE_FILES)
    assert read_status(engine, alias).examples
    load(studies(1), job=job)
    with pytest.raises(TrialsiftError, match="Example trials"):
        load(*EXAMPLE_FILES, job=job)
    assert (list(live()), read_status(engine, alias).examples) == ([nct(1)], False)


def test_rollback_swaps_the_last_two_loads_and_older_ones_are_removed(
    engine, alias, load, live, trial_indexes
):
    load(studies(1))
    with pytest.raises(NotFoundError, match="no earlier load"):
        jobs.rollback(engine, alias)
    second, third = load(studies(2)), load(studies(3))
    assert trial_indexes() == {second.index, third.index}
    assert (jobs.rollback(engine, alias).index, len(live())) == (second.index, 2)
    assert LiveGeneration(engine, alias).get().info.count == 2
    assert (jobs.rollback(engine, alias).index, len(live())) == (third.index, 3)


def test_only_indexes_that_trialsift_made_are_deleted(engine, alias, load, trial_indexes):
    look_alike, backup = f"{alias}-20200101-000000-abcdef", f"{alias}-backup"
    engine.request("PUT", f"/{look_alike}")
    engine.request("PUT", f"/{load(studies(1)).index}/_clone/{backup}")
    kept = {load(studies(1)).index, load(studies(1)).index}
    assert trial_indexes() == {look_alike, backup, *kept}


@pytest.mark.parametrize("is_alias", [False, True])
def test_a_name_that_is_somebody_elses_is_left_alone(engine, alias, load, is_alias):
    index = f"{alias}-theirs" if is_alias else alias
    engine.request("PUT", f"/{index}", {"aliases": {alias: {}} if is_alias else {}})
    with pytest.raises(InputError, match="TRIALSIFT_INDEX"):
        load(studies(1), force=True)
    assert list(engine.request("GET", f"/{alias}*/_alias")) == [index]


def test_searches_during_rebuilds_see_no_error_and_no_partial_result(engine, alias, load, monkeypatch):
    monkeypatch.setattr(frame, "RECHECK_SECONDS", generation.RECHECK_SECONDS)
    load(studies(800))
    follower, stop, seen = LiveGeneration(engine, alias), threading.Event(), set()

    def search():
        while not stop.wait(0.005):
            try:
                current = follower.get()
                assert engine.request("GET", f"/{current.index}/_count")["count"] == current.info.count
                seen.add(engine.request("GET", f"/{alias}/_count")["count"])
            except Exception as error:
                seen.add(repr(error))

    searcher = threading.Thread(target=search)
    searcher.start()
    try:
        load(studies(900))
        load(studies(1000), job=jobs.update)
        load(studies(800))
    finally:
        stop.set()
        searcher.join()
    assert seen == {800, 900, 1000}


def test_the_recommenders_are_fitted_and_outlast_an_update(engine, alias, load):
    names = tuple(RECOMMENDER_NAMES[:2])
    load(studies(2), recommenders=names)
    load(studies(3), job=jobs.update)
    current = LiveGeneration(engine, alias).get()
    assert (current.recommender().name, current.recommender(names[1]).name) == names
    with pytest.raises(InputError, match="retag --recommender"):
        current.recommender("other")


def test_retagging_needs_no_files_and_later_loads_keep_its_vocabulary(
    engine, alias, load, live, options, vocabulary
):
    table = gzip.decompress(vocabulary.packed).replace(b'"metformin"', b'"metformim"')
    respelt = Vocabulary(gzip.compress(table, 1))
    load([study(1, title="Metformim"), study(2)])
    before = live()[nct(1)]
    jobs.retag(engine, alias, respelt, options)
    assert set(live()[nct(1)]["mesh"]) - set(before["mesh"]) == {"D008687"}
    assert LiveGeneration(engine, alias).get().vocabulary.digest == respelt.digest
    load(studies(2, title="Metformim"))
    assert "D008687" in live()[nct(2)]["mesh"]


def test_trials_of_another_tagger_are_not_searched_or_updated_until_retagged(engine, alias, load, options):
    index = load(studies(1)).index
    info = companion.read_info(engine, alias)[1]
    info.tagger_version -= 1
    companion.write_companion(engine, index, info, {})
    for use in (LiveGeneration(engine, alias).get, lambda: load(studies(2), job=jobs.update)):
        with pytest.raises(TrialsiftError, match="trialsift retag"):
            use()
    jobs.retag(engine, alias, options=options)
    assert LiveGeneration(engine, alias).get().info.count == 1


def test_a_rebuild_keeps_unchanged_documents_and_ends_as_a_first_load_would(engine, alias, load, live):
    def fitted():
        return LiveGeneration(engine, alias).get().recommender().to_bytes()

    load(studies(30))
    week = [*studies(27, first=2), study(29, title="Metformin", date="2020-01-01"), study(31)]
    summary = load(week)
    assert (summary.sent, summary.unchanged, summary.trials) == (2, 27, 29)
    reused = live(), fitted()
    assert load(week, force=True).sent == 29
    assert (live(), fitted()) == reused


def test_a_rebuild_keeps_nothing_from_other_code_or_another_layout(load, options, monkeypatch):
    load(studies(3))
    monkeypatch.setattr(recipe, "_code_digest", lambda: "other")
    assert load(studies(3)).sent == 3
    assert load(studies(3), layout=structs.replace(options.layout, shards=2)).sent == 3


def test_an_unwritable_home_costs_only_the_report(load, tmp_path):
    summary = load([*studies(40), {}, {}], report_folder=write(tmp_path / "file", b"") / "reports")
    assert (summary.trials, len(summary.problems), summary.report) == (40, 2, "")
    [notice] = summary.notices
    assert "TRIALSIFT_HOME" in notice


def test_a_blocked_job_reports_what_is_live(engine, alias, load):
    first = load(studies(3))
    with frame.Job("sync", engine, alias), pytest.raises(LockedError) as blocked:
        load(studies(4))
    assert (blocked.value.summary.trials, blocked.value.summary.index) == (3, first.index)


def test_shards_and_replicas_are_settings(engine, alias, load, options):
    summary = load(studies(20), layout=structs.replace(options.layout, shards=3, replicas=2))
    settings = engine.request("GET", f"/{alias}/_settings")[summary.index]["settings"]["index"]
    assert (settings["number_of_shards"], settings["number_of_replicas"]) == ("3", "2")
    assert load(studies(21), job=jobs.update).trials == 21

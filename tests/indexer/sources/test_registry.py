from dataclasses import replace
from itertools import islice

import msgspec
import pytest
from registry_double import gone_stale
from studies import nct, studies, study

from trialsift.indexer.generations.info import Scope
from trialsift.indexer.loading import jobs
from trialsift.indexer.loading.errors import RefusedError
from trialsift.indexer.sources.read import parse, read_records
from trialsift.indexer.sources.registry import ATTEMPTS, MAX_STARTS, Download
from trialsift.model.errors import InputError, UnavailableError

DIABETES = {"conditionsModule": {"conditions": ["Diabetes"]}}


def downloaded(download):
    return [parse(record).nct_id for record in download.records()]


@pytest.mark.parametrize("as_zip", [False, True])
def test_a_download_outlasts_passing_faults(double, registry, as_zip):
    double.studies, double.faults = studies(10), [429, 503, "cut", "stall", "empty", None, "empty", 500]
    download = Download(replace(registry, timeout_seconds=1), as_zip=as_zip)
    assert downloaded(download) == [nct(number) for number in range(1, 11)]
    assert double.requests[0]["agent"].startswith("trialsift/")


@pytest.mark.parametrize(
    ("faults", "error", "message"),
    [
        ([403], UnavailableError, "refused this client"),
        ([400], InputError, r"HTTP 400 \(Not now.\)"),
        ([502] * ATTEMPTS, UnavailableError, "HTTP 502"),
        (["cut"] * ATTEMPTS, UnavailableError, "ended before|cut off"),
    ],
)
@pytest.mark.parametrize("as_zip", [False, True])
def test_a_lasting_fault_is_named(double, registry, as_zip, faults, error, message):
    double.studies, double.faults = studies(10), list(faults)
    with pytest.raises(error, match=message):
        downloaded(Download(registry, as_zip=as_zip))
    assert len(double.requests) == len(faults)


@pytest.mark.parametrize(
    "faults", [[None, "last"], [None, None] + ["empty"] * 200], ids=["ends early", "never ends"]
)
def test_a_load_that_falls_short_of_the_total_does_not_go_live(double, registry, load, live, faults):
    load(studies(2))
    double.studies, double.faults = studies(10), list(faults)
    with pytest.raises(RefusedError, match="8 of 10 trials"):
        load(Download(registry))
    assert len(live()) == 2


def test_real_trials_arrive_as_they_do_from_files(shared, double, registry, load):
    records = list(islice(read_records([shared / "trials" / "api-v2.tar.xz"]), 120))
    double.studies, double.page_size = [msgspec.json.decode(record.data) for record in records], 50
    assert load(Download(registry)).trials == 120
    assert load(*map(parse, records), job=jobs.update).unchanged == 120


def test_sync_keeps_to_the_scope_and_follows_trials_that_close(engine, alias, double, registry, load, live):
    double.studies = [study(1), study(2), study(3, status="COMPLETED"), study(4, **DIABETES)]
    load(Download(registry, Scope("lung cancer", ("RECRUITING",))))
    later = {"date": "2025-05-01"}
    double.studies[1:] = [
        study(2, status="TERMINATED", **later),
        study(3, status="COMPLETED", **later),
        study(4, **DIABETES, **later),
        study(5, **later),
    ]
    assert jobs.sync(engine, alias, registry).sent == 2
    assert "RANGE[2025-02-28,MAX]" in double.requests[-2]["filter.advanced"]
    statuses = {nct_id: trial["status"] for nct_id, trial in live().items()}
    assert statuses == {nct(1): "RECRUITING", nct(2): "TERMINATED", nct(5): "RECRUITING"}
    assert jobs.sync(engine, alias, registry).sent == 0
    assert "RANGE[2025-04-30,MAX]" in double.requests[-2]["filter.advanced"]


def test_only_a_whole_sync_moves_the_cursor(engine, alias, double, registry, load, live, options):
    load([study(1), study(2, date="2999-01-01")])
    load([study(3, date="2025-12-01")], job=jobs.update)
    jobs.retag(engine, alias, options=options)
    double.studies, double.faults = studies(8, first=10, date="2025-06-01"), [None] + [500] * ATTEMPTS
    with pytest.raises(UnavailableError):
        jobs.sync(engine, alias, registry)
    assert len(live()) == 3
    assert jobs.sync(engine, alias, registry).trials == 11


def test_sync_needs_a_date_to_start_from(engine, alias, registry, load):
    load([study(1, date="")])
    with pytest.raises(InputError, match="trialsift index registry"):
        jobs.sync(engine, alias, registry)


def test_a_refresh_in_mid_download_starts_it_over(double, registry, load, live):
    refreshed = [study(11), study(1, title="New", date="2025-03-02"), *studies(9, first=2)]
    double.studies, double.faults = studies(10), [None, None, refreshed]
    summary = load(Download(registry))
    assert (summary.trials, summary.read, live()[nct(1)]["title"]) == (11, 12, "New")


def test_a_registry_that_keeps_refreshing_is_blamed_and_the_work_is_kept(double, registry, load):
    double.studies, double.faults = studies(10), [None, studies(10)] * MAX_STARTS
    with pytest.raises(UnavailableError, match="refreshes its data"):
        load(Download(registry))
    assert load(Download(registry)).trials == 10


def test_sync_sees_trials_go_stale(engine, alias, double, registry, load, live):
    old = [*studies(5, date="2022-01-01"), study(6, date="2022-01-01", status="ACTIVE_NOT_RECRUITING")]
    double.studies = [*old, study(7)]
    load(Download(registry))
    double.studies = [*map(gone_stale, [*old, study(8, date="2022-01-01")]), study(7)]
    assert jobs.sync(engine, alias, registry).sent == 5
    statuses = [trial["status"] for _, trial in sorted(live().items())]
    assert statuses == [*["UNKNOWN"] * 5, "ACTIVE_NOT_RECRUITING", "RECRUITING"]
    assert jobs.sync(engine, alias, registry).sent == 0


def test_the_date_of_the_data_is_the_registrys_own(engine, alias, double, registry, load, options):
    double.studies, double.data_timestamp = studies(2), "2025-06-02T09:00:05"
    assert load(Download(registry)).data_date == "2025-06-02"
    double.data_timestamp = "2025-06-03T09:00:05"
    assert jobs.sync(engine, alias, registry).data_date == "2025-06-03"
    assert "RANGE[2025-02-28,MAX]" in double.requests[-2]["filter.advanced"]
    assert jobs.retag(engine, alias, options=options).data_date == "2025-06-03"
    assert load(studies(2)).data_date == "2025-03-01"


def test_cancer_stands_for_all_of_oncology(double, registry):
    names = ["Lung Cancer", "Myelodysplastic Syndromes", "Polycythemia Vera", "Myelofibrosis", "Asthma"]
    double.studies = [study(n, conditionsModule={"conditions": [name]}) for n, name in enumerate(names)]
    assert downloaded(Download(registry, Scope("Cancer"))) == [nct(n) for n in range(4)]
    assert downloaded(Download(registry, Scope("lung cancer"))) == [nct(0)]

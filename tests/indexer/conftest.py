from dataclasses import replace

import pytest
from registry_double import RegistryDouble
from studies import write

from trialsift.commands.job_options import default_options
from trialsift.indexer.engine import retrying
from trialsift.indexer.loading import frame, jobs, lock
from trialsift.indexer.sources.registry import Registry


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(frame, "RECHECK_SECONDS", 0)
    monkeypatch.setattr(lock, "HEARTBEAT_SECONDS", 0.1)
    monkeypatch.setattr(retrying, "PATIENCE_SECONDS", 2)


@pytest.fixture
def options(tmp_path):
    return replace(default_options(), report_folder=tmp_path / "reports")


@pytest.fixture
def load(engine, alias, options, tmp_path):
    """Runs a job on sources, each a path, a download, or a list of studies."""

    def run(*sources, job=jobs.rebuild, engine=engine, **changes):
        named = [
            write(tmp_path / f"source-{number}.json", source) if isinstance(source, list) else source
            for number, source in enumerate(sources)
        ]
        return job(engine, alias, named, replace(options, **changes))

    return run


@pytest.fixture
def live(engine, alias):
    """The documents that a search sees, by id."""

    def read():
        hits = engine.request("POST", f"/{alias}/_search", {"size": 10_000})["hits"]["hits"]
        return {hit["_id"]: hit["_source"] for hit in hits}

    return read


@pytest.fixture
def trial_indexes(engine, alias):
    return lambda: {name for name in engine.request("GET", f"/{alias}-*/_alias") if "." not in name}


@pytest.fixture
def double():
    with RegistryDouble(page_size=4) as double:
        yield double


@pytest.fixture
def registry(double):
    return Registry(double.url, pause_seconds=0.001)

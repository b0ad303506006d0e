import pytest

from trialsift.expander.experiments.store import Store
from trialsift.webui.application import WebSettings, create_app
from trialsift.webui.experiments import live


@pytest.fixture
def store(searcher, monkeypatch):
    """Empty at first, and removed afterwards so that no other test meets an experiment."""
    monkeypatch.setattr(live, "RECHECK_SECONDS", 0)
    monkeypatch.setattr(live, "ENGINE_SECONDS", 30)
    store = Store(searcher)
    yield store
    searcher.engine.send("DELETE", f"/{store.alias}-records")


@pytest.fixture
def lab_app(searcher, store):
    return create_app(searcher, WebSettings())

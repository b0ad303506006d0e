"""Fixtures on a real engine: the one at TRIALSIFT_URL, or else an embedded one in a temporary home."""

import os
import shutil
import signal
import socket
import tempfile
import threading
import time
import uuid
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

from trialsift.cli import SETTING_FLAGS, main
from trialsift.commands.job_options import default_options
from trialsift.embedded import process
from trialsift.embedded.state import State
from trialsift.examples import EXAMPLE_FILES
from trialsift.expander.search import Searcher
from trialsift.indexer.engine.client import Engine
from trialsift.indexer.engine.retrying import patiently
from trialsift.indexer.loading.jobs import rebuild
from trialsift.model.vocabulary.table import Vocabulary
from trialsift.settings import Settings, connect
from trialsift.webui.application import WebSettings, create_app

SHARED = Path(__file__).parents[2] / "shared"

# A shell starts background jobs with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if "engine" in item.fixturenames:
            item.add_marker(pytest.mark.engine)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the folder ../shared, with the real trials and judgments, is missing")
    return SHARED


@pytest.fixture(scope="session")
def vocabulary():
    return Vocabulary.packaged()


@contextmanager
def temporary_home():
    # Not under pytest's own folder, which is private: root's engine would keep its files elsewhere.
    with tempfile.TemporaryDirectory(prefix="trialsift-") as home:
        try:
            yield Path(home)
        finally:
            Settings(home=Path(home)).embedded_engine().stop()


@pytest.fixture
def home():
    with temporary_home() as folder:
        yield folder


@pytest.fixture(scope="session")
def engine():
    settings = Settings.from_environment()
    with (
        nullcontext(settings.url) if settings.url else open_engine() as url,
        closing(connect(replace(settings, url=url))) as engine,
    ):
        yield engine


@contextmanager
def open_engine():
    """The embedded engine without its key, so that a test can hand its address to any program."""
    with temporary_home() as home:
        (folder := home.resolve() / "engine").mkdir()
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        State(port, process.launch(folder, port, 1024, key=None)).save(folder)
        with closing(Engine(f"http://127.0.0.1:{port}")) as engine:
            patiently(lambda: engine.request("GET", "/_cluster/health?wait_for_status=yellow"))
        yield engine.url


@contextmanager
def fresh_alias(engine):
    alias = f"test-{uuid.uuid4().hex[:12]}"
    try:
        yield alias
    finally:
        for index in engine.request("GET", f"/{alias}*/_alias"):
            engine.request("DELETE", f"/{index}")


@pytest.fixture
def alias(engine):
    """A name under which nothing is loaded. Indexes that start with it are deleted afterwards."""
    with fresh_alias(engine) as name:
        yield name


@pytest.fixture(scope="session")
def examples_alias(engine):
    """Holds the example trials. Tests only read it."""
    with fresh_alias(engine) as name:
        rebuild(engine, name, EXAMPLE_FILES, default_options())
        yield name


@pytest.fixture(scope="session")
def searcher(engine, examples_alias):
    return Searcher(engine, examples_alias)


@pytest.fixture
def load_trials(engine, alias):
    """Loads a list of `Trial` under `alias`, and returns a searcher of them."""

    def load(trials):
        rebuild(engine, alias, trials, default_options())
        return Searcher(engine, alias)

    return load


@pytest.fixture(scope="session")
def app(searcher):
    return create_app(searcher, WebSettings())


@pytest.fixture
def client(app):
    return app.test_client()


@pytest.fixture(scope="session")
def serve():
    """Serves a WSGI application on a free loopback port, and returns its address."""
    servers = []

    def start(application, ssl_context=None):
        server = make_server("127.0.0.1", 0, application, threaded=True, ssl_context=ssl_context)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.append(server)
        return f"{'https' if ssl_context else 'http'}://127.0.0.1:{server.port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def live_server(serve, app):
    return serve(app)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture
def cli(engine, request):
    """`cli("search", "asthma")` gives click's result: `exit_code`, `stdout` and `stderr`.

    It works on the test's `alias` if the test has one, and else on the example trials.
    """
    index = request.getfixturevalue("alias" if "alias" in request.fixturenames else "examples_alias")
    environment = {variable: None for variable, _ in SETTING_FLAGS.values()}
    environment |= {"TRIALSIFT_URL": engine.url, "TRIALSIFT_INDEX": index}

    def run(*arguments, env=None, input=None):
        words = [str(argument) for argument in arguments]
        return CliRunner().invoke(main, words, input, environment | (env or {}), catch_exceptions=False)

    return run


@pytest.fixture
def stemming():
    if Settings.from_environment().analyzer != "english":
        pytest.skip("this engine runs without the stemming analyzer")


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)

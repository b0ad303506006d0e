import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import click

from trialsift.commands.experiment_options import checked_store
from trialsift.examples import EXAMPLE_FILES
from trialsift.expander.search import Searcher
from trialsift.indexer.engine.client import Engine
from trialsift.indexer.generations.aliases import Indexes
from trialsift.indexer.generations.generation import OutdatedError, find_searchable
from trialsift.server import address_options, reserve, serve
from trialsift.settings import Settings, connect

_TIDY_SECONDS = 3


@click.command("up")
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@address_options
def command(sources: tuple[str, ...], host: str, port: int) -> None:
    """Start the engine, load SOURCE, and serve the page.

    SOURCE is a file, a folder, an archive, or `registry`. Without one, it serves what was loaded
    before, upgraded if need be, or else a few invented trials.

    \b
    Example:
      trialsift up ctg-studies.json.zip --port 8080
    """
    settings = Settings.from_environment()
    with reserve(host, port) as listener, _running_engine(settings) as engine:
        if sources:
            _run("index", "--", *sources)
        elif Indexes(engine, settings.index).live is None:
            click.echo("Nothing is loaded, so these are invented example trials.", err=True)
            _run("index", "--", *map(str, EXAMPLE_FILES))
        else:
            _upgrade(engine, settings.index)
        checked_store(Searcher(engine, settings.index))
        serve(settings, listener)


@contextmanager
def _running_engine(settings: Settings) -> Iterator[Engine]:
    """Stops the embedded engine afterwards, if it was started here and nobody else is using it."""
    embedded = None if settings.url else settings.embedded_engine()
    own_pid = os.getpid()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with closing(embedded.connect("reader") if embedded else connect(settings)) as engine:
            yield engine
    finally:
        # The server's forked workers leave through here too.
        if embedded and embedded.started_here and os.getpid() == own_pid:
            stopped = embedded.stop(unless=("job", "reader"))
            still_running = "The engine is in use, so it keeps running until `trialsift down`."
            click.echo("Stopped the embedded engine." if stopped else still_running, err=True)


def _upgrade(engine: Engine, alias: str) -> None:
    try:
        find_searchable(engine, alias)
    except OutdatedError:
        click.echo("Another release loaded the trials, so they are being tagged again.", err=True)
        _run("retag", "--progress")


def _run(*job: str) -> None:
    # In a process of its own, so that the server does not keep the load's memory.
    with subprocess.Popen([sys.executable, "-P", "-m", "trialsift", *job]) as load:
        try:
            load.wait()
        except KeyboardInterrupt:
            # Ctrl-C has reached the load as well; a signal sent to this process alone has not.
            with suppress(subprocess.TimeoutExpired):
                load.wait(_TIDY_SECONDS)
            load.terminate()
            load.wait()
            raise
    if load.returncode:
        raise SystemExit(load.returncode)

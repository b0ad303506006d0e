from contextlib import closing

import click

from trialsift.indexer.generations.generation import find_searchable
from trialsift.model.errors import TrialsiftError, UnavailableError
from trialsift.server import address_options, reserve, serve
from trialsift.settings import Settings, connect


@click.command("serve")
@address_options
def command(host: str, port: int) -> None:
    """Serve the page and the APIs from an engine that is running.

    Unlike `up`, it starts nothing and loads nothing, so it needs no right to write trials.

    \b
    Example:
      trialsift serve --url http://localhost:9200 --port 8080
    """
    settings = Settings.from_environment()
    if not settings.url and not settings.embedded_engine().is_running():
        raise UnavailableError("No engine is running; set TRIALSIFT_URL, or use `trialsift up` instead.")
    with reserve(host, port) as listener, closing(connect(settings, "reader")) as engine:
        # Wrong addresses and credentials fail here. An index that is still to be loaded does not.
        engine.request("GET", f"/{settings.index}/_count", params={"ignore_unavailable": "true"})
        try:
            find_searchable(engine, settings.index)
        except TrialsiftError as error:
            click.echo(f"Warning: searches will fail for now. {error}", err=True)
        serve(settings, listener)

"""Options that several of these commands take, and the store that they open."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import click
import msgspec

from trialsift.commands.querying import open_searcher
from trialsift.expander.experiments.live import still_running
from trialsift.expander.experiments.store import Store
from trialsift.expander.experiments.variants import published
from trialsift.expander.search import Searcher
from trialsift.model.errors import InputError, TrialsiftError

FILE = click.Path(dir_okay=False, path_type=Path)

variants_option = click.option("--variants", type=FILE, help="A TOML file that defines more arms.")
status_option = click.option(
    "--status", default="any", show_default=True, help="open, any, or the registry's codes with commas."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")


def check_output(output: Path, inputs: Iterable[Path | None]) -> None:
    """Files are compared, not their names, which a link or another spelling would get round."""
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"The output cannot go to {output}, which is also an input; name another file.")
    if not output.parent.is_dir():
        raise InputError(f"The output cannot go to {output}; name a file in a folder that exists.")


def open_store() -> Store:
    return Store(open_searcher())


def checked_store(searcher: Searcher) -> Store:
    """The store, once an experiment or a variant that can no longer be served has been stopped or named."""
    store = Store(searcher)
    # Past results can be read while the trials cannot be searched.
    with suppress(TrialsiftError):
        generation = searcher.generation()
        still_running(store, generation)
        for reason in published(store, generation)[1].values():
            click.echo(reason, err=True)
    return store


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)))

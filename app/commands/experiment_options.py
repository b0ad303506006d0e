"""Options that several of these commands take, and the store that they open."""

from pathlib import Path

import click
import msgspec

from trialsift.commands.querying import open_searcher
from trialsift.expander.experiments.store import Store

FILE = click.Path(dir_okay=False, path_type=Path)

variants_option = click.option("--variants", type=FILE, help="A TOML file that defines more arms.")
status_option = click.option(
    "--status", default="any", show_default=True, help="open, any, or the registry's codes with commas."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")


def open_store() -> Store:
    return Store(open_searcher())


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)))

"""What the commands that take a query share."""

import sys
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import Any

import click

from trialsift.expander.expansion.arms import ARMS, DEFAULT_ARM
from trialsift.expander.filters.places import find_place
from trialsift.expander.filters.structured import Filters, parse_codes, parse_ids, parse_status
from trialsift.expander.request import DEFAULT_SIZE
from trialsift.expander.search import Searcher
from trialsift.model.query import MAX_QUERY_CHARACTERS
from trialsift.settings import Settings, connect


def _read_query(_: click.Context, __: click.Parameter, words: tuple[str, ...]) -> str:
    # Standard input keeps a note out of the shell's history. Past the limit, the rest is not read.
    if words == ("-",):
        return sys.stdin.buffer.read(4 * MAX_QUERY_CHARACTERS + 1).decode(errors="replace")
    return click.format_filename(" ".join(words))  # replaces bytes that are not text


query_argument = click.argument("query", nargs=-1, required=True, metavar="QUERY", callback=_read_query)
json_option = click.option("--json", "as_json", is_flag=True, help="Print what the API would reply.")
arm_option = click.option(
    "--arm",
    type=click.Choice(list(ARMS)),
    default=DEFAULT_ARM.name,
    show_default=True,
    callback=lambda _, __, name: ARMS[name],
    help="How far to expand the query.",
)
size_option = click.option("--size", default=DEFAULT_SIZE, show_default=True, help="How many trials to list.")


def filter_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that filter trials, and passes them to the command as `filters`."""

    @click.option("--status", multiple=True, help="open (the default), any, or the registry's codes.")
    @click.option("--phase", multiple=True, help="Such as PHASE2,PHASE3.")
    @click.option("--country", multiple=True, help="A country with a site, spelt as in the registry.")
    @click.option("--near", metavar="PLACE", help="A town, or lat,lon, to measure distances from.")
    @click.option("--within", type=float, metavar="KM", help="Only trials with an open site this near.")
    @click.option("--facility", multiple=True, help="Only trials open at this hospital: NAME, or NAME, TOWN.")
    @click.option("--ids", multiple=True, help="Only these trials, with commas or spaces between their ids.")
    @click.option(
        "--since", type=click.DateTime(["%Y-%m-%d"]), help="Only trials new or reopened since then."
    )
    @wraps(command)
    def with_filters(
        status: tuple[str, ...],
        phase: tuple[str, ...],
        country: tuple[str, ...],
        near: str | None,
        within: float | None,
        facility: tuple[str, ...],
        ids: tuple[str, ...],
        since: datetime | None,
        **others: Any,
    ) -> None:
        place = find_place(near) if near else None
        filters = Filters(
            parse_status(status),
            parse_codes(phase),
            countries=country,
            near=place,
            within_km=within,
            facility=facility,
            ids=parse_ids(ids),
            since=since.date() if since else None,
        )
        command(filters=filters, **others)

    return with_filters


def open_searcher() -> Searcher:
    settings = Settings.from_environment()
    return Searcher(connect(settings, "reader"), settings.index, settings.home_hospital)


def show(line: str, **style: Any) -> None:
    """Print a line of the registry's text, in which a control character must not steer the terminal."""
    click.secho("".join(character if character.isprintable() else " " for character in line), **style)

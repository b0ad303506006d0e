"""What the commands that take a query share."""

import sys
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import Any

import click

from trialsift.expander.expansion.arms import ARMS, DEFAULT_ARM
from trialsift.expander.expansion.intake import Intake, load_file
from trialsift.expander.filters.places import find_place
from trialsift.expander.filters.structured import Filters, parse_codes, parse_ids, parse_status
from trialsift.expander.request import DEFAULT_SIZE
from trialsift.expander.search import Searcher
from trialsift.model.decoding import decode
from trialsift.model.patient import Patient
from trialsift.model.patient_json import parse_patient
from trialsift.model.reports.limits import MAX_BYTES
from trialsift.settings import Settings, connect


def _read_query(_: click.Context, __: click.Parameter, words: tuple[str, ...]) -> str:
    # Standard input keeps a note out of the shell's history. Past the limit, the rest is not read.
    if words == ("-",):
        return sys.stdin.buffer.read(MAX_BYTES + 1).decode(errors="replace")
    return click.format_filename(" ".join(words))  # replaces bytes that are not text


def _read_patient(_: click.Context, __: click.Parameter, given: str | None) -> Patient | None:
    if given is None:
        return None
    return parse_patient(given if given.lstrip().startswith("{") else decode(load_file(given)[1], given))


def patient_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the ways to describe a patient, and passes them to the command as `intake`."""

    @click.argument("query", nargs=-1, callback=_read_query)
    @click.option(
        "--file", "paths", multiple=True, metavar="FILE", help="A report or a note; may be repeated."
    )
    @click.option(
        "--patient", metavar="JSON", callback=_read_patient, help="Confirmed facts: JSON, or a file of it."
    )
    @wraps(command)
    def with_intake(query: str, paths: tuple[str, ...], patient: Patient | None, **others: Any) -> None:
        if not (query.strip() or paths or patient):
            raise click.UsageError("The query is empty; give QUERY, --file or --patient.")
        command(intake=Intake(query, [load_file(path) for path in paths], patient), **others)

    return with_intake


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


def show_warnings(patient: Patient) -> None:
    for warning in patient.warnings:
        show(f"Warning: {warning}", fg="yellow")


def show(line: str, **style: Any) -> None:
    """Print a line of the registry's text, in which a control character must not steer the terminal."""
    click.secho("".join(character if character.isprintable() else " " for character in line), **style)

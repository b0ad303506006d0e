"""`trialsift board`."""

import os
import sys
from pathlib import Path

import click

from trialsift.commands.querying import filter_options, json_option, open_searcher
from trialsift.expander.board.lists import read_list
from trialsift.expander.board.packet import DEFAULT_TRIALS, make_packet
from trialsift.expander.filters.structured import Filters
from trialsift.expander.results.wording import count
from trialsift.model.errors import IncompleteError, InputError
from trialsift.webui.board.files import WRITERS


@click.command("board")
@click.argument("patients", metavar="LIST", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write here, not to standard output.",
)
@click.option(
    "--format", "form", type=click.Choice(list(WRITERS)), help="By default the output's suffix, or html."
)
@filter_options
@click.option("--size", default=DEFAULT_TRIALS, show_default=True, help="How many trials for each patient.")
@click.option("--strict", is_flag=True, help="Exit with 7, after writing, if any patient was not read.")
@json_option
def command(
    patients: Path,
    output: Path | None,
    form: str | None,
    filters: Filters,
    size: int,
    strict: bool,
    as_json: bool,
) -> None:
    """Write one packet for many patients: their facts, best trials, deciding criteria and contacts.

    LIST is a CSV file (a label, then columns that describe the patient), or a folder with a file or a
    folder for each patient.

    \b
    Example:
      trialsift board patients.csv --near Seattle --output board.html
    """
    suffix = output.suffix.lower().lstrip(".") if output else ""
    form = "json" if as_json else form or (suffix if suffix in WRITERS else "html")
    if output is None and form == "html" and sys.stdout.isatty():
        raise click.UsageError("The packet is a page for a browser; name its file with --output.")
    if output and output.resolve().is_relative_to(patients.resolve()):
        raise InputError("The packet would overwrite the list or be read as a patient; write it elsewhere.")
    packet = make_packet(open_searcher(), read_list(patients), filters, size)

    unread = [patient for patient in packet.patients if patient.error]
    for line in (*packet.notes, *(f"{patient.label!r} was not read. {patient.error}" for patient in unread)):
        click.echo(line, err=True)
    if len(unread) == len(packet.patients):
        raise InputError("No patient could be read; mend the list as the lines above say.")
    content = WRITERS[form](packet)
    if output is None:
        click.echo(content, nl=form == "json")
    else:
        with open(output, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(content)
        share = f"{len(packet.patients) - len(unread)} of " if unread else ""
        click.echo(f"Wrote {output} for {share}{count(len(packet.patients), 'patient')}.", err=True)
    if strict and unread:
        raise IncompleteError(
            f"The packet lacks {count(len(unread), 'patient')}; mend the list as the lines above say."
        )

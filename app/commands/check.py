"""`trialsift check`."""

from typing import BinaryIO

import click
import msgspec

from trialsift.commands.querying import json_option, patient_options, show, show_warnings
from trialsift.expander.expansion.intake import Intake, protocol_text
from trialsift.expander.results import wording
from trialsift.expander.results.checklists import ProtocolCheck, check_protocol
from trialsift.expander.results.facts import fact_groups
from trialsift.indexer.generations.generation import packaged_vocabulary
from trialsift.model.eligibility.checklist import Item
from trialsift.model.query import Edits
from trialsift.model.reports.limits import MAX_BYTES

_COLOURS = {"fails": "red", "passes": "green", "unknown": None}


@click.command("check")
@click.argument("criteria", type=click.File("rb"))
@patient_options
@json_option
def command(criteria: BinaryIO, intake: Intake, as_json: bool) -> None:
    """Set a patient against any protocol's criteria. It needs no engine and no loaded trials.

    CRITERIA is a text file or a PDF, or - for standard input.

    \b
    Example:
      trialsift check protocol.txt "58F NSCLC EGFR L858R, progressed on Tagrisso, ECOG 1"
    """
    vocabulary = packaged_vocabulary()
    text, patient = intake.gathered(vocabulary)
    protocol = protocol_text(criteria.read(MAX_BYTES + 1))
    checked = check_protocol(protocol, text, Edits(patient=patient), vocabulary)
    if as_json:
        click.echo(msgspec.json.encode(checked))
    else:
        _show_check(checked)


def _show_check(checked: ProtocolCheck) -> None:
    for group, labels in fact_groups(checked.patient).items():
        show(f"{group}: {'; '.join(labels)}", dim=True)
    show_warnings(checked.patient)
    side = ""
    for item in checked.items:
        if item.side != side:
            side = item.side
            click.echo()
            show(side.capitalize(), bold=True)
        _show_item(item)
    click.echo()
    for at, tally in enumerate(checked.cohorts):
        show(wording.tally(tally, is_best=at == 0), bold=at == 0)
    show("Unknown means not checked. The study team decides eligibility.", dim=True)


def _show_item(item: Item) -> None:
    indent = "  " * item.depth
    if item.kind in ("heading", "detail"):
        show(f"{'':9}{indent}{item.text}", dim=item.kind == "detail")
        return
    cohorts = f" [{', '.join(item.cohorts)}]" if item.cohorts else ""
    show(f"{item.verdict:9}{indent}{item.text}{cohorts}", fg=_COLOURS[item.verdict])
    if item.id:
        show(f"{'':9}{indent}  {wording.reason(item.reason, item.fact)}", dim=True)

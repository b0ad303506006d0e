"""`trialsift expand`."""

import click
import msgspec

from trialsift.commands.querying import (
    arm_option,
    json_option,
    open_searcher,
    patient_options,
    show,
    show_warnings,
)
from trialsift.expander.expansion.arms import Arm, Expansion
from trialsift.expander.expansion.intake import Intake
from trialsift.expander.results.chips import ADDITION_GROUPS, plain_words, understood_chips
from trialsift.expander.results.reports import report_expansion
from trialsift.model.query import Edits


@click.command("expand")
@patient_options
@arm_option
@json_option
def command(intake: Intake, arm: Arm, as_json: bool) -> None:
    """Show what a query is read as, and each addition with its weight and its source.

    \b
    Example:
      trialsift expand "NSCLC EGFR L858R"
    """
    searcher = open_searcher().pinned()
    query, patient = intake.gathered(searcher.generation().vocabulary)
    expansion = searcher.expand(query, arm, Edits(patient=patient))
    if as_json:
        click.echo(msgspec.json.encode(report_expansion(expansion)))
    else:
        _show_understood(expansion)
        _show_added(expansion)


def _show_understood(expansion: Expansion) -> None:
    query = expansion.query
    for group, chips in understood_chips(query).items():
        show(group, bold=True)
        for chip in chips:
            readings = "".join(f"; or {reading.name}" for reading in chip.alternatives)
            show(f"  {chip.label}" + (f"  ({chip.detail}{readings})" if chip.detail else ""))
    if words := " ".join(plain_words(expansion)):
        show("Words", bold=True)
        show(f"  {words}")
    show_warnings(query.patient)
    for suggestion in query.suggestions:
        show(f"For “{query.text[suggestion.start : suggestion.end]}”, did you mean {suggestion.replacement}?")


def _show_added(expansion: Expansion) -> None:
    for kind, group in ADDITION_GROUPS.items():
        if additions := expansion.added(kind):
            show(group, bold=True)
        for addition in additions:
            names = f": {'; '.join(addition.names)}" if addition.names else ""
            show(f"  {addition.weight:5.2f}  {addition.name}{names}  ({addition.source})")

"""`trialsift search`."""

from typing import get_args

import click
import msgspec

from trialsift.commands.querying import (
    arm_option,
    filter_options,
    json_option,
    open_searcher,
    patient_options,
    show,
    show_warnings,
    size_option,
)
from trialsift.expander.expansion.arms import Arm
from trialsift.expander.expansion.intake import Intake
from trialsift.expander.filters.structured import Filters
from trialsift.expander.request import SearchRequest, Sort
from trialsift.expander.results import wording
from trialsift.expander.results.chips import understood_chips
from trialsift.expander.results.hits import Hit, Results
from trialsift.expander.results.reports import report_search
from trialsift.model.query import Edits

_INDENT = "     "


@click.command("search")
@patient_options
@arm_option
@filter_options
@click.option("--human-pm", is_flag=True, help="Only trials flagged Human PM.")
@click.option("--sort", type=click.Choice(get_args(Sort)), default="fit", show_default=True)
@size_option
@json_option
def command(
    intake: Intake, arm: Arm, filters: Filters, human_pm: bool, sort: Sort, size: int, as_json: bool
) -> None:
    """Find trials for a query, a patient's files, or a note on standard input if QUERY is -.

    \b
    Example:
      trialsift search "58F NSCLC EGFR L858R, progressed on Tagrisso" --near Seattle
    """
    filters = msgspec.structs.replace(filters, human_pm=human_pm)
    searcher = open_searcher().pinned()
    query, patient = intake.gathered(searcher.generation().vocabulary)
    request = SearchRequest(query, arm, Edits(patient=patient), filters, size, sort=sort, facets=True)
    results = searcher.search(request)
    if as_json:
        click.echo(msgspec.json.encode(report_search(results, filters.near)))
        return
    for group, chips in understood_chips(results.expansion.query).items():
        show(f"{group}: {'; '.join(chip.label for chip in chips)}", dim=True)
    show_warnings(results.expansion.query.patient)
    for rank, hit in enumerate(results.hits, 1):
        _show_hit(rank, hit)
    click.echo()
    for question in results.questions or ():
        show(f"Ask next: {question.label} (decides {question.decides} of these {question.among})")
    _show_totals(results)
    info = searcher.generation().info
    show(wording.credit(info.examples, info.data_date), dim=True)


def _show_hit(rank: int, hit: Hit) -> None:
    click.echo()
    show(f"{rank:>3}. {hit.nct_id}  {hit.title}", bold=True)
    facts = [
        wording.label(hit.status),
        wording.phases(hit.phases),
        f"updated {wording.day(hit.last_update)}" if hit.last_update else "",
        f"{wording.city(hit.site)}, {wording.distance(hit.site.distance_km or 0)}" if hit.site else "",
        "open at your hospital" if hit.open_at_home else "",
        "Human PM" if hit.human_pm.flag else "",
        "found by expansion" if hit.only_by_expansion else "",
    ]
    show(_INDENT + " · ".join(filter(None, facts)))
    if hit.evidence and hit.evidence.place != "title":
        show(f"{_INDENT}{hit.evidence.place.capitalize()}: {hit.evidence.text}", dim=True)
    show(_INDENT + wording.tally(hit.checklist))
    for conflict in hit.conflicts:
        show(
            f"{_INDENT}Conflict: {wording.reason(conflict.reason, conflict.fact)}: {conflict.sentence}",
            fg="red",
        )


def _show_totals(results: Results) -> None:
    show(f"{len(results.hits)} of {wording.count(results.total, 'trial')}.")
    if results.facets and results.facets.unplaced:
        known, unplaced = results.facets.in_reach, results.facets.unplaced
        show(f"{known:,} known to be in reach; {unplaced:,} with no coordinates may be.")
    if results.hidden and results.hidden.total:
        causes = ", ".join(f"{name} {number:,}" for name, number in results.hidden.by_filter.items())
        remedy = " Add --status any for closed trials." if "status" in results.hidden.by_filter else ""
        show(f"Filters hide {results.hidden.total:,} more{f' ({causes})' if causes else ''}.{remedy}")

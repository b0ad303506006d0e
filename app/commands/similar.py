"""`trialsift similar`."""

import click
import msgspec

from trialsift.commands.querying import filter_options, json_option, open_searcher, show, size_option
from trialsift.expander.filters.structured import Filters
from trialsift.expander.results import wording
from trialsift.expander.similar.find import similar_trials


@click.command("similar")
@click.argument("nct_id", type=click.format_filename)
@filter_options
@size_option
@json_option
def command(nct_id: str, filters: Filters, size: int, as_json: bool) -> None:
    """Find trials like NCT_ID, and show the terms that each shares with it.

    \b
    Example:
      trialsift similar EXAMPLE-001 --status any
    """
    hits = similar_trials(open_searcher(), nct_id, filters, size)
    if as_json:
        click.echo(msgspec.json.encode({"hits": hits}))
        return
    for rank, hit in enumerate(hits, 1):
        show(f"{rank:>3}. {hit.nct_id}  {hit.title}", bold=True)
        show("     " + ", ".join(filter(None, [wording.label(hit.status), wording.phases(hit.phases)])))
        names = [f"{term.name} (recommended)" if term.recommended else term.name for term in hit.shared]
        show(f"     Shares {'; '.join(names) or 'only words'}", dim=True)
    if size and not hits:
        show("No similar trial passes the filters; try --status any.")

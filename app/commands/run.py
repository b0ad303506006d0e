"""`trialsift run`."""

from pathlib import Path

import click

from trialsift.commands.experiment_options import FILE, status_option, variants_option
from trialsift.commands.querying import open_searcher
from trialsift.expander.expansion.arms import DEFAULT_ARM
from trialsift.expander.experiments.measures import DEPTH
from trialsift.expander.experiments.runs import run_file
from trialsift.expander.experiments.topics import read_topics
from trialsift.expander.experiments.variants import choose, read_variants
from trialsift.expander.filters.structured import Filters, parse_status


@click.command("run")
@click.argument("topics", type=FILE)
@click.option(
    "--arm", default=DEFAULT_ARM.name, show_default=True, help="raw, synonyms, expanded or a variant."
)
@variants_option
@status_option
@click.option(
    "--size", type=click.IntRange(1, DEPTH), default=DEPTH, show_default=True, help="Trials a topic."
)
def command(topics: Path, arm: str, variants: Path | None, status: str, size: int) -> None:
    """Write a TREC run file on standard output.

    TOPICS is a TREC Precision Medicine or Clinical Trials topic file, lines of id, tab and query, or
    one query on each line.

    \b
    Example:
      trialsift run examples/lab/topics.tsv --arm expanded
    """
    queries = read_topics(topics)
    [variant] = choose([arm], read_variants(variants))
    filters = Filters(status=parse_status([status]))
    click.echo(run_file(variant.searcher(open_searcher()), queries, variant.arm, filters, size), nl=False)

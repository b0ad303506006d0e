"""`trialsift compare`."""

from pathlib import Path

import click

from trialsift.commands.experiment_options import (
    FILE,
    check_output,
    json_option,
    print_json,
    status_option,
    variants_option,
)
from trialsift.commands.experiment_tables import print_comparison
from trialsift.commands.querying import open_searcher
from trialsift.expander.expansion.arms import DEFAULT_ARM
from trialsift.expander.experiments.compare import compare
from trialsift.expander.experiments.listings import SHOWN
from trialsift.expander.experiments.topics import read_qrels, read_topics
from trialsift.expander.experiments.variants import choose, read_variants
from trialsift.expander.filters.structured import Filters, parse_status
from trialsift.model.errors import InputError, TrialsiftError
from trialsift.webui.experiments.report import render_report


class WorseError(TrialsiftError):
    exit_code = 9


@click.command("compare")
@click.argument("topics", type=FILE)
@click.option("--qrels", type=FILE, help="Judgments, as lines of `topic 0 trial grade`.")
@click.option("--arms", help="With commas, the baseline first.  [default: raw,expanded]")
@variants_option
@status_option
@click.option(
    "--metric", help="What the verdict rests on, such as P@5 or 'judged nDCG@10'.  [default: nDCG@SIZE]"
)
@click.option(
    "--size", type=click.IntRange(1, 100), default=SHOWN, show_default=True, help="Results to compare."
)
@json_option
@click.option("--html", type=FILE, help="Also write a self-contained report to this file.")
@click.option("--fail-if-worse", is_flag=True, help=f"Exit with {WorseError.exit_code} if an arm is worse.")
def command(
    topics: Path,
    qrels: Path | None,
    arms: str | None,
    variants: Path | None,
    status: str,
    metric: str | None,
    size: int,
    as_json: bool,
    html: Path | None,
    fail_if_worse: bool,
) -> None:
    """Compare arms on the queries in TOPICS, each against the first.

    With --variants and no --arms, every variant is set against `expanded`.

    \b
    Example:
      trialsift compare examples/lab/topics.tsv --arms raw,expanded
    """
    if (fail_if_worse or metric) and not qrels:
        raise InputError("Only judgments can show that an arm is worse, or give a metric; add --qrels.")
    if html:
        check_output(html, [topics, qrels, variants])
    defined = read_variants(variants)
    default = [DEFAULT_ARM.name, *defined] if variants else ["raw", DEFAULT_ARM.name]
    chosen = choose(arms.split(",") if arms else default, defined)
    queries, judgments = read_topics(topics), read_qrels(qrels) if qrels else None
    filters = Filters(status=parse_status([status]))

    comparison = compare(
        open_searcher(), queries, chosen, judgments, metric=metric, size=size, filters=filters
    )
    if html:
        html.write_text(render_report(comparison), encoding="utf-8")
    (print_json if as_json else print_comparison)(comparison)
    if fail_if_worse and (worse := comparison.worse_arms()):
        raise WorseError(
            f"Worse than {chosen[0].arm.name}: {', '.join(worse)}; see the queries that changed most."
        )

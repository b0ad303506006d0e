"""Comparisons and experiments as tables in a terminal."""

from collections.abc import Iterable, Sequence
from textwrap import shorten

import click
from rich import box
from rich.console import Console
from rich.table import Table

from trialsift.expander.experiments.clicks import ClickReport
from trialsift.expander.experiments.outcome import Comparison, Contrast
from trialsift.expander.experiments.statistics import format_p

_MOST_CHANGED = 5
_WIDTH = 200


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, name in enumerate(header):
        table.add_column(name, justify="left" if position in left else "right")
    for row in rows:
        table.add_row(*("".join(filter(str.isprintable, str(cell))) for cell in row))
    # A narrow console would cut figures short.
    Console(markup=False, emoji=False, highlight=False, width=_WIDTH).print(table)
    click.echo()


def print_comparison(comparison: Comparison) -> None:
    print_table(
        ["arm", "queries", "empty", "median ms", "95th percentile ms"],
        (
            [arm.name, comparison.queries, arm.empty, f"{arm.median_ms:.0f}", f"{arm.p95_ms:.0f}"]
            for arm in comparison.arms
        ),
    )
    baseline, *others = comparison.arms
    for arm, contrast in zip(others, comparison.contrasts, strict=True):
        click.secho(f"{contrast.arm} against {contrast.baseline}", bold=True)
        click.echo(
            f"The first {comparison.size} overlap by {contrast.overlap:.0%}, "
            f"and a trial moves {contrast.rank_change:.1f} places on average.\n"
        )
        if contrast.differences:
            _print_metrics(contrast, baseline.scores, arm.scores)
        _print_most_changed(contrast, comparison.metric)
    for note in comparison.notes():
        click.echo(note)
    for contrast in comparison.contrasts:
        if contrast.verdict:
            click.secho(contrast.verdict.sentence, bold=True)


def _print_metrics(contrast: Contrast, before: dict[str, float], after: dict[str, float]) -> None:
    print_table(
        ["metric", contrast.baseline, contrast.arm, "difference (95% interval)", "p", "win/tie/loss"],
        (
            [
                metric,
                f"{before[metric]:.3f}",
                f"{after[metric]:.3f}",
                difference.mean.describe(),
                format_p(difference.p_value),
                f"{difference.wins}/{difference.ties}/{difference.losses}",
            ]
            for metric, difference in contrast.differences.items()
        ),
    )


def _print_most_changed(contrast: Contrast, metric: str | None) -> None:
    changed = [each for each in contrast.queries if each.gain or each.lists.rank_change][:_MOST_CHANGED]
    if changed:
        print_table(
            ["topic", "queries that changed most", "overlap", "rank change", *filter(None, [metric])],
            (
                [
                    each.topic,
                    shorten(each.query, 40, placeholder=" ..."),
                    f"{each.lists.overlap:.0%}",
                    f"{each.lists.rank_change:.1f}",
                    *([f"{each.gain:+.3f}"] if each.scores else []),
                ]
                for each in changed
            ),
            left=(0, 1),
        )


def print_clicks(report: ClickReport) -> None:
    experiment = report.experiment
    until = f"to {experiment.stopped:%Y-%m-%d %H:%M} UTC" if experiment.stopped else "UTC, still running"
    click.echo(f"{experiment.name}: {experiment.method}, from {experiment.started:%Y-%m-%d %H:%M} {until}\n")
    print_table(
        ["arm", "visitors", "left", "searches", "clicks", "clicks per search (95% interval)"],
        (
            [
                arm.name,
                arm.visitors,
                arm.left,
                arm.searches,
                arm.clicks,
                arm.clicks_per_search.describe(".3f"),
            ]
            for arm in report.arms
        ),
    )
    if any(arm.searches for arm in report.arms):
        drawn = "visitors" if experiment.method == "split" else "first picks"
        click.echo(
            f"{report.arms[1].name} drew {report.share:.1%} of the {drawn} "
            f"(p for an even split: {format_p(report.even_p_value)})."
        )
    for note in report.notes:
        click.echo(note)
    if not experiment.stopped:
        click.echo("Decide on the end in advance: stopping at the first clear verdict breeds false alarms.")
    click.secho(report.verdict.sentence, bold=True)

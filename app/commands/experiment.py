"""`trialsift experiment`. The web server has no way to change one: it takes access to the engine."""

from pathlib import Path
from typing import get_args

import click

from trialsift.commands.experiment_options import (
    FILE,
    checked_store,
    json_option,
    print_json,
    variants_option,
)
from trialsift.commands.experiment_tables import print_clicks, print_table
from trialsift.commands.querying import open_searcher
from trialsift.expander.experiments import live
from trialsift.expander.experiments.clicks import click_report
from trialsift.expander.experiments.live import Click, Departure, Experiment, Impression, Method
from trialsift.expander.experiments.store import Store
from trialsift.expander.experiments.variants import (
    Published,
    checked_name,
    choose,
    read_variants,
    servable,
)
from trialsift.model.errors import InputError


@click.group("experiment")
def command() -> None:
    """Try two arms on the page's visitors, and count their clicks.

    \b
    Example:
      trialsift experiment list
    """


@command.command()
@click.argument("name")
@click.option("--arms", default="raw,expanded", show_default=True, help="The baseline and the arm to try.")
@variants_option
@click.option(
    "--method",
    type=click.Choice(get_args(Method)),
    default="interleave",
    show_default=True,
    help="Keep each visitor on one arm, or mix both arms in every list.",
)
@click.option(
    "--keep-queries", is_flag=True, help="Store the text of queries, which can hold patient details."
)
@click.option("--keep-addresses", is_flag=True, help="Store visitors' network addresses.")
def start(
    name: str, arms: str, variants: Path | None, method: Method, keep_queries: bool, keep_addresses: bool
) -> None:
    """Start the experiment NAME. Running servers take it up within seconds.

    \b
    Example:
      trialsift experiment start spring --arms raw,expanded --method split
    """
    chosen = choose(arms.split(","), read_variants(variants))
    if len(chosen) != 2:
        raise InputError("An experiment takes two arms; name them as in `raw,expanded`.")
    searcher = open_searcher()
    baseline, arm = servable(chosen, searcher.generation())
    live.start(
        checked_store(searcher),
        Experiment(
            checked_name(name),
            method,
            (baseline, arm),
            started=live.now(),
            keep_queries=keep_queries,
            keep_addresses=keep_addresses,
        ),
    )
    click.echo(f"Started {name}: {arm.name} against {baseline.name}.")


@command.command()
def stop() -> None:
    """Stop the running experiment. Its clicks are kept.

    \b
    Example:
      trialsift experiment stop
    """
    name = live.stop(Store(open_searcher())).name
    click.echo(f"Stopped {name}; see `trialsift experiment report {name}`.")


@command.command()
@click.argument("name", required=False)
@json_option
def report(name: str | None, as_json: bool) -> None:
    """Show the clicks of the experiment NAME, or of the latest.

    \b
    Example:
      trialsift experiment report
    """
    store = checked_store(open_searcher())
    experiment = live.experiment_named(store, name)
    name = experiment.name
    found = click_report(
        experiment, store.scan(Impression, name), store.scan(Click, name), store.scan(Departure, name)
    )
    (print_json if as_json else print_clicks)(found)


@command.command("list")
def list_() -> None:
    """List the experiments.

    \b
    Example:
      trialsift experiment list
    """
    experiments = live.all_experiments(checked_store(open_searcher()))
    print_table(
        ["experiment", "method", "arms", "started", "stopped"],
        (
            [
                each.name,
                each.method,
                ", ".join(arm.name for arm in each.arms),
                each.started.date(),
                each.stopped.date() if each.stopped else "running",
            ]
            for each in experiments
        ),
        left=range(5),
    )
    for each in experiments:
        if each.fault:
            click.echo(f"{each.name} was stopped automatically. {each.fault}")


@command.command()
@click.argument("variants", type=FILE)
def publish(variants: Path) -> None:
    """Offer the arms in VARIANTS on the side-by-side page, in place of those published before.

    \b
    Example:
      trialsift experiment publish examples/lab/variants.toml
    """
    defined = read_variants(variants)
    searcher = open_searcher()
    arms = servable(defined.values(), searcher.generation())
    store = Store(searcher)
    store.create()
    store.put(Published(arms))
    click.echo(f"The page /lab/ now offers these variants: {', '.join(defined) or 'none'}.")

import click

from trialsift.commands.job_options import json_option, recommender_option, run_job
from trialsift.indexer.generations.generation import packaged_vocabulary
from trialsift.indexer.loading import jobs


@click.command("retag")
@click.option(
    "--packaged-vocabulary", "reset", is_flag=True, help="Drop the tables that you added or imported."
)
@click.option(
    "--stage", is_flag=True, help="After an upgrade: leave the live trials to the old release's servers."
)
@click.option("--progress", is_flag=True, help="Report progress even without a terminal.")
@recommender_option
@json_option
def command(reset: bool, stage: bool, progress: bool, recommenders: tuple[str, ...], as_json: bool) -> None:
    """Tag the live trials again and refit the recommenders, without the source files.

    Run it after upgrading trialsift, or to apply a new analyzer or number of shards.

    \b
    Example:
      trialsift retag
    """
    vocabulary = packaged_vocabulary() if reset else None
    run_job(
        "retag",
        lambda engine, alias, options: jobs.retag(engine, alias, vocabulary, options),
        as_json=as_json,
        recommenders=recommenders,
        stage=stage,
        log_progress=progress,
    )

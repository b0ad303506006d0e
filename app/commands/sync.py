import click

from trialsift.commands.job_options import force_option, json_option, run_job
from trialsift.indexer.loading import jobs
from trialsift.indexer.sources.registry import Registry
from trialsift.settings import Settings


@click.command("sync")
@force_option
@json_option
def command(force: bool, as_json: bool) -> None:
    """Apply the registry's changes since the last load or sync.

    It keeps to the condition and statuses of the last full load, and also updates trials that have closed.

    \b
    Example:
      trialsift sync --json
    """
    registry = Registry(Settings.from_environment().registry_url)
    run_job(
        "sync",
        lambda engine, alias, options: jobs.sync(engine, alias, registry, options),
        as_json=as_json,
        force=force,
    )

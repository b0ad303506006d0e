import click

from trialsift.commands.job_options import json_option, run_job
from trialsift.indexer.loading import jobs


@click.command("rollback")
@json_option
def command(as_json: bool) -> None:
    """Go back to what was live before the last load, update, sync or retag.

    A second rollback undoes the first.

    \b
    Example:
      trialsift rollback
    """
    run_job("rollback", lambda engine, alias, _: jobs.rollback(engine, alias), as_json=as_json)

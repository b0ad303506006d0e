import click

from trialsift.indexer import jobs
from trialsift.loading import json_option, run_job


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

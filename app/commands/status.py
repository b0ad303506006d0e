from collections.abc import Iterator
from contextlib import closing

import click
import msgspec

from trialsift.commands.job_options import describe_counts, json_option
from trialsift.indexer.generations.status import Status, read_status
from trialsift.settings import Settings, connect


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Show how many trials are live, the date of their data, and how the last job went.

    \b
    Example:
      trialsift status --json
    """
    settings = Settings.from_environment()
    with closing(connect(settings)) as engine:
        status = read_status(engine, settings.index)
    if as_json:
        click.echo(msgspec.json.encode(status))
        return
    for label, value in _rows(status):
        click.echo(f"{label:<14}{value}")


def _rows(status: Status) -> Iterator[tuple[str, str]]:
    if status.staged_index:
        yield "Upgrade", f"staged as {status.staged_index}. {status.needs}"
    elif status.needs:
        yield "Search", f"is down. {status.needs}"
    if status.index:
        yield "Trials", f"{status.trials:,}" + (" invented examples" if status.examples else "")
        for name, count in status.by_status.items():
            yield "", f"{count:>9,} {name.lower().replace('_', ' ')}"
        yield "Data up to", status.data_date or "no trial is dated"
        yield "Loaded", f"{status.loaded_at} as {status.index}"
        if scope := [*filter(None, [status.scope.condition]), *status.scope.statuses]:
            yield "Scope", ", ".join(scope)
        yield "Vocabulary", "with your own additions" if status.own_vocabulary else "packaged"
        yield "Recommenders", ", ".join(status.recommenders)
    else:
        yield "Trials", f"none under {status.alias!r}; run `trialsift index SOURCE`"
    if status.previous_index:
        yield "Previous", f"{status.previous_trials:,} trials in {status.previous_index}"
    if job := status.last_job:
        yield "Last job", f"{job.job}, started {job.started_at}: {job.outcome}"
        if job.error or job.read:
            yield "", job.error or describe_counts(job)
        if job.report:
            yield "", f"Those set aside are listed in {job.report}"

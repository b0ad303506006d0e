import click

from trialsift.commands.job_options import force_option, json_option, recommender_option, run_job
from trialsift.expander.filters.structured import parse_status
from trialsift.indexer.generations.info import Scope
from trialsift.indexer.loading import jobs
from trialsift.indexer.sources.read import Source
from trialsift.indexer.sources.registry import Download, Registry
from trialsift.model.trial import OPEN_STATUSES
from trialsift.settings import Settings

REGISTRY = "registry"


@click.command("index")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--update", is_flag=True, help="Merge into the live trials instead of replacing them.")
@click.option(
    "--condition",
    envvar="TRIALSIFT_CONDITION",
    default="",
    show_envvar=True,
    help="With `registry`: only trials of this condition.",
)
@click.option(
    "--status",
    envvar="TRIALSIFT_STATUS",
    default="any",
    show_envvar=True,
    help="With `registry`: open, any, or statuses separated by commas.",
)
@click.option("--zip", "as_zip", is_flag=True, help="With `registry`: fetch the whole zip instead of pages.")
@recommender_option
@force_option
@json_option
def command(
    sources: tuple[str, ...],
    update: bool,
    condition: str,
    status: str,
    as_zip: bool,
    recommenders: tuple[str, ...],
    force: bool,
    as_json: bool,
) -> None:
    """Load trials, and switch searches over to them once they are all in.

    SOURCE is `registry`, a folder, or a file: JSON, JSON Lines, XML or CSV, plain, compressed, or in a
    zip or tar archive.

    \b
    Examples:
      trialsift index ctg-studies.json.zip
      trialsift index registry --condition cancer --status open
    """
    if REGISTRY not in sources and any(map(_was_typed, ("condition", "status", "as_zip"))):
        raise click.UsageError("--condition, --status and --zip apply only to the source `registry`.")
    if update and recommenders:
        raise click.UsageError("An update keeps the recommenders; change them with `trialsift retag`.")
    resolved: list[Source] = [
        _download(Scope(condition.strip(), _statuses(status)), as_zip) if source == REGISTRY else source
        for source in sources
    ]
    load = jobs.update if update else jobs.rebuild
    run_job(
        "update" if update else "index",
        lambda engine, alias, options: load(engine, alias, resolved, options),
        as_json=as_json,
        force=force,
        recommenders=recommenders,
    )


def _was_typed(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) == click.core.ParameterSource.COMMANDLINE


def _download(scope: Scope, as_zip: bool) -> Download:
    settings = Settings.from_environment()
    return Download(Registry(settings.registry_url), scope, as_zip, settings.home / "downloads")


def _statuses(text: str) -> tuple[str, ...]:
    status = parse_status([text])
    if isinstance(status, tuple):
        return status
    return OPEN_STATUSES if status == "open" else ()

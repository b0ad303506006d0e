"""What the commands that run a job share: options, the progress bar and the summary."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import click
import msgspec
from msgspec.structs import asdict

from trialsift.indexer.engine.client import Engine
from trialsift.indexer.generations.mapping import IndexSettings
from trialsift.indexer.loading.options import Options, Progress
from trialsift.indexer.loading.summary import Summary
from trialsift.model.errors import TrialsiftError
from trialsift.model.recommenders import RECOMMENDER_NAMES
from trialsift.settings import Settings, connect

INTERRUPTED = 130

json_option = click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
force_option = click.option(
    "--force",
    is_flag=True,
    help="Go live even if the load is empty, cut off, much smaller or largely unreadable.",
)
recommender_option = click.option(
    "--recommender",
    "recommenders",
    multiple=True,
    type=click.Choice(RECOMMENDER_NAMES),
    help="Recommender to fit. Repeat it for more; the first is the default.",
)


def default_options() -> Options:
    """With the analyzer, shards and replicas that the environment sets."""
    settings = Settings.from_environment()
    return Options(IndexSettings(settings.analyzer, settings.shards, settings.replicas))


def run_job(
    name: str,
    job: Callable[[Engine, str, Options], Summary],
    *,
    as_json: bool = False,
    force: bool = False,
    recommenders: tuple[str, ...] = (),
    stage: bool = False,
    log_progress: bool = False,
) -> None:
    """Calls `job` with the engine, the alias and the options that the settings give, and reports on it."""
    settings = Settings.from_environment()
    # Schedulers and containers stop a job with SIGTERM; it should leave as tidily as after Ctrl-C.
    usual_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with closing(connect(settings)) as engine, _progress_bar(log_progress) as progress:
            options = Options(
                default_options().layout, recommenders, force, settings.home / "reports", progress, stage
            )
            summary = job(engine, settings.index, options)
    except (TrialsiftError, OSError) as error:
        if as_json:
            _echo_failure(error, Summary(name, "failed", str(error)))
        raise
    except KeyboardInterrupt as interruption:
        if as_json:
            _echo_failure(interruption, Summary(name, "interrupted"))
        click.echo("Interrupted. Search is unaffected; run the same command again to resume.", err=True)
        raise SystemExit(INTERRUPTED) from None
    finally:
        signal.signal(signal.SIGTERM, usual_handler)
    if as_json:
        click.echo(msgspec.json.encode(summary))
    else:
        click.echo("\n".join(_describe(summary)))


def describe_counts(summary: Summary) -> str:
    counts = {
        "sent": summary.sent,
        "unchanged": summary.unchanged,
        "outdated": summary.outdated,
        "set aside": summary.set_aside,
    }
    parts = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count or what == "sent")
    took = f" in {summary.seconds:g} s" if summary.seconds else ""
    return f"{summary.read:,} records{took}: {parts}"


def _describe(summary: Summary) -> Iterator[str]:
    if summary.job != "rollback":
        yield f"Read {describe_counts(summary)}."
    for problem in summary.problems:
        yield f"  {problem.file}: {problem.cause}"
    if summary.report:
        yield f"The records set aside are listed in {summary.report}."
    yield from summary.notices
    dated = f", with data up to {summary.data_date}" if summary.data_date else ""
    yield f"{summary.trials:,} trials are live in {summary.index}{dated}."


def _echo_failure(error: BaseException, unstarted: Summary) -> None:
    """A job that never reached the engine cannot say how many trials are live."""
    click.echo(msgspec.json.encode(vars(error).get("summary") or asdict(unstarted) | {"trials": None}))


def _progress_lines() -> Progress:
    shown = set()

    def show(stage: str, done: float | None) -> None:
        line = stage if done is None else f"{int(done * 10) * 10}% of the trials"
        if line not in shown:
            shown.add(line)
            click.echo(line, err=True)

    return show


@contextmanager
def _progress_bar(or_lines: bool) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _progress_lines() if or_lines else Options().progress
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        reading = bar.add_task("Starting", total=1)
        finishing = bar.add_task("", total=None, visible=False)

        def show(stage: str, done: float | None) -> None:
            bar.update(
                finishing if done is None else reading, description=stage, completed=done, visible=True
            )

        yield show

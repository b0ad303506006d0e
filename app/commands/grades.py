"""`trialsift grades`."""

from collections import Counter
from pathlib import Path

import click

from trialsift.commands.experiment_options import open_store
from trialsift.commands.experiment_tables import print_table
from trialsift.expander.experiments import grades
from trialsift.expander.experiments.grades import Grade, Grader
from trialsift.expander.experiments.topics import format_qrels, format_topics
from trialsift.expander.experiments.variants import checked_name
from trialsift.expander.results.wording import count
from trialsift.model.errors import InputError, NotFoundError


@click.group("grades")
def command() -> None:
    """Invite people to grade results blind on the page /lab/, and export their grades.

    \b
    Example:
      trialsift grades list
    """


@command.command()
@click.argument("name")
def invite(name: str) -> None:
    """Print a secret key with which NAME can grade. It is shown only once.

    \b
    Example:
      trialsift grades invite me
    """
    click.echo(grades.invite(open_store(), checked_name(name)))
    click.echo("Open /lab/ on the server, choose “Grade blind” and paste this key there.", err=True)


@command.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Cancel NAME's keys. The grades stay.

    \b
    Example:
      trialsift grades revoke me
    """
    grades.revoke(open_store(), name)
    click.echo(f"{name} can no longer grade.")


@command.command("list")
def list_() -> None:
    """List the graders, and how many grades each has given.

    \b
    Example:
      trialsift grades list
    """
    store = open_store()
    keys = Counter(grader.name for grader in store.scan(Grader))
    given = Counter(grade.grader for grade in store.scan(Grade))
    print_table(
        ["grader", "keys", "grades"], ([name, keys[name], given[name]] for name in sorted(keys | given))
    )


@command.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace the files if they exist.")
def export(folder: Path, force: bool) -> None:
    """Write the graded queries and their grades to FOLDER, as topics.tsv and qrels.txt.

    \b
    Example:
      trialsift grades export graded
    """
    topics_file, qrels_file = folder / "topics.tsv", folder / "qrels.txt"
    if not force and (topics_file.exists() or qrels_file.exists()):
        raise InputError(f"{folder} already holds topics or qrels; name another folder, or add --force.")
    topics, qrels = grades.as_collection(open_store().scan(Grade))
    if not topics:
        raise NotFoundError("Nothing has been graded; start with `trialsift grades invite NAME`.")
    folder.mkdir(parents=True, exist_ok=True)
    topics_file.write_text(format_topics(topics), encoding="utf-8")
    qrels_file.write_text(format_qrels(qrels), encoding="utf-8")
    click.echo(
        f"Wrote {count(len(topics), 'query', 'queries')}. "
        f"Next: trialsift compare {topics_file} --qrels {qrels_file}"
    )

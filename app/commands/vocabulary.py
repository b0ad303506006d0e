from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from trialsift.commands.job_options import json_option, run_job
from trialsift.indexer.engine.client import Engine
from trialsift.indexer.generations.generation import LiveGeneration
from trialsift.indexer.loading import jobs
from trialsift.indexer.loading.options import Options
from trialsift.indexer.loading.summary import Summary
from trialsift.model.vocabulary.build.compiler import compile_vocabulary
from trialsift.model.vocabulary.build.extending import add_table, import_release
from trialsift.model.vocabulary.build.wheels import Wheels
from trialsift.model.vocabulary.table import PACKAGED_TABLE, Vocabulary
from trialsift.settings import Settings

files_argument = click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)


@click.group("vocabulary")
def command() -> None:
    """Extend or rebuild the vocabulary.

    \b
    Example:
      trialsift vocabulary add --help
    """


@command.command()
@files_argument
@json_option
def add(files: tuple[Path, ...], as_json: bool) -> None:
    """Add your own tables of names, and tag the live trials again.

    The header has kind and name, and any of id, synonyms, parents, implies, targets, treats and note.
    Later loads keep what you add; `trialsift rollback` undoes it.

    \b
    Example:
      trialsift vocabulary add our-drugs.tsv
    """
    _extend(partial(add_table, tell=partial(click.echo, err=True)), files, as_json)


@command.command("import")
@files_argument
@json_option
def import_(files: tuple[Path, ...], as_json: bool) -> None:
    """Import newer MeSH XML, HGNC or CIViC releases, and tag the live trials again.

    \b
    Example:
      trialsift vocabulary import desc2027.xml supp2027.xml hgnc_complete_set.txt
    """
    _extend(import_release, files, as_json)


@command.command()
@click.option(
    "--wheels",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for the pinned wheels, which pip downloads if they are missing.  [default: in the home]",
)
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default=str(PACKAGED_TABLE),
    help="File to write.  [default: the packaged table]",
)
def build(wheels: Path | None, output: Path) -> None:
    """Compile the packaged table from the publishers' tables and the project's own.

    \b
    Example:
      trialsift vocabulary build --output model/data/vocabulary.json.gz
    """
    vocabulary = compile_vocabulary(Wheels(wheels or Settings.from_environment().home / "wheels"))
    output.write_bytes(vocabulary.packed)
    table = vocabulary.table
    click.echo(f"Wrote {len(table.ids):,} concepts and {len(table.keys):,} names to {output}.")


def _extend(extend: Callable[[Vocabulary, Path], Vocabulary], files: tuple[Path, ...], as_json: bool) -> None:
    def job(engine: Engine, alias: str, options: Options) -> Summary:
        before = after = LiveGeneration(engine, alias).get().vocabulary
        for path in files:
            after = extend(after, path)
        old = _sizes(before)
        changes = (f"{size - old[what]:+,} {what}" for what, size in _sizes(after).items())
        click.echo(f"Vocabulary: {', '.join(changes)}.", err=True)
        return jobs.retag(engine, alias, after, options)

    run_job("retag", job, as_json=as_json)


def _sizes(vocabulary: Vocabulary) -> dict[str, int]:
    table = vocabulary.table
    links = sum(map(len, table.treatments.values()))
    return {"concepts": len(table.ids), "names": len(table.keys), "links from markers to drugs": links}

from typing import TextIO, get_args

import click

from trialsift.expander.rewrite.names import synonym_rules
from trialsift.indexer.generations.generation import LiveGeneration
from trialsift.model.concepts import Kind
from trialsift.model.vocabulary.table import Vocabulary
from trialsift.settings import Settings, connect

_KINDS = get_args(Kind)


@click.group("export")
def command() -> None:
    """Write what trialsift knows in a form that other programs read."""


@command.command()
@click.argument("file", type=click.File("w", encoding="utf-8", atomic=True), default="-")
@click.option(
    "--kind",
    "kinds",
    type=click.Choice(_KINDS),
    multiple=True,
    default=[kind for kind in _KINDS if kind != "term"],
    help="Only concepts of this kind; may be repeated. By default, all but MeSH's other terms.",
)
@click.option("--loaded", is_flag=True, help="Use the loaded trials' vocabulary, with your additions.")
def synonyms(file: TextIO, kinds: tuple[str, ...], loaded: bool) -> None:
    """Write rules for a `synonym_graph` filter to FILE, or to standard output.

    Names with several meanings, or that are also common words, are left out.

    \b
    Example:
      trialsift export synonyms synonyms.txt --kind drug --kind gene
    """
    if loaded:
        settings = Settings.from_environment()
        vocabulary = LiveGeneration(connect(settings), settings.index).get().vocabulary
    else:
        vocabulary = Vocabulary.packaged()
    file.writelines(f"{rule}\n" for rule in synonym_rules(vocabulary, kinds))

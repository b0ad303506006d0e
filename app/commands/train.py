"""`trialsift train`."""

from itertools import permutations
from pathlib import Path
from typing import get_args

import click
import msgspec

from trialsift.commands.experiment_options import check_output
from trialsift.commands.querying import open_searcher
from trialsift.expander.ranking import weights
from trialsift.model.errors import InputError
from trialsift.model.human_pm import PACKAGED_CLASSIFIER
from trialsift.model.recommenders.rarity import PACKAGED_RARITIES
from trialsift.research.training import classifier, ranker
from trialsift.research.training.examples import judged_topics, without_strays
from trialsift.research.training.words import count_words

_OUTPUT = click.Path(dir_okay=False, path_type=Path)
_folders = click.argument(
    "folders", nargs=-1, required=True, type=click.Path(True, file_okay=False, path_type=Path)
)


@click.group("train")
def command() -> None:
    """Fit the shipped models to judged topics, over the loaded trials."""


@command.command()
@_folders
@click.option(
    "--output", type=_OUTPUT, default=str(weights.PACKAGED_WEIGHTS), help="Default: the package's file."
)
@click.option(
    "--held-out", type=_OUTPUT, help="Also write each topic's weights as fitted without that topic."
)
def ranking(folders: tuple[Path, ...], output: Path, held_out: Path | None) -> None:
    """Fit the ranking weights. Each folder holds a topics.xml and a qrels.txt.

    \b
    Example:
      trialsift train ranking ../shared/judged/* --held-out held-out.json
    """
    _check_outputs(folders, output, held_out)
    searcher = open_searcher().pinned()
    topics = [topic for folder in folders for topic in judged_topics(folder, searcher)]
    if not topics:
        raise InputError("No relevant trial of these topics is in the index; load the judged trials first.")
    profiles: dict[weights.Profile, dict[str, float]] = {}
    by_topic: dict[str, dict[str, dict[str, float]]] = {}
    for profile in get_args(weights.Profile):
        own = [topic for topic in topics if topic.profile == profile]
        alike = without_strays(own)
        profiles[profile] = ranker.fit(alike)
        click.echo(f"Fitted the {profile} weights to {len(alike)} topics.")
        for topic in own:
            by_topic.setdefault(topic.collection, {})[topic.id] = profiles[profile]
        for topic, fitted in zip(alike, ranker.held_out_weights(alike), strict=True) if held_out else ():
            by_topic[topic.collection][topic.id] = fitted
    _write(output, weights.StoredWeights(weights.FORMAT, profiles))
    if held_out:
        _write(held_out, by_topic)


@command.command()
@click.option("--output", type=_OUTPUT, default=str(PACKAGED_RARITIES), help="Default: the package's file.")
def words(output: Path) -> None:
    """Count how rare each word is in the loaded trials, which weighs the words of a query.

    \b
    Example:
      trialsift train words
    """
    check_output(output, [])
    output.write_bytes(count_words(open_searcher().pinned()))
    click.echo(f"Wrote {output}.")


@command.command("human-pm")
@_folders
@click.option("--output", type=_OUTPUT, default=str(PACKAGED_CLASSIFIER), help="Default: the package's file.")
def human_pm(folders: tuple[Path, ...], output: Path) -> None:
    """Fit the Human PM classifier, and test it across years.

    Each folder holds a topics.xml and a judgments.csv.

    \b
    Example:
      trialsift train human-pm ../shared/judged/pm2017 ../shared/judged/pm2018
    """
    _check_outputs(folders, output)
    searcher = open_searcher().pinned()
    years = {folder.name: classifier.judged_pairs(folder, searcher) for folder in folders}
    for name, pairs in years.items():
        if len(set(pairs.answers)) < 2:
            raise InputError(f"The index lacks the judged trials of {name}; load them first.")
        click.echo(f"{name}, the paper's protocol: accuracy {classifier.paper_protocol_accuracy(pairs):.3f}")
    for trained, tested in permutations(years, 2):
        scores = classifier.scores(classifier.fit([years[trained]]), years[tested])
        click.echo(
            f"trained on {trained}, tested on {tested}: "
            + ", ".join(f"{k} {v:.3f}" for k, v in scores.items())
        )
    _write(output, classifier.fit(list(years.values())))


def _check_outputs(folders: tuple[Path, ...], *outputs: Path | None) -> None:
    inputs = [folder / name for folder in folders for name in ("topics.xml", "qrels.txt", "judgments.csv")]
    for output in filter(None, outputs):
        check_output(output, inputs)


def _write(path: Path, value: object) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
    click.echo(f"Wrote {path}.")

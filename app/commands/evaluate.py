"""`trialsift evaluate`."""

from collections.abc import Iterable
from pathlib import Path

import click
import msgspec

from trialsift.commands.experiment_tables import print_table
from trialsift.commands.querying import open_searcher
from trialsift.model.recommenders import DEFAULT_RECOMMENDER
from trialsift.model.recommenders.utility import MIN_TRIALS
from trialsift.research.evaluation import pm_paper
from trialsift.research.evaluation.blend_training import train_network
from trialsift.research.evaluation.hiding import Split, split_records
from trialsift.research.evaluation.pm_pairs import read_pairs
from trialsift.research.evaluation.recommenders import MODEL_NAMES, measure_models, tune_paper_model
from trialsift.research.evaluation.term_matrices import EXTRACTIONS, utility_matrix_of
from trialsift.research.evaluation.term_metrics import Scores

_SCORES = ["MSE", "MSER", "APTK", "APRK", "hidden P@3", "hidden top-3"]

terms_option = click.option(
    "--terms",
    type=click.Choice(EXTRACTIONS),
    default=EXTRACTIONS[0],
    show_default=True,
    help="Count every MeSH name in the text as the paper does, or only those that the tagger keeps.",
)
min_trials_option = click.option(
    "--min-trials",
    type=click.IntRange(2),
    default=MIN_TRIALS,
    show_default=True,
    help="Leave out rarer terms; a higher number runs faster.",
)


@click.group("evaluate")
def command() -> None:
    """Reproduce the two published methods on the loaded trials.

    \b
    Example:
      trialsift evaluate recommenders
    """


@command.command()
@terms_option
@min_trials_option
@click.option("--model", "models", type=click.Choice(MODEL_NAMES), multiple=True, help="Only these.")
def recommenders(terms: str, min_trials: int, models: tuple[str, ...]) -> None:
    """Measure the paper's recommender, the baselines and the default on unseen trials.

    \b
    Example:
      trialsift evaluate recommenders --model ease --model blend
    """
    measured = list(measure_models(_split(terms, min_trials), models or MODEL_NAMES))
    click.echo("Half of each trial's terms hidden")
    print_table(
        ["model", *_SCORES, "seconds to fit"],
        ([_label(one.name), *_cells(one.half_hidden), f"{one.fit_seconds:.1f}"] for one in measured),
    )
    click.echo("Two or three terms shown, as in a query")
    print_table(["model", *_SCORES], ([_label(one.name), *_cells(one.short_query)] for one in measured))
    for one in measured:
        for epoch, loss in enumerate(one.losses, 1):
            click.echo(f"{one.name}, epoch {epoch}: loss {loss:,.0f}")


@command.command()
@terms_option
@min_trials_option
def tune_paper(terms: str, min_trials: int) -> None:
    """Try values of τ, k and λ for the paper's recommender on the development trials, the best first.

    \b
    Example:
      trialsift evaluate tune-paper --min-trials 200
    """
    tried = sorted(tune_paper_model(_split(terms, min_trials)), key=lambda row: -row[-1].hidden_top)
    print_table(["τ", "k", "λ", *_SCORES], ([*settings, *_cells(scores)] for *settings, scores in tried))


@command.command()
@click.argument("output", type=click.Path(dir_okay=False, writable=True, path_type=Path))
def train_blend(output: Path) -> None:
    """Train the default recommender's network on the training trials, and write it to OUTPUT.

    \b
    Example:
      trialsift evaluate train-blend model/data/blend.json
    """
    if not output.parent.is_dir():
        raise click.BadParameter("Its folder does not exist.", param_hint="OUTPUT")
    network = train_network([_split(terms, MIN_TRIALS).training for terms in EXTRACTIONS])
    output.write_bytes(msgspec.json.encode(network))


@command.command()
@click.argument("judged", type=click.Path(exists=True, file_okay=False, path_type=Path))
def human_pm_paper(judged: Path) -> None:
    """Reproduce the Human PM paper's two tables from the folders pm2017 and pm2018 in JUDGED.

    \b
    Example:
      trialsift evaluate human-pm-paper ../shared/judged
    """
    searcher = open_searcher().pinned()
    years = {year: read_pairs(judged / year, searcher) for year in ("pm2017", "pm2018")}
    for year, pairs in years.items():
        click.echo(
            f"{year}: {len(pairs):,} pairs, {sum(label.is_human_pm for label in pairs):,} of them Human PM"
        )
    click.echo("\nOn a balanced sample of pm2017, in per cent")
    print_table(
        ["Boolean search", "accuracy", "precision", "recall"],
        _per_cent(pm_paper.boolean_table(years["pm2017"])),
    )
    print_table(
        ["accuracy", *pm_paper.TOKEN_EXPANSIONS], _per_cent(pm_paper.classifier_table(years["pm2017"]))
    )
    print_table(
        ["SVM trained on", "tested on", "ROC AUC", "balanced accuracy"],
        (
            [trained, tested, *(f"{score:.3f}" for score in pm_paper.transfer(years[trained], years[tested]))]
            for trained, tested in (years, reversed(years))
        ),
    )


def _split(terms: str, min_trials: int) -> Split:
    utility = utility_matrix_of(open_searcher().pinned(), terms, min_trials)
    trials, descriptors = utility.shape
    click.echo(f"{trials:,} trials, {descriptors:,} MeSH descriptors, {utility.nnz / trials:.0f} a trial\n")
    return split_records(utility)


def _label(name: str) -> str:
    return f"{name} (default)" if name == DEFAULT_RECOMMENDER else name


def _cells(scores: Scores) -> list[str]:
    return [
        format(score, form)
        for score, form in zip(scores, (".5f", ".3f", ".3f", ".4f", ".3f", ".3f"), strict=True)
    ]


def _per_cent(table: dict[str, list[float]]) -> Iterable[list[str]]:
    return ([name, *(f"{100 * share:.2f}" for share in shares)] for name, shares in table.items())

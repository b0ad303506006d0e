"""Scores the reading of trials and patients on labelled sets. It needs ../shared, and no engine."""

import json
from collections.abc import Callable
from pathlib import Path

import click
from common import SHARED, print_table

from reading import agreement, charts, chia, criteria, ct2021, pairs, physicians, pottr
from reading.labelled import PARTS
from reading.sheet import AUC, SHARES, Figures, Sheet, setbacks

SCORES = Path(__file__).parent / "scores.json"
SETS: dict[str, Callable[[str], Sheet]] = {
    "criteria": criteria.score,
    "charts": charts.score,
    "pairs": pairs.score,
    "pottr": pottr.score,
    "chia": chia.score,
    "physicians": physicians.score,
    "ct2021": ct2021.score,
}
_ALSO_WHOLE = ("pottr", "ct2021")
# Written after the reader was finished.
_NEW = "new"
_SET = click.Choice(list(SETS))


@click.command(help=__doc__)
@click.option("--part", type=click.Choice([*PARTS, _NEW]), help=f"Score one part; `{_NEW}` has only charts.")
@click.option("--only", multiple=True, type=_SET, help="Score just this set; may be repeated.")
@click.option("--skip", multiple=True, type=_SET, help="Leave this set out; ct2021 is the slowest.")
@click.option(
    "--errors",
    is_flag=False,
    flag_value="",
    metavar="[KIND]",
    help="List the development part's errors: all, or those whose heading has these words.",
)
@click.option("--agreement", "show_agreement", is_flag=True, help="Compare the labels that were made twice.")
@click.option("--check", is_flag=True, help="Fail if a figure is worse than in scores.json.")
@click.option("--record", is_flag=True, help="Store the figures in scores.json.")
def main(
    part: str | None,
    only: tuple[str, ...],
    skip: tuple[str, ...],
    errors: str | None,
    show_agreement: bool,
    check: bool,
    record: bool,
) -> None:
    if not SHARED.is_dir():
        raise click.ClickException(f"The trials and human labels are missing; put them in {SHARED}.")
    if errors is not None and (part not in (None, "dev") or check or record):
        raise click.UsageError(
            "--errors lists the development part only, and goes without --check and --record."
        )
    if show_agreement:
        print_table(["set", "label", "n", "measure", "agreement"], agreement.rows())
        return
    chosen = ["charts"] if part == _NEW else [name for name in only or SETS if name not in skip]
    if errors is not None:
        _list_errors(chosen, errors)
        return
    stored: dict[str, dict[str, Figures]] = json.loads(SCORES.read_bytes()) if SCORES.exists() else {}
    worse = []
    for name in chosen:
        sheets = {one: SETS[name](one) for one in ([part] if part else PARTS)}
        figures = {one: sheet.figures() for one, sheet in sheets.items()}
        whole = {"whole": sum(sheets.values(), Sheet()).figures()} if name in _ALSO_WHOLE and not part else {}
        _print_figures(name, figures | whole)
        for one, now in figures.items():
            before = stored.get(name, {}).get(one)
            found = setbacks(before, now) if before else ["has no stored figures"]
            worse += [f"{name}, {one}, {setback}" for setback in found]
        stored.setdefault(name, {}).update(figures)
    if check and worse:
        raise click.ClickException(
            "\n".join(["Reading got worse. Mend it, or accept it with --record.", *worse])
        )
    if record:
        # A row to a line keeps a change easy to review.
        text = json.dumps(stored, indent=1).replace("\n    ", " ").replace("\n   }", " }")
        SCORES.write_text(f"{text}\n", encoding="utf-8")


def _list_errors(sets: list[str], kind: str) -> None:
    for name in sets:
        for heading, errors in sorted(SETS[name]("dev").errors.items()):
            if all(word in f"{name} {heading}" for word in kind.split()):
                print(f"## {name}, {heading}: {len(errors)}", *errors, "", sep="\n")


def _print_figures(name: str, parts: dict[str, Figures]) -> None:
    rows = sorted({row for figures in parts.values() for row in figures})
    print_table(
        [f"{name}: % right / missed / wrong (n)", *parts],
        (
            [row, *(_cell(figures[row]) if row in figures else "" for figures in parts.values())]
            for row in rows
        ),
    )


def _cell(figures: dict[str, float]) -> str:
    if AUC in figures:
        return f"{figures[AUC]:.3f} ({figures['n']})"
    shares = " / ".join(f"{100 * figures[outcome]:.1f}" if figures[outcome] else "0" for outcome in SHARES)
    return f"{shares} ({figures['n']})" + (f" +{figures['extra']} extra" if figures["extra"] else "")

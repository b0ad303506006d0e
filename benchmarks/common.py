"""What the benchmarks share: the data folder, the index under test and Markdown tables."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from trialsift.commands.querying import open_searcher

__all__ = ["SHARED", "open_searcher", "print_table"]

SHARED = Path(__file__).resolve().parents[2] / "shared"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in chain([header, ["---"] * len(header)], rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()

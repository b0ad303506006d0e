"""What the benchmarks share: the data folder, the index under test and Markdown tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from trialsift.expander.search import Searcher
from trialsift.settings import Settings, connect

SHARED = Path(__file__).resolve().parents[2] / "shared"


def open_searcher() -> Searcher:
    """The index that `TRIALSIFT_URL` and `TRIALSIFT_INDEX` name, as for any command."""
    settings = Settings.from_environment()
    return Searcher(connect(settings), settings.index)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)

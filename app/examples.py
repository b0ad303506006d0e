"""The invented trials that are served until real ones are loaded."""

from pathlib import Path

from trialsift.indexer.engine import Engine
from trialsift.indexer.jobs import rebuild
from trialsift.loading import default_options

EXAMPLE_FILES = sorted((Path(__file__).parent / "data").glob("examples.*"))


def load_examples(engine: Engine, alias: str) -> None:
    rebuild(engine, alias, EXAMPLE_FILES, default_options())

"""The invented trials that are served until real ones are loaded."""

from pathlib import Path

EXAMPLE_FILES = [Path(__file__).parent / "data" / "examples.json"]

"""The small text files that a comparison is given."""

from pathlib import Path

from trialsift.model.decoding import decode
from trialsift.model.errors import InputError

MAX_FILE_MEGABYTES = 50


def read_text(path: Path) -> str:
    limit = MAX_FILE_MEGABYTES * 1_000_000
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}; check the path.") from error
    if len(data) > limit:
        raise InputError(f"{path} is larger than {MAX_FILE_MEGABYTES} MB; split it.")
    return decode(data, str(path))


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that hold something, with their numbers in the file."""
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]

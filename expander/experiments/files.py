"""The small text files that a comparison is given."""

from pathlib import Path

from trialsift.model.errors import InputError

MAX_FILE_MEGABYTES = 50


def read_text(path: Path) -> str:
    limit = MAX_FILE_MEGABYTES * 1_000_000
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}; check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8.") from error
    if len(text) > limit:
        raise InputError(f"{path} is larger than {MAX_FILE_MEGABYTES} MB; split it.")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8.")
    return text


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that hold something, with their numbers in the file."""
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]

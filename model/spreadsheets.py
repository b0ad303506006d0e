"""Finding the header of a table, whichever way a spreadsheet saved it."""

import csv
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

_MAX_LINES_ABOVE_HEADER = 20
_MAX_HEADER_CHARACTERS = 100_000  # within what the csv module takes for one cell


class Header(NamedTuple):
    line: int
    delimiter: str
    # In lower case and with single spaces.
    columns: list[str]
    as_written: list[str]


def find_header(lines: Iterator[str], is_header: Callable[[list[str]], bool]) -> Header | None:
    """Reads `lines` up to and including the header. A title may stand above it."""
    for number, line in enumerate(islice(lines, _MAX_LINES_ABOVE_HEADER + 1), 1):
        for delimiter in ",;\t":
            names = next(csv.reader([line[:_MAX_HEADER_CHARACTERS]], delimiter=delimiter), [])
            if is_header(columns := [" ".join(name.lower().split()) for name in names]):
                while not columns[-1]:
                    columns.pop()
                return Header(number, delimiter, columns, names[: len(columns)])
    return None

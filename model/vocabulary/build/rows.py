"""The readable tables in which we, and users, describe concepts. docs/vocabulary.md has the format."""

import csv
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from itertools import product, zip_longest
from typing import get_args

import msgspec
from msgspec import Struct

from trialsift.model.concepts import Kind
from trialsift.model.errors import InputError
from trialsift.model.spreadsheets import find_header


class Row(Struct):
    place: str  # the file and line, for errors
    kind: Kind
    name: str = ""
    id: str = ""
    synonyms: list[str] = []
    parents: list[str] = []
    implies: list[str] = []
    targets: list[str] = []
    treats: list[str] = []
    note: str = ""  # for the table's readers only

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.place}: {problem}")


_COLUMNS = Row.__struct_fields__[1:]
_LIST_COLUMNS = ("synonyms", "parents", "implies", "targets", "treats")
_CHOICE = re.compile(r"\{([^{};]*;[^{}]*)\}")
_MOST_WORDINGS = 200


def read_rows(
    lines: Iterable[str], source: str, tell: Callable[[str], None] = lambda notice: None
) -> Iterator[Row]:
    """`tell` hears of columns that are passed over."""
    rest = iter(lines)
    header = find_header(rest, lambda names: {"kind", "name"} <= set(names) and names[0][:1] != "#")
    if header is None:
        raise InputError(f"{source} has no header; write kind, name and any of {', '.join(_COLUMNS[2:])}.")
    if others := _other_columns(header.columns, f"{source}, line {header.line}"):
        tell(f"{source}: passed over the columns that mean nothing here ({', '.join(others)}).")
    reader = csv.reader(rest, delimiter=header.delimiter, strict=True)
    for untrimmed in reader:
        cells = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in untrimmed]
        if any(cells) and not cells[0].startswith("#"):
            yield _row(header.columns, cells, f"{source}, line {header.line + reader.line_num}")


def _other_columns(columns: list[str], place: str) -> list[str]:
    if repeated := [column for column in _COLUMNS if columns.count(column) > 1]:
        raise InputError(f"{place}: two columns are called {repeated[0]}; join them.")
    others = [column for column in columns if column and column not in _COLUMNS]
    absent = [column for column in _COLUMNS if column not in (*columns, "note")]
    for column in others:
        if meant := get_close_matches(column, absent, n=1, cutoff=0.8):
            raise InputError(f"{place}: there is no column {column!r}; call it {meant[0]}.")
    return others


def _row(columns: list[str], cells: list[str], place: str) -> Row:
    if any(cell and not column for column, cell in zip_longest(columns, cells)):
        raise InputError(f"{place}: a cell is under no column; separate names with |.")
    fields = {column: cell for column, cell in zip(columns, cells, strict=False) if column in _COLUMNS}
    kind = fields.get("kind", "").lower()
    if kind not in get_args(Kind):
        raise InputError(f"{place}: {kind[:40]!r} is no kind; use one of {', '.join(get_args(Kind))}.")
    lists = {
        column: [item.strip() for item in fields.get(column, "").split("|") if item.strip()]
        for column in _LIST_COLUMNS
    }
    lists["synonyms"] = [wording for synonym in lists["synonyms"] for wording in _wordings(synonym, place)]
    return msgspec.convert({**fields, **lists, "kind": kind, "place": place}, Row)


def _wordings(synonym: str, place: str) -> Iterator[str]:
    """From "{renal;kidney} graft": "renal graft" and "kidney graft"."""
    parts = [part.split(";") if at % 2 else [part] for at, part in enumerate(_CHOICE.split(synonym))]
    if math.prod(map(len, parts)) > _MOST_WORDINGS:
        raise InputError(f"{place}: {synonym[:40]!r} has over {_MOST_WORDINGS} wordings; split it in two.")
    return (" ".join("".join(chosen).split()) for chosen in product(*parts))

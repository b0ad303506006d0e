"""The readable tables in which we, and users, describe concepts. docs/vocabulary.md has the format."""

import csv
import unicodedata
from collections.abc import Iterable, Iterator
from typing import get_args

import msgspec
from msgspec import Struct

from trialsift.model.concepts import Kind
from trialsift.model.errors import InputError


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


def read_rows(lines: Iterable[str], source: str) -> Iterator[Row]:
    columns: list[str] = []
    reader = csv.reader(lines, delimiter="\t", strict=True)
    for untrimmed in reader:
        cells = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in untrimmed]
        place = f"{source}, line {reader.line_num}"
        if not any(cells) or cells[0].startswith("#"):
            continue
        if columns:
            yield _row(columns, cells, place)
        else:
            columns = _header(cells, place)


def _header(cells: list[str], place: str) -> list[str]:
    named = [cell.lower() for cell in cells if cell]
    if not {"kind", "name"} <= set(named) <= set(_COLUMNS) or len(set(named)) < len(named):
        optional = ", ".join(_COLUMNS[2:])
        raise InputError(f"{place}: expected a tab-separated header of kind, name and any of {optional}.")
    return [cell.lower() for cell in cells]


def _row(columns: list[str], cells: list[str], place: str) -> Row:
    fields = {column: cell for column, cell in zip(columns, cells, strict=False) if column and cell}
    if len(fields) < sum(map(bool, cells)):
        raise InputError(f"{place}: a cell is under no column; separate names with |, not tabs.")
    kind = fields.get("kind", "").lower()
    if kind not in get_args(Kind):
        raise InputError(f"{place}: {kind[:40]!r} is no kind; use one of {', '.join(get_args(Kind))}.")
    lists = {
        column: [item.strip() for item in fields.get(column, "").split("|") if item.strip()]
        for column in _LIST_COLUMNS
    }
    return msgspec.convert({**fields, **lists, "kind": kind, "place": place}, Row)

"""A board's patients, from the rows of a spreadsheet or the files of a folder."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from trialsift.expander.board import columns
from trialsift.expander.board.cells import doubt_about, with_plain_number
from trialsift.expander.expansion.intake import File, Intake, load_file
from trialsift.expander.results.facts import fact_groups
from trialsift.model.decoding import decode
from trialsift.model.errors import InputError
from trialsift.model.patient import Patient
from trialsift.model.queries import read_query
from trialsift.model.reports.limits import MAX_FILES
from trialsift.model.spreadsheets import find_header
from trialsift.model.vocabulary.table import Vocabulary

MAX_PATIENTS = 500
MAX_LIST_BYTES = 10_000_000
MAX_LABEL_CHARACTERS = 200
# A longer cell is a note, which is not read twice to see whether it says anything.
_LONG_CELL = 500
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CLUTTER = re.compile(r"\..*|~\$.*|thumbs\.db|desktop\.ini|__macosx", re.I)


class Description(NamedTuple):
    intake: Intake
    near: str = ""


class Entry(NamedTuple):
    label: str
    # Put off, so that a fault is one patient's alone and only a few patients' files are in memory.
    describe: Callable[[Vocabulary], Description]


class PatientList(NamedTuple):
    entries: list[Entry]
    notes: tuple[str, ...] = ()


def read_list(path: Path) -> PatientList:
    if not path.is_dir():
        return read_spreadsheet(load_file(path)[1], path.parent)
    by_label: dict[str, list[Path]] = {}
    for found in _listed(path.iterdir()):
        if found.is_dir():
            files = [one for one in found.rglob("*") if one.is_file()]
            by_label.setdefault(found.name, []).extend(_listed(files))
        else:
            by_label.setdefault(label_of(found.name), []).append(found)
    return PatientList([Entry(label, partial(_in_files, paths)) for label, paths in by_label.items()])


def label_of(file_name: str) -> str:
    return Path(file_name.removesuffix(".gz")).stem


def _listed(paths: Iterable[Path]) -> list[Path]:
    """In the order of a file manager, where 2 comes before 10."""
    kept = (path for path in paths if not _CLUTTER.fullmatch(path.name))
    return sorted(kept, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path).lower()))


def _in_files(paths: list[Path], _: Vocabulary) -> Description:
    return Description(Intake(files=_loaded(paths)))


def _loaded(paths: list[Path]) -> list[File]:
    # One more than the limit is enough to be refused.
    return [load_file(path) for path in paths[: MAX_FILES + 1]]


def read_spreadsheet(data: bytes, folder: Path | None = None) -> PatientList:
    """A `file` column names files in `folder`; without a folder, no file is opened."""
    if len(data) > MAX_LIST_BYTES:
        raise InputError(f"The list is over {MAX_LIST_BYTES // 10**6} MB; split it.")
    if data.startswith(_WORKBOOKS):
        raise InputError("The list is a workbook or an archive; save it as CSV.")
    lines = io.StringIO(decode(data, "The list"))
    if not (header := find_header(lines, _is_header)):
        raise InputError(
            "The list has no header, or no labels; start it with a row such as label,age,diagnosis,notes."
        )
    names = [columns.plain_name(name) for name in header.columns]
    at = _label_column(names) or 0
    headings = header.as_written[:at] + header.as_written[at + 1 :]
    columns_of = cache(lambda vocabulary: [columns.Column(heading, vocabulary) for heading in headings])
    reader = csv.reader(lines, delimiter=header.delimiter, strict=True)
    entries = []
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells] + [""] * (len(names) - len(cells))
            if any(cells) and [columns.plain_name(cell.lower()) for cell in cells[: len(names)]] != names:
                label = " ".join(cells.pop(at).split()) or f"Line {header.line + reader.line_num}"
                row = partial(_in_row, columns_of, cells, header.delimiter, folder)
                entries.append(Entry(label, row))
    except csv.Error as error:
        line = header.line + reader.line_num
        raise InputError(
            f"The list breaks off at line {line} ({error}); check its quotation marks."
        ) from None
    unread = [name for name in names[:at] + names[at + 1 :] if name in columns.LABELS | columns.PERSONAL]
    notes = [f"These columns were not read: {', '.join(unread)}."] if unread else []
    if names[at] in columns.PERSONAL:
        notes.append(
            f"The labels come from the column “{names[at]}”, which may identify the patients; "
            "to keep it out of the packet, add a column called label."
        )
    return PatientList(entries, tuple(notes))


def _is_header(names: list[str]) -> bool:
    names = [columns.plain_name(name) for name in names]
    return (
        sum(map(bool, names)) > 1 and any(map(columns.is_known, names)) and _label_column(names) is not None
    )


def _label_column(names: list[str]) -> int | None:
    """The one that is called so, or else the first, unless that describes the patient. A name comes last."""
    if "label" in names:
        return names.index("label")
    first = next(at for at, name in enumerate(names) if name)
    named = (at for at, name in enumerate(names) if name in columns.LABELS)
    is_a_fact = columns.is_known(names[first]) or names[first] in columns.PLACES
    return next(named, None if is_a_fact and names[first] not in columns.PERSONAL else first)


def _in_row(
    columns_of: Callable[[Vocabulary], list[columns.Column]],
    cells: list[str],
    delimiter: str,
    folder: Path | None,
    vocabulary: Vocabulary,
) -> Description:
    headed = columns_of(vocabulary)
    if len(headed) == 1 and len(cells) > 1:
        cells = [f"{delimiter} ".join(filter(None, cells))]
    if any(cells[len(headed) :]):
        raise InputError("The row has more cells than the header; put quotation marks around each cell.")
    near, sentences, paths, warnings = "", [], [], []
    fields: dict[str, Any] = {}
    for column, cell in zip(headed, cells, strict=False):
        name = column.name
        if columns.is_blank(cell) or name in columns.LABELS | columns.PERSONAL:
            continue
        # A Mac may save a letter and its accent apart.
        words = with_plain_number(cell) if column.holds_values else unicodedata.normalize("NFC", cell)
        if doubt := doubt_about(cell, delimiter, is_value=column.holds_values):
            warnings.append(f"The column “{name}” {doubt}, and was not read.")
        elif name in columns.FILES:
            if folder is None:
                raise InputError("An uploaded list cannot name files; put their findings in a column.")
            paths += [folder / part.strip() for part in re.split(r"[;\n]", cell) if part.strip()]
        elif name in columns.PLACES:
            near = cell
        elif field := columns.field_of(name, words):
            fields |= field
        elif (sentence := column.sentence_of(words)) != "":
            if sentence:
                sentences.append(sentence)
            if not sentence or _says_nothing(sentence, vocabulary):
                warnings.append(f"Nothing was read in the column “{name}”.")
    stated = Patient(**fields, warnings=warnings) if fields or warnings else None
    return Description(Intake("\n\n".join(sentences), _loaded(paths), stated), near)


def _says_nothing(sentence: str, vocabulary: Vocabulary) -> bool:
    return len(sentence) < _LONG_CELL and not fact_groups(read_query(sentence, vocabulary).patient)

"""The Mutation Annotation Format: a table with one variant to a row."""

import csv
import re
from collections.abc import Iterator

from trialsift.model.errors import InputError
from trialsift.model.reports.calls import Call, add_call
from trialsift.model.reports.report import Report, check_count, several_patients

_HEADER = re.compile(r"^(?=.{0,2000}?\bHugo_Symbol\b).*", re.MULTILINE | re.IGNORECASE)
_PROTEIN_COLUMNS = ("hgvsp_short", "hgvsp", "protein_change", "amino_acid_change")
_EFFECT_COLUMNS = ("variant_classification", "consequence")
_TCGA_PATIENT = re.compile(r"TCGA-\w\w-\w{4}")


def find(text: str) -> tuple[int, int] | None:
    """From the comments above the header to the last row."""
    header = _HEADER.search(text) if "hugo_symbol" in text.lower() else None
    if not header:
        return None
    start, end = header.span()
    while start and text.startswith("#", above := text.rfind("\n", 0, start - 1) + 1):
        start = above
    delimiter = _delimiter(header[0])
    least = 1 if delimiter == "\t" else len(header[0].split(delimiter)) - 1
    for line in re.compile(".+").finditer(text, end):
        if len(line[0].split(delimiter, least)) > least:
            end = line.end()
    return start, end


def read(text: str) -> Report:
    check_count(text.count("\n"), "variants")
    report, patients = Report("MAF"), set()
    for row in _rows(text):
        if sample := _first(row, "tumor_sample_barcode", "sample_id"):
            patients.add(tcga[0] if (tcga := _TCGA_PATIENT.match(sample)) else sample)
        call = Call(
            row.get("hugo_symbol", ""),
            _first(row, *_EFFECT_COLUMNS),
            _first(row, *_PROTEIN_COLUMNS),
            _first(row, "hgvsc", "cdna_change"),
            row.get("start_position", ""),
            row,
        )
        is_invalid = row.get("validation_status", "").lower() in ("invalid", "wildtype")
        is_absent = row.get("t_alt_count") == "0" or row.get("mutation_status", "").lower() == "wildtype"
        add_call(report, call, "invalid" if is_invalid else row.get("filter", ""), present=not is_absent)
    if len(patients) > 1:
        raise several_patients(f"{len(patients)} samples in Tumor_Sample_Barcode")
    return report


def _rows(text: str) -> Iterator[dict[str, str]]:
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")] or [""]
    delimiter = _delimiter(lines[0])
    try:
        header, *rows = csv.reader(lines, delimiter=delimiter) if delimiter else map(str.split, lines)
    except csv.Error:
        raise InputError("The MAF has a cell that cannot be read; export it again.") from None
    columns = [name.strip().lower() for name in header]
    if "hugo_symbol" not in columns or not {*_PROTEIN_COLUMNS, *_EFFECT_COLUMNS} & set(columns):
        raise InputError(
            "The MAF lacks columns; give Hugo_Symbol, and HGVSp_Short or Variant_Classification."
        )
    if not rows and not delimiter:
        raise InputError("The MAF has lost its tabs, or has no rows; give the file itself.")
    for number, cells in enumerate(rows, 1):
        # Editors trim empty cells from the end of a row, but spaces cannot show which cell is empty.
        if len(cells) < 2 or any(cells[len(columns) :]) or (not delimiter and len(cells) < len(columns)):
            raise InputError(f"Row {number} of the MAF does not fit its header; give the file as exported.")
        yield dict(zip(columns, map(str.strip, cells), strict=False))


def _delimiter(header: str) -> str | None:
    return next((mark for mark in "\t,;" if mark in header), None)


def _first(row: dict[str, str], *columns: str) -> str:
    return next((row[column] for column in columns if row.get(column, "") not in ("", ".", "NA")), "")

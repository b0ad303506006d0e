"""Cutting a file of any size into records, without ever holding more than one."""

import codecs
import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import IO, cast

import msgspec

from trialsift.indexer.sources.formats.csv_row import ID_COLUMNS
from trialsift.indexer.sources.formats.date_order import with_dates_settled
from trialsift.indexer.sources.formats.legacy_xml import without_results
from trialsift.indexer.sources.formats.record import MAX_RECORD_BYTES, TOO_LARGE, BrokenSource, Format, Record
from trialsift.model.decoding import encoding_of
from trialsift.model.spreadsheets import find_header

_PIECE_BYTES = 1 << 16
_OPENING = re.compile(rb'\s*(?P<page>\{(?:\s*"(?:totalCount|nextPageToken)"[^,]*,)*\s*"studies"\s*:\s*)?\[')
_BEFORE_ITEM = re.compile(r"[\s,]*")
_CLOSING = re.compile(r"\s*\]")
_PAGE_END = re.compile(r"[^{]*\}\s*")
_DECODER = json.JSONDecoder()
# How much of a spreadsheet is looked at to tell its encoding.
_SAMPLE_BYTES = 8 << 20


def split_xml(stream: IO[bytes], origin: str) -> Iterator[Record]:
    record = _whole(stream, b"", origin, "xml")
    record.data = without_results(record.data)
    yield record


def split_json(stream: IO[bytes], origin: str) -> Iterator[Record]:
    """One study, an array of them, or a page of the API."""
    head = stream.read(_PIECE_BYTES).removeprefix(codecs.BOM_UTF8)
    if not (opening := _OPENING.match(head)):
        yield _whole(stream, head, origin, "json")
        return
    pieces = chain([head[opening.end() :]], iter(partial(stream.read, 16 * _PIECE_BYTES), b""))
    for number, study in enumerate(
        _array_items(codecs.iterdecode(pieces, "utf-8"), bool(opening["page"])), 1
    ):
        yield Record(f"{origin}, study {number}", "json", study.encode())


def split_json_lines(stream: IO[bytes], origin: str) -> Iterator[Record]:
    for number, line in enumerate(_lines(stream, "utf-8-sig"), 1):
        if not line.endswith(("\n", "\r")) and line.strip():
            msgspec.json.decode(line, type=msgspec.Raw)  # tells a last line that is whole from one cut off
        if line.strip():
            yield Record(f"{origin}, line {number}", "json", line.encode())


def split_csv(stream: IO[bytes], origin: str) -> Iterator[Record]:
    buffered = io.BufferedReader(cast(io.RawIOBase, stream), _SAMPLE_BYTES)
    return with_dates_settled(_rows(_lines(buffered, encoding_of(buffered.peek())), origin))


def _rows(lines: Iterator[str], origin: str) -> Iterator[Record]:
    csv.field_size_limit(MAX_RECORD_BYTES)
    if not (header := find_header(lines, lambda names: any(name in ID_COLUMNS for name in names))):
        raise BrokenSource("no header row has an 'NCT Number' column between commas, semicolons or tabs")
    header_line, delimiter, columns, _ = header
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    is_short = False
    for cells in reader:
        if not "".join(cells).strip():
            continue
        where = f"{origin}, line {header_line + reader.line_num}"
        is_short = len(cells) < len(columns) and "NCT" in "".join(cells)
        if len(cells) < len(columns) or any(cells[len(columns) :]):
            yield Record(where, "refused", f"it has {len(cells)} cells for {len(columns)} columns".encode())
        else:
            yield Record(where, "csv", msgspec.json.encode(dict(zip(columns, cells, strict=False))))
    if is_short:
        raise BrokenSource("its last row ends early")


SPLITTERS: dict[str, Callable[[IO[bytes], str], Iterator[Record]]] = {
    ".xml": split_xml,
    ".json": split_json,
    ".jsonl": split_json_lines,
    ".ndjson": split_json_lines,
    ".csv": split_csv,
    ".tsv": split_csv,
}


def _whole(stream: IO[bytes], head: bytes, origin: str, format: Format) -> Record:
    # In pieces, because one read of the limit would set aside that much memory for every small file.
    pieces, size = [head], len(head)
    while piece := stream.read(_PIECE_BYTES):
        pieces.append(piece)
        size += len(piece)
        if size > MAX_RECORD_BYTES:
            return Record(origin, "refused", TOO_LARGE.encode())
    return Record(origin, format, b"".join(pieces))


def _array_items(pieces: Iterator[str], in_page: bool) -> Iterator[str]:
    """The text of each item of a JSON array, from just after its opening bracket."""
    text, done = "", 0
    while not (closing := _CLOSING.match(text, done)):
        try:
            start = _BEFORE_ITEM.match(text, done).end()  # type: ignore[union-attr]  # it always matches
            done = _DECODER.raw_decode(text, start)[1]
        except ValueError:
            if len(text) - done > MAX_RECORD_BYTES:
                raise BrokenSource(f"the JSON is malformed, or {TOO_LARGE}") from None
            if not (more := next(pieces, "")):
                raise BrokenSource("the JSON is cut off or malformed") from None
            text, done = text[done:] + more, 0
        else:
            yield text[start:done]
    rest = text[closing.end() :] + next(pieces, "")
    if not (_PAGE_END.fullmatch(rest) if in_page else rest.strip() == ""):
        raise BrokenSource("the JSON does not end where its list of studies does")


def _lines(stream: IO[bytes], encoding: str) -> Iterator[str]:
    with io.TextIOWrapper(stream, encoding=encoding, newline="") as text:
        while line := text.readline(MAX_RECORD_BYTES + 1):
            if len(line) > MAX_RECORD_BYTES:
                raise BrokenSource(TOO_LARGE)
            yield line

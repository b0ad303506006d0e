"""Whether a spreadsheet writes the month or the day first. One date such as 3/25/2024 settles them all."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec

from trialsift.indexer.sources.formats.csv_row import DATE_COLUMNS
from trialsift.indexer.sources.formats.record import MAX_RECORD_BYTES, BrokenSource, Record
from trialsift.indexer.sources.formats.values import date_readings

_ROW = msgspec.json.Decoder(dict[str, str])


def with_dates_settled(rows: Iterable[Record]) -> Iterator[Record]:
    """Doubtful dates wait for one that settles them. If none comes, they stay as they are, to be refused."""
    proofs: dict[str, str] = {}  # for each order, the first date that can be read in no other
    waiting: list[Record] = []
    waiting_bytes, has_doubtful = 0, False
    for row in rows:
        for date in _dates(row):
            readings = date_readings(date)
            has_doubtful |= len(set(readings.values())) > 1
            if len(readings) == 1:
                proofs.setdefault(next(iter(readings)), date)
        if has_doubtful and len(proofs) > 1:
            raise BrokenSource(
                f"it has dates in both orders, {' and '.join(proofs.values())}; write dates as yyyy-mm-dd"
            )
        if not has_doubtful:
            yield row
            continue
        waiting.append(row)
        waiting_bytes += len(row.data)
        if proofs or waiting_bytes > MAX_RECORD_BYTES:
            yield from (_rewritten(one, next(iter(proofs))) if proofs else one for one in waiting)
            waiting, waiting_bytes = [], 0
    yield from waiting


def _dates(row: Record) -> list[str]:
    cells = _ROW.decode(row.data) if row.format == "csv" else {}
    return [cells[column] for column in DATE_COLUMNS if column in cells]


def _rewritten(row: Record, order: str) -> Record:
    if row.format == "csv":
        cells = _ROW.decode(row.data)
        for column in DATE_COLUMNS:
            with suppress(KeyError):
                cells[column] = date_readings(cells[column])[order]
        row.data = msgspec.json.encode(cells)
    return row

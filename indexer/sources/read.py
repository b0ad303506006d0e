"""From what the user names (files, folders, the registry) to records, and from records to trials."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Protocol

import msgspec

from trialsift.indexer.sources.archives import SUFFIXES, holds_trials, printable, unpack
from trialsift.indexer.sources.formats.api_json import parse_json
from trialsift.indexer.sources.formats.csv_row import parse_csv
from trialsift.indexer.sources.formats.legacy_xml import parse_xml
from trialsift.indexer.sources.formats.record import BadRecord, Record
from trialsift.indexer.sources.versions import Version, as_version
from trialsift.model.eligibility.sides import with_sides
from trialsift.model.errors import InputError
from trialsift.model.trial import Trial


class Feed(Protocol):
    """A source that is not a file, such as a download from the registry."""

    def records(self) -> Iterator[Record]: ...


Source = str | Path | Trial | Feed

_PARSERS: dict[str, Callable[[bytes], Trial]] = {"json": parse_json, "xml": parse_xml, "csv": parse_csv}


def read_trials(paths: Iterable[str | Path]) -> Iterator[Trial]:
    """Every record as it stands, other versions of the same trial included. Stops at a bad one."""
    for record in read_records(list(paths)):
        try:
            yield with_sides(_parse_trial(record))
        except BadRecord as error:
            raise InputError(f"Cannot read {record.origin}: {error}. Mend or remove it.") from None


def parse(record: Record) -> Version:
    if record.format == "stored":
        return msgspec.json.decode(record.data, type=Version)
    return as_version(_parse_trial(record), is_row=record.format == "csv")


def read_records(sources: Sequence[Source]) -> Iterator[Record]:
    """Files first, as one stream. Checks at once that every path exists, but reads only when asked."""
    paths = [file for source in sources if isinstance(source, str | Path) for file in _files(Path(source))]
    streams: list[Iterable[Record]] = [_file_records(paths)]
    for source in sources:
        if isinstance(source, Trial):
            streams.append([Record(source.nct_id, "stored", msgspec.json.encode(source))])
        elif not isinstance(source, str | Path):
            streams.append(source.records())
    return chain.from_iterable(streams)


def _parse_trial(record: Record) -> Trial:
    if record.format not in _PARSERS:
        raise BadRecord(record.data.decode())
    return _PARSERS[record.format](record.data)


def _files(path: Path) -> list[str]:
    if path.is_dir():
        return list(_walk(path))
    if not path.exists():
        raise InputError(f"There is no file or folder {printable(str(path))}; check the path.")
    if not holds_trials(path.name):
        raise InputError(
            f"Cannot tell the format of {path}; its name must end in one of {' '.join(SUFFIXES)}."
        )
    return [str(path)]


def _walk(folder: Path) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise _unreadable(error)

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (f"{parent}{os.sep}{name}" for name in sorted(names) if holds_trials(name))


def _file_records(paths: list[str]) -> Iterator[Record]:
    try:
        sizes = [Path(path).stat().st_size for path in paths]
        done, total = 0, sum(sizes) or 1
        for path, size in zip(paths, sizes, strict=True):
            with Path(path).open("rb") as stream:
                for record in unpack(stream, path, printable(path)):
                    record.progress = (done + (size if stream.closed else stream.tell())) / total
                    yield record
            done += size
    except OSError as error:
        raise _unreadable(error) from None


def _unreadable(error: OSError) -> InputError:
    return InputError(f"Cannot read {error.filename}: {error.strerror}. Check the path and its permissions.")

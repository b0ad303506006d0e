"""The records in a file, which may be compressed or an archive. Nothing is ever extracted to disk."""

import bz2
import csv
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

import msgspec

from trialsift.indexer.sources.formats.record import BrokenSource, Record
from trialsift.indexer.sources.formats.splitting import SPLITTERS

MAX_NESTING = 4  # a .tar.gz counts as two
_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_SHORT_SUFFIXES = {".tgz": ".tar.gz", ".txz": ".tar.xz"}
SUFFIXES = (*SPLITTERS, ".zip", ".tar", *_DECOMPRESSORS, *_SHORT_SUFFIXES)
_LEAVES_ARCHIVE = re.compile(r"^[/\\]|^[A-Za-z]:|(?:^|[/\\])\.\.[/\\]")
_DAMAGE = (
    *(BrokenSource, EOFError, OSError, RuntimeError, csv.Error, msgspec.DecodeError),
    *(lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error),
)

Members = Iterator[tuple[str, Callable[[], Any]]]


def holds_trials(name: str) -> bool:
    """Judged by the name alone. Hidden files, such as the `._` ones that macOS adds, do not."""
    name = name.replace("\\", "/").rpartition("/")[2].lower()
    stem, suffix = _split_suffix(name)
    if suffix in _DECOMPRESSORS:
        return holds_trials(stem)
    return suffix in SUFFIXES and not name.startswith(".")


def unpack(stream: IO[bytes], name: str, origin: str, depth: int = 0) -> Iterator[Record]:
    """Ends with a `broken` record if the file cannot be read to its end."""
    stem, suffix = _split_suffix(name.lower())
    try:
        if suffix in SPLITTERS:
            yield from SPLITTERS[suffix](stream, origin)
        elif depth >= MAX_NESTING:
            raise BrokenSource(f"archives are nested more than {MAX_NESTING} deep")
        elif suffix in _DECOMPRESSORS:
            with _DECOMPRESSORS[suffix](stream) as inner:
                yield from unpack(inner, stem, origin, depth + 1)
        else:
            members = _zip_members(stream) if suffix == ".zip" else _tar_members(stream)
            yield from _unpack_members(members, origin, depth + 1)
    except UnicodeError:
        yield Record(origin, "broken", b"it is not UTF-8 text; save it as UTF-8")
    except _DAMAGE as error:
        yield Record(origin, "broken", str(error).encode(errors="replace"))


def printable(name: str) -> str:
    return name if name.isprintable() else ascii(name)


def _split_suffix(name: str) -> tuple[str, str]:
    stem, dot, extension = name.rpartition(".")
    suffix = dot + extension
    return _split_suffix(stem + _SHORT_SUFFIXES[suffix]) if suffix in _SHORT_SUFFIXES else (stem, suffix)


def _unpack_members(members: Members, archive: str, depth: int) -> Iterator[Record]:
    for name, open_member in members:
        if not holds_trials(name):
            continue
        origin = f"{archive}:{printable(name)}"
        if _LEAVES_ARCHIVE.search(name):
            yield Record(origin, "refused", b"its path leads out of the archive")
            continue
        with open_member() as stream:
            yield from unpack(stream, name, origin, depth)


def _zip_members(stream: IO[bytes]) -> Members:
    with zipfile.ZipFile(stream) as archive:
        for member in archive.infolist():
            yield member.filename, partial(archive.open, member)


def _tar_members(stream: IO[bytes]) -> Members:
    with tarfile.TarFile(fileobj=stream) as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or it keeps every header
            if member.isfile():
                yield member.name, partial(archive.extractfile, member)
    # tarfile takes a missing or damaged header for the end. The true end is a second block of zeros.
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise BrokenSource("the archive has no end marker")
    # The compression's checksum is only verified at its own end.
    stream.read(1 << 20)

"""Downloading from ClinicalTrials.gov, through API v2 or as the whole zip."""

import errno
import shutil
import tempfile
import time
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from gzip import GzipFile
from http.client import HTTPException
from importlib.metadata import version
from io import BufferedIOBase
from itertools import count
from pathlib import Path
from typing import IO, TypeVar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen
from zipfile import is_zipfile

import msgspec

from trialsift.indexer.generations.info import Scope
from trialsift.indexer.sources.archives import unpack
from trialsift.indexer.sources.conditions import condition_query
from trialsift.indexer.sources.formats.api_json import parse_identity
from trialsift.indexer.sources.formats.record import BadRecord, Record
from trialsift.model.errors import InputError, UnavailableError

PAGE_SIZE = 1000
MAX_PAGE_BYTES = 512 << 20
MAX_FRUITLESS_PAGES = 100
ATTEMPTS = 6
MAX_STARTS = 4
_IDS_PER_REQUEST = 200  # keeps the address short
_MAX_WAIT_SECONDS = 300

T = TypeVar("T")


class _Page(msgspec.Struct, rename="camel"):
    studies: list[msgspec.Raw]
    next_page_token: str | None = None
    total_count: int | None = None


class _About(msgspec.Struct, rename="camel"):
    data_timestamp: str = ""


class _PagingEnded(Exception):
    """The registry no longer accepts a page token that it gave."""


@dataclass
class Registry:
    url: str
    # The registry states no limit on the rate; this keeps to a request a second.
    pause_seconds: float = 1.0
    timeout_seconds: float = 30.0
    _next_request: float = field(default=0.0, init=False)

    def __post_init__(self) -> None:
        if not self.url.startswith(("http://", "https://")):
            raise InputError("The registry's address is not a URL; correct TRIALSIFT_REGISTRY_URL.")

    def processed_on(self) -> str:
        """The day on which the registry made its present data. Empty from a mirror that does not say."""
        with suppress(InputError, ValueError):
            return date.fromisoformat(self._get("version", {}, _read_about).data_timestamp[:10]).isoformat()
        return ""

    def studies(self, scope: Scope, changed_since: str = "") -> Iterator[Record]:
        changed = changed_since and f"AREA[LastUpdatePostDate]RANGE[{changed_since},MAX]"
        return self._listed({**_scope_params(scope), "filter.advanced": changed})

    def gone_stale(self, condition: str, ids: Collection[str]) -> Iterator[Record]:
        """Those of `ids` whose status has become unknown, which happens with no new date."""
        if not ids:
            return
        stale = []
        for record in self._listed({**_scope_params(Scope(condition, ("UNKNOWN",))), "fields": "NCTId"}):
            if record.format == "broken":
                yield record
            elif (nct_id := _id_of(record.data)) in ids:
                stale.append(nct_id)
        for start in range(0, len(stale), _IDS_PER_REQUEST):
            yield from self._listed({"filter.ids": ",".join(stale[start : start + _IDS_PER_REQUEST])})

    def _listed(self, query: dict[str, str]) -> Iterator[Record]:
        """Starts over when a refresh of the registry ends the paging, and then gives only what differs."""
        given: set[int] = set()
        for _ in range(MAX_STARTS):
            with suppress(_PagingEnded):
                for record in self._paged(query):
                    if (mark := hash(record.data)) not in given:
                        given.add(mark)
                        yield record
                return
        raise UnavailableError(
            f"The registry broke off the download {MAX_STARTS} times, as when it refreshes its data; "
            "run the command again later to resume."
        )

    def _paged(self, query: dict[str, str]) -> Iterator[Record]:
        """Ends with a `broken` record if fewer trials came than the registry announced."""
        params = {"pageSize": str(PAGE_SIZE), "countTotal": "true", "fields": "ProtocolSection", **query}
        received: set[str] = set()
        total = fruitless = 0
        for page_number in count(1):
            try:
                page = self._get("studies", params, _read_page)
            except InputError:
                # The first page was accepted, and only the token has changed since.
                if page_number > 1:
                    raise _PagingEnded from None
                raise
            total = total or page.total_count or 0
            before = len(received)
            for number, study in enumerate(map(bytes, page.studies), 1):
                origin = f"registry, {_id_of(study) or f'page {page_number}, study {number}'}"
                received.add(origin)
                yield Record(origin, "json", study, len(received) / max(total, len(received)))
            fruitless = 0 if len(received) > before else fruitless + 1
            if not page.next_page_token or fruitless > MAX_FRUITLESS_PAGES:
                break
            params["pageToken"] = page.next_page_token
        if len(received) < total:
            yield Record("the registry", "broken", f"it sent {len(received)} of {total} trials".encode())

    def whole_zip(self, folder: Path | None) -> Iterator[Record]:
        """A zip's table of contents is at its end, so it is first saved, to a file with no name."""
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as file:
            size = self._get("studies/download", {"format": "json.zip"}, lambda reply: _save_zip(reply, file))
            for record in unpack(file, "registry.zip", "registry.zip"):
                record.progress = file.tell() / size
                yield record

    def _get(self, path: str, params: dict[str, str], read: Callable[[BufferedIOBase], T]) -> T:
        query = urlencode({name: value for name, value in params.items() if value})
        headers = {"User-Agent": f"trialsift/{version('trialsift')}", "Accept-Encoding": "gzip"}
        request = Request(f"{self.url.rstrip('/')}/{path}?{query}", headers=headers)
        for attempt in range(ATTEMPTS):
            time.sleep(max(0.0, self._next_request - time.monotonic()))
            self._next_request = time.monotonic() + self.pause_seconds
            wait = self.pause_seconds * 2**attempt
            try:
                with urlopen(request, timeout=self.timeout_seconds) as reply:
                    return read(
                        GzipFile(fileobj=reply) if reply.headers["Content-Encoding"] == "gzip" else reply
                    )
            except HTTPError as error:
                with error:
                    _refuse_unless_passing(error)
                asked = error.headers.get("Retry-After", "")
                wait = min(max(wait, int(asked) if asked.isdecimal() else 0), _MAX_WAIT_SECONDS)
                trouble = f"HTTP {error.code}"
            except (OSError, EOFError, HTTPException, zlib.error, msgspec.DecodeError) as error:
                if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                    raise
                trouble = str(error) or type(error).__name__
            self._next_request = time.monotonic() + wait
        raise UnavailableError(
            f"The registry failed {ATTEMPTS} times ({trouble}); "
            "check the network and TRIALSIFT_REGISTRY_URL, and run the command again."
        )


@dataclass(frozen=True)
class Download:
    """The registry as the source of a load."""

    registry: Registry
    scope: Scope = field(default_factory=Scope)
    as_zip: bool = False
    # Where the zip is kept meanwhile; the system's temporary folder when None.
    folder: Path | None = None

    def __post_init__(self) -> None:
        if self.as_zip and self.scope != Scope():
            raise InputError("The zip is always the whole registry; drop --zip, or --condition and --status.")

    def records(self) -> Iterator[Record]:
        return self.registry.whole_zip(self.folder) if self.as_zip else self.registry.studies(self.scope)


def _scope_params(scope: Scope) -> dict[str, str]:
    return {"query.cond": condition_query(scope.condition), "filter.overallStatus": ",".join(scope.statuses)}


def _id_of(study: bytes) -> str:
    with suppress(BadRecord):  # the load will set it aside
        return parse_identity(study)[0]
    return ""


def _read_about(reply: BufferedIOBase) -> _About:
    return msgspec.json.decode(reply.read(MAX_PAGE_BYTES), type=_About)


def _read_page(reply: BufferedIOBase) -> _Page:
    return msgspec.json.decode(reply.read(MAX_PAGE_BYTES), type=_Page)


def _save_zip(reply: BufferedIOBase, file: IO[bytes]) -> int:
    file.seek(0)
    file.truncate()
    shutil.copyfileobj(reply, file)
    size = file.tell()
    if not is_zipfile(file):
        raise HTTPException("the download was cut off")
    return size


def _refuse_unless_passing(error: HTTPError) -> None:
    if error.code == 403:
        raise UnavailableError(
            "The registry refused this client (HTTP 403); try from another network, "
            "or download the zip in a browser and load that file."
        )
    if error.code < 500 and error.code not in (408, 429):
        reason = " ".join(error.read(200).decode(errors="replace").split())
        raise InputError(
            f"The registry answered HTTP {error.code} ({reason}); check its address and --condition."
        )

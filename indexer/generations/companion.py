"""The index beside a generation's trials, which holds its `Info`, vocabulary and recommenders."""

from collections.abc import Mapping
from itertools import count

import msgspec

from trialsift.indexer.engine.client import Engine, EngineError
from trialsift.indexer.generations.info import FORMAT, Info
from trialsift.model.errors import NotFoundError, TrialsiftError

SUFFIX = ".companion"
VOCABULARY = "vocabulary"
_PART_BYTES = 4 << 20  # far below any engine's limit on a request


class _Part(msgspec.Struct):
    data: bytes
    is_last: bool


class _StoredInfo(msgspec.Struct):
    index: str = msgspec.field(name="_index")
    source: dict[str, object] = msgspec.field(name="_source")


def recommender_file(name: str) -> str:
    return f"recommender-{name}"


def write_companion(engine: Engine, index: str, info: Info, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        for number, start in enumerate(range(0, len(data), _PART_BYTES)):
            end = start + _PART_BYTES
            engine.request(
                "PUT", _part_path(index, "_doc", name, number), _Part(data[start:end], end >= len(data))
            )
    engine.request("PUT", f"/{index}{SUFFIX}/_doc/info", info, params={"refresh": "true"})


def read_file(engine: Engine, index: str, name: str) -> bytes:
    data = bytearray()
    for number in count():
        part = engine.request("GET", _part_path(index, "_source", name, number), type=_Part)
        data += part.data
        if part.is_last:
            break
    return bytes(data)


def read_info(engine: Engine, name: str) -> tuple[str, Info]:
    """The trials index that `name`, an alias or an index, stands for, and its `Info`."""
    try:
        stored = engine.request("GET", f"/{name}{SUFFIX}/_doc/info", type=_StoredInfo)
    except EngineError as error:
        if error.status != 404:
            raise
        raise NotFoundError(f"No trials are loaded as {name!r}; run `trialsift index SOURCE`.") from None
    if (found := stored.source.get("format")) not in range(1, FORMAT + 1):
        raise LaterFormatError(
            f"A later release loaded the trials (format {found}, not {FORMAT}); upgrade trialsift, "
            "or run `trialsift rollback` or `trialsift index SOURCE`."
        )
    return stored.index.removesuffix(SUFFIX), msgspec.convert(stored.source, Info)


class LaterFormatError(TrialsiftError):
    """A later release of trialsift made the index."""


def _part_path(index: str, endpoint: str, name: str, number: int) -> str:
    return f"/{index}{SUFFIX}/{endpoint}/{name}-{number}"

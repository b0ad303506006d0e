"""Talking to Elasticsearch or OpenSearch.

The `elasticsearch` client's API methods refuse OpenSearch, so requests go by the transport beneath them.
"""

from collections.abc import Mapping
from typing import Any, TypedDict, TypeVar, Unpack, overload
from urllib.parse import urlencode

import msgspec

from trialsift.indexer.engine.failures import BusyError, EngineError, refusal
from trialsift.indexer.engine.pool import Pool
from trialsift.indexer.engine.route import JSON, NDJSON, Call, Reply, Route
from trialsift.model.errors import UnavailableError

__all__ = ["JSON", "NDJSON", "BusyError", "Engine", "EngineError"]

TIMEOUT_SECONDS = 30.0
# Far above any search, and short enough that a stalled engine gives an error rather than a hang.
SEARCH_TIMEOUT_SECONDS = 15.0

Params = Mapping[str, str | int]
T = TypeVar("T")


class _Options(TypedDict, total=False):
    params: Params | None
    timeout: float | None
    content_type: str


class Engine:
    """Safe to share between threads. An address stands for a `Pool` of its nodes."""

    def __init__(self, route: Route | str) -> None:
        self._route = Pool(route) if isinstance(route, str) else route

    @property
    def url(self) -> str:
        return self._route.url

    def send(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        params: Params | None = None,
        timeout: float | None = None,
        content_type: str = JSON,
    ) -> Reply:
        """The engine's status and reply, whatever they are. `body` is bytes, or is encoded as JSON."""
        target = f"{path}?{urlencode(params)}" if params else path
        encoded = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        return self._route.exchange(Call(method, target, encoded, content_type, timeout or TIMEOUT_SECONDS))

    @overload
    def request(
        self, method: str, path: str, body: object = None, *, type: type[T], **options: Unpack[_Options]
    ) -> T: ...

    @overload
    def request(self, method: str, path: str, body: object = None, **options: Unpack[_Options]) -> Any: ...

    def request(
        self, method: str, path: str, body: object = None, *, type: Any = Any, **options: Unpack[_Options]
    ) -> Any:
        """The reply to a request that succeeded, decoded as `type`. The options are those of `send`."""
        status, reply = self.send(method, path, body, **options)
        if status >= 300:
            raise refusal(status, reply)
        try:
            return msgspec.json.decode(reply or b"null", type=type)
        except msgspec.DecodeError as error:
            raise UnavailableError(
                f"{self.url} does not answer as a search engine does ({error}); check TRIALSIFT_URL."
            ) from None

    def close(self) -> None:
        self._route.close()

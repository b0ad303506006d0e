"""Talking to Elasticsearch or OpenSearch.

The `elasticsearch` client's API methods refuse OpenSearch, so this uses the transport beneath them,
which works with both and brings pooling, TLS and failover.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypedDict, TypeVar, Unpack, overload
from urllib.parse import urlencode

import elastic_transport
import msgspec
from elastic_transport.client_utils import basic_auth_to_header, url_to_node_config

from trialsift.model.errors import InputError, TrialsiftError, UnavailableError

JSON = "application/json"
NDJSON = "application/x-ndjson"
TIMEOUT_SECONDS = 30.0
_CONNECTIONS_PER_NODE = 32
_BUSY_STATUSES = (429, 502, 503, 504)

Params = Mapping[str, str | int]
T = TypeVar("T")


class _Options(TypedDict, total=False):
    params: Params | None
    timeout: float | None
    content_type: str


class EngineError(TrialsiftError):
    """The engine refused a request. Its reason can quote the query, so show it but never log it."""

    def __init__(self, status: int, reply: bytes) -> None:
        self.status = status
        try:
            self.body: Any = msgspec.json.decode(reply)
        except msgspec.DecodeError:
            self.body = {}
        super().__init__(self._describe())

    def _describe(self) -> str:
        if self.status in (401, 403):
            return (
                f"The engine refused the credentials or the action (HTTP {self.status}); "
                "check TRIALSIFT_API_KEY, or TRIALSIFT_USERNAME and TRIALSIFT_PASSWORD, and their rights."
            )
        match self.body:
            case {"error": {"root_cause": [{"reason": reason}, *_]} | {"reason": reason} | str(reason)}:
                cause = " ".join(str(reason).split())[:300]
                return f"The engine answered HTTP {self.status} ({cause}); see the engine's log."
        return f"The engine answered HTTP {self.status}; check TRIALSIFT_URL and the engine's health."


class BusyError(EngineError, UnavailableError):
    """The engine is overloaded or still starting."""


class _Bytes(elastic_transport.Serializer):
    """Leaves encoding and decoding to msgspec, which is faster and gives typed replies."""

    def dumps(self, data: bytes) -> bytes:
        return data

    def loads(self, data: bytes) -> bytes:
        return data


class Engine:
    """A pool of connections, safe to share between threads. `url` may list nodes, with commas."""

    def __init__(
        self,
        url: str,
        *,
        api_key: str | None = None,
        basic_auth: tuple[str, str] | None = None,
        ca_file: str | Path | None = None,
    ) -> None:
        headers = {"accept": JSON}
        if api_key:
            headers["authorization"] = _api_key_header(api_key)
        elif basic_auth:
            headers["authorization"] = basic_auth_to_header(basic_auth)
        nodes = [_node(address.strip(), headers, ca_file) for address in url.split(",")]
        try:
            self._transport = elastic_transport.Transport(
                nodes,
                serializers=dict.fromkeys((JSON, NDJSON, "text/*"), _Bytes()),
                max_retries=len(nodes),
                retry_on_status=(),
                meta_header=False,
            )
        except ValueError:
            raise InputError(
                "The engine's nodes are not distinct; list each once in TRIALSIFT_URL."
            ) from None
        # Without any credentials that the address held, so safe to show.
        self.url = ",".join(sorted(node.base_url for node in self._transport.node_pool.all()))
        self.on_close: Callable[[], object] = lambda: None

    def send(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        params: Params | None = None,
        timeout: float | None = None,
        content_type: str = JSON,
    ) -> tuple[int, bytes]:
        """The engine's status and reply, whatever they are. `body` is bytes, or is encoded as JSON."""
        try:
            meta, reply = self._transport.perform_request(
                method,
                f"{path}?{urlencode(params)}" if params else path,
                body=body if body is None or isinstance(body, bytes) else msgspec.json.encode(body),
                headers={"content-type": content_type},
                request_timeout=timeout or TIMEOUT_SECONDS,
            )
        except elastic_transport.TransportError as error:
            raise UnavailableError(f"The engine at {self.url} {_trouble(error)}.") from None
        return meta.status, reply or b""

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
            raise (BusyError if status in _BUSY_STATUSES else EngineError)(status, reply)
        try:
            return msgspec.json.decode(reply or b"null", type=type)
        except msgspec.DecodeError as error:
            raise UnavailableError(
                f"{self.url} does not answer as a search engine does ({error}); check TRIALSIFT_URL."
            ) from None

    def close(self) -> None:
        self._transport.close()
        self.on_close()


def _api_key_header(api_key: str) -> str:
    # The HTTP library would quote a malformed key in its own error.
    if not (api_key.isascii() and api_key.isprintable()):
        raise InputError("The API key is malformed; set TRIALSIFT_API_KEY to the key's `encoded` value.")
    return f"ApiKey {api_key}"


def _node(address: str, headers: dict[str, str], ca_file: str | Path | None) -> elastic_transport.NodeConfig:
    try:
        node = url_to_node_config(address, use_default_ports_for_scheme=True)
    except ValueError:
        node = None
    if node is None or node.scheme not in ("http", "https"):
        # The address may hold a password, so it is not repeated.
        raise InputError("The engine's address is not a URL; give one such as https://localhost:9200.")
    if ca_file and not Path(ca_file).is_file():
        raise InputError(f"There is no file {ca_file}; set TRIALSIFT_CA_FILE to the CA's certificate.")
    return node.replace(
        headers={**headers, **node.headers},
        connections_per_node=_CONNECTIONS_PER_NODE,
        ca_certs=str(ca_file) if ca_file and node.scheme == "https" else None,
    )


def _trouble(error: elastic_transport.TransportError) -> str:
    if isinstance(error, elastic_transport.TlsError):
        return "could not be verified over TLS; check the address, and set TRIALSIFT_CA_FILE for a private CA"
    if isinstance(error, elastic_transport.ConnectionTimeout):
        return "did not answer in time; check its load and try again"
    return "does not answer; start it, or correct TRIALSIFT_URL"

"""How an `Engine` reaches its server: by a pool of nodes, a caller's client, or the embedded engine."""

from typing import NamedTuple, Protocol

JSON = "application/json"
NDJSON = "application/x-ndjson"
_READING_ACTIONS = ("_count", "_field_caps", "_mget", "_msearch", "_search")


class Call(NamedTuple):
    method: str
    # The path, with any query string.
    target: str
    body: bytes | None
    content_type: str
    timeout: float

    @property
    def is_repeatable(self) -> bool:
        """It only reads. A scroll does not count, as each call opens one or moves it on."""
        path, _, query = self.target.partition("?")
        return self.method in ("GET", "HEAD") or (path.endswith(_READING_ACTIONS) and "scroll=" not in query)


class Reply(NamedTuple):
    status: int
    body: bytes


class Route(Protocol):
    @property
    def url(self) -> str:
        """Without credentials, so safe to show."""

    def exchange(self, call: Call) -> Reply:
        """The reply, whatever its status. Raises `UnavailableError` if there is none."""

    def close(self) -> None: ...

"""The cause and the remedy, when the engine refuses a request or cannot be reached."""

import re
import ssl
from typing import Any

import elastic_transport
import msgspec

from trialsift.model.errors import TrialsiftError, UnavailableError

BUSY_STATUSES = (429, 502, 503, 504)
_CREDENTIALS = "TRIALSIFT_API_KEY, or TRIALSIFT_USERNAME and TRIALSIFT_PASSWORD"

# By the error's type and reason, since a status says little: a full disk is 403 or 429. Waiting mends none.
_LASTING_CAUSES = {
    r"\w+_block_exception .*(disk usage|create-index blocked|read-only / allow delete)": (
        "The engine's disk is too full to write to; free some disk space, and try again"
    ),
    r"cluster_block_exception .*FORBIDDEN": (
        "The engine has been set to block this action; lift the block (`index.blocks.*`, `cluster.blocks.*`)"
    ),
    r"index_closed_exception": "The index is closed; open it with the engine's `POST /{index}/_open`",
    r"validation_exception .*maximum.* shards": (
        "The engine holds as many shards as it may; delete indexes, or raise `cluster.max_shards_per_node`"
    ),
    r"api_not_available_exception": (
        "A serverless engine lacks calls that trialsift needs; set TRIALSIFT_URL to a cluster"
    ),
}
_PASSING_CAUSES = {
    r"circuit_breaking_exception": (
        "The engine is short of memory; try again, or give it more heap (TRIALSIFT_HEAP_MB, if embedded)"
    ),
    r"rejected_execution_exception": "The engine has more work than it can queue; try again",
    r"no_shard_available_action_exception|unavailable_shards_exception": (
        "A shard is not available; wait for the engine's nodes to come back, or load again with --force"
    ),
}

_TLS_REMEDIES = {
    r"key usage|key identifier|not marked critical": (
        "Python 3.13 and later demand that extension, so issue the certificate again with it "
        "(a CA needs keyUsage=keyCertSign), or use Python 3.12"
    ),
    r"expired|not yet valid": "renew the certificate, or correct this machine's clock",
    r"mismatch|doesn't match": "set TRIALSIFT_URL to a name that the certificate holds",
    r"wrong.version.number|record.layer.failure": "it may not speak TLS, so try http:// in TRIALSIFT_URL",
    r"certificate.required": "it wants a client certificate, which only a client of your own can give",
    r"": "set TRIALSIFT_CA_FILE to the certificate of its CA, in PEM form",
}


class EngineError(TrialsiftError):
    """The engine refused a request. Its reason can quote the query, so show it but never log it."""

    def __init__(self, status: int, reply: bytes) -> None:
        self.status = status
        try:
            self.body: Any = msgspec.json.decode(reply)
        except msgspec.DecodeError:
            self.body = {}
        super().__init__(self._describe())

    def known_cause(self, causes: dict[str, str]) -> str | None:
        cause = self._cause()
        for pattern, message in causes.items():
            if re.match(pattern, f"{cause.get('type')} {cause.get('reason')}"):
                return message.format(index=cause.get("index", "INDEX"))
        return None

    def _cause(self) -> dict[str, Any]:
        match self.body:
            case {"error": {"root_cause": [dict(cause), *_]} | dict(cause)}:
                return cause
            case {"error": str(reason)}:
                return {"reason": reason}
        return {}

    def _describe(self) -> str:
        if known := self.known_cause(_LASTING_CAUSES | _PASSING_CAUSES):
            return f"{known} (HTTP {self.status})."
        # The reasons for these two can quote the credentials.
        if self.status == 401:
            return f"The engine refused the credentials (HTTP 401); check {_CREDENTIALS}."
        if self.status == 403:
            return (
                "The engine's user has no right to this action (HTTP 403); give it the rights in "
                f"deploy/roles.yml, or change {_CREDENTIALS}."
            )
        if reason := self._cause().get("reason"):
            cause = " ".join(str(reason).split())[:300]
            return f"The engine answered HTTP {self.status} ({cause}); see the engine's log."
        return f"The engine answered HTTP {self.status}; check TRIALSIFT_URL and the engine's health."


class BusyError(EngineError, UnavailableError):
    """The engine is overloaded or still starting."""


def refusal(status: int, reply: bytes) -> EngineError:
    error = EngineError(status, reply)
    is_busy = status in BUSY_STATUSES and not error.known_cause(_LASTING_CAUSES)
    return BusyError(status, reply) if is_busy else error


def unreachable(
    url: str, error: elastic_transport.TransportError, setting: str = "TRIALSIFT_URL"
) -> UnavailableError:
    if isinstance(error, elastic_transport.TlsError):
        cause = _tls_cause(error)
        remedy = next(remedy for pattern, remedy in _TLS_REMEDIES.items() if re.search(pattern, cause, re.I))
        return UnavailableError(f"The engine at {url} could not be verified over TLS ({cause}); {remedy}.")
    if isinstance(error, elastic_transport.ConnectionTimeout):
        return too_slow(url)
    return UnavailableError(f"The engine at {url} does not answer; start it, or correct {setting}.")


def too_slow(url: str) -> UnavailableError:
    return UnavailableError(f"The engine at {url} did not answer in time; check its load and try again.")


def hung(url: str) -> UnavailableError:
    return UnavailableError(
        f"The engine at {url} has stopped answering, even to a ping; check its load and the network, "
        "or restart it."
    )


def _tls_cause(error: elastic_transport.TlsError) -> str:
    """OpenSSL's own words, which urllib3 and the transport each wrap."""
    inner: object = error.__cause__ or error
    while isinstance(inner, Exception) and not isinstance(inner, ssl.SSLError) and inner.args:
        inner = inner.args[0]
    return str(getattr(inner, "verify_message", None) or getattr(inner, "reason", None) or inner)

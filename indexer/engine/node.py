"""One node's connections, and whether it is answering."""

import math
import threading
import time
from pathlib import Path

from elastic_transport import ConnectionTimeout, HttpHeaders, NodeConfig, TransportError, Urllib3HttpNode
from elastic_transport.client_utils import url_to_node_config

from trialsift.indexer.engine.route import Call, Reply
from trialsift.model.errors import InputError

# Opened as needed. A read that was given up on keeps its own until it times out.
_CONNECTIONS = 256
_PING_TIMEOUT_SECONDS = 10.0
_BETWEEN_PINGS_SECONDS = 0.25


class Node:
    """A busy node answers a ping while it works on a search. A hung one answers neither."""

    def __init__(self, config: NodeConfig) -> None:
        self._connections = Urllib3HttpNode(config.replace(connections_per_node=_CONNECTIONS))
        # Its own, so that a ping never queues behind the searches.
        self._ping_connection = Urllib3HttpNode(config.replace(connections_per_node=1))
        self._pinging = threading.Lock()
        self._last_ping = -math.inf
        self._unanswered_since: float | None = None
        self.url = self._connections.base_url
        self.has_failed = False

    @property
    def silence(self) -> float:
        """For how many seconds pings have gone unanswered."""
        since = self._unanswered_since
        return 0.0 if since is None else time.monotonic() - since

    def send(self, call: Call) -> Reply | TransportError:
        outcome = self._send_once(call)
        # A kept connection may have been closed from the other end just as it was used.
        return outcome if isinstance(outcome, Reply | ConnectionTimeout) else self._send_once(call)

    def _send_once(self, call: Call) -> Reply | TransportError:
        headers = HttpHeaders({"content-type": call.content_type})
        try:
            meta, body = self._connections.perform_request(
                call.method, call.target, call.body, headers, call.timeout
            )
        except TransportError as error:
            self.has_failed = True
            return error
        self.has_failed, self._unanswered_since = False, None
        return Reply(meta.status, body or b"")

    def ping(self) -> None:
        """In the background, and only one at a time."""
        now = time.monotonic()
        if now - self._last_ping > _BETWEEN_PINGS_SECONDS and self._pinging.acquire(blocking=False):
            self._last_ping = now
            self._unanswered_since = self._unanswered_since or now
            threading.Thread(target=self._await_ping, daemon=True).start()

    def close(self) -> None:
        self._connections.close()
        self._ping_connection.close()

    def _await_ping(self) -> None:
        """Until the node answers or refuses, or the connection is closed."""
        while True:
            try:
                # Any status is a sign of life, so the user needs no right to this call.
                self._ping_connection.perform_request("HEAD", "/", request_timeout=_PING_TIMEOUT_SECONDS)
            except ConnectionTimeout:
                continue
            except TransportError:
                self.has_failed = True
            else:
                self.has_failed = False
            self._unanswered_since = None
            self._pinging.release()
            return


def node_config(address: str, headers: dict[str, str], ca_file: str | Path | None) -> NodeConfig:
    try:
        config = url_to_node_config(address, use_default_ports_for_scheme=True)
    except ValueError:
        config = None
    if config is None or config.scheme not in ("http", "https"):
        # The address may hold a password, so it is not repeated.
        raise InputError("The engine's address is not a URL; give one such as https://localhost:9200.")
    if ca_file and not Path(ca_file).is_file():
        raise InputError(f"There is no file {ca_file}; set TRIALSIFT_CA_FILE to the CA's certificate.")
    return config.replace(
        headers={**headers, **config.headers},
        ca_certs=str(ca_file) if ca_file and config.scheme == "https" else None,
    )

"""Taking turns among the nodes, and getting past one that is down or hung.

A timeout cannot tell a hung node from a long search, so a read that is slow to come back makes the pool ping.
"""

import itertools
import re
import threading
import time
from pathlib import Path
from queue import Empty, SimpleQueue
from urllib.parse import parse_qsl, urlencode

from elastic_transport import ConnectionTimeout, TransportError
from elastic_transport.client_utils import basic_auth_to_header

from trialsift.indexer.engine.failures import BUSY_STATUSES, hung, too_slow, unreachable
from trialsift.indexer.engine.node import Node, node_config
from trialsift.indexer.engine.route import JSON, Call, Reply
from trialsift.model.errors import InputError

# A read fails once every node has been silent for this long.
HUNG_SECONDS = 4.0
_TICK_SECONDS = 0.4
_SUSPECT_SECONDS = 0.3
# Until a cluster drops a hung node, the others pass it their work, and so hang in their turn.
_DROPPED_SECONDS = 90.0
_MOST_SENDS = 30
_TAKES_PREFERENCE = re.compile(r"/(_count|_mget|_search|_doc/[^/]+|_source/[^/]+)$")


class Pool:
    """`url` may list nodes, with commas. A `patient` pool waits out a pause of all its nodes."""

    def __init__(
        self,
        url: str,
        *,
        api_key: str | None = None,
        basic_auth: tuple[str, str] | None = None,
        ca_file: str | Path | None = None,
        patient: bool = False,
    ) -> None:
        headers = {"accept": JSON}
        if api_key:
            headers["authorization"] = _api_key_header(api_key)
        elif basic_auth:
            headers["authorization"] = basic_auth_to_header(basic_auth)
        self._nodes = [Node(node_config(address.strip(), headers, ca_file)) for address in url.split(",")]
        if len({node.url for node in self._nodes}) < len(self._nodes):
            raise InputError("The engine's nodes are not distinct; list each once in TRIALSIFT_URL.")
        self._patient = patient
        self._turns = itertools.count()
        self.url = ",".join(sorted(node.url for node in self._nodes))

    def exchange(self, call: Call) -> Reply:
        nodes = self._best_first()
        is_watched = call.is_repeatable and not (self._patient and len(nodes) == 1)
        outcome = self._read(call, nodes) if is_watched else _send_in_turn(call, nodes)
        if isinstance(outcome, TransportError):
            raise unreachable(self.url, outcome)
        return outcome

    def close(self) -> None:
        for node in self._nodes:
            node.close()

    def _best_first(self) -> list[Node]:
        turn = next(self._turns) % len(self._nodes)
        nodes = self._nodes[turn:] + self._nodes[:turn]
        for node in nodes:
            if node.has_failed or node.silence:
                node.ping()
        return sorted(nodes, key=lambda node: (node.has_failed or _is_suspect(node), _is_suspect(node)))

    def _read(self, call: Call, nodes: list[Node]) -> Reply | TransportError:
        """The first answer from any node."""
        deadline = time.monotonic() + call.timeout
        outcomes: SimpleQueue[tuple[Node, Reply | TransportError]] = SimpleQueue()
        asked: list[Node] = []

        def ask(node: Node) -> None:
            asked.append(node)
            sent = _from_own_shards(call) if any(map(_has_just_hung, nodes)) else call
            threading.Thread(target=lambda: outcomes.put((node, node.send(sent))), daemon=True).start()

        if self._all_hung(nodes):
            # Only long enough for a node that has just woken. Requests must not pile up behind a hung one.
            time.sleep(_TICK_SECONDS / 4)
            if self._all_hung(nodes):
                raise hung(self.url)
        ask(nodes[0])
        while time.monotonic() < deadline:
            try:
                node, outcome = outcomes.get(timeout=_TICK_SECONDS)
            except Empty:
                if self._all_hung(nodes):
                    raise hung(self.url) from None
                if len(asked) < _MOST_SENDS and (spare := _spare(nodes, asked)):
                    ask(spare)
                for node in nodes:
                    node.ping()
                continue
            if isinstance(outcome, Reply) and outcome.status not in BUSY_STATUSES:
                return outcome
            nodes = [other for other in nodes if other is not node]
            if not nodes:
                return outcome
            if not any(other in asked for other in nodes):
                ask(nodes[0])
        raise too_slow(self.url)

    def _all_hung(self, nodes: list[Node]) -> bool:
        return not self._patient and all(node.silence > HUNG_SECONDS for node in nodes)


def _is_suspect(node: Node) -> bool:
    return node.silence > _SUSPECT_SECONDS


def _has_just_hung(node: Node) -> bool:
    return _SUSPECT_SECONDS < node.silence < _DROPPED_SECONDS


def _from_own_shards(call: Call) -> Call:
    """Has the node that is asked pass on only the work for which it holds no copy."""
    path, _, query = call.target.partition("?")
    if not _TAKES_PREFERENCE.search(path):
        return call
    params = dict(parse_qsl(query, keep_blank_values=True)) | {"preference": "_local"}
    return call._replace(target=f"{path}?{urlencode(params)}")


def _spare(nodes: list[Node], asked: list[Node]) -> Node | None:
    """A node to ask as well, if the wait may be due to one that hangs."""
    if any(map(_has_just_hung, nodes)) or all(_is_suspect(node) for node in nodes if node in asked):
        return min((node for node in nodes if not _is_suspect(node)), key=asked.count, default=None)
    return None


def _send_in_turn(call: Call, nodes: list[Node]) -> Reply | TransportError:
    for node in nodes:
        outcome = node.send(call)
        # After a timeout, the node may still be acting on it.
        if isinstance(outcome, Reply | ConnectionTimeout):
            break
    return outcome


def _api_key_header(api_key: str) -> str:
    # The HTTP library would quote a malformed key in its own error.
    if not (api_key.isascii() and api_key.isprintable()):
        raise InputError("The API key is malformed; set TRIALSIFT_API_KEY to the key's `encoded` value.")
    return f"ApiKey {api_key}"

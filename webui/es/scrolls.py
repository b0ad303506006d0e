"""Scrolls. The engine's id names no index and could be anybody's, so a client gets it with a signature."""

import hmac
import re
from functools import lru_cache
from typing import Any

import msgspec
from flask import Blueprint, Response

from trialsift.indexer.engine.client import Engine
from trialsift.indexer.engine.route import Reply
from trialsift.indexer.generations import companion
from trialsift.model.errors import InputError
from trialsift.webui.context import searcher
from trialsift.webui.es.body import check_keys
from trialsift.webui.es.points_in_time import check_kept
from trialsift.webui.es.relay import READ, engine_parameters, relay, respond
from trialsift.webui.es.wire import ContextMissingError, decode_object, read_body, with_fields

# An engine holds 500 scrolls in all, so forgotten ones must not stay for long.
MAX_KEEP_ALIVE_MINUTES = 60
MAX_CLEARED = 100
_MINUTES = {"d": 1440, "h": 60, "m": 1, "s": 1 / 60, "ms": 1 / 60_000}
_SEPARATOR = "~"

blueprint = Blueprint("scrolls", __name__)


class _Page(msgspec.Struct):
    scroll_id: str = msgspec.field(name="_scroll_id", default="")


@blueprint.route("/_search/scroll", methods=READ)
@blueprint.route("/_search/scroll/<scroll_id>", methods=READ)
def next_page(scroll_id: str | None = None) -> Response:
    body, params = _read_request(scroll_id, "rest_total_hits_as_int", "scroll", "typed_keys")
    check_keep_alive(body.get("scroll"))
    index, body["scroll_id"] = _verified(body["scroll_id"])
    reply = relay("POST", "/_search/scroll", body, params)
    if reply.status == 200:
        reply = Reply(200, with_fields(reply.body, signed_id(reply, index)))
    return respond(reply, index)


@blueprint.delete("/_search/scroll")
@blueprint.delete("/_search/scroll/<scroll_id>")
def clear(scroll_id: str | None = None) -> Response:
    body, params = _read_request(scroll_id)
    given = body["scroll_id"]
    ids = given if isinstance(given, list) else str(given).split(",")
    if not 0 < len(ids) <= MAX_CLEARED:
        raise InputError(f"A request may clear 1 to {MAX_CLEARED} scrolls; split it.")
    indexes, engine_ids = zip(*map(_verified, ids), strict=True)
    return respond(relay("DELETE", "/_search/scroll", {"scroll_id": engine_ids}, params), indexes[0])


def check_keep_alive(time: object) -> None:
    if time is not None:
        found = re.fullmatch(r"(\d{1,9})(d|h|m|s|ms)", str(time))
        if not found or int(found[1]) * _MINUTES[found[2]] > MAX_KEEP_ALIVE_MINUTES:
            raise InputError(f"[scroll] is accepted up to {MAX_KEEP_ALIVE_MINUTES}m; give a time such as 5m.")


def signed_id(reply: Reply, index: str) -> dict[str, str]:
    """The field of a reply that takes the place of the engine's own."""
    engine_id = msgspec.json.decode(reply.body, type=_Page).scroll_id
    return {"_scroll_id": _sign(index, engine_id)} if engine_id else {}


def _read_request(scroll_id: str | None, *accepted: str) -> tuple[dict[str, Any], dict[str, str]]:
    """The id and the time may stand in the address or in the body. They go on in the body."""
    params = engine_parameters({"scroll_id", *accepted})
    body = decode_object(read_body())
    check_keys(body, ("scroll", "scroll_id"), "field")
    body = {name: params.pop(name) for name in ("scroll", "scroll_id") if name in params} | body
    if not body.setdefault("scroll_id", scroll_id):
        raise InputError("[scroll_id] is missing; give the `_scroll_id` of the last reply.")
    return body, params


def _verified(signed: object) -> tuple[str, str]:
    """The index, and the engine's id."""
    index, _, rest = str(signed).partition(_SEPARATOR)
    engine_id = rest.partition(_SEPARATOR)[0]
    check_kept(index)
    if not hmac.compare_digest(str(signed).encode(), _sign(index, engine_id).encode()):
        raise ContextMissingError
    return index, engine_id


def _sign(index: str, engine_id: str) -> str:
    signature = hmac.new(_secret(searcher().engine, index), engine_id.encode(), "sha256").hexdigest()
    return _SEPARATOR.join((index, engine_id, signature[:32]))


@lru_cache(4)
def _secret(engine: Engine, index: str) -> bytes:
    """The random id of an index that is never served: all web processes can read it, and no client can."""
    [found] = engine.request("GET", f"/{index}{companion.SUFFIX}/_settings/index.uuid").values()
    return str(found["settings"]["index"]["uuid"]).encode()

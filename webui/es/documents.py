"""Trials by id: get, exists, `_source`, `_mget` and `_explain`."""

from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response

from trialsift.model.errors import InputError
from trialsift.webui.context import searcher
from trialsift.webui.es.body import MAX_HITS, check_keys, drop_vector_option
from trialsift.webui.es.relay import (
    READ,
    SOURCE_PARAMETERS,
    ask_live_index,
    check_index,
    checker,
    engine_parameters,
)
from trialsift.webui.es.wire import decode_object, read_body

_PARAMETERS = SOURCE_PARAMETERS | {"preference", "realtime"}

blueprint = Blueprint("documents", __name__)


@blueprint.get("/<index>/<any(_doc, _source):action>/<path:nct_id>")
def get(index: str, action: str, nct_id: str) -> Response:
    params = engine_parameters(_PARAMETERS)
    check_index(index)
    return ask_live_index("GET", f"{action}/{_segment(nct_id)}", None, params)


@blueprint.route("/_mget", methods=READ)
@blueprint.route("/<index>/_mget", methods=READ)
def multi_get(index: str = "_all") -> Response:
    params = engine_parameters(_PARAMETERS)
    check_index(index)
    body = decode_object(read_body())
    check_keys(body, ("docs", "ids"), "field")
    if not all(isinstance(part, list) for part in body.values()):
        raise InputError("[docs] or [ids] is malformed; give it as a list.")
    if sum(map(len, body.values())) > MAX_HITS:
        raise InputError(f"A request may ask for {MAX_HITS:,} trials; split it.")
    for wanted in body.get("docs", []):
        _keep_to_trials(wanted)
    return ask_live_index("POST", "_mget", body, params)


@blueprint.route("/<index>/_explain/<path:nct_id>", methods=READ)
def explain(index: str, nct_id: str) -> Response:
    params = engine_parameters(SOURCE_PARAMETERS | {"default_operator", "df", "lenient", "preference", "q"})
    check_index(index)
    body = decode_object(read_body())
    check_keys(body, ["query"], "field")
    body = checker(searcher().generation()).prepare(body, {})
    return ask_live_index("POST", f"_explain/{_segment(nct_id)}", body or None, params)


def _keep_to_trials(wanted: Any) -> None:
    if not isinstance(wanted, dict):
        raise InputError('[docs] is malformed; give objects, as in {"_id": "NCT01234567"}.')
    check_keys(wanted, ("_id", "_index", "_source", "stored_fields"), "field")
    check_index(wanted.pop("_index", "_all"))
    drop_vector_option(wanted)


def _segment(nct_id: str) -> str:
    # A proxy before the engine would take `..` for a step up the path.
    return quote(nct_id, safe="").replace(".", "%2E")

"""`_search`, `_count` and `_msearch`: check the request, expand its text, and relay the engine's reply."""

from typing import Any

import msgspec
from flask import Blueprint, Response, request
from werkzeug.exceptions import HTTPException

from trialsift.expander.expansion.arms import DEFAULT_ARM, arm_named
from trialsift.expander.rewrite.clauses import word_set
from trialsift.expander.rewrite.rewriter import Rewriter
from trialsift.indexer.engine.client import JSON, NDJSON, EngineError
from trialsift.model.errors import InputError, NotFoundError, TrialsiftError
from trialsift.webui.context import searcher
from trialsift.webui.es.body import MAX_SEARCHES, RequestChecker, check_keys
from trialsift.webui.es.wire import decode_object, error_body, error_reply, read_body, refuse
from trialsift.webui.replies import json_reply

# The version of the search API that is spoken here, whichever engine stands behind.
API_VERSION = "8.0.0"
OWN_PARAMETERS = frozenset({"arm", "show_query"})
ENGINE_PARAMETERS = word_set("""
    _source _source_excludes _source_includes allow_no_indices allow_partial_search_results
    analyze_wildcard default_operator df docvalue_fields expand_wildcards explain filter_path from human
    ignore_unavailable lenient max_concurrent_searches min_score preference pretty q request_cache
    rest_total_hits_as_int search_type size sort stored_fields terminate_after timeout track_scores
    track_total_hits typed_keys version
""")
HEADER_KEYS = word_set("""
    allow_no_indices expand_wildcards ignore_unavailable index preference request_cache search_type
""")
_READ = ["GET", "POST"]
_ANY_METHOD = [*_READ, "PUT", "PATCH", "DELETE"]

blueprint = Blueprint("es", __name__, url_prefix="/es")
blueprint.register_error_handler(TrialsiftError, error_reply)
blueprint.register_error_handler(HTTPException, error_reply)
blueprint.add_url_rule("/<path:rest>", view_func=refuse, methods=_ANY_METHOD)
blueprint.add_url_rule("/", view_func=refuse, methods=_ANY_METHOD[1:], strict_slashes=False)


@blueprint.after_request
def identify(reply: Response) -> Response:
    # The official clients refuse a reply without it.
    reply.headers["X-Elastic-Product"] = "Elasticsearch"
    return reply


@blueprint.get("/", strict_slashes=False)
def info() -> Response:
    return json_reply({"name": "trialsift", "cluster_name": "trialsift", "version": {"number": API_VERSION}})


@blueprint.route("/<any(_search, _count):action>", methods=_READ)
@blueprint.route("/<index>/<any(_search, _count):action>", methods=_READ)
def search(action: str, index: str = "_all") -> Response:
    params = _engine_parameters()
    _check_index(index)
    body = _checker().prepare(decode_object(read_body()), params)
    status, reply = _relay(action, body or None, params, JSON)
    if status == 200 and _shows_query():
        return json_reply(_with_query(msgspec.json.decode(reply), body))
    return Response(reply, status, mimetype=JSON)


@blueprint.route("/_msearch", methods=_READ)
@blueprint.route("/<index>/_msearch", methods=_READ)
def multi_search(index: str = "_all") -> Response:
    params = _engine_parameters()
    checker = _checker()
    lines: list[dict[str, Any]] = []
    # As in Elasticsearch, a search of an index that is not there fails alone.
    failures: dict[int, dict[str, Any]] = {}
    for position, (header, body) in enumerate(_read_searches()):
        check_keys(header, HEADER_KEYS, "header field")
        try:
            _check_index(header.pop("index", index))
        except NotFoundError as error:
            failures[position] = error_body(error)
        else:
            lines += [header, checker.prepare(body, {})]

    status, reply = 200, b'{"took": 0}'
    if lines:
        status, reply = _relay("_msearch", msgspec.json.Encoder().encode_lines(lines), params, NDJSON)
    if status != 200 or not (failures or _shows_query()):
        return Response(reply, status, mimetype=JSON)
    merged = msgspec.json.decode(reply)
    responses = merged.setdefault("responses", [])
    if _shows_query():
        responses[:] = map(_with_query, responses, lines[1::2])
    for position, failure in failures.items():
        responses.insert(position, failure)
    return json_reply(merged)


def _read_searches() -> list[tuple[dict[str, Any], dict[str, Any]]]:
    # An empty line is an empty header, so only the last ones are dropped.
    lines = read_body().rstrip().split(b"\n")
    if len(lines) % 2:
        raise InputError("The body is incomplete; give a header line and a body line for each search.")
    if len(lines) > 2 * MAX_SEARCHES:
        raise InputError(f"A request may hold {MAX_SEARCHES} searches; split it.")
    objects = [decode_object(line) for line in lines]
    return list(zip(objects[::2], objects[1::2], strict=True))


def _check_index(names: object) -> None:
    trials = ("_all", "*", searcher().alias, searcher().generation().index)
    for name in names if isinstance(names, list) else str(names).split(","):
        if name not in trials:
            raise NotFoundError(
                f"no such index [{str(name)[:100]}]; only [{searcher().alias}] is served here"
            )


def _engine_parameters() -> dict[str, str]:
    check_keys(request.args, ENGINE_PARAMETERS | OWN_PARAMETERS, "parameter")
    return {name: value for name, value in request.args.items() if name in ENGINE_PARAMETERS}


def _option(name: str) -> str | None:
    """From the address, or from a header, which is how a client sets it for all of its requests."""
    return request.args.get(name, request.headers.get(f"X-Trialsift-{name.replace('_', '-')}"))


def _checker() -> RequestChecker:
    return RequestChecker(Rewriter(searcher().generation(), arm_named(_option("arm") or DEFAULT_ARM.name)))


def _shows_query() -> bool:
    return _option("show_query") not in (None, "false")


def _with_query(reply: dict[str, Any], body: dict[str, Any]) -> dict[str, Any]:
    return {**reply, "trialsift": {"query": body.get("query", {"match_all": {}})}}


def _relay(action: str, body: object, params: dict[str, str], content_type: str) -> tuple[int, bytes]:
    path = f"/{searcher().generation().index}/{action}"
    status, reply = searcher().engine.send("POST", path, body, params=params, content_type=content_type)
    if status in (401, 403):
        # The credentials at fault are this server's, and the engine's reply would name them.
        raise EngineError(status, reply)
    return status, reply

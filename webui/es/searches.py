"""`_search`, `_count` and `_msearch`: check the request, expand its text, and relay the engine's reply."""

from typing import Any

import msgspec
from flask import Blueprint, Response

from trialsift.expander.rewrite.clauses import word_set
from trialsift.indexer.engine.client import NDJSON
from trialsift.indexer.engine.route import Reply
from trialsift.model.errors import InputError, NotFoundError
from trialsift.webui.es import points_in_time, scrolls
from trialsift.webui.es.body import MAX_SEARCHES, check_keys
from trialsift.webui.es.relay import (
    INDEX_PARAMETERS,
    READ,
    SOURCE_PARAMETERS,
    check_index,
    checker,
    engine_parameters,
    option,
    relay,
    respond,
)
from trialsift.webui.es.wire import decode_object, error_body, read_body, with_fields

_PARAMETERS = (INDEX_PARAMETERS | SOURCE_PARAMETERS).union(
    word_set("""
        allow_partial_search_results analyze_wildcard default_operator df docvalue_fields explain from lenient
        max_concurrent_searches min_score preference q request_cache rest_total_hits_as_int search_type
        seq_no_primary_term size sort terminate_after timeout track_scores track_total_hits typed_keys version
    """)
)
_HEADER_KEYS = INDEX_PARAMETERS | word_set("index preference request_cache search_type")

blueprint = Blueprint("searches", __name__)


@blueprint.route("/_search", methods=READ, defaults={"action": "_search"})
@blueprint.route("/_count", methods=READ, defaults={"action": "_count"})
@blueprint.route("/<index>/<any(_search, _count):action>", methods=READ)
def search(action: str, index: str = "_all") -> Response:
    params = engine_parameters({*_PARAMETERS, "scroll"})
    check_index(index)
    scrolls.check_keep_alive(params.get("scroll"))
    body = decode_object(read_body())
    generation = points_in_time.generation_for([body])
    added = points_in_time.apply(body, params)
    body = checker(generation).prepare(body, params)
    reply = relay("POST", f"/{generation.index}/{action}", body or None, params)
    if reply.status == 200:
        if "scroll" in params:
            added |= scrolls.signed_id(reply, generation.index)
        reply = Reply(200, with_fields(reply.body, added | _shown_query(body)))
    return respond(reply, generation.index)


@blueprint.route("/_msearch", methods=READ)
@blueprint.route("/<index>/_msearch", methods=READ)
def multi_search(index: str = "_all") -> Response:
    params = engine_parameters(_PARAMETERS)
    searches = _read_searches()
    generation = points_in_time.generation_for([body for _, body in searches])
    shared_checker = checker(generation)
    lines: list[dict[str, Any]] = []
    additions = []
    # As in Elasticsearch, a search of an index that is not there fails alone.
    failures: dict[int, dict[str, Any]] = {}
    for position, (header, body) in enumerate(searches):
        check_keys(header, _HEADER_KEYS, "header field")
        try:
            check_index(header.pop("index", index))
        except NotFoundError as error:
            failures[position] = error_body(error)
        else:
            added = points_in_time.apply(body, header)
            lines += [header, shared_checker.prepare(body, {})]
            additions.append(added | _shown_query(lines[-1]))

    reply = Reply(200, b'{"took": 0}')
    if lines:
        encoded = msgspec.json.Encoder().encode_lines(lines)
        reply = relay("POST", f"/{generation.index}/_msearch", encoded, params, NDJSON)
    if reply.status == 200 and (failures or any(additions)):
        merged = msgspec.json.decode(reply.body)
        responses = merged.setdefault("responses", [])
        for response, added in zip(responses, additions, strict=False):
            response |= added
        for position, failure in failures.items():
            responses.insert(position, failure)
        reply = Reply(200, msgspec.json.encode(merged))
    return respond(reply, generation.index)


def _read_searches() -> list[tuple[dict[str, Any], dict[str, Any]]]:
    # An empty line is an empty header, so only the last ones are dropped.
    lines = read_body().rstrip().split(b"\n")
    if len(lines) % 2:
        raise InputError("The body is incomplete; give a header line and a body line for each search.")
    if len(lines) > 2 * MAX_SEARCHES:
        raise InputError(f"A request may hold {MAX_SEARCHES} searches; split it.")
    objects = [decode_object(line) for line in lines]
    return list(zip(objects[::2], objects[1::2], strict=True))


def _shown_query(body: dict[str, Any]) -> dict[str, Any]:
    if option("show_query") in (None, "false"):
        return {}
    return {"trialsift": {"query": body.get("query", {"match_all": {}})}}

"""What every call shares: which index it may name, which parameters it may pass, and the engine's reply."""

from collections.abc import Collection
from fnmatch import fnmatchcase

from flask import Response, request

from trialsift.expander.expansion.arms import DEFAULT_ARM, arm_named
from trialsift.expander.rewrite.clauses import word_set
from trialsift.expander.rewrite.rewriter import Rewriter
from trialsift.indexer.engine.client import JSON, EngineError
from trialsift.indexer.engine.route import Reply
from trialsift.indexer.generations.generation import Generation
from trialsift.model.errors import NotFoundError
from trialsift.webui.context import searcher
from trialsift.webui.es.body import RequestChecker, check_keys

READ = ["GET", "POST"]
FORMAT_PARAMETERS = word_set("filter_path human pretty")
INDEX_PARAMETERS = word_set("allow_no_indices expand_wildcards ignore_unavailable")
SOURCE_PARAMETERS = word_set("_source _source_excludes _source_includes stored_fields")
# Trials hold no vectors, and only the newest engines know that parameter.
_OWN_PARAMETERS = word_set("_source_exclude_vectors arm show_query")
_LONGEST_NAME = 255


def is_own_index(name: str) -> bool:
    """A pattern stands for the trials alone, whatever else it would match."""
    own = (searcher().alias, searcher().generation().index)
    return name == "_all" or (len(name) <= _LONGEST_NAME and any(fnmatchcase(one, name) for one in own))


def check_index(names: object) -> None:
    for name in map(str, names if isinstance(names, list) else str(names).split(",")):
        if not is_own_index(name):
            raise NotFoundError(f"no such index [{name[:100]}]; only [{searcher().alias}] is served here")


def engine_parameters(accepted: Collection[str] = ()) -> dict[str, str]:
    check_keys(request.args, {*accepted, *FORMAT_PARAMETERS, *_OWN_PARAMETERS}, "parameter")
    return {name: value for name, value in request.args.items() if name not in _OWN_PARAMETERS}


def option(name: str) -> str | None:
    """From the address, or from a header, which is how a client sets it for all of its requests."""
    return request.args.get(name, request.headers.get(f"X-Trialsift-{name.replace('_', '-')}"))


def checker(generation: Generation) -> RequestChecker:
    def is_searched(name: str) -> bool:
        return name == generation.index or is_own_index(name)

    arm = arm_named(option("arm") or DEFAULT_ARM.name)
    return RequestChecker(Rewriter(generation, arm, is_own_index=is_searched))


def relay(method: str, path: str, body: object, params: dict[str, str], content_type: str = JSON) -> Reply:
    reply = searcher().engine.send(method, path, body, params=params, content_type=content_type)
    if reply.status in (401, 403):
        # The credentials at fault are this server's, and the engine's reply would name them.
        raise EngineError(*reply)
    return reply


def respond(reply: Reply, index: str) -> Response:
    body = reply.body
    # The dsl makes a hit a `Document` only if its `_index` is the one that the class names.
    if request.user_agent.string.startswith("elasticsearch-dsl"):
        body = body.replace(f'"_index":"{index}"'.encode(), f'"_index":"{searcher().alias}"'.encode())
    return Response(body, reply.status, mimetype=JSON)


def ask_live_index(method: str, action: str, body: object, params: dict[str, str]) -> Response:
    index = searcher().generation().index
    return respond(relay(method, f"/{index}/{action}".rstrip("/"), body, params), index)

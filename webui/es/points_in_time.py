"""Points in time. A generation never changes, so its name serves as one, and nothing is kept open."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from flask import Blueprint, Response

from trialsift.indexer.engine.client import Engine
from trialsift.indexer.generations.aliases import Indexes
from trialsift.indexer.generations.companion import read_info
from trialsift.indexer.generations.generation import Generation, is_searchable
from trialsift.model.errors import InputError
from trialsift.webui.context import searcher
from trialsift.webui.es.body import check_keys, sort_keys
from trialsift.webui.es.relay import INDEX_PARAMETERS, check_index, engine_parameters
from trialsift.webui.es.wire import ContextMissingError, decode_object, read_body
from trialsift.webui.replies import json_reply

# The engine's own order of documents differs between a shard's copies, and these trials' ids do not.
_ORDERS_OF_STORAGE = ("_doc", "_shard_doc")
_TIEBREAKER = "nct_id"

blueprint = Blueprint("points_in_time", __name__)


@blueprint.post("/<index>/_pit")
def open_point(index: str) -> Response:
    engine_parameters({*INDEX_PARAMETERS, "allow_partial_search_results", "keep_alive", "preference"})
    check_index(index)
    # The filter only spares shards that cannot match.
    check_keys(decode_object(read_body()), ["index_filter"], "field")
    name = searcher().generation().index
    shards = searcher().engine.request("GET", f"/{name}/_count")["_shards"]
    return json_reply({"id": name, "_shards": shards})


@blueprint.delete("/_pit")
def close_point() -> Response:
    engine_parameters()
    check_kept(_id_in(decode_object(read_body())))
    return json_reply({"succeeded": True, "num_freed": 1})


def check_kept(index: str) -> None:
    """A generation outlives the load that replaces it, but not the one after."""
    if index != searcher().generation().index:
        indexes = Indexes(searcher().engine, searcher().alias)
        if index not in (indexes.live, indexes.previous):
            raise ContextMissingError


def generation_for(bodies: Sequence[dict[str, Any]]) -> Generation:
    live = searcher().generation()
    index, *others = {_id_in(body["pit"]) if "pit" in body else live.index for body in bodies}
    if others:
        raise InputError("The searches of one request must share their point in time; split it.")
    check_kept(index)
    return live if index == live.index else _other_generation(searcher().engine, index)


def apply(body: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    """Makes a search in a point in time an ordinary one with a total order. Gives what its reply must add."""
    if "pit" not in body:
        return {}
    index = _id_in(body.pop("pit"))
    # Every page from the same copy, since the copies' scores can differ.
    options.setdefault("preference", index)
    if keys := sort_keys(body.get("sort")):
        body["sort"] = [{_TIEBREAKER if name in _ORDERS_OF_STORAGE else name: how} for name, how in keys]
        if not any(name in _ORDERS_OF_STORAGE for name, _ in keys):
            body["sort"].append(_TIEBREAKER)
    return {"pit_id": index}


def _id_in(point: object) -> str:
    if not isinstance(point, dict) or not isinstance(point.get("id"), str):
        raise InputError('The point in time is malformed; give it as {"id": ...}.')
    return str(point["id"])


@lru_cache(1)
def _other_generation(engine: Engine, index: str) -> Generation:
    generation = Generation(engine, *read_info(engine, index))
    if not is_searchable(generation.info):
        raise ContextMissingError
    return generation

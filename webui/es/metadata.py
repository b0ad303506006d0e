"""What the server and the trials index say of themselves."""

from importlib.metadata import version
from urllib.parse import quote

from flask import Blueprint, Response

from trialsift.webui.context import searcher
from trialsift.webui.es.body import check_keys
from trialsift.webui.es.relay import (
    INDEX_PARAMETERS,
    READ,
    ask_live_index,
    check_index,
    checker,
    engine_parameters,
)
from trialsift.webui.es.wire import decode_object, read_body, refuse
from trialsift.webui.replies import json_reply

# The version of the search API that is spoken here, whichever engine stands behind, and what went with it.
_API_VERSION = {
    "number": "8.0.0",
    "lucene_version": "9.0.0",
    "minimum_wire_compatibility_version": "7.17.0",
    "minimum_index_compatibility_version": "7.0.0",
}

blueprint = Blueprint("metadata", __name__)


@blueprint.get("/", strict_slashes=False)
def info() -> Response:
    """Java's client demands every one of these fields."""
    build = {
        "build_flavor": "default",
        "build_type": "trialsift",
        "build_hash": version("trialsift"),
        "build_date": "1970-01-01T00:00:00Z",
        "build_snapshot": False,
    }
    names = {"name": "trialsift", "cluster_name": "trialsift", "cluster_uuid": "_na_"}
    return json_reply({**names, "version": _API_VERSION | build, "tagline": "You Know, for Search"})


@blueprint.get("/<index>")
@blueprint.get("/_alias", defaults={"part": "_alias"})
@blueprint.get("/_mapping", defaults={"part": "_mapping"})
@blueprint.get("/_settings", defaults={"part": "_settings"})
@blueprint.get("/<index>/<any(_alias, _mapping, _settings):part>")
def describe(index: str = "_all", part: str = "") -> Response:
    if index.startswith("_") and index != "_all":
        refuse()
    params = engine_parameters(INDEX_PARAMETERS | {"flat_settings"})
    check_index(index)
    return ask_live_index("GET", part, None, params)


@blueprint.get("/_alias/<name>")
def describe_alias(name: str) -> Response:
    return describe(name, "_alias")


@blueprint.get("/_mapping/field/<fields>")
@blueprint.get("/<index>/_mapping/field/<fields>")
def describe_fields(fields: str, index: str = "_all") -> Response:
    params = engine_parameters(INDEX_PARAMETERS | {"include_defaults"})
    check_index(index)
    return ask_live_index("GET", f"_mapping/field/{quote(fields, safe='*,').strip('.')}", None, params)


@blueprint.route("/_field_caps", methods=READ)
@blueprint.route("/<index>/_field_caps", methods=READ)
def field_capabilities(index: str = "_all") -> Response:
    params = engine_parameters(INDEX_PARAMETERS | {"fields", "include_unmapped"})
    check_index(index)
    body = decode_object(read_body())
    check_keys(body, ("fields", "index_filter"), "field")
    # OpenSearch takes them only in the address.
    if fields := body.pop("fields", None):
        params["fields"] = ",".join(map(str, fields)) if isinstance(fields, list) else str(fields)
    if body:
        query = {"post_filter": body["index_filter"]}
        body["index_filter"] = checker(searcher().generation()).prepare(query, {})["post_filter"]
    return ask_live_index("POST", "_field_caps", body or None, params)

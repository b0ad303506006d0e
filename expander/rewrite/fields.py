"""The fields that a query names. For one that it cannot search, the engine gives no hits and no error."""

from typing import Any

from trialsift.indexer.generations.documents import Document
from trialsift.indexer.generations.mapping import NAME_FIELDS, IndexSettings, trial_fields
from trialsift.model.errors import InputError
from trialsift.model.tags.checks import Clause

_WHOLE = ".keyword"
_TYPES = {name: field["type"] for name, field in trial_fields(IndexSettings()).items()}
_MAPPED = {*_TYPES, *(name.partition(".")[0] for name in _TYPES), *(name + _WHOLE for name in NAME_FIELDS)}
_EXACT_CLAUSES = ("prefix", "regexp", "term", "terms", "wildcard")
_KEYED_BY_FIELD = (
    *_EXACT_CLAUSES,
    *("fuzzy", "geo_bounding_box", "geo_distance", "range"),
    *("match", "match_bool_prefix", "match_phrase", "match_phrase_prefix"),
)


def searchable(field: str) -> str:
    """The field's name in the mapping. A name that no trial has is left to the engine."""
    # Dynamic mapping has taught programs to add the suffix.
    if _TYPES.get(field.removesuffix(_WHOLE)) == "keyword":
        return field.removesuffix(_WHOLE)
    if field not in _MAPPED and "*" not in field and field.partition(".")[0] in Document.__struct_fields__:
        raise InputError(f"The field [{field[:60]}] is not indexed; use one that `_mapping` lists.")
    return field


def whole_values(field: str) -> str:
    """The field to sort, collapse or aggregate on."""
    return field + _WHOLE if field in NAME_FIELDS else searchable(field)


def on_mapped_fields(kind: str, body: dict[str, Any]) -> Clause:
    """A leaf clause, in which an exact match on a name is met by the whole name as well as by one word."""
    if kind == "exists" and isinstance(body.get("field"), str):
        return {kind: body | {"field": searchable(body["field"])}}
    if kind not in _KEYED_BY_FIELD:
        return {kind: body}
    body = {searchable(key): value for key, value in body.items()}
    field = next((key for key in body if key in NAME_FIELDS), None)
    if field is None or kind not in _EXACT_CLAUSES:
        return {kind: body}
    options = body
    if isinstance(body[field], dict):
        options = body[field] = dict(body[field])
    label = {"_name": options.pop("_name")} if "_name" in options else {}
    whole = {key + _WHOLE if key == field else key: value for key, value in body.items()}
    return {"dis_max": {"queries": [{kind: body}, {kind: whole}], **label}}

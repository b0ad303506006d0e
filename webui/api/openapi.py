"""The OpenAPI document, made from the types that the API itself reads and writes."""

import re
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, NamedTuple, get_type_hints

import msgspec
from flask import request

from trialsift.webui.parameters import Parameters
from trialsift.webui.replies import Problem

Schema = dict[str, Any]

_IN_PATH = re.compile(r"<(\w+)>")
_FILES = {"type": "array", "items": {"type": "string", "contentMediaType": "application/octet-stream"}}
_REPORTS = {"description": "PDF, text, Foundation Medicine XML, FHIR, MAF or VCF.", **_FILES}
_LISTS = {"description": "A CSV file: a label, then columns that describe the patient.", **_FILES}
_FAILURES = {
    "400": "A parameter cannot be used.",
    "404": "There is no such trial, or nothing is loaded yet.",
    "413": "The body is too large.",
    "503": "The engine is away; try again after Retry-After seconds.",
}


class Operation(NamedTuple):
    path: str
    methods: list[str]
    takes: tuple[str, ...]
    view: Callable[..., object]
    # Those that differ from the usual ones.
    defaults: dict[str, object]


def document(operations: list[Operation]) -> Schema:
    types = [Problem, Parameters, *(get_type_hints(operation.view)["return"] for operation in operations)]
    (problem, _, *replies), schemas = msgspec.json.schema_components(
        types, ref_template="#/components/schemas/{name}"
    )
    parameters = schemas.pop("Parameters")["properties"]
    return {
        "openapi": "3.1.0",
        "info": {"title": "trialsift", "version": version("trialsift")},
        "servers": [{"url": request.script_root or "/"}],
        "paths": {
            _IN_PATH.sub(r"{\1}", operation.path): {
                method.lower(): {
                    "operationId": f"{method.lower()}_{operation.view.__name__}",
                    "summary": operation.view.__doc__,
                    **_inputs(operation, method, parameters),
                    "responses": _responses(operation, reply, problem),
                }
                for method in operation.methods
            }
            for operation, reply in zip(operations, replies, strict=True)
        },
        "components": {"schemas": schemas},
    }


def _inputs(operation: Operation, method: str, parameters: dict[str, Schema]) -> Schema:
    taken = {name: parameters[name] for name in operation.takes}
    taken |= {name: taken[name] | {"default": value} for name, value in operation.defaults.items()}
    in_path = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in _IN_PATH.findall(operation.path)
    ]
    if method == "GET":
        in_query = [{"name": name, "in": "query", **_as_text(name, schema)} for name, schema in taken.items()]
        return {"parameters": in_path + in_query}
    content: Schema = {"application/json": {"schema": {"type": "object", "properties": taken}}}
    in_form = {name: schema for name, schema in taken.items() if name != "patients"}
    as_json = {"encoding": {"patient": {"contentType": "application/json"}}} if "patient" in taken else {}
    if "patients" not in taken:
        form = {"type": "object", "properties": in_form}
        content["application/x-www-form-urlencoded"] = {"schema": form, **as_json}
    if "patient" in taken or "patients" in taken:
        files = {"file": _REPORTS} | ({"list": _LISTS} if "patients" in taken else {})
        content["multipart/form-data"] = {
            "schema": {"type": "object", "properties": in_form | files},
            **as_json,
        }
    return {"parameters": in_path, "requestBody": {"content": content}}


def _as_text(name: str, schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}} if name == "patient" else {"schema": schema}


def _responses(operation: Operation, reply: Schema, problem: Schema) -> Schema:
    content = {"application/json": {"schema": reply}}
    if "format" in operation.takes:
        content["text/csv"] = {"schema": {"type": "string"}}
    if "patients" in operation.takes:
        content["text/html"] = {"schema": {"type": "string"}}
    failures = {
        status: {"description": meaning, "content": {"application/json": {"schema": problem}}}
        for status, meaning in _FAILURES.items()
    }
    return {"200": {"description": "The answer.", "content": content}, **failures}

"""Bodies and errors as Elasticsearch's clients send and expect them."""

import zlib
from collections.abc import Mapping
from typing import Any, NoReturn

import msgspec
from flask import Response, request
from werkzeug.exceptions import Forbidden, HTTPException, RequestEntityTooLarge

from trialsift.model.errors import InputError, NotFoundError, TrialsiftError
from trialsift.webui.replies import json_reply

_ERROR_TYPES = {400: "parsing_exception", 403: "security_exception", 404: "index_not_found_exception"}
_GZIP = zlib.MAX_WBITS | 16


class ContextMissingError(NotFoundError):
    def __init__(self) -> None:
        super().__init__("No search context has that id; it may have ended, so start the search again.")


def read_body() -> bytes:
    body = request.get_data()
    if request.content_encoding != "gzip":
        return body
    inflater = zlib.decompressobj(_GZIP)
    try:
        body = inflater.decompress(body, request.max_content_length or 0)
    except zlib.error:
        raise InputError("The body is not gzip; correct it or the Content-Encoding header.") from None
    if inflater.unconsumed_tail:
        raise RequestEntityTooLarge
    return body


def decode_object(text: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(text.strip() or b"{}", type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"The body is not a JSON object ({error}); correct it.") from None
    except RecursionError:
        raise InputError("The body is nested too deeply; flatten it.") from None


def with_fields(reply: bytes, fields: Mapping[str, object]) -> bytes:
    """Leaves the rest of the reply as the engine wrote it."""
    if not fields:
        return reply
    return msgspec.json.encode({**msgspec.json.decode(reply, type=dict[str, msgspec.Raw]), **fields})


def error_body(error: TrialsiftError | HTTPException) -> dict[str, Any]:
    if isinstance(error, RequestEntityTooLarge):
        status, reason = 413, f"The body is over {request.max_content_length:,} bytes; send less at a time."
    elif isinstance(error, HTTPException):
        status, reason = error.code or 500, error.description or error.name
    else:
        status = 400 if isinstance(error, InputError) else 404 if isinstance(error, NotFoundError) else 503
        reason = str(error)
    cause = {"type": _ERROR_TYPES.get(status, "exception"), "reason": reason}
    if isinstance(error, ContextMissingError):
        cause["type"] = "search_context_missing_exception"
    return {"error": {"root_cause": [cause], **cause}, "status": status}


def error_reply(error: TrialsiftError | HTTPException) -> Response:
    body = error_body(error)
    return json_reply(body, body["status"])


def refuse(**_: str) -> NoReturn:
    raise Forbidden("This endpoint only reads trials; use _search, _count, _doc, _mget or _mapping.")

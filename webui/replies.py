"""JSON replies, failures as pages or JSON, and the headers that every reply carries."""

import msgspec
from flask import Response, g, render_template, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from trialsift.model.errors import InputError, NotFoundError, TrialsiftError
from trialsift.webui.uploads import TOO_LARGE

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_RETRY_SECONDS = 10


class Problem(msgspec.Struct):
    """One line: the cause, then the remedy."""

    error: str


def json_reply(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, mimetype="application/json")


def failure_reply(error: TrialsiftError | HTTPException) -> Response:
    status, message = _describe(error)
    if request.path.startswith("/api/"):
        reply = json_reply(Problem(message), status)
    else:
        g.engine_away = status == 503
        reply = Response(render_template("failure.html", status=status, message=message), status)
    if status == 503:
        reply.headers["Retry-After"] = str(_RETRY_SECONDS)
    if methods := getattr(error, "valid_methods", None):
        reply.allow.update(methods)
    return reply


def _describe(error: TrialsiftError | HTTPException) -> tuple[int, str]:
    if isinstance(error, RequestEntityTooLarge):
        return 413, TOO_LARGE
    if isinstance(error, HTTPException):
        return error.code or 500, error.description or error.name
    if isinstance(error, InputError):
        return 400, str(error)
    return 404 if isinstance(error, NotFoundError) else 503, str(error)


def add_safety_headers(reply: Response) -> Response:
    reply.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
    # An address can hold a patient's details, so no link may pass it on and no shared cache may keep it.
    reply.headers["Referrer-Policy"] = "no-referrer"
    reply.headers.setdefault("Cache-Control", "private, no-cache")
    reply.headers["X-Content-Type-Options"] = "nosniff"
    return reply

"""The calls that are answered. Every other one is refused."""

from flask import Blueprint, Response
from werkzeug.exceptions import HTTPException

from trialsift.model.errors import TrialsiftError
from trialsift.webui.es import documents, metadata, points_in_time, scrolls, searches
from trialsift.webui.es.wire import error_reply, refuse

_ANY_METHOD = ["GET", "POST", "PUT", "PATCH", "DELETE"]

blueprint = Blueprint("es", __name__, url_prefix="/es")
for calls in (searches, scrolls, points_in_time, documents, metadata):
    blueprint.register_blueprint(calls.blueprint)
blueprint.register_error_handler(TrialsiftError, error_reply)
blueprint.register_error_handler(HTTPException, error_reply)
blueprint.add_url_rule("/<path:rest>", view_func=refuse, methods=_ANY_METHOD)
blueprint.add_url_rule("/", view_func=refuse, methods=_ANY_METHOD[1:], strict_slashes=False)


@blueprint.after_request
def identify(reply: Response) -> Response:
    # The official clients refuse a reply without it.
    reply.headers["X-Elastic-Product"] = "Elasticsearch"
    return reply

"""The application factory."""

import traceback
from dataclasses import dataclass
from typing import Any

from flask import Flask
from werkzeug.exceptions import HTTPException

from trialsift.expander.search import Searcher
from trialsift.model.errors import TrialsiftError
from trialsift.webui import es, experiments, hosting
from trialsift.webui.api import views as api
from trialsift.webui.freshness import data_status_if_known
from trialsift.webui.pages import template_filters
from trialsift.webui.pages import views as pages
from trialsift.webui.replies import add_safety_headers, failure_reply
from trialsift.webui.uploads import MAX_BODY_BYTES, UploadingRequest

_STATIC_SECONDS = 600


@dataclass(frozen=True)
class WebSettings:
    allowed_hosts: tuple[str, ...] = ()
    prefix: str = ""


class _Application(Flask):
    request_class = UploadingRequest

    def log_exception(self, exc_info: Any) -> None:
        """Where a fault arose, but not its message, which may quote a query."""
        kind, _, stack = exc_info
        self.logger.error("%s at\n%s", kind.__name__, "".join(traceback.format_tb(stack)))


def create_app(searcher: Searcher, settings: WebSettings) -> Flask:
    app = _Application(__name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, MAX_FORM_MEMORY_SIZE=MAX_BODY_BYTES)
    # Or every page would wait for a check of each script and style.
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = _STATIC_SECONDS
    app.extensions.update(searcher=searcher, settings=settings)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(template_filters.FILTERS)
    app.add_template_global(data_status_if_known)

    app.register_blueprint(pages.blueprint)
    app.register_blueprint(api.blueprint)
    app.register_blueprint(es.blueprint)
    app.register_blueprint(experiments.blueprint)
    hosting.protect(app, settings.allowed_hosts, settings.prefix)

    app.register_error_handler(TrialsiftError, failure_reply)
    app.register_error_handler(HTTPException, failure_reply)
    app.after_request(add_safety_headers)
    return app

"""What running behind a reverse proxy needs: the Host check, a path prefix, health and readiness."""

from collections.abc import Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask
from werkzeug.wrappers import Response

from trialsift.indexer.generations.companion import LaterFormatError
from trialsift.indexer.generations.generation import OutdatedError
from trialsift.model.errors import TrialsiftError
from trialsift.webui.context import searcher

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
# Probes call by whatever address the container has, and learn nothing private from the answer.
_PROBES = ("/healthz", "/readyz")
_READY_SECONDS = 5


def protect(app: Flask, allowed_hosts: Iterable[str] = (), prefix: str = "") -> None:
    app.add_url_rule("/healthz", view_func=health)
    app.add_url_rule("/readyz", view_func=readiness)
    app.wsgi_app = _Gate(app.wsgi_app, allowed_hosts, prefix)  # type: ignore[method-assign]


def health() -> dict[str, str]:
    return {"status": "ok"}


def readiness() -> tuple[dict[str, str], int]:
    """Whether a search would be answered now."""
    try:
        index = searcher().generation().index
        searcher().engine.request("GET", f"/{index}/_count", timeout=_READY_SECONDS)
    except (OutdatedError, LaterFormatError) as error:
        return {"status": "unavailable", "needs": str(error)}, 503
    except TrialsiftError:
        return {"status": "unavailable"}, 503
    return {"status": "ready"}, 200


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


class _Gate:
    def __init__(self, application: WSGIApplication, allowed_hosts: Iterable[str], prefix: str) -> None:
        self.application = application
        self.hosts = {*LOOPBACK_HOSTS, *map(_host_name, allowed_hosts)} - {""}
        self.prefix = f"/{prefix.strip('/')}".rstrip("/")

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if self.prefix:
            # Some proxies strip the prefix and some pass it on.
            if path == self.prefix or path.startswith(f"{self.prefix}/"):
                path = path.removeprefix(self.prefix) or "/"
            environ.update(SCRIPT_NAME=self.prefix, PATH_INFO=path)
        # Otherwise any web page could read this server, by pointing a name of its own at the address.
        if _host_name(environ.get("HTTP_HOST", "")) not in self.hosts and path not in _PROBES:
            refusal = "This server does not answer to that host name; add it to TRIALSIFT_ALLOWED_HOSTS.\n"
            return Response(refusal, 400)(environ, start_response)
        return self.application(environ, start_response)

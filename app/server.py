"""The production web server: gunicorn, with a process to a core and a few threads in each."""

import gc
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click
from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from trialsift.expander.request import SearchRequest
from trialsift.expander.search import Searcher
from trialsift.model.errors import InputError, TrialsiftError
from trialsift.settings import Settings, connect
from trialsift.webui.application import WebSettings, create_app

_MOST_WORKERS = 4
_THREADS = 8


def address_options(command: Callable[..., None]) -> Callable[..., None]:
    host = click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on.")
    port = click.option(
        "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="Port."
    )
    return host(port(command))


def reserve(host: str, port: int) -> socket.socket:
    """Binds the port without listening yet, so that a port in use is known before a long load."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise InputError(
            f"Cannot listen on {host} port {port} ({error.strerror}); choose another with --port or --host."
        ) from None
    return listener


def serve(settings: Settings, listener: socket.socket) -> None:
    """Serves until Ctrl-C or SIGTERM, then raises SystemExit, in each worker too."""
    host, port = listener.getsockname()[:2]
    # Fails if another server has taken the port during a load; `reuse_port` would share it in silence.
    listener.listen()
    listener.close()
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"

    def announce(worker: Any) -> None:
        if worker.age == 1:
            print(f"Serving on http://{address}/ (Ctrl-C stops)", flush=True)

    options = {
        "bind": address,
        # The kernel then deals connections out evenly. Otherwise one worker takes a whole burst and keeps it.
        "reuse_port": True,
        "post_worker_init": announce,
        "workers": settings.workers or min(os.cpu_count() or 1, _MOST_WORKERS),
        "worker_class": "gthread",
        "threads": _THREADS,
        "keepalive": 75,
        "timeout": 120,
        "graceful_timeout": 5,
        # The application refuses a long query itself, and says what to do instead.
        "limit_request_line": 0,
        "loglevel": "warning",
        "logger_class": _DiscreetLogger,
        "control_socket_disable": True,
    }
    _Server(settings, options).run()


class _DiscreetLogger(Logger):  # type: ignore[misc]
    """gunicorn's reports of bad and failed requests quote the request line, which holds the query."""

    def warning(self, message: str, *args: object, **kwargs: object) -> None:
        if message.startswith("Invalid request"):
            message, args = "Refused a malformed request.", ()
        super().warning(message, *args)

    def exception(self, message: str, *args: object, **kwargs: object) -> None:
        if message.startswith("Error handling request"):
            self.error("A request failed with %s.", type(sys.exception()).__name__)
        else:
            super().exception(message, *args)


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, options: dict[str, Any]) -> None:
        self.settings = settings
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        """Runs in each worker, which so has connections of its own."""
        settings = self.settings
        searcher = Searcher(connect(settings, "reader"), settings.index, settings.home_hospital)
        # Loads the vocabulary and the weights now, instead of during somebody's first search.
        with suppress(TrialsiftError):
            searcher.search(SearchRequest(q="lung cancer EGFR"))
        gc.freeze()
        # A search makes thousands of objects and few cycles; the default would collect many times in each.
        gc.set_threshold(20_000)
        hosts = tuple(settings.allowed_hosts.replace(",", " ").split())
        return create_app(searcher, WebSettings(allowed_hosts=hosts, prefix=settings.prefix))

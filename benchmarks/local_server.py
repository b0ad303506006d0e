"""The production server as a process of its own on loopback, and a light client for it."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlencode, urlsplit

import msgspec
import psutil

TRIALSIFT = (sys.executable, "-P", "-m", "trialsift")
NO_REPLY = 0
_PATIENCE_SECONDS = 60


def run_trialsift(*arguments: str) -> None:
    done = subprocess.run([*TRIALSIFT, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"trialsift {arguments[0]} failed: {done.stderr}")


class LocalServer:
    def __init__(self, process: psutil.Process, address: str) -> None:
        self._process = process
        self._address = address
        self._thread = threading.local()

    def send(self, path: str, body: object = None, **query: str | int) -> tuple[int, bytes]:
        """A GET, or with a body a POST of JSON, on this thread's own connection."""
        if not hasattr(self._thread, "connection"):
            self._thread.connection = HTTPConnection(self._address, timeout=_PATIENCE_SECONDS)
        connection = self._thread.connection
        method, content = ("GET", None) if body is None else ("POST", msgspec.json.encode(body))
        try:
            connection.request(
                method, f"{path}?{urlencode(query)}", content, {"Content-Type": "application/json"}
            )
            reply = connection.getresponse()
            return reply.status, reply.read()
        except (OSError, HTTPException) as error:
            connection.close()
            return NO_REPLY, repr(error).encode()

    def fetch(self, path: str, body: object = None, **query: str | int) -> bytes:
        """A failure must stop the benchmark, as it would pass for a fast reply."""
        status, reply = self.send(path, body, **query)
        if status != 200:
            raise RuntimeError(f"{path} answered {status} to {body or query}: {reply[:300]!r}")
        return reply

    def reconnect(self) -> None:
        """The server closes a connection that has been idle."""
        self._thread = threading.local()

    def worker_megabytes(self) -> float:
        """The resident size of the largest worker."""
        return max(worker.memory_info().rss for worker in self._process.children()) / 1e6


@contextmanager
def local_server() -> Iterator[LocalServer]:
    with subprocess.Popen([*TRIALSIFT, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            announcement = process.stdout.readline() if process.stdout else ""
            if not announcement:
                raise RuntimeError("The server did not start.")
            server = LocalServer(psutil.Process(process.pid), urlsplit(announcement.split()[2]).netloc)
            server.fetch("/readyz")
            yield server
        finally:
            process.terminate()

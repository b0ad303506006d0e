"""Running trialsift as a user does, in processes of its own."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager

import urllib3

TRIALSIFT = (sys.executable, "-P", "-m", "trialsift")


def environment(program=TRIALSIFT, **settings):
    """The tests' environment, with no trialsift setting but those given."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("TRIALSIFT_")}
    if program is not TRIALSIFT:
        kept.pop("PYTHONPATH", None)  # or another install would run this checkout's code
    return kept | {f"TRIALSIFT_{name.upper()}": str(value) for name, value in settings.items()}


def run(*arguments, program=TRIALSIFT, cwd=None, **settings):
    command = [*program, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(program, **settings), cwd=cwd, capture_output=True, text=True, timeout=300
    )


def get(url, **options):
    return urllib3.request("GET", url, retries=False, timeout=60, **options)


class Server:
    def __init__(self, process, errors):
        self.process = process
        self._errors = errors
        found = next(filter(None, (re.match(r"Serving on (\S+)/", line) for line in process.stdout)), None)
        assert found, self.log()
        self.url = found[1]

    def log(self):
        self._errors.seek(0)
        return self._errors.read()

    def interrupt(self):
        """Ctrl-C, which a terminal sends to the whole process group."""
        os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(90)


@contextmanager
def serving(*arguments, program=TRIALSIFT, cwd=None, **settings):
    with (
        tempfile.TemporaryFile("a+") as errors,
        subprocess.Popen(
            [*program, *map(str, arguments), "--port", "0"],
            env=environment(program, workers=2, heap_mb=512, **settings),
            cwd=cwd,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            start_new_session=True,
        ) as process,
    ):
        try:
            yield Server(process, errors)
        finally:
            process.terminate()

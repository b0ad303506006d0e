"""Installing conda packages, in a process of its own: rattler's threads can crash Python as it exits."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path


def download(channel: str, packages: Sequence[str], prefix: Path) -> str | None:
    """Gives the cause if it failed."""
    command = [sys.executable, "-P", __file__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdin and child.stdout
        # Not as arguments, which other users can read: the channel's address can hold a password.
        print(json.dumps([channel, packages, str(prefix)]), file=child.stdin, flush=True)
        cause = child.stdout.read().partition("\n")[0]
        status = child.wait()
    return (cause or f"the installer ended with status {status}") if status else None


async def _install(channel: str, packages: list[str], prefix: str) -> None:
    import rattler

    records = await rattler.solve([channel], packages, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())


def _end_with_parent() -> None:
    sys.stdin.read()
    os._exit(1)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    order = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        asyncio.run(_install(*order))
    except Exception as error:  # rattler's errors have no base class of their own
        print(error, flush=True)
        os._exit(1)
    os._exit(0)

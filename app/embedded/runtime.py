"""Installing OpenSearch and its Java from conda-forge, and the plugin that guards it."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from trialsift.embedded.download import download
from trialsift.model.errors import UnavailableError

CHANNEL = "conda-forge"
_VERSION = "3.5.0"
# `process.py` passes the options that these versions' own start script would.
PACKAGES = (f"opensearch =={_VERSION}", "openjdk 25.*")
ENVIRONMENT = {"LC_ALL": "C.UTF-8"}
_GUARD_SOURCE = Path(__file__).parent / "data" / "Guard.java"
_GUARD_DESCRIPTOR = f"""\
name=trialsift-guard
description=Admits only requests that carry the key
version=1
classname=trialsift.Guard
java.version=21
opensearch.version={_VERSION}
"""


class Runtime:
    def __init__(self, prefix: Path, channel: str = CHANNEL) -> None:
        self.prefix = prefix
        self.channel = channel
        self.java = prefix / "lib" / "jvm" / "bin" / "java"
        self.opensearch = prefix / "libexec" / "opensearch"

    def ensure_installed(self) -> None:
        self._once("trialsift-receipt.txt", "\n".join(PACKAGES), self._install_engine)
        self._once("guard-receipt.txt", _GUARD_SOURCE.read_text() + _GUARD_DESCRIPTOR, self._install_guard)

    def _once(self, receipt_name: str, wanted: str, install: Callable[[], None]) -> None:
        # Written last, so that an interrupted install is done again.
        receipt = self.prefix / receipt_name
        if receipt.is_file() and receipt.read_text() == wanted:
            return
        # The engine may run as another user, who must be able to read it.
        umask = os.umask(0o022)
        try:
            install()
        finally:
            os.umask(umask)
        receipt.write_text(wanted)

    def _install_engine(self) -> None:
        print("Installing the search engine, once...", file=sys.stderr)
        shutil.rmtree(self.prefix, ignore_errors=True)
        if cause := download(self.channel, PACKAGES, self.prefix):
            cause = re.sub(r"//[^/\s]*@", "//", cause)
            raise UnavailableError(
                f"The engine could not be installed ({cause}); check the network, set "
                "TRIALSIFT_CONDA_CHANNEL to a mirror of conda-forge, or TRIALSIFT_URL to your own engine."
            )
        for folder in ("plugins", "logs", "extensions"):
            (self.opensearch / folder).mkdir(exist_ok=True)

    def _install_guard(self) -> None:
        """Compiled here, by the Java that came with the engine, so that the package holds no binary."""
        plugin, classes = self.opensearch / "plugins" / "trialsift-guard", self.prefix / "guard-classes"
        plugin.mkdir(exist_ok=True)
        self._run("javac", "-proc:none", "-cp", "lib/*", "-d", classes, _GUARD_SOURCE)
        self._run("jar", "--create", "--file", plugin / "guard.jar", "-C", classes, ".")
        shutil.rmtree(classes)
        (plugin / "plugin-descriptor.properties").write_text(_GUARD_DESCRIPTOR)

    def _run(self, tool: str, *arguments: str | Path) -> None:
        command = [self.java.with_name(tool), *arguments]
        done = subprocess.run(command, cwd=self.opensearch, env=ENVIRONMENT, capture_output=True, text=True)
        if done.returncode:
            raise UnavailableError(
                f"The engine's guard could not be built ({done.stderr[:200]}); delete {self.prefix}, "
                "which holds no trials, and try again."
            )

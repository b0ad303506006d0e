"""Installing OpenSearch and its Java from conda-forge."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

from trialsift.model.errors import UnavailableError

# `process.py` passes the options that these versions' own start script would.
PACKAGES = ("opensearch ==3.5.0", "openjdk 25.*")


class Runtime:
    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix
        self.java = prefix / "lib" / "jvm" / "bin" / "java"
        self.opensearch = prefix / "libexec" / "opensearch"

    def ensure_installed(self) -> None:
        # Written last, so that an interrupted install is done again.
        receipt = self.prefix / "trialsift-receipt.txt"
        wanted = "\n".join(PACKAGES)
        if receipt.is_file() and receipt.read_text() == wanted:
            return
        print("Installing the search engine, once...", file=sys.stderr)
        shutil.rmtree(self.prefix, ignore_errors=True)
        # The engine may run as another user, who must be able to read it.
        umask = os.umask(0o022)
        try:
            asyncio.run(self._install())
            for folder in ("plugins", "logs", "extensions"):
                (self.opensearch / folder).mkdir(exist_ok=True)
        finally:
            os.umask(umask)
        receipt.write_text(wanted)

    async def _install(self) -> None:
        import rattler

        try:
            machine = rattler.VirtualPackage.detect()
            records = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=machine)
            await rattler.install(records, self.prefix, show_progress=sys.stderr.isatty())
        except Exception as error:  # rattler's errors have no base class of their own
            cause = str(error).partition("\n")[0]
            raise UnavailableError(
                f"The engine could not be installed from conda-forge ({cause}); "
                "check the network, or set TRIALSIFT_URL to an engine of your own."
            ) from None

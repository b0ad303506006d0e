"""Configuring and launching the engine's process."""

import hashlib
import json
import os
import pwd
import subprocess
import threading
from collections.abc import Mapping
from pathlib import Path

import psutil

from trialsift.embedded.location import let_others_reach
from trialsift.embedded.runtime import CHANNEL, ENVIRONMENT, Runtime

_UNPRIVILEGED_USER = "nobody"
_OWNED_FOLDERS = ("config", "data", "logs", "tmp")

# No heap dump is asked for: it would hold queries.
_JAVA_OPTIONS = (
    "-XX:+UseG1GC",
    "-XX:+UseCompactObjectHeaders",
    "-XX:+ExitOnOutOfMemoryError",
    "-Xss1m",
    "--add-modules=jdk.incubator.vector",
    "--enable-native-access=ALL-UNNAMED",
    "--sun-misc-unsafe-memory-access=allow",
    "-javaagent:agent/opensearch-agent.jar",
    "-Djava.awt.headless=true",
    "-Djava.locale.providers=SPI,CLDR",
    "-Djna.nosys=true",
    "-Dio.netty.noUnsafe=true",
    "-Dio.netty.noKeySetOptimization=true",
    "-Dio.netty.recycler.maxCapacityPerThread=0",
    "-Dio.netty.allocator.numDirectArenas=0",
    "-Dlog4j.shutdownHookEnabled=false",
    "-Dlog4j2.disable.jmx=true",
    "-Dorg.apache.lucene.store.MMapDirectory.sharedArenaMaxPermits=1",
)

# Warnings only, and none about failed requests, which can quote a query.
_LOGGING = """\
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = [%d{ISO8601}][%p][%c{1.}] %m%n
rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
logger.requests.name = rest.suppressed
logger.requests.level = off
logger.searches.name = org.opensearch.action.search
logger.searches.level = off
"""


def log_file(folder: Path) -> Path:
    return folder / "engine.log"


def _config_option(folder: Path) -> str:
    return f"-Dopensearch.path.conf={folder / 'config'}"


def find(folder: Path, pid: int) -> psutil.Process | None:
    """The engine of `folder`, unless it has ended or its id has passed to another program."""
    try:
        process = psutil.Process(pid)
        return process if _config_option(folder) in process.cmdline() else None
    except psutil.Error:
        return None


def has_ended(pid: int) -> bool:
    """For watching a known process, whose command line is blank while it begins and while it ends."""
    try:
        process = psutil.Process(pid)
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    except psutil.NoSuchProcess:
        return True


def is_listening(folder: Path) -> bool:
    """Until the engine says that it has its port, another program could be answering there."""
    return _ports_file(folder).exists()


def _ports_file(folder: Path) -> Path:
    return folder / "logs" / "http.ports"


def launch(
    folder: Path,
    port: int,
    heap_mb: int,
    overrides: Mapping[str, object] | None = None,
    *,
    key: str | None,
    channel: str = CHANNEL,
) -> int:
    """Starts the engine, detached from this process and its terminal, and returns its id.

    With a `key`, it answers only requests that give it as their API key, and no other node can join it.
    """
    user = pwd.getpwnam(_UNPRIVILEGED_USER) if os.geteuid() == 0 else None
    if user:
        let_others_reach(folder)
    runtime = Runtime(folder / "runtime", channel)
    runtime.ensure_installed()
    _configure(folder, port, overrides or {})
    _ports_file(folder).unlink(missing_ok=True)
    if user:
        for path in [*(folder / name for name in _OWNED_FOLDERS), *(folder / "config").iterdir()]:
            os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
    command = [
        str(runtime.java),
        f"-Xms{heap_mb}m",
        f"-Xmx{heap_mb}m",
        *_JAVA_OPTIONS,
        f"-Djava.io.tmpdir={folder / 'tmp'}",
        f"-Dopensearch.path.home={runtime.opensearch}",
        "-Dopensearch.distribution.type=tar",
        _config_option(folder),
        *([_guard_option(key)] if key else []),
        "-cp",
        "lib/*",
        "org.opensearch.bootstrap.OpenSearch",
    ]
    with log_file(folder).open("wb") as log:
        os.fchmod(log.fileno(), 0o600)
        process = subprocess.Popen(
            command,
            cwd=runtime.opensearch,
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            user=user.pw_uid if user else None,
            group=user.pw_gid if user else None,
            extra_groups=[] if user else None,
        )
    # Collects its exit status, so that it leaves no zombie if it ends before this process does.
    threading.Thread(target=process.wait, daemon=True).start()
    return process.pid


def _guard_option(key: str) -> str:
    # Only a digest, since other users can read a command line.
    return f"-Dtrialsift.authorization.sha256={hashlib.sha256(f'ApiKey {key}'.encode()).hexdigest()}"


def _configure(folder: Path, port: int, overrides: Mapping[str, object]) -> None:
    for name in _OWNED_FOLDERS:
        (folder / name).mkdir(mode=0o700, exist_ok=True)
    settings = {
        "cluster.name": "trialsift",
        "node.name": "embedded",
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": 0,
        "node.portsfile": True,
        "path.data": str(folder / "data"),
        "path.logs": str(folder / "logs"),
        # The default shares of the disk would lock the index on a laptop with tens of gigabytes free.
        "cluster.routing.allocation.disk.watermark.low": "600mb",
        "cluster.routing.allocation.disk.watermark.high": "400mb",
        "cluster.routing.allocation.disk.watermark.flood_stage": "200mb",
        **overrides,
    }
    files = {
        "opensearch.yml": json.dumps(settings, indent=1, ensure_ascii=False),
        "log4j2.properties": _LOGGING,
    }
    for name, text in files.items():
        # The folder is the engine's user's, so root must not write through whatever lies there.
        (folder / "config" / name).unlink(missing_ok=True)
        with (folder / "config" / name).open("x", encoding="utf-8") as file:
            file.write(text)

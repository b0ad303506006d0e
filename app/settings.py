"""Settings, each read from the variable `TRIALSIFT_` + its name in capitals, and the engine they lead to."""

import os
import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Self

import msgspec
import platformdirs

from trialsift.indexer.engine.client import Engine
from trialsift.indexer.engine.pool import Pool
from trialsift.model.errors import InputError

if TYPE_CHECKING:
    from trialsift.embedded.lifecycle import EmbeddedEngine, Role

_ALIAS = re.compile(r"[a-z0-9][a-z0-9_.-]{0,99}")
_LEAST = {"shards": 1, "replicas": 0, "heap_mb": 256, "workers": 1}


def default_home() -> Path:
    # The engine refuses to run as root, and its unprivileged user cannot enter root's own folder.
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        return Path("/var/lib/trialsift")
    return platformdirs.user_data_path("trialsift")


@dataclass(frozen=True)
class Settings:
    home: Path = field(default_factory=default_home)
    # An external engine; the embedded one when None.
    url: str | None = field(default=None, repr=False)
    index: str = "trials"
    registry_url: str = "https://clinicaltrials.gov/api/v2"
    api_key: str | None = field(default=None, repr=False)
    username: str | None = None
    password: str = field(default="", repr=False)
    ca_file: str | None = None
    analyzer: str = "english"
    shards: int = 1
    # None leaves the number to the load.
    replicas: int | None = None
    heap_mb: int = 2048
    # Where the embedded engine is installed from. A mirror's address may hold credentials.
    conda_channel: str = field(default="conda-forge", repr=False)
    # Host names that the server answers to besides loopback's, with commas.
    allowed_hosts: str = ""
    # The path under which a reverse proxy shows the pages.
    prefix: str = ""
    # Hits say whether they are open here. It is written like the `facility` filter.
    home_hospital: str = ""
    # Server processes; one to a core, up to four, when None.
    workers: int | None = None

    def __post_init__(self) -> None:
        if not _ALIAS.fullmatch(self.index):
            raise InputError(
                f"{self.index!r} cannot name an index; use up to 100 of a-z, 0-9, '-', '_' and '.'."
            )
        for name, least in _LEAST.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise InputError(f"{variable_name(name)} is {value}; set it to {least} or more.")

    @classmethod
    def from_environment(cls) -> Self:
        values = {}
        for setting in fields(cls):
            variable = variable_name(setting.name)
            if text := os.environ.get(variable):
                try:
                    values[setting.name] = msgspec.convert(text, setting.type, strict=False, dec_hook=_path)
                except msgspec.ValidationError:
                    raise InputError(f"{variable} is {text!r}; set it to a whole number.") from None
        return cls(**values)

    def embedded_engine(self) -> "EmbeddedEngine":
        # Imported late: it needs Unix, which a client of an external engine does not.
        from trialsift.embedded.lifecycle import EmbeddedEngine

        return EmbeddedEngine(self.home, self.heap_mb, self.conda_channel)


def variable_name(setting: str) -> str:
    return f"TRIALSIFT_{setting.upper()}"


def _path(_: type, text: str) -> Path:
    return Path(text).expanduser().absolute()


def connect(settings: Settings, role: "Role" = "job") -> Engine:
    """The external engine if one is set, or else the embedded one, which is started if need be."""
    if not settings.url:
        return settings.embedded_engine().connect(role)
    pool = Pool(
        settings.url,
        api_key=settings.api_key,
        basic_auth=(settings.username, settings.password) if settings.username else None,
        ca_file=settings.ca_file,
        patient=role == "job",
    )
    return Engine(pool)

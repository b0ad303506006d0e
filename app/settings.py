"""Settings, each read from the variable `TRIALSIFT_` + its name in capitals, and the engine they lead to."""

import os
import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Self

import msgspec
import platformdirs

from trialsift.indexer.engine import Engine
from trialsift.model.errors import InputError

_ALIAS = re.compile(r"[a-z0-9][a-z0-9_.-]{0,99}")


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

    def __post_init__(self) -> None:
        if not _ALIAS.fullmatch(self.index):
            raise InputError(
                f"{self.index!r} cannot name an index; use up to 100 lower-case letters, digits, '-', '_' or '.'."
            )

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


def variable_name(setting: str) -> str:
    return f"TRIALSIFT_{setting.upper()}"


def _path(_: type, text: str) -> Path:
    return Path(text).expanduser().absolute()


def connect(settings: Settings) -> Engine:
    """The external engine if one is set, or else the embedded one, which is started if need be."""
    basic_auth = (settings.username, settings.password) if settings.username else None
    if settings.url:
        return Engine(settings.url, api_key=settings.api_key, basic_auth=basic_auth, ca_file=settings.ca_file)
    from trialsift.embedded import EmbeddedEngine

    return EmbeddedEngine(settings.home, settings.heap_mb).connect()

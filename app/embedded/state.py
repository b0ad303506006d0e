"""What a home records of its engine. It holds the key, so only the home's owner can read it."""

import os
from pathlib import Path
from typing import Self

import msgspec

from trialsift.indexer.engine.pool import Pool
from trialsift.model.errors import TrialsiftError

FORMAT = 2
_FILE = "state.json"


class State(msgspec.Struct):
    port: int
    pid: int
    ready: bool = False
    # New at each start. Format 1 has none.
    key: str = ""
    launched_at: float = 0.0
    # On purpose, so only a command starts it again, and not a server or a job that finds it gone.
    stopped: bool = False
    format: int = FORMAT

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        try:
            return msgspec.json.decode((folder / _FILE).read_bytes(), type=cls)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError:
            raise TrialsiftError(
                f"{folder / _FILE} is damaged; end the engine if it runs, and delete the file."
            ) from None

    def save(self, folder: Path) -> None:
        draft = folder / "state.draft"
        draft.unlink(missing_ok=True)
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(msgspec.json.encode(self))
        draft.replace(folder / _FILE)

    def pool(self, *, patient: bool) -> Pool:
        return Pool(f"http://127.0.0.1:{self.port}", api_key=self.key, patient=patient)

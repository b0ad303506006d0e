"""The indexes behind an alias, and switching between them.

trials                                      alias of the live generation, with trials.companion
trials.previous                             alias of the one before, with trials.previous.companion
trials.staged                               alias of one for a new release, while the old release still serves
trials-20260131-020000-9f3c1a               a generation's trials
trials-20260131-020000-9f3c1a.companion     all else that belongs to it
trials-20260131-020000-9f3c1a.draft         alias for writing, until it goes live
"""

import re
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from trialsift.indexer.engine.client import Engine, EngineError
from trialsift.indexer.generations import companion
from trialsift.model.errors import InputError, TrialsiftError

PREVIOUS = ".previous"
STAGED = ".staged"
DRAFT = ".draft"


def new_index_name(alias: str) -> str:
    return f"{alias}-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def ownership(alias: str, recipe: str) -> dict[str, Any]:
    """A mapping's `_meta`. Indexes of the same `recipe` hold the same document for the same trial."""
    return {"trialsift": {"alias": alias, "recipe": recipe}}


class Indexes:
    """The state at one moment. Holds only what trialsift made for this alias, by both name and mark."""

    def __init__(self, engine: Engine, alias: str) -> None:
        self._engine = engine
        self._alias = alias
        self._recipes: dict[str, str] = {}
        self._index_of: dict[str, str] = {}
        own_name = re.compile(rf"{re.escape(alias)}-\d{{8}}-\d{{6}}-[0-9a-f]{{6}}(?:\.companion)?")
        found = engine.request("GET", f"/{alias},{alias}-*", params={"ignore_unavailable": "true"})
        for index, details in found.items():
            mark = details["mappings"].get("_meta", {}).get("trialsift")
            if own_name.fullmatch(index) and isinstance(mark, dict) and mark.get("alias") == alias:
                self._recipes[index] = mark["recipe"]
                self._index_of |= dict.fromkeys(details["aliases"], index)
            elif alias in (index, *details["aliases"]):
                raise InputError(
                    f"The name {alias!r} belongs to an index that trialsift did not make for it; "
                    "choose another with TRIALSIFT_INDEX."
                )
        self.live = self._index_of.get(alias)
        self.previous = self._index_of.get(alias + PREVIOUS)
        self.staged = self._index_of.get(alias + STAGED)
        self.drafts = sorted(index for name, index in self._index_of.items() if name == index + DRAFT)

    def of_recipe(self, recipe: str, *, or_live: bool) -> list[str]:
        """Those to build on, the best first. A later draft is a copy of the oldest, and may be unfinished."""
        candidates = [*self.drafts, self.staged, self.live if or_live else None]
        return [index for index in candidates if index and self._recipes[index] == recipe]

    def stage(self, index: str) -> None:
        actions = [{"remove": {"index": index, "alias": index + DRAFT, "must_exist": True}}]
        if self.staged:
            actions += _both("remove", self.staged, self._alias + STAGED, must_exist=True)
        actions += _both("add", index, self._alias + STAGED, is_write_index=True)
        self._engine.request("POST", "/_aliases", {"actions": actions})

    def switch_to(self, index: str) -> None:
        """One call makes `index` live, and the live one the previous. It fails if another job got there."""
        actions = []
        if index != self.previous:
            actions.append({"remove": {"index": index, "alias": index + DRAFT, "must_exist": True}})
        if self.staged:
            actions += _both("remove", self.staged, self._alias + STAGED, must_exist=True)
        if self.previous:
            actions += _both("remove", self.previous, self._alias + PREVIOUS, must_exist=True)
        if self.live:
            actions += _both("remove", self.live, self._alias, must_exist=True)
            actions += _both("add", self.live, self._alias + PREVIOUS)
        # Nothing writes through the alias, but the engine refuses to give it a second write index.
        actions += _both("add", index, self._alias, is_write_index=True)
        self._engine.request("POST", "/_aliases", {"actions": actions})

    def unused(self, spared: str | None) -> list[str]:
        kept = (self.live, self.previous, self.staged, spared)
        return [index for index in self._recipes if index.removesuffix(companion.SUFFIX) not in kept]


def create_index(engine: Engine, path: str, body: dict[str, Any]) -> None:
    """Creates or clones one, unless it exists, and waits for its shards."""
    try:
        reply = engine.request("PUT", path, body, params={"timeout": "2m"}, timeout=180)
    except EngineError as error:
        if "resource_already_exists" not in str(error.body):
            raise
    else:
        if not reply["shards_acknowledged"]:
            raise TrialsiftError("The engine found no room for a new index; check its disk space and nodes.")


def delete_indexes(engine: Engine, indexes: Iterable[str]) -> None:
    for index in indexes:
        engine.request("DELETE", f"/{index}", params={"ignore_unavailable": "true"})


def _both(action: str, index: str, alias: str, **options: bool) -> list[dict[str, Any]]:
    return [
        {action: {"index": index + suffix, "alias": alias + suffix, **options}}
        for suffix in ("", companion.SUFFIX)
    ]

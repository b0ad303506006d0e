"""The phrases that the reader knows beside the vocabulary's names, as records in the TOML files here.

docs/reading.md says how to add one. Each example runs as a test.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

Genre = Literal["chart", "criteria"]
TokenKind = Literal[
    "disease", "drug", "marker", "procedure", "term", "therapy", "extent", "measure", "number", "date", "cue"
]
Record = TypeVar("Record")


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    # The roles of the phrase itself, which are also what it says of the tokens that it governs.
    gives: frozenset[str]
    # As `name_key` spells them. Braces list alternatives, and the longest phrase at a place wins.
    phrases: tuple[str, ...]
    # The phrase is itself something to speak of, as "metastatic" and "therapy" are.
    token: TokenKind = "cue"
    # The phrase may be a name as well, as mCRPC is.
    is_name: bool = False
    # In capitals the phrase is a name instead, as MET is.
    is_never_capitals: bool = False
    direction: Literal["none", "forward", "backward", "both"] = "none"
    targets: frozenset[TokenKind] = frozenset()
    # The most words between the phrase, or the last token that it governed, and the next.
    reach: int = 6
    # After its first target: every other one, those in a list of the same kind, or none.
    scope: Literal["clause", "list", "announced list", "first"] = "clause"
    terminators: frozenset[str] = frozenset()
    # What stands [in brackets] is governed, and what stands {in braces} is not.
    examples: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.direction != "none" and not (self.targets and self.examples):
            raise ValueError(f"the rule of {self.phrases[0]!r} needs targets and examples")


def read_records(name: str, record: type[Record]) -> list[Record]:
    tables = tomllib.loads((files(__name__) / f"{name}.toml").read_text("utf-8"))
    return [msgspec.convert(table, record) for table in tables["rule"]]


def rules_of(genre: Genre) -> list[Rule]:
    return read_records("shared", Rule) + read_records(genre, Rule)


def rules_by_phrase(genre: Genre) -> dict[str, list[Rule]]:
    found = defaultdict(list)
    for rule in rules_of(genre):
        for pattern in rule.phrases:
            for phrase in spell_out(pattern):
                found[phrase].append(rule)
    return found


def spell_out(pattern: str) -> Iterator[str]:
    return map("".join, product(*(part.split(",") for part in re.split(r"[{}]", pattern))))


@cache
def word_list(name: str) -> frozenset[str]:
    lines = (files(__name__) / f"{name}.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())

"""Finds the phrases of `data/cues.toml` and `data/settings.toml`, such as "no evidence of"."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import product

from trialsift.model.text.names.scanning import Scanner, automaton_scanner

Kinds = frozenset[str]
# start, end, and the lists that hold the phrase
Cue = tuple[int, int, Kinds]


def find_cues(folded: str, offset: int = 0) -> list[Cue]:
    scan, phrases = _cue_table()
    cues: list[Cue] = []
    for end, position in scan(folded):
        length, kinds = phrases[position]
        end += offset
        start = end - length
        while cues and start <= cues[-1][0]:
            cues.pop()
        if not cues or end > cues[-1][1]:
            cues.append((start, end, kinds))
    return cues


def kinds_in(cues: list[Cue]) -> Kinds:
    return cues[0][2] if len(cues) == 1 else frozenset().union(*[kinds for _, _, kinds in cues])


@cache
def _cue_table() -> tuple[Scanner, list[tuple[int, Kinds]]]:
    data = files("trialsift.model") / "data"
    lists = tomllib.loads(
        "".join((data / name).read_text("utf-8") for name in ("cues.toml", "settings.toml"))
    )
    kinds: dict[str, Kinds] = {}
    for names, patterns in lists.items():
        for pattern in patterns:
            for phrase in _spell_out(pattern):
                kinds[phrase] = kinds.get(phrase, frozenset()) | set(names.split("+"))
    return automaton_scanner(list(kinds)), [(len(phrase), found) for phrase, found in kinds.items()]


def _spell_out(pattern: str) -> Iterator[str]:
    return map("".join, product(*(part.split(",") for part in re.split(r"[{}]", pattern))))

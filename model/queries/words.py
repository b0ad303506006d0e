"""Tells the words worth searching for from those that any query or note has."""

from functools import cache
from importlib.resources import files


def is_telling(word: str) -> bool:
    return len(word) > 1 and not word.isdigit() and word.lower() not in _common_words()


@cache
def _common_words() -> frozenset[str]:
    return frozenset((files("trialsift.model") / "data" / "common_words.txt").read_text("utf-8").split())

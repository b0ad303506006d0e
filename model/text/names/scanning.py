"""Finds the vocabulary's keys, as whole words, in folded text.

A load builds an automaton, which takes seconds and then reads many megabytes a second. A query is
too short to repay that, so it walks the sorted keys instead. Both find the same keys.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import ahocorasick

# Gives each match's end and the key's position in the list: by end, and the longest first.
Scanner = Callable[[str], Iterable[tuple[int, int]]]

_WORD = re.compile(r"[^ ]+")


def automaton_scanner(keys: Sequence[str]) -> Scanner:
    automaton = ahocorasick.Automaton(ahocorasick.STORE_INTS)
    for position, key in enumerate(keys):
        automaton.add_word(f" {key} ", position)
    automaton.make_automaton()

    def scan(folded: str) -> Iterable[tuple[int, int]]:
        # `iter_long` loses overlapping matches, so the caller picks the longest.
        return [(last - 1, position) for last, position in automaton.iter(f" {folded} ")]

    return scan


def sorted_scanner(keys: Sequence[str]) -> Scanner:
    return partial(_scan_sorted, keys)


def _scan_sorted(keys: Sequence[str], folded: str) -> Iterator[tuple[int, int]]:
    open_starts: list[int] = []
    for word in _WORD.finditer(folded):
        starts, open_starts, end = [*open_starts, word.start()], [], word.end()
        for start in starts:
            phrase = folded[start:end]
            position = bisect_left(keys, phrase)
            if position < len(keys) and keys[position] == phrase:
                yield end, position
                position += 1
            if position < len(keys) and keys[position].startswith(phrase + " "):
                open_starts.append(start)

"""Joins the lines that a page's edge broke."""

import re
from itertools import groupby, pairwise

from trialsift.model.text.outline import BULLET

_OPEN_ENDED = re.compile(
    r"(?:[,&]|\w-|[a-z]/| \+|[-=]>|(?<!/)\b(?:an?|the|of|for|and|or|with|without|to|in|on|by|at|as|from"
    r"|was|were|is|are|has|have|had|no|not|but|then|after|than|that|which|who|his|her|s/p|never"
    r"|denies|until|since|NEVER|NO|NOT|FOR"
    r"|WITH|AND|OF|THE))$"
)
_LABEL = re.compile(r"[A-Za-z][\w /&()-]{0,40}:(?:\s|$)|[A-Z][A-Z /&-]{5,}$")
_DATE_OR_LINE = re.compile(r"\d{1,4}[/-]\d|(?:19|20)\d\d\b\W|\dL\b")
_NUMBERED = re.compile(r"\(?(\d{1,2})[.)]")
_VALUE_OR_ASIDE = re.compile(r"\d{1,3}(?:\.\d+)?[.,;%)]|\(")
_TABLE_ROW = re.compile(r"\S(?: {3,}|\t| ?\| ?|\.{4,})\S")
_ANSWER = re.compile(r": (?:no|a|in|on|\+)$", re.I)
_NARROWEST_PAGE = 50
_WIDEST_PAGE = 135
# Letters differ in width, so full lines differ in length.
_RAGGED = 8


def unwrap(text: str) -> str:
    """The text with a space for each line break that only wraps a sentence. Every position stays."""
    rows = text.split("\n")
    page = _Page([row.strip() for row in rows])
    ends = [row.rstrip() for row in rows]
    pairs = [(row, below.lstrip()) for row, below in pairwise([*ends, ""])]
    sure = [page.runs_on(row, below) for row, below in pairs]
    lengths = (len(row) for row, is_sure in zip(ends, sure, strict=True) if is_sure)
    width = max((length for length in lengths if length <= _WIDEST_PAGE), default=0) or _justified(ends)
    joined = []
    for row, (end, below), is_sure in zip(rows, pairs, sure, strict=True):
        if is_sure or (_is_full(end, below, width) and page.may_follow_a_full_line(end, below)):
            # A soft hyphen is invisible, and keeps "non-" and "small" together.
            is_split = end.endswith("-") and end[-2:-1].isalpha() and below[:1].islower()
            joined.append(end.ljust(len(row) + 1, "\u00ad" if is_split else " "))
        else:
            joined.append(f"{row}\n")
    return "".join(joined)[:-1]


def _justified(rows: list[str]) -> int:
    """The width of a paragraph of three lines or more in which each but the last is full, or else 0."""
    for is_text, group in groupby(rows, bool):
        lines = list(group)
        width = max(map(len, lines))
        is_prose = is_text and len(lines) > 2 and width <= _WIDEST_PAGE and lines[-1].endswith(".")
        if is_prose and all(_is_full(row, below, width + _RAGGED - 2) for row, below in pairwise(lines)):
            return width
    return 0


def _is_full(row: str, below: str, width: int) -> bool:
    """The next word would not have fitted."""
    with_next_word = len(row) + len(below.partition(" ")[0])
    return width >= _NARROWEST_PAGE and width - _RAGGED <= with_next_word and len(row) <= width + _RAGGED


class _Page:
    def __init__(self, rows: list[str]) -> None:
        self.numbers = {int(found[1]) for found in map(_NUMBERED.match, rows) if found}
        self.has_a_timeline = sum(bool(_DATE_OR_LINE.match(row)) for row in rows) > 1

    def runs_on(self, row: str, below: str) -> bool:
        """Its own words show it, whatever the page's width."""
        if not self._may_run_on(row, below):
            return False
        # An item of a list may end early before a long word.
        is_long = len(row) + (len(below.partition(" ")[0]) if BULLET.match(row) else 0) >= _NARROWEST_PAGE
        if row.endswith(":"):
            return is_long and ". " in row[-25:] and not _LABEL.match(below)
        ending = row[-8:].lower() if is_long and row.isupper() else row[-8:]
        if (last := _OPEN_ENDED.search(ending)) and not _ANSWER.search(ending):
            return self._goes_on_after(last[0], below, is_long)
        if not is_long or _LABEL.match(below):
            return False
        is_mid_sentence = below[:2].islower() and below[0].isalpha() and row[-1] != "."
        ends_a_value = row[-1].isalpha() and bool(_VALUE_OR_ASIDE.match(below))
        return is_mid_sentence or ends_a_value or row.count("(") > row.count(")")

    def may_follow_a_full_line(self, row: str, below: str) -> bool:
        opens_an_entry = _LABEL.match(below) or (self.has_a_timeline and _DATE_OR_LINE.match(below))
        return self._may_run_on(row, below) and not (row.endswith(":") or opens_an_entry)

    def _goes_on_after(self, last: str, below: str, is_long: bool) -> bool:
        if last.endswith("-"):
            return below[0].islower()
        if last.endswith("+"):
            return is_long and not _LABEL.match(below)
        return not (last == "," and _LABEL.match(below))

    def _may_run_on(self, row: str, below: str) -> bool:
        return bool(row and below) and not (self._is_an_item(below) or _TABLE_ROW.search(row))

    def _is_an_item(self, row: str) -> bool:
        """A number that no other line counts on from, as that of a wrapped "KPS 80.", is no bullet."""
        if found := _NUMBERED.match(row):
            number = int(found[1])
            return bool(BULLET.match(row)) and not self.numbers.isdisjoint((number - 1, number + 1))
        return bool(BULLET.match(row))

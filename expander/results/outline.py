"""The lines around a criterion, without which it can be misread."""

import re
from bisect import bisect_right
from operator import attrgetter

from trialsift.model.eligibility.requirements import Criterion, Side
from trialsift.model.eligibility.sides import is_bare_heading

# Of "Patients must meet all of the following criteria". With `any`, `one` or `not`, a heading says more.
_STOCK_WORDS = re.compile(
    r"(?:\W*\b(?:a|all|appl(?:y|ies)|are|be|criteria|eligib\w+|enrol\w+|following|for|fulfill?|if|in"
    r"|include[sd]?|inclusion|individuals?|is|meets?|must|of|only|order|participa\w+|patients?|study"
    r"|subjects?|the|these|they|this|to|trial|who|will)\b)+\W*",
    re.I,
)


def line_at(lines: list[Criterion], position: int) -> int:
    return max(0, bisect_right(lines, position, key=attrgetter("start")) - 1)


def parents_of(lines: list[Criterion], at: int, criteria: str) -> list[str]:
    """The outermost first, less a heading that only names the side."""
    if (parent := lines[at].parent) is None:
        return []
    words = criteria[lines[parent].start : lines[parent].end]
    return parents_of(lines, parent, criteria) + (
        [] if _only_names_a_side(words, lines[parent].side) else [words]
    )


def _only_names_a_side(words: str, side: Side) -> bool:
    return is_bare_heading(words) or (side == "inclusion" and bool(_STOCK_WORDS.fullmatch(words)))


def details_of(lines: list[Criterion], at: int, criteria: str) -> list[str]:
    """The lines under it that have no verdict of their own."""
    under = {at}
    for position in range(at + 1, len(lines)):
        if lines[position].parent in under and lines[position].requirement is None:
            under.add(position)
    return [criteria[lines[position].start : lines[position].end] for position in sorted(under - {at})]

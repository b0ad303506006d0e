"""A trial's ten fields and its arms as one text, in which a single number finds a mention again."""

import re
from bisect import bisect_right
from itertools import accumulate

from trialsift.model import tags
from trialsift.model.concepts import Span
from trialsift.model.trial import Trial

SECTION_NAMES = {
    tags.TITLE: "title",
    tags.CONDITION: "condition",
    tags.KEYWORD: "keyword",
    tags.INTERVENTION: "intervention",
    tags.SUMMARY: "summary",
    tags.INCLUSION: "inclusion",
    tags.BODY: "body",
    tags.EXCLUSION: "exclusion",
}
# The criteria stand whole under `INCLUSION`; their outline tells the sides apart.
SECTIONS = "".join(SECTION_NAMES).removesuffix(tags.EXCLUSION)
# Two characters, so that no name is found across the end of an item.
_BREAK = "\n\n"
_ITEM = re.compile(r"[^\n]+")
_LENGTH_BITS = 8
_LONGEST_SPAN = (1 << _LENGTH_BITS) - 1


class Layout:
    def __init__(self, trial: Trial) -> None:
        drugs = (name for given in trial.interventions for name in (given.name, *given.other_names))
        # A master protocol may name its markers nowhere else.
        arms = (words for arm in trial.arms for words in (arm.label, arm.description))
        sections = (
            f"{trial.title}{_BREAK}{trial.official_title}",
            _BREAK.join(trial.conditions),
            _BREAK.join(trial.keywords),
            _BREAK.join(drugs),
            trial.summary,
            trial.criteria,
            _BREAK.join((trial.description, *trial.primary_outcomes, *trial.secondary_outcomes, *arms)),
        )
        self.text = _BREAK.join(sections)
        self.ends = list(accumulate(len(section) + len(_BREAK) for section in sections))

    def section_at(self, position: int) -> str:
        return SECTIONS[bisect_right(self.ends, position)]

    def items(self, section: str) -> list[Span]:
        """Each title, each condition, or the like."""
        start, end = self.bounds(section)
        return [item.span() for item in _ITEM.finditer(self.text, start, end)]

    def bounds(self, section: str) -> tuple[int, int]:
        at = SECTIONS.index(section)
        return self.ends[at - 1] if at else 0, self.ends[at]


def pack_span(start: int, end: int) -> int:
    return start << _LENGTH_BITS | (end - start if end - start < _LONGEST_SPAN else _LONGEST_SPAN)


def unpack_span(span: int) -> tuple[int, int]:
    start = span >> _LENGTH_BITS
    return start, start + (span & _LONGEST_SPAN)

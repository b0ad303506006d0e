"""A trial's criteria as the numbered lines that were labelled. Line 0 is its title and conditions."""

import re
from bisect import bisect_right
from itertools import accumulate

from reading.labelled import Place, checksum
from reading.subject import Verdict
from trialsift.model.trial import Trial

_BULLET = re.compile(r" *(?:-|\d+\.) ")
_HEADING = re.compile(r"clusion|eligib\w+ criteria|characteristics|concurrent therapy", re.IGNORECASE)
_SHOWN = 330


class Lines:
    def __init__(self, trial: Trial, criteria: str) -> None:
        lines = criteria.split("\n")
        self.id = trial.nct_id
        self.texts = [f"{trial.title or trial.official_title} / {'; '.join(trial.conditions)}", *lines]
        self._starts = list(accumulate((len(line) + 1 for line in lines[:-1]), initial=0))

    def place(self, number: int) -> Place | None:
        if number == 0:
            return None
        start, text = self._starts[number - 1], self.texts[number]
        return Place(start, start + len(text), checksum(text))

    def number(self, place: Place | None) -> int | None:
        """The nearest line with the label's checksum, or None when the text has changed."""
        if place is None:
            return 0
        numbers = sorted(range(1, len(self.texts)), key=lambda at: abs(self._starts[at - 1] - place.start))
        return next((at for at in numbers if checksum(self.texts[at]) == place.checksum), None)

    def under(self, verdict: Verdict) -> set[int]:
        if verdict.span is None:
            return {0}
        start, end = verdict.span
        return set(
            range(bisect_right(self._starts, start), bisect_right(self._starts, max(start, end - 1)) + 1)
        )

    def parent(self, number: int) -> int | None:
        """The line that this one is indented under, or the unbulleted lead-in to its list."""
        line = self.texts[number]
        for at in range(number - 1, 0, -1):
            above = self.texts[at]
            if _indent(above) < _indent(line):
                return at
            if _indent(above) == _indent(line):
                is_item = _BULLET.match(above)
                leads_in = above.endswith(":") and not _HEADING.search(above)
                if leads_in and (at == number - 1 or (_BULLET.match(line) and not is_item)):
                    return at
                if not is_item and not _indent(line):
                    return None
        return None

    def ancestors(self, number: int) -> set[int]:
        parent = self.parent(number)
        return {parent, *self.ancestors(parent)} if parent else set()

    def are_kin(self, one: int, other: int) -> bool:
        """The same line, or one nested in the other."""
        return one == other or min(one, other) in self.ancestors(max(one, other))

    def show(self, number: int) -> str:
        parent = self.parent(number)
        above = f"  [under: {shorten(self.texts[parent], 110)}]" if parent else ""
        return f"{self.id}:{number} {shorten(self.texts[number])}{above}"

    def said(self, verdicts: list[Verdict]) -> str:
        return "; ".join(f"{v.verdict} at {min(self.under(v))}: {v.reason}" for v in verdicts) or "nothing"


def shorten(text: str, most: int = _SHOWN) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[:most]}…"


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())

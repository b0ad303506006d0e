"""Chooses lines of a trial's criteria. A line comes with all that it stands under, and with its details."""

from collections.abc import Callable
from typing import NamedTuple

from trialsift.expander.results.details import TrialDetails
from trialsift.expander.results.topics import ROUTINE
from trialsift.model.concepts import Span
from trialsift.model.eligibility.checklist import Checklist, Item
from trialsift.webui.context import vocabulary

_WITHOUT_VERDICT = ("heading", "detail")
_HISTORY = ("diagnosis", "stage", "treated", "prior_lines", "fitness")


class Line(NamedTuple):
    item: Item
    marks: list[Span]
    # False for a heading, a detail, and a criterion that is shown only for the line under it.
    is_judged: bool


class Outline:
    def __init__(self, trial: TrialDetails, checklist: Checklist) -> None:
        self.checklist = checklist
        self._marks = {line.text: line.marks for line in (*trial.inclusion, *trial.exclusion)}

    def failing(self) -> list[Line]:
        return self._lines(lambda item: item.verdict == "fails")

    def fitting(self) -> list[Line]:
        """Those that ask for what the patient has. Most that pass only name what they do not have."""
        return self._lines(lambda item: item.reason.startswith("Fits") and self._is_a_marked_pass(item))

    def doubtful(self) -> list[Line]:
        """Unknown, and touching on what is known of the patient, or asking for a marker or a history."""
        return self._lines(self._is_doubtful)

    def side(self, side: str, own_only: bool = False) -> list[Line]:
        """With `own_only`, less the lines that all cohorts share."""

        def is_shown(item: Item) -> bool:
            return item.side == side and item.kind != "title" and (bool(item.cohorts) or not own_only)

        return self._lines(is_shown, with_headings=True)

    def title(self) -> list[Line]:
        return self._lines(lambda item: item.kind == "title")

    def _is_a_marked_pass(self, item: Item) -> bool:
        return item.verdict == "passes" and bool(self._marks.get(item.text))

    def _is_doubtful(self, item: Item) -> bool:
        if item.verdict != "unknown" or item.id in ROUTINE:
            return False
        is_needed = item.side == "inclusion" and (item.id in _HISTORY or vocabulary().get(item.id))
        return bool(is_needed or item.fact or self._marks.get(item.text))

    def _lines(self, is_wanted: Callable[[Item], bool], with_headings: bool = False) -> list[Line]:
        items = self.checklist.items
        wanted = {
            at
            for at, item in enumerate(items)
            if is_wanted(item) and (with_headings or item.kind not in _WITHOUT_VERDICT)
        }
        shown = set(wanted)
        for at, item in enumerate(items):
            if item.parent in shown and item.kind in _WITHOUT_VERDICT:
                shown.add(at)
        for at in reversed(range(len(items))):
            if at in shown and (parent := items[at].parent) is not None:
                shown.add(parent)
        return [
            Line(item, self._marks.get(item.text, []), at in wanted and item.kind not in _WITHOUT_VERDICT)
            for at, item in enumerate(items)
            if at in shown
        ]

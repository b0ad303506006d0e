"""Finds words for the stage and the line of treatment, as in "metastatic" and "first-line"."""

import re

from trialsift.model.tagging.cues import find_cues

_SETTINGS = frozenset({"advanced", "early", "untreated", "pretreated"})
_AFTER = re.compile(r"\b(?:after|on|following|to|failed|prior|previous|received|during|completed|s p|post) $")
_NEGATION_REACH = len(" evidence of distant ")


def find_setting(folded: str, start: int, end: int) -> dict[str, tuple[int, int]]:
    """The span where each of advanced, early, untreated and pretreated is first stated."""
    setting: dict[str, tuple[int, int]] = {}
    denial = -_NEGATION_REACH - 1
    for cue_start, cue_end, kinds in find_cues(folded[start:end], start):
        if "negation" in kinds:
            denial = cue_end
        for kind in kinds & _SETTINGS:
            # "After first-line therapy" speaks of patients who have been treated.
            is_past = _AFTER.search(folded, max(0, cue_start - 12), cue_start)
            # Two spaces are a folded comma, which ends a denial.
            is_denied = cue_start - denial <= _NEGATION_REACH and "  " not in folded[denial:cue_start]
            if not is_denied and not (is_past and kind == "early"):
                setting.setdefault(
                    "pretreated" if is_past and kind == "untreated" else kind, (cue_start, cue_end)
                )
    return setting

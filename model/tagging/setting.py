"""Finds words for the stage and the line of treatment, as in "metastatic" and "first-line"."""

import re
from collections.abc import Iterator

from trialsift.model.tagging.cues import Cue, find_cues

_SETTINGS = frozenset({"advanced", "early", "untreated", "pretreated", "recurrent"})
_AFTER = re.compile(r"\b(?:after|on|following|to|failed|prior|previous|received|during|completed|s p|post) $")
_NEGATION_REACH = len(" evidence of distant ")
# Two spaces are a folded colon.
_NONE_FOUND = re.compile(r"  (?:none|no|negative|absent|not identified)(?: {2}| ?$)")
_NAIVE = re.compile(
    r"(?:(?:no|never had|without) (?:prior|previous) (?:systemic )?(?:therap(?:y|ies)|treatments?)"
    r"|(?:never|not previously|not yet) (?:been )?treated"
    r"|no (?:treatment|therapy) (?:to date|so far|yet))\b(?! with)"
)
_TNM = re.compile(r"t(?<![a-bd-oq-z\d]t)([0-4x])[a-d]? ?[cp]?n([0-3x])[a-c]?(?: ?[cp]?m([01x])[a-d]?)?\b")


def find_setting(folded: str, start: int, end: int) -> dict[str, tuple[int, int]]:
    """The span where each of advanced, early, untreated, pretreated and recurrent is first stated."""
    setting: dict[str, tuple[int, int]] = {}
    denial = -_NEGATION_REACH - 1
    for cue_start, cue_end, kinds in [*find_cues(folded[start:end], start), *_tnm(folded, start, end)]:
        for kind in kinds & _SETTINGS:
            # "After first-line therapy" speaks of patients who have been treated.
            is_past = _AFTER.search(folded, max(0, cue_start - 12), cue_start)
            # Two spaces are a folded comma, which ends a denial.
            is_denied = 0 <= cue_start - denial <= _NEGATION_REACH and "  " not in folded[denial:cue_start]
            if not (is_denied or (is_past and kind == "early") or _NONE_FOUND.match(folded, cue_end)):
                setting.setdefault(
                    "pretreated" if is_past and kind == "untreated" else kind, (cue_start, cue_end)
                )
        if "negation" in kinds:
            denial = cue_end
            if naive := _NAIVE.match(folded, cue_start, end):
                setting.setdefault("untreated", naive.span())
    if "early" in setting and setting["early"] < setting.get("recurrent", (0, 0)):
        # The stage at diagnosis is out of date once the cancer has come back.
        del setting["early"]
    # A recurrent glioma has been treated, but "recurrent or metastatic" cancer may await its first line.
    if "recurrent" in setting and "advanced" not in setting:
        setting.setdefault("pretreated", setting["recurrent"])
    return setting


def _tnm(folded: str, start: int, end: int) -> Iterator[Cue]:
    for stage in _TNM.finditer(folded, start, end):
        tumour, nodes, spread = stage.groups()
        first = folded.rfind(" ", 0, stage.start()) + 1
        if spread == "1":
            yield first, stage.end(), frozenset({"advanced"})
        elif tumour + nodes in ("10", "20", "30", "11", "21"):
            yield first, stage.end(), frozenset({"early"})

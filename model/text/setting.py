"""Finds words for the stage and the line of treatment, as in "metastatic" and "first-line"."""

import re
from collections.abc import Iterator

from trialsift.model.text.cues import Cue, find_cues

_SETTINGS = frozenset({"advanced", "early", "untreated", "pretreated", "recurrent"})
_WANTED = _SETTINGS | {"regional", "unresectable", "resected"}
_AFTER = re.compile(
    r"\b(?:after|on|following|to|failed|failure of|prior|previous|received|during|completed|s p|post) $"
)
_EARLY = re.compile(r"early(?! stage)")
_NEGATION_REACH = len(" evidence of distant ")
_EVIDENCE = re.compile(r" (?:\w+ ){1,3}evidence of (?:\w+ )?")
# Two spaces are a folded colon.
_NONE_FOUND = re.compile(r"  (?:none|no|negative|absent|not identified)(?: {2}| ?$)")
_NAIVE = re.compile(
    r"(?:(?:no|without) (?:prior|previous)|(?<=ha[ds] )no|(?<=received )no"
    r"|(?:not|never) (?:yet )?(?:had|received|started|begun)(?: any)?(?: prior| previous)?)"
    r" (?:systemic |anti ?cancer |cancer )?(?:therap(?:y|ies)|treatments?)\b"
    r"(?! (?:with|since|in the [lp]ast))"
    r"|(?:never|not previously|not yet) (?:been )?treated\b(?! with)"
    r"|no (?:systemic )?(?:treatment|therapy) (?:to date|so far|yet)"
)
# A relapse that has yet to happen.
_FEARED = re.compile(r"\b(?:(?:prevent|predict|reduc|detect|prophyla)\w*|risk (?:of|for)) (?:\w* ){0,4}$")
_OUTCOME = re.compile(r" (?:free|prevention|prophylaxis|risk|rate)")
_FEAR_REACH = 50
_TNM = re.compile(r"t(?<![a-bd-oq-z\d]t)([0-4x])[a-d]? ?[cp]?n([0-3x])[a-c]?(?: ?[cp]?m([01x])[a-d]?)?\b")


def find_setting(folded: str, start: int, end: int) -> dict[str, tuple[int, int]]:
    """The span where each of advanced, early, untreated, pretreated and recurrent is first stated."""
    setting: dict[str, tuple[int, int]] = {}
    for kind, span in _stated(folded, start, end):
        setting.setdefault(kind, span)
    # Locally advanced cancer has trials of its own, which bar metastases whether or not it is resectable.
    if "unresectable" in setting and "regional" not in setting:
        setting.setdefault("advanced", setting["unresectable"])
    elif setting.keys() >= {"regional", "resected"} and setting.keys().isdisjoint(
        ("advanced", "unresectable")
    ):
        setting.setdefault("early", setting["resected"])
    if "early" in setting and setting["early"] < setting.get("recurrent", (0, 0)):
        # The stage at diagnosis is out of date once the cancer has come back.
        del setting["early"]
    # A recurrent glioma has been treated, but "recurrent or metastatic" cancer may await its first line.
    if "recurrent" in setting and setting.keys().isdisjoint(("advanced", "regional")):
        setting.setdefault("pretreated", setting["recurrent"])
    return {kind: span for kind, span in setting.items() if kind in _SETTINGS}


def _stated(folded: str, start: int, end: int) -> Iterator[tuple[str, tuple[int, int]]]:
    denial = -_NEGATION_REACH - 1
    for cue_start, cue_end, kinds in [*find_cues(folded[start:end], start), *_tnm(folded, start, end)]:
        for kind in kinds & _WANTED:
            # "After first-line therapy" speaks of patients who have been treated.
            is_past = _AFTER.search(folded, max(0, cue_start - 12), cue_start)
            # Two spaces are a folded comma, which ends a denial.
            is_near = 0 <= cue_start - denial <= _NEGATION_REACH and "  " not in folded[denial:cue_start]
            is_denied = is_near or (denial > 0 and _EVIDENCE.fullmatch(folded, denial, cue_start))
            is_absent = (
                is_denied or _NONE_FOUND.match(folded, cue_end) or _is_feared(folded, cue_start, cue_end)
            )
            # In "early HER2-positive cancer", the rest of the phrase is a name in its own right.
            is_adjective = _EARLY.match(folded, cue_start)
            span = is_adjective.span() if is_adjective else (cue_start, cue_end)
            if not (is_absent or (is_past and kind == "early")):
                yield "pretreated" if is_past and kind == "untreated" else kind, span
        if "negation" in kinds:
            if naive := _NAIVE.match(folded, cue_start, end):
                yield "untreated", naive.span()
            # "No treatment for metastatic disease" does not deny the disease.
            if not (naive and folded.startswith(" for ", naive.end())):
                denial = cue_end


def _is_feared(folded: str, start: int, end: int) -> bool:
    return folded.endswith("relapse", start, end) and bool(
        _OUTCOME.match(folded, end) or _FEARED.search(folded, max(0, start - _FEAR_REACH), start)
    )


def _tnm(folded: str, start: int, end: int) -> Iterator[Cue]:
    for stage in _TNM.finditer(folded, start, end):
        tumour, nodes, spread = stage.groups()
        first = folded.rfind(" ", 0, stage.start()) + 1
        if spread == "1":
            yield first, stage.end(), frozenset({"advanced"})
        elif tumour + nodes in ("10", "20", "30", "11", "21"):
            yield first, stage.end(), frozenset({"early"})

"""What a number beside a marker says: `TMB 3 mut/Mb` is low, `ER <10%` negative."""

import re
from typing import NamedTuple

from trialsift.model.concepts import Mention, Polarity

PD_L1 = "gene:CD274"
_TMB = "marker:TMB"
_HRD = "marker:HRD"
_HORMONE_RECEPTORS = ("marker:ER", "marker:PR", "marker:HR")

HIGH_TMB = 10  # mutations per megabase
_HIGH_HRD = 42  # genomic instability score
_HIGH_PD_L1 = 50  # percent of tumour cells
_AMPLIFIED_RATIO = 2
# Trials of triple-negative cancer draw the line at anything up to this percentage.
_WEAK_RECEPTOR = 10

_NUMBER = r"\d{1,3}(?:\.\d{1,3})?"
_BELOW = r"<[/ ]?=?|=<|(?:less|lower|fewer) than(?: or equal to)?|below|under|up to"
_ABOVE = r">[/ ]?=?|=>|(?:greater|more|higher) than(?: or equal to)?|above|over|at least"
_UNIT = r"%|percent|mut(?:ation)?s?(?: ?/ ?| per )(?:mb|megabase)|m/mb"
SCORE = (
    rf"(?:(?P<below>{_BELOW})|(?P<above>{_ABOVE}))? ?(?P<number>{_NUMBER})"
    rf"(?:%?(?: ?- ?| to ){_NUMBER})?"
    rf"(?: ?(?P<unit>{_UNIT})|(?![a-z\d+/-]|\.\d| ?(?:y[ero]|months?|weeks?|days?|lines?|prior|[mf]\b)))"
    r"(?P<or_more> or (?:more|greater|higher|above))?"
)
_SCALE = re.compile(r"\b(?:ratio|cps|tps|score|ihc)\b")
_BURDEN = re.compile(rf"(?<![\d.]){SCORE} $")
_BURDEN_REACH = 40


class Verdict(NamedTuple):
    polarity: Polarity | None
    is_high: bool | None = None


def read_score(marker_id: str, score: re.Match[str], said_before: str) -> Verdict | None:
    """None if the number is no score of this marker."""
    value = float(score["number"])
    is_below, is_above = bool(score["below"]), bool(score["above"] or score["or_more"])
    scales = _SCALE.findall(said_before)

    def is_under(cutoff: float) -> bool:
        return not is_above and (value <= cutoff if is_below else value < cutoff)

    if marker_id == _TMB:
        return Verdict("low" if is_below or is_under(HIGH_TMB) else "positive")
    if marker_id == _HRD and "score" in scales:
        return Verdict("negative" if is_below or is_under(_HIGH_HRD) else "positive")
    if "ratio" in scales:
        return Verdict("negative" if is_under(_AMPLIFIED_RATIO) else "positive")
    if not (
        score["unit"] or score["number"] == "0" or (marker_id == PD_L1 and (scales or is_below or is_above))
    ):
        return None
    if marker_id == PD_L1 and not is_under(1):
        is_share = bool(score["unit"] or "tps" in scales) and "cps" not in scales
        return _pd_l1(value, is_below, is_above, is_share)
    if marker_id == PD_L1 or marker_id in _HORMONE_RECEPTORS:
        return Verdict("negative" if is_under(_WEAK_RECEPTOR if is_below else 1) else "positive")
    if is_below:
        return Verdict("negative") if value <= 1 else None
    return Verdict("positive" if value or is_above else "negative")


def read_burden_before(lowered: str, name: Mention) -> tuple[int, Verdict] | None:
    """Where the number starts in "12 mut/Mb TMB", and what it says."""
    if name.id != _TMB:
        return None
    score = _BURDEN.search(lowered, max(0, name.start - _BURDEN_REACH), name.start)
    verdict = score and score["unit"] not in (None, "%") and read_score(_TMB, score, "")
    return (score.start(), verdict) if score and verdict else None


def _pd_l1(value: float, is_below: bool, is_above: bool, is_share: bool) -> Verdict:
    if is_below:
        return Verdict(None, is_high=False)
    if not is_share or (is_above and value < _HIGH_PD_L1 - 1):
        return Verdict("positive")
    return Verdict("positive", is_high=is_above or value >= _HIGH_PD_L1)

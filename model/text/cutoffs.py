"""A trial's own cut-off for a marker, where it is not the usual one: `TMB ≥ 16`, `ER ≥ 50%`, `HER2 3+`."""

import re
from math import inf
from typing import NamedTuple

from trialsift.model.text.folding import Text
from trialsift.model.text.markers.scores import HIGH_TMB, SCORE
from trialsift.model.text.quantities import Quantity
from trialsift.model.text.readings import Reading
from trialsift.model.text.tokens import Token

# For each marker, its measure and the value from which a result is called positive.
_SCORED = {"marker:TMB": ("tmb", HIGH_TMB), "marker:ER": ("er", 1), "marker:PR": ("pr", 1)}
_SCORE = re.compile(rf"(?<![\d.]){SCORE}")
_HER2 = ("gene:ERBB2", "variant:ERBB2:overexpression")
_STRONG_STAIN = re.compile(r"(?<![\d-])3 ?\+")
_FAINTER = re.compile(r"ultra|(?<![\d.])0(?![\d.]\d)")
_ANOTHER_WAY_IN = re.compile(r"[12] ?\+|\b[cdfs]?ish\b|in situ|amplif|\bngs\b")
_TAKES_IN_ITS_NUMBER = re.compile(r"[=≤≥≦≧⩽⩾]|equal|at least|up to|or (?:more|greater|higher|above)")


class Cutoff(NamedTuple):
    # None for a stain fainter than any score, as "HER2-ultralow" is.
    reading: Reading | None
    # Not all who have the usual result reach it; otherwise some reach it without that result.
    is_stricter: bool


def cutoff_of(marker: Token, text: Text, sentence_end: int) -> Cutoff | None:
    if marker.id in _HER2 and marker.value.polarity == "positive":
        is_strong = _STRONG_STAIN.search(text.lowered, marker.start, marker.end)
        if is_strong and not _ANOTHER_WAY_IN.search(text.lowered, marker.start, sentence_end):
            return Cutoff(Reading(("her2-ihc",), Quantity(3, inf), [marker]), True)
    if marker.id in _HER2 and marker.value.polarity == "low":
        is_fainter = _FAINTER.search(text.lowered, marker.start, sentence_end)
        return Cutoff(None, False) if is_fainter else None
    score = _SCORE.search(text.lowered, marker.start, marker.end) if marker.id in _SCORED else None
    if score is None or not (score["below"] or score["above"] or score["or_more"]):
        return None
    (name, usual), value = _SCORED[marker.id], float(score["number"])
    if value == usual or (name == "tmb" and score["unit"] in ("%", "percent")):
        return None
    is_strict = not _TAKES_IN_ITS_NUMBER.search(text.written[score.start() : score.end()].lower())
    ends = (-inf, value) if score["below"] else (value, inf)
    reading = Reading((name,), Quantity(*ends, "", is_strict), [marker])
    if score["below"] and marker.value.polarity == "positive":
        return Cutoff(reading, True)
    return Cutoff(reading, (value > usual) != bool(score["below"]))

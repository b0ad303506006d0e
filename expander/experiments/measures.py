"""The measures of one ranked list, as trec_eval defines them and ir_measures spells them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import log2
from typing import NamedTuple

from trialsift.model.errors import InputError

DEPTH = 1000
# Before a metric's name: drop the unjudged trials from the list first.
JUDGED_ONLY = "judged "


class _Graded(NamedTuple):
    """A list down to the cut-off, beside its topic's judgments."""

    # None for a trial that was not judged.
    listed: list[int | None]
    judged: list[int]
    cutoff: int
    least_relevant: int

    @property
    def relevant(self) -> int:
        return sum(grade >= self.least_relevant for grade in self.judged)

    @property
    def ranks(self) -> list[int]:
        """Those of the relevant trials in the list, from 1."""
        return [rank for rank, grade in enumerate(self.listed, 1) if (grade or 0) >= self.least_relevant]


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _ndcg(graded: _Graded) -> float:
    """The sum of grade / log2(rank + 1), as a share of the best order's."""

    def gain(grades: Iterable[int | None]) -> float:
        return sum((grade or 0) / log2(rank + 1) for rank, grade in enumerate(grades, 1))

    return _share(gain(graded.listed), gain(sorted(graded.judged, reverse=True)[: graded.cutoff]))


def _r_precision(graded: _Graded) -> float:
    relevant = graded.relevant
    return _share(sum(rank <= relevant for rank in graded.ranks), relevant)


def _average_precision(graded: _Graded) -> float:
    return _share(sum(found / rank for found, rank in enumerate(graded.ranks, 1)), graded.relevant)


def _bpref(graded: _Graded) -> float:
    """Each relevant trial loses the share of the judged irrelevant ones, up to R of them, that it follows."""
    most = min(graded.relevant, len(graded.judged) - graded.relevant)
    ranks = graded._replace(listed=[grade for grade in graded.listed if grade is not None]).ranks
    earned = (1 - _share(min(rank - found, most), most) for found, rank in enumerate(ranks, 1))
    return _share(sum(earned), graded.relevant)


def _recall(graded: _Graded) -> float:
    return _share(len(graded.ranks), graded.relevant)


_FORMULAS: dict[str, Callable[[_Graded], float]] = {
    "nDCG": _ndcg,
    "P": lambda graded: len(graded.ranks) / graded.cutoff,
    "R": _recall,
    "Rprec": _r_precision,
    "RR": lambda graded: _share(1, min(graded.ranks, default=0)),
    "AP": _average_precision,
    "Bpref": _bpref,
    "Success": lambda graded: float(bool(graded.ranks)),
    "SetP": lambda graded: _share(len(graded.ranks), len(graded.listed)),
    "SetR": _recall,
    "SetF": lambda graded: _share(2 * len(graded.ranks), len(graded.listed) + graded.relevant),
    "Judged": lambda graded: _share(sum(grade is not None for grade in graded.listed), len(graded.listed)),
}
_OTHER_NAMES = {
    "NDCG": "nDCG",
    "Precision": "P",
    "Recall": "R",
    "RPrec": "Rprec",
    "MRR": "RR",
    "MAP": "AP",
    "BPref": "Bpref",
}
_NEED_CUTOFF = ("P", "R", "Success")
# These weigh every grade, so they have no least relevant one.
_ALL_GRADES = ("nDCG", "Judged")
_SPELLING = re.compile(
    r"(?P<name>[A-Za-z]+)"
    r"(\(((rel=(?P<rel>[0-9]{1,4})|judged_only=(?P<judged>True|False)),?)*\))?"
    r"(@(?P<cutoff>[0-9]{1,4}))?"
)


class Measure(NamedTuple):
    name: str
    cutoff: int
    least_relevant: int
    judged_only: bool

    def score(self, trials: Sequence[str], grades: Mapping[str, int]) -> float:
        listed = [grades.get(trial) for trial in trials[:DEPTH] if trial in grades or not self.judged_only]
        graded = _Graded(listed[: self.cutoff], list(grades.values()), self.cutoff, self.least_relevant)
        return _FORMULAS[self.name](graded)


def measure(metric: str) -> Measure:
    """From a name such as `nDCG@10`, `P(rel=2)@5` or `judged RR`."""
    if spelt := _SPELLING.fullmatch(metric.removeprefix(JUDGED_ONLY).replace(" ", "")):
        name = _OTHER_NAMES.get(spelt["name"], spelt["name"])
        cutoff, least = int(spelt["cutoff"] or DEPTH), int(spelt["rel"] or 1)
        is_whole = spelt["cutoff"] or name not in _NEED_CUTOFF
        fits = 1 <= cutoff <= DEPTH and least >= 1 and not (spelt["rel"] and name in _ALL_GRADES)
        if name in _FORMULAS and is_whole and fits:
            return Measure(name, cutoff, least, metric.startswith(JUDGED_ONLY) or spelt["judged"] == "True")
    raise InputError(
        f"There is no metric {metric[:50]!r}; choose {', '.join(_FORMULAS)}, as in nDCG@10 or P(rel=2)@5."
    )

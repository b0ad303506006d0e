"""Whether a difference between two arms is more than chance."""

from collections.abc import Sequence
from math import hypot, sqrt
from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike
from scipy.special import bdtr, stdtr, stdtrit

ALPHA = 0.05
SHUFFLES = 10_000
# Differences smaller than this come from rounding.
TIE = 1e-9
_SHUFFLES_AT_ONCE = 1000


class Interval(Struct):
    """A value and its 95% confidence interval, which takes two observations or more."""

    value: float
    low: float | None = None
    high: float | None = None

    def describe(self, style: str = "+.3f") -> str:
        if self.low is None or self.high is None:
            return f"{self.value:{style}}"
        return f"{self.value:{style}} ({self.low:{style}} to {self.high:{style}})"


class Estimate(Struct):
    value: float
    error: float
    degrees_of_freedom: int

    @classmethod
    def of_ratio(cls, counts: ArrayLike, totals: ArrayLike) -> Self:
        """`sum(counts) / sum(totals)`, where each pair is one independent unit, such as a visitor.

        The standard error is the delta method's, so a unit's repeats are not taken for new evidence.
        """
        tops, bottoms = np.asarray(counts, float), np.asarray(totals, float)
        value = float(tops.sum() / bottoms.sum()) if len(tops) else 0.0
        if len(tops) < 2:
            return cls(value, 0.0, 0)
        spread = np.std(tops - value * bottoms, ddof=1)
        return cls(value, float(spread / bottoms.mean() / sqrt(len(tops))), len(tops) - 1)

    @classmethod
    def of_mean(cls, values: Sequence[float]) -> Self:
        return cls.of_ratio(values, np.ones(len(values)))

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference from an estimate on other units."""
        freedom = min(self.degrees_of_freedom, other.degrees_of_freedom)
        return Estimate(self.value - other.value, hypot(self.error, other.error), freedom)

    def interval(self) -> Interval:
        if not self.degrees_of_freedom:
            return Interval(self.value)
        margin = float(stdtrit(self.degrees_of_freedom, 1 - ALPHA / 2)) * self.error
        return Interval(self.value, self.value - margin, self.value + margin)

    def p_value(self) -> float:
        """Student's two-sided test that the true value is 0."""
        if not self.degrees_of_freedom or abs(self.value) < TIE:
            return 1.0
        return float(2 * stdtr(self.degrees_of_freedom, -abs(self.value) / max(self.error, TIE)))


def randomisation_test(differences: Sequence[float]) -> float:
    """The two-sided p-value of paired differences: how often random signs give as large a sum.

    It tries every choice of signs when they are few. The seed is fixed, so that a report repeats.
    """
    changes = np.array([difference for difference in differences if abs(difference) > TIE])
    observed = abs(changes.sum()) - TIE
    if 2 ** len(changes) <= SHUFFLES:
        flips = np.arange(2 ** len(changes))[:, None] >> np.arange(len(changes)) & 1
        return float(np.mean(abs((1 - 2 * flips) @ changes) >= observed))
    random = np.random.default_rng(0)
    as_large = 0
    for _ in range(SHUFFLES // _SHUFFLES_AT_ONCE):
        flips = random.integers(2, size=(_SHUFFLES_AT_ONCE, len(changes)), dtype=np.int8)
        as_large += int(np.sum(abs((1 - 2 * flips) @ changes) >= observed))
    return (as_large + 1) / (SHUFFLES + 1)


def sign_test(differences: ArrayLike) -> float:
    """The exact two-sided p-value that a difference is as often above 0 as below."""
    signs = np.sign(differences)
    above, below = int(np.sum(signs > 0)), int(np.sum(signs < 0))
    return 1.0 if above == below else min(1.0, 2 * float(bdtr(min(above, below), above + below, 0.5)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction: however many arms are tried, the chance of any false alarm stays at `ALPHA`."""
    corrected = [0.0] * len(p_values)
    floor = 0.0
    for rank, position in enumerate(np.argsort(p_values)):
        floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[position]))
        corrected[position] = floor
    return corrected


def format_p(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"

"""Is a trial Human PM for a query: about humans, cancer and its treatment, and one of the query's genes?

A logistic model over checks on the trial's tags, so the engine can decide the flag as well as this module.
"""

from collections.abc import Set
from functools import cache
from importlib.resources import files
from math import exp
from typing import Literal

import msgspec

from trialsift.model import tags
from trialsift.model.evidence import SELECTING, MarkerEvidence
from trialsift.model.logic import Check, any_of, fact

PACKAGED_CLASSIFIER = files("trialsift.model") / "data" / "human_pm.json"


class Coefficients(msgspec.Struct):
    """Multiples of 1/64, whose sums are the same in the engine's floats as here."""

    format: Literal[1]
    intercept: float
    weights: dict[str, float]
    # The log-odds from which a trial is flagged.
    threshold: float


@cache
def shipped_coefficients() -> Coefficients:
    return msgspec.json.decode(PACKAGED_CLASSIFIER.read_bytes(), type=Coefficients)


def pm_checks(markers: list[MarkerEvidence]) -> dict[str, Check]:
    """With no marker in the query, any gene will do."""
    checks = {
        "cancer": fact(tags.CANCER),
        "marker_led": fact(tags.MARKER_LED),
        "genomic": fact(tags.GENOMIC),
        "drug_study": fact(tags.DRUG_STUDY),
        "targeted_study": fact(tags.TARGETED_STUDY),
    }
    if not markers:
        led = fact(tags.MARKER_LED)
        return checks | {"gene_selected": led, "gene_mentioned": led, "gene_or_drug": led}
    return checks | {
        "gene_headline": any_of(marker.gene_at(tags.HEADLINE) for marker in markers),
        "gene_selected": any_of(marker.selected for marker in markers),
        "gene_mentioned": any_of(marker.mentioned for marker in markers),
        "gene_or_drug": any_of(m.mentioned | m.family_at(SELECTING) | m.targeted for m in markers),
    }


class Classifier:
    def __init__(self, markers: list[MarkerEvidence]) -> None:
        self.coefficients = shipped_coefficients()
        self.checks = pm_checks(markers)
        self.weighted = [
            (check, self.coefficients.weights[name]) for name, check in self.checks.items() if check
        ]
        self.required = fact(tags.CANCER) & self.checks["gene_or_drug"]

    def classify(self, trial_tags: Set[str]) -> tuple[bool, float]:
        """The flag, and the probability that an assessor would call the trial Human PM."""
        odds = self.coefficients.intercept + sum(
            weight for check, weight in self.weighted if check.passes(trial_tags)
        )
        return odds >= self.coefficients.threshold and self.required.passes(trial_tags), 1 / (1 + exp(-odds))

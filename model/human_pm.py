"""Is a trial Human PM for a query: about humans, cancer and its treatment, and one of the query's genes?

A logistic model over checks on the trial's tags, so the engine can decide the flag as well as this module.
"""

from collections.abc import Callable, Set
from functools import cache
from importlib.resources import files
from math import exp
from typing import Final, Literal

import msgspec

from trialsift.model import tags
from trialsift.model.concepts import BLOOD_CANCER, NEOPLASMS, SOLID_TUMOR
from trialsift.model.tags.checks import NEVER, Check, any_of, fact, has
from trialsift.model.tags.signs import MarkerSigns
from trialsift.model.vocabulary.sorts import RADIOTHERAPY

FORMAT: Final = 1
# Sums of its multiples are the same in the engine's floats as here.
PRECISION = 1 / 64
PACKAGED_CLASSIFIER = files("trialsift.model") / "data" / "human_pm.json"


class Coefficients(msgspec.Struct):
    format: Literal[1]
    intercept: float
    weights: dict[str, float]
    # The log-odds from which a trial is flagged.
    threshold: float


@cache
def shipped_coefficients() -> Coefficients:
    return msgspec.json.decode(PACKAGED_CLASSIFIER.read_bytes(), type=Coefficients)


class PMChecks:
    def __init__(self, markers: list[MarkerSigns]) -> None:
        cancer, led, targeted = fact(tags.CANCER), fact(tags.MARKER_LED), fact(tags.TARGETED_STUDY)

        def for_a_marker(check: Callable[[MarkerSigns], Check], for_any_gene: Check = led) -> Check:
            return any_of(map(check, markers)) if markers else for_any_gene

        involved = for_a_marker(lambda marker: marker.in_any_state | marker.pathway_drug_given)
        self.features = {
            "cancer": cancer,
            "blood_cancer": has(tags.within(tags.HEADLINE, BLOOD_CANCER)),
            "basket": has(tags.named(tags.SCOPE, (SOLID_TUMOR, NEOPLASMS))),
            "advanced": fact(tags.ADVANCED),
            "genomic": fact(tags.GENOMIC),
            "profiling": fact(tags.PROFILING),
            "marker_led": led,
            "targeted_study": targeted,
            "chemotherapy": has(tags.within(tags.STUDIED, "drug:chemotherapy")),
            "radiotherapy": has(tags.within(tags.STUDIED, RADIOTHERAPY)),
            "gene_required": for_a_marker(lambda marker: marker.gene_at(tags.REQUIRED)),
            "gene_barred": for_a_marker(lambda marker: marker.gene_at(tags.EXCLUSION), NEVER),
            "gene_selected": for_a_marker(lambda marker: marker.selected),
            "gene_mentioned": for_a_marker(lambda marker: marker.mentioned),
            "gene_discussed": for_a_marker(lambda marker: marker.discussed),
            "gene_involved": involved,
            "gene_targeted": for_a_marker(lambda marker: marker.targeted, led & targeted),
            "profiling_without_gene": fact(tags.PROFILING) - involved,
            "genomic_without_gene": fact(tags.GENOMIC) - involved,
            "exact_change_asked": for_a_marker(
                lambda marker: cancer if marker.exact_changes else NEVER, NEVER
            ),
        }
        # Whatever the odds, the flag needs the cancer and the gene aspects.
        self.required = cancer & for_a_marker(lambda marker: marker.mentioned | marker.implicated)


class Classifier:
    def __init__(self, markers: list[MarkerSigns]) -> None:
        self.coefficients = shipped_coefficients()
        checks = PMChecks(markers)
        self.required = checks.required
        self.weighted = [
            (check, self.coefficients.weights[name]) for name, check in checks.features.items() if check
        ]

    def classify(self, trial_tags: Set[str]) -> tuple[bool, float]:
        """The flag, and the probability that an assessor would call the trial Human PM."""
        odds = self.coefficients.intercept + sum(
            weight for check, weight in self.weighted if check.passes(trial_tags)
        )
        return odds >= self.coefficients.threshold and self.required.passes(trial_tags), 1 / (1 + exp(-odds))

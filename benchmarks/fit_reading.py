"""Fits the reader's two logistic models to the labels that are not in a test part. It needs ../shared."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from common import SHARED
from reading import records, subject
from reading.labelled import Chart, LabelledTrial, Pair, load, part_of
from reading.lines import Lines
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from trialsift.expander.experiments.topics import read_topics
from trialsift.model import tags
from trialsift.model.eligibility import population, trust
from trialsift.model.eligibility.read import Reading
from trialsift.model.eligibility.weights import BIAS, Weights

WEIGHTS = Path(__file__).parents[1] / "model" / "data" / "reading.json"
_SMALLEST_WEIGHT = 0.015
# An assessor's grade does not say which line fails, and a few typed words are no chart.
_WEAKER = 0.4
# Plain words are many, so their weights are held closer to zero.
_WORDS_SCALE = 0.4


class Example(NamedTuple):
    trial: str
    features: set[str]
    is_true: bool
    weight: float = 1.0


@click.command(help=__doc__)
def main() -> None:
    examples = list(labelled_trials())
    fitted = {
        sort: fit(
            [Example(one.id, features, sort in (one.line, one.setting)) for one, features in examples], 0.2
        )
        for sort in population.SORTS
    }
    weights = Weights(1, fitted, {})
    failures = list(Failures(weights).examples())
    trusted = fit(failures, 0.03)
    stored = {"format": weights.format, "population": fitted, "trust": trusted}
    WEIGHTS.write_text(json.dumps(stored, separators=(",", ":"), sort_keys=True) + "\n", encoding="utf-8")
    print(f"Fitted to {len(examples):,} trials and {len(failures):,} failures.")


def fit(examples: list[Example], strength: float) -> dict[str, float]:
    vectorizer = CountVectorizer(analyzer=sorted, min_df=4, binary=True)
    matrix = vectorizer.fit_transform(one.features for one in examples)
    names = vectorizer.get_feature_names_out()
    scales = np.array([_WORDS_SCALE if name.startswith(population.WORD) else 1 for name in names])
    model = LogisticRegression(C=strength, max_iter=1000)
    model.fit(matrix.multiply(scales), [one.is_true for one in examples], [one.weight for one in examples])
    weights = zip(names, model.coef_[0] * scales, strict=True)
    kept = {name: round(weight, 2) for name, weight in weights if abs(weight) >= _SMALLEST_WEIGHT}
    return kept | {BIAS: round(model.intercept_[0], 2)}


def labelled_trials() -> Iterator[tuple[LabelledTrial, set[str]]]:
    for trial in load("criteria", "train", LabelledTrial):
        by_line = population.features_of(_by_rules(trial.id)[0], subject.vocabulary())
        yield trial, set().union(*by_line.values())


class Failures:
    """Each demand that would rule a labelled patient out, and whether the label agrees."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._read = cache(self._demands)

    def examples(self) -> Iterator[Example]:
        charts = {chart.id: chart.text for chart in load("charts", "dev", Chart)}
        for pair in load("pairs", "train", Pair):
            yield from self._of_pair(pair, charts[pair.chart])
        for trial in load("criteria", "dev", LabelledTrial):
            yield from self._of_criteria(trial)
        notes = read_topics(SHARED / "judged" / "ct2021" / "topics.xml")
        for topic, grades in records.ct2021_grades().items():
            for nct_id in filter(records.has_criteria, grades) if part_of(topic) == "dev" else ():
                for _, demand in self._failing(nct_id, notes[topic]):
                    yield Example(nct_id, demand.features, grades[nct_id] == 1, _WEAKER)

    def _of_pair(self, pair: Pair, chart: str) -> Iterator[Example]:
        lines, cohorts = self._read(pair.id)[1:]
        fails = [(lines.number(place), kind) for place, kind in pair.fails]
        arguable = [number for place in pair.arguable if (number := lines.number(place)) is not None]
        for number, demand in self._failing(pair.id, chart):
            is_right = any(one is not None and lines.are_kin(one, number) for one, _ in fails)
            if number == 0:
                is_right |= not subject.kinds_failed(demand.firm, chart).isdisjoint(kind for _, kind in fails)
            # While one cohort is open, the labels do not say which lines of the others fail.
            is_unlabelled = demand.line in cohorts and pair.verdict != "ineligible"
            if is_right or not (is_unlabelled or any(lines.are_kin(one, number) for one in arguable)):
                yield Example(pair.id, demand.features, is_right)

    def _of_criteria(self, trial: LabelledTrial) -> Iterator[Example]:
        lines = self._read(trial.id)[1]
        for criterion in trial.criteria:
            for patient, is_right in ((criterion.fails, True), (criterion.safe, False)):
                for number, demand in self._failing(trial.id, patient) if patient else ():
                    if number == lines.number(criterion.at):
                        yield Example(trial.id, demand.features, is_right, _WEAKER if is_right else 1)

    def _failing(self, nct_id: str, patient: str) -> list[tuple[int, trust.Demand]]:
        assessor = subject.assessor(patient)
        return [(number, one) for number, one in self._read(nct_id)[0] if assessor.holds(one.firm) is False]

    def _demands(self, nct_id: str) -> tuple[list[tuple[int, trust.Demand]], Lines, set[int]]:
        """Each demand with its line's number in the labels, and the lines that are for some cohorts only."""
        (reading, is_cancer), vocabulary = _by_rules(nct_id), subject.vocabulary()
        trial, text = records.fields_and_criteria(nct_id)
        sorts, criteria = population.UNKNOWN, reading.eligibility.criteria
        if is_cancer:
            sorts = population.population_of(reading, vocabulary, self._weights)
            population.require(sorts, reading, vocabulary, self._weights)
        numbered = [
            (0 if one.line is None else text.count("\n", 0, criteria[one.line].start) + 1, one)
            for one in trust.demands_of(reading, sorts, vocabulary)
        ]
        return numbered, Lines(trial, text), {at for at, line in enumerate(criteria) if line.cohorts}


def _by_rules(nct_id: str) -> tuple[Reading, bool]:
    _, spans, reading = subject.annotator().by_rules(records.fields_and_criteria(nct_id)[0])
    return reading, tags.CANCER in spans


if __name__ == "__main__":
    main()

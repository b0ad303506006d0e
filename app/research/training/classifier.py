"""Fits the Human PM classifier: a logistic regression over the checks of `model/human_pm.py`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, brier_score_loss, roc_auc_score

from trialsift.expander.expansion.case import Case
from trialsift.expander.experiments.topics import read_topics
from trialsift.expander.search import Searcher
from trialsift.model.human_pm import FORMAT, PRECISION, Coefficients, PMChecks
from trialsift.research.evaluation.labels import Label, balanced_sample, paper_folds, read_pm_labels

# scikit-learn's C: the labels are noisy, so the weights are kept small.
_LOOSENESS = 0.03
_TRIALS_PER_REQUEST = 500


@dataclass
class Pairs:
    """Judged (topic, trial) pairs, with a column of `values` for each name."""

    labels: list[Label]
    names: list[str]
    values: NDArray[np.bool_]
    # Whether the trial is about cancer and speaks of the gene, without which it is never flagged.
    flaggable: NDArray[np.bool_]

    @property
    def answers(self) -> NDArray[np.bool_]:
        return np.array([label.is_human_pm for label in self.labels])

    def take(self, rows: NDArray[np.intp]) -> "Pairs":
        return Pairs([self.labels[row] for row in rows], self.names, self.values[rows], self.flaggable[rows])


def judged_pairs(folder: Path, searcher: Searcher) -> Pairs:
    labels = read_pm_labels(folder)
    ids = sorted({label.nct_id for label in labels})
    tags = {
        trial.nct_id: frozenset(trial.tags.split())
        for start in range(0, len(ids), _TRIALS_PER_REQUEST)
        for trial in searcher.trials(ids[start : start + _TRIALS_PER_REQUEST])
    }
    labels = [label for label in labels if label.nct_id in tags]
    vocabulary = searcher.generation().vocabulary
    checks = {
        topic: PMChecks(Case(searcher.expand(text), vocabulary).markers)
        for topic, text in read_topics(folder / "topics.xml").items()
    }
    names = list(PMChecks([]).features)
    values = [
        [checks[topic].features[name].passes(tags[trial]) for name in names] for topic, trial, _ in labels
    ]
    flaggable = [checks[topic].required.passes(tags[trial]) for topic, trial, _ in labels]
    return Pairs(labels, names, np.array(values), np.array(flaggable))


def fit(collections: list[Pairs]) -> Coefficients:
    values = np.concatenate([pairs.values for pairs in collections])
    answers = np.concatenate([pairs.answers for pairs in collections])
    model = LogisticRegression(C=_LOOSENESS).fit(values, answers)
    weights = dict(zip(collections[0].names, map(_rounded, model.coef_[0]), strict=True))
    # Flagging what is likelier than the average pair balances the two kinds of error.
    base_odds = np.log(answers.mean() / (1 - answers.mean()))
    return Coefficients(FORMAT, _rounded(model.intercept_[0]), weights, _rounded(base_odds))


def scores(coefficients: Coefficients, pairs: Pairs) -> dict[str, float]:
    odds = _log_odds(coefficients, pairs)
    return {
        "ROC AUC": roc_auc_score(pairs.answers, odds),
        "balanced accuracy": balanced_accuracy_score(pairs.answers, odds >= coefficients.threshold),
        "of the flag": balanced_accuracy_score(
            pairs.answers, (odds >= coefficients.threshold) & pairs.flaggable
        ),
        "Brier score": brier_score_loss(pairs.answers, 1 / (1 + np.exp(-odds))),
    }


def paper_protocol_accuracy(pairs: Pairs) -> float:
    rows = {label: row for row, label in enumerate(pairs.labels)}
    sample = pairs.take(np.array([rows[label] for label in balanced_sample(pairs.labels)]))
    right = []
    for train, test in paper_folds(sample.labels):
        coefficients, held_out = fit([sample.take(train)]), sample.take(test)
        right.append(
            np.mean((_log_odds(coefficients, held_out) >= coefficients.threshold) == held_out.answers)
        )
    return float(np.mean(right))


def _log_odds(coefficients: Coefficients, pairs: Pairs) -> NDArray[np.float64]:
    weights = np.array([coefficients.weights[name] for name in pairs.names])
    return np.asarray(pairs.values @ weights + coefficients.intercept)


def _rounded(weight: float) -> float:
    return round(weight / PRECISION) * PRECISION

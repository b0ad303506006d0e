"""Scores of a run against judgments."""

from collections.abc import Container, Iterable, Mapping, Sequence
from statistics import fmean

from trialsift.expander.experiments.measures import JUDGED_ONLY, measure
from trialsift.expander.experiments.topics import Qrels

# Trial ids for each topic, the best first.
Run = Mapping[str, Sequence[str]]

HEADLINE_METRICS = ("judged nDCG@10", "R@100")


def usual_metrics(size: int, qrels: Qrels) -> list[str]:
    """Judged@k is the share of the first k results that have a grade."""
    graded = [f"nDCG@{size}", f"P@{size}", "Rprec", "R@100", "RR"]
    metrics = [*graded, f"Judged@{size}", *(JUDGED_ONLY + metric for metric in graded)]
    # In TREC Clinical Trials grade 1 means excluded, and NIST counts only grade 2 as relevant.
    if any(grade >= 2 for grades in qrels.values() for grade in grades.values()):
        metrics += [f"P(rel=2)@{size}", "Rprec(rel=2)", "R(rel=2)@100", "RR(rel=2)"]
    return metrics


def answerable(qrels: Qrels, indexed: Container[str]) -> Qrels:
    """The judgments of indexed trials, for the topics that still have a relevant one."""
    kept = {
        topic: {trial: grade for trial, grade in grades.items() if trial in indexed}
        for topic, grades in qrels.items()
    }
    return {topic: grades for topic, grades in kept.items() if any(grades.values())}


def score_topics(run: Run, qrels: Qrels, metric: str) -> dict[str, float]:
    """`metric` for every topic of `qrels`; one that has no results scores 0."""
    score = measure(metric).score
    return {topic: score(run.get(topic, ()), grades) for topic, grades in qrels.items()}


def mean_scores(run: Run, qrels: Qrels, metrics: Iterable[str] = HEADLINE_METRICS) -> dict[str, float]:
    return {metric: fmean(score_topics(run, qrels, metric).values()) for metric in metrics}

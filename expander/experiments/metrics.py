"""Scores of a run against judgments, from trec_eval's own code by way of ir_measures."""

from collections.abc import Container, Iterable, Mapping, Sequence
from statistics import fmean

import ir_measures
from ir_measures.providers import FallbackProvider

from trialsift.expander.experiments.topics import Qrels
from trialsift.model.errors import InputError

# Trial ids for each topic, the best first.
Run = Mapping[str, Sequence[str]]

DEPTH = 1000
# Before a metric's name: drop the unjudged trials from each list first.
JUDGED_ONLY = "judged "
HEADLINE_METRICS = ("judged nDCG@10", "R@100")

# Only the scorers that run in this process; others of the library call Perl or need more packages.
_SCORER = FallbackProvider([ir_measures.pytrec_eval, ir_measures.judged, ir_measures.msmarco])  # type: ignore[no-untyped-call]


def usual_metrics(size: int) -> list[str]:
    """Judged@k is the share of the first k results that have a grade."""
    graded = [f"nDCG@{size}", f"P@{size}", "Rprec", "R@100", "RR"]
    return [*graded, f"Judged@{size}", *(JUDGED_ONLY + metric for metric in graded)]


def answerable(qrels: Qrels, indexed: Container[str]) -> Qrels:
    """The judgments of indexed trials, for the topics that still have a relevant one."""
    kept = {
        topic: {trial: grade for trial, grade in grades.items() if trial in indexed}
        for topic, grades in qrels.items()
    }
    return {topic: grades for topic, grades in kept.items() if any(grades.values())}


def score_topics(run: Run, qrels: Qrels, metric: str) -> dict[str, float]:
    """`metric` for every topic of `qrels`; one that has no results scores 0.

    The gain of nDCG is the grade. The other metrics count a grade of 1 or more as relevant.
    """
    lists = {topic: run.get(topic, ())[:DEPTH] for topic in qrels}
    if metric.startswith(JUDGED_ONLY):
        lists = {
            topic: [trial for trial in trials if trial in qrels[topic]] for topic, trials in lists.items()
        }
    scored = {topic: falling_scores(trials) for topic, trials in lists.items() if trials}
    found = {row.query_id: row.value for row in _SCORER.iter_calc([measure(metric)], qrels, scored)}
    return {topic: float(found.get(topic, 0)) for topic in qrels}


def mean_scores(run: Run, qrels: Qrels, metrics: Iterable[str] = HEADLINE_METRICS) -> dict[str, float]:
    return {metric: fmean(score_topics(run, qrels, metric).values()) for metric in metrics}


def falling_scores(trials: Sequence[str]) -> dict[str, float]:
    """Scorers sort by score and break ties by id, so only scores without ties keep the order shown."""
    return {trial: float(len(trials) - position) for position, trial in enumerate(trials)}


def measure(metric: str) -> ir_measures.Measure:
    unknown = InputError(f"There is no metric {metric[:50]!r}; try nDCG@10, P@5, Rprec, R@100 or RR.")
    try:
        parsed = ir_measures.parse_measure(metric.removeprefix(JUDGED_ONLY))
        is_supported = _SCORER.supports(parsed)  # type: ignore[no-untyped-call]
    except (AssertionError, KeyError, NameError, ValueError) as error:
        raise unknown from error
    limits = (parsed.params.get(name, 1) for name in ("cutoff", "rel"))
    if not is_supported or not all(1 <= limit <= DEPTH for limit in limits):
        raise unknown
    return parsed

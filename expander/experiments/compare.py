"""Run every topic under every arm, and set each arm against the first."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from trialsift.expander.expansion.arms import Arm
from trialsift.expander.experiments.listings import SHOWN, Listing, list_results, pair
from trialsift.expander.experiments.measures import measure
from trialsift.expander.experiments.metrics import answerable, score_topics, usual_metrics
from trialsift.expander.experiments.outcome import (
    FORMAT,
    ArmSummary,
    Comparison,
    Contrast,
    Coverage,
    QueryContrast,
)
from trialsift.expander.experiments.runs import indexed_among, naming_topic
from trialsift.expander.experiments.topics import Qrels, Topics
from trialsift.expander.experiments.variants import Variant
from trialsift.expander.experiments.verdicts import Difference, differences, judge
from trialsift.expander.filters.structured import Filters
from trialsift.expander.request import SearchRequest
from trialsift.expander.search import Searcher
from trialsift.model.errors import InputError

_ANY_STATUS = Filters.any_status()


class _Contestant:
    """An arm, the index that it searches, and what it has found and scored for each topic."""

    def __init__(self, arm: Arm, searcher: Searcher) -> None:
        self.arm = arm
        self.searcher = searcher
        self.listings: dict[str, Listing] = {}
        self.scores: dict[str, dict[str, float]] = {}

    def search(self, query: str, filters: Filters, size: int) -> Listing:
        return list_results(self.searcher, SearchRequest(query, self.arm, filters=filters, size=size))

    def score(self, qrels: Qrels, metrics: Sequence[str]) -> None:
        run = {topic: listing.ranking for topic, listing in self.listings.items()}
        self.scores = {metric: score_topics(run, qrels, metric) for metric in metrics}

    def summary(self) -> ArmSummary:
        median, p95 = np.percentile([listing.milliseconds for listing in self.listings.values()], [50, 95])
        empty = sum(not listing.total for listing in self.listings.values())
        means = {metric: fmean(scores.values()) for metric, scores in self.scores.items()}
        return ArmSummary(self.arm.name, self.searcher.alias, empty, float(median), float(p95), means)


def compare(
    searcher: Searcher,
    topics: Topics,
    variants: Sequence[Variant],
    qrels: Qrels | None = None,
    *,
    metric: str | None = None,
    size: int = SHOWN,
    filters: Filters = _ANY_STATUS,
) -> Comparison:
    """A search that fails ends the comparison: scoring it as empty would make its arm look worse."""
    if len(variants) < 2:
        raise InputError("A comparison takes two arms or more; name them as in `raw,expanded`.")
    metric = metric or f"nDCG@{size}"
    measure(metric)
    searcher = searcher.pinned()
    contestants = [_Contestant(variant.arm, variant.searcher(searcher)) for variant in variants]
    searchers = {contestant.searcher.generation().index: contestant.searcher for contestant in contestants}
    kept, coverage = _usable(qrels, topics, list(searchers.values())) if qrels else ({}, None)
    _search_all(contestants, topics, filters, size)

    metrics = list(dict.fromkeys([metric, *usual_metrics(size, kept)])) if kept else []
    for contestant in contestants:
        contestant.score(kept, metrics)
    baseline, *others = contestants
    by_metric = {
        name: differences(
            list(baseline.scores[name].values()), [list(other.scores[name].values()) for other in others]
        )
        for name in metrics
    }
    contrasts = []
    for position, other in enumerate(others):
        queries = _queries(baseline, other, topics, qrels or {}, metric, size)
        found = {name: by_metric[name][position] for name in metrics}
        contrasts.append(_contrast(other.arm.name, baseline.arm.name, queries, found, metric))
    summaries = [contestant.summary() for contestant in contestants]
    return Comparison(FORMAT, len(topics), size, metric if kept else None, coverage, summaries, contrasts)


def _usable(qrels: Qrels, topics: Topics, searchers: Sequence[Searcher]) -> tuple[Qrels, Coverage]:
    asked = {topic: qrels[topic] for topic in topics if topic in qrels}
    if not asked:
        raise InputError("No topic id is in both the topics and the qrels; give files that belong together.")
    judged = {trial for grades in asked.values() for trial in grades}
    # A trial in any arm's index counts, so an index that lacks it pays for that.
    indexed = {trial for searcher in searchers for trial in indexed_among(searcher, judged)}
    kept = answerable(asked, indexed)
    if not kept:
        raise InputError(
            f"The index lacks {len(judged - indexed):,} of the {len(judged):,} judged trials and holds no "
            "relevant one; load the trials that were judged."
        )
    unscored = [topic for topic in topics if topic not in kept]
    absent = [topic for topic in qrels if topic not in topics]
    return kept, Coverage(len(judged), len(judged - indexed), len(kept), unscored, absent)


def _search_all(contestants: list[_Contestant], topics: Topics, filters: Filters, size: int) -> None:
    # For fair times, each arm first does its one-off loading, and they take turns to meet a query first.
    for contestant in contestants:
        contestant.search("lung cancer", filters, size)
    for turn, (topic, query) in enumerate(topics.items()):
        first = turn % len(contestants)
        for contestant in contestants[first:] + contestants[:first]:
            with naming_topic(topic):
                contestant.listings[topic] = contestant.search(query, filters, size)


def _queries(
    baseline: _Contestant, other: _Contestant, topics: Topics, qrels: Qrels, metric: str, size: int
) -> list[QueryContrast]:
    before, after = baseline.scores.get(metric, {}), other.scores.get(metric, {})
    queries = [
        QueryContrast(
            topic,
            query,
            pair(baseline.listings[topic], other.listings[topic], size, qrels.get(topic, {})),
            (before[topic], after[topic]) if topic in before else None,
        )
        for topic, query in topics.items()
    ]
    return sorted(queries, key=lambda each: (not each.scores, -abs(each.gain), -each.lists.rank_change))


def _contrast(
    arm: str, baseline: str, queries: list[QueryContrast], found: dict[str, Difference], metric: str
) -> Contrast:
    return Contrast(
        arm,
        baseline,
        overlap=fmean(query.lists.overlap for query in queries),
        rank_change=fmean(query.lists.rank_change for query in queries),
        differences=found,
        verdict=judge(arm, baseline, metric, found[metric]) if found else None,
        queries=queries,
    )

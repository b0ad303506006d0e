"""A judged topic as training data: a row of feature values for each candidate trial, from the engine."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from trialsift.expander.expansion.arms import DEFAULT_ARM
from trialsift.expander.expansion.case import Case
from trialsift.expander.experiments.metrics import answerable
from trialsift.expander.experiments.runs import indexed_among, ranking
from trialsift.expander.experiments.topics import read_qrels, read_topics
from trialsift.expander.filters.structured import Filters, patient_clauses
from trialsift.expander.ranking.compile import matching
from trialsift.expander.ranking.features import signals
from trialsift.expander.ranking.second_pass import SECOND_FEATURES, second_features
from trialsift.expander.ranking.signal import scoring_clauses
from trialsift.expander.ranking.weights import Profile, profile_of
from trialsift.expander.search import Searcher
from trialsift.indexer.generations.digest import Digest
from trialsift.model.tags.checks import Clause
from trialsift.research.training.priors import PRIOR_WEIGHTS

FEATURES = list(PRIOR_WEIGHTS)
UNJUDGED = -1
# Unjudged trials this high in the list are examples too, so that junk nobody judged has a cost.
_UNJUDGED_DEPTH = 600
# Whatever the fitted weights, their window is nearly all among this many.
_CHECKED_DEPTH = 200
_LEAST_SHARE = 0.1


@dataclass
class Topic:
    collection: str
    id: str
    profile: Profile
    trials: list[str]
    values: NDArray[np.float64]
    grades: NDArray[np.int64]
    # This many of the first rows have the second pass's features too.
    checked: int = _CHECKED_DEPTH


def judged_topics(folder: Path, searcher: Searcher) -> list[Topic]:
    texts, qrels = read_topics(folder / "topics.xml"), read_qrels(folder / "qrels.txt")
    qrels = answerable(
        qrels, indexed_among(searcher, (trial for grades in qrels.values() for trial in grades))
    )
    # Candidates come from the priors, so that they do not depend on weights fitted to these topics.
    arm = replace(DEFAULT_ARM, weights=PRIOR_WEIGHTS)
    generation, topics = searcher.generation(), []
    for topic, grades in qrels.items():
        case = Case(searcher.expand(texts[topic], arm), generation.vocabulary, generation.inflates_bm25)
        leading = ranking(searcher, texts[topic], arm, Filters.any_status(), _UNJUDGED_DEPTH)
        fits = [matching(case), *patient_clauses(case.query).values()]
        trials = list(dict.fromkeys([*leading, *_scores(list(grades), {"filter": fits}, searcher)]))
        values = _feature_values(case, trials, searcher)
        digests = _digests(trials[:_CHECKED_DEPTH], searcher)
        columns = [FEATURES.index(feature) for feature in SECOND_FEATURES]
        for row, second in zip(values, second_features(case, digests), strict=False):
            row[columns] = second
        labels = np.array([grades.get(trial, UNJUDGED) for trial in trials], dtype=np.int64)
        topics.append(Topic(folder.name, topic, profile_of(case.query), trials, values, labels))
    return topics


def without_strays(topics: list[Topic]) -> list[Topic]:
    """Leaves out a collection that gives only a few of the topics, since each grades in its own way."""
    counts = Counter(topic.collection for topic in topics)
    return [topic for topic in topics if counts[topic.collection] >= _LEAST_SHARE * len(topics)]


def _feature_values(case: Case, trials: list[str], searcher: Searcher) -> NDArray[np.float64]:
    found = list(signals(case))
    rows = {trial: row for row, trial in enumerate(trials)}
    values = np.zeros((len(trials), len(FEATURES)))
    for feature in {signal.feature for signal in found}:
        should = scoring_clauses(found, {feature: 1.0})
        for trial, score in _scores(trials, {"should": should}, searcher).items():
            values[rows[trial], FEATURES.index(feature)] = score
    return values


def _digests(trials: list[str], searcher: Searcher) -> list[Digest]:
    found = searcher.generation().neighbours({"ids": {"values": trials}}, len(trials))
    by_id = {one.nct_id: one.digest for one in found}
    return [by_id[trial] for trial in trials]


def _scores(trials: list[str], clauses: Clause, searcher: Searcher) -> dict[str, float]:
    query = {"bool": {"filter": {"terms": {"nct_id": trials}}, "must": {"bool": clauses}}}
    body = {"query": query, "size": len(trials), "stored_fields": "_none_", "sort": ["_score", "nct_id"]}
    reply = searcher.engine.request("POST", f"/{searcher.generation().index}/_search", body)
    return {hit["sort"][1]: hit["sort"][0] for hit in reply["hits"]["hits"]}

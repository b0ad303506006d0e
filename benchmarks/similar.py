"""Do trials that are relevant to one topic find each other? Precision at 10, beside `more_like_this`.

python benchmarks/similar.py [--seeds 4] [--only NAME]

Each topic lends a few of its relevant trials as seeds. A result counts when it is judged relevant to the
same topic, so an unjudged one counts against every system alike. The product's weights were fitted on
pm2017 and ct2021.
"""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean, median
from typing import NamedTuple

import click
from common import SHARED, open_searcher, print_table
from ranking import TREC_COLLECTIONS

from trialsift.expander.experiments.runs import indexed_among
from trialsift.expander.experiments.topics import read_qrels
from trialsift.expander.filters.structured import Filters
from trialsift.expander.search import Searcher
from trialsift.expander.similar.find import similar_trials
from trialsift.indexer.generations.mapping import TEXT_FIELDS

DEPTH = 10
# The best of the settings that were tried on these seeds.
TUNED = {"min_term_freq": 1, "min_doc_freq": 2, "max_query_terms": 50, "minimum_should_match": 1}


class Seed(NamedTuple):
    collection: str
    nct_id: str
    relevant: set[str]


def draw_seeds(searcher: Searcher, per_topic: int) -> Iterator[Seed]:
    chance = random.Random(0)
    for collection in TREC_COLLECTIONS:
        for grades in read_qrels(SHARED / "judged" / collection / "qrels.txt").values():
            relevant = indexed_among(searcher, (trial for trial, grade in grades.items() if grade > 0))
            if len(relevant) > 1:
                drawn = chance.sample(sorted(relevant), min(per_topic, len(relevant)))
                yield from (Seed(collection, nct_id, relevant) for nct_id in drawn)


def by_peer(searcher: Searcher, options: dict[str, int], nct_id: str) -> list[str]:
    query = {"more_like_this": {"fields": TEXT_FIELDS, "like": [{"_id": nct_id}], **options}}
    body = {"query": query, "size": DEPTH, "_source": ["title"], "track_total_hits": False}
    reply = searcher.engine.request("POST", f"/{searcher.generation().index}/_search", body)
    return [hit["_id"] for hit in reply["hits"]["hits"]]


def by_product(searcher: Searcher, recommend: bool, nct_id: str) -> list[str]:
    return [
        hit.nct_id
        for hit in similar_trials(searcher, nct_id, Filters.any_status(), DEPTH, recommend=recommend)
    ]


def measure(system: Callable[[str], list[str]], seeds: list[Seed]) -> list[str]:
    precisions: dict[str, list[float]] = {name: [] for name in (*TREC_COLLECTIONS, "all")}
    seconds = []
    for seed in seeds:
        started = time.perf_counter()
        found = system(seed.nct_id)
        seconds.append(time.perf_counter() - started)
        for name in (seed.collection, "all"):
            precisions[name].append(len(seed.relevant.intersection(found)) / DEPTH)
    return [*(f"{fmean(values):.3f}" for values in precisions.values()), f"{1000 * median(seconds):.0f}"]


@click.command(help=__doc__)
@click.option("--seeds", "per_topic", default=4, help="Seeds for each topic.")
@click.option("--only", multiple=True, help="Run just this row.")
def main(per_topic: int, only: tuple[str, ...]) -> None:
    searcher = open_searcher().pinned()
    seeds = list(draw_seeds(searcher, per_topic))
    systems = {
        "more_like_this": partial(by_peer, searcher, {}),
        "more_like_this, tuned": partial(by_peer, searcher, TUNED),
        "trialsift without recommended terms": partial(by_product, searcher, False),
        "trialsift": partial(by_product, searcher, True),
    }
    counts = [sum(seed.collection == name for seed in seeds) for name in TREC_COLLECTIONS]
    rows = [[name, *measure(system, seeds)] for name, system in systems.items() if name in only or not only]
    print_table(
        [f"P@{DEPTH}", *TREC_COLLECTIONS, "all", "median ms"], [["seeds", *counts, len(seeds), ""], *rows]
    )


if __name__ == "__main__":
    main()

"""Time and memory to fit a recommender at the paper's size, its size on disk, and the time to ask it.

python benchmarks/recommender.py [--trials 337371] [--terms 15071] [--model blend]

The matrix is synthetic, over real MeSH descriptors. Each trial takes a dozen subjects from one of many
overlapping topics, and the rest of its terms by Zipf's law. No engine is used.
"""

import resource
import time
from statistics import median, quantiles

import click
import numpy as np
from common import print_table

from trialsift.model.concepts import is_mesh_descriptor
from trialsift.model.recommenders import (
    DEFAULT_RECOMMENDER,
    RECOMMENDER_NAMES,
    TermCounts,
    fit_recommender,
    load_recommender,
)
from trialsift.model.vocabulary.table import Vocabulary

SUBJECTS, OTHER_TERMS = 12, 42  # about 49 distinct terms a trial, as in the registry
TOPIC_SIZE = 40
QUERIES = 2000


def synthesise(ids: list[str], trials: int, random: np.random.Generator) -> TermCounts:
    topics = random.integers(len(ids), size=(len(ids) // 5, TOPIC_SIZE))
    popularity = np.cumsum(1 / np.arange(5, len(ids) + 5))
    counts = TermCounts()
    for topic in random.integers(len(topics), size=trials):
        subjects = topics[topic, random.integers(TOPIC_SIZE, size=SUBJECTS)].tolist()
        others = np.searchsorted(popularity, random.random(OTHER_TERMS) * popularity[-1]).tolist()
        mesh = [ids[at] for at in {*subjects, *others}]
        counts.add(mesh, random.geometric(0.5, len(mesh)).tolist(), [ids[at] for at in set(subjects)])
    return counts


@click.command(help=__doc__)
@click.option("--trials", default=337_371)
@click.option("--terms", default=15_071)
@click.option("--model", type=click.Choice(RECOMMENDER_NAMES), default=DEFAULT_RECOMMENDER)
def main(trials: int, terms: int, model: str) -> None:
    vocabulary, random = Vocabulary.packaged(), np.random.default_rng(0)
    descriptors = [concept for concept in vocabulary if is_mesh_descriptor(concept.id)]
    ids = [concept.id for concept in sorted(descriptors, key=lambda concept: concept.kind == "term")[:terms]]
    counts = synthesise(ids, trials, random)

    started = time.perf_counter()
    packed = fit_recommender(model, counts, vocabulary).to_bytes()
    fit_seconds = time.perf_counter() - started
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # Linux counts in KiB

    recommender = load_recommender(packed)
    known, microseconds = list(recommender.rows), []
    for positions in random.integers(len(known), size=(QUERIES, 3)):
        query = [known[at] for at in positions]
        started = time.perf_counter()
        recommender.recommend(query, vocabulary)
        microseconds.append((time.perf_counter() - started) * 1e6)
    rows = {
        "matrix": f"{trials:,} x {len(counts.columns):,}, {len(counts.mesh) / trials:.0f} a trial",
        "concepts with recommendations": f"{len(known):,}",
        "seconds to fit": f"{fit_seconds:.1f}",
        "peak memory of the process, GB": f"{peak_gb:.2f}",
        "stored model, MB": f"{len(packed) / 1e6:.2f}",
        "µs to recommend, median": f"{median(microseconds):.0f}",
        "µs to recommend, 99th percentile": f"{quantiles(microseconds, n=100)[-1]:.0f}",
    }
    print_table([model, ""], rows.items())


if __name__ == "__main__":
    main()

"""The time that /es adds to the engine's own: python benchmarks/endpoint.py [ROUNDS]

Each topic goes through a running `trialsift serve`, and its rewritten query straight to the engine, in
alternating order. The difference holds the reading, the expanding, the checks and the extra hop.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from common import SHARED, open_searcher, print_table

from trialsift.expander.experiments.topics import read_topics
from trialsift.indexer.engine.client import Engine

Body = dict[str, Any]
FIELDS = ["title^2", "conditions^2", "summary", "interventions.name", "inclusion"]
CLAUSES: dict[str, Callable[[str], Body]] = {
    "match": lambda text: {"match": {"summary": text}},
    "multi_match": lambda text: {"multi_match": {"query": text, "fields": FIELDS}},
    "simple_query_string": lambda text: {"simple_query_string": {"query": text, "fields": FIELDS}},
    "trialsift": lambda text: {"trialsift": {"query": text}},
}


@contextmanager
def endpoint() -> Iterator[Engine]:
    command = [sys.executable, "-P", "-m", "trialsift", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(word for line in server.stdout or () for word in line.split() if "://" in word)
            yield Engine(f"{address}es")
        finally:
            server.terminate()


def milliseconds(server: Engine, path: str, body: Body) -> float:
    start = time.perf_counter()
    status, reply = server.send("POST", path, body)
    if status != 200:
        raise SystemExit(reply.decode())
    return 1000 * (time.perf_counter() - start)


def time_pairs(
    engine: Engine, proxy: Engine, path: str, bodies: list[Body], rounds: int
) -> list[tuple[float, float]]:
    """The direct and the proxied time of each request, after a round of warming up."""
    rewritten = [body | proxy.request("POST", f"{path}?show_query", body)["trialsift"] for body in bodies]
    pairs = []
    for round_number in range(rounds + 1):
        for typed, plain in zip(bodies, rewritten, strict=True):
            calls = [(engine, plain), (proxy, typed)][:: 1 if round_number % 2 else -1]
            times = {server: milliseconds(server, path, body) for server, body in calls}
            pairs.append((times[engine], times[proxy]))
    return pairs[len(bodies) :]


def main(rounds: int = 10) -> None:
    searcher = open_searcher()
    texts = [
        text
        for year in ("pm2017", "pm2018")
        for text in read_topics(SHARED / "judged" / year / "topics.xml").values()
    ]
    rest = {"size": 20, "aggs": {"phases": {"terms": {"field": "phases"}}}}
    rows = []
    with endpoint() as proxy:
        for name, clause in CLAUSES.items():
            bodies = [{"query": clause(text), **rest} for text in texts]
            pairs = time_pairs(searcher.engine, proxy, f"/{searcher.alias}/_search", bodies, rounds)
            added = [through - direct for direct, through in pairs]
            figures = [
                *map(statistics.median, [*zip(*pairs, strict=True), added]),
                statistics.quantiles(added, n=20)[-1],
            ]
            rows.append([name, *(f"{figure:.1f}" for figure in figures)])
    print(f"{len(texts)} topics, {rounds} rounds, {searcher.generation().info.count:,} trials; times in ms\n")
    print_table(
        ["clause", "engine, median", "through /es, median", "added, median", "added, 95th percentile"], rows
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""Times every feature through every interface on the loaded index, beside the TREC recipe.

python benchmarks/speed.py [--queries N] [--seed N]

Both sides are first warmed up on queries of their own, and no query is ever used for two rows. The recipe
runs on each row's queries, in turns with the product. Its time is the engine's own (`took`), for 20 ids.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import perf_counter
from typing import TypeVar

import click
import msgspec
import numpy as np
from common import SHARED, open_searcher, print_table
from local_server import LocalServer, local_server, run_trialsift
from peers import TrecRecipe
from workload import Workload

import trialsift
from trialsift.expander.expansion.arms import Expansion
from trialsift.expander.expansion.case import Case
from trialsift.expander.experiments.trec import PMTopic
from trialsift.expander.request import SearchRequest
from trialsift.expander.results.human_pm import Verdicts
from trialsift.expander.results.passages import Passages
from trialsift.expander.results.reasons import HumanPM
from trialsift.model.trial import TaggedTrial
from trialsift.model.vocabulary.completion import complete

HITS = 20
COMMAND_RUNS = 10
RATIO_TARGET = "half the recipe's"

T = TypeVar("T")
Row = list[object]


def milliseconds(work: Callable[[T], object], given: T) -> float:
    started = perf_counter()
    work(given)
    return (perf_counter() - started) * 1000


def spread(times: Sequence[float]) -> tuple[float, float]:
    median, p95 = np.percentile(times, [50, 95])
    return float(median), float(p95)


def both(figures: Iterable[float]) -> str:
    return " / ".join(f"{figure:.{0 if figure >= 100 else 1 if figure >= 3 else 2}f}" for figure in figures)


class Bench:
    def __init__(self, server: LocalServer, workload: Workload, queries: int) -> None:
        self.server = server
        self.workload = workload
        self.queries = queries
        self.searcher = open_searcher()
        self.library = trialsift.Client()
        self.recipe = TrecRecipe(SHARED / "vocabulary")

    def ask_recipe(self, topic: PMTopic) -> float:
        body = {"query": self.recipe.query(topic), "size": HITS, "_source": False}
        return float(self.searcher.engine.request("POST", f"/{self.searcher.alias}/_search", body)["took"])

    def ask_es(self, text: str) -> bytes:
        query = {"multi_match": {"query": text, "fields": ["title", "conditions", "summary", "inclusion"]}}
        body = {"query": query, "size": HITS, "_source": ["nct_id", "title"]}
        return self.server.fetch(f"/es/{self.searcher.alias}/_search", body)

    def texts(self, make: Callable[[PMTopic], str] = lambda topic: topic.text) -> list[str]:
        return list(map(make, self.workload.topics(self.queries)))

    def warm_up(self) -> None:
        # From several clients, so that every worker of the server is reached.
        self.searches_a_second(self.ask_recipe, 8, self.workload.topics(3 * self.queries))
        self.searches_a_second(self.ask_api, 8, self.workload.topics(3 * self.queries))

    def ask_api(self, topic: PMTopic) -> bytes:
        return self.server.fetch("/api/search", q=topic.text, status="any")

    def beside_recipe(self, name: str, search: Callable[[str], object], target: str = "") -> Row:
        self.server.reconnect()
        for topic in self.workload.topics(self.queries // 4):
            search(topic.text)
        own, peer = [], []
        for turn, topic in enumerate(self.workload.topics(self.queries)):
            if turn % 2:
                peer.append(self.ask_recipe(topic))
            own.append(milliseconds(search, topic.text))
            if not turn % 2:
                peer.append(self.ask_recipe(topic))
        # `took` is in whole milliseconds, and can be 0 on a tiny index.
        ratios = (mine / max(theirs, 1) for mine, theirs in zip(spread(own), spread(peer), strict=True))
        return [name, both(spread(own)), both(spread(peer)), both(ratios), target]

    def alone(self, name: str, work: Callable[[T], object], inputs: Sequence[T], target: str = "") -> Row:
        """The first fifth of the inputs is the warm-up."""
        self.server.reconnect()
        times = [milliseconds(work, given) for given in inputs]
        return [name, both(spread(times[len(times) // 5 :])), "", "", target]

    def searches(self) -> Iterable[Row]:
        def get(path: str, **options: str | int) -> Callable[[str], bytes]:
            return lambda text: self.server.fetch(path, q=text, **options)

        yield self.beside_recipe("API: search, any status", get("/api/search", status="any"), RATIO_TARGET)
        yield self.beside_recipe("API: search, open trials", get("/api/search"), RATIO_TARGET)
        yield self.beside_recipe("API: search near a town", get("/api/search", near="Boston", within=300))
        yield self.beside_recipe("API: search, Human PM only", get("/api/search", human_pm="true"))
        yield self.beside_recipe("page: search, with filter counts", get("/"), "60 ms")
        yield self.beside_recipe("`/es`: `multi_match`", self.ask_es)
        yield self.beside_recipe("library: search", self.library.search)
        overheads = []
        for text in self.texts():
            started, reply = perf_counter(), self.ask_es(text)
            overheads.append((perf_counter() - started) * 1000 - msgspec.json.decode(reply)["took"])
        yield ["`/es`: time beyond the engine's", both(spread(overheads)), "", "", "5 ms"]

    def features(self) -> Iterable[Row]:
        fetch, note, prefix = self.server.fetch, self.workload.note, self.workload.prefix
        completions = partial(complete, vocabulary=self.searcher.generation().vocabulary)
        yield self.alone("expanding a short query", self.searcher.expand, self.texts(), "1 ms")
        yield self.alone("expanding a pasted note", self.searcher.expand, self.texts(note), "10 ms")
        yield self.alone("a completion", completions, self.texts(prefix), "5 ms")
        yield self.alone("library: a query as query DSL", self.library.expand, self.texts())
        yield self.alone("library: tagging a note", trialsift.tag, self.texts(note))
        pairs = list(zip(self.searcher.trials(self.trial_ids()), self.texts(), strict=False))
        yield self.alone("library: classifying a trial", lambda pair: trialsift.classify(*pair), pairs)
        yield self.alone("flagging 20 hits", self.flag, self.hit_lists(), "2 ms")
        yield self.alone("API: expand", lambda text: fetch("/api/expand", q=text), self.texts())
        yield self.alone("API: completion", lambda text: fetch("/api/complete", q=text), self.texts(prefix))
        yield self.alone(
            "API: search for a note", lambda text: fetch("/api/search", {"q": text}), self.texts(note)
        )
        yield self.alone(
            "API: search as CSV", lambda text: fetch("/api/search", q=text, format="csv"), self.texts()
        )
        yield self.alone("page: two arms side by side", lambda text: fetch("/lab/", q=text), self.texts())
        for name, path in [
            ("API: a trial", "/api/trials/{}"),
            ("API: similar trials", "/api/trials/{}/similar"),
            ("page: a trial, with similar ones", "/trials/{}"),
        ]:
            asked = list(zip(map(path.format, self.trial_ids()), self.texts(), strict=False))
            yield self.alone(name, lambda pair: fetch(pair[0], q=pair[1]), asked)

    def hit_lists(self) -> list[tuple[Expansion, list[TaggedTrial]]]:
        found = (self.searcher.search(SearchRequest(text, size=HITS)) for text in self.texts())
        return [(one.expansion, self.searcher.trials([hit.nct_id for hit in one.hits])) for one in found]

    def flag(self, listed: tuple[Expansion, list[TaggedTrial]]) -> list[HumanPM]:
        expansion, trials = listed
        verdicts = Verdicts(Case(expansion, self.searcher.generation().vocabulary))
        return [verdicts.verdict(trial, Passages(trial)) for trial in trials]

    def trial_ids(self) -> list[str]:
        return self.workload.trial_ids(self.searcher, self.queries)

    def commands(self) -> Iterable[Row]:
        runs = min(COMMAND_RUNS, self.queries)
        yield self.alone("`trialsift --help`", run_trialsift, ["--help"] * runs, "200 ms")
        for name in ("expand", "search"):
            yield self.alone(
                f"`trialsift {name}`", partial(run_trialsift, name), self.texts()[:runs], "1,000 ms"
            )
        yield self.alone("`trialsift similar`", partial(run_trialsift, "similar"), self.trial_ids()[:runs])

    def searches_a_second(
        self, search: Callable[[PMTopic], object], clients: int, topics: list[PMTopic]
    ) -> tuple[float, int]:
        """The rate of searches that succeeded, and the number that failed."""
        started = perf_counter()
        with ThreadPoolExecutor(clients) as pool:
            searches = [pool.submit(search, topic) for topic in topics]
        errors = sum(done.exception() is not None for done in searches)
        return (len(topics) - errors) / (perf_counter() - started), errors

    def throughput(self) -> Iterable[Row]:
        for clients, target in [(8, "twice the recipe's"), (64, "no errors")]:
            topics = self.workload.topics(4 * self.queries)
            own, errors = self.searches_a_second(self.ask_api, clients, topics)
            peer, peer_errors = self.searches_a_second(self.ask_recipe, clients, topics)
            yield [clients, f"{own:.0f}", errors, f"{peer:.0f}", peer_errors, f"{own / peer:.2f}", target]


@click.command(help=__doc__)
@click.option("--queries", type=click.IntRange(5, 1000), default=200, show_default=True, help="For each row.")
@click.option("--seed", default=1, show_default=True, help="Change it for a second run on the same engine.")
@click.option("--only", type=click.Choice(["searches", "features", "commands", "throughput"]), multiple=True)
def main(queries: int, seed: int, only: tuple[str, ...]) -> None:
    print(f"{open_searcher().generation().info.count:,} trials, {queries} queries a row, seed {seed}\n")
    with local_server() as server:
        bench = Bench(server, Workload(seed), queries)
        bench.warm_up()
        parts = [
            part
            for part in (bench.searches, bench.features, bench.commands)
            if part.__name__ in only or not only
        ]
        print_table(
            ["work", "median / 95th percentile, ms", "TREC recipe in the engine", "ratio", "target"],
            (row for part in parts for row in part()),
        )
        if "throughput" in only or not only:
            print_table(
                ["clients", "searches a second", "errors", "TREC recipe", "errors", "ratio", "target"],
                bench.throughput(),
            )
        print(f"The largest web worker holds {server.worker_megabytes():.0f} MB (target: 400 MB).")


if __name__ == "__main__":
    main()

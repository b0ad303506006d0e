"""Shows that a load and searches survive the loss of one node of three.

    python benchmarks/cluster.py

Starts three local nodes with small heaps and loads some of the shared trials. It then rebuilds while
searching without pause, and midway kills the node that leads the cluster.
"""

import os
import signal
import socket
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

from common import SHARED, print_table

from trialsift.embedded import process
from trialsift.expander.request import SearchRequest
from trialsift.expander.search import Searcher
from trialsift.indexer.engine.client import Engine
from trialsift.indexer.engine.retrying import patiently
from trialsift.indexer.generations.mapping import IndexSettings
from trialsift.indexer.loading import jobs
from trialsift.indexer.loading.options import Options
from trialsift.indexer.sources.read import read_trials

NODES = ("a", "b", "c")
TRIALS = 4000
ALIAS = "trials"
QUERY = "lung cancer"
BATCHES_BEFORE_LOSS = 8


def free_ports(number: int) -> list[int]:
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(number)]
        return [listener.getsockname()[1] for listener in listeners]


@contextmanager
def cluster() -> Iterator[tuple[Engine, dict[str, int]]]:
    """The engine, and each node's process id."""
    ports = free_ports(2 * len(NODES))
    http_ports, transport_ports = ports[::2], ports[1::2]
    shared_settings = {
        "discovery.type": "zen",
        "discovery.seed_hosts": [f"127.0.0.1:{port}" for port in transport_ports],
        "cluster.initial_cluster_manager_nodes": NODES,
    }
    pids: dict[str, int] = {}
    with tempfile.TemporaryDirectory(prefix="trialsift-") as home:
        try:
            for name, http_port, transport_port in zip(NODES, http_ports, transport_ports, strict=True):
                settings = {**shared_settings, "node.name": name, "transport.port": transport_port}
                Path(home, name).mkdir()
                pids[name] = process.launch(Path(home, name), http_port, 512, settings, key=None)
            engine = Engine(",".join(f"http://127.0.0.1:{port}" for port in http_ports))
            health = f"/_cluster/health?wait_for_nodes={len(NODES)}&timeout=5m&cluster_manager_timeout=5m"
            patiently(lambda: engine.request("GET", health, timeout=330))
            yield engine, pids
        finally:
            for name, pid in pids.items():
                if node := process.find(Path(home, name), pid):
                    node.kill()


@contextmanager
def searching(engine: Engine) -> Iterator[Counter[str]]:
    """Counts each answer that a loop of searches gets: a total, or an error."""
    searcher, stop = Searcher(engine, ALIAS), threading.Event()
    answers: Counter[str] = Counter()

    def search() -> None:
        while not stop.wait(0.02):
            try:
                answers[f"{searcher.search(SearchRequest(QUERY)).total} trials"] += 1
            except Exception as error:
                answers[str(error)] += 1

    searcher.search(SearchRequest(QUERY))
    loop = threading.Thread(target=search)
    loop.start()
    try:
        yield answers
    finally:
        stop.set()
        loop.join()


def main() -> None:
    trials = list(islice(read_trials([SHARED / "trials" / "api-v2.tar.xz"]), TRIALS))
    options = Options(IndexSettings(shards=3, replicas=1))
    with cluster() as (engine, pids):
        jobs.rebuild(engine, ALIAS, trials, options)
        engine.request("GET", "/_cluster/health?wait_for_status=green&timeout=2m", timeout=150)
        [leader] = engine.request("GET", "/_cat/cluster_manager?format=json")
        batches = count(1)

        def kill_midway(stage: str, done: float | None) -> None:
            if next(batches) == BATCHES_BEFORE_LOSS:
                os.kill(pids[leader["node"]], signal.SIGKILL)

        with searching(engine) as answers:
            # Forced, so that every trial is sent again.
            summary = jobs.rebuild(engine, ALIAS, trials, replace(options, force=True, progress=kill_midway))
        nodes = engine.request("GET", "/_cluster/health")["number_of_nodes"]
    print(f"The rebuild ended with {nodes} nodes left, and {summary.trials} of {TRIALS} trials live.\n")
    print_table(["answer", "searches"], answers.items())
    sys.exit(nodes != len(NODES) - 1 or summary.trials != TRIALS or len(answers) != 1)


if __name__ == "__main__":
    main()

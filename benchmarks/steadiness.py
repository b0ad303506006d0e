"""Mixed load on loopback, through a rebuild and a restart of an embedded engine in a temporary home.

python benchmarks/steadiness.py [--minutes N] [SOURCE]

It fails if a request fails while the engine is up, if one gets anything but a prompt 503 while it is
away, or if the workers' memory grows. SOURCE is the shared trials unless given.
"""

import os
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

import click
from common import SHARED, open_searcher, print_table
from local_server import LocalServer, local_server, run_trialsift
from workload import Workload

from trialsift.settings import Settings, connect

CLIENTS = 4
AWAY_SECONDS = 10
PROMPT_SECONDS = 5
# Caches with a fixed size are still filling after the first phase.
GROWTH_ALLOWED = 1.1
_PAUSE_AFTER_FAILURE = 0.2
_RETURN_SECONDS = 180


@dataclass
class Phase:
    name: str
    engine_up: bool = True
    # The status of each reply, and the seconds that it took.
    replies: list[tuple[int, float]] = field(default_factory=list)
    seconds: float = 0
    megabytes: float = 0

    def faults(self) -> int:
        return sum(
            status != 200 and (self.engine_up or status != 503 or seconds > PROMPT_SECONDS)
            for status, seconds in self.replies
        )

    def row(self) -> list[object]:
        statuses = Counter(status or "no reply" for status, _ in self.replies)
        slowest = [
            f"{1000 * max(times):.0f}"
            if (times := [took for got, took in self.replies if got == status])
            else ""
            for status in (200, 503)
        ]
        replies = ", ".join(f"{status}: {number:,}" for status, number in statuses.most_common())
        return [self.name, f"{self.seconds:.0f}", replies, *slowest, self.faults(), f"{self.megabytes:.0f}"]


class Load:
    def __init__(self, server: LocalServer) -> None:
        self.server = server
        self.phases = [Phase("start")]
        self.done = threading.Event()
        searcher = open_searcher()
        self._alias = searcher.alias
        self._trials = Workload(0).trial_ids(searcher, 1000)
        searcher.engine.close()

    def client(self, seed: int) -> None:
        workload, send = Workload(seed), self.server.send
        while not self.done.is_set():
            [topic] = workload.topics(1)
            text, trial = topic.text, workload.random.choice(self._trials)
            requests = [
                partial(send, "/", q=text),
                partial(send, "/api/search", q=text, status="any"),
                partial(send, "/api/search", q=text, near="Boston", within=300),
                partial(send, "/api/search", {"q": workload.note(topic)}),
                partial(send, "/api/expand", q=text),
                partial(send, "/api/complete", q=workload.prefix(topic)),
                partial(send, f"/trials/{trial}", q=text),
                partial(send, f"/es/{self._alias}/_search", {"query": {"match": {"title": text}}}),
            ]
            before, started = self.phases[-1], time.monotonic()
            status, _ = workload.random.choice(requests)()
            # A request that spans two phases belongs to the one in which the engine was away.
            phase = self.phases[-1] if before.engine_up else before
            phase.replies.append((status, time.monotonic() - started))
            if status != 200:
                time.sleep(_PAUSE_AFTER_FAILURE)

    def during(self, name: str, work: Callable[[], object], engine_up: bool = True) -> None:
        phase, started = Phase(name, engine_up), time.monotonic()
        self.phases.append(phase)
        work()
        phase.seconds, phase.megabytes = time.monotonic() - started, self.server.worker_megabytes()

    def restart_engine(self) -> None:
        run_trialsift("down")
        time.sleep(AWAY_SECONDS)
        connect(Settings.from_environment()).close()
        deadline = time.monotonic() + _RETURN_SECONDS
        self.server.reconnect()
        while self.server.send("/readyz")[0] != 200 and time.monotonic() < deadline:
            time.sleep(0.5)


@contextmanager
def own_engine() -> Iterator[None]:
    """Whatever engine the settings name is left alone."""
    with tempfile.TemporaryDirectory(prefix="trialsift-") as home:
        os.environ.pop("TRIALSIFT_URL", None)
        os.environ["TRIALSIFT_HOME"] = home
        try:
            yield
        finally:
            run_trialsift("down")


@click.command(help=__doc__)
@click.argument("source", default=str(SHARED / "trials"))
@click.option("--minutes", type=click.FloatRange(0.1, 120), default=10, show_default=True, help="At least.")
def main(source: str, minutes: float) -> None:
    with own_engine():
        run_trialsift("index", source)
        with local_server() as server, ThreadPoolExecutor(CLIENTS) as pool:
            load = Load(server)
            clients = [pool.submit(load.client, seed) for seed in range(1, CLIENTS + 1)]
            end, wait = time.monotonic() + 60 * minutes, partial(time.sleep, 9 * minutes)
            try:
                load.during("warming up", wait)
                # Forced, so that every trial is tagged and sent again.
                load.during("rebuild", partial(run_trialsift, "index", source, "--force"))
                load.during("steady", wait)
                load.during("engine restart", load.restart_engine, engine_up=False)
                load.during("steady", wait)
                load.during("steady", partial(time.sleep, max(end - time.monotonic(), 9 * minutes)))
            finally:
                load.done.set()
            for client in clients:
                client.result()
    phases = load.phases[1:]
    header = ["phase", "seconds", "replies", "slowest 200, ms", "slowest 503, ms", "faults", "worker MB"]
    print_table(header, [phase.row() for phase in phases])
    faults, growth = sum(phase.faults() for phase in load.phases), phases[-1].megabytes / phases[0].megabytes
    print(f"{faults} faults; after warming up, the largest worker's memory changed by {growth - 1:+.1%}.")
    if faults or growth > GROWTH_ALLOWED:
        raise SystemExit(1)


if __name__ == "__main__":
    main()

"""Times a full load of the shared trials beside the usual script, an idle update and a weekly rebuild.

    python benchmarks/load.py [--large ALIAS] [--rounds N] [--trials FOLDER]

Each load is a process of its own, start-up included, into an index that is removed afterwards. `--large`
also loads the trials ten times over under new ids, and leaves them under ALIAS for `speed.py`.
"""

import argparse
import json
import os
import resource
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
import psutil
from common import SHARED, print_table

from trialsift.commands.job_options import default_options
from trialsift.indexer.engine.client import Engine
from trialsift.indexer.generations.aliases import delete_indexes
from trialsift.indexer.loading import jobs
from trialsift.indexer.sources.formats.record import Record
from trialsift.indexer.sources.read import parse, read_records
from trialsift.settings import Settings, connect

TRIALS = str(SHARED / "trials")
COPIES = 10
CHANGED_EVERY = 50
WEEKLY = f"a weekly rebuild in which {1 / CHANGED_EVERY:.0%} of trials changed"
_SAMPLE_SECONDS = 2


class Measurement(NamedTuple):
    seconds: float
    client_cpu: float
    engine_cpu: float
    peak_mb: int
    # While the workers run, which is before the recommender is fitted.
    tagging_mb: int
    trials: int
    output: bytes


@dataclass
class Copies:
    """The shared archives, unpacked anew for each copy, with the first digit of every id changed."""

    folder: str

    def records(self) -> Iterator[Record]:
        for copy in range(COPIES):
            for record in read_records([self.folder]):
                record.data = record.data.replace(b"NCT0", b"NCT%d" % copy)
                yield record


@dataclass
class LastWeek:
    """The same trials, a few of them with another title."""

    folder: str

    def records(self) -> Iterator[Record]:
        for number, record in enumerate(read_records([self.folder])):
            if number % CHANGED_EVERY == 0:
                version = parse(record)
                version.title += " (as it was)"
                record.format, record.data = "stored", msgspec.json.encode(version)
            yield record


def measure(engine: Engine, alias: str, *arguments: str) -> Measurement:
    started, client_before, engine_before, peak = time.monotonic(), _children_cpu(), _engine_cpu(engine), 0
    tagging_peak = 0
    environment = os.environ | {"TRIALSIFT_INDEX": alias}
    with psutil.Popen([sys.executable, *arguments], env=environment, stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                # Proportional sizes count once the pages that the workers share.
                family = [process, *process.children(recursive=True)]
                held = sum(member.memory_full_info().pss for member in family)
                peak, tagging_peak = max(peak, held), max(tagging_peak, held if len(family) > 1 else 0)
            with suppress(psutil.TimeoutExpired):
                process.wait(_SAMPLE_SECONDS)
        seconds, output = time.monotonic() - started, process.stdout.read()
    if process.returncode:
        sys.exit(f"{' '.join(arguments)} failed.")
    trials = engine.request("GET", f"/{alias}/_count")["count"]
    cpu = (_children_cpu() - client_before, _engine_cpu(engine) - engine_before)
    return Measurement(seconds, *cpu, peak >> 20, tagging_peak >> 20, trials, output)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _engine_cpu(engine: Engine) -> float:
    nodes = engine.request("GET", "/_nodes/stats/process")["nodes"].values()
    return float(sum(node["process"]["cpu"]["total_in_millis"] for node in nodes)) / 1000


def compare(engine: Engine, alias: str, trials: str, rounds: int, large: str | None) -> None:
    def remove_indexes() -> None:
        delete_indexes(engine, engine.request("GET", f"/{alias}*/_alias"))

    index = ("-P", "-m", "trialsift", "index", trials, "--json")
    loads = {
        "usual script": (str(Path(__file__).with_name("usual_script.py")), alias, trials),
        "index": index,
    }
    runs: dict[str, list[Measurement]] = {name: [] for name in loads}
    try:
        # In turns, and the best of each, since the first load also warms up the engine.
        for name, arguments in list(loads.items()) * rounds:
            remove_indexes()
            runs[name].append(measure(engine, alias, *arguments))
        runs["index --update"] = [measure(engine, alias, *index, "--update")]
        runs[WEEKLY] = []
        for _ in range(rounds):
            measure(engine, alias, __file__, "--trials", trials, "--load", "last-week")
            runs[WEEKLY].append(measure(engine, alias, *index))
        if large:
            remove_indexes()
            runs[f"index, {COPIES} copies"] = [
                measure(engine, large, __file__, "--trials", trials, "--load", "copies")
            ]
    finally:
        remove_indexes()
    best = {name: min(measurements) for name, measurements in runs.items()}
    print_table(
        [
            "load",
            "trials",
            "seconds",
            "trials a second",
            "client CPU s",
            "engine CPU s",
            "peak MB",
            "when tagging",
        ],
        [
            [name, m.trials, f"{m.seconds:.1f}", *map(round, (m.trials / m.seconds, *m[1:5]))]
            for name, m in best.items()
        ],
    )
    print(f"A load takes {best['index'].seconds / best['usual script'].seconds:.2f} of the script's time.")
    print(f"The update sent {json.loads(best['index --update'].output)['sent']} trials.")
    print(
        f"The weekly rebuild sent {json.loads(best[WEEKLY].output)['sent']} trials, "
        f"and takes {best[WEEKLY].seconds / best['usual script'].seconds:.2f} of the script's time."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", metavar="ALIAS")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--trials", metavar="FOLDER", default=TRIALS, help="of .tar.xz archives")
    parser.add_argument("--load", choices=["copies", "last-week"], help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    settings = Settings.from_environment()
    if arguments.load:
        feed = Copies(arguments.trials) if arguments.load == "copies" else LastWeek(arguments.trials)
        jobs.rebuild(connect(settings), settings.index, [feed], default_options())
    else:
        alias = f"benchmark-{secrets.token_hex(4)}"
        compare(connect(settings), alias, arguments.trials, arguments.rounds, arguments.large)


if __name__ == "__main__":
    main()

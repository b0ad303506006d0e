"""Live experiments: what is stored about them, and starting and stopping one."""

import logging
from datetime import UTC, datetime
from typing import Literal

from msgspec.structs import replace

from trialsift.expander.expansion.arms import Arm
from trialsift.expander.experiments.store import Record, Store, digest
from trialsift.expander.experiments.variants import fault_of
from trialsift.indexer.generations.generation import Generation
from trialsift.model.errors import InputError, NotFoundError

Method = Literal["split", "interleave"]

_log = logging.getLogger(__name__)


class Experiment(Record):
    kind = "experiment"

    name: str
    method: Method
    # The baseline, then the arm on trial. Events refer to them by position.
    arms: tuple[Arm, Arm]
    started: datetime
    stopped: datetime | None = None
    keep_queries: bool = False
    keep_addresses: bool = False
    # Why it could not go on, if it was not an operator who stopped it.
    fault: str | None = None

    @property
    def key(self) -> str:
        return self.name

    def pseudonym(self, cookie: str) -> str:
        """A visitor's name in the events. It differs between experiments, and does not give the cookie."""
        return digest(self.name, cookie)

    def search_id(self, cookie: str, query: str) -> str:
        """The same on every page of one visitor's query. Without the cookie, no guess can be tried on it."""
        return digest(self.name, cookie, query.split())

    def assigned(self, visitor: str) -> int:
        return int(visitor, 16) % len(self.arms)


class Running(Record):
    """There is at most one of these, so two operators cannot start experiments at once."""

    kind = "running"

    experiment: Experiment

    @property
    def key(self) -> str:
        return ""


class Event(Record):
    experiment: str
    impression: str
    visitor: str
    at: datetime

    @property
    def group(self) -> str:
        return self.experiment


class Impression(Event, omit_defaults=True):
    """One page of results."""

    kind = "impression"

    # The visitor's arm in a split; in an interleaving, the arm that had the first pick.
    leader: int
    # The trials shown, in order, each with the arm that gets its clicks.
    trials: list[tuple[str, int | None]]
    query: str | None = None
    address: str | None = None
    # The pages of one search share this. Release 0.1.0 stored neither it nor the offset.
    search: str | None = None
    offset: int = 0

    @property
    def key(self) -> str:
        return self.impression


class Click(Event):
    kind = "click"

    trial: str

    @property
    def key(self) -> str:
        return f"{self.impression} {self.visitor} {self.trial}"


class Departure(Record):
    kind = "departure"

    experiment: str
    visitor: str

    @property
    def key(self) -> str:
        return self.visitor

    @property
    def group(self) -> str:
        return self.experiment


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def running(store: Store) -> Experiment | None:
    record = store.get(Running, "")
    return record.experiment if record else None


def start(store: Store, experiment: Experiment) -> None:
    store.create()
    if store.get(Experiment, experiment.name):
        raise InputError(f"There has been an experiment named {experiment.name!r}; choose a new name.")
    if not store.put(Running(experiment), replace=False):
        raise InputError("An experiment is running; end it first with `trialsift experiment stop`.")


def stop(store: Store) -> Experiment:
    experiment = running(store)
    if experiment is None:
        raise NotFoundError("No experiment is running; `trialsift experiment list` shows the past ones.")
    return _end(store, experiment)


def still_running(store: Store, generation: Generation) -> Experiment | None:
    """The running experiment, which is stopped instead if a release or a load has changed an arm."""
    experiment = running(store)
    if experiment and (faults := [fault for arm in experiment.arms if (fault := fault_of(arm, generation))]):
        _end(store, replace(experiment, fault=" ".join(faults)))
        _log.warning("Stopped the experiment %s. %s", experiment.name, " ".join(faults))
        return None
    return experiment


def _end(store: Store, experiment: Experiment) -> Experiment:
    stopped = replace(experiment, stopped=now())
    store.put(stopped)
    store.delete(Running, "")
    return stopped


def all_experiments(store: Store) -> list[Experiment]:
    """The oldest first."""
    past = sorted(store.scan(Experiment), key=lambda experiment: experiment.started)
    return [*past, current] if (current := running(store)) else past


def experiment_named(store: Store, name: str | None) -> Experiment:
    """The latest one if no name is given."""
    for experiment in reversed(all_experiments(store)):
        if name in (None, experiment.name):
            return experiment
    raise NotFoundError("There is no such experiment; see `trialsift experiment list`, or start one.")

"""How a job is to be run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from trialsift.indexer.generations.mapping import IndexSettings
from trialsift.model.recommenders.catalog import predictor_named

# Called with what is going on, and how much of it is done if that is known.
Progress = Callable[[str, float | None], None]


@dataclass(frozen=True)
class Options:
    layout: IndexSettings = field(default_factory=IndexSettings)
    # The first is the default. Empty leaves the choice to the job.
    recommenders: tuple[str, ...] = ()
    # Go live even if the load is empty, cut off, much smaller than the last, or full of bad records.
    force: bool = False
    # Where to write a list of the records set aside.
    report_folder: Path | None = None
    progress: Progress = lambda stage, done: None
    # Leave the live generation to the release that made it, and put the new one beside it.
    stage: bool = False

    def __post_init__(self) -> None:
        for name in self.recommenders:
            predictor_named(name)

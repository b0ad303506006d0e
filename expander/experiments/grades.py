"""People's grades of pooled results, and the keys that let them grade."""

import secrets
from collections import defaultdict
from collections.abc import Iterable
from statistics import median_low
from typing import Literal

from trialsift.expander.experiments.store import Record, Store, digest
from trialsift.expander.experiments.topics import Qrels, Topics
from trialsift.model.errors import NotFoundError

Level = Literal[0, 1, 2]
LEVELS = {0: "Not relevant", 1: "Partly relevant", 2: "Relevant"}


class Grader(Record):
    kind = "grader"

    name: str
    # Whoever reads the index does not learn the key.
    key_digest: str

    @property
    def key(self) -> str:
        return self.key_digest

    @property
    def group(self) -> str:
        return self.name


class Grade(Record):
    kind = "grade"

    grader: str
    topic: str
    query: str
    trial: str
    level: Level

    @property
    def key(self) -> str:
        return f"{self.group} {self.trial}"

    @property
    def group(self) -> str:
        return f"{self.topic} {self.grader}"


def invite(store: Store, name: str) -> str:
    """A new secret key for this grader."""
    store.create()
    key = secrets.token_urlsafe(24)
    store.put(Grader(name, digest(key)))
    return key


def revoke(store: Store, name: str) -> None:
    """Cancel every key of this grader. The grades stay."""
    keys = [grader.key for grader in store.scan(Grader, name)]
    if not keys:
        raise NotFoundError(f"No grader named {name!r} has a key; see `trialsift grades list`.")
    for key in keys:
        store.delete(Grader, key)


def grader_with(store: Store, key: str) -> str | None:
    grader = store.get(Grader, digest(key))
    return grader.name if grader else None


def topic_of(query: str) -> str:
    """The id of a graded query, which stays the same from one export to the next."""
    return f"q{digest(query.split())[:10]}"


def grades_by(store: Store, grader: str, query: str) -> dict[str, Level]:
    return {grade.trial: grade.level for grade in store.scan(Grade, f"{topic_of(query)} {grader}")}


def as_collection(grades: Iterable[Grade]) -> tuple[Topics, Qrels]:
    """Where graders disagree, the grade is their median, rounded down."""
    topics: Topics = {}
    levels: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for grade in sorted(grades, key=lambda grade: (grade.query, grade.trial)):
        topics[grade.topic] = grade.query
        levels[grade.topic][grade.trial].append(grade.level)
    return topics, {
        topic: {trial: median_low(given) for trial, given in trials.items()}
        for topic, trials in levels.items()
    }

"""Read a test collection: its topics (the queries) and its qrels (the grades of their trials)."""

import re
from collections.abc import Iterator
from pathlib import Path

from trialsift.expander.lab import trec
from trialsift.expander.lab.files import numbered_lines, read_text
from trialsift.model.errors import InputError
from trialsift.model.query import MAX_QUERY_CHARACTERS

Topics = dict[str, str]
Qrels = dict[str, dict[str, int]]

MAX_TOPICS = 10_000


def read_topics(path: Path) -> Topics:
    """The query for each topic id, from TREC's XML, `id<TAB>query` lines, or one query on each line."""
    text = read_text(path)
    if text.lstrip().startswith("<"):
        pairs = [(number, trec.typed(topic)) for number, topic in trec.topic_elements(text, path)]
    else:
        pairs = list(_plain_topics(text, path))
    if not 0 < len(pairs) <= MAX_TOPICS:
        raise InputError(f"{path} holds {len(pairs):,} topics; give between 1 and {MAX_TOPICS:,}.")
    topics: Topics = {}
    for topic, query in pairs:
        if topic in topics or len(topic.split()) != 1:
            raise InputError(f"{path} has the topic id {topic[:40]!r}; give each its own, without spaces.")
        if not 0 < len(query) <= MAX_QUERY_CHARACTERS:
            raise InputError(
                f"Topic {topic} of {path} has {len(query):,} characters; give 1 to {MAX_QUERY_CHARACTERS:,}."
            )
        topics[topic] = query
    return topics


def read_pm_topics(path: Path) -> dict[str, trec.PMTopic]:
    """The fields of each Precision Medicine topic; empty for another track's file."""
    elements = trec.topic_elements(read_text(path), path)
    return {number: topic for number, element in elements if (topic := trec.pm_topic(element))}


def _plain_topics(text: str, path: Path) -> Iterator[tuple[str, str]]:
    lines = numbered_lines(text)
    if not any("\t" in line.strip() for _, line in lines):
        yield from ((str(position), line.strip()) for position, (_, line) in enumerate(lines, 1))
        return
    for number, line in lines:
        cells = [cell.strip() for cell in line.strip().split("\t")]
        if len(cells) != 2:
            raise InputError(f"Line {number} of {path} is not an id, a tab and a query; mend or remove it.")
        yield cells[0], cells[1]


def read_qrels(path: Path) -> Qrels:
    """Grades by topic and trial, from `topic 0 trial grade` lines. A negative grade means not judged."""
    qrels: Qrels = {}
    for number, line in numbered_lines(read_text(path)):
        cells = line.split()
        # TREC's sampled qrels have a fifth column, the stratum, before the grade.
        if len(cells) not in (4, 5) or not re.fullmatch(r"-?[0-9]{1,3}", cells[-1]):
            raise InputError(f"Line {number} of {path} is not `topic 0 trial grade`; mend or remove it.")
        topic, trial, grade = cells[0], cells[2].upper(), int(cells[-1])
        if grade >= 0 and qrels.setdefault(topic, {}).setdefault(trial, grade) != grade:
            raise InputError(f"Line {number} of {path} grades {trial} again, differently; keep one grade.")
    if not qrels:
        raise InputError(f"{path} holds no judgments; give lines of `topic 0 trial grade`.")
    return qrels

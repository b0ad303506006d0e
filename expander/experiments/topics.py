"""Read a test collection: its topics (the queries) and its qrels (the grades of their trials)."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from typing import Literal

from trialsift.expander.experiments import trec
from trialsift.expander.experiments.files import numbered_lines, read_text
from trialsift.model.errors import InputError
from trialsift.model.query import MAX_QUERY_CHARACTERS
from trialsift.model.spreadsheets import Header, find_header

Topics = dict[str, str]
Qrels = dict[str, dict[str, int]]

MAX_TOPICS = 10_000

_CSV_ROW = re.compile(r'"?\w+"?[,;]\S')
_ID_HEADING = re.compile(r"q?id|number|(topic|query)([ _-]?(id|number))?", re.IGNORECASE)
_QUERY_HEADING = re.compile(
    r"q|text|(quer(y|ies)|topics?|search(es)?|questions?|notes?|patients?)([ _-]?(text|string|terms?))?",
    re.IGNORECASE,
)
_SPREADSHEET_QUOTES = re.compile(r'\A"|\t"[^"]*(""|[,;\n\t])')
# TREC's sampled qrels have a fifth column, the stratum, before the grade.
_JUDGMENT = re.compile(
    r"(?P<topic>[!-~]+)\s+\w+\s+(?P<trial>[A-Za-z][\w-]*)\s+(\d+\s+)?(?P<grade>-?\d{1,3})", re.ASCII
)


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
    lines = [line.strip() for _, line in numbered_lines(text)]
    rest = StringIO(text)
    if header := find_header(rest, lambda names: _topic_columns(names) is not None):
        yield from _headed_topics(rest.read(), header, path)
    elif any("\t" in line for line in lines):
        yield from _tabbed_topics(text, path)
    elif path.suffix.lower() == ".csv" or (lines[1:] and all(map(_CSV_ROW.match, lines))):
        raise InputError(f"{path} looks like CSV; head its columns `id` and `query`, or use tabs.")
    else:
        is_headed = lines and _QUERY_HEADING.fullmatch(lines[0].strip('"'))
        queries = lines[1:] if is_headed else lines
        yield from ((str(position), line) for position, line in enumerate(queries, 1))


def _topic_columns(names: list[str]) -> tuple[int, int] | None:
    """Where the ids and the queries are. `topic` can head either, and `notes` may stand beside `query`."""
    ids = [at for at, name in enumerate(names) if _ID_HEADING.fullmatch(name) and name != "query"]
    queries = [at for at, name in enumerate(names) if _QUERY_HEADING.fullmatch(name)]
    queries.sort(key=lambda at: not names[at].startswith("q"))
    return next(((topic, query) for query in queries for topic in ids if topic != query), None)


def _headed_topics(text: str, header: Header, path: Path) -> Iterator[tuple[str, str]]:
    topic, query = _topic_columns(header.columns) or (0, 1)
    rows = csv.reader(
        StringIO(text), delimiter=header.delimiter, quoting=_quoting(text, header.delimiter), strict=True
    )
    try:
        for row in rows:
            if not "".join(row).strip():
                continue
            if len(row) <= max(topic, query) or "".join(row[len(header.columns) :]).strip():
                raise csv.Error("its cells do not match the header")
            yield row[topic].strip(), row[query].strip()
    except csv.Error as error:
        raise _bad_line(header.line + rows.line_num, path, error) from None


def _quoting(text: str, delimiter: str) -> Literal[0, 3]:
    """Between tabs, quotation marks make a phrase, unless a spreadsheet evidently added them."""
    return csv.QUOTE_MINIMAL if delimiter != "\t" or _SPREADSHEET_QUOTES.search(text) else csv.QUOTE_NONE


def _bad_line(number: int, path: Path, error: csv.Error) -> InputError:
    return InputError(f"Line {number} of {path} cannot be read ({error}); mend or remove it.")


def _tabbed_topics(text: str, path: Path) -> Iterator[tuple[str, str]]:
    rows = csv.reader(StringIO(text), delimiter="\t", quoting=_quoting(text, "\t"), strict=True)
    try:
        for row in rows:
            match [cell.strip() for cell in row if cell.strip()]:
                case [topic, query]:
                    if not (_ID_HEADING.fullmatch(topic) or _QUERY_HEADING.fullmatch(query)):
                        yield topic, query
                case [_, *_]:
                    raise csv.Error("it is not an id, a tab and a query")
    except csv.Error as error:
        raise _bad_line(rows.line_num, path, error) from None


def read_qrels(path: Path) -> Qrels:
    """Grades by topic and trial, from `topic 0 trial grade` lines. A negative grade means not judged."""
    qrels: Qrels = {}
    for number, line in numbered_lines(read_text(path)):
        line = line.replace('"', "").strip()
        judgment = _JUDGMENT.fullmatch(line) or _JUDGMENT.fullmatch(_spaced(line))
        if not judgment:
            raise InputError(
                f"Line {number} of {path} is not `topic 0 trial grade`, with a whole number last; "
                "mend or remove it."
            )
        topic, trial, grade = judgment["topic"], judgment["trial"].upper(), int(judgment["grade"])
        if grade >= 0 and qrels.setdefault(topic, {}).setdefault(trial, grade) != grade:
            raise InputError(f"Line {number} of {path} grades {trial} again, differently; keep one grade.")
    if not qrels:
        raise InputError(f"{path} holds no judgments; give lines of `topic 0 trial grade`.")
    return qrels


def _spaced(line: str) -> str:
    """A row of CSV. Between semicolons, a comma is a decimal mark."""
    return line.replace(";" if ";" in line else ",", " ").strip()


def format_topics(topics: Topics) -> str:
    text = StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(topics.items())
    return text.getvalue()


def format_qrels(qrels: Qrels) -> str:
    return "".join(
        f"{topic} 0 {trial} {grade}\n" for topic, grades in qrels.items() for trial, grade in grades.items()
    )

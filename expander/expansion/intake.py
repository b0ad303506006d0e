"""Typed text, files and confirmed facts, brought down to one text and one patient."""

from collections.abc import Iterator, Sequence
from functools import reduce
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import astuple, replace

from trialsift.model.decoding import decode
from trialsift.model.errors import InputError
from trialsift.model.patient import Fact, Patient
from trialsift.model.patient_json import parse_patient, without_fence
from trialsift.model.queries.read import read_query
from trialsift.model.queries.resolve import merged, resolved
from trialsift.model.query import MAX_QUERY_CHARACTERS, Edits, Query
from trialsift.model.reports import read_files
from trialsift.model.reports.limits import MAX_BYTES, MAX_PROSE_CHARACTERS
from trialsift.model.vocabulary.derived import gene_of
from trialsift.model.vocabulary.table import Vocabulary

# A name and its content.
File = tuple[str, bytes]

_FACTS_ONLY = (
    f"The files hold over {MAX_QUERY_CHARACTERS:,} characters of prose. All of it was read for facts, "
    "and only those are searched for, not its other words."
)
_MAX_PATIENT_BYTES = 1_000_000


class Intake(NamedTuple):
    text: str = ""
    files: Sequence[File] = ()
    patient: Patient | None = None

    def gathered(self, vocabulary: Vocabulary) -> tuple[str, Patient | None]:
        """The prose, and the stated facts. `patient` outweighs the files, and they outweigh the prose."""
        return _gather(*self, vocabulary)


def understand(text: str, vocabulary: Vocabulary, edits: Edits) -> Query:
    """Reads a query in which a laboratory's file may have been pasted."""
    text, patient = Intake(text, (), edits.patient).gathered(vocabulary)
    query = read_query(text, vocabulary, replace(edits, patient=patient and _without(patient, edits.removed)))
    query.patient.measures = [one for one in query.patient.measures if one.id not in edits.removed]
    return query


def load_file(path: str | PathLike[str]) -> File:
    """Past the limit, the rest is not read."""
    try:
        with Path(path).open("rb") as file:
            return Path(path).name, file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}); check the path.") from None


def protocol_text(data: bytes) -> str:
    """The criteria in a text file or a PDF."""
    text, stated = read_files([("", data)])
    if stated:
        raise InputError("The criteria have scanned pages or are not prose; run OCR, or give them as text.")
    return text


def _gather(
    text: str, files: Sequence[File], given: Patient | None, vocabulary: Vocabulary
) -> tuple[str, Patient | None]:
    block, around = without_fence(text)
    if pasted := _saved_patient(block):
        text = around
    saved = [_saved_patient(data) for _, data in files]
    if sum(map(bool, (pasted, *saved))) > 1:
        raise InputError("There are several patients in JSON; give one at a time.")
    reports = read_files([file for file, patient in zip(files, saved, strict=True) if not patient], text)
    prose, stated = reports.text, [reports.patient, *saved, pasted, given]
    if files and len(prose) > MAX_QUERY_CHARACTERS:
        typed = read_files((), text).text
        prose, stated = typed, [_facts_in(prose, len(typed), vocabulary), *stated]
    patients = [resolved(patient, vocabulary) for patient in stated if patient]
    return prose, reduce(merged, patients) if patients else None


def _saved_patient(content: str | bytes) -> Patient | None:
    """None unless it is meant as a patient's own JSON, in which a fault is then refused by name."""
    if len(content) > _MAX_PATIENT_BYTES or "{" not in str(content[:16]):
        return None
    try:
        fields = msgspec.json.decode(
            content if isinstance(content, str) else decode(content, "It"), type=dict
        )
    except (InputError, ValueError, RecursionError):
        return None
    is_meant = "resourceType" not in fields and not fields.keys().isdisjoint(Patient.__struct_fields__)
    return parse_patient(fields) if is_meant else None


def _facts_in(prose: str, typed: int, vocabulary: Vocabulary) -> Patient:
    """Only the first `typed` characters are kept, so the facts of the rest lose their spans."""
    patient = read_query(prose, vocabulary, limit=MAX_PROSE_CHARACTERS * 2).patient
    for fact in facts_of(patient):
        if fact.span and fact.span[1] > typed:
            fact.span, fact.source = None, "file"
    return replace(patient, spans={}, warnings=[*patient.warnings, _FACTS_ONLY])


def facts_of(patient: Patient) -> Iterator[Fact]:
    for value in astuple(patient):
        yield from (one for one in (value if isinstance(value, list) else [value]) if isinstance(one, Fact))


def _without(patient: Patient, removed: frozenset[str]) -> Patient:
    def is_removed(value: object) -> bool:
        return isinstance(value, Fact) and not removed.isdisjoint((value.id, gene_of(value.id)))

    lists = {
        name: [one for one in value if not is_removed(one)]
        for name in patient.__struct_fields__
        if isinstance(value := getattr(patient, name), list)
    }
    return replace(patient, **lists, diagnosis=None if is_removed(patient.diagnosis) else patient.diagnosis)

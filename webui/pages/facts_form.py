"""The form in which a patient's facts are corrected: what it shows, and what it sends back."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict
from werkzeug.datastructures import MultiDict

from trialsift.model.concepts import Span
from trialsift.model.errors import InputError
from trialsift.model.patient import Fact, Patient, Therapy
from trialsift.model.patient_json import parse_patient
from trialsift.model.queries.resolve import resolved
from trialsift.model.vocabulary.table import Vocabulary

# The lists of a patient between which a treatment can move.
STANDINGS = {
    "therapies": "Had",
    "never_had": "Never had",
    "sought": "Sought",
    "medications": "Medication",
    "unfit_for": "Unfit for",
    "fit_for": "Fit for",
}
ENTERED = "entered by you"

# Fields that follow from one another. When one is corrected, those left alone no longer hold.
_STAGE = ("stage", "stage_number", "tnm", "metastatic")
_HISTORY = ("treated", "prior_lines")
_PLAIN = ("as_of", "age_years", "sex", "ecog", "resectable", "relapsed", *_STAGE, *_HISTORY)
_COLUMNS = {
    "marker": ("name", "result"),
    "treatment": ("name", "standing", "line", "setting", "outcome", "date"),
    "finding": ("name", "state", "grade", "date"),
    "measure": ("name", "value", "sign", "unit", "upper_normal"),
}
_CONTEXT_CHARACTERS = 18

_Fields = dict[str, Any]


class Excerpt(NamedTuple):
    before: str
    words: str
    after: str


def excerpt(text: str, span: Span) -> Excerpt:
    """The words that state a fact, with a few whole words of their line on each side."""
    start, end = span
    before, after = text[:start].rpartition("\n")[2], text[end:].partition("\n")[0]
    if len(before) > _CONTEXT_CHARACTERS:
        before = "…" + before[-_CONTEXT_CHARACTERS:].partition(" ")[2]
    if len(after) > _CONTEXT_CHARACTERS:
        after = after[:_CONTEXT_CHARACTERS].rpartition(" ")[0] + "…"
    return Excerpt(before, text[start:end], after)


def treatments(patient: Patient) -> list[tuple[str, Fact]]:
    return [(standing, fact) for standing in STANDINGS for fact in getattr(patient, standing)]


def read_facts(form: MultiDict[str, str], vocabulary: Vocabulary) -> Patient:
    """`facts` holds the patient that the form showed, whose facts are its first rows, in their order."""
    shown = parse_patient(form["facts"])
    fields: _Fields = {name: value for name in _PLAIN if (value := form.get(f"fact.{name}", "").strip())}
    fields["history_complete"] = "fact.history_complete" in form
    if name := form.get("fact.diagnosis", "").strip():
        fields["diagnosis"] = _edited(shown.diagnosis, {"name": name})
    fields["markers"] = list(_rows(form, "marker", shown.markers))
    fields["measures"] = list(_rows(form, "measure", shown.measures))
    fields["findings"] = [_finding(row) for row in _rows(form, "finding", shown.findings) if "state" in row]
    for row in _rows(form, "treatment", [fact for _, fact in treatments(shown)]):
        standing = row.pop("standing", "therapies")
        kind = Therapy if standing in ("therapies", "medications") else Fact
        kept = {name: value for name, value in row.items() if name in kind.__struct_fields__}
        fields.setdefault(standing, []).append(kept)
    try:
        patient = msgspec.convert(fields, Patient, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"A fact cannot be used ({str(error)[:150]}); go back and correct it.") from None
    _forget_what_followed(patient, shown)
    return resolved(patient, vocabulary)


def _rows(form: MultiDict[str, str], kind: str, shown: list[Any]) -> Iterator[_Fields]:
    columns = _COLUMNS[kind]
    cells = zip_longest(*(form.getlist(f"{kind}.{column}") for column in columns), fillvalue="")
    for fact, row in zip_longest(shown, cells):
        if row and row[0].strip():
            yield _edited(fact, {column: cell.strip() for column, cell in zip(columns, row, strict=True)})


def _edited(fact: Fact | None, entered: _Fields) -> _Fields:
    fields = (asdict(fact) if fact else {}) | entered
    if fact is None or fact.name != entered["name"]:
        fields |= {"id": "", "source": ENTERED}
    return {name: value for name, value in fields.items() if value != ""}


def _finding(row: _Fields) -> _Fields:
    """`state` is `absent`, or `present` and then any states."""
    presence, *states = row.pop("state").split(" ")
    return row | {"present": presence == "present", "states": states}


def _forget_what_followed(patient: Patient, shown: Patient) -> None:
    def is_corrected(name: str) -> bool:
        return getattr(shown, name) not in (None, "") and getattr(patient, name) != getattr(shown, name)

    has_other_drugs = [one.name for one in patient.therapies] != [one.name for one in shown.therapies]
    for group, is_stale in ((_STAGE, False), (_HISTORY, has_other_drugs)):
        if is_stale or any(map(is_corrected, group)):
            for name in group:
                if getattr(patient, name) == getattr(shown, name):
                    setattr(patient, name, getattr(Patient(), name))

"""What a cell of a board's list says of the patient, which depends on the name of its column."""

import re
from collections.abc import Callable
from typing import Any

from trialsift.model.errors import InputError
from trialsift.model.text.tagger import tagger_of
from trialsift.model.vocabulary.table import Vocabulary


def _names(listed: str) -> frozenset[str]:
    return frozenset(name.strip() for name in listed.split(","))


LABELS = _names("label, patient, pt, case, id, patient id, case id, initials, number, no")
# A name could be read as a disease or a gene, and a date of birth as the date of the note.
PERSONAL = _names("""
    name, patient name, full name, first name, last name, surname, mrn, nhs number, hospital number, dob,
    date of birth, birth date, birthdate, phone, email, address, physician, consultant, oncologist, doctor,
    presenter, date
""")
FILES = _names("file, files, report file")
PLACES = _names("near, town, city")
_PROSE = _names("""
    q, query, text, note, notes, chart, summary, description, details, history, comments, markers, marker,
    biomarkers, mutations, genes, molecular, genomics, ngs, comorbidities, findings, labs
""")
_DIAGNOSES = _names("diagnosis, dx, disease, cancer, cancer type, tumor type, tumour type, histology")
_TREATMENTS = re.compile(
    r"((prior|previous|past) )?(systemic )?(therap(y|ies)|treatments?|tx|rx|regimens?)( history)?"
)

_YES, _NO = _names("yes, y, true, x, present"), _names("no, n, false, none, nil, absent")
_UNKNOWN = _names("unknown, unk, n/a, na, nk, pending, not done, not tested, tbd, ?, -, \u2013, \u2014")
_SEXES = {
    **dict.fromkeys(_names("f, female, w, woman"), "FEMALE"),
    **dict.fromkeys(_names("m, male, man"), "MALE"),
}
_WHOLE_NUMBER = re.compile(r"(\d{1,2})([.,]0+)?")
_AGE = re.compile(r"(\d{1,3}(?:[.,]\d+)?) ?(y|yo|yrs?|years?( old)?|(?P<months>mo|months?))?")


def _age(cell: str) -> float | None:
    if not (found := _AGE.fullmatch(cell)):
        return None
    years = float(found[1].replace(",", ".")) / (12 if found["months"] else 1)
    return years if years <= 130 else None


def _whole_number_up_to(most: int) -> Callable[[str], int | None]:
    def read(cell: str) -> int | None:
        found = _WHOLE_NUMBER.fullmatch(cell)
        return int(found[1]) if found and int(found[1]) <= most else None

    return read


# Columns that fill one field of the patient.
_FIELDS: dict[str, tuple[str, Callable[[str], Any]]] = {
    **dict.fromkeys(_names("age, age years"), ("age_years", _age)),
    **dict.fromkeys(_names("sex, gender"), ("sex", _SEXES.get)),
    **dict.fromkeys(_names("ecog, ecog ps, ps, performance status"), ("ecog", _whole_number_up_to(4))),
    **dict.fromkeys(_names("lines, prior lines, lines of therapy"), ("prior_lines", _whole_number_up_to(50))),
}


def plain_name(column: str) -> str:
    return " ".join(re.sub(r"[_():#?.]", " ", column).split())


def is_known(column: str) -> bool:
    known = (LABELS, PERSONAL, FILES, _PROSE, _DIAGNOSES, _FIELDS, ("stage",))
    return any(column in names for names in known) or bool(_TREATMENTS.fullmatch(column))


def is_blank(cell: str) -> bool:
    return not cell or cell.lower() in _UNKNOWN


def field_of(column: str, cell: str) -> dict[str, Any]:
    """The field that the cell fills, if it is that plain."""
    if column not in _FIELDS:
        return {}
    name, read = _FIELDS[column]
    if (value := read(cell.lower())) is not None:
        return {name: value}
    if re.fullmatch(r"-?[\d.,]+", cell):
        raise InputError(f"The number in the column “{column}” is out of range; correct it.")
    return {}


def sentence_of(column: str, cell: str, vocabulary: Vocabulary) -> str:
    """The cell as a chart would put it."""
    answer = cell.lower()
    if answer in ("0", "1") and _is_a_finding(column, vocabulary):
        answer = "yes" if answer == "1" else "no"
    if _TREATMENTS.fullmatch(column):
        if answer in _YES | _NO:
            return "Previously treated." if answer in _YES else "Treatment-naive."
        return " ".join(
            f"Prior therapy: {part.strip()}." for part in re.split(r"[;\n]", cell) if part.strip()
        )
    if column in _PROSE:
        return "" if answer in _NO else cell
    if answer in _YES | _NO:
        return f"{'Has' if answer in _YES else 'No'} {column}{' disease' * (column == 'metastatic')}."
    return f"{'diagnosis' if column in _DIAGNOSES else column}: {cell}"


def _is_a_finding(column: str, vocabulary: Vocabulary) -> bool:
    mentions = tagger_of(vocabulary).tag(column, typed=True)
    return column == "metastatic" or any(mention.kind == "disease" for mention in mentions)

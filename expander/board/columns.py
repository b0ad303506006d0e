"""What a cell of a board's list says of the patient, which depends on the name of its column."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from trialsift.expander.results.facts import fact_groups
from trialsift.model.concepts import MARKER_KINDS
from trialsift.model.errors import InputError
from trialsift.model.queries import read_query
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

_YES = _names("yes, y, true, x, +, present, positive, pos")
_NO = _names("no, n, false, none, nil, absent")
_UNKNOWN = _names("unknown, unk, n/a, na, nk, pending, not done, not tested, tbd, ?, -, \u2013, \u2014")
_SEXES = {
    **dict.fromkeys(_names("f, female, w, woman"), "FEMALE"),
    **dict.fromkeys(_names("m, male, man"), "MALE"),
}
_UNIT_IN_HEADING = re.compile(r"(.+?) ?[(\[]?(%|(?<=[ (\[])[^ (\[]*/[^ )\]]+)[)\]]?")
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


class Column:
    """One heading of a list. It keeps its capitals, which tell HIV from a word and eGFR from a gene."""

    def __init__(self, heading: str, vocabulary: Vocabulary) -> None:
        self.name = plain_name(heading).lower()
        found = _UNIT_IN_HEADING.fullmatch(heading.strip())
        self._subject, self._unit = (plain_name(found[1]), found[2]) if found else (plain_name(heading), "")
        self._vocabulary = vocabulary
        self._kinds = {mention.kind for mention in tagger_of(vocabulary).tag(self._subject, typed=True)}

    @cached_property
    def holds_values(self) -> bool:
        """Whether it is a column of scores, laboratory values or markers."""
        if is_known(self.name) or self.name in PLACES:
            return self.name in _FIELDS
        return bool(self._kinds & MARKER_KINDS) or self._facts(self._with("2")) != self._facts(
            self._with("80")
        )

    def sentence_of(self, cell: str) -> str | None:
        """The cell as a chart would put it, or None if no reading of it would be safe."""
        answer = cell.lower()
        if re.fullmatch(r"[01]([.,]0+)?", cell) and not (self.holds_values or is_known(self.name)):
            answer = "yes" if cell[0] == "1" else "no"
        if _TREATMENTS.fullmatch(self.name):
            if answer in _YES | _NO:
                return "Previously treated." if answer in _YES else "Treatment-naive."
            parts = filter(None, map(str.strip, re.split(r"[;\n]", cell)))
            return " ".join(f"Prior therapy: {part}." for part in parts)
        if self.name in _PROSE:
            return "" if answer in _NO else cell
        if self.name in _DIAGNOSES:
            return f"diagnosis: {cell}"
        if answer in _YES | _NO:
            if self._kinds & MARKER_KINDS:
                return self._with("positive" if answer in _YES else "negative")
            illness = self._subject + " disease" * (self.name == "metastatic")
            return f"{'Has' if answer in _YES else 'No'} {illness}."
        sentence = self._with(cell)
        # The heading alone gives the patient the illness, though the word may be "nein" or "suspected".
        if (
            "disease" in self._kinds
            and cell.isalpha()
            and self._facts(sentence) == self._facts(self._subject)
        ):
            return None
        return sentence

    def _with(self, cell: str) -> str:
        return f"{self._subject}: {cell} {self._unit if cell[-1].isdigit() else ''}".rstrip()

    def _facts(self, sentence: str) -> dict[str, list[str]]:
        """As read beside a diagnosis, so that an illness is not taken for one."""
        return fact_groups(read_query(f"diagnosis: cancer\n\n{sentence}", self._vocabulary).patient)

"""Chia's lines with one measurement and one numeric limit, and a patient on each side of that limit."""

import re
import tarfile
from collections.abc import Iterator
from typing import NamedTuple

from common import SHARED

from reading import records, subject
from reading.labelled import part_of
from reading.lines import shorten
from reading.sheet import Sheet, compare

_ENTITY = re.compile(r"^(T\d+)\t(\w+) (\d+)[^\t]*\t([^\r\n]*)", re.MULTILINE)
_HAS_VALUE = re.compile(r"\tHas_value Arg1:(T\d+) Arg2:(T\d+)")
_OR_EQUAL = r"(?: or equal to)?"
_ABOVE = rf">/?=?|≥|(?:greater|more|higher) than{_OR_EQUAL}|above|over|at least|exceeding|no[t]? less than"
_BELOW = rf"</?=?|≤|(?:less|lower) than{_OR_EQUAL}|below|under|at most|up to|no[t]? (?:more|greater) than"
_LIMIT = re.compile(
    rf"(?:(?P<above>{_ABOVE})|(?P<below>{_BELOW}))? ?(?P<number>\d{{1,3}}(?:,\d{{3}})+|\d+(?:\.\d+)?)"
    r"(?![\d,.]| \d) ?(?P<unit>.*?)"
    r"(?: ?or (?:(?P<more>more|greater|higher|above)|(?P<less>less|lower|below)))?",
    re.IGNORECASE,
)
# A second number, as in a range or a blood pressure, or a second limit.
_NOT_A_UNIT = re.compile(r"^[-\u2013/:] ?\d|[<>≤≥=]|\b(?:and|or|to)\b")
_LARGEST_GRADE = 10


class Entity(NamedTuple):
    id: str
    kind: str
    start: int
    text: str


def score(part: str) -> Sheet:
    sheet = Sheet()
    for nct_id, side, line, name, value, is_alone in _lines(part):
        if not (sides := values_around(value)):
            continue
        trial = records.read_alone(nct_id, side, line)
        for amount, expected in zip(
            sides, ("passes", "fails") if side == "I" else ("fails", "passes"), strict=True
        ):
            said = subject.verdicts(trial, f"{name} {amount}")
            read = next((one for one in ("fails", "passes") if any(v.verdict == one for v in said)), None)
            reasons = "; ".join(f"{v.verdict}: {v.reason}" for v in said) or "nothing"
            error = f"{side} {nct_id} {shorten(line)}\n  {name} {amount} {expected}  => {reasons}"
            outcome = compare(read, expected)
            sheet.add(outcome, "limits", *(["limits, with nothing else on the line"] * is_alone), error=error)
            if read:
                sheet.add(outcome, "limits that were decided")
    return sheet


def values_around(limit: str) -> tuple[str, str] | None:
    """An amount that clearly meets a limit such as `< 1.5 mg/dL`, and one that clearly does not."""
    found = _LIMIT.fullmatch(limit.strip())
    if not found or _NOT_A_UNIT.search(found["unit"]):
        return None
    is_floor, is_ceiling = bool(found["above"] or found["more"]), bool(found["below"] or found["less"])
    number, unit = float(found["number"].replace(",", "")), found["unit"]
    is_grade = not unit and found["number"].isdigit() and number <= _LARGEST_GRADE
    step = 1 if is_grade else min(number, 100 - number if "%" in unit and number < 100 else number) / 5
    if is_floor == is_ceiling or not 0 < step <= number:
        return None
    low, high = (f"{round(amount, 3):.10g} {unit}".strip() for amount in (number - step, number + step))
    return (high, low) if is_floor else (low, high)


def _lines(part: str) -> Iterator[tuple[str, str, str, str, str, bool]]:
    """The trial, side, line, measurement and value, and whether nothing else on the line is annotated."""
    with tarfile.open(SHARED / "criteria" / "chia.tar.xz") as archive:
        files = {one.name: file.read().decode() for one in archive if (file := archive.extractfile(one))}
    for path, text in sorted(files.items()):
        named = re.search(r"(NCT\d{8})_(inc|exc)\.txt", path)
        if not named or part_of(named[1]) != part:
            continue
        notes = files[path.removesuffix("txt") + "ann"]
        entities = [
            Entity(id_, kind, int(start), words) for id_, kind, start, words in _ENTITY.findall(notes)
        ]
        links = set(_HAS_VALUE.findall(notes))
        for line in re.finditer(r"[^\r\n]+", text):
            here = [one for one in entities if line.start() <= one.start < line.end() and one.kind != "Scope"]
            names, values = ([one for one in here if one.kind == kind] for kind in ("Measurement", "Value"))
            # Under a negation, the annotation alone does not say which side of the limit may enter.
            is_plain = len(names) == len(values) == 1 and all(one.kind != "Negation" for one in here)
            if is_plain and (names[0].id, values[0].id) in links:
                yield named[1], named[2][0].upper(), line[0], names[0].text, values[0].text, len(here) == 2

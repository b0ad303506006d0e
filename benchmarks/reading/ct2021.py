"""TREC's assessors: do conflicts tell the trials that exclude a patient from those that admit them?"""

from common import SHARED

from reading import records, subject
from reading.labelled import part_of
from reading.lines import shorten
from reading.sheet import AUC, Sheet
from trialsift.expander.experiments.topics import read_topics

_EXCLUDED = 1


def score(part: str) -> Sheet:
    sheet = Sheet()
    notes = read_topics(SHARED / "judged" / "ct2021" / "topics.xml")
    for topic, grades in records.ct2021_grades().items():
        if part_of(topic) != part:
            continue
        patient = subject.read_chart(notes[topic])
        for nct_id in filter(records.has_criteria, grades):
            trial, lines = records.read(nct_id)
            failures = records.failures(trial, notes[topic])
            limits = subject.limits_failed(records.fields_and_criteria(nct_id)[0], patient)
            shown = lines.show(min(lines.under(failures[0])) if failures else 0)
            error = f"{shown}\n  topic {topic}  => {shorten(lines.said(failures))}"
            is_excluded = grades[nct_id] == _EXCLUDED
            _count(sheet, "text alone", is_excluded, len(failures), "" if limits and is_excluded else error)
            _count(sheet, "with age and sex limits", is_excluded, len(failures) + limits)
    return sheet


def _count(sheet: Sheet, source: str, is_excluded: bool, conflicts: int, error: str = "") -> None:
    sheet.ranked[f"{source}: {AUC}"].append((is_excluded, conflicts))
    if is_excluded:
        sheet.add("right" if conflicts else "missed", f"{source}: excluded with a warning", error=error)
    else:
        sheet.add("wrong" if conflicts else "right", f"{source}: eligible without a warning", error=error)

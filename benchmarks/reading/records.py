"""The shared trials that the scores need. Their raw records are kept under build/, and parsed on each run."""

import csv
import re
from functools import cache
from pathlib import Path

import msgspec
from common import SHARED
from msgspec.structs import replace

from reading import subject
from reading.labelled import LABELS
from reading.lines import Lines
from trialsift.expander.experiments.topics import read_qrels
from trialsift.indexer.sources.read import read_records
from trialsift.model.trial import Trial

CACHE = Path(__file__).resolve().parents[2] / "build" / "reading-records.msgpack"
_NCT_ID = re.compile(r"NCT\d{8}")
_HEADINGS = {"I": "Inclusion Criteria:", "E": "Exclusion Criteria:"}


def pottr_rows() -> list[dict[str, str]]:
    with (SHARED / "criteria" / "pottr.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def ct2021_grades() -> dict[str, dict[str, int]]:
    """For each topic, the trials graded 1 (excluded) or 2 (eligible)."""
    qrels = read_qrels(SHARED / "judged" / "ct2021" / "qrels.txt")
    return {
        topic: {trial: grade for trial, grade in grades.items() if grade} for topic, grades in qrels.items()
    }


@cache
def raw_records() -> dict[str, bytes]:
    """By NCT id; empty for a trial that the shared folder lacks."""
    wanted = {one for path in LABELS.iterdir() for one in _NCT_ID.findall(path.read_text("utf-8"))}
    wanted.update((row["trial_id"] for row in pottr_rows()), *ct2021_grades().values())
    records = msgspec.msgpack.decode(CACHE.read_bytes(), type=dict[str, bytes]) if CACHE.exists() else {}
    if not wanted <= records.keys():
        records = dict.fromkeys(wanted, b"")
        for record in read_records([SHARED / "trials"]):
            if (named := _NCT_ID.search(record.origin)) and named[0] in wanted:
                records[named[0]] = record.data
        CACHE.parent.mkdir(exist_ok=True)
        partial = CACHE.with_suffix(".partial")
        partial.write_bytes(msgspec.msgpack.encode(records))
        partial.replace(CACHE)
    return records


@cache
def fields_and_criteria(nct_id: str) -> tuple[Trial, str]:
    data = raw_records()[nct_id]
    return subject.parse_record(data) if data else (Trial(nct_id), "")


def has_criteria(nct_id: str) -> bool:
    return bool(fields_and_criteria(nct_id)[1].strip())


@cache
def read(nct_id: str) -> tuple[subject.ReadTrial, Lines]:
    """Without the structured limits of age and sex, which are the filters' business."""
    trial, criteria = fields_and_criteria(nct_id)
    trial = replace(trial, sex="", min_age_years=None, max_age_years=None)
    return subject.read_trial(trial, criteria), Lines(trial, criteria)


def read_alone(nct_id: str, side: str, criterion: str) -> subject.ReadTrial:
    """A trial that has nothing but this criterion, under the heading of its side."""
    return subject.read_trial(Trial(nct_id), f"{_HEADINGS[side]}\n- {criterion.strip()}")


def failures(trial: subject.ReadTrial, patient: str) -> list[subject.Verdict]:
    return [found for found in subject.verdicts(trial, patient) if found.verdict == "fails"]

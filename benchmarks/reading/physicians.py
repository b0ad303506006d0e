"""Physicians' verdicts on one criterion for one patient. Few are failures, so they test false alarms."""

import lzma
import re

import msgspec
from common import SHARED

from reading import records
from reading.labelled import part_of
from reading.lines import shorten
from reading.sheet import Sheet

_SENTENCE_NUMBER = re.compile(r"^\d+\. ", re.MULTILINE)


class Judgment(msgspec.Struct):
    patient_id: str
    note: str
    trial_id: str
    criterion_type: str
    criterion_text: str | None
    expert_eligibility: str


def score(part: str) -> Sheet:
    sheet = Sheet()
    data = lzma.decompress((SHARED / "criteria" / "physician-verdicts.jsonl.xz").read_bytes())
    for judged in msgspec.json.Decoder(Judgment).decode_lines(data):
        if part_of(judged.trial_id) != part or not judged.criterion_text:
            continue
        side, note = (
            judged.criterion_type[0].upper(),
            _SENTENCE_NUMBER.sub("", judged.note).replace("\n", " "),
        )
        failures = records.failures(records.read_alone(judged.trial_id, side, judged.criterion_text), note)
        said = "; ".join(failure.reason for failure in failures) or "nothing"
        error = (
            f"{side} {judged.trial_id} {shorten(judged.criterion_text)}\n  {shorten(note, 600)}  => {said}"
        )
        if judged.expert_eligibility in ("excluded", "not included"):
            sheet.add("right" if failures else "missed", "failures found", error=error)
        else:
            sheet.add("wrong" if failures else "right", "others without an alarm", error=error)
    return sheet

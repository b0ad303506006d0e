"""Each criterion's side, a patient whom it rules out and a near miss; each trial's line and setting."""

from reading import records, subject
from reading.labelled import Criterion, LabelledTrial, load
from reading.lines import Lines, shorten
from reading.sheet import Outcome, Sheet, compare


def score(part: str) -> Sheet:
    sheet = Sheet()
    for labelled in load("criteria", part, LabelledTrial):
        trial, lines = records.read(labelled.id)
        for name, read, label in (
            ("line", trial.line, labelled.line),
            ("setting", trial.setting, labelled.setting),
        ):
            if label:
                outcome = "missed" if read == "any" != label else compare(read, label)
                rows = [f"trial's {name}", *([f"trial's {name}, where it has one"] if label != "any" else [])]
                sheet.add(outcome, *rows, error=f"{lines.show(0)}\n  is {label}, read as {read}")
        for criterion in labelled.criteria:
            number = lines.number(criterion.at)
            sheet.add("right" if number else "missed", "labels that find their line", error=labelled.id)
            if number:
                _score_criterion(sheet, criterion, number, trial, lines)
    return sheet


def _score_criterion(
    sheet: Sheet, label: Criterion, number: int, trial: subject.ReadTrial, lines: Lines
) -> None:
    shown = f"{label.side} {lines.show(number)}"
    sheet.add(compare(trial.sides[number - 1], label.side), "side", error=shown)
    for probe, patient in (("fails", label.fails), ("safe", label.safe)):
        if not patient:
            continue
        verdicts = subject.verdicts(trial, patient)
        near = [v for v in verdicts if any(lines.are_kin(number, at) for at in lines.under(v))]
        failed = {at for v in near if v.verdict == "fails" for at in lines.under(v)}
        outcome: Outcome
        if probe == "fails":
            outcome = "right" if failed else "missed"
        else:
            outcome = "wrong" if number in failed else "right"
        said = lines.said([v for v in verdicts if v.verdict == "fails" or number in lines.under(v)])
        rows = [f"{probe}: {label.kind}", *([probe] if label.kind != "age" else [])]
        sheet.add(outcome, *rows, error=f"{shown}\n  {patient}  => {shorten(said)}")

"""How far the patient's cancer has come."""

from trialsift.model.concepts import PLATINUM_RESISTANCE
from trialsift.model.eligibility.judges.answer import Answer, Truth, opposite, some
from trialsift.model.eligibility.requirements import Staged
from trialsift.model.patient import Patient
from trialsift.model.text.staging import lettered, numeral_of, read_tnm, spell_stages

_SUBJECTS = {
    "regional": "locally advanced disease",
    "new": "newly diagnosed disease",
    "relapsed": "recurrent disease",
    "progressing": "disease that has progressed",
}
_OF_THE_COURSE = ("new", "relapsed", "refractory", "progressing")
_LOW_STAGES = ("0", "I", "II")


def label(patient: Patient) -> str:
    spread = (
        "metastatic"
        if patient.metastatic
        else "resectable"
        if patient.resectable
        else "unresectable"
        if patient.resectable is False
        else patient.stage
    )
    parts = [
        f"stage {patient.stage_number}" if patient.stage_number else "",
        patient.tnm,
        spread or ("not metastatic" if patient.metastatic is False else ""),
    ]
    return ", ".join(filter(None, parts))


def staged(patient: Patient, atom: Staged) -> Answer:
    if atom.state in _OF_THE_COURSE:
        fact = (
            "relapsed or progressed"
            if patient.relapsed
            else "untreated"
            if patient.treated is False
            else "no relapse so far"
            if patient.relapsed is False
            else ""
        )
        return Answer(
            _course(patient, atom.state), _SUBJECTS.get(atom.state, "refractory disease"), "treated", fact
        )
    if atom.state == "stage":
        subject, value = (
            f"stage {spell_stages(atom.values)}",
            some(_is_stage(patient, one) for one in atom.values),
        )
    elif atom.values:
        own = read_tnm(patient.tnm).get(atom.state, ())
        subject = " or ".join(atom.state + one for one in atom.values)
        verdicts = {some(_is_category(one, asked) for asked in atom.values) for one in own}
        value = verdicts.pop() if len(verdicts) == 1 else None
    else:
        subject, value = _SUBJECTS.get(atom.state, f"{atom.state} disease"), _extent(patient, atom.state)
    return Answer(value, subject, "stage", label(patient))


def _is_category(own: str, asked: str) -> Truth:
    """T3 may be T3b, and T3a is not."""
    return own.startswith(asked) or (None if asked.startswith(own) else False)


def _course(patient: Patient, state: str) -> Truth:
    if state == "new":
        return (
            False
            if patient.relapsed or (patient.prior_lines or 0) > 1
            else True
            if patient.treated is False
            else None
        )
    if state == "relapsed":
        # Nothing comes back that was never treated.
        is_fresh = patient.history_complete and patient.treated is False and not patient.therapies
        return False if is_fresh and patient.relapsed is None else patient.relapsed
    if patient.treated is False:
        return None if patient.relapsed and (state == "progressing" or patient.therapies) else False
    if any(one.id == PLATINUM_RESISTANCE and one.result == "positive" for one in patient.markers):
        return True
    outcomes = [one.outcome for one in patient.therapies if one.line == patient.prior_lines]
    return (
        True
        if "progressed" in outcomes or (patient.relapsed and state == "refractory" and patient.treated)
        else patient.relapsed and None
    )


def _extent(patient: Patient, state: str) -> Truth:
    numeral = patient.stage_number.rstrip("ABCD")
    if state == "metastatic":
        return patient.metastatic
    if state == "resectable" or state == "unresectable":
        resectable = (
            patient.resectable
            if patient.resectable is not None
            else False
            if patient.metastatic
            else (patient.stage == "early" and numeral in ("0", "I")) or None
        )
        return resectable if state == "resectable" else opposite(resectable)
    if state == "early":
        return False if patient.metastatic else patient.stage == "early" or None
    if state == "regional":
        return False if patient.metastatic or numeral in ("0", "I") else numeral in ("III", "IV") or None
    if patient.stage == "early":
        # Some protocols call stage III advanced.
        return False if patient.resectable or numeral in (*_LOW_STAGES, "") else None
    return patient.stage == "advanced" or None


def _is_stage(patient: Patient, asked: str) -> Truth:
    own, numeral = patient.stage_number, numeral_of(asked)
    if not own:
        if patient.metastatic:
            return asked == "IV" or (None if numeral == "IV" else False)
        return False if patient.metastatic is False and asked == "IV" and not patient.relapsed else None
    if own.rstrip("ABCD") != numeral:
        return False
    return True if asked in (own, numeral) else None if own in (numeral, lettered(asked)) else False

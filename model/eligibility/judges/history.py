"""What treatment the patient has had, and is fit for."""

from datetime import date
from functools import lru_cache

from msgspec.structs import replace

from trialsift.model.concepts import CANCER_DRUGS, split_term
from trialsift.model.eligibility.judges.answer import (
    Answer,
    Truth,
    every,
    in_a_sentence,
    is_within,
    name_of,
    opposite,
    period,
    some,
)
from trialsift.model.eligibility.requirements import ANY_TREATMENT, Atom, Exemption, FitFor, Received, Setting
from trialsift.model.patient import Patient, Therapy
from trialsift.model.vocabulary.sorts import TRANSPLANT, sorts_of
from trialsift.model.vocabulary.table import Vocabulary

# Up to this many days, a bar on recent treatment is a wait.
LONGEST_WASHOUT = 100
# A list of drugs does not show these.
_WAYS_OF_GIVING = ("intensive chemotherapy", "chemoimmunotherapy", "chemoradiotherapy")
_SETTINGS = {"early": " for early disease", "advanced": " for advanced disease"}


def is_a_wait(atom: Atom) -> bool:
    return isinstance(atom, Received) and atom.within_days is not None and atom.within_days <= LONGEST_WASHOUT


class HistoryJudge:
    def __init__(self, patient: Patient, vocabulary: Vocabulary, today: date) -> None:
        self.patient, self.vocabulary, self.today = patient, vocabulary, today
        self.drugs = [one for one in patient.therapies if "cancer drug" in sorts_of(one.id, vocabulary)]
        self._had_of: dict[str, list[Therapy]] = {ANY_TREATMENT: self.drugs, CANCER_DRUGS: self.drugs}
        self._is_naive = patient.treated is False and not self.drugs
        self._is_oncology = patient.diagnosis is None or "cancer" in sorts_of(
            patient.diagnosis.id, vocabulary
        )

    def fit_for(self, atom: FitFor) -> Answer:
        name = name_of(atom.id, self.vocabulary)
        for facts, value in ((self.patient.unfit_for, False), (self.patient.fit_for, True)):
            for fact in facts:
                if self.vocabulary.is_a(fact.id, atom.id) or self.vocabulary.is_a(atom.id, fact.id):
                    return Answer(
                        value,
                        f"fitness for {name}",
                        "fitness",
                        f"{'fit' if value else 'unfit'} for {in_a_sentence(fact.name)}",
                    )
        return Answer(None, f"fitness for {name}", "fitness")

    def received(self, atom: Received) -> Answer:
        subject = _subject(atom, self.vocabulary)
        is_any = atom.id in (ANY_TREATMENT, CANCER_DRUGS)
        if is_any and not self._is_oncology:
            return Answer(None, subject, "treated")
        if not is_any and (parts := _parts(atom.id, self.vocabulary)):
            # A regimen was had if each of its drugs was.
            answers = [
                self.received(Received(one, atom.setting, 1, atom.within_days, unless=atom.unless))
                for one in parts
            ]
            value = every(answer.value for answer in answers)
            return replace(next(answer for answer in answers if answer.value is value), subject=subject)
        found = [(self._fits(one, atom), one) for one in self._had(atom.id)]
        if atom.least_lines > 1:
            return self._counted(atom, found, subject)
        if found and (value := some(value for value, _ in found)) is not False:
            names = ", ".join(dict.fromkeys(in_a_sentence(one.name) for own, one in found if own is value))
            first = next(one for own, one in found if own is value)
            is_wait = value and (is_a_wait(atom) or (atom.is_ongoing and first in self.drugs))
            fact = f"{'is on' if first.outcome == 'ongoing' and ',' not in names else 'had'} {names}"
            return Answer(None if is_wait else value, subject, "treated" if is_any else first.id, fact)
        return (
            self._without_any(atom, subject)
            if is_any
            else self._without(atom, subject, [one for _, one in found])
        )

    def _had(self, asked: str) -> list[Therapy]:
        if asked not in self._had_of:
            taken = (*self.patient.therapies, *self.patient.medications)
            self._had_of[asked] = [one for one in taken if _is_kin(one.id, asked, self.vocabulary)]
        return self._had_of[asked]

    def _without_any(self, atom: Received, subject: str) -> Answer:
        patient = self.patient
        if patient.treated and not any(one.line for one in self.drugs):
            is_recent = atom.within_days is not None or atom.is_ongoing
            has_failed = patient.relapsed or (patient.prior_lines or 0) > 1
            is_plain = not is_recent and all(
                (one.is_brief and has_failed) or (one.setting == "early" and patient.stage == "advanced")
                for one in atom.unless
            )
            fits = atom.setting in ("", "current") or atom.setting == patient.stage
            is_sure = is_plain and fits and (not atom.has_failed or patient.relapsed) and not self.drugs
            return Answer(
                True if is_sure else None if not self.drugs else False,
                subject,
                "treated",
                "previously treated",
            )
        if atom.id == ANY_TREATMENT and len(patient.therapies) > len(self.drugs):
            return Answer(None, subject, "treated", "had surgery or radiotherapy only")
        is_none = (
            patient.history_complete
            or self._is_naive
            or (patient.treated is False and atom.setting in ("current", "advanced"))
        )
        if is_none or (atom.setting == "advanced" and patient.stage == "early"):
            unfitting = "none so recent" if atom.within_days else "none of that kind"
            return Answer(
                False, subject, "treated", unfitting if self.drugs else "no systemic therapy so far"
            )
        return Answer(None, subject, "treated")

    def _without(self, atom: Received, subject: str, unfitting: list[Therapy]) -> Answer:
        patient = self.patient
        if unfitting:
            first = unfitting[0]
            is_only = (
                patient.history_complete
                or first.id == atom.id
                or patient.treated is False
                or patient.stage == "early"
            )
            fact = f"had {in_a_sentence(first.name)}{_SETTINGS.get(first.setting or '', '')}" + (
                f" ({first.date})" if first.date else ""
            )
            return Answer(False if is_only else None, subject, first.id, fact, is_beside_the_point=True)
        for fact_ in patient.never_had:
            if self.vocabulary.is_a(atom.id, fact_.id):
                return Answer(False, subject, fact_.id, f"never had {in_a_sentence(fact_.name)}")
        is_listed = "cancer drug" in sorts_of(atom.id, self.vocabulary) or self.vocabulary.is_a(
            atom.id, TRANSPLANT
        )
        is_hidden = bool(self.drugs) and self.vocabulary[atom.id].name.lower() in _WAYS_OF_GIVING
        if is_listed and not is_hidden and (patient.history_complete or self._is_naive):
            name = name_of(atom.id, self.vocabulary)
            return Answer(False, subject, atom.id, f"no {name} in the treatment history")
        return Answer(None, subject, atom.id)

    def _counted(self, atom: Received, found: list[tuple[Truth, Therapy]], subject: str) -> Answer:
        patient = self.patient
        least = len({one.line for value, one in found if value and one.line})
        # Adjuvant therapy is a line in some protocols.
        most = len({one.line or one.setting for value, one in found if value is not False})
        is_counted = patient.history_complete or self._is_naive
        if patient.prior_lines is not None and atom.setting != "early":
            unlined = len(
                {
                    one.setting
                    for value, one in found
                    if value is not False and not one.line and one.setting == "early"
                }
            )
            if atom.id == CANCER_DRUGS:
                least = patient.prior_lines
            if atom.id == CANCER_DRUGS or not is_counted:
                most, is_counted = patient.prior_lines + unlined, True
        value = (
            True if least >= atom.least_lines else False if is_counted and most < atom.least_lines else None
        )
        return Answer(
            value,
            subject,
            "prior_lines",
            f"{least} prior line{'s' * (least != 1)}" if least or is_counted else "",
        )

    def _fits(self, therapy: Therapy, atom: Received) -> Truth:
        is_wider = atom.id not in (ANY_TREATMENT, therapy.id) and self.vocabulary.is_a(atom.id, therapy.id)
        checks = [None if is_wider else True, self._is_in(therapy, atom.setting)]
        if atom.has_failed:
            # Some protocols count a drug that was not tolerated as failed, but none as refractory.
            checks.append((therapy.outcome != "intolerant" and self._has_failed(therapy)) or None)
        if atom.is_ongoing and atom.within_days is None:
            checks.append(therapy.outcome == "ongoing" if therapy.outcome else None)
        if atom.within_days is not None:
            checks.append(
                therapy.outcome == "ongoing" or is_within(therapy.date, atom.within_days, self.today)
            )
        if atom.unless and False not in checks:
            checks.append(opposite(some(self._is_exempt(therapy, one) for one in atom.unless)))
        return every(checks)

    def _has_failed(self, therapy: Therapy) -> bool:
        is_followed = therapy.line is not None and therapy.line < (self.patient.prior_lines or 0)
        has_relapsed = bool(self.patient.relapsed and therapy.line) and therapy.outcome != "ongoing"
        return therapy.outcome in ("progressed", "intolerant") or is_followed or has_relapsed

    def _is_in(self, therapy: Therapy, setting: Setting) -> Truth:
        stage = self.patient.stage
        if not setting or (setting == "current" and (stage != "advanced" or therapy.line)):
            return True
        if therapy.setting is None:
            # Blood cancers have no early setting.
            return setting != "early" if therapy.line else None
        return (therapy.setting == "early") == (setting == "early")

    def _is_exempt(self, therapy: Therapy, exemption: Exemption) -> Truth:
        if exemption.id and not _is_kin(therapy.id, exemption.id, self.vocabulary):
            return False
        if exemption.is_brief:
            # A stopgap that the trial names may be over by now; any other start of treatment still goes on.
            is_over = exemption.id in ("", CANCER_DRUGS) and therapy.outcome not in ("ongoing", "completed")
            return (
                False
                if is_over or self._has_failed(therapy)
                else self._is_in(therapy, exemption.setting) and None
            )
        checks = [self._is_in(therapy, exemption.setting), exemption.is_sure or None]
        if exemption.over_days and exemption.over_days > LONGEST_WASHOUT:
            checks.append(opposite(is_within(therapy.date, exemption.over_days, self.today)))
        return every(checks)


@lru_cache(maxsize=20_000)
def _is_kin(own: str, asked: str, vocabulary: Vocabulary) -> bool:
    implied = (split_term(term)[0] for term in vocabulary[own].implies)
    return vocabulary.is_a(asked, own) or any(vocabulary.is_a(one, asked) for one in (own, *implied))


@lru_cache(maxsize=20_000)
def _parts(drug: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    concept = vocabulary[drug]
    parts = [split_term(term)[0] for term in concept.implies] if concept.kind == "drug" else []
    return tuple(one for one in parts if "cancer drug" in sorts_of(one, vocabulary))


@lru_cache(maxsize=20_000)
def _subject(atom: Received, vocabulary: Vocabulary) -> str:
    name = {ANY_TREATMENT: "treatment", CANCER_DRUGS: "systemic therapy"}.get(atom.id) or name_of(
        atom.id, vocabulary
    )
    opening = (
        f"{atom.least_lines} or more lines of"
        if atom.least_lines > 1
        else "failure of"
        if atom.has_failed
        else "current"
        if atom.is_ongoing
        else "prior"
    )
    window = f" within {period(atom.within_days)}" if atom.within_days else ""
    return f"{opening} {name}{_SETTINGS.get(atom.setting, '')}{window}"

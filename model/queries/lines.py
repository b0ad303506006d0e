"""Counts regimens as lines of therapy, the way that protocols do."""

from typing import NamedTuple

from trialsift.model.concepts import BLOOD_CANCER, CANCER_DRUGS
from trialsift.model.patient import Extent, Patient, Therapy
from trialsift.model.queries.chart import Chart, Sentence
from trialsift.model.queries.regimens import Regimen
from trialsift.model.queries.signs import has_settings
from trialsift.model.vocabulary.sorts import TRANSPLANT, is_one_of

# Protocols count the first chemotherapy of these as a line, though it is given for cure.
_ALWAYS_LINES = (
    "ovarian cancer",
    "small cell lung cancer",
    "neuroblastoma",
    "Ewing sarcoma",
    "germ cell tumor",
)
# One line of these is many drugs in phases, so that only a setback starts another.
_TREATED_BY_PROTOCOL = ("acute lymphoblastic leukemia", "neuroblastoma")
_NO_LINES = ("radioactive iodine",)
# In an acute leukemia, this only holds the count down.
_CYTOREDUCTION = ("hydroxyurea",)
_BACKBONES = ("androgen deprivation therapy",)
_UPKEEP = ("endocrine therapy", "PARP inhibitor")
_CONDITIONING = ("BEAM conditioning", "Flu/Cy")
_BEFORE_A_TRANSPLANT = ("melphalan", "busulfan", "thiotepa", "fludarabine", "cyclophosphamide", "treosulfan")
CELL_THERAPY = ("CAR-T",)
CHEMOTHERAPY = "drug:chemotherapy"
_VAGUE = frozenset({CANCER_DRUGS, CHEMOTHERAPY, "drug:chemoimmunotherapy"})


class Course(NamedTuple):
    therapies: list[Therapy]
    lines: int
    # No two drugs that were counted apart may have been given together.
    is_sure: bool
    # It is told as a history, with every line by name.
    is_complete: bool


def course_of(regimens: list[Regimen], patient: Patient, chart: Chart) -> Course:
    counter = _Counter(regimens, patient, chart)
    for regimen in regimens:
        counter.add(regimen)
    therapies = list(counter.therapies.values())
    for therapy in therapies:
        if therapy.outcome == "ongoing" and (therapy.line or counter.most) < counter.most:
            therapy.outcome = None
    is_told = any(map(_is_told_as_history, regimens))
    is_vague = any(one.id == CANCER_DRUGS or (one.id in _VAGUE and one.line) for one in therapies)
    return Course(therapies, counter.most, counter.is_sure, is_told and not is_vague)


def _is_told_as_history(regimen: Regimen) -> bool:
    return regimen.is_in_the_course or any(
        one.roles & {"narrative", "then", "time"} for one in regimen.sentence.tokens
    )


class _Counter:
    def __init__(self, regimens: list[Regimen], patient: Patient, chart: Chart) -> None:
        self.chart, self.vocabulary, self.stage = chart, chart.vocabulary, patient.stage
        diagnosis = patient.diagnosis.id if patient.diagnosis else None
        self.is_staged = diagnosis is None or has_settings(diagnosis, chart)
        self.is_of_the_blood = diagnosis is not None and self.vocabulary.is_a(diagnosis, BLOOD_CANCER)
        self.no_lines = _NO_LINES + (_CYTOREDUCTION if self._is(diagnosis, ("acute leukemia", "CML")) else ())
        self.counts_all = not self.is_staged or self._is(diagnosis, _ALWAYS_LINES)
        named = {drug for regimen in regimens for drug in regimen.drugs}
        # A summary says again, by name or by class, what the history tells.
        self.in_the_course = {drug for one in regimens if one.is_in_the_course for drug in one.drugs}
        self.classes = {broader for drug in named for broader in self.vocabulary.ancestors(drug)}
        self.classes |= _VAGUE if CHEMOTHERAPY in self.classes else set()
        self.therapies: dict[tuple[str, int | None], Therapy] = {}
        self.known: set[str] = set()
        self.last: Regimen | None = None
        self.labelled: Sentence | None = None
        self.has_protocols = self._is(diagnosis, _TREATED_BY_PROTOCOL)
        self.line = self.most = 0
        self.is_sure = True

    def add(self, regimen: Regimen) -> None:
        is_early = self._is_for_cure(regimen)
        is_no_line = regimen.is_for_another_cancer or self._are(regimen, self.no_lines)
        is_early |= regimen.is_for_another_cancer
        is_counted = (self.counts_all or not is_early) and not is_no_line
        if self._is_said_again(regimen):
            self._bring_up_to_date(regimen)
            return
        if is_counted:
            if regimen.label or not self._goes_on_the_line(regimen):
                self.line = regimen.label or self.line + 1
                self.is_sure &= not (regimen.is_listed and self._may_be_an_add_on(regimen))
            self.labelled = regimen.sentence if regimen.label else self.labelled
            self.most, self.last = max(self.most, self.line), regimen
        line = self.line if is_counted else None
        setting: Extent | None = None if not self.is_staged else "early" if is_early else self.stage
        for drug, token in regimen.drugs.items():
            self.known.add(drug)
            self.therapies[drug, line] = Therapy(
                id=drug,
                name=self.vocabulary[drug].name,
                span=self.chart.span(token.start, token.end),
                line=line,
                setting=setting,
                outcome=regimen.outcome,
                date=regimen.last_given,
            )

    def _is_for_cure(self, regimen: Regimen) -> bool:
        if self.stage == "early":
            return True
        if regimen.label:
            return False
        was_local = (
            regimen.phase == "early" and not regimen.follows_a_setback
        ) or regimen.is_with_radiotherapy
        is_before_any_line = not self.line and regimen.phase != "advanced"
        if regimen.is_with_radiotherapy and (is_before_any_line or regimen.precedes_spread):
            return self.is_staged
        was_local &= not regimen.ends_in_progression
        return regimen.is_adjuvant or (was_local and regimen.precedes_advance and not self.line)

    def _is_said_again(self, regimen: Regimen) -> bool:
        """Otherwise drugs that were had before are being given a second time."""
        if all(drug in self.classes for drug in regimen.drugs):
            return not regimen.label or regimen.label <= self.most or regimen.outcome == "progressed"
        known = self.known if regimen.is_in_the_course else self.known | self.in_the_course
        if not all(drug in known or drug in self.classes for drug in regimen.drugs):
            return False
        if regimen.label:
            return all(
                (drug, regimen.label) in self.therapies or drug in self.classes for drug in regimen.drugs
            )
        if self._is_taken_up_again(regimen):
            return False
        is_a_later_course = regimen.follows_a_setback and regimen.date and len(regimen.drugs) > 1
        is_new = is_a_later_course and all(
            one.date[:4] != regimen.date[:4] for one in self.therapies.values()
        )
        return regimen.is_maintenance or not (regimen.answers_a_setback or is_new)

    def _is_taken_up_again(self, regimen: Regimen) -> bool:
        """It is dated after other drugs that came between, or is another mix of them after a setback."""
        last = self.last
        if last is None or regimen.is_maintenance:
            return False
        if not last.drugs.keys().isdisjoint(regimen.drugs):
            is_next = regimen.follows_a_setback and regimen.sentence is last.sentence
            return is_next and len(regimen.drugs) > 1 and regimen.drugs.keys() != last.drugs.keys()
        return bool(last.date) and regimen.date[:4] > last.date[:4]

    def _bring_up_to_date(self, regimen: Regimen) -> None:
        latest = {therapy.id: therapy for therapy in self.therapies.values()}
        for therapy in filter(None, map(latest.get, regimen.drugs)):
            therapy.date = max(therapy.date, regimen.last_given)
            if therapy.outcome != "progressed":
                therapy.outcome = regimen.outcome or therapy.outcome

    def _goes_on_the_line(self, regimen: Regimen) -> bool:
        """Maintenance, conditioning, consolidation, and what is added to castration or beside it."""
        last = self.last
        if last is None:
            return False
        if any(self._is(drug, CELL_THERAPY) for drug in regimen.drugs):
            return False
        if regimen.is_maintenance or self._is_conditioning(regimen) or self._are(regimen, _BACKBONES):
            return True
        if regimen.follows_a_setback or last.outcome in ("progressed", "intolerant"):
            return False
        if self.has_protocols or (regimen.is_listed and self._is_under_a_label(regimen)):
            return True
        if self.is_of_the_blood:
            return regimen.follows_a_remission and not last.is_maintenance
        new = regimen.drugs.keys() - last.drugs.keys()
        had_chemotherapy = any(self.vocabulary.is_a(drug, CHEMOTHERAPY) for drug in last.drugs)
        follows_on = new < regimen.drugs.keys() or self._are(regimen, _UPKEEP[1:])
        is_upkeep = had_chemotherapy and follows_on and all(self._is(one, _UPKEEP) for one in new)
        return is_upkeep or self._are(last, _BACKBONES)

    def _is_under_a_label(self, regimen: Regimen) -> bool:
        """As in "first line: gemcitabine, cisplatin and durvalumab"."""
        return self.labelled is regimen.sentence

    def _may_be_an_add_on(self, regimen: Regimen) -> bool:
        """In "FOLFOX, FOLFIRI and cetuximab", the last may have gone with either."""
        return all(self.vocabulary[drug].name.endswith(("mab", "ciclib")) for drug in regimen.drugs)

    def _is_conditioning(self, regimen: Regimen) -> bool:
        with_a_transplant = any(
            one.kind == "procedure" and self.vocabulary.is_a(one.id, TRANSPLANT)
            for one in regimen.sentence.tokens
        )
        is_named = all(self._is(token.id, _CONDITIONING) for token in regimen.tokens)
        return is_named or (with_a_transplant and self._are(regimen, _BEFORE_A_TRANSPLANT))

    def _are(self, regimen: Regimen, names: tuple[str, ...]) -> bool:
        return all(self._is(drug, names) for drug in regimen.drugs)

    def _is(self, concept_id: str | None, names: tuple[str, ...]) -> bool:
        return concept_id is not None and is_one_of(concept_id, names, self.vocabulary)

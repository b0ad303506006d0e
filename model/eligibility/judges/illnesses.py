"""Whether the patient has an illness, and whether the cancer is one that the trial is for."""

from datetime import date
from functools import lru_cache

from msgspec.structs import replace

from trialsift.model.concepts import CANCER_DRUGS, NEOPLASMS, split_term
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
from trialsift.model.eligibility.judges.markers import MarkerJudge
from trialsift.model.eligibility.requirements import Carries, Diagnosed, Exemption, Has
from trialsift.model.patient import Finding, Patient, State
from trialsift.model.vocabulary.cancers import are_apart
from trialsift.model.vocabulary.sorts import sorts_of
from trialsift.model.vocabulary.table import Vocabulary

# For each state that a criterion may name, the stated ones that make it true, and those that make it false.
_STATES: dict[State, tuple[set[State], set[State]]] = {
    "active": ({"active", "uncontrolled", "untreated", "symptomatic"}, {"past", "controlled", "treated"}),
    "untreated": ({"untreated"}, {"treated", "past"}),
    "treated": ({"treated"}, {"untreated"}),
    "symptomatic": ({"symptomatic"}, {"asymptomatic", "past", "controlled"}),
    "asymptomatic": ({"asymptomatic"}, {"symptomatic"}),
    "uncontrolled": ({"uncontrolled"}, {"controlled", "past"}),
    "controlled": ({"controlled"}, {"uncontrolled"}),
    "severe": ({"severe"}, {"mild"}),
    "mild": ({"mild"}, {"severe"}),
    "past": ({"past"}, {"active"}),
}
_MOST_NAMED = 3


def label(finding: Finding) -> str:
    name = in_a_sentence(finding.name)
    if not finding.present:
        return f"no {name}"
    grade = [f"grade {finding.grade}"] if finding.grade else []
    return " ".join([*finding.states, *grade, name]) + (f" ({finding.date})" if finding.date else "")


class IllnessJudge:
    def __init__(self, patient: Patient, vocabulary: Vocabulary, today: date, markers: MarkerJudge) -> None:
        self.patient, self.vocabulary, self.today, self.markers = patient, vocabulary, today, markers
        stated = [one for one in (patient.diagnosis, *patient.findings) if one]
        present = {one.id for one in stated if one.present}
        self._present_kinds = present.union(*map(vocabulary.ancestors, present))
        self._denied = {one.id for one in stated if not one.present}
        self._ongoing = [one for one in patient.findings if one.present and "past" not in one.states]

    def diagnosed(self, atom: Diagnosed) -> Answer:
        subject = _any_of(atom.ids, self.vocabulary)
        own = self.patient.diagnosis
        if own is None:
            return Answer(None, subject, "diagnosis")
        value = some(self._is(own.id, one) for one in atom.ids)
        if value is False and any(
            self.vocabulary.is_a(one.id, wanted) for one in self._ongoing for wanted in atom.ids
        ):
            value = None
        return Answer(value, subject, own.id, in_a_sentence(own.name))

    def _is(self, own: str, wanted: str) -> Truth:
        if self.vocabulary.is_a(own, wanted):
            return True
        if are_apart(own, wanted, self.vocabulary):
            return False
        subtype = self.vocabulary[wanted]
        implied = [split_term(term) for term in subtype.implies]
        if "resistant" in subtype.name and self.patient.relapsed is False:
            return False
        implied = [term for term in implied if not self.vocabulary.is_a(term[0], CANCER_DRUGS)]
        if not implied:
            return None
        # A subtype that only adds markers, as triple-negative does.
        carried = ((self.markers.answer(Carries(one)).value, polarity) for one, polarity in implied)
        fits = every(value if polarity == "positive" else opposite(value) for value, polarity in carried)
        return (
            fits if not fits or any(self.vocabulary.is_a(own, parent) for parent in subtype.parents) else None
        )

    def has(self, atom: Has) -> Answer:
        subject = _subject(atom, self.vocabulary)
        if self._is_spoken_of(atom.id) and (answer := self._by_findings(atom, subject)):
            return answer
        if (own := self.patient.diagnosis) and not atom.is_other:
            value = (
                self._is(own.id, atom.id)
                if "cancer" in sorts_of(atom.id, self.vocabulary)
                else not are_apart(own.id, atom.id, self.vocabulary) and None
            )
            if value is not None:
                return Answer(value and self._fits(own, atom), subject, own.id, label(own))
        return Answer(None, subject, atom.id)

    def _is_spoken_of(self, illness: str) -> bool:
        """Most illnesses that a protocol names are not, and need no search of the findings."""
        return (
            illness in self._present_kinds
            or illness in self._denied
            or not self._denied.isdisjoint(self.vocabulary.ancestors(illness))
        )

    def _by_findings(self, atom: Has, subject: str) -> Answer | None:
        own = self.patient.diagnosis
        findings = [*([own] if own and not atom.is_other else []), *self.patient.findings]
        if own and atom.is_other:
            findings = [one for one in findings if not self._may_be_the_diagnosis(one, own)]
        answers = [
            Answer(self._fits(one, atom), subject, one.id, label(one))
            for one in findings
            if one.present and _is_a_case_of(one.id, atom.id, self.vocabulary)
        ]
        if answers:
            answer = min(answers, key=lambda answer: (True, None, False).index(answer.value))
            is_exact = any(one.id == atom.id for one in answers)
            # One harmless member of a class does not show that the patient has no other.
            return answer if answer.value is not False or is_exact else replace(answer, value=None)
        for one in findings:
            if not one.present and self.vocabulary.is_a(atom.id, one.id):
                return Answer(False, subject, one.id, label(one))
        return None

    def _may_be_the_diagnosis(self, finding: Finding, own: Finding) -> bool:
        if "cancer" not in sorts_of(finding.id, self.vocabulary):
            return self.vocabulary.is_a(finding.id, own.id) or self.vocabulary.is_a(own.id, finding.id)
        is_over = "past" in finding.states or "treated" in finding.states
        return finding.present and not (is_over or are_apart(finding.id, own.id, self.vocabulary))

    def _fits(self, finding: Finding, atom: Has) -> Truth:
        checks: list[Truth] = []
        if atom.states:
            checks.append(some(self._is_in(finding, state) for state in atom.states))
        if atom.within_days is not None:
            is_current = self._is_in(finding, "active") and not finding.date
            checks.append(is_current or is_within(finding.date, atom.within_days, self.today))
        elif (
            atom.id == NEOPLASMS
            and finding is not self.patient.diagnosis
            and not self._is_in(finding, "active")
        ):
            # Nearly every trial lets in some cancers that were cured.
            checks.append(None)
        if "past" in finding.states and not (atom.is_ever or atom.states):
            checks.append(None)
        if atom.least_grade:
            checks.append(None if finding.grade is None else finding.grade >= atom.least_grade)
        checks += (opposite(self._is_exempt(finding, one)) for one in atom.unless)
        return every(checks)

    def _is_in(self, finding: Finding, state: State) -> Truth:
        proving, refuting = _STATES[state]
        if state == "severe" and finding.grade:
            return finding.grade >= 3 or (None if finding.grade == 2 else False)
        return (
            True
            if proving.intersection(finding.states)
            else False
            if refuting.intersection(finding.states)
            else None
        )

    def _is_exempt(self, finding: Finding, exemption: Exemption) -> Truth:
        if exemption.id and not self.vocabulary.is_a(finding.id, exemption.id):
            return None if self.vocabulary.is_a(exemption.id, finding.id) and not exemption.is_sure else False
        states = [self._is_in(finding, state) for state in exemption.states]
        # "Treated, or untreated and asymptomatic" is a choice of two.
        is_choice = "untreated" in exemption.states and len(states) > 1
        checks = [some(states) and None if is_choice else every(states), exemption.is_sure or None]
        if exemption.over_days:
            checks.append(opposite(is_within(finding.date, exemption.over_days, self.today)))
        return every(checks)


@lru_cache(maxsize=20_000)
def _is_a_case_of(own: str, asked: str, vocabulary: Vocabulary) -> bool:
    """MeSH files breathlessness under the lung diseases, but it is none."""
    is_only_a_sign = "symptom" in sorts_of(own, vocabulary) - sorts_of(asked, vocabulary)
    return vocabulary.is_a(own, asked) and not is_only_a_sign


@lru_cache(maxsize=20_000)
def _any_of(diseases: tuple[str, ...], vocabulary: Vocabulary) -> str:
    names = [name_of(one, vocabulary) for one in diseases]
    return " or ".join(names) if len(names) <= _MOST_NAMED else f"{', '.join(names[:_MOST_NAMED])} or others"


@lru_cache(maxsize=20_000)
def _subject(atom: Has, vocabulary: Vocabulary) -> str:
    name = f"{' or '.join(atom.states)} {name_of(atom.id, vocabulary)}".strip()
    if atom.is_other:
        sorts = sorts_of(atom.id, vocabulary)
        opening = (
            "other"
            if atom.states or "cancer" not in sorts
            else "another"
            if "siteless" in sorts
            else "an earlier"
        )
        name = f"{opening} {name}"
    grade = f" of grade {atom.least_grade} or more" if atom.least_grade else ""
    window = f" within {period(atom.within_days)}" if atom.within_days else ""
    return f"{name}{grade}{window}"

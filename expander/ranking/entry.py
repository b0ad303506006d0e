"""What a trial's whole checklist says of the patient's chance to enter, as features for the second pass."""

from functools import cache, partial
from typing import NamedTuple

from msgspec import Struct

from trialsift.expander.expansion.case import Case
from trialsift.indexer.generations.digest import Demands
from trialsift.model.concepts import CANCER_DRUGS, PLATINUM_RESISTANCE, split_term
from trialsift.model.eligibility.judges.answer import Truth
from trialsift.model.eligibility.requirements import (
    ANY_TREATMENT,
    AllOf,
    AnyOf,
    Carries,
    Diagnosed,
    Has,
    Measured,
    Not,
    Received,
    Requirement,
    Staged,
    Unread,
    When,
    leaves,
)
from trialsift.model.patient import Patient
from trialsift.model.vocabulary.table import Vocabulary

_ASKED = ("marker", "drug", "finding", "stage", "therapy")
_NEEDED = ("marker", "drug", "finding", "diagnosis")
ENTRY_FEATURES = (
    "entry.no_failure",
    "entry.no_firm_failure",
    "entry.one_failure_at_most",
    "entry.share_passed",
    "entry.few_unknown",
    *(f"asks.{kind}" for kind in _ASKED),
    *(f"needs_no.{kind}" for kind in _NEEDED),
)
# A trial with this many unknown criteria earns half of what one earns with none.
_USUAL_UNKNOWN = 10
_NOTHING: frozenset[str] = frozenset()


class _Outcome(Struct, frozen=True, gc=False):
    value: Truth
    # The kinds of thing that it asks for and the patient has, and that it needs and the chart lacks.
    asks: frozenset[str] = _NOTHING
    needs: frozenset[str] = _NOTHING


class _Sum(NamedTuple):
    """The outcomes of a cohort's criteria."""

    criteria: int
    passes: int = 0
    fails: int = 0
    has_firm_failure: bool = False
    asks: frozenset[str] = _NOTHING
    needs: frozenset[str] = _NOTHING


_PLAIN = {value: _Outcome(value) for value in (True, False, None)}
_UNKNOWN = _PLAIN[None]


class Entry:
    """Remembers each outcome, since trials ask the same things."""

    def __init__(self, case: Case) -> None:
        patient, vocabulary = case.query.patient, case.vocabulary
        self._vocabulary = vocabulary
        self._assessor = case.assessor
        self._outcomes: dict[Requirement, _Outcome] = {}
        diagnosis = case.query.diagnosis
        self._diagnosis = {diagnosis, *vocabulary.ancestors(diagnosis)} if diagnosis else set()
        self._had = {one for drug in case.prior for one in drug.with_classes}
        self._is_at_stake = cache(partial(_is_at_stake, _kin(patient, vocabulary), vocabulary))

    def features(self, demands: Demands) -> tuple[float, ...]:
        """Of the best cohort, in the order of `ENTRY_FEATURES`. Each is from 0 to 1, and more is better."""
        common = self._sum(demands.common, _Sum(demands.unread))
        cohorts = [self._sum(own, common) for own in demands.by_cohort] or [common]
        return max(map(_features, cohorts), key=_preference)

    def _sum(self, asked: tuple[Requirement, ...], start: _Sum) -> _Sum:
        count, passes, fails, is_firm, asks, needs = start
        for requirement in asked:
            outcome = self._outcome(requirement)
            if outcome is _UNKNOWN:
                continue
            if outcome.value:
                passes += 1
            elif outcome.value is False:
                fails, is_firm = fails + 1, is_firm or self._is_firm(requirement)
            if outcome.asks or outcome.needs:
                asks, needs = asks | outcome.asks, needs | outcome.needs
        return _Sum(count + len(asked), passes, fails, is_firm, asks, needs)

    def _is_firm(self, failed: Requirement) -> bool:
        """A diagnosis, a marker, a stage or a past treatment will not change, as a blood count may."""
        return any(isinstance(atom, Diagnosed | Carries | Received | Staged) for atom, _ in leaves(failed))

    def _outcome(self, requirement: Requirement) -> _Outcome:
        # Most of a protocol bars illnesses and drugs that the chart does not speak of.
        if type(requirement) is Not:
            atom = requirement.atom
            if (type(atom) is Has or type(atom) is Received) and not self._is_at_stake(atom.id):
                return _UNKNOWN
        elif type(requirement) is Unread:
            return _UNKNOWN
        elif type(requirement) is AllOf or type(requirement) is AnyOf:
            # These seldom recur whole, and looking one up costs as much as joining its parts.
            return _joined(list(map(self._outcome, requirement.parts)), type(requirement) is AllOf)
        outcome = self._outcomes.get(requirement)
        if outcome is None:
            outcome = self._outcomes[requirement] = self._judge(requirement)
        return outcome

    def _judge(self, requirement: Requirement) -> _Outcome:
        if type(requirement) is When:
            then = self._outcome(requirement.then)
            if then is _UNKNOWN or self._assessor.holds(requirement.case):
                return then
        value = self._assessor.holds(requirement)
        if value is False or type(requirement) in (Not, When, Measured):
            return _PLAIN[value]
        if type(requirement) is Diagnosed and any(map(self._follows_a_drug_had, requirement.ids)):
            return _Outcome(value, asks=frozenset({"drug"}))
        kind = self._kind(requirement, bool(value))
        if kind not in (_ASKED if value else _NEEDED):
            return _PLAIN[value]
        return _Outcome(True, asks=frozenset({kind})) if value else _Outcome(None, needs=frozenset({kind}))

    def _follows_a_drug_had(self, disease: str) -> bool:
        """As a platinum-resistant cancer follows carboplatin."""
        return bool(self._had) and not self._had.isdisjoint(self._vocabulary[disease].implies)

    def _kind(self, atom: Requirement, holds: bool) -> str:
        match atom:
            case Carries():
                # Resistance is how a treatment went, and no report would list it.
                return "therapy" if atom.id == PLATINUM_RESISTANCE else "marker"
            case Has():
                return "diagnosis" if atom.id in self._diagnosis else "finding"
            case Diagnosed():
                return "diagnosis"
            case Staged():
                return "stage"
            case Received() if holds:
                return "drug" if atom.id in self._had else "therapy"
            case Received():
                concept = self._vocabulary.get(atom.id)
                return "drug" if concept and concept.kind == "drug" and self._had else "therapy"
        return ""


def _kin(patient: Patient, vocabulary: Vocabulary) -> set[str]:
    """The illnesses and treatments that the chart speaks of, with all that each is a case of."""
    facts = (
        patient.diagnosis,
        *patient.findings,
        *patient.therapies,
        *patient.medications,
        *patient.never_had,
    )
    stated = [vocabulary[fact.id] for fact in facts if fact]
    ids = {split_term(term)[0] for concept in stated for term in (concept.id, *concept.implies)}
    return ids.union(*map(vocabulary.ancestors, ids), (ANY_TREATMENT, CANCER_DRUGS))


def _is_at_stake(kin: set[str], vocabulary: Vocabulary, barred: str) -> bool:
    """Whether a bar could fail. A regimen or a subtype may do so by its parts."""
    return barred in kin or bool((concept := vocabulary.get(barred)) and concept.implies)


def _joined(parts: list[_Outcome], needs_all: bool) -> _Outcome:
    if parts.count(_UNKNOWN) == len(parts):
        return _UNKNOWN
    values = [part.value for part in parts]
    decisive = not needs_all
    value = decisive if decisive in values else None if None in values else needs_all
    if value is False:
        return _PLAIN[False]
    asks = _NOTHING.union(*(part.asks for part in parts))
    needs = [part.needs for part in parts if part.value is None]
    # One way in that needs nothing is enough.
    is_needed = value is None and (needs_all or all(needs))
    return _Outcome(value, asks, _NOTHING.union(*needs) if is_needed else _NOTHING)


def _features(cohort: _Sum) -> tuple[float, ...]:
    unknown = cohort.criteria - cohort.passes - cohort.fails
    return (
        not cohort.fails,
        not cohort.has_firm_failure,
        cohort.fails <= 1,
        cohort.passes / (cohort.criteria + 1),
        _USUAL_UNKNOWN / (_USUAL_UNKNOWN + unknown) if cohort.criteria else 0.5,
        # What a trial asks for earns it nothing if the patient cannot enter.
        *[kind in cohort.asks and not cohort.fails for kind in _ASKED],
        *[kind not in cohort.needs for kind in _NEEDED],
    )


def _preference(features: tuple[float, ...]) -> tuple[float, ...]:
    return (*features[:3], sum(features[3:]))

"""Checks a patient that a form, a file or another program gives, and finds the ids of its facts."""

from collections.abc import Iterator
from typing import TypeVar

from msgspec.structs import replace

from trialsift.model.concepts import MARKER_KINDS, Mention, split_term
from trialsift.model.patient import Fact, Marker, Measure, Patient, Therapy
from trialsift.model.text.folding import Text, lower, name_key
from trialsift.model.text.measures import measure_key, scales
from trialsift.model.text.quantities import unit_of
from trialsift.model.text.tagger import tagger_of
from trialsift.model.text.tokens import Tokenizer
from trialsift.model.vocabulary.sorts import sorts_of
from trialsift.model.vocabulary.table import Vocabulary

SomeFact = TypeVar("SomeFact", bound=Fact)

_TREATMENTS = frozenset({"drug", "term"})
_ILLNESSES = frozenset({"disease", "term"})
_LISTS = (
    "markers",
    "findings",
    "therapies",
    "never_had",
    "sought",
    "medications",
    "unfit_for",
    "fit_for",
    "measures",
    "warnings",
)


def resolved(given: Patient, vocabulary: Vocabulary) -> Patient:
    """A copy in which every fact has a known id. Those that are not known are named in a warning."""
    patient = replace(given, warnings=list(given.warnings))
    resolver = _Resolver(vocabulary, patient.warnings)
    diagnoses = resolver.all([given.diagnosis] if given.diagnosis else [], frozenset({"disease"}))
    # The narrowest, if the name holds several.
    patient.diagnosis = max(
        diagnoses,
        key=lambda one: ("cancer" in sorts_of(one.id, vocabulary), len(vocabulary.ancestors(one.id))),
        default=None,
    )
    patient.markers = resolver.all(given.markers, MARKER_KINDS)
    patient.findings = resolver.all(given.findings, _ILLNESSES)
    treatments = [
        drug
        for one in resolver.all([*given.therapies, *given.medications], _TREATMENTS)
        for drug in _drugs(one, vocabulary)
    ]
    daily = {one.id for one in _Resolver(vocabulary, []).all(given.medications, _TREATMENTS)}
    patient.therapies = [
        one
        for one in treatments
        if sorts_of(one.id, vocabulary) & {"cancer drug", "procedure"} and one.id not in daily
    ]
    patient.medications = [one for one in treatments if one not in patient.therapies]
    for name in ("never_had", "sought", "unfit_for", "fit_for"):
        setattr(patient, name, resolver.all(getattr(given, name), _TREATMENTS))
    patient.measures = [_measure(one, vocabulary) for one in given.measures]
    return with_what_follows(patient, vocabulary)


def with_what_follows(patient: Patient, vocabulary: Vocabulary) -> Patient:
    """Fills in the fields that others settle."""
    for measure in patient.measures:
        if measure.id == "ecog" and 0 <= measure.value <= 4:
            patient.ecog = int(measure.value)
        elif measure.id == "karnofsky" and patient.ecog is None and 10 <= measure.value <= 100:
            # Published tables differ at 90, 70 and 50. As for a range of grades, the worse is taken.
            patient.ecog = min(4, (119 - int(measure.value)) // 20)
            patient.spans = patient.spans | ({"ecog": measure.span} if measure.span else {})
    patient.measures = [measure for measure in patient.measures if measure.id != "ecog"]
    numeral = patient.stage_number.rstrip("ABCD")
    if patient.stage is None and patient.metastatic:
        patient.stage = "advanced"
    if patient.metastatic is None and patient.stage == "early":
        patient.metastatic = False
    if patient.metastatic is None and patient.stage == "advanced" and patient.stage_number == numeral == "IV":
        patient.metastatic = True
    if patient.treated is None:
        drugs = [one for one in patient.therapies if "cancer drug" in sorts_of(one.id, vocabulary)]
        if patient.prior_lines or any(one.setting != "early" or patient.stage == "early" for one in drugs):
            patient.treated = True
        elif patient.prior_lines == 0:
            patient.treated = False
    return patient


def merged(read: Patient, given: Patient) -> Patient:
    """What a file or a form states outweighs what the text was read as."""
    patient, unstated = replace(read), Patient()
    for field in Patient.__struct_fields__:
        value = getattr(given, field)
        if field == "warnings":
            patient.warnings = [*read.warnings, *value]
        elif field in _LISTS:
            ids = {fact.id for fact in value}
            setattr(patient, field, [*(fact for fact in getattr(read, field) if fact.id not in ids), *value])
        elif value != getattr(unstated, field):
            setattr(patient, field, value)
    return patient


class _Resolver:
    def __init__(self, vocabulary: Vocabulary, warnings: list[str]) -> None:
        self.vocabulary, self.warnings = vocabulary, warnings

    def all(self, facts: list[SomeFact], kinds: frozenset[str]) -> list[SomeFact]:
        return [one for fact in facts for one in self._resolve(fact, kinds)]

    def _resolve(self, fact: SomeFact, kinds: frozenset[str]) -> Iterator[SomeFact]:
        concept = self.vocabulary.get(fact.id) if fact.id else None
        if concept and concept.kind in kinds:
            yield replace(fact, name=concept.name)
            return
        mentions = self._mentions(fact.name, kinds)
        if not mentions:
            self.warnings.append(
                f"“{(fact.name or fact.id)[:60]}” is not a known name here, so it was left out."
            )
        for mention in mentions:
            known = replace(fact, id=mention.id, name=self.vocabulary[mention.id].name)
            if isinstance(known, Marker) and known.result == "positive":
                known.result = mention.polarity
            yield known

    def _mentions(self, name: str, kinds: frozenset[str]) -> list[Mention]:
        whole = self.vocabulary.lookup(name)
        for concept_id, polarity in map(split_term, whole.readings if whole else ()):
            if (kind := self.vocabulary[concept_id].kind) in kinds:
                return [Mention(concept_id, kind, 0, len(name), polarity)]
        found = [one for one in tagger_of(self.vocabulary).tag(name, typed=True) if one.kind in kinds]
        return [one for one in found if one.kind != "term"] or [
            one for one in found if "procedure" in sorts_of(one.id, self.vocabulary)
        ]


def _drugs(therapy: Therapy, vocabulary: Vocabulary) -> list[Therapy]:
    concept = vocabulary[therapy.id]
    parts = [split_term(term)[0] for term in concept.implies] if concept.kind == "drug" else []
    return [replace(therapy, id=one, name=vocabulary[one].name) for one in parts] or [therapy]


def _measure(measure: Measure, vocabulary: Vocabulary) -> Measure:
    name = measure.name or measure.id
    known = (
        measure.id
        if measure.id in scales()
        else next(
            (
                token.id
                for token in Tokenizer(Text(name), [], vocabulary, "chart").tokens(0, len(name))
                if token.kind == "measure"
            ),
            "",
        )
    )
    return replace(
        measure,
        id=known or measure_key(name_key(name).split()),
        name=scales()[known].name if known else name,
        unit=unit_of(lower(measure.unit)),
    )

"""The reader under test. No other file here calls the product's reading of trials or patients."""

from functools import cache, lru_cache
from typing import Literal, NamedTuple

from msgspec.structs import replace

from trialsift.expander.expansion.case import Case
from trialsift.expander.expansion.expand import expand
from trialsift.expander.filters.structured import limit_conflicts
from trialsift.expander.results.explain import Explainer
from trialsift.indexer.sources.formats.api_json import parse_json
from trialsift.indexer.sources.formats.legacy_xml import parse_xml
from trialsift.model import tags
from trialsift.model.concepts import CANCER_DRUGS, MARKER_KINDS, Mention, Span, split_term
from trialsift.model.patient import Fact, Finding, Marker, Patient, Therapy
from trialsift.model.queries.read import read_query, tagger_of
from trialsift.model.tags.annotate import Annotator
from trialsift.model.trial import TaggedTrial, Trial
from trialsift.model.vocabulary.table import Vocabulary

TODAY = "2027-01-02"

# The kinds of failure, as labels/guide-pairs.md names them, that each conflict can stand for.
_KINDS = {
    "Is for untreated": ("line",),
    "Is for patients": ("line",),
    "Is for advanced": ("stage", "line"),
    "Is for disease that": ("stage", "line"),
    "May exclude prior": ("barred drug",),
    "May exclude": ("illness", "brain"),
}


class ReadTrial(NamedTuple):
    # `I` or `E` for each line of the criteria.
    sides: list[str]
    # untreated, treated or any.
    line: str
    # early, advanced or any.
    setting: str
    criteria: str
    tagged: TaggedTrial


class Verdict(NamedTuple):
    # In the whole criteria text; None for the title or the conditions.
    span: Span | None
    verdict: Literal["passes", "fails", "unknown"]
    reason: str
    # Needed only without a span: the kinds of labelled failure that would bear it out.
    kinds: tuple[str, ...] = ()


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary.packaged()


def mentions(name: str) -> list[Mention]:
    """The concepts in the few words of a label."""
    return tagger_of(vocabulary()).tag(name, typed=True)


def parse_record(data: bytes) -> tuple[Trial, str]:
    """A registry record's fields, and its whole criteria text."""
    trial = parse_json(data) if data.lstrip().startswith(b"{") else parse_xml(data)
    return trial, trial.criteria


def read_chart(text: str) -> Patient:
    query = read_query(text, vocabulary())
    patient = replace(query.patient, as_of=TODAY)
    if query.diagnosis:
        patient.diagnosis = Finding(id=query.diagnosis, name=vocabulary()[query.diagnosis].name)
    for found in query.concepts:
        concept = vocabulary()[found.id]
        implied = [(vocabulary()[one], polarity) for one, polarity in map(split_term, concept.implies)]
        if found.role in ("ignored", "unwanted"):
            if found.kind == "disease" and found.polarity == "negative":
                patient.findings.append(Finding(id=found.id, name=found.name, present=False))
        elif found.kind in MARKER_KINDS:
            patient.markers.append(Marker(id=found.id, name=found.name, result=found.polarity))
        elif found.id == query.diagnosis:
            patient.markers += (
                Marker(id=c.id, name=c.name, result=p) for c, p in implied if c.kind != "drug"
            )
        elif found.kind == "disease":
            patient.findings.append(Finding(id=found.id, name=found.name))
        elif found.role == "prior" and found.polarity != "positive":
            patient.never_had.append(Fact(id=found.id, name=found.name))
        elif found.role == "prior":
            for drug in [one for one, _ in implied] or [concept]:
                is_for_cancer = drug.id.startswith("class:") or vocabulary().is_a(drug.id, CANCER_DRUGS)
                group = patient.therapies if is_for_cancer else patient.medications
                group.append(Therapy(id=drug.id, name=drug.name))
    return patient


def read_trial(trial: Trial, criteria: str) -> ReadTrial:
    tagged = _annotator().annotate(replace(trial, criteria=criteria))
    held = tagged.tags.split()

    def only(states: dict[str, str]) -> str:
        found = [state for tag, state in states.items() if tag in held]
        return found[0] if len(found) == 1 else "any"

    line = only({tags.UNTREATED: "untreated", tags.PRETREATED: "treated"})
    setting = only({tags.EARLY: "early", tags.ADVANCED: "advanced"})
    return ReadTrial(_sides(criteria, tagged.inclusion, tagged.exclusion), line, setting, criteria, tagged)


def verdicts(trial: ReadTrial, patient: str) -> list[Verdict]:
    found = []
    for conflict in _explainer(patient).explain(trial.tagged).conflicts:
        side = {"inclusion": "I", "exclusion": "E"}.get(conflict.place)
        span = _span_of(conflict.sentence.strip("… "), side, trial) if side else None
        subject = vocabulary().get(conflict.id)
        kind = "marker" if subject and subject.kind in MARKER_KINDS else "disease"
        kinds = next((kinds for start, kinds in _KINDS.items() if conflict.reason.startswith(start)), (kind,))
        found.append(Verdict(span, "fails", conflict.reason, kinds))
    return found


def limits_failed(trial: Trial, patient: Patient) -> int:
    """How many of the record's structured limits, of age and of sex, rule the patient out."""
    return len(list(limit_conflicts(trial, patient)))


class _Knowledge:
    vocabulary = property(lambda _: vocabulary())

    def recommender(self, name: str | None = None) -> None:
        """Recommended terms take no part in conflicts."""


@cache
def _annotator() -> Annotator:
    return Annotator(vocabulary())


@lru_cache(maxsize=1)
def _explainer(patient: str) -> Explainer:
    return Explainer(Case(expand(patient, _Knowledge()), vocabulary()))


def _sides(criteria: str, inclusion: str, exclusion: str) -> list[str]:
    """Each side keeps its lines in order, so a line belongs to the side whose rest starts with it."""
    rest, sides, side = {"I": inclusion, "E": exclusion}, [], "I"
    for line in criteria.split("\n"):
        taken: list[str] = []
        # A line with a heading in its middle is cut into pieces.
        while line := line.strip():
            firsts = {one: text.partition("\n")[0].strip() for one, text in rest.items()}
            fits = [one for one, first in firsts.items() if first and first in line]
            if not fits or (taken and len(firsts[fits[0]]) < 20):
                break
            side = max(fits, key=lambda one: (-line.index(firsts[one]), len(firsts[one]), one == side))
            taken.append(side)
            line, rest[side] = line.partition(firsts[side])[2], rest[side].partition("\n")[2]
        sides.append(taken[0] if taken else side)
    return sides


def _span_of(sentence: str, side: str, trial: ReadTrial) -> Span | None:
    text, starts = trial.criteria, []
    start = text.find(sentence)
    while start >= 0:
        starts.append(start)
        start = text.find(sentence, start + 1)
    starts.sort(key=lambda at: trial.sides[text.count("\n", 0, at)] != side)
    return (starts[0], starts[0] + len(sentence)) if starts else None

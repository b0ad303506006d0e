"""The reader under test. No other file here calls the product's reading of trials or patients."""

from datetime import date
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from msgspec.structs import replace

from trialsift.expander.filters.structured import limit_conflicts
from trialsift.indexer.sources.formats.api_json import parse_json
from trialsift.indexer.sources.formats.legacy_xml import parse_xml
from trialsift.model import tags
from trialsift.model.concepts import Mention, Span
from trialsift.model.eligibility.assess import Assessor
from trialsift.model.eligibility.judges.markers import MarkerJudge
from trialsift.model.eligibility.requirements import Criterion, Eligibility, Requirement, decode_eligibility
from trialsift.model.patient import Patient
from trialsift.model.queries.read import read_query
from trialsift.model.tags.annotate import Annotator
from trialsift.model.text.tagger import tagger_of
from trialsift.model.trial import TaggedTrial, Trial
from trialsift.model.vocabulary.table import Vocabulary

TODAY = "2027-01-02"

# The kinds of failure, as labels/guide-pairs.md names them, that a title's failure on each fact can stand
# for.
_KINDS = {
    "treated": ("line",),
    "prior_lines": ("line",),
    "fitness": ("line", "other"),
    "stage": ("stage", "line"),
}
_KINDS_OF_CONCEPTS = {
    "drug": ("needs drug", "barred drug", "line"),
    "term": ("line",),
    "disease": ("disease",),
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
    patient = read_query(text, vocabulary(), today=date.fromisoformat(TODAY)).patient
    # What the diagnosis or another result implies is known too.
    return replace(patient, markers=MarkerJudge(patient, vocabulary()).markers)


def read_trial(trial: Trial, criteria: str) -> ReadTrial:
    tagged = annotator().annotate(replace(trial, criteria=criteria))
    held = tagged.tags.split()

    def only(states: dict[str, str]) -> str:
        found = [state for tag, state in states.items() if tag in held]
        return found[0] if len(found) == 1 else "any"

    line = only({tags.UNTREATED: "untreated", tags.PRETREATED: "treated"})
    setting = only({tags.EARLY: "early", tags.ADVANCED: "advanced"})
    return ReadTrial(
        _sides(criteria, decode_eligibility(tagged.eligibility).criteria), line, setting, criteria, tagged
    )


def verdicts(trial: ReadTrial, patient: str) -> list[Verdict]:
    """Those of the best cohort."""
    best = assessor(patient).checklists(
        decode_eligibility(trial.tagged.eligibility), trial.criteria, "title"
    )[0]
    return [
        Verdict(item.span, item.verdict, f"{item.reason} [{item.fact}]", _kinds(item.id))
        for item in best.items
        if item.kind in ("criterion", "title")
    ]


def kinds_failed(requirement: Requirement, patient: str) -> set[str]:
    """The kinds of labelled failure that would bear out a title's failing this requirement."""
    [item] = assessor(patient).items(Eligibility(headline=requirement), "", "title")
    return set(_kinds(item.id))


def limits_failed(trial: Trial, patient: Patient) -> int:
    """How many of the record's structured limits, of age and of sex, rule the patient out."""
    return len(list(limit_conflicts(trial, patient)))


@cache
def annotator() -> Annotator:
    return Annotator(vocabulary())


@lru_cache(maxsize=1)
def assessor(patient: str) -> Assessor:
    today = date.fromisoformat(TODAY)
    return Assessor(read_query(patient, vocabulary(), today=today).patient, vocabulary(), today)


def _kinds(fact: str) -> tuple[str, ...]:
    concept = vocabulary().get(fact) if fact else None
    return _KINDS_OF_CONCEPTS.get(concept.kind, ("marker",)) if concept else _KINDS.get(fact, ())


def _sides(text: str, criteria: list[Criterion]) -> list[str]:
    """A line with a heading in its middle counts by its first criterion."""
    sides = ["I"] * (text.count("\n") + 1)
    for line in sorted(criteria, key=lambda line: (not line.is_heading, -line.start)):
        sides[text.count("\n", 0, line.start)] = line.side[0].upper()
    return sides

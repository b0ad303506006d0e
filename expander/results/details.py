"""One trial in full, as it bears on a query: for its own page, and for a shortlist."""

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from trialsift.expander.expansion.arms import Expansion
from trialsift.expander.expansion.case import Case
from trialsift.expander.filters.places import Place
from trialsift.expander.results.explain import Explainer
from trialsift.expander.results.hits import Hit, make_hit
from trialsift.expander.results.sites import LocatedSite, sites_by_distance
from trialsift.model import tags
from trialsift.model.concepts import Span
from trialsift.model.eligibility.checklist import Checklist, Item
from trialsift.model.eligibility.requirements import Side, decode_eligibility
from trialsift.model.trial import Contact, Intervention, StudyArm, TaggedTrial
from trialsift.model.vocabulary.table import Vocabulary

_LISTED = tags.CONDITION + tags.KEYWORD + tags.INTERVENTION
_DEEPEST = 3


class Criterion(Struct):
    text: str
    # `-`, a number such as `3.`, or empty for a heading or a paragraph.
    bullet: str
    depth: int
    # Slices of `text` that name the patient's concepts.
    marks: list[tuple[int, int]]
    conflict: bool


class MeshTerm(Struct):
    id: str
    name: str


class TrialDetails(Hit):
    official_title: str
    acronym: str
    former_ids: list[str]
    keywords: list[str]
    summary: str
    description: str
    interventions: list[Intervention]
    arms: list[StudyArm]
    primary_outcomes: list[str]
    secondary_outcomes: list[str]
    inclusion: list[Criterion]
    exclusion: list[Criterion]
    # Every criterion with its verdict, for each cohort; the best first.
    checklists: list[Checklist]
    sex: str
    min_age_years: float | None
    max_age_years: float | None
    primary_purpose: str
    sponsor: str
    enrollment: int | None
    start_date: str
    completion_date: str
    sites: list[LocatedSite]
    contacts: list[Contact]
    # Those that the trial is about: diseases and drugs first, then by how often each is mentioned.
    mesh_terms: list[MeshTerm]


def trial_details(
    trial: TaggedTrial, expansion: Expansion, vocabulary: Vocabulary, near: Place | None
) -> TrialDetails:
    explainer = Explainer(Case(expansion, vocabulary))
    hit = make_hit(trial, explainer, near)
    checklists = explainer.checker.checklists(trial)
    lines = explainer.checker.assessor.items(decode_eligibility(trial.eligibility), trial.criteria)
    failing = {item.span for item in checklists[0].items if item.verdict == "fails"}
    derived = {
        "inclusion": _criteria(lines, "inclusion", failing, explainer),
        "exclusion": _criteria(lines, "exclusion", failing, explainer),
        "checklists": checklists,
        "sites": sites_by_distance(trial, near),
        "mesh_terms": _mesh_terms(trial, vocabulary),
    }
    return msgspec.convert(asdict(trial) | asdict(hit) | derived, TrialDetails)


def _mesh_terms(trial: TaggedTrial, vocabulary: Vocabulary) -> list[MeshTerm]:
    counts = dict(zip(trial.mesh, trial.mesh_counts, strict=True))
    held = set(trial.tags.split())
    # Running text is full of headings such as Patients and Safety, so those count only where they are listed.
    concepts = [
        concept
        for concept in (vocabulary[subject] for subject in trial.subjects if subject in counts)
        if concept.kind != "term" or not held.isdisjoint(tags.named(_LISTED, [concept.id]))
    ]
    concepts.sort(key=lambda concept: (concept.kind == "term", -counts[concept.id]))
    return [MeshTerm(concept.id, concept.name) for concept in concepts]


def _criteria(
    lines: list[Item], side: Side, failing: set[Span | None], explainer: Explainer
) -> list[Criterion]:
    return [
        Criterion(
            line.text,
            line.bullet,
            min(line.depth, _DEEPEST),
            explainer.marks(line.text),
            line.span in failing,
        )
        for line in lines
        if line.side == side
    ]

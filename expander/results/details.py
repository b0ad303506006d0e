"""One trial in full, as it bears on a query: for its own page, and for a shortlist."""

import re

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
from trialsift.model.trial import Contact, Intervention, StudyArm, TaggedTrial
from trialsift.model.vocabulary.table import Vocabulary

_LISTED = tags.CONDITION + tags.KEYWORD + tags.INTERVENTION
_DEEPEST = 3
_KEY_CRITERIA = 6
_LIST_ITEM = re.compile(r"( *)(?:(-|\d{1,3}\.) )?(.*)")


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
    hit = make_hit(trial, explainer, near, expansion.query.patient)
    derived = {
        "inclusion": _criteria(trial.inclusion, "inclusion", hit, explainer),
        "exclusion": _criteria(trial.exclusion, "exclusion", hit, explainer),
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


def _criteria(text: str, place: str, hit: Hit, explainer: Explainer) -> list[Criterion]:
    sentences = [conflict.sentence.strip("… ") for conflict in hit.conflicts if conflict.place == place]
    items = [item.groups("") for item in _LIST_ITEM.finditer(text) if item[3].strip()]
    indents = sorted({indent for indent, _, _ in items})
    return [
        Criterion(
            line,
            bullet,
            min(indents.index(indent), _DEEPEST),
            explainer.marks(line),
            conflict=any(sentence in f"{bullet} {line}" for sentence in sentences if sentence),
        )
        for indent, bullet, line in items
    ]


def key_criteria(criteria: list[Criterion]) -> list[Criterion]:
    """The few lines that fit a handout, in their own order: conflicts, then marked lines, then the first."""
    ranks = [(not line.conflict, not line.marks, line.text.endswith(":")) for line in criteria]
    kept = sorted(range(len(criteria)), key=ranks.__getitem__)[:_KEY_CRITERIA]
    return [criteria[at] for at in sorted(kept)]

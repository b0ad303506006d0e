"""What was understood and added, as labelled groups of things that a user can remove."""

from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from trialsift.expander.expansion.arms import Addition, AdditionKind, Expansion
from trialsift.expander.results.wording import age
from trialsift.model.concepts import MARKER_KINDS
from trialsift.model.patient import Patient
from trialsift.model.query import Query, QueryConcept, Reading

_BY_ROLE = {
    "prior": "Prior therapy",
    "background": "Also noted",
    "unwanted": "Without",
    "ignored": "Not used",
}
_BY_KIND = {"disease": "Disease", **dict.fromkeys(MARKER_KINDS, "Markers"), "drug": "Drugs", "term": "Topics"}
_ORDER = (
    "Disease",
    "Markers",
    "Drugs",
    "Topics",
    "Prior therapy",
    "Patient",
    "Also noted",
    "Without",
    "Not used",
)
# Groups that count for little or nothing in the search.
MINOR_GROUPS = (_BY_ROLE["background"], _BY_ROLE["ignored"])
ADDITION_GROUPS: dict[AdditionKind, str] = {
    "synonyms": "Synonyms",
    "related": "Related",
    "drugs": "Targeted drugs",
    "recommended": "Recommended MeSH terms",
}
_NAME_CHARACTERS = 44  # of a chip that lists synonyms


class Chip(NamedTuple):
    # What `Edits.removed` takes.
    id: str
    label: str
    # Where it came from.
    detail: str = ""
    alternatives: tuple[Reading, ...] = ()


def understood_chips(query: Query) -> dict[str, list[Chip]]:
    groups: dict[str, dict[str, Chip]] = {name: {} for name in _ORDER}
    for concept in query.concepts:
        chip = Chip(
            concept.id, _concept_label(concept), f"from “{concept.text}”", tuple(concept.alternatives)
        )
        groups[_BY_ROLE.get(concept.role) or _BY_KIND[concept.kind]].setdefault(concept.term, chip)
    groups["Patient"] = {chip.id: chip for chip in _patient_chips(query.patient)}
    return {name: list(chips.values()) for name, chips in groups.items() if chips}


def _concept_label(concept: QueryConcept) -> str:
    if concept.polarity == "positive":
        return concept.name
    if concept.kind in MARKER_KINDS:
        return f"{concept.name} {concept.polarity}"
    return f"No {concept.name.lower() if concept.name[1:].islower() else concept.name}"


def _patient_chips(patient: Patient) -> list[Chip]:
    def fact(name: str, label: str, certain: bool) -> Chip:
        if certain:
            return Chip(name, label, f"hides trials for another {name}")
        return Chip(name, f"{label}?", f"in doubt, so trials for another {name} are only lowered")

    chips = []
    if patient.age_years is not None:
        chips.append(fact("age", age(patient.age_years), patient.age_certain))
    if patient.sex:
        chips.append(fact("sex", patient.sex.capitalize(), patient.sex_certain))
    if patient.stage:
        chips.append(Chip("stage", f"{patient.stage.capitalize()} disease"))
    if patient.treated is not None:
        chips.append(Chip("treated", "Previously treated" if patient.treated else "Untreated"))
    return chips


def plain_words(expansion: Expansion) -> list[str]:
    """What is searched for as text rather than as a concept. A note has too much of it to show."""
    query = expansion.query
    words = [] if query.is_note else query.other_words if expansion.arm.synonyms else query.words.split()
    phrases, unwanted = (f"“{text}”" for text in query.phrases), (f"-{text}" for text in query.unwanted)
    return [*query.nct_ids, *phrases, *unwanted, *words]


def added_chips(expansion: Expansion) -> dict[str, list[Chip]]:
    groups = {
        name: list(map(_addition_chip, expansion.added(kind))) for kind, name in ADDITION_GROUPS.items()
    }
    return {name: chips for name, chips in groups.items() if chips}


def _addition_chip(addition: Addition) -> Chip:
    if not addition.names:
        return Chip(addition.id, addition.name, addition.source)
    shown = max(1, bisect_right(list(accumulate(map(len, addition.names))), _NAME_CHARACTERS))
    more = len(addition.names) - shown
    label = " · ".join(addition.names[:shown]) + (f" +{more}" if more else "")
    return Chip(addition.id, label, f"{addition.name}: {'; '.join(addition.names)}")

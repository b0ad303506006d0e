"""What was understood and added, as labelled groups of things that a user can remove."""

from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from trialsift.expander.expansion.arms import Addition, AdditionKind, Expansion
from trialsift.expander.results.facts import (
    capitalised,
    fitness_labels,
    history_label,
    known_measures,
    marker_label,
    measure_label,
    stage_label,
)
from trialsift.expander.results.wording import age
from trialsift.model.concepts import MARKER_KINDS
from trialsift.model.eligibility.judges import illnesses
from trialsift.model.eligibility.judges.answer import in_a_sentence
from trialsift.model.patient import Patient
from trialsift.model.query import Query, QueryConcept, Reading
from trialsift.model.vocabulary.derived import gene_of, symbol_of

_BY_ROLE = {
    "prior": "Prior therapy",
    "background": "Also noted",
    "unwanted": "Without",
    "ignored": "Not used",
}
_BY_KIND = {
    "disease": "Disease",
    **dict.fromkeys(MARKER_KINDS, "Markers"),
    "drug": "Drugs sought",
    "term": "Topics",
}
_ORDER = (
    "Disease",
    "Markers",
    "Drugs sought",
    "Topics",
    "Prior therapy",
    "Patient",
    "Also noted",
    "Medications",
    "Values",
    "Without",
    "Other terms",
    "Not used",
)
# Groups that count for little or nothing in the search.
MINOR_GROUPS = (_BY_ROLE["background"], "Medications", "Values", "Other terms", _BY_ROLE["ignored"])
ADDITION_GROUPS: dict[AdditionKind, str] = {
    "synonyms": "Synonyms",
    "related": "Related",
    "drugs": "Targeted drugs",
    "recommended": "Recommended MeSH terms",
    "conditions": "Trials for",
}
_NAME_CHARACTERS = 44  # of a chip that lists synonyms


class Chip(NamedTuple):
    # What `Edits.removed` takes. Empty if that is typed words, which must not reach an address.
    id: str
    label: str
    # Where it came from.
    detail: str = ""
    alternatives: tuple[Reading, ...] = ()


def understood_chips(query: Query) -> dict[str, list[Chip]]:
    groups: dict[str, dict[str, Chip]] = {name: {} for name in _ORDER}
    # What the patient does not have is not searched for, but it is used: criteria pass by it.
    absent = {one.id: capitalised(illnesses.label(one)) for one in query.patient.findings if not one.present}
    # A report lists many genes with nothing found, and the page folds a long list.
    for concept in sorted(query.concepts, key=lambda one: one.polarity == "negative"):
        origin = f"from “{concept.text}”" if concept.end else "given as a fact"
        chip = Chip(concept.id, _concept_label(concept, query.patient), origin, _alternatives(concept))
        if concept.id not in absent or concept.polarity == "positive":
            groups[_group_of(concept, query.patient)].setdefault(concept.term, chip)
    groups["Patient"] = {chip.id: chip for chip in _patient_chips(query)}
    groups["Also noted"] |= {name: Chip(name, label) for name, label in absent.items()}
    known = known_measures(query.patient)
    groups["Values"] = {
        one.id: Chip(one.id if one in known else "", measure_label(one)) for one in query.patient.measures
    }
    return {name: list(chips.values()) for name, chips in groups.items() if chips}


def _group_of(concept: QueryConcept, patient: Patient) -> str:
    is_therapy = any(one.id == concept.id for one in patient.therapies)
    if (
        concept.role == "prior"
        and not is_therapy
        and any(one.id == concept.id for one in patient.medications)
    ):
        return "Medications"
    if (concept.role, concept.kind) == ("background", "term"):
        return _BY_ROLE["prior"] if is_therapy else "Other terms"
    return _BY_ROLE.get(concept.role) or _BY_KIND[concept.kind]


def _concept_label(concept: QueryConcept, patient: Patient) -> str:
    if concept.kind in MARKER_KINDS:
        if concept.role != "sought" and concept.polarity == "positive":
            return concept.name  # named, but with no result of the patient's
        is_bare = concept.end > 0 and concept.text.replace("-", "").lower() in (
            concept.name.replace("-", "").lower(),
            symbol_of(concept.id).lower(),
        )
        return marker_label(concept.id, concept.name, concept.polarity, is_bare=is_bare)
    if concept.polarity != "positive":
        return f"No {in_a_sentence(concept.name)}"
    finding = next((one for one in patient.findings if one.id == concept.id and one.states), None)
    return capitalised(illnesses.label(finding)) if finding and concept.role != "ignored" else concept.name


def _alternatives(concept: QueryConcept) -> tuple[Reading, ...]:
    """No clinician means a MeSH topic or a gene's old alias by `Ph+` or `MSS`."""
    return tuple(
        reading
        for reading in concept.alternatives
        if reading.kind != "term"
        and reading.id != gene_of(concept.id)
        and (reading.kind != "gene" or concept.kind == "gene" or reading.name == concept.text.upper())
    )


def _patient_chips(query: Query) -> list[Chip]:
    def fact(name: str, label: str, certain: bool) -> Chip:
        if not certain:
            return Chip(name, f"{label}?", f"in doubt, so trials for another {name} are only lowered")
        effect = "lowers" if name in query.unfiltered else "hides"
        return Chip(name, label, f"{effect} trials for another {name}")

    patient, chips = query.patient, []
    if patient.age_years is not None:
        chips.append(fact("age", age(patient.age_years), patient.age_certain))
    if patient.sex:
        chips.append(fact("sex", patient.sex.capitalize(), patient.sex_certain))
    labels = {
        "stage": stage_label(patient),
        "treated": history_label(patient),
        "ecog": "" if patient.ecog is None else f"ECOG {patient.ecog}",
        **fitness_labels(patient),
    }
    return chips + [Chip(name, label) for name, label in labels.items() if label]


def plain_words(expansion: Expansion) -> list[str]:
    """What is searched for as text rather than as a concept. A note has too much of it to show."""
    query = expansion.query
    words = [] if query.is_note else query.other_words if expansion.arm.synonyms else query.words.split()
    words = [word for word in words if not any(word in phrase.split() for phrase in query.phrases)]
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

"""Reads a query and lists what each kind of expansion adds to it."""

from collections.abc import Iterator
from typing import Protocol

from trialsift.expander.expansion.arms import DEFAULT_ARM, Addition, Arm, Expansion
from trialsift.expander.expansion.conditions import Neighbourhoods, leaves_open, recommend_conditions
from trialsift.expander.expansion.drivers import LEADING_MARKERS, by_importance
from trialsift.expander.expansion.intake import understand
from trialsift.expander.expansion.targeting import drugs_for
from trialsift.expander.expansion.wording import weighted_words
from trialsift.expander.ranking.weights import addition_shares, weights_for
from trialsift.model.concepts import MARKER_KINDS, NEOPLASMS
from trialsift.model.query import NO_EDITS, Edits, Query, QueryConcept, synonyms_id
from trialsift.model.recommenders import Recommender
from trialsift.model.tags.signs import BASKETS
from trialsift.model.text.folding import name_key
from trialsift.model.vocabulary.derived import gene_of
from trialsift.model.vocabulary.table import Vocabulary

# These many drugs and other concepts are ranked on one by one, and any more together.
LEADING_CONCEPTS = 8
_MOST_NAMES = 12
_MOST_PARENTS = 12


class Knowledge(Neighbourhoods, Protocol):
    """What expansion draws on; a load's `Generation` is one."""

    @property
    def inflates_bm25(self) -> bool: ...

    def recommender(self, name: str | None = None) -> Recommender | None: ...


def expand(text: str, knowledge: Knowledge, arm: Arm = DEFAULT_ARM, edits: Edits = NO_EDITS) -> Expansion:
    vocabulary = knowledge.vocabulary
    query = understand(text, vocabulary, edits)
    if not arm.synonyms:
        return Expansion(query, arm)
    shares = addition_shares(weights_for(query, arm))
    additions: list[Addition] = []
    sought = leading_concepts(query, vocabulary)
    for concept in sought:
        additions += _synonyms(concept, vocabulary)
        if arm.related:
            additions += _relatives(concept, query, vocabulary, shares)
        if arm.drugs and concept.kind in MARKER_KINDS:
            additions += _drugs(concept, query, vocabulary, shares["drug"])
    recommender = knowledge.recommender(arm.recommender) if arm.recommended else None
    # What goes with one finding of a note, as minoxidil does with hair loss, says little of the patient.
    if recommender and not (query.is_note and leaves_open(query, vocabulary)):
        known = {concept.id for concept in query.concepts} | {addition.id for addition in additions}
        ids = [concept.id for concept in sought if concept.polarity == "positive"]
        additions += (
            Addition(term, vocabulary[term].name, "recommended", "collaborative filtering", round(weight, 2))
            for term, weight in recommender.recommend(ids, vocabulary)
            if term not in known
        )
    # A drug that the patient has had is not one to look for.
    left_out = edits.removed | {drug.id for drug in query.with_role("prior") if drug.polarity == "positive"}
    kept = [addition for addition in additions if addition.id not in left_out]
    expansion = Expansion(query, arm, kept, weighted_words(query))
    if arm.recommended:
        recommend_conditions(expansion, knowledge, edits.removed)
    return expansion


def leading_concepts(query: Query, vocabulary: Vocabulary) -> list[QueryConcept]:
    """The diagnosis, the markers that matter most, and the first of whatever else is sought."""
    others = [one for one in query.with_role("sought") if one.kind not in MARKER_KINDS]
    others.sort(key=lambda concept: concept.id != query.diagnosis)
    markers = [marker for marker, _ in by_importance(query, vocabulary)[:LEADING_MARKERS]]
    return [*others[:1], *markers, *others[1:LEADING_CONCEPTS]]


def _synonyms(typed: QueryConcept, vocabulary: Vocabulary) -> Iterator[Addition]:
    concept = vocabulary[gene_of(typed.id)]
    said = f" {name_key(typed.text)} "
    names = [
        name for name in (concept.name, *concept.synonyms[:_MOST_NAMES]) if f" {name_key(name)} " not in said
    ]
    if names:
        source = "gene names" if typed.kind in MARKER_KINDS else f"{typed.kind} names"
        yield Addition(synonyms_id(typed.id), concept.name, "synonyms", source, 1.0, typed.id, names)


def _relatives(
    typed: QueryConcept, query: Query, vocabulary: Vocabulary, shares: dict[str, float]
) -> Iterator[Addition]:
    broader = vocabulary.ancestors(typed.id)
    if typed.kind in MARKER_KINDS:
        for family in vocabulary.ancestors(gene_of(typed.id)):
            yield Addition(
                family,
                vocabulary[family].name,
                "related",
                f"family of {typed.name}",
                shares["family"],
                typed.id,
            )
    elif typed.id == query.diagnosis:
        is_cancer = NEOPLASMS in broader
        # A cancer's other supertypes, such as "lung diseases", take in no cancer patients.
        parents = [
            one
            for one in broader
            if one not in BASKETS and (not is_cancer or vocabulary.is_a(one, NEOPLASMS))
        ]
        for parent in parents[:_MOST_PARENTS] if is_cancer else vocabulary[typed.id].parents:
            yield Addition(
                parent,
                vocabulary[parent].name,
                "related",
                f"includes {typed.name}",
                shares["parent"],
                typed.id,
            )
        for basket in (one for one in BASKETS if one in broader):
            yield Addition(
                basket, vocabulary[basket].name, "related", "basket trials", shares["basket"], typed.id
            )


def _drugs(typed: QueryConcept, query: Query, vocabulary: Vocabulary, weight: float) -> Iterator[Addition]:
    for drug in drugs_for(typed, query, vocabulary):
        yield Addition(drug, vocabulary[drug].name, "drugs", f"targets {typed.name}", weight, typed.id)

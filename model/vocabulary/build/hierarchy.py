"""Making the publishers' "broader than" links into a true is-a graph."""

from functools import cache

from trialsift.model.concepts import BLOOD_CANCER, NEOPLASMS, is_mesh_descriptor
from trialsift.model.vocabulary.build.lexicon import Lexicon


def repair_hierarchy(lexicon: Lexicon, named: set[str]) -> None:
    _keep_like_parents(lexicon)
    _break_cycles(lexicon)
    _separate_blood_cancers(lexicon)
    _drop_unnamed_diseases(lexicon, named)


def _keep_like_parents(lexicon: Lexicon) -> None:
    """MeSH files a drug under its chemistry, and "Pyrimidines" says nothing about treatment."""
    for entry in lexicon.entries.values():
        parents = (lexicon.concept(parent) for parent in entry.parents)
        like = (parent.id for parent in parents if parent and entry.kind in (parent.kind, "term"))
        entry.parents = [parent for parent in dict.fromkeys(like) if parent != entry.id]


def _break_cycles(lexicon: Lexicon) -> None:
    done: set[str] = set()

    def visit(concept_id: str, path: tuple[str, ...]) -> None:
        entry = lexicon.entries.get(concept_id)
        if entry and concept_id not in done:
            entry.parents = [parent for parent in entry.parents if parent not in path]
            for parent in entry.parents:
                visit(parent, (*path, parent))
            done.add(concept_id)

    # The link that closes a cycle is cut, so our own concepts start the walks and keep theirs.
    for concept_id in (*lexicon.prominent, *sorted(lexicon.entries, key=is_mesh_descriptor)):
        visit(concept_id, (concept_id,))


def _separate_blood_cancers(lexicon: Lexicon) -> None:
    """A gastric lymphoma is no gastric cancer, and so no solid tumour."""

    @cache
    def lineage(concept_id: str) -> frozenset[str]:
        return frozenset([concept_id]).union(*map(lineage, lexicon.entries[concept_id].parents))

    diseases = [entry for entry in lexicon.entries.values() if entry.kind == "disease"]
    for entry in [entry for entry in diseases if BLOOD_CANCER in lineage(entry.id) - {entry.id}]:
        entry.parents = [
            parent
            for parent in entry.parents
            if BLOOD_CANCER in lineage(parent) or NEOPLASMS not in lineage(parent)
        ]


def _drop_unnamed_diseases(lexicon: Lexicon, named: set[str]) -> None:
    """Their subtypes move up. MeSH descriptors stay, since other programs may hold their ids."""
    diseases = {entry.id: entry for entry in lexicon.entries.values() if entry.kind == "disease"}
    unnamed = {disease for disease in diseases.keys() - named if not is_mesh_descriptor(disease)}

    def lifted(parent: str) -> list[str]:
        if parent not in unnamed:
            return [parent]
        return [found for above in diseases[parent].parents for found in lifted(above)]

    for entry in lexicon.entries.values():
        entry.parents = list(dict.fromkeys(found for parent in entry.parents for found in lifted(parent)))
    for disease in unnamed:
        del lexicon.entries[disease]

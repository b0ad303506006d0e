"""Making the publishers' "broader than" links into a true is-a graph."""

from functools import cache

from trialsift.model.concepts import BLOOD_CANCER, NEOPLASMS, is_mesh_descriptor
from trialsift.model.lexicon.draft import Draft


def repair_hierarchy(draft: Draft, named: set[str]) -> None:
    _keep_like_parents(draft)
    _break_cycles(draft)
    _separate_blood_cancers(draft)
    _drop_unnamed_diseases(draft, named)


def _keep_like_parents(draft: Draft) -> None:
    """MeSH files a drug under its chemistry, and "Pyrimidines" says nothing about treatment."""
    for entry in draft.entries.values():
        parents = (draft.concept(parent) for parent in entry.parents)
        like = (parent.id for parent in parents if parent and entry.kind in (parent.kind, "term"))
        entry.parents = [parent for parent in dict.fromkeys(like) if parent != entry.id]


def _break_cycles(draft: Draft) -> None:
    done: set[str] = set()

    def visit(concept_id: str, path: tuple[str, ...]) -> None:
        entry = draft.entries.get(concept_id)
        if entry and concept_id not in done:
            entry.parents = [parent for parent in entry.parents if parent not in path]
            for parent in entry.parents:
                visit(parent, (*path, parent))
            done.add(concept_id)

    # The link that closes a cycle is cut, so our own concepts start the walks and keep theirs.
    for concept_id in (*draft.prominent, *sorted(draft.entries, key=is_mesh_descriptor)):
        visit(concept_id, (concept_id,))


def _separate_blood_cancers(draft: Draft) -> None:
    """A gastric lymphoma is no gastric cancer, and so no solid tumour."""

    @cache
    def lineage(concept_id: str) -> frozenset[str]:
        return frozenset([concept_id]).union(*map(lineage, draft.entries[concept_id].parents))

    diseases = [entry for entry in draft.entries.values() if entry.kind == "disease"]
    for entry in [entry for entry in diseases if BLOOD_CANCER in lineage(entry.id) - {entry.id}]:
        entry.parents = [
            parent
            for parent in entry.parents
            if BLOOD_CANCER in lineage(parent) or NEOPLASMS not in lineage(parent)
        ]


def _drop_unnamed_diseases(draft: Draft, named: set[str]) -> None:
    """Their subtypes move up. MeSH descriptors stay, since other programs may hold their ids."""
    diseases = {entry.id: entry for entry in draft.entries.values() if entry.kind == "disease"}
    unnamed = {disease for disease in diseases.keys() - named if not is_mesh_descriptor(disease)}

    def lifted(parent: str) -> list[str]:
        if parent not in unnamed:
            return [parent]
        return [found for above in diseases[parent].parents for found in lifted(above)]

    for entry in draft.entries.values():
        entry.parents = list(dict.fromkeys(found for parent in entry.parents for found in lifted(parent)))
    for disease in unnamed:
        del draft.entries[disease]

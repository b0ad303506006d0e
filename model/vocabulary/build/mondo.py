"""Mondo: the diseases and subtypes that MeSH lacks, and more names for those that it has."""

import re
from functools import cache

import msgspec
from msgspec import Struct

from trialsift.model.vocabulary.build.lexicon import Entry, Lexicon, Trust
from trialsift.model.vocabulary.build.naming import add_words, is_acronym, is_systematic

HUMAN_DISEASE = "0700096"
# Headings that only organise the ontology, or that name a gene's locus.
_NOT_A_DIAGNOSIS = re.compile(r"obsolete|susceptibility|caused by mutation|disease or disorder|\bby\b|animal")
_MALIGNANT = re.compile(r"^malignant (?=.* (tumor|neoplasm)$)| malignant(?= (tumor|neoplasm)$)")
_SHORTEST_ACRONYM = 5


class _Link(Struct):
    id: str
    namespace: str


class Disease(Struct):
    id: str
    name: str
    synonyms: list[str] = []
    relations: dict[str, list[str]] = {}
    xrefs: list[_Link] = []

    @property
    def parents(self) -> list[str]:
        return self.relations.get("is_a", [])


def read_diseases(data: str) -> list[Disease]:
    return msgspec.json.decode(data, type=list[Disease])


def add_diseases(lexicon: Lexicon, diseases: list[Disease]) -> None:
    by_id = {disease.id: disease for disease in diseases}

    @cache
    def is_human_disease(mondo_id: str) -> bool:
        parents = by_id[mondo_id].parents if mondo_id in by_id else []
        return HUMAN_DISEASE in parents or any(map(is_human_disease, parents))

    wanted = [one for one in diseases if is_human_disease(one.id) and not _NOT_A_DIAGNOSIS.search(one.name)]
    entries = _equivalents(lexicon, wanted)
    new = [disease for disease in wanted if disease.id not in entries]
    for disease in new:
        name = disease.name[0].upper() + disease.name[1:]
        entries[disease.id] = lexicon.add(Entry(f"MONDO:{disease.id}", name, "disease"))

    def nearest_kept(disease: Disease) -> list[str]:
        parents = (by_id[parent] for parent in disease.parents if parent in by_id)
        return [
            found
            for parent in parents
            for found in ([entries[parent.id].id] if parent.id in entries else nearest_kept(parent))
        ]

    for disease in new:
        entries[disease.id].parents = nearest_kept(disease)
    for disease in wanted:
        _add_names(lexicon, entries[disease.id], disease)


def _equivalents(lexicon: Lexicon, diseases: list[Disease]) -> dict[str, Entry]:
    """The concept that each disease is already known as: by its name, or else by its link to MeSH."""
    entries = {}
    for disease in diseases:
        if entry := lexicon.find(disease.name) or lexicon.find(_MALIGNANT.sub("", disease.name), "disease"):
            entries[disease.id] = entry
    # Mondo also links a subtype to the nearest heading, so a link counts only if nothing has that name.
    taken = {entry.id for entry in entries.values()}
    for disease in diseases:
        for link in disease.xrefs:
            entry = lexicon.entries.get(lexicon.current(link.id)) if link.namespace == "MESH" else None
            if entry and entry.kind == "disease" and entry.id not in taken and disease.id not in entries:
                entries[disease.id] = entry
                taken.add(entry.id)
    return entries


def _add_names(lexicon: Lexicon, entry: Entry, disease: Disease) -> None:
    if entry.kind != "disease":
        return
    add_words(lexicon, entry, disease.name, Trust.NAME)
    for name in disease.synonyms:
        # Mondo's one-word synonyms include loose ones, and short acronyms of rare syndromes.
        if is_acronym(name):
            usable = len(name) >= _SHORTEST_ACRONYM and name.isalpha()
        else:
            usable = " " in name or name.endswith(("oma", "itis", "osis", "emia", "pathy"))
        if usable and not (
            is_systematic(name) or "," in name or " - " in name or _NOT_A_DIAGNOSIS.search(name)
        ):
            add_words(lexicon, entry, name, Trust.SYNONYM)

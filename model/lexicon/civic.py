"""CIViC's clinical evidence: which drugs an alteration responds to."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from trialsift.model.concepts import MARKER_KINDS
from trialsift.model.lexicon.draft import Draft, Entry, Trust, own_id
from trialsift.model.lexicon.naming import add_words, is_systematic
from trialsift.model.tagger import Tagger
from trialsift.model.vocabulary import Vocabulary

_LEVELS_IN_PATIENTS = ("A", "B", "C")
_COMBINED_PROFILE = re.compile(r" (AND|OR|NOT) ")


class Evidence(NamedTuple):
    profile: str
    therapies: list[str]


def read_evidence(lines: Iterable[str]) -> Iterator[Evidence]:
    """Accepted evidence, from patients, that one alteration responds."""
    for row in csv.DictReader(lines, delimiter="\t", restval=""):
        is_response = row["evidence_direction"] == "Supports" and row["significance"].startswith(
            "Sensitivity"
        )
        is_sound = row["evidence_level"] in _LEVELS_IN_PATIENTS and row["evidence_status"] == "accepted"
        if is_response and is_sound and not _COMBINED_PROFILE.search(row["molecular_profile"]):
            yield Evidence(row["molecular_profile"], [name.strip() for name in row["therapies"].split(",")])


def add_evidence(draft: Draft, evidence: Iterable[Evidence], vocabulary: Vocabulary) -> None:
    tagger = Tagger(vocabulary)
    chemotherapy = draft.resolve("Chemotherapy", "drug")
    for profile, therapies in evidence:
        markers = [mention for mention in tagger.tag(profile, typed=True) if mention.kind in MARKER_KINDS]
        # A profile that reads as a bare gene has an alteration that we cannot name, and may be one of many.
        if len(markers) != 1 or (markers[0].kind == "gene" and markers[0].polarity == "positive"):
            continue
        for name in therapies:
            drug = _drug(draft, name)
            # Chemotherapy that is given along with a targeted drug does not target the marker.
            if drug and not (chemotherapy and vocabulary.get(drug) and vocabulary.is_a(drug, chemotherapy)):
                draft.treatments[markers[0].term].append(drug)


def _drug(draft: Draft, name: str) -> str | None:
    if known := draft.find(name):
        return known.id if known.kind == "drug" else None
    if len(name.split()) != 1 or len(name) < 5 or is_systematic(name) or not name.isascii():
        return None  # a class or a regimen, in CIViC's own words
    entry = draft.add(Entry(own_id("drug", name), name, "drug"))
    add_words(draft, entry, name, Trust.NAME)
    return entry.id

"""CIViC's clinical evidence: which drugs an alteration responds to."""

import csv
import re
from collections import Counter
from collections.abc import Iterable

from trialsift.model.concepts import MARKER_KINDS
from trialsift.model.text.tagger import Tagger
from trialsift.model.vocabulary.build.lexicon import Entry, Lexicon, Trust, own_id
from trialsift.model.vocabulary.build.naming import add_words, is_systematic
from trialsift.model.vocabulary.table import Vocabulary

_LEVELS_IN_PATIENTS = ("A", "B", "C")
_VOTES = {
    ("Supports", "Sensitivity/Response"): 1,
    ("Does Not Support", "Sensitivity/Response"): -1,
    ("Supports", "Resistance"): -1,
}
_COMBINED_PROFILE = re.compile(r" (AND|OR|NOT) ")


def read_responses(lines: Iterable[str]) -> list[tuple[str, str]]:
    """Each alteration and drug with more accepted evidence, from patients, of response than of resistance."""
    balance: Counter[tuple[str, str]] = Counter()
    for row in csv.DictReader(lines, delimiter="\t", restval=""):
        profile = row["molecular_profile"]
        is_sound = row["evidence_level"] in _LEVELS_IN_PATIENTS and row["evidence_status"] == "accepted"
        if is_sound and not _COMBINED_PROFILE.search(profile):
            vote = _VOTES.get((row["evidence_direction"], row["significance"]), 0)
            for therapy in row["therapies"].split(","):
                balance[profile, therapy.strip()] += vote
    return [pair for pair, votes in balance.most_common() if votes > 0]


def add_responses(lexicon: Lexicon, responses: Iterable[tuple[str, str]], vocabulary: Vocabulary) -> None:
    tagger = Tagger(vocabulary)
    chemotherapy = lexicon.resolve("Chemotherapy", "drug")
    for profile, therapy in responses:
        markers = [mention for mention in tagger.tag(profile, typed=True) if mention.kind in MARKER_KINDS]
        # A profile that reads as a bare gene has an alteration that we cannot name, and may be one of many.
        if len(markers) != 1 or (markers[0].kind == "gene" and markers[0].polarity == "positive"):
            continue
        drug = _drug(lexicon, therapy)
        # Chemotherapy that is given along with a targeted drug does not target the marker.
        if drug and chemotherapy not in lexicon.ancestors(drug):
            lexicon.treatments[markers[0].term].append(drug)


def _drug(lexicon: Lexicon, name: str) -> str | None:
    if known := lexicon.find(name):
        return known.id if known.kind == "drug" else None
    if len(name.split()) != 1 or len(name) < 5 or is_systematic(name) or not name.isascii():
        return None  # a class or a regimen, in CIViC's own words
    entry = lexicon.add(Entry(own_id("drug", name), name, "drug"))
    add_words(lexicon, entry, name, Trust.NAME)
    return entry.id

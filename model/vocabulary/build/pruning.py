"""Publishers' names that would mislead the tagger, which always takes the longest name."""

import re

from trialsift.model.concepts import MARKER_KINDS, is_mesh_descriptor
from trialsift.model.text.folding import name_key
from trialsift.model.vocabulary.build.lexicon import Lexicon, Reading, Trust
from trialsift.model.vocabulary.build.word_lists import word_list
from trialsift.model.vocabulary.table import Guard

# A stage, an age group, or the number of a genetic locus: "metastatic melanoma", "breast cancer 3".
_QUALIFIER = re.compile(
    r"\b(?:locally|metastatic|advanced|recurrent|relapsed|refractory|unresectable|resectable|localized"
    r"|stage [0-9iv]+[abc]?|childhood|pa?ediatric|adult)\b|(?<!type) \d+$"
)
_MARKER_CUE = re.compile(r"positive|negative|muta|amplif|rearrang|fusion|inhibitor|antagonist|protein|gene")
_LONGEST_MARKER = 6  # words


def usable_names(lexicon: Lexicon) -> dict[str, list[Reading]]:
    """Each key that is worth tagging, with its readings, the likeliest first."""
    names = {key: lexicon.ranked(key) for key in lexicon.readings}
    misleading = _misleading_keys(lexicon, {key: readings[0] for key, readings in names.items()})
    # A disease whose own name misleads goes with all of its synonyms.
    dropped = {
        entry.id
        for entry in lexicon.entries.values()
        if entry.kind == "disease" and name_key(entry.name) in misleading and not is_mesh_descriptor(entry.id)
    }
    stopped = {key for key in word_list("stop-names") & names.keys() if names[key][0].trust > Trust.COMPILED}
    usable = {
        key: [reading for reading in names[key] if reading.term not in dropped]
        for key in names.keys() - misleading - stopped
    }
    return {key: readings for key, readings in usable.items() if readings and readings[0].trust < Trust.HINT}


def _misleading_keys(lexicon: Lexicon, likeliest: dict[str, Reading]) -> set[str]:
    prominent = {term for term in lexicon.prominent if _is_marker(term)}
    markers = {
        key: best.guard
        for key, best in likeliest.items()
        if best.trust <= Trust.SYMBOL and best.term in prominent
    }
    return {
        key
        for key, best in likeliest.items()
        if best.trust > Trust.SYMBOL
        and not (_is_marker(best.term) or best.term.startswith("class:"))
        and (_hides_marker(key, markers) or (_only_qualifies(key, likeliest) and _is_subtype(lexicon, best)))
    }


def _is_marker(term: str) -> bool:
    return term.partition(":")[0] in MARKER_KINDS


def _is_subtype(lexicon: Lexicon, reading: Reading) -> bool:
    return reading.trust >= Trust.NAME and lexicon.entries[reading.term].kind == "disease"


def _only_qualifies(key: str, likeliest: dict[str, Reading]) -> bool:
    bare, qualifiers = _QUALIFIER.subn("", key)
    return qualifiers > 0 and " ".join(bare.split()) in likeliest


def _hides_marker(key: str, markers: dict[str, Guard]) -> bool:
    """As "HER2-positive breast cancer" hides HER2, and "PARP inhibitors" PARP."""
    words = key.split()
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_MARKER, len(words)) + 1):
            guard = markers.get(" ".join(words[start:end]))
            if guard is not None and (guard < Guard.CONTEXT or _MARKER_CUE.match(" ".join(words[end:]))):
                return True
    return False

"""Diseases that share their last word, as the first two do in "breast, ovarian or pancreatic cancer"."""

import re
from collections.abc import Iterator

from trialsift.model.concepts import Mention
from trialsift.model.vocabulary import Vocabulary

SHARED_WORDS = frozenset(
    {"cancer", "cancers", "carcinoma", "carcinomas", "adenocarcinoma", "tumor", "tumors", "tumour", "tumours"}
    | {"malignancy", "malignancies", "neoplasms", "lymphoma", "leukemia", "leukaemia", "diabetes"}
)
JOINTS = (", or ", ", and ", " and/or ", " or ", " and ", ", ", "/")
_PLAIN_WORDS = re.compile(r"[a-z\d]+(?:[ -][a-z\d]+){0,3}")
_WORD = re.compile(r"[a-z\d]+")
_LONGEST_ITEM = 40


def find_elided(lowered: str, last: Mention, shared_word: str, vocabulary: Vocabulary) -> Iterator[Mention]:
    """The items before `last` in its list, from right to left."""
    start = last.start
    while joint := next((joint for joint in JOINTS if lowered.endswith(joint, 0, start)), None):
        end = start - len(joint)
        item = _item_ending_at(lowered, end, shared_word, vocabulary)
        if item is None:
            return
        yield item
        start = item.start


def _item_ending_at(lowered: str, end: int, shared_word: str, vocabulary: Vocabulary) -> Mention | None:
    # Matched backwards, since a search for words that end here would try every start.
    words = _PLAIN_WORDS.match(lowered[max(0, end - _LONGEST_ITEM) : end][::-1])
    for word in reversed(list(_WORD.finditer(words[0] if words else ""))):
        start = end - word.end()
        name = vocabulary.lookup(f"{lowered[start:end]} {shared_word}")
        if name and (concept := vocabulary.get(name.readings[0])) and concept.kind == "disease":
            return Mention(concept.id, "disease", start, end)
    return None

"""Diseases that share their last word, as the first two do in "breast, ovarian or pancreatic cancer"."""

import re
from collections.abc import Iterator

from trialsift.model.concepts import Mention
from trialsift.model.vocabulary import Vocabulary

SHARED_WORDS = frozenset(
    {"cancer", "cancers", "carcinoma", "carcinomas", "adenocarcinoma", "tumor", "tumors", "tumour", "tumours"}
    | {"malignancy", "malignancies", "neoplasms", "lymphoma", "leukemia", "leukaemia", "diabetes"}
)
_JOINTS = (", or ", ", and ", " and/or ", " or ", " and ", ", ", "/")
_PLAIN_WORDS = re.compile(r"[a-z\d]+(?:[ -][a-z\d]+){0,3}$")
_LONGEST_ITEM = 40


def find_elided(lowered: str, last: Mention, shared_word: str, vocabulary: Vocabulary) -> Iterator[Mention]:
    """The items before `last` in its list, from right to left."""
    start = last.start
    while joint := next((joint for joint in _JOINTS if lowered.endswith(joint, 0, start)), None):
        end = start - len(joint)
        item = _item_ending_at(lowered, end, shared_word, vocabulary)
        if item is None:
            return
        yield item
        start = item.start


def _item_ending_at(lowered: str, end: int, shared_word: str, vocabulary: Vocabulary) -> Mention | None:
    words = _PLAIN_WORDS.search(lowered, max(0, end - _LONGEST_ITEM), end)
    if words is None:
        return None
    for word in re.finditer(r"[a-z\d]+", words[0]):
        start = words.start() + word.start()
        name = vocabulary.lookup(f"{lowered[start:end]} {shared_word}")
        if name and (concept := vocabulary.get(name.readings[0])) and concept.kind == "disease":
            return Mention(concept.id, "disease", start, end)
    return None

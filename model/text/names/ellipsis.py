"""Diseases whose last words are left out, as in "breast, ovarian or pancreatic cancer"."""

import re
from collections.abc import Iterator

from trialsift.model.concepts import NEOPLASMS, SOLID_TUMOR, Mention
from trialsift.model.vocabulary.table import Vocabulary

_SHARED_WORD = re.compile(
    r"(?:cancer|(?:adeno)?carcinoma|tumou?r|neoplasm|lymphoma|leuka?emia|melanoma|[a-z]*sarcoma|mesothelioma"
    r"|glioma|metastase|diabete)s?|malignanc(?:y|ies)|metastasis"
)
_HISTOLOGY = re.compile(r"histolog(?:y|ies|ic(?:al)? (?:sub)?types?)\b")
_JOINTS = (", or ", ", and ", " and/or ", " or ", " and ", ", ", "/")
_PLAIN_WORDS = re.compile(r"[a-z\d]+(?:[ -][a-z\d]+){0,3}")
_WORD = re.compile(r"[a-z\d]+")
_LONGEST_ITEM = 40
_TOO_BROAD = (NEOPLASMS, SOLID_TUMOR)


def find_elided(
    lowered: str, folded: str, diseases: list[Mention], vocabulary: Vocabulary
) -> Iterator[Mention]:
    for last in diseases:
        if lowered.endswith(_JOINTS, 0, last.start):
            word = folded[last.start : last.end].rpartition(" ")[2]
            if _SHARED_WORD.fullmatch(word):
                yield from _items_before(lowered, last.start, word, vocabulary)
    yield from _find_histologies(lowered, diseases, vocabulary)


def _find_histologies(lowered: str, diseases: list[Mention], vocabulary: Vocabulary) -> Iterator[Mention]:
    """In a text on NSCLC, "non-squamous histology" is non-squamous NSCLC."""
    ends = [word.start() - 1 for word in _HISTOLOGY.finditer(lowered, 1)]
    if not ends:
        return
    cancers = (name.id for name in diseases if NEOPLASMS in vocabulary.ancestors(name.id))
    subject = next(cancers, None)
    if subject is None:
        return
    # A subtype's siblings are named after its parent.
    wholes = [vocabulary[one] for one in (subject, *vocabulary[subject].parents) if one not in _TOO_BROAD]
    named_ends = {name.end for name in diseases}
    for end in (end for end in ends if end not in named_ends):
        for whole in wholes:
            item = _item_ending_at(lowered, end, whole.name, vocabulary)
            if item and whole.id in vocabulary.ancestors(item.id):
                yield item
                yield from _items_before(lowered, item.start, whole.name, vocabulary)
                break


def _items_before(lowered: str, start: int, shared_word: str, vocabulary: Vocabulary) -> Iterator[Mention]:
    """The items of a list that stand before `start`, from right to left."""
    while joint := next((joint for joint in _JOINTS if lowered.endswith(joint, 0, start)), None):
        item = _item_ending_at(lowered, start - len(joint), shared_word, vocabulary)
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

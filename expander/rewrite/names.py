"""A concept's names, for text that trialsift has not tagged."""

import re
from collections.abc import Collection, Iterator

from trialsift.model.concepts import Concept
from trialsift.model.vocabulary.table import Guard, Name, Vocabulary

_SHORTEST_NAME = 3


def safe_names(concept: Concept, vocabulary: Vocabulary) -> list[str]:
    """The best known names that mean this concept and nothing else, whatever their case and context."""
    names: dict[str, str] = {}
    for text in (concept.name, *concept.synonyms):
        name = vocabulary.lookup(text)
        if (
            name
            and name.readings == (concept.id,)
            and _is_unmistakable(name, concept.id in vocabulary.prominent)
        ):
            names.setdefault(name.key, text)
    return list(names.values())


def _is_unmistakable(name: Name, is_prominent: bool) -> bool:
    if name.guard == Guard.CAPITALS and name.key.isalpha() and not is_prominent:
        return False  # in lower case, a rare disease's acronym is more often something else
    return name.guard != Guard.CONTEXT and len(name.key) >= _SHORTEST_NAME


def synonym_rules(vocabulary: Vocabulary, kinds: Collection[str]) -> Iterator[str]:
    """Lines in Solr's format for each concept with two safe names or more.

    A phrase such as "small cell lung cancer" also finds "non-small cell lung cancer", and a rule cannot bar
    that. So such a name leads to the others, and none leads to it.
    """
    negated = _negated_phrases(vocabulary)
    for concept in vocabulary:
        names = safe_names(concept, vocabulary) if concept.kind in kinds else []
        # The vocabulary does not hold every spelling with "non", so those that start alike go too.
        starts = {_words(name)[:2] for name in names if _words(name) in negated}
        one_way = [_escape(name) for name in names if _words(name)[:2] in starts]
        both_ways = [_escape(name) for name in names if _words(name)[:2] not in starts]
        if len(both_ways) > 1:
            yield ", ".join(both_ways)
        if both_ways:
            yield from (f"{name} => {', '.join([name, *both_ways])}" for name in one_way)


def _negated_phrases(vocabulary: Vocabulary) -> set[tuple[str, ...]]:
    """Each run of words that follows "non" in some name."""
    names = (_words(name) for concept in vocabulary for name in (concept.name, *concept.synonyms))
    rests = (words[words.index("non") + 1 :] for words in names if "non" in words)
    return {rest[:length] for rest in rests for length in range(1, len(rest) + 1)}


def _words(name: str) -> tuple[str, ...]:
    """As the engine's standard tokenizer splits them, near enough."""
    return tuple(re.findall(r"[\w']+", name.lower()))


def _escape(name: str) -> str:
    return "".join(
        f"\\{letter}" if letter in "\\,=#" else letter for letter in " ".join(name.lower().split())
    )

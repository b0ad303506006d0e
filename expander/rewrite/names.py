"""A concept's names, for text that trialsift has not tagged."""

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
    """A line in Solr's format for each concept with two safe names or more."""
    for concept in vocabulary:
        if concept.kind in kinds and len(names := safe_names(concept, vocabulary)) > 1:
            yield ", ".join(map(_escape, names))


def _escape(name: str) -> str:
    return "".join(
        f"\\{letter}" if letter in "\\,=#" else letter for letter in " ".join(name.lower().split())
    )

"""What the readers ask of the packaged vocabulary, which is loaded only if they do."""

import re
from functools import cache

from trialsift.model.concepts import CANCER_DRUGS, NEOPLASMS, Concept, Kind, split_term
from trialsift.model.vocabulary.table import Guard, Vocabulary

_LONGEST_NAME = 6


@cache
def _vocabulary() -> Vocabulary:
    return Vocabulary.packaged()


def named_in(label: str, *kinds: Kind) -> list[Concept]:
    """The concepts of those kinds in a code's label, such as `10 ML docetaxel 20 MG/ML Injection`."""
    vocabulary, tokens = _vocabulary(), re.findall(r"\w+", label[:200])
    found, start = [], 0
    while start < len(tokens):
        for end in range(min(len(tokens), start + _LONGEST_NAME), start, -1):
            name = vocabulary.lookup(" ".join(tokens[start:end]))
            if name and (name.guard is not Guard.CONTEXT or "drug" not in kinds):
                concept = vocabulary[split_term(name.readings[0])[0]]
                if concept.kind in kinds:
                    found.append(concept)
                    start = end - 1
                    break
        start += 1
    return found


def is_cancer(label: str) -> bool:
    return any(_vocabulary().is_a(disease.id, NEOPLASMS) for disease in named_in(label, "disease"))


def is_cancer_drug(drug: Concept) -> bool:
    return _vocabulary().is_a(drug.id, CANCER_DRUGS)


def names_cancer_gene(marker: str) -> bool:
    symbols = re.split("::|-ITD", marker.split()[0])
    return any(f"gene:{symbol}" in _vocabulary().prominent for symbol in symbols)

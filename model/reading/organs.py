"""Among markers and cancer drugs, an organ stands for its cancer: `MSI-H colorectal`, `EGFR lung`."""

import re

from trialsift.model.concepts import CANCER_DRUGS, MARKER_KINDS, NEOPLASMS, Mention
from trialsift.model.vocabulary import Vocabulary

_WORD = re.compile(r"\w+")
_MOST_WORDS = 4


def with_implied_cancer(mentions: list[Mention], text: str, vocabulary: Vocabulary) -> list[Mention]:
    names = [mention for mention in mentions if mention.kind != "term"]
    is_oncology = any(name.kind in MARKER_KINDS or vocabulary.is_a(name.id, CANCER_DRUGS) for name in names)
    if not is_oncology or any(name.kind == "disease" and name.polarity == "positive" for name in names):
        return mentions
    words = [
        word
        for word in _WORD.finditer(text)
        if not any(name.start <= word.start() < name.end for name in names)
    ]
    for at, first in enumerate(words):
        for last in reversed(words[at : at + _MOST_WORDS]):
            name = vocabulary.lookup(f"{text[first.start() : last.end()]} cancer")
            if (
                name
                and vocabulary.get(name.readings[0])
                and NEOPLASMS in vocabulary.ancestors(name.readings[0])
            ):
                cancer = Mention(name.readings[0], "disease", first.start(), last.end())
                others = [m for m in mentions if m.end <= cancer.start or m.start >= cancer.end]
                return sorted([*others, cancer], key=lambda mention: mention.start)
    return mentions

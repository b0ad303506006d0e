"""Sentences, and the lists that a sentence ending in a colon leads into."""

import re
from collections.abc import Iterator

from trialsift.model.eligibility.sides import BULLET, indentation

_SENTENCE_END = re.compile(r"[\n.;!?](?:(?<=\n)|(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\by\.o\.) )")
_LEAD_IN_END = re.compile(r":\n")
# Text without full stops is cut here, so that reading it takes no longer than reading prose.
_LONGEST_SENTENCE = 1000
_LONGEST_LIST = 3000


def sentence_around(text: str, position: int) -> tuple[int, int]:
    earliest = max(0, position - _LONGEST_SENTENCE)
    start = text.rfind("\n", earliest, position) + 1 or earliest
    for boundary in _SENTENCE_END.finditer(text, start, position + _LONGEST_SENTENCE):
        if boundary.start() >= position:
            return start, boundary.start()
        start = boundary.end()
    return start, min(len(text), position + _LONGEST_SENTENCE)


def lead_ins(text: str) -> Iterator[tuple[int, int]]:
    return (sentence_around(text, colon.start()) for colon in _LEAD_IN_END.finditer(text))


def list_end(text: str, lead_end: int) -> int:
    """Where the items end that stand under the line ending at `lead_end`."""
    lead = text[text.rfind("\n", 0, lead_end) + 1 : lead_end]
    depth = indentation(lead) if BULLET.match(lead) else None
    end = lead_end
    for number, item in enumerate(text[lead_end + 1 : lead_end + _LONGEST_LIST].split("\n")):
        is_under = (number == 0 or BULLET.match(item)) if depth is None else indentation(item) > depth
        if not item or not is_under:
            break
        end += len(item) + 1
    return end

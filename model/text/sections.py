"""Lines that speak for the lines under them: "None of the following:", or a chart's "Family History"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from trialsift.model.concepts import MARKER_KINDS, Mention
from trialsift.model.eligibility.sides import BULLET
from trialsift.model.text.cues import Kinds, find_cues, kinds_in
from trialsift.model.text.sentences import lead_ins, list_end

_VERDICTS = frozenset({"barring", "permission", "admission"})
_PASSED_ON = frozenset(
    {"exception", "denial", "family", "history", "prior", "use", "passing", "deadlines", "cohort"}
)
# What each kind of heading gives the names under it.
_HEADED = {kind: kind for kind in ("family", "history", "negation", "pending", "allergy", "wish")} | {
    "relative": "family",
    "reported": "forgone",
}
_SHORT_LEAD_IN = 30
_BRACKETED = re.compile(r"\((?:unless|except|excluding|other than)\b(?:(?!following|below)[^()])*\)", re.I)
_LINE = re.compile(r"[^\n]+")
# A heading stands alone or ends in a colon, and may follow a sentence on its line.
_LABEL = re.compile(r"(?:^|(?<=[.;] ))[\W\d]{0,4}([a-z][\w /&()-]{0,60}?) ?(?::|\r?$)", re.I | re.M)
_OTHER_HEADING = re.compile(r"[A-Z][A-Z /&]{7,}:?\s*$|[\w /&]{1,40}:\s*$")
_ABOUT_THE_PATIENT = re.compile(r"\b(?:she|he|patient|pt|y/?o|years?[ -]old|\d\d ?[mf])\b", re.I)
_OTHER_RESULT = re.compile(
    r"\b(?<!not )(?:positive|detected|present|pathogenic)\b|\w\+(?!\w)|^\w+ [\w ]+:", re.I
)
_LONGEST_ITEM = 90
_MOST_WORDS_IN_AN_ALLERGY = 4


class Section(NamedTuple):
    start: int
    end: int
    kinds: Kinds

    def kinds_for(self, mention: Mention) -> Kinds:
        """What the item says of itself outweighs its heading."""
        kinds = self.kinds
        if mention.polarity != "positive":
            kinds -= {"negation", "pending"}
        if "deadlines" in kinds and "prior" in mention.context:
            kinds -= {"passing"}
        if mention.kind not in MARKER_KINDS:
            kinds -= {"pending"}
        if mention.kind != "drug" or not mention.context.isdisjoint({"prior", "hypothetical", "negation"}):
            kinds -= {"wish"}
        return kinds


def governed_lists(text: str, folded: str) -> Iterator[Section]:
    """The cues of a line such as "None of the following:" hold for the items under it."""
    for start, end in lead_ins(text):
        kinds = kinds_in(find_cues(folded[start:end]))
        if "exception" in kinds and _BRACKETED.search(text, start, end):
            # An exception that is closed in its brackets is not what the items list.
            kinds -= {"exception"}
        if " criteria " in folded[start : end + 1]:
            # A date in the line over all the criteria is no washout for each of them.
            kinds -= {"prior", "use", "passing"}
        if kinds >= {"negation", "exception"}:
            kinds = frozenset({"exception", "denial"})
        elif kinds >= {"negation", "heading"}:
            yield Section(end, list_end(text, end), frozenset({"negation"}))
            continue
        elif "negation" in kinds and (
            end - start < _SHORT_LEAD_IN or " following " in folded[start : end + 1]
        ):
            # "Must not have any of the following" bars them under either heading.
            kinds |= {"barring"}
        if kinds := kinds & (
            _VERDICTS | {"exception", "prior", "use", "passing"} if kinds & _VERDICTS else _PASSED_ON
        ):
            yield Section(end, list_end(text, end), kinds)


def chart_sections(text: str, folded: str) -> Iterator[Section]:
    headings = [(label, kinds) for label in _LABEL.finditer(text) if (kinds := _heading(folded, label))]
    limits = [label.start() for label, _ in headings[1:]]
    for (label, kinds), limit in zip(headings, [*limits, len(text)], strict=False):
        if kinds := frozenset(_HEADED[kind] for kind in kinds if kind in _HEADED):
            # "Allergies" is itself the name of a finding.
            yield Section(label.start(), _section_end(text, label.end(), limit, kinds), kinds)


def _heading(folded: str, label: re.Match[str]) -> Kinds:
    """The kinds of the cue that the label ends with, if that is a heading."""
    words = folded[label.start(1) : label.end(1)].rstrip()
    cues = find_cues(words)
    if not cues or "heading" not in cues[-1][2] or cues[-1][1] < len(words):
        return frozenset()
    return cues[-1][2] if label[0].endswith(":") or cues[-1][0] == 0 else frozenset()


def _section_end(text: str, start: int, limit: int, kinds: Kinds) -> int:
    """Findings on the heading's own line end with their sentence; otherwise the short lines below belong."""
    end = start
    for line in _LINE.finditer(text, start, limit):
        if line[0].isspace():
            continue
        if line.start() == start:
            return line.end() if "wish" in kinds else start + len(re.split(r"\. |$", line[0], maxsplit=1)[0])
        is_item = end == start or BULLET.match(line[0]) or len(line[0]) <= _LONGEST_ITEM
        if not is_item or (end > start and (line.start() > end + 1 or _OTHER_HEADING.match(line[0]))):
            break
        if "wish" not in kinds and _ABOUT_THE_PATIENT.search(line[0]):
            break
        if "allergy" in kinds and len(line[0].split()) > _MOST_WORDS_IN_AN_ALLERGY:
            break
        if kinds & {"negation", "pending"} and _OTHER_RESULT.search(line[0]):
            break
        end = line.end()
    return end

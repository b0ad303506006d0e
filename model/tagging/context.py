"""Reads the sentence around each mention: is it negated, an exception, a relative's, already tried?"""

import re
from collections.abc import Iterator

from trialsift.model.concepts import MARKER_KINDS, Mention
from trialsift.model.criteria import BULLET, indentation
from trialsift.model.tagging.cues import Cue, find_cues

_FORWARD = frozenset(
    {"negation", "exception", "prior", "family", "history", "diagnosis", "wish", "optional", "conditional"}
)
_VERDICTS = frozenset({"barring", "permission", "admission"})
_SENTENCE_WIDE = frozenset({"passing", "incidental"})
_BACKWARD = _VERDICTS | {"ruled_out", "in_relative"}
# A cue that opens a list lasts to the end of the sentence; the others fade after this many characters.
_LASTING = frozenset({"exception", "denial", "family", "history"})
_REACH = 70
_SENTENCE_END = re.compile(r"\n|[.;!?](?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\by\.o\.) ")
_LONGEST_SENTENCE = 1000
_SUFFIX = re.compile(
    r" +(?:(naive|free)|refractory|resistant|resistance|pretreated|failure|exposed|experienced)\b"
)


def sentence_around(text: str, position: int) -> tuple[int, int]:
    earliest = max(0, position - _LONGEST_SENTENCE)
    start = text.rfind("\n", earliest, position) + 1 or earliest
    for boundary in _SENTENCE_END.finditer(text, start, position + _LONGEST_SENTENCE):
        if boundary.start() >= position:
            return start, boundary.start()
        start = boundary.end()
    return start, min(len(text), position + _LONGEST_SENTENCE)


def read_context(text: str, folded: str, mentions: list[Mention]) -> None:
    """Sets each mention's `context`, and its polarity where it is negated."""
    for start, end, group in _by_sentence(text, mentions):
        cues = find_cues(folded[start:end], start)
        inherited = _cues_of_lead_in(text, folded, start)
        if cues or inherited:
            _apply(text, group, cues, inherited)
        for mention in group:
            if mention.kind == "drug" and (suffix := _SUFFIX.match(folded, mention.end)):
                mention.context |= {"prior", "negation"} if suffix[1] else {"prior"}
            if "negation" in mention.context or "ruled_out" in mention.context:
                mention.polarity = "positive" if mention.polarity == "negative" else "negative"


def _by_sentence(text: str, mentions: list[Mention]) -> Iterator[tuple[int, int, list[Mention]]]:
    start = end = 0
    group: list[Mention] = []
    for mention in mentions:
        if mention.start >= end:
            if group:
                yield start, end, group
            (start, end), group = sentence_around(text, mention.start), []
        group.append(mention)
    if group:
        yield start, end, group


def _cues_of_lead_in(text: str, folded: str, start: int) -> frozenset[str]:
    """The cues of a line such as "None of the following:" hold for the items under it."""
    colon = text.rfind(":\n", max(0, start - _LONGEST_SENTENCE), start)
    if colon < 0:
        return frozenset()
    lead_start = text.rfind("\n", 0, colon) + 1
    lead = text[lead_start:colon]
    items = [
        line for line in text[colon + 2 : start + 12].split("\n")[: text.count("\n", colon, start)] if line
    ]
    if BULLET.match(lead):
        is_under = all(indentation(item) > indentation(lead) for item in items)
    else:
        is_under = len(items) == 1 or all(BULLET.match(item) for item in items)
    if not is_under:
        return frozenset()
    lead_start = sentence_around(text, max(lead_start, colon - 1))[0]
    kinds = frozenset().union(*(kinds for _, _, kinds in find_cues(folded[lead_start:colon])))
    if kinds >= {"negation", "exception"}:
        return frozenset({"exception", "denial"})
    if kinds & _VERDICTS:
        return kinds & (_VERDICTS | {"exception"})
    return kinds & (_LASTING | {"negation", "prior"})


def _apply(text: str, mentions: list[Mention], cues: list[Cue], inherited: frozenset[str]) -> None:
    # For each cue in force: where it ended, and how far its list of names has come.
    active: dict[str, tuple[int, int]] = {}
    last_link = upcoming = 0
    has_negation = False
    passing = {kind for _, _, kinds in cues for kind in kinds & _SENTENCE_WIDE}
    for mention in mentions:
        while upcoming < len(cues) and cues[upcoming][0] < mention.end:
            start, end, kinds = cues[upcoming]
            upcoming += 1
            if start >= mention.start:
                continue
            if "stop" in kinds:
                active = {kind: span for kind, span in active.items() if kind in ("exception", "denial")}
            if "wish" in kinds:
                active.pop("prior", None)
            if "link" in kinds:
                last_link = end
            if "exception" in kinds and has_negation:
                # What is excepted from a denial is not itself denied.
                active = {"denial": (end, end)}
            has_negation |= "negation" in kinds
            active |= dict.fromkeys(kinds & _FORWARD, (end, end))
        active = {
            kind: (opened, mention.end)
            for kind, (opened, reached) in active.items()
            if (kind in _LASTING or mention.start - reached <= _REACH)
            and text.count(")", opened, mention.start) <= text.count("(", opened, mention.start)
        }
        context = {*mention.context, *active, *inherited, *_later_cues(mention, cues[upcoming:]), *passing}
        if "negation" in active and _escapes_negation(mention, active["negation"][0], last_link):
            context.remove("negation")
        if "exception" in active and mention.kind in MARKER_KINDS:
            # In "tumors other than NSCLC with a KRAS mutation", the exception ends before the marker.
            opened = active["exception"][0]
            if last_link > opened or mention.start - opened > _REACH:
                context.remove("exception")
        mention.context = frozenset(context)


def _escapes_negation(mention: Mention, negation_end: int, last_link: int) -> bool:
    # A marker that states its own sign, as in "not pregnant, HER2-negative", keeps it.
    if mention.kind in MARKER_KINDS and mention.polarity != "positive":
        return mention.start - negation_end > len(" be ")
    # "No prior therapy for lung cancer" denies the therapy, not the cancer.
    return mention.kind != "drug" and last_link >= negation_end


def _later_cues(mention: Mention, cues: list[Cue]) -> frozenset[str]:
    for start, _, kinds in cues:
        if "exception" in kinds or "stop" in kinds:
            break
        if kinds & _VERDICTS or (kinds & _BACKWARD and start - mention.end <= _REACH // 2):
            return kinds & _BACKWARD
    return frozenset()

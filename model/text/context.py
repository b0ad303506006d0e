"""Reads the sentence around each mention: is it negated, an exception, a relative's, already tried?"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from operator import attrgetter

from trialsift.model.concepts import MARKER_KINDS, SOLID_TUMOR, Mention
from trialsift.model.text.chart import read_chart
from trialsift.model.text.cues import Kinds, find_cues, kinds_in
from trialsift.model.text.neighbours import read_neighbours
from trialsift.model.text.reach import CLOSERS, Sentence, clause_end, cue_after, governed, shares_clause
from trialsift.model.text.sections import Section, chart_sections, governed_lists
from trialsift.model.text.sentences import sentence_around

_VERDICTS = frozenset({"barring", "permission", "admission"})
_CLOSE_BEHIND = frozenset({"ruled_out", "in_relative", "offered", "refused", "ended", "proviso", "waiver"})
_BACKWARD = _VERDICTS | _CLOSE_BEHIND
_SENTENCE_WIDE = frozenset({"incidental", "cohort"})
_NOT_FORWARD = _BACKWARD | _SENTENCE_WIDE | {"passing"}
# Cues that speak of one kind of name only, and the context that they give it.
_ONLY_OF = {
    "forgone": ("drug", "hypothetical"),
    "refused": ("drug", "hypothetical"),
    "offered": ("drug", "wish"),
    "ended": ("drug", "prior"),
    "proviso": ("drug", "passing"),
    "use": ("drug", "use"),
    "jointly": ("drug", "jointly"),
    "altered": ("gene", "altered"),
    "hypothetical": ("disease", "hypothetical"),
    "severe": ("disease", "severe"),
    "qualified": ("disease", "qualified"),
}
_FORWARD = frozenset(CLOSERS)
# A load skips the cues that only a chart heeds, and those for drugs and baskets where there is none.
_FORWARD_IN_CRITERIA = _FORWARD - {"allergy", "diagnosis"}
_FORWARD_IN_PLAIN_CRITERIA = _FORWARD_IN_CRITERIA.difference(
    ("history", "prior", "wish", "forgone", "timed", "failure", "use", "jointly", "hypothetical")
)
# A relative who only brings the patient, or lives with them.
_COMPANION = re.compile(r"\b(?:by|with|to) (?:his|her|their|the) (?:\d+ ?(?:\w+ old|y ?o) )?$")
_COMPANION_REACH = len("with their 100 years old ")
_START = attrgetter("start")


def read_context(text: str, folded: str, mentions: list[Mention], typed: bool = False) -> None:
    """Sets each mention's `context`, and its polarity where it is negated, in a query or a pasted note."""
    sentences = list(_sentences(text, folded, mentions, typed))
    for sentence in sentences:
        _read_cues(sentence, _FORWARD)
        read_neighbours(sentence)
    _read_sections(mentions, [*governed_lists(text, folded), *chart_sections(text, folded)])
    read_chart(sentences)
    _settle_polarity(mentions)


def read_criteria(text: str, folded: str, mentions: list[Mention]) -> None:
    """The same for a trial, which needs none of the rules for charts and fewer of the cues."""
    for sentence in _sentences(text, folded, mentions, typed=False):
        if sentence.cues:
            rich = [m for m in sentence.mentions if m.kind == "drug" or m.id == SOLID_TUMOR]
            _read_cues(sentence, _FORWARD_IN_CRITERIA if rich else _FORWARD_IN_PLAIN_CRITERIA)
        read_neighbours(sentence)
    _read_sections(mentions, governed_lists(text, folded))
    _mark_planned(mentions)
    _settle_polarity(mentions)


def _mark_planned(mentions: list[Mention]) -> None:
    """In a trial for those about to have a drug, "after" it only sets a date."""
    planned = {m.id for m in mentions if "wish" in m.context and m.context.isdisjoint(("negation", "prior"))}
    for mention in mentions if planned else ():
        if mention.id in planned and "sequel" in mention.context:
            mention.context |= {"timed"}


def _sentences(text: str, folded: str, mentions: list[Mention], typed: bool) -> Iterator[Sentence]:
    first = 0
    while first < len(mentions):
        start, end = sentence_around(text, mentions[first].start)
        last = bisect_left(mentions, end, first + 1, key=_START)
        yield Sentence(
            text, folded, start, end, mentions[first:last], find_cues(folded[start:end], start), typed
        )
        first = last


def _read_sections(mentions: list[Mention], sections: Iterable[Section]) -> None:
    for section in sections:
        first, last = (bisect_left(mentions, edge, key=_START) for edge in (section.start, section.end))
        for mention in mentions[first:last]:
            _give(mention, section.kinds_for(mention))


def _read_cues(sentence: Sentence, forward: Kinds) -> None:
    present = kinds_in(sentence.cues)
    if not present.isdisjoint(forward):
        _read_forward(sentence, forward, present)
    if not present.isdisjoint(_NOT_FORWARD):
        _read_backward(sentence, present)


def _read_forward(sentence: Sentence, forward: Kinds, present: Kinds) -> None:
    last_start = sentence.mentions[-1].start
    for at, (start, _, kinds) in enumerate(sentence.cues):
        if start >= last_start:
            break
        for kind in kinds & forward:
            if given := _meaning(sentence, at, kind, present):
                for mention in governed(sentence, at, kind):
                    if kind != "negation" or _can_be_denied(mention, sentence.cues[at][1]):
                        _give(mention, given)


def _read_backward(sentence: Sentence, present: Kinds) -> None:
    shared = present & _SENTENCE_WIDE
    passing = [cue for cue in sentence.cues if "passing" in cue[2]] if "passing" in present else []
    speaks_back = not present.isdisjoint(_BACKWARD)
    for mention in sentence.mentions:
        if shared:
            mention.context |= shared
        if speaks_back:
            _give(mention, cue_after(sentence, mention, _CLOSE_BEHIND, _VERDICTS))
        for cue in passing if mention.kind == "drug" else ():
            if shares_clause(sentence, mention, cue):
                mention.context |= cue[2] & {"passing", "washout"}


def _meaning(sentence: Sentence, at: int, kind: str, present: Kinds) -> tuple[str, ...]:
    """What a cue says, given the other cues of its sentence."""
    if kind == "exception" and "negation" in kinds_in(sentence.cues[:at]):
        return "exception", "denial"
    if kind == "prior" and "sequel" in sentence.cues[at][2]:
        return "prior", "sequel"
    if kind == "altered" and not any("bare" in mention.context for mention in sentence.mentions):
        return ()
    if kind == "family" and _is_companion(sentence, at):
        return ()
    if kind == "subject":
        if present.isdisjoint(("obligation", "failure")) or not _is_subgroup(sentence, at):
            return ()
        kind = "conditional"
    # In "patients are excluded if they have X", the condition is the criterion.
    return () if kind == "conditional" and present & {"barring", "admission"} else (kind,)


def _is_companion(sentence: Sentence, at: int) -> bool:
    start, end, _ = sentence.cues[at]
    is_described = sentence.folded[end : end + len(", who ")].lstrip().startswith("who")
    return not is_described and bool(
        _COMPANION.search(sentence.folded, max(0, start - _COMPANION_REACH), start)
    )


def _is_subgroup(sentence: Sentence, at: int) -> bool:
    """Both "patients with X must ..." and "failure of Y in patients with X" speak of some patients only."""
    start = sentence.cues[at][0]
    if "obligation" in clause_end(sentence, at, "subject")[2]:
        return True
    is_about_them = sentence.folded.endswith((" in ", " for "), 0, start)
    return is_about_them and any(kinds >= {"prior", "failure"} for _, _, kinds in sentence.cues[:at])


def _can_be_denied(mention: Mention, opened: int) -> bool:
    """A marker that states its own sign, as in "not pregnant or HER2-negative", keeps it."""
    is_signed = mention.kind in MARKER_KINDS and mention.polarity != "positive"
    return not is_signed or mention.start - opened <= len(" be ")


def _give(mention: Mention, kinds: Kinds | tuple[str, ...]) -> None:
    for kind in kinds:
        only_of, context = _ONLY_OF.get(kind) or (mention.kind, kind)
        if mention.kind == only_of:
            mention.context |= {context}


def _settle_polarity(mentions: list[Mention]) -> None:
    for mention in mentions:
        if "negation" in mention.context or "ruled_out" in mention.context:
            mention.polarity = "positive" if mention.polarity == "negative" else "negative"

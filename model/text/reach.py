"""How far a cue reaches: to the end of its clause and, for some cues, no further than the list after it."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from trialsift.model.concepts import MARKER_KINDS, Mention
from trialsift.model.text.cues import Cue
from trialsift.model.text.lists import items_of_list

# The cues that govern what follows them, each with the cues that end its clause.
_STOP = frozenset({"stop"})
CLOSERS = {
    "negation": _STOP | {"exception"},
    "exception": frozenset(),
    "family": _STOP | {"patient"},
    "prior": _STOP | {"wish", "forgone"},
    "wish": _STOP | {"prior", "forgone"},
    "forgone": _STOP | {"prior", "wish", "diagnosis"},
    "hypothetical": _STOP | {"diagnosis", "history"},
    "conditional": _STOP | {"obligation"},
    "subject": _STOP | {"obligation"},
    **dict.fromkeys(("history", "diagnosis", "optional", "demand", "allergy", "aside"), _STOP),
    **dict.fromkeys(("severe", "qualified", "timed", "failure", "use", "jointly", "altered"), _STOP),
}
# After a comma these end a negation too, as in "ruled out lymphoma, biopsy showed carcinoma".
_NEW_STATEMENT = frozenset({"diagnosis", "prior", "wish"})
# These last to the end of their clause; other cues fade _REACH characters after the last name they govern.
_LASTING = frozenset({"exception", "family", "history", "subject", "failure", "aside"})
_REACH = 70
_OF_A_LIST = frozenset({"negation", "optional", "hypothetical", "severe", "qualified"})
_LINK = re.compile(
    r"(?<!mutation)(?<!mutations)(?<!alterations)(?<!positive) (?:with|for|in|who|harbou?ring|treated) "
)
# "Osimertinib, or chemotherapy within 3 weeks" has two clauses; "A, B, or C within 3 weeks" has one.
_SECOND_CLAUSE = re.compile(
    r"[^,]*, (?:or|and) [^,]*$"
    r"|.*?(?:\bat any time\b|\b(?:or|and) any (?:prior|previous)\b|\((?:except|unless|prior|previous)[^)]*$)"
)
_NEW_HISTORY = re.compile(r"\b(?:or|and) (?:any |has |have |had )*(?:prior|previous|previously|received) ")


class Sentence(Struct, gc=False):
    """`text[start:end]`, with the mentions and the cues in it."""

    text: str
    folded: str
    start: int
    end: int
    mentions: list[Mention]
    cues: list[Cue]
    # A few search words, in which a comma or a bare space may part two statements.
    typed: bool

    def depth(self, start: int, end: int) -> int:
        """How many brackets deeper `end` stands than `start`."""
        return self.text.count("(", start, end) - self.text.count(")", start, end)

    def leaves_bracket(self, start: int, end: int) -> bool:
        """The bracket of a label such as "1)" closes nothing."""
        return ")" in self.text[start:end] and self.depth(start, end) < 0 < self.depth(self.start, start)


def governed(sentence: Sentence, at: int, kind: str) -> Iterable[Mention]:
    """The mentions that the cue at position `at` governs as a `kind`."""
    _, opened, kinds = sentence.cues[at]
    mentions = _in_clause(sentence, at, kind)
    if kind == "exception":
        return _short_of_asides(sentence, opened, mentions, kind, False)
    if kind not in _OF_A_LIST or not mentions or mentions[-1].start <= opened + 1:
        return mentions
    is_terse, is_announced = sentence.typed or kind in ("severe", "qualified"), "listing" in kinds
    items = items_of_list(sentence.text, opened, mentions, is_terse, is_announced)
    return _short_of_asides(sentence, opened, items, kind, is_announced)


def _short_of_asides(
    sentence: Sentence, opened: int, mentions: Iterable[Mention], kind: str, is_announced: bool
) -> Iterator[Mention]:
    is_aside, since = False, opened
    for mention in mentions:
        if is_announced and (comma := sentence.text.rfind(",", since, mention.start)) >= 0:
            is_aside, since = False, comma
        is_aside = is_aside or bool(_LINK.search(sentence.folded, since, mention.start))
        since = max(since, mention.end)
        if kind == "exception":
            # In "tumors other than NSCLC with a KRAS mutation", the exception ends before the marker.
            escapes = mention.kind in MARKER_KINDS and (is_aside or mention.start - opened > _REACH)
        else:
            # "No prior therapy for lung cancer" denies the therapy, not the cancer.
            escapes = is_aside and mention.kind != "drug"
        if not escapes:
            yield mention


def clause_end(sentence: Sentence, at: int, kind: str) -> Cue:
    """The cue that ends the clause of the one at `at`, or an empty cue at the end of the sentence."""
    _, opened, own = sentence.cues[at]
    closers = CLOSERS[kind]
    for cue in sentence.cues[at + 1 :]:
        start, _, kinds = cue
        if start < opened:
            continue
        # "Four cycles of" goes on with whatever was being said, planned or done.
        closes = kinds == own or not (kinds.isdisjoint(closers) or "course" in kinds)
        if kind == "negation" and not kinds.isdisjoint(_NEW_STATEMENT):
            closes = closes or "," in sentence.text[opened:start]
        if closes and sentence.depth(opened, start) <= 0:
            return cue
    return sentence.end, sentence.end, frozenset()


def _in_clause(sentence: Sentence, at: int, kind: str) -> list[Mention]:
    start, opened, kinds = sentence.cues[at]
    end, since = clause_end(sentence, at, kind)[0], opened
    found: list[Mention] = []
    for mention in sentence.mentions:
        if mention.start <= start:
            # The cue is part of a name. A MeSH term, such as "mother", may be a cue all the same.
            if mention.end >= opened and mention.kind != "term" and kind != "allergy":
                break
            continue
        if mention.start >= end:
            break
        if mention.start > opened + 1:
            if sentence.leaves_bracket(opened, mention.start) or (not found and "adjacent" in kinds):
                break
            if kind not in _LASTING and _has_faded(sentence.text, since, mention.start, "listing" in kinds):
                continue
        found.append(mention)
        if mention.kind != "term":
            since = mention.end
    return found


def _has_faded(text: str, since: int, position: int, is_announced: bool) -> bool:
    """An aside in brackets does not tire a cue, nor do the items of a list that it announced."""
    if position - since <= _REACH:
        return False
    recent = text[position - _REACH : position]
    if is_announced and "," in recent:
        return False
    return ")" not in recent or "(" not in text[since : since + _REACH]


def shares_clause(sentence: Sentence, mention: Mention, cue: Cue) -> bool:
    """For cues that speak both ways, as "within 4 weeks" and "hypersensitivity" do."""
    start, end, _ = cue
    if start < mention.end:
        has_left = sentence.leaves_bracket(end, mention.start)
        return not (has_left or _NEW_HISTORY.search(sentence.folded, end, mention.start))
    may_stand_alone = "prior" in mention.context and "," not in sentence.text[sentence.start : mention.start]
    return not (may_stand_alone and _SECOND_CLAUSE.match(sentence.text, mention.end, start))


def cue_after(
    sentence: Sentence, mention: Mention, near: frozenset[str], far: frozenset[str]
) -> frozenset[str]:
    """The kinds of the first cue that speaks back to the mention: those in `near` only from close by."""
    for start, _, kinds in sentence.cues:
        if start < mention.end:
            continue
        is_close = start - mention.end <= _REACH // 2
        found = kinds & (far | near if is_close else far)
        if (found or "exception" in kinds or "stop" in kinds) and sentence.depth(mention.end, start) <= 0:
            return found
    return frozenset()

"""Reads the sentence around each mention: is it negated, an exception, a relative's, already tried?"""

import re
from collections.abc import Iterator
from operator import itemgetter

from trialsift.model.concepts import MARKER_KINDS, Mention
from trialsift.model.tagging.course import mark_resolved
from trialsift.model.tagging.cues import Cue, find_cues
from trialsift.model.tagging.sentences import lead_ins, list_end, sentence_around

Kinds = frozenset[str]

# These last to the end of the sentence; other cues fade _REACH characters after the last name they govern.
_LASTING = frozenset({"exception", "denial", "family", "history"})
_FORWARD = _LASTING | {
    "negation",
    "prior",
    "diagnosis",
    "wish",
    "optional",
    "conditional",
    "demand",
    "allergy",
    "hypothetical",
}
_VERDICTS = frozenset({"barring", "permission", "admission"})
_BACKWARD = _VERDICTS | {"ruled_out", "in_relative"}
_SENTENCE_WIDE = frozenset({"passing", "incidental"})
_REACH = 70
_SHORT_LEAD_IN = 30
_LINK = re.compile(r"(?<!mutation)(?<!mutations)(?<!alterations) (?:with|for|in|who|harbou?ring|treated) ")
_DRUG_SUFFIX = re.compile(
    r" +(?:(naive|free)|refractory|resistan\w+|intoleran\w+|pretreated|failure|exposed|experienced)\b"
)
_TESTS_NEGATIVE = re.compile(r" (?:sero)?negative (?!for)")
_ONLY_FEARED = re.compile(r" (?:screen\w*|surveillance|risk|vaccin\w+|prophylaxis|prevention)\b")
_OR_LIST = re.compile(r",(?: [\w-]+,)*(?: [\w-]+)? n?or ", re.I)
_NEW_STATEMENT = frozenset({"diagnosis", "prior", "wish"})
_CONJUNCTION = re.compile(r" (?:n?or|and) ")
_MARKER_WORDS = ("mutation", "mutations", "gene", "genes", "genomic", "genetic", "tissue", "oncogene")
_NEW_FINDING: Kinds = frozenset({"new_finding"})
_NONE: Kinds = frozenset()


def read_context(text: str, folded: str, mentions: list[Mention], typed: bool = False) -> None:
    """Sets each mention's `context`, and its polarity where it is negated."""
    lists = list(_governed_lists(text, folded)) if mentions else []
    for start, end, group in _by_sentence(text, mentions):
        while lists and lists[0][1] < start:
            del lists[0]
        inherited = _NONE
        for first, last, kinds in lists:
            if first > start:
                break
            inherited = kinds if start <= last else inherited
        cues = find_cues(folded[start:end], start)
        if typed:
            cues = sorted([*cues, *_new_findings(text, start, group)], key=itemgetter(0))
        if cues or inherited:
            _apply(text, folded, group, cues, inherited)
        mark_resolved(folded, group, end)
    for mention in mentions:
        if mention.kind == "drug" and (suffix := _DRUG_SUFFIX.match(folded, mention.end)):
            mention.context |= {"prior", "negation"} if suffix[1] else {"prior"}
        elif mention.kind == "disease" and text.endswith(("non-", "Non-"), 0, mention.start):
            mention.context |= {"barring"}
        elif mention.kind == "disease" and _TESTS_NEGATIVE.match(folded, mention.end):
            mention.context |= {"negation"}
        elif mention.kind == "disease" and _ONLY_FEARED.match(folded, mention.end):
            mention.context |= {"hypothetical"}
        if "negation" in mention.context or "ruled_out" in mention.context:
            mention.polarity = "positive" if mention.polarity == "negative" else "negative"


def _new_findings(text: str, start: int, mentions: list[Mention]) -> Iterator[Cue]:
    """In a few typed words a comma ends a negation, but not in a list of markers or drugs, or with "or"."""
    kind_before = None
    for mention in mentions:
        kind = "marker" if mention.kind in MARKER_KINDS else mention.kind
        comma = text.rfind(",", start, mention.start)
        is_list = (kind == kind_before and kind in ("marker", "drug")) or _OR_LIST.match(text, comma)
        if comma >= 0 and not is_list:
            yield comma, comma + 1, _NEW_FINDING
        start, kind_before = mention.end, kind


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


def _governed_lists(text: str, folded: str) -> Iterator[tuple[int, int, Kinds]]:
    """The cues of a line such as "None of the following:" hold for the items under it."""
    for start, end in lead_ins(text):
        kinds = _kinds_in(find_cues(folded[start:end]))
        if kinds >= {"negation", "exception"}:
            kinds = frozenset({"exception", "denial"})
        elif "negation" in kinds and (
            end - start < _SHORT_LEAD_IN or " following " in folded[start : end + 1]
        ):
            # "Must not have any of the following" bars them under either heading.
            kinds |= {"barring"}
        kinds &= _VERDICTS | {"exception"} if kinds & _VERDICTS else _LASTING | {"prior"}
        if kinds:
            yield end, list_end(text, end), kinds


def _kinds_in(cues: list[Cue]) -> Kinds:
    return _NONE.union(*[kinds for _, _, kinds in cues])


def _apply(text: str, folded: str, mentions: list[Mention], cues: list[Cue], inherited: Kinds) -> None:
    present = _kinds_in(cues)
    shared = inherited | (present & _SENTENCE_WIDE)
    for mention in mentions if shared else ():
        mention.context |= shared
    if not present.isdisjoint(_FORWARD):
        _apply_forward(text, folded, mentions, cues)
    for mention in mentions if not present.isdisjoint(_BACKWARD) else ():
        mention.context |= _first_verdict_after(mention, cues)


def _apply_forward(text: str, folded: str, mentions: list[Mention], cues: list[Cue]) -> None:
    # Where each cue in force ended.
    active: dict[str, int] = {}
    upcoming = previous_end = last_link = 0
    has_negation = False
    previous = mentions[0]
    for mention in mentions:
        while upcoming < len(cues) and cues[upcoming][0] < mention.start:
            start, end, kinds = cues[upcoming]
            upcoming += 1
            if start >= previous_end:
                # In "ruled out lymphoma, biopsy showed carcinoma", a new finding starts.
                if kinds & _NEW_STATEMENT and "," in text[active.get("negation", start) : start]:
                    del active["negation"]
                _open(active, kinds, end, has_negation)
                has_negation |= "negation" in kinds
        if "negation" in active and _changes_subject(folded, previous, mention, active["negation"]):
            del active["negation"]
        for kind, opened in list(active.items()):
            has_faded = kind not in _LASTING and mention.start - max(opened, previous_end) > _REACH
            if has_faded or text.count(")", opened, mention.start) > text.count("(", opened, mention.start):
                del active[kind]
        if opened_last := max(active.get("negation", 0), active.get("exception", 0)):
            if link := _LINK.search(folded, max(opened_last, previous_end), mention.start):
                last_link = link.end()
            mention.context |= {
                kind for kind in active if not _escapes(mention, kind, active[kind], last_link)
            }
        elif active:
            mention.context = mention.context.union(active)
        previous = mention
        # A cue may itself be a MeSH term, as "mother" is.
        if mention.kind != "term":
            previous_end = mention.end


def _changes_subject(folded: str, previous: Mention, mention: Mention, negation_end: int) -> bool:
    """In "never smoker, EGFR L858R", the denial was spent on something that is no marker."""
    if mention.kind not in MARKER_KINDS or previous.kind in MARKER_KINDS or previous.start < negation_end:
        return False
    is_spent = previous.kind != "term" or not folded.endswith(_MARKER_WORDS, 0, previous.end)
    return is_spent and not _CONJUNCTION.search(folded, previous.end, mention.start)


def _open(active: dict[str, int], kinds: Kinds, end: int, has_negation: bool) -> None:
    if "stop" in kinds:
        for kind in active.keys() - {"exception", "denial"}:
            del active[kind]
    if kinds == _NEW_FINDING:
        active.pop("negation", None)
    if "wish" in kinds:
        active.pop("prior", None)
    if "exception" in kinds and has_negation:
        # What is excepted from a denial is not itself denied.
        active.clear()
        active["denial"] = end
    for kind in kinds & _FORWARD:
        active[kind] = end


def _escapes(mention: Mention, kind: str, opened: int, last_link: int) -> bool:
    is_marker = mention.kind in MARKER_KINDS
    if kind == "exception":
        # In "tumors other than NSCLC with a KRAS mutation", the exception ends before the marker.
        return is_marker and (last_link > opened or mention.start - opened > _REACH)
    if kind != "negation":
        return False
    if is_marker and mention.polarity != "positive":
        # A marker that states its own sign, as in "not pregnant, HER2-negative", keeps it.
        return mention.start - opened > len(" be ")
    # "No prior therapy for lung cancer" denies the therapy, not the cancer.
    return mention.kind != "drug" and last_link > opened


def _first_verdict_after(mention: Mention, cues: list[Cue]) -> Kinds:
    for start, _, kinds in cues:
        if start < mention.end:
            continue
        if "exception" in kinds or "stop" in kinds:
            break
        if kinds & _VERDICTS or (kinds & _BACKWARD and start - mention.end <= _REACH // 2):
            return kinds & _BACKWARD
    return _NONE

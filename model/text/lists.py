"""Where the list after a cue such as "no" ends, and a new statement starts."""

import re
from collections.abc import Iterable, Iterator

from trialsift.model.concepts import MARKER_KINDS, Mention

_FIRM_JOINT = re.compile(r"\b(?:n?or|includ\w+|such as|e\.?g|i\.?e|like)\b|[/(:]", re.I)
_EXAMPLES = re.compile(r"\b(?:includ\w+|such as|e\.?g)\b", re.I)
_AND = re.compile(r"\band\b|&", re.I)
_CONJUNCTION = re.compile(r"\b(?:and|n?or)\b", re.I)
_GOES_ON = re.compile(r"(?:,(?: [\w+-]+){1,3})*,?(?: [\w-]+)? n?or ", re.I)
_NEW_VERB = re.compile(r", (?:has|have|had|is|was|harbou?rs|shows) ", re.I)
# What a denial is spent on, though it is no name: "never smoker", "no prior treatment".
_SPENT = re.compile(
    r"\b(?:smok\w+|tobacco|alcohol|treatments?|therap(?:y|ies)|tx|pmhx?|comorbidit\w+|surgery|symptoms"
    r"|steroids|transplant|radiotherapy|drivers|disease)\b"
    r"(?![ -](?:related|induced|associated|emergent|of\b))",
    re.I,
)
_OWN_SIGN = re.compile(r"(?:\+\)?|\bpos(?:itive)?|\bhigh|\bdetected|\bpresent)$", re.I)
_FOUND = re.compile(r":? (?:is |was )?(?:detected|present|found|identified)\b", re.I)
_CODON = re.compile(r"variant:\w+:[A-Z]\d")


def items_of_list(
    text: str, opened: int, mentions: Iterable[Mention], is_terse: bool, is_announced: bool
) -> Iterator[Mention]:
    """The leading `mentions` that form one list, which starts at `opened`.

    In terse text a comma or a bare space parts two statements, unless the cue announced a list.
    """
    items: list[Mention] = []
    for mention in mentions:
        gap = text[items[-1].end if items else opened : mention.start]
        # "Or other therapy that targets EGFR" denies a therapy, not the gene.
        is_target = mention.kind in MARKER_KINDS and _SPENT.search(_FIRM_JOINT.split(gap)[-1])
        if is_target or _NEW_VERB.search(gap):
            return
        is_announced = is_announced or bool(_EXAMPLES.search(gap))
        is_joined = _FIRM_JOINT.search(gap) or ("," in gap and _GOES_ON.match(text, mention.end))
        if not is_joined and (
            _marker_stands_alone(text, gap, items, mention, is_terse, is_announced)
            if mention.kind in MARKER_KINDS
            else _name_stands_alone(gap, items, mention, is_terse, is_announced)
        ):
            return
        yield mention
        if mention.kind != "term":
            items.append(mention)


def _marker_stands_alone(
    text: str, gap: str, items: list[Mention], marker: Mention, is_terse: bool, is_announced: bool
) -> bool:
    if not items:
        return "," in gap
    if items[-1].kind not in MARKER_KINDS:
        return is_terse or gap not in (" ", " activating ", " sensitizing ")
    if "," not in gap and not _AND.search(gap):
        return False
    if _OWN_SIGN.search(text, marker.start, marker.end):
        return not _OWN_SIGN.search(text, items[0].start, items[0].end)
    if _AND.search(gap):
        return False
    is_exact = bool(_CODON.match(marker.id)) and not _CODON.match(items[-1].id)
    if is_exact and _FOUND.match(text, marker.end):
        return True
    if len(items) > 1:
        # "EGFR and ALK" was the whole list.
        return (is_terse or is_exact) and bool(_CONJUNCTION.search(text, items[-2].end, items[-1].start))
    # One exact change after a general denial is a finding: "no BRAF mutation, NRAS Q61R".
    return is_exact and not is_announced and not text.startswith((",", " and"), marker.end)


def _name_stands_alone(
    gap: str, items: list[Mention], name: Mention, is_terse: bool, is_announced: bool
) -> bool:
    if _AND.search(gap):
        return False
    if not items and name.kind == "disease" and not ("," in gap and is_announced) and _SPENT.search(gap):
        return True
    if not is_terse:
        return False
    if not items:
        return "," in gap and not is_announced
    is_alike = items[-1].kind == name.kind or (name.kind == "term" and items[-1].kind not in MARKER_KINDS)
    if name.kind == "term" and "," not in gap:
        return False
    return not (is_alike and (is_announced or name.kind == "drug"))

"""Splits eligibility criteria into inclusion and exclusion, keeping every criterion on its own side."""

import re
from typing import Literal

Side = Literal["inclusion", "exclusion"]

BULLET = re.compile(r"\s*(?:[-*•·]|\(?\d{1,2}(?:\.\d+)*[.)]|\d+(?:\.\d+)+|\(?[a-zA-Z][.)](?=\s))\s*")
_SIDE_WORD = re.compile(
    r"\b(?:(non[- ]?inclusion|exclusion|ineligibility)|inclusion)s?\b( criteri\w+)?", re.I
)
_BARE_HEADING = re.compile(r"\W*(?:key |main |major )?(?:in|ex)clusions?(?: criteria)?\W*", re.I)
# Records that lost their line breaks have headings in mid-line, set apart only by a capital or a stop.
_RUN_IN_HEADING = re.compile(
    r"(?<=\S)\s+(?=(?:Key |Main )?(?:(?:In|Ex)clusion|(?:IN|EX)CLUSION)(?:(?i: criteria)? ?:|(?: Criteria"
    r"| CRITERIA)$))|(?<=[.;])\s+(?=(?:in|ex)clusion criteria ?:)"
)
# Words that make a line a statement about the criteria, not a heading over them.
_STATEMENT = re.compile(
    r"\b(?:meets?|meeting|met|fulfil\w*|satisf\w+|fail\w*|no|not|is|an|see|per|above|before|after|until|since"
    r"|within|prior|time|note|apply|applies|may|could|will|can|period|listed|defined|same|all other)\b",
    re.I,
)
_HEADING_TAIL = re.compile(
    r"\s*(?:$|[:\uff1a\]>*(.\-\u2013]|(?:for|at|of|to|in|from|are|were|specific|applicable)\b)", re.I
)
# Headings in plain words, which may have their criteria on the same line.
_PLAIN_HEADING = re.compile(
    r"(?:(?P<bars>(?:not |in)eligible|who (?:cannot|can ?not|can't|may not|is not eligible to) "
    r"(?:join|take part|participate))|eligible|who (?:can|may) (?:join|take part|participate))[:?]",
    re.I,
)
_LIST_FOLLOWS = re.compile(
    r"\b(?:following|these|below|if|any of)\b.*:\s*$|(?:eligible|excluded)\W*:\s*$", re.I
)
_BARS = re.compile(
    r"exclusion criteri|exclusionary|(?<!not )(?<!not be )\bexclude|ineligible|not (?:be )?(?:eligible"
    r"|included)",
    re.I,
)
_ADMITS = re.compile(r"inclusion criteri|to be (?:eligible|included)", re.I)
_EXCEPTS = re.compile(r"except|unless|however|not exclu", re.I)
_LONGEST_LABEL = 8
_LONGEST_HEADING = 300


def split_criteria(text: str) -> tuple[str, str]:
    """Returns the inclusion and the exclusion criteria. Text under no heading counts as inclusion."""
    lines: dict[Side, list[str]] = {"inclusion": [], "exclusion": []}
    side: Side = "inclusion"
    # A list item such as "Any of these is excluded:" governs only the items nested in it.
    nested: tuple[Side, int] | None = None
    for line in _lines(text):
        if nested and indentation(line) <= nested[1]:
            nested = None
        lowered = line.lower()
        if plain := _PLAIN_HEADING.match(line):
            side, nested = "exclusion" if plain["bars"] else "inclusion", None
        elif "clu" in lowered or "eligib" in lowered:
            if heading := _heading(line):
                side, nested = heading, None
                if _BARE_HEADING.fullmatch(line):
                    continue
            elif announced := _announced_side(line):
                if BULLET.match(line):
                    nested = announced, indentation(line)
                else:
                    side = announced
        lines[nested[0] if nested else side].append(line)
    return "\n".join(lines["inclusion"]), "\n".join(lines["exclusion"])


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _lines(text: str) -> list[str]:
    lines = []
    for line in text.splitlines():
        if "clusion" in line or "CLUSION" in line:
            lines += _split_at_headings(line)
        elif line and not line.isspace():
            lines.append(line)
    return lines


def _split_at_headings(line: str) -> list[str]:
    pieces, start = [], 0
    for gap in _RUN_IN_HEADING.finditer(line):
        before = line[start : gap.start()]
        is_label = len(before.split()) <= _LONGEST_LABEL and not re.search(r"[a-z][.;]$|(?i:clusion)", before)
        if not is_label and not before.endswith((" the", " of", " all", " and", " or")):
            pieces.append(before)
            start = gap.end()
    return [*pieces, line[start:]]


def _heading(line: str) -> Side | None:
    """The side that a label such as "Cohort B exclusion criteria:" opens."""
    word = _SIDE_WORD.search(line)
    if word is None:
        return None
    bullet = BULLET.match(line)
    label, tail = line[bullet.end() if bullet else 0 : word.start()], line[word.end() :]
    qualifier = re.split(r"[:.]| - ", tail, maxsplit=1)[0]
    if len(label.split()) > _LONGEST_LABEL or not _HEADING_TAIL.match(tail):
        return None
    if _STATEMENT.search(f"{label} {qualifier}") or _SIDE_WORD.search(qualifier):
        return None
    stands_alone = not qualifier.strip() and (word[0][0].isupper() or not label.strip())
    if not (word[2] or stands_alone or label.lower().lstrip().startswith("criteria")):
        return None
    if bullet and word[0].islower() and label.strip() and not tail.lstrip().startswith(":"):
        return None
    return "exclusion" if word[1] else "inclusion"


def _announced_side(line: str) -> Side | None:
    """The side that a sentence such as "Patients with any of the following are excluded:" opens."""
    if len(line) > _LONGEST_HEADING or not _LIST_FOLLOWS.search(line) or _EXCEPTS.search(line):
        return None
    bars, admits = bool(_BARS.search(line)), bool(_ADMITS.search(line))
    if bars == admits or (admits and BULLET.match(line)):
        return None
    return "exclusion" if bars else "inclusion"

"""The outline of a trial's criteria: each line with its side, its parent and its cohorts."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from trialsift.model.eligibility.cohorts import LABEL, opening_cohorts
from trialsift.model.eligibility.requirements import Criterion, Side
from trialsift.model.text.outline import BULLET, Line, lines_of, nest
from trialsift.model.trial import Trial, whole_criteria

_SIDE_WORD = re.compile(
    r"\b(?:(non[- ]?inclusion|exclusion|ineligibility)|inclusion)s?\b( criteri\w+)?", re.I
)
_BARE_HEADING = re.compile(r"\W*(?:key |main |major )?(?:in|ex)clusions?(?: criteria)?\W*", re.I)
# Records that lost their line breaks have headings and items in mid-line.
_RUN_IN_HEADING = re.compile(
    r"(?<=\S)\s+(?=(?:Key |Main )?(?:(?:In|Ex)clusion|(?:IN|EX)CLUSION)(?:(?i: criteria)? ?:|(?: Criteria"
    r"| CRITERIA)(?:$| [A-Z\d(-])))|(?<=[.;])\s*(?=(?i:(?:key |main )?(?:in|ex)clusion criteria(?: ?:|$| "
    r"(?:include|are|were)\b)))"
)
_RUN_IN_ITEM = re.compile(
    rf" (?:(?<=[.;:] )(?=[-*] \w|\d\d?[.)] [A-Z]|(?i:(?:for )?{LABEL})[^.:]{{0,40}}:)|(?=• ?\w))"
)
# Some lost their full stops too, and only a capital shows where the next criterion starts.
_RUN_IN_SENTENCE = re.compile(
    r" (?=(?:No|Must|At least) [a-z\d]|[A-Z][a-z]+(?: therapy)?: [A-Z])(?<=[a-z)%\d] )(?<!\band )(?<!\bor )"
)
# Words that make a line a statement about the criteria, not a heading over them.
_STATEMENT = re.compile(
    r"\b(?:meets?|meeting|met|fulfil\w*|satisf\w+|fail\w*|no|not|is|an|see|per|above|before|after|until|since"
    r"|within|prior|time|note|apply|applies|may|could|will|can|period|listed|defined|same|all other)\b",
    re.I,
)
_HEADING_TAIL = re.compile(
    r"\s*(?:$|\w+:$|[:\uff1a\]>*(.\-\u2013]|(?:for|at|of|to|in|from|are|were|specific|applicable)\b)", re.I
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
_LISTS = re.compile(r"\b(?:include[sd]?|are|were|be|consists?(?:ed)? of)[;,]? (?!as follows)\S|• ?\w")
_EXCEPTS = re.compile(r"except|unless|however|not exclu", re.I)
_OWN_LINE = re.compile(
    r"[^:.]{7,80}:(\s*)(?=\w|[-*•(])|(?:Key |Main )?(?:In|Ex)clusion Criteria(\s+)(?=[A-Z][a-z]|\d|-)"
)
_OPENS_LINE = re.compile(
    r"\W*(?i:(?:key|main|major|general|additional|the|subject|patient|participant|study) )*"
)
_MID_SENTENCE = re.compile(
    r"\s*(?:#|\d+\b(?![.)])|(?:may|does|do|is|above|apply|applies|as (?:defined|per))\b)"
)
_BOTH_SIDES = re.compile(r"clusion(?: criteria)? ?(?:/|and|or|&|and/or) ?(?:in|ex)clusion", re.I)
_EVERY_COHORT = re.compile(r"\b(?:all|both|general|common)\b", re.I)
_LONGEST_LABEL = 8
_LONGEST_HEADING = 300


def outline_criteria(text: str) -> list[Criterion]:
    """Text under no heading counts as inclusion."""
    lines = [piece for line in lines_of(text) for piece in _pieces(line, text)]
    headings = [_heading(text[line.start : line.end], line.bullet) for line in lines]
    if "exclusion" not in headings:
        headings = [side or _announced(line, text) for line, side in zip(lines, headings, strict=True)]
    criteria: list[Criterion] = []
    starts = [at for at, side in enumerate(headings) if side]
    for first, last in pairwise(dict.fromkeys([0, *starts, len(lines)])):
        side = headings[first] or "inclusion"
        cohorts: tuple[str, ...] = ()
        if headings[first] and not _has_its_criteria(text[lines[first].start : lines[first].end]):
            line, first = lines[first], first + 1
            cohorts = opening_cohorts(text[line.start : line.end], is_heading=True)
            criteria.append(Criterion(line.start, line.end, side, None, line.bullet, None, cohorts, True))
        criteria += _section(lines[first:last], text, side, cohorts, len(criteria))
    return criteria


def with_sides(trial: Trial) -> Trial:
    """A copy that has its whole criteria, and the inclusion and exclusion that they give."""
    criteria = whole_criteria(trial)
    inclusion, exclusion = sides_of(outline_criteria(criteria), criteria)
    return replace(trial, criteria=criteria, inclusion=inclusion, exclusion=exclusion)


def sides_of(criteria: list[Criterion], text: str) -> tuple[str, str]:
    """The inclusion and the exclusion criteria as text, less their plain headings."""
    lines: dict[Side, list[str]] = {"inclusion": [], "exclusion": []}
    depths: list[int] = []
    for line in criteria:
        depths.append(0 if line.parent is None else depths[line.parent] + 1)
        if not (line.is_heading and is_bare_heading(text[line.start : line.end])):
            bullet = f"{line.bullet} " if line.bullet else ""
            lines[line.side].append(f"{'  ' * depths[-1]}{bullet}{text[line.start : line.end]}")
    return "\n".join(lines["inclusion"]), "\n".join(lines["exclusion"])


def is_bare_heading(words: str) -> bool:
    return bool(_BARE_HEADING.fullmatch(words))


def _section(
    lines: list[Line], text: str, side: Side, cohorts: tuple[str, ...], offset: int
) -> list[Criterion]:
    nest(lines, text)
    criteria: list[Criterion] = []
    # A cohort's name on a line of its own also holds for the lines beside it, up to the next such line.
    running: dict[int | None, tuple[str, ...]] = {}
    for at, line in enumerate(lines):
        words = text[line.start : line.end]
        inherited = running.get(line.parent) or (
            cohorts if line.parent is None else criteria[line.parent].cohorts
        )
        named = opening_cohorts(words)
        is_label = (words.endswith(":") or not line.bullet) and len(words.split()) <= _LONGEST_LABEL
        if is_label and (named or _EVERY_COHORT.search(words)):
            is_parent = at + 1 < len(lines) and lines[at + 1].parent == at and lines[at + 1].bullet
            running[line.parent] = () if is_parent else named
            inherited = cohorts
        parent = None if line.parent is None else line.parent + offset
        criteria.append(Criterion(line.start, line.end, side, None, line.bullet, parent, named or inherited))
    return criteria


def _pieces(line: Line, text: str) -> Iterator[Line]:
    words = text[line.start : line.end]
    cuts = (
        [item.span() for item in _RUN_IN_ITEM.finditer(words)] if len(words) > _LONGEST_HEADING // 3 else []
    )
    if len(words) > _LONGEST_HEADING // 3 and ". " not in words:
        cuts = sorted({*cuts, *(gap.span() for gap in _RUN_IN_SENTENCE.finditer(words))})
    if "clusion" in words or "CLUSION" in words or _PLAIN_HEADING.match(words):
        cuts = sorted({*cuts, *_around_headings(words)})
    if not cuts:
        yield line
        return
    for (_, start), (end, _) in pairwise([(0, 0), *cuts, (len(words), 0)]):
        bullet = BULLET.match(words, start, end) if start else None
        first = bullet.end() if bullet else start
        if first < end:
            mark = bullet[0].strip() if bullet else line.bullet
            yield Line(line.start + first, line.start + end, mark, line.indent + bool(bullet and line.bullet))


def _around_headings(words: str) -> Iterator[tuple[int, int]]:
    """The gaps before each heading in mid-line, and between a heading and the criteria on its line."""
    starts = [0]
    for gap in _RUN_IN_HEADING.finditer(words):
        before = words[starts[-1] : gap.start()]
        is_label = len(before.split()) <= _LONGEST_LABEL and not re.search(r"[a-z][.;]$|(?i:clusion)", before)
        if not is_label and not before.endswith((" the", " of", " all", " and", " or")):
            starts.append(gap.end())
            yield gap.span()
    for start in starts:
        if (label := _OWN_LINE.match(words, start)) and _heading(label[0].strip(), ""):
            yield label.start(label.lastindex or 0), label.end()


def _heading(words: str, bullet: str) -> Side | None:
    """The side that a label such as "Cohort B exclusion criteria:" opens."""
    if plain := _PLAIN_HEADING.match(words):
        return "exclusion" if plain["bars"] else "inclusion"
    lowered = words.lower()
    word = _SIDE_WORD.search(words) if "clusion" in lowered or "ineligibility" in lowered else None
    if word is None:
        return None
    side: Side = "exclusion" if word[1] else "inclusion"
    label, tail = words[: word.start()], words[word.end() :]
    qualifier = re.split(r"[:.]| - ", tail, maxsplit=1)[0]
    if _BOTH_SIDES.search(words, 0, word.end() + _LONGEST_LABEL * 2):
        return None
    if word[2] and not _MID_SENTENCE.match(tail) and _OPENS_LINE.fullmatch(label):
        return side
    if len(label.split()) > _LONGEST_LABEL or not _HEADING_TAIL.match(tail):
        return None
    if _STATEMENT.search(f"{label} {qualifier}") or _SIDE_WORD.search(qualifier):
        return None
    stands_alone = not qualifier.strip() and (word[0][0].isupper() or not label.strip())
    if not (word[2] or stands_alone or label.lower().lstrip().startswith("criteria")):
        return None
    if bullet and word[0].islower() and label.strip() and not tail.lstrip().startswith(":"):
        return None
    return side


def _has_its_criteria(words: str) -> bool:
    """ "Exclusion criteria include pregnancy" opens a side, and is a criterion too."""
    word = _SIDE_WORD.search(words)
    tail = words[word.end() :] if word else ""
    if tail.endswith(":") or (_LIST_FOLLOWS.search(f"{tail}:") and len(tail.split()) <= 2 * _LONGEST_LABEL):
        return False
    return bool(_LISTS.search(tail)) or len(tail.split()) > _LONGEST_LABEL


def _announced(line: Line, text: str) -> Side | None:
    """Where no heading does, "Patients with any of the following are excluded:" opens the exclusions."""
    words = text[line.start : line.end]
    if (
        line.bullet
        or len(words) > _LONGEST_HEADING
        or not _LIST_FOLLOWS.search(words)
        or _EXCEPTS.search(words)
    ):
        return None
    return "exclusion" if _BARS.search(words) else None

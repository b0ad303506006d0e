"""The parts of a trial that have criteria of their own: "Cohort B", "Parts 1 and 2", "dose expansion"."""

import re
from collections.abc import Iterable

from trialsift.model.text.folding import fold

OTHER_COHORTS = "Other cohorts"

_KIND = r"cohort|arm|part|group|module|stratum|strata|sub[- ]? ?(?:study|protocol)|phase|schedule|step|exp"
_ID = (
    r"(?:[a-z](?:-?\d{1,2}[a-z]?)?|\d{1,2}[a-z]?\d?|i{1,3}[ab]?|iv|one|two)(?![a-z\d])(?!\.\d| ?(?:%|week"
    r"|day|month|year|prior|line))"
)
_JOINT = r" ?[,/&] ?(?:and |or )?| and | or | ?- ?"
LABEL = (
    rf"(?:(?:{_KIND})s?[ -]?#?(?<![a-z]{{4}}s)(?:(?<=[ #-])|(?=\d)){_ID}|(?:{_KIND})s {_ID}|(?:dose[ -])?"
    r"(?:escalation|expansion)\b"
    r"|(?:safety )?(?:run|lead)-in\b|[\w+-]+ cohort\b)"
)
_NUMBERED = re.compile(rf"\b({_KIND})s?(?:[ -]#?|(?=\d))({_ID}(?:(?:{_JOINT}){_ID})*)", re.I)
_NAMED = re.compile(
    r"\b(?:dose[ -])?(escalation|expansion)\b|\b((?:run|lead)-in)\b|\b(?!(?:the|this|that|each|any|all|a"
    r"|per|by|study|same|which|and|for|in|of|\d+|two|three|both|other) )"
    r"([\w+-]+) (?:cohort|arm)s?\b(?! study)",
    re.I,
)
# Over folded text. Few lines name a cohort, and this rules out the rest far sooner than those two do.
_ANY = re.compile(rf" (?:(?:{_KIND})s?[ \d]|escalation|expansion|(?:run|lead) in )")
# These have groups, phases and steps of their own.
_OTHER_SENSE = re.compile(
    r"(?:grade|risk|blood|cooperative|oncology|working|chronic|blast|accelerated|age|prognostic|stage|who"
    r"|figo|as|be|take|prior|previous) $|dose $",
    re.I,
)
_ALL_IDS = re.compile(rf"{_ID}|-", re.I)
_OPENING = re.compile(
    r"\W*(?:(?:for|in|only|the|specific|to|additional|criteria|patients|subjects|participants|enrolled|enrolling|note)\W+)*",
    re.I,
)
_FIRSTS = ("A", "1", "1A", "A1", "1B", "Escalation")
_ROMAN = {"I": "1", "II": "2", "III": "3", "IV": "4", "ONE": "1", "TWO": "2"}
_LONGEST_LABEL = 12


def cohort_mentions(words: str) -> list[tuple[int, int, tuple[str, ...]]]:
    """Each stretch that names cohorts, with their names."""
    if not _ANY.search(f" {fold(words)} "):
        return []
    found = [
        (*match.span(), tuple(f"{match[1].capitalize()} {one}" for one in _ids(match[1], match[2])))
        for match in _NUMBERED.finditer(words)
        if not _OTHER_SENSE.search(words, max(0, match.start() - 12), match.start())
    ]
    for match in _NAMED.finditer(words):
        if not any(start < match.end() + 2 and match.start() < end + 3 for start, end, _ in found):
            name = match[1] or match[2] or f"{match[3]} cohort"
            found.append((*match.span(), (name[0].upper() + name[1:].lower() if match[3] is None else name,)))
    return sorted(found)


def opening_cohorts(words: str, is_heading: bool = False) -> tuple[str, ...]:
    """The cohorts that a whole line is for: those of its label, or of a closing "(Part 2 only)"."""
    mentions = cohort_mentions(words)
    if not mentions:
        return ()
    start, end, _ = mentions[0]
    colon = words.find(":", start)
    is_label = is_heading or len(words[: colon if colon >= 0 else None].split()) <= _LONGEST_LABEL // (
        1 if colon >= 0 else 3
    )
    opening = _OPENING.match(words)
    if is_label or (opening and opening.end() >= start):
        label_end = (
            len(words) if is_heading else colon if is_label and colon >= 0 else end + len(" and cohort ")
        )
        named = [names for first, _, names in mentions if first <= label_end]
        # In "Part 2, Cohort B" the last is the narrowest; in "Part 1 and Part 2" they are of one kind.
        kind = named[-1][0].partition(" ")[0]
        is_listed = bool(re.search(r"\b(?:and|or)\b|&", words[start:label_end]))
        return tuple(
            dict.fromkeys(one for names in named for one in names if is_listed or one.startswith(kind))
        )
    is_only = (
        len(mentions) == 1
        and ". " not in words[:start]
        and (words[start - 1] == "(" or "only" in words[start - 12 : end + 12])
    )
    return mentions[0][2] if is_only else ()


def every_cohort(named: Iterable[str]) -> list[str]:
    """With one more for the rest, if the criteria name only some."""
    cohorts = list(dict.fromkeys(named))
    has_first = any(name.rpartition(" ")[2] in _FIRSTS or name.endswith(" cohort") for name in cohorts)
    return cohorts if not cohorts or (len(cohorts) > 1 and has_first) else [*cohorts, OTHER_COHORTS]


def _ids(kind: str, written: str) -> list[str]:
    ids: list[str] = []
    is_range = False
    for one in _ALL_IDS.findall(re.sub(r"\b(?:and|or)\b", ",", written)):
        one = one.upper()
        if numeral := kind.lower() in ("phase", "part", "arm") and re.match(r"ONE|TWO|IV|I+", one):
            one = _ROMAN.get(numeral[0], numeral[0]) + one[numeral.end() :]
        if is_range and len(one) == len(ids[-1]) == 1:
            ids += map(chr, range(ord(ids[-1]) + 1, min(ord(one), ord(ids[-1]) + 9)))
        is_range = one == "-"
        if not is_range:
            ids.append(one)
    return ids

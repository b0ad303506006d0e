"""A chart's sections, such as the family history or a report's variants of unknown significance."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from trialsift.model.concepts import Span
from trialsift.model.text.folding import Text
from trialsift.model.text.outline import BULLET
from trialsift.model.text.rules import Rule, read_records, spell_out

# A heading stands alone or ends in a colon, and may follow a sentence on its line.
_LABEL = re.compile(
    r"(?:^|(?<=[.;)] )|(?<= )(?=[A-Z]{2,5}:))[^\w\n]{0,6}(?:\d[.)] )?([A-Za-z][\w /&',-]{0,70}?)"
    r"(?: ?\([^()\n]{0,40}\))?[ *=_-]{0,6}(?::|$|(?<= -)>|(?:(?<=PMH -)|(?<=Hx -)|(?<=FH -)"
    r"|(?<=Plan -)|(?<=Meds -)) )",
    re.M,
)
_RUN_ON_HEADING = re.compile(r"(?:, |(?<=[a-z\d]) (?=[A-Z]{2,5}:))([^,:]+):$")
# Too short to be taken for a heading anywhere but before a colon.
_INITIALS = {
    "p": "plan section",
    "a": "conclusion",
    "s": "heading",
    "o": "heading",
    "all": "allergy section",
    "rx": "medication section",
    "neg": "negative section",
    "negative": "negative section",
}
# Laboratories word these headings in too many ways to list.
_LISTED = r"\b(?:variants|alterations|regions|genes|findings|biomarkers)\b.*\b"
_WORDINGS = {
    "uncertain section": re.compile(
        rf"{_LISTED}(?:unknown|uncertain|unclear|benign|silent|vus|failed)\b|coverage"
        r"|\b(?:qns|cancell?ed|outstanding|awaited|not (?:evaluated|reported|reportable)|ch.associated)\b"
        r"|below .{0,20}(?:threshold|limit)"
    ),
    "negative section": re.compile(
        rf"{_LISTED}(?:no|not (?:detected|found|identified)|without|negative|wild)\b"
    ),
}
_THERAPY_TABLE = re.compile(
    r"^[^\n:.]{0,30}\b(?:alteration|finding|variant|biomarker|gene)s?\b[^\n:.]{0,60}"
    r"\b(?:therap(?:y|ies)|drugs?|agents)\b[^\n:.]{0,60}\n(?P<rows>(?:.+\n?)+)",
    re.M,
)
_EVERY_LINE = re.compile(r"[^\n]*\n?")
_ABOUT_THE_PATIENT = re.compile(r"\b(?:she|he|patient|pt|y/?o|years?[ -]old|\d\d ?[mf]|ecog)\b")
_OTHER_RESULT = re.compile(
    r"\b(?<!not )(?:positive|detected|present|pathogenic|tmb|ms[is]|microsatellite|pd-?l1|ihc)\b"
)
# Where each gene has its verdict on the line below, "not detected" is no heading.
_ANOTHER_RESULT = re.compile(r"\s+\w[^\n,]*\n\s*(?:(?:not )?detected|positive|negative)\b")
_SENTENCE_END = re.compile(r"\. (?=[A-Z\d])|$", re.M)
# These hold only a list, so that what no longer looks like its items is outside them.
_LISTS = frozenset(
    {
        "family section",
        "allergy section",
        "negative section",
        "uncertain section",
        "medication section",
        "history section",
    }
)
_VERDICTS = frozenset({"negative section", "uncertain section"})
_KINDS_OF_RESULT = frozenset({"somatic", "germline", "other", "appendix", "genes", "variants", "additional"})
_MOST_WORDS_IN_AN_ALLERGY = 5


class Section(NamedTuple):
    start: int
    # Where its heading ends.
    body: int
    end: int
    roles: frozenset[str]


def tables_of_therapies(text: Text) -> list[Span]:
    """The rows of each table that sets therapies beside a report's findings."""
    return [table.span("rows") for table in _THERAPY_TABLE.finditer(text.lowered)]


def sections_of(text: Text) -> Iterator[Section]:
    labels = [
        (label, roles)
        for label in _LABEL.finditer(text.written)
        if (roles := _roles(label, text)) is not None
    ]
    # A label that is not known, as in "Mother:", does not end a section unless it stands apart.
    headings = [(label, roles) for label, roles in labels if roles or _stands_apart(label, text.written)]
    limits = [_start(label) for label, _ in headings[1:]]
    for (label, roles), limit in zip(headings, [*limits, len(text.written)], strict=False):
        if roles:
            yield Section(_start(label), label.end(), _end(text, label.end(), limit, roles), roles)


def _start(label: re.Match[str]) -> int:
    """In "melanoma, PMH:" the melanoma is no part of the heading."""
    run_on = _RUN_ON_HEADING.search(label[0])
    is_known = run_on and run_on[1].lower() in _headings() and label[1].lower() not in _headings()
    return label.start() + (run_on.start(1) if run_on and is_known else 0)


def _roles(label: re.Match[str], text: Text) -> frozenset[str] | None:
    """Empty for a label that is no known heading, and None for words that are no label."""
    words = text.folded[label.start(1) : label.end(1)].split()
    has_colon = label[0].endswith((":", ">", "- "))
    if has_colon and (role := _INITIALS.get(" ".join(words))) and not _is_leukemia(label, text):
        return frozenset({role})
    for first in range(len(words) if has_colon or label[1].isupper() else 1):
        if roles := _headings().get(" ".join(words[first:])):
            # "BRCA2 VUS" is a result, and "SOMATIC, VUS" a heading.
            is_a_result = not roles.isdisjoint(_VERDICTS) and not _KINDS_OF_RESULT.issuperset(words[:first])
            is_a_result |= (
                bool(_ANOTHER_RESULT.match(text.lowered, label.end())) and "negative section" in roles
            )
            if has_colon or (_opens_a_line(label, text.written) and not is_a_result):
                return roles if label.end() < len(text.written) else None
    if has_colon or label[1].isupper():
        for role, wording in _WORDINGS.items():
            if wording.search(text.lowered, label.start(), label.end()):
                return frozenset({"heading", role})
    is_a_title = label[1].isupper() and len(words) > 1 and label[0] == label[1] and "," not in label[1]
    return frozenset() if has_colon or is_a_title else None


def _opens_a_line(label: re.Match[str], written: str) -> bool:
    return label.start() == 0 or written[label.start() - 1] == "\n"


def _is_leukemia(label: re.Match[str], text: Text) -> bool:
    return label[1] == "ALL" and label.start() == 0


def _stands_apart(label: re.Match[str], written: str) -> bool:
    return (
        _opens_a_line(label, written)
        and not BULLET.match(label[0])
        and written[label.end() : label.end() + 1] == "\n"
        and not re.search(r"\d", label[1])
    )


def _end(text: Text, start: int, limit: int, roles: frozenset[str]) -> int:
    """What stands on the heading's own line ends there; otherwise the lines below belong."""
    is_list = not roles.isdisjoint(_LISTS)
    end = start
    for line in _EVERY_LINE.finditer(text.lowered, start, limit):
        if line.start() == start and line[0].strip():
            if roles & {"history section", "medication section"}:
                return line.end()
            if is_list:
                stop = _SENTENCE_END.search(text.written, start, limit)
                return stop.start() if stop else limit
        elif not line[0].strip():
            if text.written[start:end].strip():
                break
        elif is_list and _leaves_the_list(line[0], roles):
            break
        end = line.end()
    return end


def _leaves_the_list(line: str, roles: frozenset[str]) -> bool:
    if "allergy section" in roles and len(line.split()) > _MOST_WORDS_IN_AN_ALLERGY:
        return True
    if not roles.isdisjoint(_VERDICTS):
        return bool(_OTHER_RESULT.search(line))
    return "history section" not in roles and bool(_ABOUT_THE_PATIENT.search(line))


@cache
def _headings() -> dict[str, frozenset[str]]:
    rules = read_records("headings", Rule)
    return {phrase: rule.gives for rule in rules for pattern in rule.phrases for phrase in spell_out(pattern)}

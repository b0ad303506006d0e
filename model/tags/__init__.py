"""The tags that say where, and how, a trial names a concept.

i:gene:EGFR      the inclusion criteria name EGFR
i<gene:EGFR      they name something narrower, such as EGFR L858R
x:D001859        the trial rules this out, wherever its criteria say so
*:gene:EGFR      for the engine alone: some section that speaks for a marker names it
is:advanced      a fact about the whole trial
"""

import re
from collections.abc import Iterable

TITLE = "t"
CONDITION = "c"
KEYWORD = "k"
INTERVENTION = "v"
SUMMARY = "s"
BODY = "b"
INCLUSION = "i"
EXCLUSION = "x"
# Named in the criteria only to be permitted, or as an exception to an exclusion.
ALLOWED = "a"
# A trait of a patient that closes every cohort; see `eligibility/projection.py`.
CLOSED = "n"
# A drug that the patient must have had.
PRIOR = "p"
# A marker that the headline or the criteria state, rather than only name as in "known HER2 status".
REQUIRED = "r"
# A disease that the trial takes in whole: it names none of its subtypes as a condition.
SCOPE = "o"

# Where a trial says what it is about.
HEADLINE = TITLE + CONDITION
# Where it says whom it is for, and what it tests.
SELECTING = HEADLINE + INCLUSION
STUDIED = TITLE + INTERVENTION
# Every section that speaks for a concept.
ANYWHERE = HEADLINE + KEYWORD + INTERVENTION + INCLUSION + PRIOR + SUMMARY + BODY
# Markers are looked for anywhere so often that the engine holds one tag for all those sections.
_MERGED = "*"
_MERGED_KINDS = ("gene:", "variant:", "marker:")
_TO_MERGE = re.compile(f" [{ANYWHERE}]([:<](?:{'|'.join(_MERGED_KINDS)})[^ ]+)")

ADVANCED = "is:advanced"
EARLY = "is:early"
UNTREATED = "is:untreated"
PRETREATED = "is:pretreated"
CANCER = "is:cancer"
# The criteria or the headline select patients by some gene or marker.
MARKER_LED = "is:marker-led"
# The text speaks of mutations, sequencing or profiling, whether or not it names a gene.
GENOMIC = "is:genomic"
# A title does.
PROFILING = "is:profiling"
DRUG_STUDY = "is:drug-study"
TARGETED_STUDY = "is:targeted-study"
OBSERVATIONAL = "is:observational"
# The tagger knows none of the diseases in the headline.
UNREAD = "is:unread"


def named(sections: str, terms: Iterable[str]) -> list[str]:
    return [f"{section}:{term}" for term in terms for section in sections]


def narrower(sections: str, terms: Iterable[str]) -> list[str]:
    return [f"{section}<{term}" for term in terms for section in sections]


def within(sections: str, term: str) -> list[str]:
    """The term itself, or anything narrower."""
    return named(sections, [term]) + narrower(sections, [term])


def terms_at(sections: str, joined_tags: str) -> list[str]:
    """Each term that a trial names in these sections."""
    return list(dict.fromkeys(re.findall(f" [{sections}]:([^ ]+)", f" {joined_tags}")))


def merged_tags(joined_tags: str) -> list[str]:
    """What the engine holds beside a trial's own tags."""
    return [_MERGED + rest for rest in dict.fromkeys(_TO_MERGE.findall(f" {joined_tags}"))]


def fewest(choices: frozenset[str]) -> list[str]:
    """For the engine, the shortest list of tags of which a trial has one whenever it has one of these."""
    kept = set(choices)
    for tag in choices:
        if tag[0] == BODY and tag.startswith(_MERGED_KINDS, 2):
            rest = tag[1:]
            spelt_out = {section + rest for section in ANYWHERE}
            if spelt_out <= choices:
                kept -= spelt_out
                kept.add(_MERGED + rest)
    return sorted(kept)

"""What a name's place and the words that touch it say: "cisplatin-ineligible", "non-melanoma"."""

import re

from trialsift.model.concepts import MARKER_KINDS, Mention
from trialsift.model.text.reach import Sentence

# What the words right after a name add to its context; a group's name lists the kinds.
_SUFFIXES = {
    "drug": re.compile(
        r" +(?:(?P<prior_negation>naive|free)(?! to| for| interval)"
        r"|(?P<prior>pretreated|failure|exposed|experienced)"
        r"|(?P<prior_passing>refractory|resistan\w+|intoleran\w+|unresponsive|sensitive|related|induced)"
        r"|(?P<hypothetical>ineligible|unfit))\b"
    ),
    "disease": re.compile(
        r" (?:(?P<negation>(?:sero)?negative(?! for))"
        r"|(?P<severe>requiring|(?:that|which) (?:is|are|has|have|requires?)|untreated|larger"
        r"|(?:patients|participants|subjects) (?:only|with|who)"
        r"|with(?! or)|to|(?:must|should|may) be (?:treated|stable|asymptomatic|controlled)))\b"
    ),
}
# One result serves a panel of tests: "HIV and hepatitis B negative".
_INFECTION = r"(?:hiv|h[bcp]v|hep(?:atitis)?|syphilis|tb|tuberculosis|cmv|ebv|htlv|covid|influenza|flu|rsv)"
_CLEAR_PANEL = re.compile(
    rf"{_INFECTION}(?: +(?:{_INFECTION}|and|or|[abc12]|19|tests?|testing|serolog\w+|are|were|all|both))"
    r"{1,14} +(?:sero)?neg(?:ative)?\b(?! for)"
)
# Only some of a gene's mutations are meant.
_SOME = ("uncommon ", "rare ", "atypical ")
_NON = ("non ", "nonacute ")
_SAME_THERAPY = re.compile(r" (?:based |containing )?")
_WIDE_THERAPY = ("chemo", "immunotherap")
# So near the start of a criterion a drug is its subject; further on, it is only embedded in it.
_OPENING = 30


def _describes_the_rest(sentence: Sentence, mention: Mention, suffix: str) -> bool:
    """In "tumors other than melanoma with a BRAF mutation", the last words are about the other tumors."""
    return (
        "exception" in mention.context
        and suffix == " with"
        and sentence.depth(sentence.start, mention.start) <= 0
    )


def read_neighbours(sentence: Sentence) -> None:
    folded, drug_end = sentence.folded, None
    for mention in sentence.mentions:
        if mention.kind in MARKER_KINDS:
            if "conditional" in mention.context:
                mention.context |= {"bare"}
            if mention.id.endswith(":mutation") and folded.endswith(_SOME, 0, mention.start):
                mention.context |= {"qualified"}
            continue
        pattern = _SUFFIXES.get(mention.kind)
        suffix = pattern and pattern.match(folded, mention.end)
        if suffix and suffix.lastgroup and not _describes_the_rest(sentence, mention, suffix[0]):
            mention.context = mention.context.union(suffix.lastgroup.split("_"))
        if mention.kind == "disease":
            if folded.endswith(_NON, 0, mention.start):
                mention.context |= {"barring"}
            elif _CLEAR_PANEL.match(folded, mention.start, sentence.end):
                mention.context |= {"negation"}
        elif mention.kind == "drug":
            if mention.start - sentence.start > _OPENING:
                mention.context |= {"embedded"}
            # "Mitoxantrone chemotherapy" speaks of mitoxantrone, not of all chemotherapy.
            is_wide = drug_end and folded.startswith(_WIDE_THERAPY, mention.start)
            if is_wide and _SAME_THERAPY.fullmatch(folded, drug_end or 0, mention.start):
                mention.context |= {"passing"}
            drug_end = mention.end

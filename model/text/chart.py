"""What only a chart says of a name: a result after a colon, a risk, a drug that is looked for."""

import re

from trialsift.model.concepts import Mention
from trialsift.model.text.course import mark_resolved
from trialsift.model.text.cues import kinds_in
from trialsift.model.text.reach import Sentence

_NONE_FOUND = re.compile(
    r"(?: \(\w+\)|\))?(?: \w+){0,2}? ?[:|=\u2013-] ?(?:negative|neg|none|no|absent|denied|non-? ?reactive"
    r"|(?:not|none) (?:identified|seen|detected|present|found))(?= ?(?:$|[.,;(\r\n]))",
    re.I,
)
_ONLY_FEARED = re.compile(
    r" (?:screen\w*|surveillance|risk(?! (?:group|categor|scor|strat))|vaccin\w+|prophylaxis|prevention)\b"
)
_LOOKED_FOR = re.compile(r" (?:trials?|stud(?:y|ies))\b")
_NEXT_STEP = re.compile(r", (?:neo)?adjuvant $", re.I)
# "No recurrence on anastrozole" denies the recurrence.
_WELL_ON = re.compile(
    r"\b(?:no|without|free of) (?:\w+ ){1,5}(?:on|after|since|following|despite) (?:\w+ )?$"
)
_WELL_ON_REACH = 80
_SIDE_EFFECTS = re.compile(r"\b(?:side effects?|adverse (?:effects|events)|toxicit(?:y|ies)|risks)\b")
_MEN, _WOMEN = "husband|father|dad|son|brother|uncle", "wife|mother|mom|daughter|sister|aunt"
# In "her husband has colon cancer and he ...", "he" cannot be the patient.
_RELATIVE_GOES_ON = re.compile(rf"\bher (?:{_MEN})\b.{{0,200}}? he |\bhis (?:{_WOMEN})\b.{{0,200}}? she ")
_BACK_TO_PATIENT = re.compile(r"\bpatient\b|$")


def read_chart(sentences: list[Sentence]) -> None:
    for sentence in sentences:
        for mention in sentence.mentions:
            mention.context |= _said_beside(sentence, mention)
            near = max(sentence.start, mention.start - _WELL_ON_REACH)
            if mention.kind == "drug" and _WELL_ON.search(sentence.folded, near, mention.start):
                mention.context = mention.context - {"negation"} | {"prior"}
        _mark_discussed(sentence)
        _mark_relatives(sentence)
    mark_resolved(sentences)
    diseases = [
        m for sentence in sentences if sentence.typed for m in sentence.mentions if m.kind == "disease"
    ]
    # Typed alone, "lung cancer screening" is what is sought.
    if all("hypothetical" in disease.context for disease in diseases):
        for disease in diseases:
            disease.context -= {"hypothetical"}


def _said_beside(sentence: Sentence, mention: Mention) -> set[str]:
    text, folded = sentence.text, sentence.folded
    if mention.kind == "disease":
        if _NONE_FOUND.match(text, mention.end):
            return {"ruled_out"}
        if _ONLY_FEARED.match(folded, mention.end):
            return {"hypothetical"}
    elif mention.kind == "drug" and sentence.typed and "," in text[sentence.start : mention.start]:
        # After "s/p ...," a query may end on what it seeks.
        is_last = not folded[mention.end :].strip()
        if _LOOKED_FOR.match(folded, mention.end) or (is_last and _NEXT_STEP.search(text, 0, mention.start)):
            return {"wish"}
    return set()


def _mark_discussed(sentence: Sentence) -> None:
    """Side effects that were reviewed with the patient are not the patient's findings."""
    effects = _SIDE_EFFECTS.search(sentence.folded, sentence.start, sentence.end)
    if effects and "counselling" in kinds_in(sentence.cues):
        for mention in sentence.mentions:
            if mention.kind == "disease" and mention.start >= effects.start():
                mention.context |= {"hypothetical"}


def _mark_relatives(sentence: Sentence) -> None:
    if goes_on := _RELATIVE_GOES_ON.search(sentence.folded, sentence.start, sentence.end):
        back = _BACK_TO_PATIENT.search(sentence.folded, goes_on.end(), sentence.end)
        for mention in sentence.mentions:
            if back and goes_on.end() <= mention.start < back.start():
                mention.context |= {"family"}

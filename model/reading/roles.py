"""What each concept is to the patient, and which disease is the diagnosis."""

import re
from collections import defaultdict

from trialsift.model.concepts import MARKER_KINDS, NEOPLASMS, Mention
from trialsift.model.query import Role
from trialsift.model.vocabulary import Vocabulary

_CURRENTLY_ON = re.compile(r"(?<!trial )(?<!trials )(?<!study )(?<!studies )\bon $", re.I)
_SYMPTOM_TREE = "C23"
# Where a cancer has spread, not which cancer it is.
_METASTASIS = re.compile(r"metasta[st][ei]s|\bmets\b", re.I)
_OPENING = 150


def role_of(mention: Mention, text: str, is_note: bool) -> Role:
    context = mention.context
    if context & {"family", "in_relative", "barring", "allergy", "pending"} or (
        "aim" in context and mention.polarity == "negative"
    ):
        return "ignored"
    if mention.kind in MARKER_KINDS:
        return "background" if is_note and "bare" in context else "sought"
    if mention.kind == "drug":
        if "wish" in context:
            return "sought"
        is_taken = (
            is_note
            or "prior" in context
            or _CURRENTLY_ON.search(text, max(0, mention.start - 3), mention.start)
        )
        return "prior" if is_taken or mention.polarity == "negative" else "sought"
    if mention.polarity == "negative":
        return "ignored"
    return "background" if is_note or context & {"history", "prior"} else "sought"


def main_diagnosis(diseases: list[Mention], text: str, vocabulary: Vocabulary, is_note: bool) -> str | None:
    """The disease with the most said for it; then its most exact subtype, if the text names one."""
    scores: dict[str, float] = defaultdict(float)
    for mention in diseases:
        score = _salience(mention, text, vocabulary, is_note)
        scores[mention.id] = max(score, scores[mention.id] + score / 3)
    if not scores:
        return None
    leader = max(scores, key=scores.__getitem__)
    subtypes = (disease for disease in scores if vocabulary.is_a(disease, leader))
    return max(subtypes, key=lambda disease: (len(vocabulary.ancestors(disease)), scores[disease]))


def _salience(mention: Mention, text: str, vocabulary: Vocabulary, is_note: bool) -> float:
    concept = vocabulary[mention.id]
    is_cancer = vocabulary.is_a(mention.id, NEOPLASMS)
    score = 1 + 1 / (1 + mention.start / _OPENING)
    if is_note and "diagnosis" in mention.context:
        score += 0.75
    if is_cancer:
        score *= 2
    if "history" in mention.context:
        score *= 0.5
    if (
        mention.id == NEOPLASMS
        or _METASTASIS.search(text, mention.start, mention.end)
        or _METASTASIS.search(concept.name)
    ):
        score *= 0.3
    elif not is_cancer and any(tree.startswith(_SYMPTOM_TREE) for tree in concept.mesh_trees):
        score *= 0.5
    return score

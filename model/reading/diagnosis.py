"""Which of the diseases in a text is the one that trials are sought for."""

import re
from collections import defaultdict

from trialsift.model.concepts import NEOPLASMS, Concept, Mention
from trialsift.model.vocabulary import Vocabulary

_PATHOLOGY_TREE = "C23"
# Signs and symptoms, leukocytosis and hematuria.
_SIGN_TREES = ("C23.888", "C23.550.526", "C23.550.414.442")
_BENIGN = re.compile(
    r"adenoma|angioma|lipoma|fibroma|myoma|fibroid|papilloma|hamartoma|meningioma|schwannoma|neuroma"
    r"|\b(?:cysts?|polyps?|nev(?:us|i)|benign|in situ|intraepithelial|basal cell)\b",
    re.I,
)
# Where a cancer has spread, not which cancer it is.
METASTASIS = re.compile(r"metasta[st][ei]s|\bmets\b", re.I)
_ACTIVE = re.compile(
    r"\b(?:metastatic|advanced|recurrent|relapsed|refractory|stage (?:iv|4))\b[^.;\n]*$", re.I
)
_BECAME = re.compile(
    r"\b(?:transform\w+|evolv\w+|evolution|progress\w+|conver\w+) (?:in)?to (?:an? )?$", re.I
)
_NEARBY = 30
# The first characters of a note, which say whom it is about.
_OPENING = 150
# A subtype leads in place of its parent unless far less is said for it.
_SUBTYPE_SHARE = 0.3


def saliences(diseases: list[Mention], text: str, vocabulary: Vocabulary) -> dict[str, float]:
    """How much speaks for each disease: where and how it is named, how often, and what kind it is."""
    by_disease: dict[str, list[float]] = defaultdict(list)
    for mention in diseases:
        by_disease[mention.id].append(_of_mention(mention, text))
    over = {mention.id for mention in diseases if "resolved" in mention.context}
    return {
        disease: _of_kind(vocabulary[disease], vocabulary)
        * (0.2 if disease in over else 1.0)
        * sum(score / 3**rank for rank, score in enumerate(sorted(scores, reverse=True)))
        for disease, scores in by_disease.items()
    }


def main_diagnosis(scores: dict[str, float], vocabulary: Vocabulary) -> str | None:
    """The disease with the most said for it; then its subtype, if the text names one."""
    leader = max(scores, key=scores.__getitem__, default=None)
    while leader and (subtypes := [one for one in scores if leader in vocabulary.ancestors(one)]):
        subtype = max(subtypes, key=scores.__getitem__)
        if scores[subtype] < _SUBTYPE_SHARE * scores[leader]:
            break
        leader = subtype
    return leader


def _of_mention(mention: Mention, text: str) -> float:
    before = max(0, mention.start - _NEARBY), mention.start
    score = 1 + 1 / (1 + mention.start / _OPENING)
    if "diagnosis" in mention.context:
        score += 0.75
    if _BECAME.search(text, *before):
        score *= 3
    elif METASTASIS.search(text, mention.start, mention.end):
        score *= 0.3
    elif "history" in mention.context and not _ACTIVE.search(text, before[0], mention.end):
        # "A man with a history of lung cancer" is how an oncologist opens a note on that cancer.
        score *= 0.7 if mention.start < _OPENING else 0.4
    return score


def _of_kind(concept: Concept, vocabulary: Vocabulary) -> float:
    if concept.id == NEOPLASMS or METASTASIS.search(concept.name):
        return 0.5
    if vocabulary.is_a(concept.id, NEOPLASMS):
        return 1.0 if _BENIGN.search(concept.name) else 2.0
    return 0.25 if is_symptom(concept, vocabulary) else 1.0


def is_symptom(concept: Concept, vocabulary: Vocabulary) -> bool:
    trees = concept.mesh_trees
    if not trees:
        return any(is_symptom(vocabulary[parent], vocabulary) for parent in concept.parents)
    return any(tree.startswith(_SIGN_TREES) for tree in trees) or all(
        tree.startswith(_PATHOLOGY_TREE) for tree in trees
    )

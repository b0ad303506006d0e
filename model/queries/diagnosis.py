"""Which of the diseases in a text is the one that trials are sought for."""

import re
from collections import defaultdict

from trialsift.model.concepts import MARKER_KINDS, NEOPLASMS, SITELESS_CANCERS, Concept, Mention
from trialsift.model.queries.subtypes import is_a_histology
from trialsift.model.text.folding import name_key
from trialsift.model.vocabulary.sorts import METASTASIS, sorts_of
from trialsift.model.vocabulary.table import Vocabulary

_ACTIVE = re.compile(
    r"\b(?:metastatic|advanced|recurrent|relapsed|refractory|stage (?:iv|4))\b[^.;\n]*$", re.I
)
_BECAME = re.compile(r"\b(?:transform|evolv|evolution|progress|conver|richter)\S* (?:in)?to (?:an? )?$", re.I)
_NOW = re.compile(r"\bnow (?:with )?$", re.I)
_NEARBY = 30
# The first characters of a note, which say whom it is about.
_OPENING = 150
_MOST_MENTIONS = 4
# A subtype leads in place of its parent unless far less is said for it.
_SUBTYPE_SHARE = 0.3
# What is said for heart failure also speaks for the kind of it that the text names.
_PARENTS_SHARE = 0.5


def saliences(
    mentions: list[Mention], text: str, has_spread: bool, vocabulary: Vocabulary
) -> dict[str, float]:
    """How much speaks for each disease: where and how it is named, how often, and what kind it is."""
    by_disease: dict[str, list[float]] = defaultdict(list)
    for mention in mentions:
        if mention.kind == "disease":
            score = _of_mention(mention, text, is_first=not by_disease)
            is_news = _NOW.search(text, max(0, mention.start - _NEARBY), mention.start)
            is_a_cancer = "malignant" in sorts_of(mention.id, vocabulary)
            by_disease[mention.id].append(score * 2 if is_news and is_a_cancer else score)
    cancers = {disease for disease in by_disease if "malignant" in sorts_of(disease, vocabulary)}
    # The adenocarcinoma of a biopsy is the colon cancer that the note also names.
    sure = {mention.id for mention in mentions if "doubtful" not in mention.context}
    cancers = cancers & sure or cancers
    cancers = {one for one in cancers if not is_a_histology(one, vocabulary)} or cancers
    # Whoever lists markers or metastases is writing about the cancer, even one that is in remission.
    is_oncology = has_spread or any(_is_result(mention, vocabulary) for mention in mentions)
    return {
        disease: (
            (8.0 if is_oncology else 2.0) if disease in cancers else _of_kind(vocabulary[disease], vocabulary)
        )
        * sum(score / 3**rank for rank, score in enumerate(sorted(scores, reverse=True)[:_MOST_MENTIONS]))
        for disease, scores in by_disease.items()
    }


def main_diagnosis(scores: dict[str, float], vocabulary: Vocabulary) -> str | None:
    """The disease with the most said for it; then its subtype, if the text names one."""

    def support(disease: str) -> float:
        broader = (one for one in scores if _is_subtype(disease, one, vocabulary))
        return scores[disease] + _PARENTS_SHARE * max(map(scores.__getitem__, broader), default=0)

    leader = max(scores, key=support, default=None)
    while leader and (subtypes := [one for one in scores if _is_subtype(one, leader, vocabulary)]):
        subtype = max(subtypes, key=scores.__getitem__)
        if scores[subtype] < _SUBTYPE_SHARE * scores[leader]:
            break
        leader = subtype
    return leader


def _of_mention(mention: Mention, text: str, is_first: bool) -> float:
    before = max(0, mention.start - _NEARBY), mention.start
    score = 1 + 1 / (1 + mention.start / _OPENING)
    if "conclusion" in mention.context:
        score += 2
    elif "diagnosis" in mention.context:
        score += 0.75
    if "doubtful" in mention.context:
        return score * 0.5
    if _BECAME.search(text, *before):
        return score * 3
    if METASTASIS.search(text, mention.start, mention.end):
        return score * 0.3
    # "A man with a history of lung cancer" is how an oncologist opens a note on that cancer.
    if "past" in mention.context:
        return score * (0.55 if is_first else 0.2)
    if "history" in mention.context and not _ACTIVE.search(text, before[0], mention.end):
        return score * (0.7 if mention.start < _OPENING else 0.4)
    return score


def _of_kind(concept: Concept, vocabulary: Vocabulary) -> float:
    if concept.id in SITELESS_CANCERS or METASTASIS.search(concept.name):
        return 0.5
    return 0.25 if "symptom" in sorts_of(concept.id, vocabulary) else 1.0


def _is_result(mention: Mention, vocabulary: Vocabulary) -> bool:
    is_known = mention.kind != "gene" or mention.id in vocabulary.prominent
    return mention.kind in MARKER_KINDS and is_known and "bare" not in mention.context


def _is_subtype(disease: str, parent: str, vocabulary: Vocabulary) -> bool:
    """Outside oncology a complication, such as a diabetic foot, stands under its disease as well."""
    if parent not in vocabulary.ancestors(disease):
        return False
    words = [set(name_key(vocabulary[one].name).split()) for one in (disease, parent)]
    is_a_field = not words[1].isdisjoint(("disorders", "diseases"))
    return is_a_field or vocabulary.is_a(parent, NEOPLASMS) or not words[0].isdisjoint(words[1])

"""The broad sorts of concept that reading and judging tell apart."""

import re
from functools import lru_cache

from trialsift.model.concepts import CANCER_DRUGS, NEOPLASMS, SITELESS_CANCERS, Concept
from trialsift.model.vocabulary.table import Vocabulary

RADIOTHERAPY, TRANSPLANT, SURGERY = "D011878", "D018380", "D013514"
# With any transplant, dialysis and chemoembolization.
_PROCEDURES = frozenset({RADIOTHERAPY, TRANSPLANT, SURGERY, "D014180", "D006435", "D016461"})
_PATHOLOGY_TREE = "C23"
# Signs and symptoms, leukocytosis and hematuria.
_SIGN_TREES = ("C23.888", "C23.550.526", "C23.550.414.442")
_BENIGN = re.compile(
    r"adenoma|angioma|lipoma|fibroma|myoma|fibroid|papilloma|hamartoma|meningioma|schwannoma|neuroma"
    r"|\b(?:cysts?|polyps?|nodules?|nev(?:us|i)|benign|in situ|intraepithelial|basal cell)\b",
    re.I,
)
# Where a cancer has spread, not which cancer it is.
METASTASIS = re.compile(r"metasta[st][ei]s|\bmets\b|carcinomatosis", re.I)


@lru_cache(maxsize=50_000)
def sorts_of(concept_id: str, vocabulary: Vocabulary) -> frozenset[str]:
    concept = vocabulary[concept_id]
    lineage = {concept_id, *vocabulary.ancestors(concept_id)}
    is_disease = concept.kind == "disease"
    is_spread = is_disease and bool(METASTASIS.search(concept.name))
    is_cancer = NEOPLASMS in lineage and not is_spread
    holds = {
        "spread": is_spread,
        "cancer": is_cancer,
        "siteless": concept_id in SITELESS_CANCERS,
        "malignant": is_cancer and concept_id != NEOPLASMS and not _BENIGN.search(concept.name),
        "symptom": is_disease and _is_symptom(concept, vocabulary),
        "cancer drug": CANCER_DRUGS in lineage or any(one.startswith("class:") for one in lineage),
        "procedure": not lineage.isdisjoint(_PROCEDURES),
    }
    return frozenset(sort for sort, is_true in holds.items() if is_true)


def _is_symptom(concept: Concept, vocabulary: Vocabulary) -> bool:
    trees = concept.mesh_trees
    if not trees:
        return any(_is_symptom(vocabulary[parent], vocabulary) for parent in concept.parents)
    return any(tree.startswith(_SIGN_TREES) for tree in trees) or all(
        tree.startswith(_PATHOLOGY_TREE) for tree in trees
    )


def is_one_of(concept_id: str, names: tuple[str, ...], vocabulary: Vocabulary) -> bool:
    known = filter(None, map(vocabulary.lookup, names))
    return any(vocabulary.is_a(concept_id, name.readings[0]) for name in known)

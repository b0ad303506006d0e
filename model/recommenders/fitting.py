"""From a load's term counts to its recommender."""

import numpy as np
from scipy.sparse import eye_array

from trialsift.model.concepts import is_mesh_descriptor
from trialsift.model.recommenders.counts import TermCounts
from trialsift.model.recommenders.matrices import records_with
from trialsift.model.recommenders.predictor import Predictor
from trialsift.model.recommenders.recommender import Recommender
from trialsift.model.recommenders.utility import mesh_matrix, subject_matrix, utility_matrix
from trialsift.model.vocabulary import Vocabulary

MIN_TRIALS = 20
TERMS_PER_CONCEPT = 20


def fit(name: str, predictor: Predictor, counts: TermCounts, vocabulary: Vocabulary) -> Recommender:
    subjects = subject_matrix(counts)
    kept = np.flatnonzero(records_with(subjects) >= MIN_TRIALS)
    if not len(kept):
        return Recommender(name, {})
    ids = np.array(list(counts.columns))[kept].tolist()
    predictor.fit(utility_matrix(mesh_matrix(counts).maximum(subjects)[:, kept]))
    scores = predictor.predict(eye_array(len(kept), dtype=np.float32, format="csr"))
    scores *= [is_mesh_descriptor(term) and vocabulary[term].kind != "term" for term in ids]
    rows = {}
    for concept_id, row in zip(ids, scores, strict=True):
        best = np.argsort(-row)[:TERMS_PER_CONCEPT]
        rows[concept_id] = {ids[at]: round(float(row[at] / row[best[0]]), 3) for at in best if row[at] > 0}
    return Recommender(name, rows)

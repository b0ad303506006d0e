"""From a load's term counts to its recommender: a model is fitted, and asked once about each concept."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import diags_array

from trialsift.model.recommenders.associations import associations
from trialsift.model.recommenders.counts import TermCounts
from trialsift.model.recommenders.matrices import Dense, Sparse, records_with
from trialsift.model.recommenders.predictor import Predictor
from trialsift.model.recommenders.utility import MIN_TRIALS, mesh_matrix, subject_matrix, utility_matrix
from trialsift.model.vocabulary.table import Vocabulary

_TERMS_PER_CONCEPT = 25
_CONCEPTS_PER_BATCH = 1000
# What is left of a term's strength when the model gives it no score.
_UNBACKED = 0.3


def fit_table(
    predictor: Predictor, counts: TermCounts, vocabulary: Vocabulary
) -> dict[str, dict[str, float]]:
    """For each concept, the terms to recommend and their weights."""
    # Queries name genes, variants and new drugs too, which are not MeSH descriptors; they join as subjects.
    mentions = mesh_matrix(counts).maximum(subject_matrix(counts))
    frequent = records_with(mentions) >= MIN_TRIALS
    ids = sorted(concept_id for concept_id, column in counts.columns.items() if frequent[column])
    kept = [counts.columns[concept_id] for concept_id in ids]
    allowed = associations(counts, ids, vocabulary) if ids else {}
    if not allowed:
        return {}
    utility = utility_matrix(_in_order_of_content(mentions[:, kept]))
    predictions = _predict_for_each(predictor.fit(utility), utility, list(allowed))
    return {
        ids[column]: _weighed([ids[term] for term in terms], list(terms.values()), scores[list(terms)])
        for (column, terms), scores in zip(allowed.items(), predictions, strict=True)
    }


def _in_order_of_content(matrix: Sparse) -> Sparse:
    """Models break ties by position, and the order in which trials were read must not change a ranking."""
    matrix.sort_indices()
    fingerprints = np.asarray(matrix @ np.random.default_rng(0).random(matrix.shape[1]))
    return matrix[np.argsort(fingerprints)]


def _predict_for_each(predictor: Predictor, utility: Sparse, columns: list[int]) -> Iterator[Dense]:
    """The predictions for records that each show one term, at its mean utility."""
    alone = diags_array((utility.sum(axis=0) / records_with(utility).clip(1)).astype(np.float32)).tocsr()
    starts = range(0, len(columns), _CONCEPTS_PER_BATCH)
    return chain.from_iterable(
        predictor.predict(alone[columns[at : at + _CONCEPTS_PER_BATCH]]) for at in starts
    )


def _weighed(terms: Sequence[str], strengths: Sequence[float], scores: Dense) -> dict[str, float]:
    backing = scores.clip(0) / max(scores.max(), 1e-9)
    weights = np.sqrt(np.array(strengths) * (_UNBACKED + (1 - _UNBACKED) * backing))
    return {
        terms[at]: round(float(weights[at]), 3)
        for at in np.argsort(-weights, kind="stable")[:_TERMS_PER_CONCEPT]
    }

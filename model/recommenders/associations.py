"""Which terms may be recommended for a concept at all, judged by what its trials are about.

A good guesser of a record's terms also guesses "Safety" and "Pregnancy", rightly and uselessly.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from trialsift.model.concepts import Concept, is_mesh_descriptor, split_term
from trialsift.model.recommenders.counts import TermCounts
from trialsift.model.recommenders.matrices import Sparse, presence, records_with, rows_of
from trialsift.model.recommenders.utility import subject_matrix
from trialsift.model.tags.signs import BASKETS
from trialsift.model.vocabulary.table import Vocabulary

# A concept must be a subject of this many trials, and a term must be one of this many among them.
_MIN_ABOUT = 12
_MIN_TOGETHER = 5
# The term's share of the concept's trials. Basket trials list diseases by the dozen, so those need more.
_MIN_SHARE = 0.015
_MIN_DISEASE_SHARE = 0.08
# How many times likelier the term must be in the concept's trials than in the others.
_MIN_ODDS = 6.0
# A term whose narrower terms are named this many times as often as itself is too broad to help.
_MOST_NARROWER = 3.0
# A targeted drug belongs to its marker when this share of its trials is about the marker too.
_MIN_MARKER_SHARE = 0.15
# Beside diseases and drugs, MeSH's therapies and operations qualify, less hospital care and ways of dosing.
_PROCEDURES = ("E02.", "E04.")
_NOT_PROCEDURES = ("E02.760", "E02.319.267", "E02.319.283", "E02.319.300", "E02.319.310")


def associations(
    counts: TermCounts, ids: Sequence[str], vocabulary: Vocabulary
) -> dict[int, dict[int, float]]:
    """From a position in `ids` to those that may be recommended for it, each with a strength from 0 to 1."""
    concepts = [vocabulary[concept_id] for concept_id in ids]
    subjects = subject_matrix(counts)[:, [counts.columns[concept_id] for concept_id in ids]]
    about = _about(ids, counts, vocabulary)
    named, taken_in = records_with(subjects), records_with(about)
    telling = np.array([_is_telling(concept) for concept in concepts]) & (taken_in <= _MOST_NARROWER * named)
    least_share = np.where(
        [concept.kind == "disease" for concept in concepts], _MIN_DISEASE_SHARE, _MIN_SHARE
    )
    askable = np.array([concept.kind != "term" and concept.id not in BASKETS for concept in concepts])
    columns = np.flatnonzero((askable | telling) & (taken_in >= _MIN_ABOUT))
    targeted = _marker_bound(counts, vocabulary)

    found = {}
    for column, (terms, shared) in zip(columns, rows_of(about[:, columns].T.tocsr() @ subjects), strict=True):
        sure = shared - np.sqrt(shared)  # one standard error less, so that a few trials prove little
        share = sure / taken_in[column]
        elsewhere = (named[terms] - shared + 1) / (subjects.shape[0] - taken_in[column] + 1)
        kept = telling[terms] & (shared >= _MIN_TOGETHER)
        kept &= share >= np.maximum(least_share[terms], _MIN_ODDS * elsewhere)
        strengths = np.sqrt(share[kept] * sure[kept] / named[terms[kept]])
        found[int(column)] = {
            term: strength
            for term, strength in sorted(zip(terms[kept].tolist(), strengths.tolist(), strict=True))
            if _suits(concepts[term], concepts[column], targeted, vocabulary)
        }
    return {column: terms for column, terms in found.items() if terms}


def _is_telling(concept: Concept) -> bool:
    if concept.kind != "term":
        return is_mesh_descriptor(concept.id) and concept.id not in BASKETS
    trees = concept.mesh_trees
    return any(tree.startswith(_PROCEDURES) for tree in trees) and not any(
        tree.startswith(_NOT_PROCEDURES) for tree in trees
    )


def _suits(term: Concept, concept: Concept, targeted: set[str], vocabulary: Vocabulary) -> bool:
    # Expansion knows a concept's relatives already, and another disease is not the patient's.
    if vocabulary.is_a(term.id, concept.id) or vocabulary.is_a(concept.id, term.id):
        return False
    if term.kind == concept.kind == "disease":
        return False
    # Only the patient's marker, with its variant and its polarity, can call for a drug that is bound to it.
    return term.id not in targeted or concept.id in targeted


def _marker_bound(counts: TermCounts, vocabulary: Vocabulary) -> set[str]:
    """The targeted drugs whose trials often select by a marker, as trastuzumab's do, and their classes."""
    markers: dict[str, set[str]] = defaultdict(set)
    bound = set()
    for term, drugs in vocabulary.table.treatments.items():
        marker, polarity = split_term(term)
        for drug in drugs:
            markers[drug] |= {marker, *vocabulary.ancestors(marker)}
        if polarity != "positive":  # a trial's subjects leave out the markers that must be absent
            bound.update(drugs)
    ids = sorted(set(markers).union(*markers.values()))
    by_concept = rows_of(_about(ids, counts, vocabulary).T.tocsr())
    trials = {concept_id: found for concept_id, (found, _) in zip(ids, by_concept, strict=True)}
    for drug, its_markers in markers.items():
        selecting = np.isin(trials[drug], np.concatenate([trials[marker] for marker in its_markers]))
        if selecting.sum() >= _MIN_MARKER_SHARE * len(selecting):
            bound.add(drug)
    return bound.union(*map(vocabulary.ancestors, bound))


def _about(ids: Sequence[str], counts: TermCounts, vocabulary: Vocabulary) -> Sparse:
    """Which trials have each of `ids`, or anything narrower, as a subject."""
    positions = {concept_id: position for position, concept_id in enumerate(ids)}
    links = [
        (column, positions[broader])
        for concept_id, column in counts.columns.items()
        for broader in (concept_id, *vocabulary.ancestors(concept_id))
        if broader in positions
    ]
    narrow, broad = np.array(links, np.intp).reshape(-1, 2).T
    lineages = csr_array(
        (np.ones(len(links), np.float32), (narrow, broad)), shape=(len(counts.columns), len(ids))
    )
    return presence(subject_matrix(counts) @ lineages)

"""Recommending MeSH terms by collaborative filtering.

A *predictor* guesses a record's missing terms from those that it shows; `catalog.py` lists them.
A `Recommender` is what a load keeps of one, to answer queries.
"""

from trialsift.model.recommenders.catalog import DEFAULT_RECOMMENDER, RECOMMENDER_NAMES, fit_recommender
from trialsift.model.recommenders.counts import TermCounts
from trialsift.model.recommenders.recommender import Recommender, load_recommender

__all__ = [
    "DEFAULT_RECOMMENDER",
    "RECOMMENDER_NAMES",
    "Recommender",
    "TermCounts",
    "fit_recommender",
    "load_recommender",
]

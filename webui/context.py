"""What a view can reach of the application that serves it."""

from flask import current_app, g

from trialsift.expander.search import Searcher
from trialsift.indexer.generations.generation import packaged_vocabulary
from trialsift.model.errors import TrialsiftError
from trialsift.model.vocabulary.table import Vocabulary


def searcher() -> Searcher:
    """The application's searcher, held to one generation for the length of this request."""
    if "searcher" not in g:
        g.searcher = current_app.extensions["searcher"].pinned()
    pinned: Searcher = g.searcher
    return pinned


def vocabulary() -> Vocabulary:
    """That of the loaded trials; reading a patient or a protocol also works without them."""
    try:
        return searcher().generation().vocabulary
    except TrialsiftError:
        return packaged_vocabulary()

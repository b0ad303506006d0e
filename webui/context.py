"""What a view can reach of the application that serves it."""

from flask import current_app, g

from trialsift.expander.search import Searcher


def searcher() -> Searcher:
    """The application's searcher, held to one generation for the length of this request."""
    if "searcher" not in g:
        g.searcher = current_app.extensions["searcher"].pinned()
    pinned: Searcher = g.searcher
    return pinned

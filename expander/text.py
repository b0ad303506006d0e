"""The parts of a query that read the trials' plain text."""

from collections import Counter
from collections.abc import Iterator
from math import sqrt

from trialsift.expander.case import Case
from trialsift.indexer.mapping import TEXT_FIELDS
from trialsift.model.concepts import MARKER_KINDS
from trialsift.model.folding import name_key
from trialsift.model.logic import Clause
from trialsift.model.query import Query
from trialsift.model.reading.syntax import blank
from trialsift.model.reading.words import is_telling

# What a trial says for itself, leaving out whom it bars.
WANTED_FIELDS = [field for field in TEXT_FIELDS if field != "exclusion"]
# Words times fields must stay under the engine's limit of 1,024 clauses.
_MOST_CLAUSES = 960
_MOST_NOTE_WORDS = 120
_NOTE_FIELDS = ("official_title", "conditions", "summary", "inclusion")
_MOST_TYPED_WORDS = 12


def bm25(words: str, fields: list[str], operator: str = "or") -> Clause:
    return {"multi_match": {"query": words, "fields": fields, "type": "cross_fields", "operator": operator}}


def phrase(words: str, fields: list[str]) -> Clause:
    return {"multi_match": {"query": words, "fields": fields, "type": "phrase"}}


def raw_query(query: Query) -> Clause:
    """BM25 on every typed word. Only a note too long for the engine loses any, the common ones first."""
    words, most = query.words, _MOST_CLAUSES // len(TEXT_FIELDS)
    if len(name_key(words).split()) > most:
        words = " ".join(_telling_words(words, most))
    return bm25(words, list(TEXT_FIELDS))


def other_words(query: Query, operator: str = "or") -> Clause:
    return bm25(" ".join(query.other_words[:_MOST_TYPED_WORDS]), WANTED_FIELDS, operator)


def text_signals(case: Case) -> Iterator[tuple[str, Clause, float]]:
    """Each signal's feature, clause and scale."""
    query = case.query
    if query.is_note:
        ignored = [(concept.start, concept.end) for concept in query.concepts if concept.role == "ignored"]
        words = _telling_words(blank(query.text, ignored), _MOST_NOTE_WORDS)
        for field in _NOTE_FIELDS if words else ():
            yield f"text.{field}", {"match": {field: " ".join(words)}}, 0.5 / sqrt(len(words))
        return
    if query.other_words:
        yield "text.other_words", other_words(query), 0.1
    # A concept's own name rather than the typed one, so that every name of it ranks alike.
    names = " ".join(
        c.name for c in query.with_role("sought")[:_MOST_TYPED_WORDS] if c.kind not in MARKER_KINDS
    )
    markers = " ".join(marker.concept.name for marker in case.markers if marker.polarity == "positive")
    for feature, text in (("text.names", names), ("text.markers", markers)):
        if text:
            yield feature, bm25(text, ["title", "summary", "inclusion"]), 0.1


def _telling_words(text: str, most: int) -> list[str]:
    """The words that are said most often, then those said first."""
    counts = Counter(word for word in name_key(text).split() if is_telling(word))
    return [word for word, _ in counts.most_common(most)]

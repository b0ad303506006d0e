"""The parts of a query that read the trials' plain text."""

from collections import Counter
from collections.abc import Iterator
from math import sqrt

from trialsift.expander.expansion.case import Case
from trialsift.expander.ranking.signal import Signal
from trialsift.indexer.generations.mapping import TEXT_FIELDS
from trialsift.model.concepts import MARKER_KINDS
from trialsift.model.queries.operators import blank
from trialsift.model.queries.words import is_telling
from trialsift.model.query import Query
from trialsift.model.tags.checks import Check, Clause
from trialsift.model.tags.signs import MarkerSigns
from trialsift.model.text.folding import name_key

# What a trial says for itself, leaving out whom it bars.
WANTED_FIELDS = [field for field in TEXT_FIELDS if field != "exclusion"]
# Tuned on the judged topics, so that the baseline is as strong as BM25 gets here.
_RAW_FIELDS = [f"{field}^2" if "title" in field or field == "conditions" else field for field in TEXT_FIELDS]
# Words times fields must stay under the engine's limit of 1,024 clauses.
_MOST_CLAUSES = 960
_MOST_NOTE_WORDS = 80
_NOTE_FIELDS = ("title", "conditions", "keywords", "summary", "description", "inclusion")
_NAME_FIELDS = ["title", "summary", "inclusion"]
_MOST_REPEATS = 3
_SHARED_WORDS = 4
_PER_BM25_POINT = 0.1
_MOST_TYPED_WORDS = 12


def bm25(words: str, fields: list[str], operator: str = "or") -> Clause:
    return {"multi_match": {"query": words, "fields": fields, "type": "cross_fields", "operator": operator}}


def phrase(words: str, fields: list[str]) -> Clause:
    return {"multi_match": {"query": words, "fields": fields, "type": "phrase"}}


def required_phrase(words: str) -> Clause:
    """A phrase of stop words alone requires nothing."""
    return {"multi_match": {**phrase(words, list(TEXT_FIELDS))["multi_match"], "zero_terms_query": "all"}}


def raw_query(query: Query) -> Clause:
    """BM25 on every typed word. Only a note too long for the engine loses any, the common ones first."""
    words, most = query.words, _MOST_CLAUSES // len(TEXT_FIELDS)
    if len(name_key(words).split()) > most:
        words = " ".join(_telling_words(words, most))
    clause = bm25(words, _RAW_FIELDS)
    clause["multi_match"]["tie_breaker"] = 0.3 if query.is_note else 0.1
    return clause


def other_words(query: Query, operator: str = "or") -> Clause:
    return bm25(" ".join(query.other_words[:_MOST_TYPED_WORDS]), WANTED_FIELDS, operator)


def shares_words(query: Query) -> Clause:
    """A note seldom names what a trial would call its condition, so a few shared words make a hit."""
    return {
        "match": {
            "summary": {
                "query": " ".join(sorted(set(_note_words(query)))),
                "minimum_should_match": _SHARED_WORDS,
            }
        }
    }


def text_signals(case: Case) -> Iterator[Signal]:
    query = case.query
    if query.is_note:
        words = _note_words(query)
        for field in _NOTE_FIELDS if words else ():
            yield Signal(
                f"text.{field}", {"match": {field: " ".join(words)}}, 1 / sqrt(len(words)), is_scored=True
            )
        return
    if query.other_words:
        yield Signal("text.other_words", other_words(query), _PER_BM25_POINT, is_scored=True)
    # A concept's own name rather than the typed one, so that every name of it ranks alike.
    names = " ".join(
        c.name for c in query.with_role("sought")[:_MOST_TYPED_WORDS] if c.kind not in MARKER_KINDS
    )
    if names:
        yield Signal("text.names", bm25(names, _NAME_FIELDS), _PER_BM25_POINT, is_scored=True)


def marker_text_signals(marker: MarkerSigns, scale: float, unless: Check) -> Iterator[Signal]:
    """Tags say whether a trial names the marker; BM25 says how much of it is about the marker."""
    if marker.polarity == "positive":
        yield Signal(
            "text.markers", bm25(marker.concept.name, _NAME_FIELDS), _PER_BM25_POINT * scale, True, unless
        )


def _note_words(query: Query) -> list[str]:
    ignored = [(concept.start, concept.end) for concept in query.concepts if concept.role == "ignored"]
    return _telling_words(blank(query.text, ignored), _MOST_NOTE_WORDS)


def _telling_words(text: str, most: int) -> list[str]:
    """The `most` words said most often, then first; each as often as it is said, up to a few times."""
    counts = Counter(word for word in name_key(text).split() if is_telling(word))
    return [word for word, count in counts.most_common(most) for _ in range(min(count, _MOST_REPEATS))]

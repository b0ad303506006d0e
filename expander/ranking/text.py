"""The parts of a query that read the trials' plain text."""

import re
from collections.abc import Iterator

from trialsift.expander.expansion.case import Case
from trialsift.expander.expansion.wording import weighted_match, weighted_words
from trialsift.expander.ranking.signal import Signal
from trialsift.indexer.generations.bm25 import USUAL_K1, WORDING_K1
from trialsift.indexer.generations.mapping import TEXT_FIELDS
from trialsift.model.query import Query
from trialsift.model.tags.checks import Check, Clause
from trialsift.model.tags.signs import MarkerSigns

# What a trial says for itself, leaving out whom it bars.
WANTED_FIELDS = [field for field in TEXT_FIELDS if field != "exclusion"]
# Tuned on the judged topics, so that the baseline is as strong as BM25 gets here.
_RAW_FIELDS = [f"{field}^2" if "title" in field or field == "conditions" else field for field in TEXT_FIELDS]
# Words times fields must stay well under the engine's limit of 1,024 clauses, as two arms may share a query.
_MOST_RAW_WORDS = 60
_MOST_TYPED_WORDS = 8
_NAME_FIELDS = ["title", "summary", "inclusion"]
_SHARED_WORDS = 5
_QUESTIONNAIRE_WORDS = 10
_PER_BM25_POINT = 0.1
_PER_WORDING_POINT = 0.5
# What an analyzer may make a word of: at worst, each character of another script.
_TOKEN = re.compile(r"[A-Za-z0-9]+|[^\x00-\x7f]")


def bm25(words: str, fields: list[str], operator: str = "or") -> Clause:
    return {"multi_match": {"query": words, "fields": fields, "type": "cross_fields", "operator": operator}}


def phrase(words: str, fields: list[str]) -> Clause:
    return {"multi_match": {"query": words, "fields": fields, "type": "phrase"}}


def required_phrase(words: str) -> Clause:
    """A phrase of stop words alone requires nothing."""
    return {"multi_match": {**phrase(words, list(TEXT_FIELDS))["multi_match"], "zero_terms_query": "all"}}


def raw_query(query: Query) -> Clause:
    """BM25 on every typed word. Only a note too long for the engine loses any, the common ones first."""
    words = query.words
    if len(_TOKEN.findall(words)) > _MOST_RAW_WORDS:
        words = " ".join(weighted_words(query)) or _first(words.split(), _MOST_RAW_WORDS)
    clause = bm25(words, _RAW_FIELDS)
    clause["multi_match"]["tie_breaker"] = 0.3 if query.is_note else 0.1
    return clause


def other_words(query: Query, operator: str = "or") -> Clause:
    return bm25(_first(query.other_words, _MOST_TYPED_WORDS), WANTED_FIELDS, operator)


def shares_words(case: Case) -> Clause:
    """A note seldom names what a trial would call its condition, so a few shared words make a hit."""
    words = " ".join(case.expansion.words)
    return {"match": {"wording": {"query": words, "minimum_should_match": _SHARED_WORDS}}}


def text_signals(case: Case) -> Iterator[Signal]:
    query, expansion = case.query, case.expansion
    if expansion.words:
        yield Signal(
            "text.words",
            weighted_match("wording", expansion.words),
            _PER_WORDING_POINT,
            is_scored=True,
            k1=WORDING_K1,
        )
    typed = query.words.split()
    if len(typed) >= _QUESTIONNAIRE_WORDS and not (query.is_note or query.is_oncology):
        # Its tests and scores are often known to trials by the very words that were typed.
        as_typed = {"match": {"wording": _first(typed, _MOST_RAW_WORDS)}}
        yield Signal("text.typed_words", as_typed, _PER_BM25_POINT, is_scored=True, k1=WORDING_K1)
    if query.other_words and not query.is_note:
        yield Signal("text.other_words", other_words(query), _PER_BM25_POINT, is_scored=True, k1=USUAL_K1)


def marker_text_signals(marker: MarkerSigns, scale: float, unless: Check) -> Iterator[Signal]:
    """Tags say whether a trial names the marker; BM25 says how much of it is about the marker."""
    if marker.polarity == "positive":
        yield Signal(
            "text.markers",
            bm25(_first(marker.concept.name.split(), _MOST_TYPED_WORDS), _NAME_FIELDS),
            _PER_BM25_POINT * scale,
            True,
            unless,
            USUAL_K1,
        )


def _first(words: list[str], most_tokens: int) -> str:
    """As many of the words as fit, passing over any that would not."""
    kept = []
    for word in words:
        if (tokens := len(_TOKEN.findall(word))) <= most_tokens:
            kept.append(word)
            most_tokens -= tokens
    return " ".join(kept)

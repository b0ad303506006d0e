"""A short query less the words that were not understood, any of which may be a name or a record number."""

import re

from msgspec.structs import replace

from trialsift.expander.results.facts import known_measures
from trialsift.model.queries import read_query
from trialsift.model.queries.operators import blank
from trialsift.model.queries.words import is_telling
from trialsift.model.query import Query, QueryConcept
from trialsift.model.vocabulary.table import Vocabulary
from trialsift.webui.pages.confirming import detached

_WORD = re.compile(r"\w+")
_FULL_DATE = re.compile(r"\b\d{1,4}([-/.])\w{1,3}\1\d{2,4}\b")
_INITIAL = re.compile(r"(?<![^\s,.\0])[b-z](?![^\s,.])")
_CUT = "\0"
# What was cut, with the quotes, signs and brackets that belonged to it alone.
_GAP = re.compile(r"(?<![^\s,;])[^\w\s,;]*\0[^\w\s,;]*(?![^\s,;])|\0")


def understood_text(typed: str, vocabulary: Vocabulary) -> str:
    """It reads as `typed` does, but for a whole date, which may be of birth. Empty if no such text does."""
    text = _FULL_DATE.sub(lambda date: _CUT * len(date[0]), typed)
    query = read_query(text.replace(_CUT, " "), vocabulary)
    meaning = _meaning(query)
    named = [(concept.start, concept.end) for concept in query.concepts if not _may_be_a_name(concept)]
    doubted = [*query.other_words, *query.unwanted, *(c.text for c in query.concepts if _may_be_a_name(c))]
    unknown = set(_WORD.findall(" ".join(doubted)))
    for found in _WORD.finditer(blank(text, [*named, *query.patient.spans.values()])):
        word = found[0]
        if word in unknown or not (is_telling(word) or word.islower()) or _INITIAL.match(text, found.start()):
            shorter = text[: found.start()] + _CUT * len(word) + text[found.end() :]
            if _meaning(read_query(_tidied(shorter), vocabulary)) == meaning:
                text = shorter
            elif word in unknown and word.istitle():
                return ""
    return _tidied(text) if _CUT in text else typed


def _tidied(text: str) -> str:
    return re.sub(r"\s*([,;])(\s*[,;])*", r"\1", " ".join(_GAP.sub("", text).split())).strip(" ,;")


def _may_be_a_name(concept: QueryConcept) -> bool:
    """MeSH has the rose and the robin."""
    return concept.kind == "term" and concept.text.istitle()


def _meaning(query: Query) -> object:
    concepts = [(concept.term, concept.role) for concept in query.concepts if not _may_be_a_name(concept)]
    patient = replace(query.patient, measures=known_measures(query.patient))
    return detached(patient), concepts, query.nct_ids

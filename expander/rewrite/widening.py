"""Letting a concept stand in for its typed words, while the other words are required as before."""

import re
from collections.abc import Sequence
from itertools import groupby

from trialsift.expander.rewrite.matchers import Matcher, names_allowed, names_of
from trialsift.expander.rewrite.text_clause import TextClause
from trialsift.model.query import QueryConcept
from trialsift.model.tags.checks import Clause
from trialsift.model.vocabulary.table import Vocabulary

_WORD = re.compile(r"\w+")


def widen(
    clause: TextClause, concepts: Sequence[QueryConcept], matcher: Matcher, vocabulary: Vocabulary
) -> Clause:
    """Matches all that the clause does, and what it would if the trials had used the typed names."""
    typed = clause.with_options()
    if clause.has_operators:
        if clause.flags != "ALL":
            return typed  # it may not parse the brackets and quotes that names need
        limit = names_allowed(len(concepts), clause.fields)
        names = [(found.start, found.end, names_of(found.term, vocabulary)[:limit]) for found in concepts]
        return clause.with_alternatives(names)

    matches = matcher.widen([concept.term for concept in concepts], clause.fields)
    stand_ins = [(concept, match) for concept, match in zip(concepts, matches, strict=True) if match]
    least = "100%" if clause.needs_all else clause.options.get("minimum_should_match")
    if least is None or not stand_ins:
        return {"bool": {"should": [typed, *(match for _, match in stand_ins)]}}
    by_parts = {"bool": {"should": _parts(clause, stand_ins), "minimum_should_match": least}}
    return {"dis_max": {"queries": [typed, by_parts]}}


def _parts(clause: TextClause, stand_ins: list[tuple[QueryConcept, Clause]]) -> list[Clause]:
    """A clause for each word, met by the word itself or by the concept that it is part of."""

    def stand_in(word: re.Match[str]) -> list[Clause]:
        return [match for concept, match in stand_ins if concept.start <= word.start() < concept.end]

    parts = []
    for matches, run in groupby(_WORD.finditer(clause.text), stand_in):
        words = list(run)
        if clause.needs_all:
            # Nothing is counted, so neighbours can share a clause.
            texts, stop_words = [clause.text[words[0].start() : words[-1].end()]], "all"
        else:
            texts, stop_words = [word[0] for word in words], "none"
        for text in texts:
            typed = clause.for_words(text, if_all_stop_words="none" if matches else stop_words)
            parts.append({"bool": {"should": [typed, {"bool": {"must": matches}}]}} if matches else typed)
    return parts

"""Two ways to find a concept in given fields: by its tags in our own index, and by its names in any other."""

from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Protocol

from trialsift.expander.rewrite.names import safe_names
from trialsift.expander.rewrite.text_clause import in_fields
from trialsift.model import tags
from trialsift.model.concepts import split_term
from trialsift.model.tags.checks import Clause
from trialsift.model.vocabulary.table import Vocabulary

FIELD_PLACES = {
    "title": tags.TITLE,
    "official_title": tags.TITLE,
    "conditions": tags.CONDITION,
    "keywords": tags.KEYWORD,
    "interventions.name": tags.INTERVENTION,
    "interventions.other_names": tags.INTERVENTION,
    "summary": tags.SUMMARY,
    "description": tags.BODY,
    "primary_outcomes": tags.BODY,
    "secondary_outcomes": tags.BODY,
    "inclusion": tags.INCLUSION + tags.PRIOR + tags.ALLOWED,
    "exclusion": tags.EXCLUSION + tags.ALLOWED,
}
# On the scale of BM25, where a typed word of middling rarity scores about 5.
_HEADLINE_SCORE = 4.0
_OTHER_SCORE = 2.0
_SUBJECT_PLACES = tags.HEADLINE + tags.INTERVENTION
_NAME_BOOST = 0.7
# Engines refuse a query of more than 1,024 clauses, and each phrase is one in each field.
# This many may widen, and as many may boost.
_MAX_PHRASES = 300
MAX_BOOSTS = 12


class Matcher(Protocol):
    def covers(self, fields: Sequence[str]) -> bool:
        """Whether any of the fields holds prose."""

    def widen(self, terms: Sequence[str], fields: Sequence[str]) -> list[Clause | None]:
        """For each term, a clause for the documents that name it in one of the fields."""

    def boost(self, concept_ids: Sequence[str], weight: float, fields: Sequence[str]) -> Clause | None: ...


class TagMatcher:
    """Finds every name and every subtype with one look-up."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def covers(self, fields: Sequence[str]) -> bool:
        return bool(_places_by_score(fields))

    def widen(self, terms: Sequence[str], fields: Sequence[str]) -> list[Clause | None]:
        groups = _places_by_score(fields).items()
        # "After osimertinib" in a title is tagged as prior therapy, with no trace of the field.
        titles = [] if any(tags.PRIOR in places for _, places in groups) else _titles(fields)
        drugs = [term for term in terms if titles and self._is_drug(term)]
        by_name = dict(zip(drugs, NameMatcher(self.vocabulary).widen(drugs, titles), strict=True))

        def clause(term: str) -> Clause:
            tagged = [_tagged(tags.within(places, term), score) for score, places in groups]
            return {"dis_max": {"queries": list(filter(None, [*tagged, by_name.get(term)]))}}

        return list(map(clause, terms))

    def _is_drug(self, term: str) -> bool:
        concept = self.vocabulary.get(term)
        return concept is not None and concept.kind == "drug"

    def boost(self, concept_ids: Sequence[str], weight: float, fields: Sequence[str]) -> Clause | None:
        return _tagged(tags.named(_SUBJECT_PLACES, concept_ids), weight)


def _tagged(any_of: list[str], score: float) -> Clause:
    return {"terms": {"tags": any_of, "boost": score}}


def _titles(fields: Sequence[str]) -> list[str]:
    titles = [name for name, places in FIELD_PLACES.items() if places == tags.TITLE]
    return [name for name in titles if any(fnmatchcase(name, field.partition("^")[0]) for field in fields)]


def _places_by_score(fields: Sequence[str]) -> dict[float, str]:
    scores: dict[str, float] = {}
    for field in fields:
        pattern, _, boost = field.partition("^")
        factor = float(boost) if boost.replace(".", "", 1).isdecimal() else 1.0
        for name, places in FIELD_PLACES.items():
            # A trial that only rules a concept out is no match for it, unless that field is named.
            if name == pattern or (name != "exclusion" and "*" in pattern and fnmatchcase(name, pattern)):
                for place in places:
                    score = factor * (_HEADLINE_SCORE if place in tags.HEADLINE else _OTHER_SCORE)
                    scores[place] = max(score, scores.get(place, 0))
    groups: dict[float, str] = defaultdict(str)
    for place, score in scores.items():
        groups[score] += place
    return groups


class NameMatcher:
    """Needs nothing of the index but text fields with positions."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def covers(self, fields: Sequence[str]) -> bool:
        return True

    def widen(self, terms: Sequence[str], fields: Sequence[str]) -> list[Clause | None]:
        limit = names_allowed(len(terms), fields)
        return [self._named(names_of(term, self.vocabulary)[:limit], fields, _NAME_BOOST) for term in terms]

    def boost(self, concept_ids: Sequence[str], weight: float, fields: Sequence[str]) -> Clause | None:
        names = [name for one in concept_ids for name in names_of(one, self.vocabulary)[:1]]
        return self._named(names[: names_allowed(MAX_BOOSTS, fields)], fields, weight * _NAME_BOOST / 2)

    def _named(self, names: list[str], fields: Sequence[str], boost: float) -> Clause | None:
        if not names:
            return None
        return {"dis_max": {"queries": [self._phrase(name, fields) for name in names], "boost": boost}}

    def _phrase(self, name: str, fields: Sequence[str]) -> Clause:
        def phrase(text: str) -> Clause:
            return {"multi_match": {"query": text, "type": "phrase", **in_fields(fields), "lenient": True}}

        # "Small cell lung cancer" must not find "non-small cell lung cancer".
        if self.vocabulary.lookup(opposite := f"non-{name}"):
            return {"bool": {"must": phrase(name), "must_not": phrase(opposite)}}
        return phrase(name)


def names_of(term: str, vocabulary: Vocabulary) -> list[str]:
    """None for a negative or low marker, whose names would find the opposite as well."""
    concept_id, polarity = split_term(term)
    concept = vocabulary.get(concept_id)
    return safe_names(concept, vocabulary) if concept and polarity == "positive" else []


def names_allowed(concepts: int, fields: Sequence[str]) -> int:
    width = sum(len(FIELD_PLACES) if "*" in field else 1 for field in fields)
    return _MAX_PHRASES // max(concepts * width, 1)

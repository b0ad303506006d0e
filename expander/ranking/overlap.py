"""How much of what a trial names the patient has, as features for the second pass."""

from collections.abc import Iterable
from functools import lru_cache
from math import fsum, tanh

from trialsift.expander.expansion.case import Case
from trialsift.indexer.generations.digest import Names
from trialsift.model.concepts import split_term
from trialsift.model.vocabulary.derived import gene_of

OVERLAP_FEATURES = (
    "overlap.conditions",
    "overlap.inclusion",
    "overlap.whole_conditions",
    "overlap.whole_title",
    "overlap.whole_inclusion",
    "overlap.salience",
    "overlap.diagnosis",
    "overlap.few_diseases",
    "overlap.gene_headline",
    "overlap.gene_inclusion",
    "overlap.none_denied",
    "overlap.none_excluded",
)
# With this many names that the patient lacks, a section earns half of what it earns with none.
_USUAL_CONDITIONS, _USUAL_IN_TITLE, _USUAL_IN_CRITERIA = 2, 3, 8
_USUAL_DISEASES = 3
_STEP_UP = 0.6
# How much speaks for a supertype of the patient's disease, and for a headline that names no known disease.
_SUPERTYPE, _UNREAD_SALIENCE = 0.7, 0.3


class Overlap:
    def __init__(self, case: Case) -> None:
        concepts = case.query.concepts
        held = [one for one in concepts if one.role not in ("ignored", "unwanted")]
        present = {one.id for one in held if one.polarity == "positive"}
        self._stated = frozenset(one.term for one in held)
        self._own = self._stated.union(*map(case.vocabulary.ancestors, present))
        self._likely = self._own.union(case.expansion.likely)
        self._denied = {one.id for one in concepts if one.role == "ignored"} - self._own
        self._vocabulary, self._diagnosis = case.vocabulary, case.query.diagnosis
        self._genes = {marker.gene for marker in case.markers if marker.polarity == "positive"}
        broader = case.vocabulary.ancestors(self._diagnosis) if self._diagnosis else ()
        self._supertypes = {
            one: _STEP_UP ** sum(case.vocabulary.is_a(between, one) for between in broader) for one in broader
        }
        self._salience: dict[str, float] = {}
        for disease, salience in sorted(case.query.salience.items(), key=lambda item: item[1]):
            self._salience |= dict.fromkeys(case.vocabulary.ancestors(disease), _SUPERTYPE * salience)
        for disease, salience in case.query.salience.items():
            self._salience[disease] = max(salience, self._salience.get(disease, 0.0))

    def features(self, names: Names) -> tuple[float, ...]:
        """In the order of `OVERLAP_FEATURES`. Each is from 0 to 1, and more is better."""
        conditions = names.conditions or names.title
        headline = {*names.title, *names.conditions}
        diseases = [
            one for one in headline if (known := self._vocabulary.get(one)) and known.kind == "disease"
        ]
        salience = fsum(self._salience.get(one, 0.0) for one in diseases)
        return (
            tanh(len(self._own.intersection(conditions)) / 2),
            tanh(len(self._stated.intersection(names.inclusion)) / 3),
            self._wholeness(conditions, _USUAL_CONDITIONS),
            self._wholeness(names.title, _USUAL_IN_TITLE),
            self._wholeness(names.inclusion, _USUAL_IN_CRITERIA),
            salience / len(diseases) if diseases else _UNREAD_SALIENCE,
            max(map(self._nearness, diseases), default=0.0),
            _USUAL_DISEASES / (_USUAL_DISEASES + len(diseases)),
            self._names_a_gene(headline),
            self._names_a_gene(names.inclusion),
            self._denied.isdisjoint(conditions),
            self._stated.isdisjoint(names.exclusion),
        )

    def _nearness(self, disease: str) -> float:
        """1 for the diagnosis or a subtype, and less for each step up to a supertype."""
        if self._diagnosis is None:
            return 0.0
        if self._vocabulary.is_a(disease, self._diagnosis):
            return 1.0
        concept = self._vocabulary[disease]
        # A subtype that only adds markers or a drug takes in its parents whole.
        taken_in = (disease, *concept.parents) if concept.implies else (disease,)
        return max(self._supertypes.get(one, 0.0) for one in taken_in)

    def _names_a_gene(self, terms: Iterable[str]) -> bool:
        return bool(self._genes) and not self._genes.isdisjoint(map(_wanted_gene, terms))

    def _wholeness(self, names: tuple[str, ...], usual: int) -> float:
        """A section that names nothing says nothing."""
        return usual / (usual + len(names) - len(self._likely.intersection(names))) if names else 0.5


@lru_cache(maxsize=20_000)
def _wanted_gene(term: str) -> str | None:
    return gene_of(term) if split_term(term)[1] == "positive" else None

"""Which of a patient's markers matter most to the choice of a trial."""

from trialsift.model.concepts import MARKER_KINDS
from trialsift.model.query import Query, QueryConcept
from trialsift.model.vocabulary.table import Vocabulary

# These many markers are ranked on one by one. The others count together, so a query's size has a bound.
LEADING_MARKERS = 5
DRIVER, _DRUGGABLE, _PASSENGER, _ABSENT = 1.0, 0.8, 0.6, 0.5
_MANY_DRUGS = 5


def by_importance(query: Query, vocabulary: Vocabulary) -> list[tuple[QueryConcept, float]]:
    """The markers sought, the drivers first and otherwise as typed, each with its importance up to 1."""
    markers = [(one, _importance(one, vocabulary)) for one in query.with_role("sought", MARKER_KINDS)]
    return sorted(markers, key=lambda pair: -pair[1])


def _importance(marker: QueryConcept, vocabulary: Vocabulary) -> float:
    if marker.polarity == "negative":
        return _ABSENT
    if marker.polarity == "low":
        return _DRUGGABLE if vocabulary.treatments(marker.term) else _ABSENT
    lineage = (marker.id, *vocabulary.ancestors(marker.id))
    drugs = {one: vocabulary.treatments(one) for one in lineage}
    if any(listed for one, listed in drugs.items() if not one.startswith("gene:")):
        return DRIVER
    return _DRUGGABLE if max(map(len, drugs.values())) >= _MANY_DRUGS else _PASSENGER

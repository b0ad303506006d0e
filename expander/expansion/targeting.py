"""The drugs that a patient's marker calls for, less those that its variant or its loss defeats."""

from trialsift.model.concepts import MARKER_KINDS, join_term
from trialsift.model.query import Query, QueryConcept
from trialsift.model.vocabulary.derived import BROAD_ALTERATIONS, change_of, gene_of, symbol_of
from trialsift.model.vocabulary.table import Vocabulary

_MOST_DRUGS = 30
# The one cancer in which a wild-type gene, RAS, calls for a drug.
_COLORECTAL_CANCER = "D015179"


def drugs_for(marker: QueryConcept, query: Query, vocabulary: Vocabulary) -> list[str]:
    lineage = [marker.id, *vocabulary.ancestors(marker.id)]
    altered = [one for one in query.with_role("sought", MARKER_KINDS) if one.polarity == "positive"]
    if marker.polarity == "negative" and not _is_useful_wild_type(lineage, altered, query, vocabulary):
        return []
    drugs = _nearest_drugs(marker, lineage, vocabulary)
    if marker.kind == "marker" or marker.polarity != "positive":
        return drugs
    if marker.kind == "gene":
        # A gene typed alone may have any of its changes.
        for gene in lineage:
            for change in BROAD_ALTERATIONS if gene == marker.id or not drugs else ():
                drugs += vocabulary.treatments(f"variant:{symbol_of(gene)}:{change}")
    if not _own_drugs(marker.id, vocabulary):
        # Beside T790M, an L858R no longer calls for erlotinib.
        siblings = (one.id for one in altered if gene_of(one.id) == gene_of(marker.id))
        if remaining := {drug for one in siblings for drug in _own_drugs(one, vocabulary)}:
            drugs = [drug for drug in drugs if drug in remaining]
    drugs = list(dict.fromkeys(drugs))[:_MOST_DRUGS]
    classes = [f"class:{symbol_of(one)}" for one in lineage if one.startswith("gene:")]
    if f"variant:{symbol_of(marker.id)}:loss" in lineage:
        # A drug needs its target to be there.
        return [drug for drug in drugs if not any(vocabulary.is_a(drug, one) for one in classes)]
    return drugs + classes


def _nearest_drugs(marker: QueryConcept, lineage: list[str], vocabulary: Vocabulary) -> list[str]:
    """Those of the nearest term that has any: the drugs for EGFR at large fail against T790M."""
    listed = (vocabulary.treatments(join_term(one, marker.polarity)) for one in lineage)
    return next(filter(None, listed), [])[:_MOST_DRUGS]


def _own_drugs(marker_id: str, vocabulary: Vocabulary) -> list[str]:
    """The drugs listed for this very change or its site, rather than for its gene."""
    changes = (one for one in (marker_id, *vocabulary.ancestors(marker_id)) if one.startswith("variant:"))
    exact = (one for one in changes if change_of(one) not in BROAD_ALTERATIONS)
    return next(filter(None, map(vocabulary.treatments, exact)), [])


def _is_useful_wild_type(
    lineage: list[str], altered: list[QueryConcept], query: Query, vocabulary: Vocabulary
) -> bool:
    """Not in another cancer, nor for NRAS beside a KRAS mutation."""
    if query.diagnosis and not vocabulary.is_a(query.diagnosis, _COLORECTAL_CANCER):
        return False
    return not any(vocabulary.is_a(one.id, gene) for one in altered for gene in lineage)

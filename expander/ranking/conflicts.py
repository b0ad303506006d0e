"""The trials that the engine lowers: those that the patient fails in every cohort, or that aim elsewhere."""

from collections import defaultdict
from collections.abc import Iterator

from trialsift.expander.expansion.case import Case
from trialsift.model import tags
from trialsift.model.eligibility.projection import traits_of
from trialsift.model.tags.checks import Check, any_of, has, pooled
from trialsift.model.tags.signs import MarkerSigns
from trialsift.model.vocabulary.derived import BROAD_ALTERATIONS, symbol_of

_FEATURES = {
    **dict.fromkeys(("untreated", "treated", "relapsed"), "conflict.line"),
    **dict.fromkeys(("early", "metastatic"), "conflict.stage"),
    **dict.fromkeys(("has", "lacks"), "conflict.marker"),
    "had": "conflict.prior",
    "is": "conflict.disease",
}
_AKIN_ALTERATIONS = (("mutation", "loss"), ("amplification", "overexpression"), ("fusion",))


def closed_trials(case: Case) -> dict[str, Check]:
    """For each feature, the trials that one of the patient's traits closes."""
    traits = defaultdict(list)
    for trait in traits_of(case.query.patient, case.vocabulary):
        traits[_FEATURES[trait.partition(":")[0]]].append(trait)
    return {feature: has(tags.named(tags.CLOSED, own)) for feature, own in traits.items()}


def for_another_change(marker: MarkerSigns, case: Case) -> Check:
    """A trial of G12C is not one for G12D, nor one of fusions for a mutation; unless the patient has both."""
    return any_of(_other_changes(marker, case)) if marker.changes and marker.polarity == "positive" else has()


def _other_changes(marker: MarkerSigns, case: Case) -> Iterator[Check]:
    def of_the_gene(markers: list[MarkerSigns]) -> list[MarkerSigns]:
        return [one for one in markers if one.gene == marker.gene and one.polarity == "positive"]

    own = any_of(one.change_at(tags.ANYWHERE) for one in of_the_gene(case.markers))
    own |= pooled(one.site_at(tags.ANYWHERE) for one in of_the_gene(case.minor_markers))
    broad = marker.changes[-1]
    stem, _, kind = broad.rpartition(":")
    any_change = has(tags.named(tags.REQUIRED, [marker.gene]))
    akin: tuple[str, ...] = next(group for group in _AKIN_ALTERATIONS if kind in group)
    if marker.exact_changes and kind == "mutation":
        yield has(tags.narrower(tags.HEADLINE, [broad])) - own
        yield has(tags.narrower(tags.REQUIRED, [broad])) - (
            own | any_change | has(tags.named(tags.REQUIRED, [broad]))
        )
        if any(case.vocabulary.is_a(drug.id, f"class:{symbol_of(marker.gene)}") for drug in case.prior):
            # A resistance mutation, such as ALK G1202R, arises in a fusion that the query may not name.
            akin += ("fusion",)
    others = (
        tags.within(tags.HEADLINE, f"{stem}:{other}") for other in BROAD_ALTERATIONS if other not in akin
    )
    same_kind = (tags.within(tags.ANYWHERE, f"{stem}:{same}") for same in akin)
    yield has(*others) - (own | any_change | has(*same_kind))

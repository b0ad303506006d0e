"""Conflicts with the diagnosis: a trial bars it or a supertype, or is for a disease that it cannot be."""

from collections.abc import Iterator
from functools import lru_cache, partial

from trialsift.expander.ranking.rule import Rule
from trialsift.model import tags
from trialsift.model.concepts import BLOOD_CANCER, HISTOLOGIES, SITELESS_CANCERS, SOLID_TUMOR
from trialsift.model.tags import SELECTING
from trialsift.model.tags.checks import has
from trialsift.model.tags.signs import BASKETS, DiseaseSigns
from trialsift.model.vocabulary.table import Vocabulary

# Nearly every trial bars "other cancers" and the like, and does not mean the patient's own.
_TOO_WIDE = frozenset({*BASKETS, *SITELESS_CANCERS})
# No cancer is both. Most subtypes are not so: a serous ovarian cancer may also be platinum-resistant.
_OPPOSITES = (
    ("small cell lung cancer", "non-small cell lung cancer"),
    ("squamous cell lung cancer", "non-squamous non-small cell lung cancer"),
    ("esophageal squamous cell carcinoma", "esophageal adenocarcinoma"),
    ("castration-resistant prostate cancer", "hormone-sensitive prostate cancer"),
    ("clear cell renal cell carcinoma", "non-clear cell renal cell carcinoma"),
    ("muscle-invasive bladder cancer", "non-muscle-invasive bladder cancer"),
    ("seminoma", "non-seminomatous germ cell tumor"),
    ("Hodgkin lymphoma", "non-Hodgkin lymphoma"),
)


def disease_rules(disease: DiseaseSigns) -> Iterator[Rule]:
    lineage = [disease.id, *disease.vocabulary.ancestors(disease.id)]
    if disease.id not in BASKETS:
        yield from _bars(disease, lineage if disease.is_cancer else lineage[:1])
    for own, other in _opposites(disease.vocabulary):
        if own in lineage and other not in lineage:
            yield from _other_disease_rules(disease, lineage, own, other)
    if BLOOD_CANCER in lineage and SOLID_TUMOR not in lineage:
        solid, wanted = has(tags.named(SELECTING, [SOLID_TUMOR])), has(tags.within(SELECTING, BLOOD_CANCER))
        yield Rule("conflict.disease", disease.id, "Is for solid tumours", solid, wanted)


def _bars(disease: DiseaseSigns, lineage: list[str]) -> Iterator[Rule]:
    """A trial that asks for or excepts the disease, or something between it and the bar, bars the rest."""
    vocabulary = disease.vocabulary
    for barred in lineage:
        if barred == disease.id or barred not in _TOO_WIDE:
            between = [one for one in lineage if vocabulary.is_a(one, barred)]
            wanted = has(tags.within(SELECTING, disease.id), tags.named(SELECTING, between))
            wanted |= has(tags.named(tags.ALLOWED, (one for one in between if one != barred)))
            sign = has(tags.named(tags.EXCLUSION, [barred]))
            yield Rule("conflict.disease", disease.id, f"Excludes {vocabulary[barred].name}", sign, wanted)


def _other_disease_rules(disease: DiseaseSigns, lineage: list[str], own: str, other: str) -> Iterator[Rule]:
    rule = partial(Rule, "conflict.disease", disease.id, f"Is for {disease.vocabulary[other].name}")
    # "Adenocarcinoma or squamous carcinoma of the esophagus" names the first without its organ.
    histologies = (one for one in lineage if one in HISTOLOGIES)
    # A basket's list of diseases is often only of examples.
    wanted = has(
        tags.within(SELECTING, own), tags.named(SELECTING, histologies), tags.named(tags.SCOPE, [SOLID_TUMOR])
    )
    wanted |= has(tags.named(tags.WELCOME, [other]))
    yield rule(has(tags.within(tags.TITLE, other)), wanted)
    # Criteria that also name the whole disease may only have a rule for that part of it.
    whole = (one for one in disease.vocabulary[own].parents if one not in _TOO_WIDE)
    yield rule(has(tags.within(tags.INCLUSION, other)), wanted | has(tags.named(tags.INCLUSION, whole)))


@lru_cache(maxsize=2)
def _opposites(vocabulary: Vocabulary) -> list[tuple[str, str]]:
    names = (map(vocabulary.lookup, pair) for pair in _OPPOSITES)
    pairs = [(first.readings[0], second.readings[0]) for first, second in names if first and second]
    return pairs + [(second, first) for first, second in pairs]

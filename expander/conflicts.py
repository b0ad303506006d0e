"""What in a trial may rule the patient out. A conflict lowers a trial and is shown; it never hides it."""

from collections.abc import Iterator

from msgspec import Struct

from trialsift.expander.case import Case
from trialsift.model import tags
from trialsift.model.concepts import CANCER_DRUGS, join_term
from trialsift.model.derived import BROAD_ALTERATIONS
from trialsift.model.evidence import BASKETS, ConceptEvidence, DiseaseEvidence, MarkerEvidence
from trialsift.model.logic import NEVER, Check, fact, has
from trialsift.model.tags import SELECTING

_AKIN_ALTERATIONS = (("mutation", "loss"), ("amplification", "overexpression"), ("fusion",))
_MOST_FINDINGS = 12
_STATED = tags.REQUIRED


class Rule(Struct):
    """A conflict holds when the trial has one of the tags in `sign` and does not pass `unless`."""

    feature: str
    id: str
    reason: str
    sign: Check
    unless: Check = NEVER

    @property
    def check(self) -> Check:
        return self.sign - self.unless


def conflict_rules(case: Case) -> list[Rule]:
    rules = list(_setting_rules(case))
    if case.disease:
        rules += _disease_rules(case.disease)
    for marker in case.markers + case.implied:
        rules += _positive_rules(marker) if marker.polarity == "positive" else _negative_rules(marker)
    rules += (
        _other_kind_rule(marker)
        for marker in case.markers
        if marker.changes and marker.polarity == "positive"
    )
    rules += map(_prior_rule, case.prior)
    findings = [c for c in case.query.concepts if c.kind == "disease" and c.role in ("sought", "background")]
    for finding in list({concept.id: concept for concept in findings}.values())[:_MOST_FINDINGS]:
        if not (case.disease and case.vocabulary.is_a(case.disease.id, finding.id)):
            barred, wanted = (
                has(tags.named(tags.EXCLUSION, [finding.id])),
                has(tags.within(SELECTING, finding.id)),
            )
            rules.append(Rule("conflict.finding", finding.id, f"May exclude {finding.name}", barred, wanted))
    return [rule for rule in rules if rule.sign]


def _disease_rules(disease: DiseaseEvidence) -> Iterator[Rule]:
    # "Other cancers" and the like are barred by nearly every trial, and do not mean the patient's own.
    if disease.id not in BASKETS:
        barred = has(tags.named(tags.EXCLUSION, [disease.id]))
        wanted = has(tags.within(SELECTING, disease.id))
        yield Rule("conflict.disease", disease.id, f"Excludes {disease.concept.name}", barred, wanted)


def _positive_rules(marker: MarkerEvidence) -> Iterator[Rule]:
    name, gene = marker.concept.name, marker.vocabulary[marker.gene].name
    general = [one for one in marker.lineage if one not in marker.exact_changes]
    families = [one.replace("gene:", "variant:") + ":mutation" for one in general if one.startswith("gene:")]
    if not marker.changes or marker.changes[-1].endswith(":mutation"):
        general += families
    wants_change = marker.change_at(SELECTING)
    wants_gene = has(tags.within(_STATED, marker.gene))
    for ids, wanted in ((marker.exact_changes, wants_change), (general, wants_gene | wants_change)):
        barred = tags.named(tags.EXCLUSION, ids)
        absent = tags.named(SELECTING, (join_term(one, "negative") for one in ids))
        if ids is general and not marker.changes:
            barred += tags.narrower(tags.EXCLUSION, [marker.id])
            absent += tags.narrower(SELECTING, [join_term(marker.id, "negative")])
        yield Rule("conflict.marker", marker.id, f"Excludes {name}", has(barred), wanted)
        yield Rule("conflict.marker", marker.id, f"Is for tumours without {name}", has(absent), wanted)
    low = has(tags.named(SELECTING, [join_term(marker.gene, "low")]))
    if not marker.exact_changes:
        yield Rule("conflict.marker", marker.id, f"Is for {gene}-low tumours", low, wants_gene)
    elif marker.changes[-1].endswith(":mutation"):
        reason, own = f"Is for another change in {gene}", marker.change_at(tags.ANYWHERE)
        any_mutation = marker.changes[-1:]
        yield Rule(
            "conflict.variant", marker.id, reason, has(tags.narrower(tags.HEADLINE, any_mutation)), own
        )
        takes_any = has(tags.named(_STATED, [*any_mutation, marker.gene]))
        yield Rule(
            "conflict.variant", marker.id, reason, has(tags.narrower(_STATED, any_mutation)), own | takes_any
        )


def _other_kind_rule(marker: MarkerEvidence) -> Rule:
    """A trial of RET fusions is not one for a RET mutation."""
    stem, _, kind = marker.changes[-1].rpartition(":")
    akin = next(group for group in _AKIN_ALTERATIONS if kind in group)
    others = has(
        *(tags.within(tags.HEADLINE, f"{stem}:{other}") for other in BROAD_ALTERATIONS if other not in akin)
    )
    own = has(
        *(tags.within(tags.ANYWHERE, f"{stem}:{same}") for same in akin), tags.named(_STATED, [marker.gene])
    )
    return Rule(
        "conflict.variant",
        marker.id,
        f"Is for another change in {marker.vocabulary[marker.gene].name}",
        others,
        own,
    )


def _negative_rules(marker: MarkerEvidence) -> Iterator[Rule]:
    name = marker.concept.name
    states = {marker.term, join_term(marker.id, "negative"), join_term(marker.id, "low")}
    wanted = has(
        *(tags.within(SELECTING, term) for term in states),
        tags.named(SELECTING, marker.terms(marker.lineage)),
    )
    yield Rule(
        "conflict.marker",
        marker.id,
        f"Is for {name}-positive tumours",
        has(tags.within(_STATED, marker.id)),
        wanted,
    )
    barred = has(tags.named(tags.EXCLUSION, [marker.term]))
    yield Rule("conflict.marker", marker.id, f"Excludes {name}-{marker.polarity} tumours", barred, wanted)


def prior_classes(drug: ConceptEvidence) -> list[str]:
    """The drug and its classes, short of those as wide as "antineoplastic agents"."""
    vocabulary = drug.vocabulary
    classes = [
        one
        for one in vocabulary.ancestors(drug.id)
        if one.startswith("class:") or (one != CANCER_DRUGS and one in vocabulary.prominent)
    ]
    return [drug.id, *classes, *drug.concept.implies]


def _prior_rule(drug: ConceptEvidence) -> Rule:
    barred = has(tags.named(tags.EXCLUSION, prior_classes(drug)))
    # A trial that asks for the drug, or makes an exception of it, bars only the rest of its class.
    asked_for = has(tags.within(tags.PRIOR, drug.id)) | (
        has(tags.named(tags.ALLOWED, [drug.id])) - has(tags.named(tags.EXCLUSION, [drug.id]))
    )
    return Rule("conflict.prior", drug.id, f"May exclude prior {drug.concept.name}", barred, asked_for)


def _setting_rules(case: Case) -> Iterator[Rule]:
    patient = case.query.patient
    untreated, pretreated = fact(tags.UNTREATED), fact(tags.PRETREATED)
    early, advanced = fact(tags.EARLY), fact(tags.ADVANCED)
    if patient.treated:
        yield Rule("conflict.line", "treated", "Is for untreated patients", untreated, pretreated)
    elif patient.treated is False:
        yield Rule("conflict.line", "treated", "Is for patients who have been treated", pretreated, untreated)
    if patient.stage == "advanced":
        yield Rule("conflict.stage", "stage", "Is for early-stage disease", early, advanced)
    elif patient.stage == "early":
        yield Rule("conflict.stage", "stage", "Is for advanced disease", advanced, early)

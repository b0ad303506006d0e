"""What in a trial may rule the patient out. A conflict lowers a trial and is shown; it never hides it."""

from collections.abc import Iterator
from functools import partial

from trialsift.expander.expansion.case import Case
from trialsift.expander.ranking.disease_conflicts import disease_rules
from trialsift.expander.ranking.rule import Rule
from trialsift.model import tags
from trialsift.model.concepts import CANCER_DRUGS, join_term
from trialsift.model.eligibility.fitness import fitness_in
from trialsift.model.eligibility.stance import TARGETED_THERAPY
from trialsift.model.query import Query, QueryConcept
from trialsift.model.tags import SELECTING
from trialsift.model.tags.checks import any_of, fact, has
from trialsift.model.tags.signs import ConceptSigns, MarkerSigns
from trialsift.model.text.cues import find_cues, kinds_in
from trialsift.model.text.folding import fold
from trialsift.model.vocabulary.derived import BROAD_ALTERATIONS, symbol_of

_AKIN_ALTERATIONS = (("mutation", "loss"), ("amplification", "overexpression"), ("fusion",))
_BISPECIFICS = "D018033"
_MOST_FINDINGS = 12
_ADJECTIVE_REACH = len("inadequately controlled ")
_STATED = tags.REQUIRED


def conflict_rules(case: Case) -> list[Rule]:
    rules = list(_setting_rules(case))
    if case.disease:
        rules += disease_rules(case.disease)
    for marker in case.markers + case.implied:
        rules += _positive_rules(marker) if marker.polarity == "positive" else _negative_rules(marker, case)
    changed = [marker for marker in case.markers if marker.changes and marker.polarity == "positive"]
    for marker in changed:
        had = [other for other in changed if other.gene == marker.gene]
        aimed_at_it = f"class:{symbol_of(marker.gene)}"
        was_targeted = any(case.vocabulary.is_a(drug.id, aimed_at_it) for drug in case.prior)
        rules += _other_change_rules(marker, had, was_targeted)
    for drug in case.prior:
        rules += _prior_rules(drug)
    findings = [c for c in case.query.concepts if c.kind == "disease" and c.role in ("sought", "background")]
    for finding in list({concept.id: concept for concept in findings}.values())[:_MOST_FINDINGS]:
        if not (case.disease and case.vocabulary.is_a(case.disease.id, finding.id)):
            rules.append(_finding_rule(finding, case.query))
    return [rule for rule in rules if rule.sign]


def _finding_rule(finding: QueryConcept, query: Query) -> Rule:
    """A bar on uncontrolled hypertension is no conflict for plain hypertension."""
    before = query.text[max(0, finding.start - _ADJECTIVE_REACH) : finding.start].rpartition(",")[2]
    is_severe = "severe" in kinds_in(find_cues(fold(before)))
    barred = has(tags.named(tags.EXCLUSION + (tags.BARRED_IF_SEVERE if is_severe else ""), [finding.id]))
    wanted = has(tags.within(SELECTING, finding.id))
    return Rule("conflict.finding", finding.id, f"May exclude {finding.name}", barred, wanted)


def _positive_rules(marker: MarkerSigns) -> Iterator[Rule]:
    name, gene = marker.concept.name, marker.vocabulary[marker.gene].name
    general = [one for one in marker.lineage if one not in marker.exact_changes]
    families = [one.replace("gene:", "variant:") + ":mutation" for one in general if one.startswith("gene:")]
    # Criteria say "ALK mutation" of its fusions too.
    if not marker.changes or marker.changes[-1].endswith((":mutation", ":fusion")):
        general += families
    wants_change = marker.change_at(SELECTING) | has(tags.named(tags.WELCOME, marker.exact_changes))
    wants_gene = has(tags.within(_STATED, marker.gene), tags.named(tags.WELCOME, general))
    for ids, wanted in ((marker.exact_changes, wants_change), (general, wants_gene | wants_change)):
        barred = tags.named(tags.EXCLUSION, ids)
        absent = tags.named(SELECTING, (join_term(one, "negative") for one in ids))
        if ids is general and not marker.changes:
            barred += tags.narrower(tags.EXCLUSION, [marker.id])
            absent += tags.narrower(SELECTING, [join_term(marker.id, "negative")])
        yield Rule("conflict.marker", marker.id, f"Excludes {name}", has(barred), wanted)
        yield Rule("conflict.marker", marker.id, f"Is for tumours without {name}", has(absent), wanted)
    if not marker.exact_changes:
        low = has(tags.named(SELECTING, [join_term(marker.gene, "low")]))
        yield Rule("conflict.marker", marker.id, f"Is for {gene}-low tumours", low, wants_gene)


def _other_change_rules(marker: MarkerSigns, had: list[MarkerSigns], was_targeted: bool) -> Iterator[Rule]:
    """A trial of G12C is not one for G12D, nor one of fusions for a mutation; unless one `had` both."""
    reason = f"Is for another change in {marker.vocabulary[marker.gene].name}"
    rule = partial(Rule, "conflict.variant", marker.id, reason)
    own = any_of(one.change_at(tags.ANYWHERE) for one in had)
    broad = marker.changes[-1]
    stem, _, kind = broad.rpartition(":")
    any_change = has(tags.named(_STATED, [marker.gene]))
    if marker.exact_changes and kind == "mutation":
        yield rule(has(tags.narrower(tags.HEADLINE, [broad])), own)
        yield rule(has(tags.narrower(_STATED, [broad])), own | any_change | has(tags.named(_STATED, [broad])))
    akin: tuple[str, ...] = next(group for group in _AKIN_ALTERATIONS if kind in group)
    if was_targeted and marker.exact_changes and kind == "mutation":
        # A resistance mutation, such as ALK G1202R, arises in a fusion that the query may not name.
        akin += ("fusion",)
    others = (
        tags.within(tags.HEADLINE, f"{stem}:{other}") for other in BROAD_ALTERATIONS if other not in akin
    )
    same_kind = (tags.within(tags.ANYWHERE, f"{stem}:{same}") for same in akin)
    yield rule(has(*others), own | any_change | has(*same_kind))


def _negative_rules(marker: MarkerSigns, case: Case) -> Iterator[Rule]:
    name = marker.concept.name
    states = {marker.term, join_term(marker.id, "negative"), join_term(marker.id, "low")}
    wanted = has(
        *(tags.within(SELECTING, term) for term in states),
        tags.named(SELECTING + tags.WELCOME, marker.terms(marker.lineage)),
    )
    yield Rule(
        "conflict.marker",
        marker.id,
        f"Is for {name}-positive tumours",
        has(tags.within(_STATED, marker.id)),
        wanted,
    )
    for family in _namesake_families(marker):
        if not any(other.polarity == "positive" and family in other.lineage for other in case.markers):
            asked = has(tags.named(_STATED, [family, f"variant:{symbol_of(family)}:mutation"]))
            reason = f"Is for {marker.vocabulary[family].name}-positive tumours"
            either_way = wanted | has(tags.within(SELECTING, join_term(family, "negative")))
            yield Rule("conflict.marker", marker.id, reason, asked, either_way)
    barred = has(tags.named(tags.EXCLUSION, [marker.term]))
    yield Rule("conflict.marker", marker.id, f"Excludes {name}-{marker.polarity} tumours", barred, wanted)


def _namesake_families(marker: MarkerSigns) -> list[str]:
    """RAS for KRAS wild-type and IDH for IDH1 wild-type, but not a whole pathway."""
    genes = (one for one in marker.lineage if one.startswith("gene:") and one != marker.gene)
    return [] if marker.exact_changes else [one for one in genes if symbol_of(one) in marker.concept.name]


def prior_classes(drug: ConceptSigns) -> list[str]:
    """The drug and its classes, short of those as wide as "antineoplastic agents"."""
    vocabulary = drug.vocabulary
    classes = [
        one
        for one in vocabulary.ancestors(drug.id)
        if one.startswith("class:")
        or one == _BISPECIFICS
        or (one != CANCER_DRUGS and one in vocabulary.prominent)
    ]
    return [drug.id, *classes, *drug.concept.implies]


def _prior_rules(drug: ConceptSigns) -> Iterator[Rule]:
    """A trial that asks for a drug or a class, or lets it in, bars only the rest of any wider class."""
    rule = partial(Rule, "conflict.prior", drug.id, f"May exclude prior {drug.concept.name}")
    _, *classes = prior_classes(drug)
    targeted = [one for one in classes if one.startswith("class:")]
    asked_for = has(tags.within(tags.PRIOR, drug.id))
    yield rule(has(tags.named(tags.EXCLUSION, [drug.id])), asked_for)
    # A trial that both asks for a class and bars it has a cohort for each.
    asked_for |= has(tags.named(tags.WELCOME, [drug.id]), tags.named(tags.PRIOR, targeted))
    yield rule(has(tags.named(tags.EXCLUSION, targeted)), asked_for)
    asked_for |= has(tags.named(tags.WELCOME, targeted))
    yield rule(has(tags.named(tags.EXCLUSION, (one for one in classes if one not in targeted))), asked_for)
    # Too wide a class to credit a trial for, but one that it may bar.
    if drug.vocabulary.is_a(drug.id, TARGETED_THERAPY):
        asked_for |= has(tags.named(tags.PRIOR + tags.WELCOME, [*classes, TARGETED_THERAPY]))
        yield rule(has(tags.named(tags.EXCLUSION, [TARGETED_THERAPY])), asked_for)


def _setting_rules(case: Case) -> Iterator[Rule]:
    patient = case.query.patient
    untreated, pretreated = fact(tags.UNTREATED), fact(tags.PRETREATED)
    early, advanced = fact(tags.EARLY), fact(tags.ADVANCED)
    if patient.treated:
        # A recurrence after surgery alone still fits a first-line trial for recurrent disease.
        if not case.prior and "recurrent" in kinds_in(find_cues(fold(case.query.text))):
            pretreated |= fact(tags.RECURRENT)
        yield Rule("conflict.line", "treated", "Is for untreated patients", untreated, pretreated)
    elif patient.treated is False:
        yield Rule("conflict.line", "treated", "Is for patients who have been treated", pretreated, untreated)
    fitness = fitness_in(fold(case.query.text), 0, len(case.query.text))
    for own, other, whom in ((tags.FIT, tags.UNFIT, "unfit"), (tags.UNFIT, tags.FIT, "fit")):
        if fitness.keys() == {own}:
            reason = f"Is for patients {whom} for intensive chemotherapy"
            yield Rule("conflict.line", "fitness", reason, fact(other), fact(own))
    if patient.stage == "advanced":
        yield Rule("conflict.stage", "stage", "Is for disease that has not spread", early, advanced)
    elif patient.stage == "early":
        yield Rule("conflict.stage", "stage", "Is for advanced disease", advanced, early)

"""The ways in which a trial can speak of the patient's disease, marker or drug, as checks on its tags."""

from collections.abc import Iterable
from functools import cached_property

from trialsift.model import tags
from trialsift.model.concepts import (
    BLOOD_CANCER,
    CANCER_DRUGS,
    NEOPLASMS,
    SITELESS_CANCERS,
    SOLID_TUMOR,
    join_term,
    split_term,
)
from trialsift.model.tags import SELECTING, STUDIED
from trialsift.model.tags.checks import Check, any_of, fact, has
from trialsift.model.vocabulary.derived import BROAD_ALTERATIONS, gene_of, symbol_of
from trialsift.model.vocabulary.table import Vocabulary

BASKETS = (SOLID_TUMOR, BLOOD_CANCER, NEOPLASMS)
_BISPECIFICS = "D018033"
_PATHWAY_DRUGS = 8
_NEAR_PARENTS = 2


class ConceptSigns:
    """`relatives` are the ids that may stand in for the concept; with None, subtypes do not either."""

    def __init__(self, term: str, vocabulary: Vocabulary, relatives: Iterable[str] | None) -> None:
        self.term = term
        self.id, self.polarity = split_term(term)
        self.vocabulary = vocabulary
        self.concept = vocabulary[self.id]
        self._with_narrower = relatives is not None
        self.relatives = list(relatives or ())

    def at(self, sections: str) -> Check:
        with_narrower = self._with_narrower and self.concept.kind != "term"
        return has(tags.within(sections, self.term) if with_narrower else tags.named(sections, [self.term]))

    @cached_property
    def anywhere(self) -> Check:
        return self.at(tags.ANYWHERE)


class DrugSigns(ConceptSigns):
    @cached_property
    def with_classes(self) -> list[str]:
        """The drug and its classes, short of those as wide as "antineoplastic agents"."""
        known = self.vocabulary.prominent
        classes = (
            one
            for one in self.vocabulary.ancestors(self.id)
            if one.startswith("class:") or one == _BISPECIFICS or (one != CANCER_DRUGS and one in known)
        )
        return [self.id, *classes, *self.concept.implies]


class DiseaseSigns(ConceptSigns):
    @cached_property
    def is_cancer(self) -> bool:
        return self.vocabulary.is_a(self.id, NEOPLASMS)

    @cached_property
    def parent(self) -> Check:
        """The trial takes in a supertype whole: by its headline or, if it is a basket, in its criteria."""
        listed = any_of(
            has(tags.named(tags.INCLUSION, [one])) - has(tags.narrower(SELECTING, [one]))
            for one in self._near_parents
        )
        return has(tags.named(tags.SCOPE, (one for one in self.relatives if one not in BASKETS))) | (
            listed & self.basket
        )

    @cached_property
    def is_subject(self) -> Check:
        """The trial is about the disease, or about a near parent as a colorectal one is for colon cancer."""
        return self.at(tags.HEADLINE) | has(tags.named(tags.SCOPE, self._near_parents))

    @cached_property
    def _near_parents(self) -> list[str]:
        return [one for one in self.relatives if one not in (*BASKETS, *SITELESS_CANCERS)][:_NEAR_PARENTS]

    @cached_property
    def basket(self) -> Check:
        return has(tags.named(tags.SCOPE, (one for one in self.relatives if one in BASKETS)))

    @cached_property
    def fits(self) -> Check:
        return self.at(SELECTING) | self.parent

    @cached_property
    def open_to(self) -> Check:
        """The trial may take this disease, though perhaps only with the right marker."""
        return self.fits | self.basket | (fact(tags.UNREAD) if self.is_cancer else has())


class MarkerSigns(ConceptSigns):
    """`drugs` are those that target the marker."""

    def __init__(
        self, term: str, vocabulary: Vocabulary, relatives: Iterable[str] | None, drugs: Iterable[str]
    ) -> None:
        super().__init__(term, vocabulary, relatives)
        self.drugs = list(drugs)
        self.lineage = [self.id, *vocabulary.ancestors(self.id)]
        self.gene = gene_of(self.id)
        self.changes = self.lineage[: self.lineage.index(self.gene)]
        # V600E and V600, but not "mutation".
        self.exact_changes = [one for one in self.changes if one.rpartition(":")[2] not in BROAD_ALTERATIONS]

    def terms(self, ids: Iterable[str]) -> list[str]:
        return [join_term(one, self.polarity) for one in ids]

    def gene_at(self, sections: str) -> Check:
        """Any change of a gene is a change of that gene, with or without related concepts."""
        return has(tags.within(sections, join_term(self.gene, self.polarity)))

    def site_at(self, sections: str) -> Check:
        """The patient's own change, or the codon or exon that it lies in."""
        if not self.changes:
            return has()
        return has(tags.within(sections, self.term), tags.named(sections, self.terms(self.exact_changes)))

    def change_at(self, sections: str) -> Check:
        """Like `site_at`, but "L861Q in exon 21" does not speak for every change in exon 21."""
        exons = self.terms(one for one in self.exact_changes[1:] if one.rpartition("exon")[2].isdigit())
        whole_exon = has(tags.named(sections, exons))
        return has(self.site_at(sections).tags - whole_exon.tags) | (
            whole_exon - has(tags.narrower(sections, exons))
        )

    def family_at(self, sections: str) -> Check:
        families = self.terms(self.relatives)
        changes = (f"variant:{symbol_of(family)}:{kind}" for family in self.relatives for kind in self._kinds)
        # Whoever is HER2-low is HER2-negative too.
        wider = [join_term(self.gene, "negative")] if self.polarity == "low" else []
        return has(tags.named(sections, [*families, *self.terms(changes), *wider]))

    @cached_property
    def _kinds(self) -> tuple[str, ...]:
        if self.concept.kind == "marker":
            return ()
        return (
            (self.changes[-1].rpartition(":")[2],)
            if self.changes
            else ("mutation", "fusion", "amplification")
        )

    @cached_property
    def selected(self) -> Check:
        return self.gene_at(SELECTING + tags.KEYWORD) | self.family_at(SELECTING)

    @cached_property
    def mentioned(self) -> Check:
        return self.gene_at(tags.ANYWHERE)

    @cached_property
    def discussed(self) -> Check:
        """The gene matters to the trial in some way: in either state, or as the target of drugs."""
        states = (
            tags.within(tags.INCLUSION + tags.BODY, term)
            for term in (self.gene, join_term(self.gene, "negative"))
        )
        return self.mentioned | has(*states) | self.class_at(tags.ANYWHERE + tags.EXCLUSION + tags.ALLOWED)

    @cached_property
    def in_any_state(self) -> Check:
        sections = tags.ANYWHERE + tags.EXCLUSION + tags.ALLOWED
        return self.mentioned | has(
            tags.within(sections, self.gene), tags.within(sections, join_term(self.gene, "negative"))
        )

    @cached_property
    def drug_given(self) -> Check:
        return has(tags.named(STUDIED, (drug for drug in self.drugs if not drug.startswith("class:"))))

    @cached_property
    def pathway_drug_given(self) -> Check:
        """The trial gives any drug against what the best known drugs for the marker aim at."""
        broader = (
            one for drug in self.drugs[:_PATHWAY_DRUGS] for one in (drug, *self.vocabulary.ancestors(drug))
        )
        return has(*(tags.within(STUDIED, one) for one in broader if one.startswith("class:")))

    @cached_property
    def involved(self) -> Check:
        return self.mentioned | self.pathway_drug_given

    def class_at(self, sections: str) -> Check:
        """The trial speaks of drugs against the gene as a class."""
        return has(tags.named(sections, (drug for drug in self.drugs if drug.startswith("class:"))))

    @cached_property
    def implicated(self) -> Check:
        """The trial speaks of the gene's family or of a drug against it."""
        return self.family_at(SELECTING) | self.targeted

    @cached_property
    def targeted(self) -> Check:
        return self.drug_given | self.class_at(STUDIED + tags.KEYWORD + tags.SUMMARY)

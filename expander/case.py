"""An expansion as evidence to look for: the diagnosis, the markers, and the rest."""

from trialsift.expander.expand import MOST_CONCEPTS, leading_concepts
from trialsift.expander.expansion import AdditionKind, Expansion
from trialsift.model.concepts import MARKER_KINDS, split_term
from trialsift.model.evidence import ConceptEvidence, DiseaseEvidence, MarkerEvidence
from trialsift.model.vocabulary import Vocabulary


class Case:
    def __init__(self, expansion: Expansion, vocabulary: Vocabulary) -> None:
        self.expansion = expansion
        self.vocabulary = vocabulary
        self.query = query = expansion.query
        self.disease: DiseaseEvidence | None = None
        self.markers: list[MarkerEvidence] = []
        self.drugs: list[ConceptEvidence] = []
        self.topics: list[ConceptEvidence] = []
        for concept in leading_concepts(query):
            relatives = self._added("related", concept.id) if expansion.arm.related else None
            if concept.id == query.diagnosis:
                self.disease = DiseaseEvidence(concept.id, vocabulary, relatives)
            elif concept.kind in MARKER_KINDS:
                self.markers.append(
                    MarkerEvidence(concept.term, vocabulary, relatives, self._added("drugs", concept.id))
                )
            else:
                group = self.drugs if concept.kind == "drug" else self.topics
                group.append(ConceptEvidence(concept.id, vocabulary, relatives))
        self.prior = [
            ConceptEvidence(drug.id, vocabulary, ())
            for drug in query.with_role("prior")
            if drug.polarity == "positive"
        ][-MOST_CONCEPTS:]
        # Such as HER2-negative for a triple-negative cancer: they can conflict, but are not searched for.
        stated = {marker.gene for marker in self.markers}
        implied = self.disease.concept.implies if self.disease else ()
        self.implied = [
            MarkerEvidence(term, vocabulary, (), ()) for term in implied if split_term(term)[0] not in stated
        ]

    def _added(self, kind: AdditionKind, origin: str) -> list[str]:
        return [addition.id for addition in self.expansion.added(kind) if addition.origin == origin]

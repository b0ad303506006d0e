"""An expansion as evidence to look for: the diagnosis, the markers, and the rest."""

from trialsift.expander.expansion.arms import AdditionKind, Expansion
from trialsift.expander.expansion.expand import MOST_CONCEPTS, leading_concepts
from trialsift.model.concepts import MARKER_KINDS, split_term
from trialsift.model.tags.signs import ConceptSigns, DiseaseSigns, MarkerSigns
from trialsift.model.vocabulary.table import Vocabulary


class Case:
    def __init__(self, expansion: Expansion, vocabulary: Vocabulary) -> None:
        self.expansion = expansion
        self.vocabulary = vocabulary
        self.query = query = expansion.query
        self.disease: DiseaseSigns | None = None
        self.markers: list[MarkerSigns] = []
        self.drugs: list[ConceptSigns] = []
        self.topics: list[ConceptSigns] = []
        for concept in leading_concepts(query):
            relatives = self._added("related", concept.id) if expansion.arm.related else None
            if concept.id == query.diagnosis:
                self.disease = DiseaseSigns(concept.id, vocabulary, relatives)
            elif concept.kind in MARKER_KINDS:
                self.markers.append(
                    MarkerSigns(concept.term, vocabulary, relatives, self._added("drugs", concept.id))
                )
            else:
                group = self.drugs if concept.kind == "drug" else self.topics
                group.append(ConceptSigns(concept.id, vocabulary, relatives))
        had = [drug.id for drug in query.with_role("prior") if drug.polarity == "positive"]
        # Such as HER2-negative for a triple-negative cancer: they can conflict, but are not searched for.
        self.implied: list[MarkerSigns] = []
        for term in self.disease.concept.implies if self.disease else ():
            implied = vocabulary[split_term(term)[0]]
            if implied.kind == "drug":
                had.append(implied.id)
            elif all(marker.gene != implied.id for marker in self.markers):
                self.implied.append(MarkerSigns(term, vocabulary, (), ()))
        self.prior = [ConceptSigns(drug, vocabulary, ()) for drug in dict.fromkeys(had)][-MOST_CONCEPTS:]

    def _added(self, kind: AdditionKind, origin: str) -> list[str]:
        return [addition.id for addition in self.expansion.added(kind) if addition.origin == origin]

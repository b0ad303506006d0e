"""An expansion as evidence to look for: the diagnosis, the markers, and the rest."""

from trialsift.expander.expansion.arms import AdditionKind, Expansion
from trialsift.expander.expansion.expand import MOST_CONCEPTS, leading_concepts
from trialsift.model.concepts import MARKER_KINDS
from trialsift.model.tags.signs import ConceptSigns, DiseaseSigns, DrugSigns, MarkerSigns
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
        had = (
            one.id
            for one in (*query.patient.medications, *query.patient.therapies)
            if vocabulary[one.id].kind == "drug"
        )
        self.prior = [DrugSigns(drug, vocabulary, ()) for drug in dict.fromkeys(had)][-MOST_CONCEPTS:]

    def _added(self, kind: AdditionKind, origin: str) -> list[str]:
        return [addition.id for addition in self.expansion.added(kind) if addition.origin == origin]

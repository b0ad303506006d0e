"""An expansion as evidence to look for: the diagnosis, the markers, and the rest."""

from functools import cached_property

from trialsift.expander.expansion.arms import AdditionKind, Expansion
from trialsift.expander.expansion.drivers import by_importance
from trialsift.expander.expansion.expand import leading_concepts
from trialsift.model.concepts import MARKER_KINDS
from trialsift.model.eligibility.assess import Assessor
from trialsift.model.tags.signs import ConceptSigns, DiseaseSigns, DrugSigns, MarkerSigns
from trialsift.model.vocabulary.table import Vocabulary


class Case:
    def __init__(self, expansion: Expansion, vocabulary: Vocabulary, inflates_bm25: bool = False) -> None:
        self.expansion = expansion
        self.inflates_bm25 = inflates_bm25
        self.vocabulary = vocabulary
        self.query = query = expansion.query
        self.disease: DiseaseSigns | None = None
        self.markers: list[MarkerSigns] = []
        self.drugs: list[ConceptSigns] = []
        self.topics: list[ConceptSigns] = []
        # What is sought beside the leading concepts. It counts together, and nothing is added for it.
        self.minor_markers: list[MarkerSigns] = []
        self.minor_concepts: list[ConceptSigns] = []
        self.importance = {marker.term: share for marker, share in by_importance(query, vocabulary)}
        leading = {concept.term: concept for concept in leading_concepts(query, vocabulary)}
        for concept in (leading | {one.term: one for one in query.with_role("sought")}).values():
            is_leading = concept.term in leading
            relatives = self._added("related", concept.id) if expansion.arm.related else None
            if concept.id == query.diagnosis:
                self.disease = DiseaseSigns(concept.id, vocabulary, relatives)
            elif concept.kind in MARKER_KINDS:
                signs = MarkerSigns(concept.term, vocabulary, relatives, self._added("drugs", concept.id))
                (self.markers if is_leading else self.minor_markers).append(signs)
            else:
                group = self.drugs if concept.kind == "drug" else self.topics
                (group if is_leading else self.minor_concepts).append(
                    ConceptSigns(concept.id, vocabulary, relatives)
                )
        # Everyday drugs do not decide a cancer trial.
        taken = query.patient.therapies
        if not query.is_oncology:
            taken = [*query.patient.medications, *taken]
        had = dict.fromkeys(one.id for one in taken if vocabulary[one.id].kind == "drug")
        self.prior = [DrugSigns(drug, vocabulary, ()) for drug in had]

    @cached_property
    def assessor(self) -> Assessor:
        """One for ranking and explaining, so that each criterion is judged once."""
        return Assessor(self.query.patient, self.vocabulary)

    def _added(self, kind: AdditionKind, origin: str) -> list[str]:
        return [addition.id for addition in self.expansion.added(kind) if addition.origin == origin]

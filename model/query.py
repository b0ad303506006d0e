"""What was understood of a query or a pasted note."""

from collections.abc import Container
from typing import Literal, get_args

from msgspec import Struct, field

from trialsift.model.concepts import Kind, Polarity, join_term
from trialsift.model.patient import Patient

MAX_QUERY_CHARACTERS = 20_000

# sought: what trials should be about (the diagnosis, a marker, a drug asked for).
# prior: therapy that the patient has had, or with negative polarity has not.
# background: the patient's other findings, which count for less.
# ignored: negated findings and family history. unwanted: typed as `-word`.
Role = Literal["sought", "prior", "background", "ignored", "unwanted"]


class Reading(Struct):
    id: str
    name: str
    kind: Kind


class QueryConcept(Struct):
    id: str
    name: str
    kind: Kind
    start: int
    end: int
    text: str
    polarity: Polarity = "positive"
    role: Role = "sought"
    # Other things that `text` can mean: offered, never applied.
    alternatives: list[Reading] = []

    @property
    def term(self) -> str:
        return join_term(self.id, self.polarity)


class Suggestion(Struct):
    """`text[start:end]` may be a misspelling of `replacement`."""

    start: int
    end: int
    replacement: str


class Edits(Struct, frozen=True):
    """A user's corrections to what was understood and added."""

    # Ids of concepts and additions, or `age`, `sex`, `stage`, `treated`, `ecog`.
    removed: frozenset[str] = frozenset()
    # Ids of alternative readings, each applied to the words that it was offered for.
    chosen: frozenset[str] = frozenset()
    # What a form or a laboratory's file states, beside the text or in place of it.
    patient: Patient | None = None


NO_EDITS = Edits()


def synonyms_id(concept_id: str) -> str:
    """What `Edits.removed` holds to search a concept by its typed name alone."""
    return f"synonyms:{concept_id}"


class Query(Struct):
    text: str
    concepts: list[QueryConcept] = []
    # The id of the disease that leads.
    diagnosis: str | None = None
    # How much speaks for each disease as the diagnosis, from 0 to 1.
    salience: dict[str, float] = {}
    patient: Patient = field(default_factory=Patient)
    # The typed words, less `-word`, NCT ids and quotation marks.
    words: str = ""
    # The words that name no concept and say nothing of the patient.
    other_words: list[str] = []
    phrases: list[str] = []
    unwanted: list[str] = []
    nct_ids: list[str] = []
    suggestions: list[Suggestion] = []
    is_note: bool = False
    # The diagnosis is a cancer or, with none, a marker is sought.
    is_oncology: bool = False
    # `age` or `sex`, if trials that it does not fit are to be listed too.
    unfiltered: list[str] = []

    def filters_by(self, fact: Literal["age", "sex"]) -> bool:
        is_certain = self.patient.age_certain if fact == "age" else self.patient.sex_certain
        return is_certain and fact not in self.unfiltered

    def with_role(self, role: Role, kinds: Container[str] = get_args(Kind)) -> list[QueryConcept]:
        """Each term once, in the order typed."""
        found = (c for c in reversed(self.concepts) if c.role == role and c.kind in kinds)
        return sorted(
            {concept.term: concept for concept in found}.values(), key=lambda concept: concept.start
        )

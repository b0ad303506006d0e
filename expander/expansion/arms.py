"""The arms that can be compared, and what expanding a query gives."""

from typing import Literal

from msgspec import Struct

from trialsift.model.errors import InputError
from trialsift.model.query import Query

AdditionKind = Literal["synonyms", "related", "drugs", "recommended", "conditions"]


class Arm(Struct, frozen=True, forbid_unknown_fields=True):
    """One way to expand and rank. With every kind of addition off, it is BM25 on the typed words."""

    name: str
    # Concepts, under any of their names. The other kinds build on these.
    synonyms: bool = True
    # Subtypes and parents of a disease, basket trials, gene families, drug classes.
    related: bool = True
    # Drugs that target the patient's markers.
    drugs: bool = True
    # From collaborative filtering: MeSH terms, and the conditions that a note's findings point to.
    recommended: bool = True
    # Replacements for learned weights, by feature name.
    weights: dict[str, float] = {}
    # Which of the load's recommenders to ask; its first when None.
    recommender: str | None = None


ARMS = {
    "raw": Arm("raw", synonyms=False, related=False, drugs=False, recommended=False),
    "synonyms": Arm("synonyms", recommended=False),
    "expanded": Arm("expanded"),
}
DEFAULT_ARM = ARMS["expanded"]


def arm_named(name: str) -> Arm:
    if name not in ARMS:
        raise InputError(f"There is no arm {name!r}; choose {', '.join(ARMS)}.")
    return ARMS[name]


class Addition(Struct):
    """Something that was not typed and changes the search. `Edits.removed` takes its id."""

    id: str
    name: str
    kind: AdditionKind
    # Where it comes from, in words: "MeSH", "targets EGFR L858R", "collaborative filtering".
    source: str
    weight: float
    # The id of the typed concept that it was added for, if there is one.
    origin: str | None = None
    # For synonyms: the other names that match.
    names: list[str] = []


class Expansion(Struct):
    query: Query
    arm: Arm
    additions: list[Addition] = []
    # The query's words, with their weights.
    words: dict[str, float] = {}
    # What the trials nearest to those words are for, the patient's own diseases included, with weights.
    likely: dict[str, float] = {}
    # The ids of the very nearest to a note, which are hits however the note was read.
    nearest: list[str] = []

    def added(self, kind: AdditionKind) -> list[Addition]:
        return [addition for addition in self.additions if addition.kind == kind]

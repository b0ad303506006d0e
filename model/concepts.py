"""Concepts, and their mentions in a text.

A *term* is a concept's id, followed by its polarity unless that is positive: `gene:ERBB2~negative`.
"""

from typing import Literal, cast

from msgspec import Struct

# A `term` is a MeSH descriptor of none of the other kinds, such as a procedure or an organ.
Kind = Literal["disease", "gene", "variant", "marker", "drug", "term"]
Polarity = Literal["positive", "negative", "low"]
# Where some words start and end in a text.
Span = tuple[int, int]

PLATINUM_RESISTANCE = "marker:platinum-resistance"
MARKER_KINDS = frozenset({"gene", "variant", "marker"})

NEOPLASMS = "D009369"
SOLID_TUMOR = "disease:solid-tumor"
BLOOD_CANCER = "D019337"
INFECTIONS = "D007239"
CANCER_DRUGS = "D000970"
# Adenocarcinoma, squamous cell and small cell carcinoma.
HISTOLOGIES = ("D000230", "D002294", "D018288")
# With "cancer" and "carcinoma", the names that say nothing of the organ.
SITELESS_CANCERS = (NEOPLASMS, "D002277", *HISTOLOGIES)


class Concept(Struct, frozen=True, array_like=True, omit_defaults=True):
    id: str
    name: str
    kind: Kind
    # Broader concepts: a disease's supertypes, a gene's family, a drug's classes.
    parents: tuple[str, ...] = ()
    # Other names as people write them, the best known first.
    synonyms: tuple[str, ...] = ()
    # Terms that hold for whoever has this one, as HER2-negative does for triple-negative breast cancer.
    implies: tuple[str, ...] = ()
    mesh_trees: tuple[str, ...] = ()


class Mention(Struct, gc=False):
    """`text[start:end]` names the concept `id`."""

    id: str
    kind: Kind
    start: int
    end: int
    polarity: Polarity = "positive"
    # What the words around it say of it, by the roles that `text/rules/` gives.
    context: frozenset[str] = frozenset()

    @property
    def term(self) -> str:
        return join_term(self.id, self.polarity)


def join_term(concept_id: str, polarity: Polarity) -> str:
    return concept_id if polarity == "positive" else f"{concept_id}~{polarity}"


def split_term(term: str) -> tuple[str, Polarity]:
    concept_id, _, polarity = term.partition("~")
    return concept_id, cast(Polarity, polarity or "positive")


def is_mesh_descriptor(concept_id: str) -> bool:
    return concept_id[0] == "D" and concept_id[1:].isdigit()

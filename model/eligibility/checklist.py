"""A patient set against a trial, as users see it."""

from typing import Literal

from msgspec import Struct

from trialsift.model.concepts import Span
from trialsift.model.eligibility.requirements import Side

Verdict = Literal["passes", "fails", "unknown"]


class Item(Struct):
    text: str
    side: Side
    verdict: Verdict
    reason: str
    # What the patient's record says, and the id of that fact or of the one that is missing.
    fact: str = ""
    id: str = ""
    # `title` is what the titles and conditions ask for, and `limit` a failed limit of age or sex.
    # A heading, and a detail that belongs to another criterion, have no verdict of their own and are not
    # counted.
    kind: Literal["criterion", "title", "limit", "heading", "detail"] = "criterion"
    # Where `text` stands in the criteria, and the position in `items` of the line that it stands under.
    span: Span | None = None
    parent: int | None = None
    depth: int = 0
    bullet: str = ""
    cohorts: list[str] = []


class Tally(Struct):
    """How many criteria of a cohort pass, fail and are unknown."""

    # None where the trial has no cohorts.
    cohort: str | None
    passes: int
    fails: int
    unknown: int


class Checklist(Tally):
    items: list[Item]


class Question(Struct, frozen=True):
    """A fact that the patient's record lacks."""

    # The id of a concept or of a measure, or else `diagnosis`, `stage`, `treated`, `prior_lines` or
    # `fitness`.
    id: str
    kind: Literal["marker", "therapy", "finding", "measure", "field"]

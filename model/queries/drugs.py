"""What each treatment that a chart names is to the patient: had, never had, sought, or none of these."""

from typing import Literal

from trialsift.model.queries.chart import Sentence, is_the_patients
from trialsift.model.text.tokens import TREATMENTS, Token

Standing = Literal["had", "never", "sought", "unrelated"]

# With one of these in its sentence, a drug is being told of.
_TELLING = frozenset({"narrative", "then", "time", "progressing", "failure", "dosing"})
_LINES = frozenset({"second line", "third line", "fourth line", "fifth line"})


def standing_of(token: Token, sentence: Sentence) -> Standing:
    context = token.context
    if "negation" in context and "family" not in context:
        return "never" if not _is_well_on_it(token) else "had"
    if "forgone" in context or "allergy" in context or "family" in context:
        return "unrelated"
    if "advice" in context:
        return (
            "sought"
            if "failure" not in context and "resistance section" not in sentence.section
            else "unrelated"
        )
    if "plan" in context and _is_nearer(token, "plan", "prior"):
        return "sought"
    if not is_the_patients(token):
        return "unrelated"
    if "prior" in context or sentence.section & {"medication section", "course section", "history section"}:
        return "had"
    if "plan section" in sentence.section and not any(
        one.roles & {"progressing", "failure"} and one.start > token.start for one in sentence.tokens
    ):
        return "sought"
    return "had" if _is_told_of(token, sentence) else "sought"


def _is_well_on_it(token: Token) -> bool:
    """ "No recurrence on anastrozole" denies the recurrence."""
    taking = token.context.get("ongoing")
    return taking is not None and taking.start > token.context["negation"].end


def _is_nearer(token: Token, role: str, other: str) -> bool:
    """ "We recommend four cycles of X" is a plan, though "cycles of" stands nearer."""
    if other not in token.context:
        return True
    first, second = token.context[role], token.context[other]
    return first.start > token.start or "failure" not in second.roles


def _is_told_of(token: Token, sentence: Sentence) -> bool:
    tokens = sentence.tokens
    if token.kind == "procedure" and not sentence.is_terse:
        return True
    for at, one in enumerate(tokens):
        is_dose = (
            one.kind == "number" and one.value.unit in ("mg", "ug", "g", "gy") and one.start > token.start
        )
        is_combined = (
            one.kind in TREATMENTS
            and "prior" in one.context
            and one.start > token.start
            and "negation" not in one.context
        )
        is_listed = bool(one.roles & _LINES) and any(earlier.kind == "drug" for earlier in tokens[:at])
        is_course = (
            not one.roles.isdisjoint(_TELLING)
            and is_the_patients(one)
            and not (one.roles & {"progressing", "failure"} and one.start < token.start)
        )
        if one.kind == "date" or is_dose or is_combined or is_listed or is_course:
            return True
    return False

"""Reads what a clause asks for."""

from msgspec import Struct

from trialsift.model.eligibility.atoms import (
    is_unread,
)
from trialsift.model.eligibility.joining import joined
from trialsift.model.eligibility.requirements import (
    UNREAD,
    Diagnosed,
    Requirement,
    When,
    all_of,
)
from trialsift.model.eligibility.terms import Term, terms_in
from trialsift.model.text.tokens import TREATMENTS, Token
from trialsift.model.vocabulary.cancers import are_apart
from trialsift.model.vocabulary.table import Vocabulary


class Wants(Struct, gc=False):
    requirement: Requirement | None
    cancers: list[Token]
    # Words that were not understood may name a further cancer.
    has_unread_cancer: bool = False


def wants_in(tokens: list[Token], vocabulary: Vocabulary, is_title: bool = False) -> Wants:
    """The cancers are given apart, since a trial may list its other ones on other lines."""
    asked = _without_definitions(tokens)
    terms = terms_in(asked, is_title)
    cancers = [term for term in terms if term.sort == "cancer"]
    parts = [
        When(Diagnosed(own), whole) if own else whole
        for own, run in _by_cancer(terms, vocabulary)
        if (whole := joined([term for term in run if term.sort != "cancer"]))
    ]
    if not is_title and (
        len(asked) < len(tokens)
        or any(is_unread(one) and (one.gap or "both" not in one.roles) for one in tokens)
    ):
        parts.append(UNREAD)
    return Wants(
        all_of(parts) if parts else None,
        [one.token for one in cancers],
        any(one.has_unread_rival for one in cancers),
    )


def _without_definitions(tokens: list[Token]) -> list[Token]:
    """In "HER2-negative (defined as IHC 1+)", the definition asks for nothing more than its name."""
    kept: list[Token] = []
    depth, dropped_from = 0, None
    for token in tokens:
        depth += ("(" in token.roles) - (")" in token.roles)
        if dropped_from is not None and (depth < dropped_from or token is tokens[-1]):
            dropped_from = None
        elif dropped_from is None and "definition" in token.roles:
            name = next((one for one in reversed(kept) if one.kind != "cue" or one.gap), None)
            is_named = name and (name.kind in ("marker", "extent") or name.kind in TREATMENTS)
            dropped_from = depth if is_named and not token.gap else None
        elif dropped_from is None and "examples" in token.roles and any(map(_is_a_ceiling, kept)):
            # "Up to two regimens, including vaccines" asks for no vaccine.
            dropped_from = depth
        if dropped_from is None or token.kind == "measure" or "cancer" in token.roles:
            kept.append(token)
    return kept


def _is_a_ceiling(token: Token) -> bool:
    return "count" in token.context and token.context["count"].value.low < 1


def _by_cancer(terms: list[Term], vocabulary: Vocabulary) -> list[tuple[tuple[str, ...], list[Term]]]:
    """In "EGFR-mutant NSCLC or untreated melanoma", each cancer has its own terms."""
    named = [
        at for at, term in enumerate(terms) if term.sort == "cancer" and "siteless" not in term.token.roles
    ]
    ids = [terms[at].token.id for at in named]
    if len(ids) < 2 or not any(
        one != ids[0] and (are_apart(one, ids[0], vocabulary) or "solid" in one + ids[0]) for one in ids
    ):
        return [((), terms)]
    between = [term for term in terms[named[0] : named[-1]] if term.sort != "cancer"]
    if not between and not any(term.sort == "marker" for term in terms[: named[0]]):
        return [((), terms)]
    runs: list[tuple[tuple[str, ...], list[Term]]] = []
    start = 0
    for at, following in zip(named, [*named[1:], None], strict=True):
        end = len(terms)
        if following:
            cuts = [
                to
                for to in range(at + 1, following + 1)
                if not terms[to].joints.isdisjoint((",", ";", "or", "and"))
            ]
            has_treatment = any(terms[to].sort == "treatment" for to in range(at, following))
            end = cuts[-1 if has_treatment else 0] if cuts else following
        runs.append(((terms[at].token.id,), terms[start:end]))
        start = end
    return runs

"""Joins the terms of a clause: runs of alike things first, as their "or", "and" and commas say."""

from itertools import groupby

from trialsift.model.eligibility.atoms import (
    METASTATIC,
)
from trialsift.model.eligibility.requirements import (
    Not,
    Received,
    Requirement,
    Staged,
    all_of,
    any_of,
    in_doubt,
    rewritten,
)
from trialsift.model.eligibility.terms import Term

_REGIONAL = Staged("regional")


def joined(terms: list[Term]) -> Requirement | None:
    """Alike terms are joined first. An "or" between unlike ones joins just those two."""
    parts: list[Requirement] = []
    sorts: list[str] = []
    for sort, alike in groupby(terms, key=lambda term: term.sort):
        run = list(alike)
        if parts and ("or" in run[0].joints or ("/" in run[0].joints and sort == "treatment")):
            # "Stage III with an effusion or stage IV": the first choice starts with the like of the second.
            first = max((at for at, one in enumerate(sorts) if one == sort), default=len(parts) - 1)
            parts[first:], sorts[first:] = [any_of((all_of(parts[first:]), _run(run)))], [sort]
        else:
            parts.append(_run(run))
            sorts.append(sort)
    return all_of(parts) if parts else None


def _run(terms: list[Term]) -> Requirement:
    options = [in_doubt(term.requirement) if term.has_unread_rival else term.requirement for term in terms]
    if len(options) == 1:
        return options[0]
    is_choice = [_is_choice(terms, at) for at in range(1, len(terms))]
    # "Unresectable stage III or stage IV" is a choice of two, but "A or B, and C" asks for C.
    is_stage = terms[0].sort == "extent"
    inner, outer = (all_of, any_of) if is_stage else (any_of, all_of)
    groups = [[options[0]]]
    for option, choice in zip(options[1:], is_choice, strict=True):
        if choice != is_stage:
            groups[-1].append(option)
        else:
            groups.append([option])
    whole = outer(map(inner, groups))
    if is_stage and METASTATIC in options:
        # Beside "metastatic", "locally advanced" means beyond cure.
        return rewritten(whole, lambda atom, _: Staged("advanced") if atom == _REGIONAL else None)
    return whole


def _is_choice(terms: list[Term], at: int) -> bool:
    term, last = terms[at], terms[at - 1]
    joints = term.joints
    if term.sort == "treatment" and "including" in joints and "any of" not in joints:
        return False
    if not joints.isdisjoint(("or", "examples", "any of")):
        return True
    if term.sort == "marker":
        if term.token.start == last.token.start:
            return term.token.id.startswith("variant:") and not isinstance(term.requirement, Not)
        is_opposite = isinstance(term.requirement, Not) or isinstance(last.requirement, Not)
        if not joints.isdisjoint(("/", "(")):
            return not is_opposite
    elif term.sort == "extent":
        is_numbered = bool(term.token.roles & last.token.roles & {"stage", "tnm"})
        if not joints.isdisjoint(("/", "(")) or (joints and is_numbered) or "and" in joints:
            return True
    elif term.sort == "treatment" and not joints.isdisjoint(("/", "(", ")")):
        return not (isinstance(last.requirement, Received) and not last.token.id and "(" in joints)
    elif term.sort == "measure" and term.token.value[0].is_second and "and" not in joints:
        return True
    if joints.isdisjoint((",", ";")) or "and" in joints:
        return False
    following = (later.joints for later in terms[at + 1 :] if later.joints - {",", ";"})
    return (
        "or" in next(following, ())
        or (terms[-1].has_unread_rival and term.sort != "measure")
        or any("any of" in one.joints or "examples" in one.joints for one in terms[:at])
    )

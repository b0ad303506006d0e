"""Reads what a clause asks for: runs of alike things, joined as their "or", "and" and commas say."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from trialsift.model.eligibility.atoms import (
    METASTATIC,
    OF_A_LINE,
    atom_of,
    has_unread_gap,
    is_spoken_of,
    is_unread,
)
from trialsift.model.eligibility.bars import any_present
from trialsift.model.eligibility.clauses import TARGETS
from trialsift.model.eligibility.requirements import (
    UNREAD,
    Diagnosed,
    Not,
    Received,
    Requirement,
    Staged,
    When,
    all_of,
    any_of,
    negated,
    rewritten,
)
from trialsift.model.text.tokens import TREATMENTS, Token
from trialsift.model.vocabulary.cancers import are_apart
from trialsift.model.vocabulary.table import Vocabulary

# Beside "or", which counts only where what follows it was understood.
_JOINTS = frozenset(
    {",", ";", "and", "/", "(", ")", "examples", "including", ":", "any of", "relative", "waiver"}
)
_DISEASE_WORDS = frozenset({"disease", "cancer", "tumor", "tumors", "tumour", "malignancy"})
_NOT_THE_DISEASE = frozenset(
    {"biopsy", "lesion", "lesions", "site", "sites", "workup", "work", "tissue", "lymph", "node", "nodes"}
)
_STAND_ALONE = frozenset(
    {
        "stage",
        "tnm",
        "untreated",
        "new",
        "nonmetastatic",
        "refractory",
        "progressing",
        "pretreated",
        "remission",
    }
)
_OF_TREATMENT = frozenset({"untreated", "pretreated", "refractory", "progressing"}) | OF_A_LINE - {"adjuvant"}
_REGIONAL = Staged("regional")


class Term(Struct, gc=False):
    """One thing that is asked for, and the joints between it and the one before."""

    requirement: Requirement
    sort: str
    token: Token
    joints: set[str] = set()
    # An "or" beside it leads to words that were not understood.
    has_unread_rival: bool = False


class Wants(Struct, gc=False):
    requirement: Requirement | None
    cancers: list[Token]
    # Words that were not understood may name a further cancer.
    has_unread_cancer: bool = False


def wants_in(tokens: list[Token], vocabulary: Vocabulary, is_title: bool = False) -> Wants:
    """The cancers are given apart, since a trial may list its other ones on other lines."""
    asked = _without_definitions(tokens)
    terms = list(_terms(asked, is_title))
    cancers = [term for term in terms if term.sort == "cancer"]
    parts = [
        When(Diagnosed(own), joined) if own else joined
        for own, run in _by_cancer(terms, vocabulary)
        if (joined := _joined([term for term in run if term.sort != "cancer"]))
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


def _terms(tokens: list[Token], is_title: bool) -> Iterator[Term]:
    terms: list[Term] = []
    joints: set[str] = set()
    is_about_cancer = is_title or any(
        "cancer" in token.roles or not _DISEASE_WORDS.isdisjoint(token.gap) for token in tokens
    )
    unread_before_or = unread = False
    at = depth = 0
    while at < len(tokens):
        token, term = tokens[at], None
        is_listed = (
            at > 0
            and not tokens[at - 1].roles.isdisjoint(("and", "or", "/"))
            and has_unread_gap(tokens[at - 1])
        )
        unread = unread or has_unread_gap(token) or token.kind in ("term", "number")
        if unread and terms and "rival" in joints:
            terms[-1].has_unread_rival = "waiver" not in joints | token.roles
            joints.discard("rival")
        if denied := _denied_stretch(tokens, at):
            first = next(one for one in denied if one.kind in TARGETS and "negation" in one.context)
            present = any_present(denied, first.context["negation"])
            term, at = Term(negated(present), _sort(first), first), at + len(denied) - 1
            term.sort = "barred" if term.sort == "cancer" else term.sort
        elif token.kind in TARGETS:
            if requirement := _asked(
                token,
                is_title,
                is_about_cancer
                and _NOT_THE_DISEASE.isdisjoint(tokens[at + 1].gap[:1] if tokens[at + 1 :] else ()),
                bool(terms) and terms[-1].sort == "cancer",
            ):
                term = Term(requirement, _sort(token), token)
            else:
                unread = unread or token.kind != "therapy"
        elif "or" in token.roles:
            unread_before_or = unread and "waiver" not in joints
            joints |= {"or"} if unread else {"or", "rival"}
            unread = False
        elif "waiver" in token.roles:
            joints -= {"or", "rival"}
        if "(" in token.roles:
            depth += 1
        elif ")" in token.roles:
            depth = max(0, depth - 1)
            # An "or" in brackets joins nothing outside them.
            joints, unread_before_or = joints - {"or", "rival"}, False
        elif "relative" in token.roles and token.gap:
            joints, unread_before_or = joints - {"or", "rival"}, False
        joints |= token.roles & _JOINTS
        if depth and "," in joints:
            joints.add("examples")
        if is_title and "and" in token.roles and token.end - token.start == len("and"):
            joints.add("or")
        if term:
            is_next = "or" in joints and not has_unread_gap(token)
            term.has_unread_rival = (
                is_next
                and unread_before_or
                and not unread
                and joints.isdisjoint((",", ":", "relative"))
                and not (terms and terms[-1].sort == term.sort)
            )
            term.joints, joints = (
                joints
                if is_next or "rival" in joints or (terms and terms[-1].sort == term.sort)
                else joints - {"or"},
                set(),
            )
            if (
                (term.sort == "cancer" or (is_title and term.sort == "marker"))
                and is_listed
                and not has_unread_gap(token)
                and not (terms and terms[-1].sort == "cancer" and terms[-1].token is tokens[at - 2])
            ):
                term.has_unread_rival = True
            terms.append(term)
            unread_before_or = unread = False
        at += 1
    return iter(terms)


def _denied_stretch(tokens: list[Token], at: int) -> list[Token] | None:
    """From a "no" to the end of the last item that it governs."""
    cue = tokens[at]
    denial = cue.context.get("negation") if cue.kind in TARGETS else cue if "negation" in cue.roles else None
    if denial is None:
        return None
    governed = [
        to
        for to in range(at, len(tokens))
        if tokens[to].context.get("negation") is denial and tokens[to].kind in TARGETS
    ]
    if not governed:
        return None
    end = governed[-1] + 1
    if denial.start <= cue.start and "non" not in denial.roles:
        while (
            end < len(tokens) - 1
            and tokens[end].roles.isdisjoint((",", ";", "and", "must", "relative"))
            and tokens[end].kind not in ("marker", "extent")
        ):
            end += 1
        last = tokens[end]
        closing = Token(
            "cue",
            last.start,
            last.start,
            frozenset({"if"}) if "relative" in last.roles and last.end - last.start < 6 else frozenset(),
            gap=last.gap,
        )
        return (
            [Token("cue", cue.start, cue.start), *tokens[at + 1 : end], closing][:None]
            if cue is denial
            else tokens[at:end]
        )
    return [
        Token(cue.kind, cue.start, cue.end, cue.roles, cue.id, cue.value, context=cue.context),
        *tokens[at + 1 : end],
    ]


def _asked(token: Token, is_title: bool, is_about_cancer: bool, follows_cancer: bool) -> Requirement | None:
    """None where the token is only named, or is what the trial will give."""
    context, roles = token.context, token.roles
    if (
        is_title
        and "aim" in roles
        and not any(one in context for one in ("negation", "prior"))
        and not follows_cancer
    ):
        # A trial of a "KRAS G12C inhibitor" is for that change.
        return atom_of(token)
    if is_spoken_of(token):
        return None
    if token.kind in TREATMENTS:
        if "fit" in context or "unfit" in context:
            return atom_of(token) if token.id else None
        if "brief" in context:
            return atom_of(token)
        if "time" in context and "failure" not in context and "count" not in context:
            # "Four weeks since chemotherapy" sets a date, and does not ask for chemotherapy.
            time = context["time"].value
            return negated(atom_of(token)) if time.high > time.value or time.is_plain else None
        is_asked = (
            "count" in context or "failure" in context or ("prior" in context and "sequel" not in context)
        )
        if is_title and "prior" in context and "failure" not in context:
            # "Treated with" and "after" may only tell what the trial will do.
            is_asked = "earlier" in context or ("sequel" in context and follows_cancer)
        context.pop("time", None)
        if not is_asked and "ongoing" in context and token.kind == "drug" and not is_title:
            # The chart may not say whether it goes on.
            return all_of((Received(token.id), UNREAD)) if "cancer drug" in roles else atom_of(token)
        return atom_of(token) if is_asked else None
    if token.kind == "measure":
        return None if is_title and not token.value[0].names[0].startswith("pd-l1") else atom_of(token)
    if token.kind == "marker":
        return None if "bare" in roles else atom_of(token)
    if token.kind == "extent":
        if roles & OF_A_LINE:
            is_aim = is_title or "plan" in context or ("prior" in context and "adjuvant" not in roles)
            return atom_of(token) if is_aim and not ("adjuvant" in roles and "prior" in context) else None
        return atom_of(token) if is_about_cancer or not roles.isdisjoint(_STAND_ALONE) else None
    if token.kind == "disease" and "cancer" not in roles and is_title and "spread" not in roles:
        return None
    return None if "other" in context and "cancer" in roles and "siteless" in roles else atom_of(token)


def _sort(token: Token) -> str:
    if token.kind in TREATMENTS or not token.roles.isdisjoint(_OF_TREATMENT):
        return "treatment"
    return "cancer" if "cancer" in token.roles and token.value.polarity == "positive" else token.kind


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
            end = (
                cuts[-1]
                if cuts and any(terms[to].sort == "treatment" for to in range(at, following))
                else cuts[0]
                if cuts
                else following
            )
        runs.append(((terms[at].token.id,), terms[start:end]))
        start = end
    return runs


def _joined(terms: list[Term]) -> Requirement | None:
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
    options = [
        any_of((term.requirement, UNREAD)) if term.has_unread_rival else term.requirement for term in terms
    ]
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
    joined = outer(map(inner, groups))
    if is_stage and METASTATIC in options:
        # Beside "metastatic", "locally advanced" means beyond cure.
        return rewritten(joined, lambda atom, _: Staged("advanced") if atom == _REGIONAL else None)
    return joined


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

"""Cuts a sentence of the criteria into clauses, and tells what each does: want, bar or permit."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from trialsift.model.text.tokens import TREATMENTS, Token

Stance = Literal["want", "bar", "permit"]

NAMES = TREATMENTS | {"disease", "marker"}
TARGETS = NAMES | {"extent", "measure"}
_REMARK = frozenset({"exception", "permission", "barring", "if", "must", "subgroup"})
_VERDICTS = frozenset({"permission", "barring"})
_PEOPLE = frozenset({"patient", "patients", "subjects", "participants", "individuals", "women", "men"})
# After one of these, a semicolon only parts the items of a list.
_OPENS_A_LIST = frozenset({":", "examples", "exception", "any of"})


class Clause(Struct, gc=False):
    stance: Stance
    body: list[Token]
    # The patients of whom it speaks, if not all; an empty list if they were not understood.
    case: list[Token] | None = None
    exception: list[Token] | None = None
    # The one item of a list that the exception follows in brackets, if it is not for all.
    excepted: str = ""
    # It is a remark in brackets.
    is_remark: bool = False
    # It ends in "are excluded if ...".
    has_condition: bool = False


def clauses_of(tokens: list[Token], stance: Stance, is_title: bool = False) -> list[Clause]:
    """`stance` is that of a plain statement here: a bar, under the exclusion criteria."""
    main, remarks = _without_remarks(tokens)
    clauses = [_clause(part, stance, is_title) for part in _statements(main)]
    remarked: list[Clause] = []
    for position, remark in remarks:
        owner = next(
            (one for one in reversed(clauses) if one.body and one.body[0].start <= position), clauses[0]
        )
        if not _first(remark, _VERDICTS) and (at := _first(remark, {"exception"})):
            owner.excepted = "" if owner.exception else _item_before(owner.body, position)
            owner.exception = [*(owner.exception or ()), *remark[at[0] + 1 :]]
        elif (
            "if" in remark[0].roles
            and not remark[0].gap
            and owner.case is None
            and not _has(remark, "number", "measure")
        ):
            owner.case = remark[1:]
        else:
            for part in _statements(remark):
                clause = _clause(part, "permit")
                clause.is_remark = True
                remarked.append(clause)
    return clauses + remarked


def _item_before(body: list[Token], position: int) -> str:
    """The id of the name that ends at `position`, if the list goes on after it."""
    names = [token for token in body if token.kind in NAMES]
    goes_on = bool(names) and names[-1].start > position
    return next((one.id for one in names if goes_on and 0 <= position - one.end <= 1), "")


def _without_remarks(tokens: list[Token]) -> tuple[list[Token], list[tuple[int, list[Token]]]]:
    """Takes out the brackets that say something of their own; those with examples stay."""
    main: list[Token] = []
    remarks = []
    opened: list[int] = []
    for token in tokens:
        if "(" in token.roles:
            opened.append(len(main))
        elif ")" in token.roles and opened:
            at = opened.pop()
            inner = main[at + 1 :]
            is_second_limit = any(one.kind == "measure" and one.value[0].is_second for one in inner)
            if _first(inner, _REMARK) or (is_second_limit and any(one.gap for one in (*inner, token))):
                remarks.append((main[at].start, [*inner, _end(token)]))
                main[at:] = [Token("cue", main[at].start, token.end, gap=main[at].gap)]
                continue
        main.append(token)
    return main, remarks


def _statements(tokens: list[Token]) -> Iterator[list[Token]]:
    start, depth, in_list = 0, 0, False
    comma: int | None = None
    for at, token in enumerate(tokens):
        roles = token.roles
        if "(" in roles:
            depth += 1
        elif depth and ")" in roles:
            depth -= 1
        if depth or not roles:
            continue
        in_list = in_list or not roles.isdisjoint(_OPENS_A_LIST)
        cut = None
        if (";" in roles and not in_list) or (
            not roles.isdisjoint(("stop", ";")) and _first(tokens[at:], _VERDICTS)
        ):
            cut = at
        elif "," in roles:
            comma = at
        elif ("permission" in roles and comma and _first(tokens[start:comma], {"must", "barring"})) or (
            "barring" in roles
            and comma
            and "and" in tokens[comma + 1].roles
            and not _first(tokens[start:comma], {","})
        ):
            cut = comma
        if cut is not None and cut > start:
            yield [*tokens[start:cut], _end(tokens[cut])]
            start, comma, in_list = cut + 1, None, False
    # A line may end in "; and".
    if not start or any(token.gap or token.kind != "cue" for token in tokens[start:]):
        yield tokens[start:]


def _clause(tokens: list[Token], stance: Stance, is_title: bool = False) -> Clause:
    clause = Clause(stance, tokens)
    if (at := _first(tokens, {"exception"})) and at[0]:
        clause.body, clause.exception = [*tokens[: at[0]], _end(at[1])], tokens[at[0] + 1 :]
    elif at:
        # "Except for X, ..." and "Exception: X" name what is let in.
        return Clause("permit", tokens[1:])
    body = clause.body
    if is_title:
        return clause
    verdict, duty = _first(body, _VERDICTS), _first(body, {"must"})
    is_under_duty = verdict and duty and duty[0] < verdict[0] and _has(body[duty[0] : verdict[0]], *TARGETS)
    if verdict and "permission" in verdict[1].roles and not is_under_duty:
        if _opening_denial(body[:1]):
            # "No chemotherapy is allowed."
            clause.body = [*body[: verdict[0]], _end(verdict[1])]
            duty = _first(clause.body, {"must"})
        elif not (stance == "want" and _admits_all(body, verdict)):
            clause.stance = "permit"
            return clause
    elif verdict and not is_under_duty:
        clause.stance = "bar"
        _drop_verdict(clause, verdict[0])
        return clause
    _take_case(clause, duty[0] if duty else None)
    if stance == "bar" and (denial := _opening_denial(clause.body)):
        # "No prior docetaxel" is a bar under either heading.
        for token in clause.body:
            if token.context.get("negation") is denial:
                del token.context["negation"]
        clause.body = [token if token is not denial else _end(token) for token in clause.body]
    elif stance == "bar" and duty:
        # Among the exclusions, a duty is mostly the condition on which something is let in.
        clause.stance, clause.case = "want", clause.case or [Token("term", 0, 0)]
    return clause


def _admits_all(body: list[Token], verdict: tuple[int, Token]) -> bool:
    """ "Patients are eligible if" sets a condition for all, unless its subject picks some out."""
    at, cue = verdict
    has_condition = "if" in cue.gap or _first(body[at:], {"if", ":", "all of", "any of"})
    subject = (
        token for token in body[:at] if token.kind in TARGETS or token.roles & {"subgroup", "relative"}
    )
    return "admission" in cue.roles and bool(has_condition) and next(subject, None) is None


def _drop_verdict(clause: Clause, at: int) -> None:
    """In "patients are excluded if they have X", the condition is the criterion."""
    body = clause.body
    if not _has(body[:at], *TARGETS):
        clause.body = [token for token in body[at + 1 :] if "if" not in token.roles] or body[-1:]
    elif _first(body[at:], {"if"}):
        clause.has_condition = True
    else:
        clause.body = [*body[:at], _end(body[at])]


def _take_case(clause: Clause, duty: int | None) -> None:
    """Parts "for patients with X, ..." and "... if X" from what is asked of those patients."""
    body = clause.body
    first = body[0]
    is_framed = "if" in first.roles or (not first.gap and not first.roles.isdisjoint(("framing", "purpose")))
    if "subgroup" in first.roles and not first.gap and (colon := _first(body, {":"})):
        # "Patients with an LVEF over 40%: ..."
        is_framed |= _has(body[: colon[0]], "measure") and _has(body[colon[0] :], *TARGETS)
    if duty and clause.stance != "permit" and _names_a_subgroup(body[: duty + 1]):
        clause.case, clause.body = [*body[:duty], _end(body[duty])], body[duty:]
        body[duty].gap = []
    elif is_framed and (pause := _first(body, {":"}) or _first(body, {","})) and pause[0]:
        clause.case, clause.body = [*body[: pause[0]], _end(pause[1])], body[pause[0] + 1 :]
    elif clause.stance == "want" and (at := _closing_case(body)) and "or" in body[at - 1].roles:
        # "... or if they could not" is one more choice, and no condition on the whole.
        clause.body = [*body[:at], Token("term", body[at].start, body[-1].end), _end(body[-1])]
    elif clause.stance == "want" and (at := _closing_case(body)):
        clause.body, clause.case = (
            [*body[:at], _end(body[at])],
            body[at + 1 :] if "negation" not in body[at].roles else body[at:],
        )
    if clause.case:
        clause.case = [_end(token) if "if" in token.roles else token for token in clause.case]


def _names_a_subgroup(subject: list[Token]) -> bool:
    if (
        _first(subject, {"subgroup", "if"})
        or "purpose" in subject[0].roles
        or any("aside" in token.roles for token in subject)
    ):
        return True
    named = [at for at, token in enumerate(subject) if token.kind in ("disease", "marker", "extent")]
    if not named or _first(subject[named[-1] :], {"relative", "and"}):
        return False
    is_illness = subject[named[0]].kind == "disease" and "cancer" not in subject[named[0]].roles
    return is_illness or any(_PEOPLE.intersection(token.gap) for token in subject[named[0] + 1 :])


def _closing_case(body: list[Token]) -> int | None:
    for at, token in enumerate(body):
        is_case = "if" in token.roles or "framing" in token.roles
        if is_case and _has(body[:at], *TREATMENTS, "marker", "measure"):
            return at
    return None


def _opening_denial(body: list[Token]) -> Token | None:
    for at, token in enumerate(body):
        if "negation" in token.roles:
            is_bar = "must" in token.roles or (at == 0 and token.end - token.start == len("no"))
            return token if is_bar else None
        if token.kind in TARGETS:
            break
    return None


def _first(tokens: list[Token], roles: frozenset[str] | set[str]) -> tuple[int, Token] | None:
    """The first token outside brackets that has one of the roles."""
    depth = 0
    for at, token in enumerate(tokens):
        own = token.roles
        if "(" in own:
            depth += 1
        elif depth and ")" in own:
            depth -= 1
        if not depth and not own.isdisjoint(roles):
            return at, token
    return None


def _has(tokens: list[Token], *kinds: str) -> bool:
    return any(token.kind in kinds for token in tokens)


def _end(token: Token) -> Token:
    """An empty token that keeps the words before one that is cut off."""
    return Token("cue", token.start, token.start, gap=token.gap)

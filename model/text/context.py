"""Lets each cue speak of the tokens in its scope, after ConText. The rules in `rules/` say how far."""

from collections.abc import Sequence

from trialsift.model.text.rules import Rule
from trialsift.model.text.tokens import TREATMENTS, Token

_FIRM_JOINTS = frozenset({"or", "/", "(", "examples"})
_JOINTS = _FIRM_JOINTS | {",", "and"}
_LONGEST_ITEM = 4


def read_context(tokens: list[Token]) -> None:
    """Fills in the `context` of one sentence's tokens."""
    kinds = {token.kind for token in tokens}
    for at, cue in enumerate(tokens):
        for rule in cue.rules:
            if not kinds.isdisjoint(rule.targets):
                if rule.direction != "backward":
                    _govern(cue, rule, tokens[at + 1 :], is_forward=True)
                if rule.direction != "forward" and at:
                    _govern(cue, rule, tokens[at - 1 :: -1], is_forward=False)


def _govern(cue: Token, rule: Rule, tokens: Sequence[Token], is_forward: bool) -> None:
    opening, closing = "()" if is_forward else ")("
    depth = distance = 0
    previous, governed = cue, None
    joints: set[str] = set()
    for at, token in enumerate(tokens):
        roles = token.roles
        if not depth:
            distance += len(token.gap if is_forward else previous.gap)
            if distance > rule.reach or not roles.isdisjoint(rule.terminators):
                return
            if governed and "state" in roles and "state" in rule.gives:
                return
        previous = token
        depth += (opening in roles) - (closing in roles)
        if depth < 0:
            # What a bracket says of the name before it, as in "docetaxel (declined)", leaves the bracket.
            if is_forward or governed:
                return
            depth = 0
        if token.kind in rule.targets:
            is_restated = governed is not None and (
                token.id == governed.id != "" or (token.start < governed.end and token.end > governed.start)
            )
            if rule.scope == "first" and governed and not is_restated:
                return
            if (
                rule.scope != "clause"
                and not is_restated
                and not _is_listed(token, governed, joints, rule, tokens[at + 1 :])
            ):
                return
            for role in rule.gives:
                token.context[role] = cue
            governed, distance, joints = token, 0, set()
        elif token.kind == "cue":
            joints |= roles & _JOINTS
            distance += bool(token.rules) and not rule.reach
        elif not depth:
            distance += 1


def _is_listed(token: Token, last: Token | None, joints: set[str], rule: Rule, rest: Sequence[Token]) -> bool:
    """Whether the token goes on the cue's list, where a comma or a bare space may start a new statement."""
    is_announced = rule.scope == "announced list"
    if last is None:
        is_later_item = "negation" in rule.gives and token.kind == "disease" and _ends_with_or(rest)
        return (
            "," not in joints
            or is_announced
            or is_later_item
            or ("disease" in rule.targets and len(rule.targets) == 1)
        )
    if "signed" in token.roles and "signed" not in last.roles:
        return False
    if not joints.isdisjoint(_FIRM_JOINTS):
        return True
    is_alike = token.kind == last.kind or (token.kind in TREATMENTS and last.kind in TREATMENTS)
    if not joints:
        # "Adjuvant chemotherapy" and "platinum therapy" are one thing each.
        return (token.kind in TREATMENTS and (is_alike or last.kind == "extent")) or (
            is_alike and token.kind == "marker"
        )
    if "," not in joints:
        return is_alike
    if _ends_with_or(rest):
        return is_alike or is_announced
    if "cancer" in token.roles and "cancer" not in last.roles:
        return False
    if is_announced:
        return is_alike
    return is_alike and (token.kind == "drug" or "symptom" in token.roles & last.roles)


def _ends_with_or(rest: Sequence[Token]) -> bool:
    words = 0
    for token in rest:
        words += len(token.gap)
        if "or" in token.roles:
            return words <= _LONGEST_ITEM
        if token.rules or words > _LONGEST_ITEM or ";" in token.roles:
            return False
        if "," in token.roles:
            words = 0
    return False

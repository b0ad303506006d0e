"""Reads a list of things, any of which rules a patient out, with the exceptions to it."""

from msgspec import Struct

from trialsift.model.concepts import NEOPLASMS
from trialsift.model.eligibility.atoms import (
    OF_A_LINE,
    STATES,
    atom_of,
    is_spoken_of,
    is_unread,
    states_of,
)
from trialsift.model.eligibility.clauses import TARGETS
from trialsift.model.eligibility.requirements import (
    UNREAD,
    Diagnosed,
    Requirement,
    all_of,
    any_of,
    negated,
)
from trialsift.model.text.tokens import TREATMENTS, Token
from trialsift.model.vocabulary.sorts import SURGERY

_OF_ANY_THERAPY = frozenset((
    "a", "an", "any", "the", "of", "with", "to", "have", "has", "systemic", "standard", "approved",
    "cytotoxic", "who", "patients", "subjects", "participants", "form", "kind", "anti", "cancer", "tumor",
))  # fmt: skip
_OPERATIONS = (SURGERY, "term:major-surgery")
_SEPARATORS = frozenset({",", ";", "or", "/", "and", "examples", ":"})


class Item(Struct, gc=False):
    """One entry of a list. All its names hold together, as in "NSCLC with an EGFR mutation"."""

    joint: frozenset[str] = frozenset()
    is_example: bool = False
    # The item that it is an example of, or stands in brackets after.
    head: "Item | None" = None
    names: list[Token] = []
    # Whether words that were not understood stand before its first name, or after it.
    unread_before: bool = False
    unread_after: bool = False
    # Whether any word at all does.
    has_opening: bool = False
    # It goes on to "that might interfere with ..." or the like.
    is_judged: bool = False


def items_of(tokens: list[Token]) -> list[Item]:
    items = [Item()]
    outer: list[Item] = []
    item, in_examples = items[0], False
    for at, token in enumerate(tokens):
        roles = token.roles
        is_optional = "optional" in token.context or (at and "optional" in tokens[at - 1].roles)
        if not is_optional and (is_unread(token) or (item.names and _narrows(token, item))):
            item.unread_before |= not item.names
            item.unread_after |= bool(item.names)
        item.has_opening |= not item.names and (
            bool(token.gap)
            or (token.kind == "cue" and roles.isdisjoint(_SEPARATORS) and token.end > token.start)
        )
        if "relative" in roles and not item.names and not outer:
            for one in items:
                one.is_judged = not one.is_example
        if "if" in roles and not outer and any(one.names for one in items):
            # What follows is a condition on all that went before.
            for one in items:
                one.unread_after = True
            break
        if "optional" in token.context:
            continue
        if item.names and "exact" in roles and "exact" in item.names[-1].roles:
            # No tumor is asked to have two changes, as in "T315I or T315A".
            items.append(item := Item(frozenset({"or"}), item.is_example, item.head, [token]))
        elif token.kind in TARGETS and "aim" not in roles:
            item.names.append(token)
        elif "(" in roles:
            outer.append(item)
            items.append(item := Item(roles, True, item))
        elif ")" in roles and outer:
            item = outer.pop()
        elif not roles.isdisjoint(_SEPARATORS) and not _joins_two_facts(token, item, tokens[at + 1 : at + 3]):
            in_examples = in_examples or "examples" in roles or ":" in roles
            if item.names or item.unread_before:
                head = outer[-1] if outer else item if "examples" in roles or ":" in roles else item.head
                items.append(item := Item(roles, in_examples or bool(outer), head))
            else:
                item.joint |= roles
                item.is_example |= in_examples
    for item in items:
        # In "tumors with an EGFR mutation", the tumor is the patient's own.
        if len(item.names) > 1:
            item.names = [one for one in item.names if one.id != NEOPLASMS or "other" in one.context]
        # In "renal failure with a GFR under 30", the limit says what the illness is.
        if [one.kind for one in item.names] == ["disease", "measure"] and not item.names[0].roles & {
            "cancer",
            "spread",
        }:
            del item.names[0]
    return [item for item in items if item.names or item.unread_before]


def _narrows(cue: Token, item: Item) -> bool:
    if "negation" in cue.roles:
        return cue.roles.isdisjoint(("must", "naive"))
    is_illness = item.names[-1].kind == "disease"
    if "relative" in cue.roles or "state" in cue.roles:
        return is_illness and not (
            "relative" in cue.roles
            and "active" in item.names[-1].context
            and "bound" in item.names[-1].context["active"].roles
        )
    return is_illness and not cue.roles.isdisjoint(("ongoing", "need"))


def _joins_two_facts(joint: Token, item: Item, following: list[Token]) -> bool:
    """ "Brain metastases and need for steroids" is one item, but "HIV and hepatitis" are two."""
    if "and" not in joint.roles or not item.names:
        return False
    name = next((token for token in following if token.kind in TARGETS), None)
    return name is None or _sort(name) != _sort(item.names[-1]) or "+" in joint.roles


def _sort(token: Token) -> str:
    return "treatment" if token.kind in TREATMENTS else token.kind


def any_present(tokens: list[Token], denial: Token | None = None) -> Requirement:
    """That the patient has one of the things listed. `denial` is the "no" that opens the list."""
    items = items_of(tokens)
    facts = [[_fact(name, item, denial) for name in item.names] for item in items]
    _share(items, facts)
    for item, own in zip(items, facts, strict=True):
        if (
            item.head
            and item.names
            and item.head.names[1:]
            and _sort(item.head.names[-1]) == _sort(item.names[0])
        ):
            # An example stands in for its head's last name alone.
            own[:0] = (_fact(name, item.head, denial) for name in item.head.names[:-1])
        if (
            item.head
            and ":" in item.joint
            and item.names
            and [one.kind for one in item.head.names] == ["therapy"]
        ):
            # "Treatment with any of these:" bars only these.
            item.head.unread_after = True
    parts = []
    for item, own in zip(items, facts, strict=True):
        if item.names or not item.is_example:
            is_partial = (
                item.unread_before
                or item.unread_after
                or (item.head and _is_narrowed_by(item.head, item, items))
            )
            parts.append(all_of([*own, UNREAD] if is_partial else own))
    return any_of(parts)


def _is_narrowed_by(head: Item, item: Item, items: list[Item]) -> bool:
    """Whether an illness only illustrates what its head says, as in "POEMS (neuropathy, ...)"."""
    if item.names[0].kind != "disease" or states_of(item.names[0]):
        return False
    first = next(one for one in items if one.head is head)
    is_announced = not first.joint.isdisjoint(("examples", ":"))
    is_category = not head.names or any(name.context.keys() & set(STATES) for name in head.names)
    return head.unread_after or not (is_announced or is_category) or (not head.names and head.is_judged)


def _fact(name: Token, item: Item, denial: Token | None) -> Requirement:
    is_unstated = "bare" in name.roles and name.kind == "marker" and "examples" not in name.context
    if is_spoken_of(name) or is_unstated or (name.kind == "extent" and name.roles & OF_A_LINE):
        return UNREAD
    is_own_cancer = "cancer" in name.roles and "siteless" not in name.roles and "other" not in name.context
    if is_own_cancer and any(
        one.kind in ("extent", "marker") or "cancer" in one.roles for one in item.names if one is not name
    ):
        # "Stage IV breast cancer" speaks of the diagnosis, and not of an earlier cancer.
        return Diagnosed((name.id,))
    is_resistance = "failure" in name.context and "resistance" in name.context["failure"].roles
    is_any_operation = name.id in _OPERATIONS and name.context.keys().isdisjoint(("time", "for cancer"))
    if is_resistance or is_any_operation or _is_some_therapy(name):
        return all_of((atom_of(name), UNREAD))
    is_denied = name.context.get("negation", denial) is not denial
    return negated(atom_of(name)) if is_denied else atom_of(name)


def _is_some_therapy(name: Token) -> bool:
    """ "Gene therapy" is not every therapy, and nor is one that has no tense."""
    if name.kind != "therapy":
        return False
    has_tense = (
        name.context.keys() & {"prior", "ongoing", "time", "count", "for cancer"} or "systemic" in name.roles
    )
    return not has_tense or not _OF_ANY_THERAPY.issuperset(name.gap[-1:])


def _share(items: list[Item], facts: list[list[Requirement]]) -> None:
    """The opening of "NSCLC with A or B" holds for B too, and the end of "A or B that needs care" for A."""
    for at in range(1, len(items)):
        item, last = items[at], items[at - 1]
        if not item.names or item.has_opening or item.is_example != last.is_example:
            continue
        if last.names and _sort(last.names[-1]) == _sort(item.names[0]):
            item.unread_before |= last.unread_before and (
                _sort(item.names[0]) != "disease" or "," not in item.joint
            )
            facts[at] = facts[at - 1][:-1] + facts[at]
    for at in reversed(range(1, len(items))):
        item, last = items[at], items[at - 1]
        if not (item.names and last.names) or item.is_example != last.is_example or last.unread_after:
            continue
        sort = _sort(item.names[0])
        is_paired = sort == "treatment" or ("," not in item.joint and not item.has_opening)
        if sort == _sort(last.names[-1]) and is_paired and sort != "measure":
            last.unread_after = item.unread_after
            if not item.has_opening:
                facts[at - 1] += facts[at][len(facts[at]) - len(item.names) + 1 :]

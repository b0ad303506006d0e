"""What a permission or an exception lets in, and which requirements it loosens."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from trialsift.model.eligibility.atoms import STATES, exemption_of, has_unread_gap, is_unread, limits_in
from trialsift.model.eligibility.bars import items_of
from trialsift.model.eligibility.clauses import TARGETS
from trialsift.model.eligibility.requirements import (
    UNREAD,
    Atom,
    Carries,
    Exemption,
    Has,
    Measured,
    Not,
    Received,
    Requirement,
    any_of,
    negated,
    rewritten,
)
from trialsift.model.text.tokens import TREATMENTS, Token
from trialsift.model.vocabulary.table import Vocabulary

Exemptable = Has | Carries | Received
_ATOM_OF_KIND: dict[str, type] = {"disease": Has, "marker": Carries, **dict.fromkeys(TREATMENTS, Received)}
_TESTS = frozenset({"testing", "test", "tests", "status", "analysis", "screening"})
_BRIEF = frozenset({"cycle", "cycles", "dose", "doses", "prephase", "cytoreduction", "emergency", "bridging"})


def exemptions_in(tokens: list[Token], is_remote: bool = False) -> Iterator[Exemption]:
    """`is_remote` is for the bars on other lines."""
    is_plain = not any(map(is_unread, tokens))
    is_brief = any(not _BRIEF.isdisjoint(token.gap) or "brief" in token.context for token in tokens)
    items = items_of(tokens)
    # States that no name takes, as in "unless treated and stable".
    roles = {role for token in tokens for role in token.roles}
    loose = tuple(state for state in STATES if state in roles)
    names = [name for item in items for name in item.names if name.kind not in ("measure", "extent")]
    # "ALK testing is not required" permits no ALK fusion.
    is_of_a_test = any(not _TESTS.isdisjoint(token.gap) for token in tokens)
    for name in (one for one in names if not (is_of_a_test and one.kind == "marker")):
        exemption = exemption_of(name, is_plain or (len(items) > 2 and not has_unread_gap(name)))
        if name.kind == "disease" and len({one.id for one in names}) == 1:
            exemption = replace(exemption, states=loose)
        # What is not said to have been had may be what the trial gives, or a stopgap.
        is_stopgap = is_remote and name.kind in TREATMENTS and not name.context.keys() & {"prior", "ongoing"}
        yield replace(
            exemption, is_brief=(is_brief or is_stopgap) and not (exemption.over_days or exemption.setting)
        )
    if not names:
        is_early = "adjuvant" in roles
        yield Exemption("", is_plain and bool(loose or is_early), loose, "early" if is_early else "")


def exempted(requirement: Requirement, exemptions_of: Callable[[Exemptable], list[Exemption]]) -> Requirement:
    def change(atom: Atom, is_wanted: bool) -> Requirement | None:
        if is_wanted or not isinstance(atom, Exemptable) or not (more := exemptions_of(atom)):
            return None
        return Not(replace(atom, unless=tuple(dict.fromkeys((*atom.unless, *more)))))

    return rewritten(requirement, change)


def permitting(parts: list[Requirement], tokens: list[Token], vocabulary: Vocabulary) -> list[Requirement]:
    """A permission in a sentence of its own reaches only the bars on what it names."""
    exemptions = list(exemptions_in(tokens)) if parts else []
    named = [one for one in exemptions if one.id]

    def fitting(atom: Exemptable) -> list[Exemption]:
        return _kin(named if isinstance(atom, Carries) else exemptions, atom, vocabulary)

    return [exempted(part, fitting) for part in parts]


def excepting(part: Requirement, tokens: list[Token], only: str, vocabulary: Vocabulary) -> Requirement:
    """An exception that names something else, or was not understood, leaves its whole clause in doubt."""
    exemptions = list(exemptions_in(tokens))
    names = [token for token in tokens if token.kind in TARGETS]
    sorts = {_ATOM_OF_KIND[token.kind] for token in names if token.kind in _ATOM_OF_KIND}
    is_waiver = any(token.roles & {"waiver", "unfit"} for token in tokens)
    sets_a_limit = bool(names or limits_in(tokens))

    def fitting(atom: Exemptable) -> list[Exemption]:
        if only and atom.id != only:
            return []
        return _kin(exemptions, atom, vocabulary) or (
            [Exemption()] if sorts and type(atom) not in sorts else []
        )

    def loosened(atom: Atom, is_wanted: bool) -> Requirement | None:
        is_exempted = isinstance(atom, Exemptable) and not is_wanted
        if is_exempted or is_waiver or (isinstance(atom, Measured) and sets_a_limit):
            return None
        return any_of((atom if is_wanted else negated(atom), UNREAD))

    return rewritten(exempted(part, fitting), loosened)


def _kin(exemptions: list[Exemption], atom: Exemptable, vocabulary: Vocabulary) -> list[Exemption]:
    def is_kin(one: Exemption) -> bool:
        if not vocabulary.get(atom.id):
            return isinstance(atom, Received) and vocabulary[one.id].kind != "disease"
        is_qualified = bool(one.states or one.setting)
        return vocabulary.is_a(one.id, atom.id) or (is_qualified and vocabulary.is_a(atom.id, one.id))

    return [one for one in exemptions if not one.id or is_kin(one)]

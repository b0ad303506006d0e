"""What must hold for a patient to enter. An index stores these, so a change needs a new tagger version."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Literal, Union, final

import msgspec
from msgspec import Struct

from trialsift.model.patient import State

Side = Literal["inclusion", "exclusion"]
# `current` is the disease as it stands: earlier adjuvant therapy does not count once it has spread.
Setting = Literal["", "early", "advanced", "current"]

# Any treatment of the cancer, whether a drug, radiotherapy or surgery.
ANY_TREATMENT = "treatment"


# Hot code tells these apart by `type`, since a failing `isinstance` is slow for a `Struct`.
class _Node(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False, cache_hash=True):
    pass


class Exemption(_Node, frozen=True):
    """The cases that a bar does not reach. With no id, it speaks of whatever is barred."""

    id: str = ""
    # False if there is more to it than was understood.
    is_sure: bool = False
    states: tuple[State, ...] = ()
    setting: Setting = ""
    over_days: float | None = None
    # It lets in a start of treatment, such as one cycle, and not a line that has failed.
    is_brief: bool = False


class Has(_Node, frozen=True, tag="has"):
    """An illness, in any one of `states` if there are some."""

    id: str
    states: tuple[State, ...] = ()
    within_days: float | None = None
    least_grade: int = 0
    # The diagnosis itself does not count, as in "another cancer".
    is_other: bool = False
    unless: tuple[Exemption, ...] = ()
    # An illness that is over counts too, as in "a history of".
    is_ever: bool = False


class Carries(_Node, frozen=True, tag="carries"):
    id: str
    is_low: bool = False
    unless: tuple[Exemption, ...] = ()


class Received(_Node, frozen=True, tag="received"):
    id: str
    setting: Setting = ""
    least_lines: int = 1
    within_days: float | None = None
    has_failed: bool = False
    is_ongoing: bool = False
    unless: tuple[Exemption, ...] = ()


class Diagnosed(_Node, frozen=True, tag="diagnosed"):
    """The cancer under study is one of these."""

    ids: tuple[str, ...]


class Staged(_Node, frozen=True, tag="staged"):
    """`state` is a word such as `metastatic`, or with `values` one of `stage`, `T`, `N` and `M`."""

    state: str
    values: tuple[str, ...] = ()


class Measured(_Node, frozen=True, tag="measured"):
    # The id of a known measure, or else each name that the criterion gives it.
    names: tuple[str, ...]
    low: float | None = None
    high: float | None = None
    unit: str = ""
    is_strict: bool = False


class FitFor(_Node, frozen=True, tag="fit"):
    id: str


@final
class Unread(_Node, frozen=True, tag="unread"):
    """Words that were not understood, which are neither true nor false."""


Atom = Has | Carries | Received | Diagnosed | Staged | Measured | FitFor


@final
class Not(_Node, frozen=True, tag="not"):
    atom: Atom


@final
class AllOf(_Node, frozen=True, tag="all"):
    parts: tuple["Requirement", ...]


@final
class AnyOf(_Node, frozen=True, tag="any"):
    parts: tuple["Requirement", ...]


@final
class When(_Node, frozen=True, tag="when"):
    """`then` is asked only of the patients whom `case` describes."""

    case: "Requirement"
    then: "Requirement"


Requirement = Union[Atom, Unread, Not, AllOf, AnyOf, When]  # noqa: UP007

UNREAD = Unread()


class Criterion(Struct, array_like=True, omit_defaults=True, gc=False):
    """One line, `criteria[start:end]`."""

    start: int
    end: int
    side: Side
    # None for a heading, a note, or a line that only spells out its parent.
    requirement: Requirement | None = None
    bullet: str = ""
    parent: int | None = None
    # Empty if it holds for every cohort.
    cohorts: tuple[str, ...] = ()
    is_heading: bool = False


class Eligibility(Struct, array_like=True, gc=False):
    criteria: list[Criterion] = []
    # Empty unless the criteria tell some apart.
    cohorts: list[str] = []
    # What the titles and conditions ask for.
    headline: Requirement | None = None


_DECODER = msgspec.json.Decoder(Eligibility)


def encode_eligibility(eligibility: Eligibility) -> str:
    """As a string, which the engine stores without parsing it."""
    return msgspec.json.encode(eligibility).decode()


@lru_cache(maxsize=100)
def decode_eligibility(stored: str) -> Eligibility:
    """A hit's counts, passages and questions share the result, so it is only to be read."""
    return _DECODER.decode(stored) if stored else Eligibility()


def _joined(parts: Iterable[Requirement], joint: type[AllOf | AnyOf]) -> Requirement:
    flat: list[Requirement] = []
    for part in parts:
        if type(part) is joint:
            flat += part.parts
        else:
            flat.append(part)
    if len(flat) > 1 and len(distinct := dict.fromkeys(flat)) > 1:
        return joint(tuple(distinct))
    return flat[0] if flat else UNREAD


def all_of(parts: Iterable[Requirement]) -> Requirement:
    return _joined(parts, AllOf)


def any_of(parts: Iterable[Requirement]) -> Requirement:
    return _joined(parts, AnyOf)


def in_doubt(requirement: Requirement) -> Requirement:
    """It may still pass, and can no longer fail."""
    return any_of((requirement, UNREAD))


def negated(requirement: Requirement) -> Requirement:
    if type(requirement) is Unread:
        return requirement
    if type(requirement) is Not:
        return requirement.atom
    if type(requirement) is AllOf:
        return any_of(map(negated, requirement.parts))
    if type(requirement) is AnyOf:
        return all_of(map(negated, requirement.parts))
    if type(requirement) is When:
        return all_of((requirement.case, negated(requirement.then)))
    return Not(requirement)


def leaves(requirement: Requirement) -> Iterator[tuple[Atom, bool]]:
    """Each atom that is asked about, and whether it is wanted or barred."""
    if type(requirement) is Not:
        yield requirement.atom, False
    elif type(requirement) is AllOf or type(requirement) is AnyOf:
        for part in requirement.parts:
            yield from leaves(part)
    elif type(requirement) is When:
        yield from leaves(requirement.then)
    elif type(requirement) is not Unread:
        yield requirement, True


def rewritten(requirement: Requirement, change: Callable[[Atom, bool], Requirement | None]) -> Requirement:
    """With what `change` gives in place of each leaf for which it gives something."""
    if type(requirement) is Unread:
        return requirement
    if type(requirement) is Not:
        return change(requirement.atom, False) or requirement
    if type(requirement) is AllOf or type(requirement) is AnyOf:
        parts = tuple([rewritten(part, change) for part in requirement.parts])
        return requirement if parts == requirement.parts else _joined(parts, type(requirement))
    if type(requirement) is When:
        return When(requirement.case, rewritten(requirement.then, change))
    return change(requirement, True) or requirement

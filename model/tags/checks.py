"""Checks on a trial's tags. One definition runs in the engine, to rank, and here, to explain."""

from collections.abc import Iterable, Set
from typing import Any

from msgspec import Struct

from trialsift.model.tags import fewest

Clause = dict[str, Any]


class Check(Struct, frozen=True):
    """Either a choice (one of `tags` or `options`) or a conjunction (all `required`, no `forbidden`).

    Build them with `has`, `|`, `&` and `-`.
    """

    tags: frozenset[str] = frozenset()
    options: tuple["Check", ...] = ()
    required: tuple["Check", ...] = ()
    forbidden: tuple["Check", ...] = ()

    def __bool__(self) -> bool:
        """False for a check that nothing can pass."""
        return bool(self.tags or self.options or self.required)

    def __or__(self, other: "Check") -> "Check":
        if not (self and other):
            return self or other
        options = list(self._as_options())
        for option in other._as_options():
            # (a - x) | (b - x) is (a | b) - x, which the engine reads and runs once.
            twin = next((at for at, one in enumerate(options) if one._differs_only_in_sign(option)), None)
            if twin is None:
                options.append(option)
            else:
                sign = options[twin].required[0] | option.required[0]
                options[twin] = Check(required=(sign,), forbidden=option.forbidden)
        return Check(self.tags | other.tags, tuple(options))

    def _as_options(self) -> tuple["Check", ...]:
        return (self,) if self.required else self.options

    def _differs_only_in_sign(self, other: "Check") -> bool:
        return len(self.required) == len(other.required) == 1 and self.forbidden == other.forbidden

    def __and__(self, other: "Check") -> "Check":
        return Check(required=(self, other)) if self and other else NEVER

    def __sub__(self, other: "Check") -> "Check":
        return Check(required=(self,), forbidden=(other,)) if self and other else self

    def passes(self, tags: Set[str]) -> bool:
        if self.required:
            has_all = all(check.passes(tags) for check in self.required)
            return has_all and not any(check.passes(tags) for check in self.forbidden)
        if self.options and any(check.passes(tags) for check in self.options):
            return True
        return not self.tags.isdisjoint(tags)

    def clause(self) -> Clause:
        if self.required:
            both = {"filter": [check.clause() for check in self.required]}
            if self.forbidden:
                both["must_not"] = [check.clause() for check in self.forbidden]
            return {"bool": both}
        options = [check.clause() for check in self.options]
        if choices := fewest(self.tags):
            options.append({"terms": {"tags": choices}} if choices[1:] else {"term": {"tags": choices[0]}})
        if len(options) == 1:
            return options[0]
        return {"bool": {"should": options}} if options else {"match_none": {}}


NEVER = Check()


def has(*tag_lists: Iterable[str]) -> Check:
    return Check(frozenset().union(*tag_lists))


def fact(tag: str) -> Check:
    return Check(frozenset((tag,)))


def any_of(checks: Iterable[Check]) -> Check:
    either = NEVER
    for check in checks:
        either |= check
    return either


def pooled(choices: Iterable[Check]) -> Check:
    """Any of some plain choices of tags. However many they are, it is one clause."""
    return has(*(choice.tags for choice in choices))


def all_of(clauses: Iterable[Clause]) -> Clause:
    return {"bool": {"filter": list(clauses)}}


def none_of(*clauses: Clause) -> Clause:
    return {"bool": {"must_not": list(clauses)}}

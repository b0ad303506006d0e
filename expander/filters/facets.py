"""Counts beside the filters: how many trials each value has, and how many each filter hides.

A count is what choosing that value would list, together with the values of its facet that are chosen already.
"""

from typing import Any

from msgspec import Struct

from trialsift.expander.filters.structured import OPEN_OR_UNKNOWN
from trialsift.model.tags.checks import Clause, all_of, none_of
from trialsift.model.trial import CLOSED_STATUSES

_FIELDS = {"status": "status", "phase": "phases", "study_type": "study_type", "country": "countries"}
_MAX_VALUES = 300  # more than there are countries


class Facets(Struct):
    # The registry's codes, then the totals `open` and `any`. UNKNOWN includes a missing status.
    status: dict[str, int]
    phase: dict[str, int]
    study_type: dict[str, int]
    country: dict[str, int]
    human_pm: int
    # Listed despite a limit on distance, because their sites cannot be placed.
    unplaced: int
    # Known to have a site within the distance; None without a limit.
    in_reach: int | None = None


class Hidden(Struct):
    """Trials that match the query and fail a filter."""

    total: int
    # For each filter, how many more trials lifting it alone would list.
    by_filter: dict[str, int]


class _Bucket(Struct):
    key: str
    doc_count: int


class _Terms(Struct):
    buckets: list[_Bucket]


class Count(Struct):
    """The engine's reply to one of `aggregations`."""

    doc_count: int
    values: _Terms | None = None


def aggregations(clauses: dict[str, Clause], human_pm: Clause, in_reach: Clause | None) -> dict[str, Any]:
    def without(lifted: str) -> Clause:
        return all_of(clause for name, clause in clauses.items() if name != lifted)

    counts: dict[str, Any] = {name: {"filter": without(name)} for name in (*clauses, *_FIELDS)}
    for name, field in _FIELDS.items():
        values = {"values": {"terms": {"field": field, "size": _MAX_VALUES}}}
        counts[name]["aggs"] = values
        # A status takes the place of the default, and any other choice adds to those made.
        if clauses.get(name, OPEN_OR_UNKNOWN) != OPEN_OR_UNKNOWN:
            unlisted = all_of([without(name), none_of(clauses[name])])
            counts[f"{name}_unlisted"] = {"filter": unlisted, "aggs": values}
    counts["matching"] = {"filter": {"match_all": {}}}
    counts["flagged"] = {"filter": all_of([without("human_pm"), human_pm])}
    if in_reach:
        counts["in_reach"] = {"filter": all_of([without("distance"), in_reach])}
    return counts


def read_facets(counts: dict[str, Count], total: int) -> Facets:
    def values(name: str) -> dict[str, int]:
        terms = counts[name].values
        found = {bucket.key: bucket.doc_count for bucket in terms.buckets if bucket.key} if terms else {}
        if name.startswith("status") and (missing := counts[name].doc_count - sum(found.values())):
            found["UNKNOWN"] = found.get("UNKNOWN", 0) + missing
        return found

    def listed(name: str) -> dict[str, int]:
        if f"{name}_unlisted" not in counts:
            return values(name)
        added = values(f"{name}_unlisted")
        return {value: total + added.get(value, 0) for value in values(name)}

    status, any_status = values("status"), counts["status"].doc_count
    in_reach = counts["in_reach"].doc_count if "in_reach" in counts else None
    closed = sum(status.get(code, 0) for code in CLOSED_STATUSES)
    return Facets(
        status={**listed("status"), "open": any_status - closed, "any": any_status},
        phase=listed("phase"),
        study_type=listed("study_type"),
        country=listed("country"),
        human_pm=counts["flagged"].doc_count,
        unplaced=0 if in_reach is None else total - in_reach,
        in_reach=in_reach,
    )


def read_hidden(counts: dict[str, Count], total: int, clauses: dict[str, Clause]) -> Hidden:
    by_filter = {name: counts[name].doc_count - total for name in clauses if counts[name].doc_count > total}
    return Hidden(counts["matching"].doc_count - total, by_filter)

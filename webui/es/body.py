"""Checking a search's body against what is accepted, while its queries are rewritten."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from trialsift.expander.rewrite.clauses import word_set
from trialsift.expander.rewrite.fields import whole_values
from trialsift.expander.rewrite.rewriter import Rewriter
from trialsift.model.errors import InputError

MAX_DEPTH = 40
MAX_VALUES = 100_000
MAX_AGGREGATIONS = 100
MAX_HITS = 10_000
MAX_SEARCHES = 50
_DEFAULT_SIZE = 10

BODY_KEYS = word_set("""
    _source aggregations aggs collapse docvalue_fields explain fields from highlight min_score post_filter
    query rescore search_after seq_no_primary_term size slice sort stored_fields terminate_after timeout
    track_scores track_total_hits version
""")
AGGREGATIONS = word_set("""
    avg cardinality composite date_histogram date_range extended_stats filter filters geo_bounds
    geo_centroid geo_distance geohash_grid geotile_grid global histogram max min missing percentile_ranks
    percentiles range rare_terms sampler significant_terms stats sum terms top_hits value_count
""")
# Refused wherever they stand: each brings in a script, or a query that would go unchecked.
_REFUSED_KEYS = word_set("_script inner_hits nested nested_filter script script_fields script_score")
# Options, at any depth, whose value is a query.
_QUERY_OPTIONS = ("background_filter", "highlight_query", "rescore_query")


def check_keys(keys: Iterable[str], accepted: Collection[str], what: str) -> None:
    for key in keys:
        if key not in accepted:
            raise InputError(f"The {what} [{key[:40]}] is not accepted; use {', '.join(sorted(accepted))}.")


def sort_keys(sort: object) -> list[tuple[str, Any]]:
    """Each field with its order or options, however the sort was spelt."""
    keys: list[tuple[str, Any]] = []
    for key in sort if isinstance(sort, list) else [] if sort is None else [sort]:
        if isinstance(key, str):
            keys.append((key, "desc" if key == "_score" else "asc"))
        else:
            keys += _object(key, "sort").items()
    return keys


def drop_vector_option(holder: dict[str, Any]) -> None:
    """The dsl sends it with every search of a `Document`. Trials hold no vectors, and few engines know it."""
    if isinstance(source := holder.get("_source"), dict):
        source.pop("exclude_vectors", None)


class RequestChecker:
    """Prepares the searches of one request, which share its limits."""

    def __init__(self, rewriter: Rewriter) -> None:
        self.rewriter = rewriter
        self.values = self.aggregations = self.hits = 0

    def prepare(self, body: dict[str, Any], params: Mapping[str, str]) -> dict[str, Any]:
        """The body to send to the engine. It reuses the parts of `body`."""
        check_keys(body, BODY_KEYS, "field")
        self._count_hits(params.get("size", body.get("size", _DEFAULT_SIZE)))
        for holder, key in self._sweep(body, depth=1):
            holder[key] = self.rewriter.rewrite(holder[key], scoring=key == "rescore_query")
        self._check_aggregations(body)
        drop_vector_option(body)
        _use_whole_values(body)
        _use_whole_values(body.get("collapse"))
        if "post_filter" in body:
            body["post_filter"] = self.rewriter.rewrite(body["post_filter"], scoring=False)
        if "query" in body:
            if isinstance(highlight := body.get("highlight"), dict) and "highlight_query" not in highlight:
                highlight["highlight_query"] = self.rewriter.for_highlighting(body["query"])
            body["query"] = self.rewriter.rewrite(body["query"])
        return body

    def _count_hits(self, size: object) -> None:
        try:
            self.hits += max(int(float(str(size))), 0)
        except (ValueError, OverflowError):
            raise InputError("[size] is not a number; give a whole one.") from None
        if self.hits > MAX_HITS:
            raise InputError(
                f"A request may ask for {MAX_HITS:,} hits in all; page with search_after or a scroll."
            )

    def _sweep(self, value: object, depth: int) -> list[tuple[dict[str, Any], str]]:
        """Checks size, depth and refused keys throughout, and finds the options that hold a query."""
        if not isinstance(value, dict | list):
            return []
        self.values += len(value)
        if depth > MAX_DEPTH or self.values > MAX_VALUES:
            raise InputError(
                f"A request may hold {MAX_VALUES:,} values, nested {MAX_DEPTH} deep; simplify it."
            )
        found = []
        if isinstance(value, dict):
            if refused := _REFUSED_KEYS.intersection(value):
                raise InputError(f"[{min(refused)}] is not accepted here; leave it out.")
            found = [(value, key) for key in _QUERY_OPTIONS if key in value]
        for part in value.values() if isinstance(value, dict) else value:
            found += self._sweep(part, depth + 1)
        return found

    def _check_aggregations(self, parent: dict[str, Any]) -> None:
        for key in ("aggs", "aggregations"):
            for aggregation in _object(parent.get(key, {}), key).values():
                self._check_aggregation(_object(aggregation, key))

    def _check_aggregation(self, aggregation: dict[str, Any]) -> None:
        self.aggregations += 1
        if self.aggregations > MAX_AGGREGATIONS:
            raise InputError(f"A request may hold {MAX_AGGREGATIONS} aggregations; split it.")
        check_keys(aggregation.keys() - {"aggs", "aggregations", "meta"}, AGGREGATIONS, "aggregation")
        for kind in aggregation.keys() & AGGREGATIONS - {"filter"}:
            _use_whole_values(aggregation[kind])
        if "filter" in aggregation:
            aggregation["filter"] = self.rewriter.rewrite(aggregation["filter"], scoring=False)
        if "filters" in aggregation:
            buckets = _object(aggregation["filters"], "filters").get("filters", {})
            keys = range(len(buckets)) if isinstance(buckets, list) else _object(buckets, "filters")
            for key in keys:
                buckets[key] = self.rewriter.rewrite(buckets[key], scoring=False)
        self._check_aggregations(aggregation)


def _use_whole_values(options: object) -> None:
    """Points a sort, a collapse or an aggregation at whole names, where it names their text."""
    if not isinstance(options, dict):
        return
    if isinstance(options.get("field"), str):
        options["field"] = whole_values(options["field"])
    if "sort" in options:
        options["sort"] = [{whole_values(name): how} for name, how in sort_keys(options["sort"])]
    if isinstance(sources := options.get("sources"), list):  # of a composite aggregation
        for source in sources:
            for kinds in _object(source, "sources").values():
                for inner in _object(kinds, "sources").values():
                    _use_whole_values(inner)


def _object(value: object, name: str) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise InputError(f"[{name}] is malformed; give it as an object.")
    return value

"""The query clauses that are accepted, and a walk over them.

None of them runs a script, or reads another index once `likeness.py` has checked it.
"""

from collections.abc import Callable
from typing import Any

from trialsift.model.errors import InputError
from trialsift.model.tags.checks import Clause


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


LEAVES = word_set("""
    exists fuzzy geo_bounding_box geo_distance ids match match_all match_bool_prefix match_none
    match_phrase match_phrase_prefix more_like_this multi_match prefix query_string range regexp
    simple_query_string term terms trialsift wildcard
""")

# For each compound clause, the parts that hold clauses, and whether those count towards the score.
COMPOUNDS = {
    "bool": {"must": True, "should": True, "filter": False, "must_not": False},
    "boosting": {"positive": True, "negative": False},
    "constant_score": {"filter": False},
    "dis_max": {"queries": True},
    "function_score": {"query": True},
}
# Any other key is refused: engines know old spellings, such as `mustNot`, that the walk would pass by.
_COMPOUND_OPTIONS = word_set("""
    _name adjust_pure_negative boost boost_mode exp field_value_factor gauss linear max_boost min_score
    minimum_should_match negative_boost random_score score_mode tie_breaker weight
""")

# Takes a leaf clause's kind and body, and whether it stands outside every filter.
Visit = Callable[[str, dict[str, Any], bool], Clause]


def walk(clause: object, visit: Visit, scoring: bool = True) -> Clause:
    """A copy of `clause` with each leaf replaced by what `visit` makes of it."""
    kind, body = _kind_and_body(clause)
    if kind in LEAVES:
        if kind == "terms" and any(isinstance(values, dict) for values in body.values()):
            raise InputError("A terms lookup is not accepted; list the values in the query.")
        return visit(kind, body, scoring)
    if kind not in COMPOUNDS:
        raise InputError(
            f"The clause [{kind[:40]}] is not accepted; use {', '.join(sorted({*LEAVES, *COMPOUNDS}))}."
        )
    return {kind: {key: _walk_part(kind, key, part, visit, scoring) for key, part in body.items()}}


def _walk_part(kind: str, key: str, part: Any, visit: Visit, scoring: bool) -> Any:
    if key in COMPOUNDS[kind]:
        scoring = scoring and COMPOUNDS[kind][key]
        if isinstance(part, list):
            return [walk(clause, visit, scoring) for clause in part]
        return None if part is None else walk(part, visit, scoring)
    if (kind, key) == ("function_score", "functions") and isinstance(part, list):
        return [
            {**function, "filter": walk(function["filter"], visit, False)}
            if isinstance(function, dict) and "filter" in function
            else function
            for function in part
        ]
    if key not in _COMPOUND_OPTIONS:
        raise InputError(f"[{kind}] does not accept [{key[:40]}]; correct it or leave it out.")
    return part


def _kind_and_body(clause: object) -> tuple[str, dict[str, Any]]:
    if isinstance(clause, dict) and len(clause) == 1:
        [(kind, body)] = clause.items()
        if isinstance(body, dict):
            return kind, body
    raise InputError('A query clause is malformed; give an object with one key, as in {"match": {...}}.')

"""`more_like_this`, whose examples may be documents of any index unless they are checked."""

from collections.abc import Callable
from typing import Any

from trialsift.model.errors import InputError

_EXAMPLE_KEYS = ("_id", "_index", "doc", "fields")
# Engines have known other keys that name documents.
_OPTIONS = (
    *("_name", "analyzer", "boost", "boost_terms", "fail_on_unsupported_field", "fields", "include"),
    *("max_doc_freq", "max_query_terms", "max_word_length", "min_doc_freq", "min_term_freq"),
    *("min_word_length", "minimum_should_match", "stop_words"),
)


def with_own_examples(body: dict[str, Any], is_own_index: Callable[[str], bool]) -> dict[str, Any]:
    """Without any `_index`, so that each example is read from the index that is searched."""

    def own(example: object) -> object:
        if isinstance(example, str):
            return example
        if not isinstance(example, dict) or not example.keys() <= set(_EXAMPLE_KEYS):
            raise InputError(f"[more_like_this] accepts texts, and documents by {', '.join(_EXAMPLE_KEYS)}.")
        if "_index" in example and not is_own_index(str(example["_index"])):
            raise InputError("[more_like_this] accepts no document of another index; give its text instead.")
        return {key: value for key, value in example.items() if key != "_index"}

    checked = {}
    for key, value in body.items():
        if key in ("like", "unlike"):
            value = list(map(own, value if isinstance(value, list) else [value]))
        elif key not in _OPTIONS:
            raise InputError(f"[more_like_this] does not accept [{key[:40]}]; correct it or leave it out.")
        checked[key] = value
    return checked

"""`match`, `multi_match` and `simple_query_string`, read into one shape."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from trialsift.model.tags.checks import Clause

# Belongs on the outside of whatever a clause is rewritten to.
_OUTER_OPTIONS = ("boost", "_name")
_OPERATORS = re.compile(r'[+|"*~()\\]|(?<!\S)-')
# What `simple_query_string` negates or takes literally, and its operators: none of it is expanded.
_NOT_PLAIN_WORDS = re.compile(
    r"""
    (?<![^\s+|(])-(?:"[^"]*"|\([^)]*\)|[^\s+|()"]*)
    | "[^"]*"(?:~\d*)?
    | (?<![^\s+|()"])[^\s+|()"*~\\]*[*~\\][^\s+|()"]*
    | [+|()"]
    """,
    re.VERBOSE,
)


def in_fields(fields: Sequence[str]) -> dict[str, list[str]]:
    """A clause's option. All fields are the index's default ones, which leave out sites, codes and dates."""
    return {} if list(fields) == ["*"] else {"fields": list(fields)}


@dataclass(frozen=True)
class TextClause:
    kind: str
    text: str
    fields: list[str]
    options: dict[str, Any]
    outer: dict[str, Any]

    @classmethod
    def read(cls, kind: str, body: dict[str, Any]) -> Self | None:
        """None for a clause that is to pass unchanged; if it is malformed, the engine will say how."""
        fields = body.get("fields") or ["*"]
        if kind == "match" and len(body) == 1:
            [(field, value)] = body.items()
            fields, body = [field], value if isinstance(value, dict) else {"query": value}
        elif kind not in ("multi_match", "simple_query_string") or "phrase" in str(body.get("type")):
            return None
        fields = [fields] if isinstance(fields, str) else fields
        text = body.get("query")
        if not (
            isinstance(text, str) and isinstance(fields, list) and all(isinstance(f, str) for f in fields)
        ):
            return None
        options = {key: value for key, value in body.items() if key not in _OUTER_OPTIONS}
        return cls(kind, text, fields, options, {key: body[key] for key in _OUTER_OPTIONS if key in body})

    @property
    def flags(self) -> str:
        return str(self.options.get("flags", "ALL")).upper()

    @property
    def has_operators(self) -> bool:
        is_parsed = self.kind == "simple_query_string" and self.flags != "NONE"
        return is_parsed and _OPERATORS.search(self.text) is not None

    @property
    def needs_all(self) -> bool:
        return str(self.options.get("operator", self.options.get("default_operator"))).lower() == "and"

    def plain_words(self) -> str:
        """The text to look for concepts in. Its positions are those of `text`."""
        if not self.has_operators:
            return self.text
        return _NOT_PLAIN_WORDS.sub(lambda found: ";".ljust(len(found[0])), self.text)

    def with_options(self, **changes: object) -> Clause:
        options = {key: value for key, value in (self.options | changes).items() if value is not None}
        return {"match": {self.fields[0]: options}} if self.kind == "match" else {self.kind: options}

    def for_words(self, words: str, *, if_all_stop_words: str) -> Clause:
        """Finds all of `words` in the same fields."""
        kept = {key: self.options[key] for key in ("analyzer", "fuzziness") if key in self.options}
        options = {"operator": "and", "lenient": True, "zero_terms_query": if_all_stop_words}
        return {"multi_match": {"query": words, **in_fields(self.fields), **kept, **options}}

    def with_alternatives(self, alternatives: Sequence[tuple[int, int, list[str]]]) -> Clause:
        """Writes names beside slices of the text, and leaves the operators to the engine's own parser."""
        text, done = "", 0
        for start, end, names in alternatives:
            stands_alone = not (self.text[start - 1 : start] + self.text[end : end + 1]).strip(" \t\n+|()")
            if names and start >= done and stands_alone:
                phrases = " | ".join('"{}"'.format(re.sub(r'["\\]', " ", name)) for name in names)
                text += f"{self.text[done:start]}(({self.text[start:end]}) | {phrases})"
                done = end
        return self.with_options(query=text + self.text[done:])

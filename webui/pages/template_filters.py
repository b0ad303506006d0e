"""The templates' filters."""

from collections.abc import Callable, Iterable
from typing import Any

from markupsafe import Markup, escape

from trialsift.expander.filters.describe import filter_lines
from trialsift.expander.results.wording import age_range, city, count, day, distance, label, phases, site_name


def marked(text: str, marks: Iterable[tuple[int, int]]) -> Markup:
    pieces, position = [], 0
    for start, end in sorted(marks):
        if end > position:
            start = max(start, position)
            pieces.append(f"{escape(text[position:start])}<mark>{escape(text[start:end])}</mark>")
            position = end
    return Markup("".join(pieces)) + text[position:]


FILTERS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (age_range, city, count, day, distance, filter_lines, label, marked, phases, site_name)
} | {"thousands": "{:,}".format}

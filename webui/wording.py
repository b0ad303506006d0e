"""Template filters that put the registry's codes, dates and passages into words."""

from collections.abc import Callable, Iterable
from typing import Any

from markupsafe import Markup, escape

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_LABELS = {
    "": "Status unknown",
    "UNKNOWN": "Status unknown",
    "ACTIVE_NOT_RECRUITING": "Active, not recruiting",
    "EARLY_PHASE1": "Early phase 1",
    "NA": "No phase",
}
_KM_PER_MILE = 1.609344


def label(code: str) -> str:
    return _LABELS.get(code) or code.replace("PHASE", "PHASE ").replace("_", " ").capitalize()


def phases(codes: list[str]) -> str:
    """`Phase 1/2`, or nothing for a study that has no phase."""
    labels = [label(code) for code in codes if code != "NA"]
    return "/".join(labels).replace("/Phase ", "/")


def day(date: str) -> str:
    """`12 Mar 2026`, `Mar 2026` or `2026`: as exact as it was given."""
    year, month, day_of_month = [*date.split("-"), "", ""][:3]
    month_name = _MONTHS[int(month) - 1] if month.isdecimal() and 1 <= int(month) <= 12 else month
    return " ".join(part for part in (day_of_month.lstrip("0"), month_name, year) if part)


def age(years: float) -> str:
    """In the largest unit that says it exactly, which is how the registry and charts give ages."""
    for unit, per_year in (("year", 1), ("month", 12), ("week", 365.25 / 7)):
        amount = years * per_year
        if abs(amount - round(amount)) < 0.02 and (round(amount) or not years):
            return count(round(amount), unit)
    return f"{years:.1f} years" if years >= 1 else count(round(years * 365.25), "day")


def age_range(lowest: float | None, highest: float | None) -> str:
    if highest is None:
        return f"{age(lowest)} and older" if lowest else "No age limit given"
    return f"{age(lowest)} to {age(highest)}" if lowest else f"Up to {age(highest)}"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def distance(km: float) -> str:
    # The registry places a site at its city's centre, so nothing finer than this is known.
    return "under 5 km" if km < 5 else f"{km:,.0f} km ({km / _KM_PER_MILE:,.0f} mi)"


def marked(text: str, marks: Iterable[tuple[int, int]]) -> Markup:
    pieces, position = [], 0
    for start, end in sorted(marks):
        if end > position:
            start = max(start, position)
            pieces.append(f"{escape(text[position:start])}<mark>{escape(text[start:end])}</mark>")
            position = end
    return Markup("".join(pieces)) + text[position:]


FILTERS: dict[str, Callable[..., Any]] = {
    function.__name__: function for function in (label, phases, day, age, age_range, count, distance, marked)
} | {"thousands": "{:,}".format}

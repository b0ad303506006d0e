"""Takes the accidents of a chart's layout out of it. Every position stays."""

import re

from trialsift.model.text.wrapping import unwrap

_DASHES = dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2212"), "-")
# Each with what stands in its place.
_ACCIDENTS = (
    # What a spreadsheet prints for a value that it cannot give.
    (re.compile(r"#(?:DIV/0|VALUE|REF|NAME|NUM|NULL|N/A)[!?]?", re.I), "n/a"),
    # The dots that lead from a test to its result.
    (re.compile(r" \.+ |\.{4,} ?"), " |"),
    # A billing category in a problem list, and no liver cancer.
    (re.compile(r"\(CMS[/-]HCC\)", re.I), ""),
    # A bullet in the middle of a line.
    (re.compile(r"•(?:(?<=\S •)|(?<=\S  •))"), ";"),
    # An arrow between numbers, which is no range and no limit.
    (re.compile(r"-{1,2}>(?=\d)"), "→"),
)


def plain_layout(given: str) -> str:
    text = given if given.isascii() else given.translate(_DASHES)
    for accident, plain in _ACCIDENTS:
        text = _replaced(accident, plain, text)
    # Markdown's bold becomes soft hyphens, which are invisible.
    return unwrap(text).replace("**", "\u00ad\u00ad")


def _replaced(accident: re.Pattern[str], plain: str, text: str) -> str:
    return accident.sub(lambda found: plain.ljust(len(found[0])), text)

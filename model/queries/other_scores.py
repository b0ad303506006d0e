"""Whether a number, with the words before it, is a score or a test that has no record in `measures.toml`."""

import re

from trialsift.model.text.folding import Text
from trialsift.model.text.quantities import DAYS_IN
from trialsift.model.text.readings import Reading
from trialsift.model.text.tokens import Token

_LENGTHS_OF_TIME = ("duration", "stay")
_ENDS_A_VALUE = re.compile(r"\s*(?:$|[,;.()|/\n]|and\b|at\b|on\b)")
_ACRONYM = re.compile(r"\b[a-z]?[A-Z][A-Za-z-]*[A-Z][a-z]?[ :=]{1,3}$")
_NO_MEASURE = re.compile(
    r"\b(?:gr|x|v?af|karyotype|s?he|out|up|ttf|cycle|case|page|room|bed|block|specimen|nadir|uln|lln"
    r"|mrn|id|acct|account|csn|ssn|nhs|npi|zip|tel|phone|fax)\b"
)
# A record number has no commas.
_IDENTIFIER = re.compile(r"\d{5}|0\d")
_LONGEST_NAME = 4
_REACH = 24


def is_a_score(reading: Reading, text: Text) -> bool:
    """It counts where a value ends its phrase, and is no dose, date, count or record number."""
    number, *before = reading.tokens
    name, unit = reading.names[0], reading.quantity.unit
    if not reading.quantity.is_plain or unit in ("grade", "gy"):
        return False
    if unit in DAYS_IN and not name.endswith(_LENGTHS_OF_TIME):
        return False
    if len(name) < 2 or len(name.split()) > _LONGEST_NAME or _NO_MEASURE.search(name):
        return False
    is_an_age = text.lowered.endswith(" at ", 0, number.start) and any(
        one.kind == "disease" for one in before
    )
    if is_an_age or any("family" in one.roles for one in before):
        return False
    is_a_share_of_reads = unit == "%" and any(one.id.startswith("variant:") for one in before)
    if is_a_share_of_reads or (before and _is_no_measure(before[-1], unit)):
        return False
    if not unit and _IDENTIFIER.match(text.lowered, number.start):
        return False
    is_an_acronym = _ACRONYM.search(text.written, max(0, number.start - _REACH), number.start)
    return bool(is_an_acronym or "/" in unit or _ENDS_A_VALUE.match(text.lowered, number.end))


def _is_no_measure(name: Token, unit: str) -> bool:
    """Lipase and insulin are drugs and genes as well, but only a test has a concentration."""
    if name.kind in ("drug", "marker"):
        return not unit.endswith(("/l", "/dl", "/ml"))
    is_a_cue = bool(name.rules or name.roles & {"stop", "then"})
    return is_a_cue or name.kind in ("date", "extent", "therapy", "procedure")

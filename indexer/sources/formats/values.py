"""Ids, codes, ages and dates, from every format's spelling to that of API v2."""

import re
from collections.abc import Container, Iterable
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from trialsift.indexer.sources.formats.record import BadRecord
from trialsift.indexer.sources.formats.text import one_line
from trialsift.model.trial import CLOSED_STATUSES, STATUSES

EXAMPLE_PREFIX = "EXAMPLE-"
_ID = re.compile(rf"NCT[0-9]{{8}}|{EXAMPLE_PREFIX}[0-9]{{3,8}}")
_MISSING = ("", "n/a", "na", "unknown", "null")

_LEGACY_CODES = {
    "BOTH": "ALL",
    "EDUCATIONAL_COUNSELING_TRAINING": "ECT",
    "N_A": "",
    "OBSERVATIONAL_PATIENT_REGISTRY": "OBSERVATIONAL",
    "UNKNOWN_STATUS": "UNKNOWN",
}
_PHASE = re.compile(r"(EARLY.?)?PHASE ?([0-4])")

_AGE = re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?)\s*(year|month|week|day|hour|minute)s?")
_DAYS_IN = {"year": 365.25, "month": 365.25 / 12, "week": 7, "day": 1, "hour": 1 / 24, "minute": 1 / 1440}

# The registry's own spellings come first; the rest are what spreadsheets make of them.
_DATE_FORMATS = (
    *("%Y-%m-%d", "%B %d, %Y", "%Y-%m", "%B %Y", "%Y"),
    *("%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%b %d, %Y", "%d %B %Y", "%d %b %Y", "%A, %B %d, %Y"),
    *("%d-%b-%Y", "%d-%b-%y", "%b %Y", "%b-%Y", "%b-%y", "%B-%y", "%Y/%m", "%m/%Y"),
)
_EITHER_ORDER = re.compile(r"([0-9]{1,2})[/-]([0-9]{1,2})[/-]([0-9]{2}|[0-9]{4})")
_TIME_OF_DAY = re.compile(r"[ T]\d{1,2}:\d\d.*")


def trial_id(text: str) -> str:
    nct_id = text.strip().upper()
    if not _ID.fullmatch(nct_id):
        raise BadRecord(f"{text[:30]!r} is not an NCT id" if nct_id else "it has no NCT id")
    return nct_id


def names(texts: Iterable[str]) -> list[str]:
    return [name for text in texts if (name := one_line(text))]


@lru_cache(1024)
def code(text: str) -> str:
    """`Active, not recruiting` is `ACTIVE_NOT_RECRUITING`."""
    spelt = "_".join(re.findall(r"[A-Z0-9]+", text.upper()))
    return _LEGACY_CODES.get(spelt, spelt)


def status(text: str, last_known: str = "") -> str:
    """A trial that had closed before it went stale is still closed."""
    found = _one_of(STATUSES, text, "a recruitment status")
    return code(last_known) if found == "UNKNOWN" and code(last_known) in CLOSED_STATUSES else found


def sex(text: str) -> str:
    return _one_of(("ALL", "FEMALE", "MALE"), text, "All, Female or Male")


def _one_of(codes: Container[str], text: str, meaning: str) -> str:
    """Filters act on these, so a value that means nothing to them would hide a trial without a word."""
    if (found := code(text)) not in codes and text.strip().lower() not in _MISSING:
        raise BadRecord(f"{text[:30]!r} is not {meaning}")
    return found if found in codes else ""


def phases(text: str) -> list[str]:
    """`Phase 1/Phase 2` is `PHASE1` and `PHASE2`; phase 0 has been renamed."""
    found = _PHASE.findall(text.upper())
    codes = ["EARLY_PHASE1" if early or number == "0" else f"PHASE{number}" for early, number in found]
    return codes or (["NA"] if text.strip() else [])


@lru_cache(1024)
def years(age: str) -> float | None:
    spelt = age.strip().lower()
    if spelt in _MISSING:
        return None
    if not (match := _AGE.fullmatch(spelt)):
        raise BadRecord(f"{age[:30]!r} is not an age such as '18 Years'")
    return round(float(match[1]) * _DAYS_IN[match[2]] / _DAYS_IN["year"], 6)


def count(text: str) -> int | None:
    spelt = text.strip().lower()
    if spelt in _MISSING:
        return None
    if not (match := re.fullmatch(r"([0-9]{1,12}|[0-9]{1,3}(?:[,.'\s][0-9]{3}){1,3})(?:[.,]00?)?", spelt)):
        raise BadRecord(f"{text[:30]!r} is not a whole number")
    return int(re.sub(r"\D", "", match[1]))


@lru_cache(50_000)
def date(text: str) -> str:
    """`yyyy-MM-dd`, `yyyy-MM` or `yyyy`: as exact as given, and no more."""
    spelt = _TIME_OF_DAY.sub("", text.strip())
    if spelt.lower() in _MISSING:
        return ""
    readings = set(date_readings(spelt).values())
    if len(readings) > 1:
        raise BadRecord(f"the date {spelt} could be month first or day first; write dates as yyyy-mm-dd")
    found = next(iter(readings), "") or next(filter(None, (_date(spelt, one) for one in _DATE_FORMATS)), "")
    if not found:
        raise BadRecord(f"{text[:30]!r} is not a date; write dates as yyyy-mm-dd")
    return found


@lru_cache(50_000)
def date_readings(text: str) -> dict[str, str]:
    """What a date such as 3/5/2024 means, for each order of month and day in which it is one."""
    if not (match := _EITHER_ORDER.fullmatch(_TIME_OF_DAY.sub("", text.strip()))):
        return {}
    spelt, year = "/".join(match.groups()), "%Y" if len(match[3]) == 4 else "%y"
    return {order: day for order in ("%m/%d", "%d/%m") if (day := _date(spelt, f"{order}/{year}"))}


def _date(text: str, pattern: str) -> str:
    with suppress(ValueError):
        day = datetime.strptime(text, pattern).date().isoformat()
        return day if "%d" in pattern else day[:4] if pattern == "%Y" else day[:7]
    return ""

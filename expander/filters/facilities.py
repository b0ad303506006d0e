"""Hospitals, as people name them and in the registry's many spellings."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from trialsift.indexer.generations.facilities import (
    END,
    START,
    city_word,
    facility_key,
    facility_words,
    without_code,
)
from trialsift.model.errors import InputError
from trialsift.model.tags.checks import Clause
from trialsift.model.trial import Trial

MAX_FACILITIES = 10
_MAX_WORDS = 30
# Words that spellings of one hospital swap or drop at the end of its name.
_GENERIC = (
    "cancer",
    "center",
    "comprehensive",
    "foundation",
    "hospital",
    "institute",
    "medical",
    "nhs",
    "trust",
)
# Longer than any stored name, and shorter than the gap that the engine leaves between two sites.
_SAME_SITE = 50


class _Reading(NamedTuple):
    words: list[str]
    # Two words alone may be a town, so the site's name must end after them, or go on as a hospital's does.
    ends_name: bool
    city: str


def check_facilities(names: tuple[str, ...]) -> None:
    if len(names) > MAX_FACILITIES:
        raise InputError(f"There are over {MAX_FACILITIES} facilities; give fewer, or filter by distance.")
    for name in names:
        if not 0 < len(facility_words(name)) <= _MAX_WORDS:
            raise InputError(f"{name[:40]!r} cannot name a facility; give a few words, as in Mayo Clinic.")


@lru_cache(256)
def _readings(typed: str) -> list[_Reading]:
    """What follows the last comma may be the town, or a part of the name."""
    name, _, town = typed.rpartition(",")
    readings = []
    for words, city in ((facility_words(typed), ""), (facility_words(name), city_word(town))):
        core = list(words)
        while len(core) > 2 and core[-1] in _GENERIC:
            core.pop()
        if core and core[-1] in _GENERIC:
            core = words
        if core:
            readings.append(_Reading(core, len(core) == 2 < len(words), city))
        # "University of Texas MD Anderson" is also listed without its university.
        if len(core) > 3 and core[0] == "university":
            readings.append(_Reading([START, *core[2:]], True, city))
    return readings


def facility_clause(names: Iterable[str]) -> Clause:
    def phrase(*words: str) -> Clause:
        return {"match": {"query": " ".join(words), "ordered": True, "max_gaps": 0}}

    def then(first: Clause, second: Clause, gaps: int) -> Clause:
        return {"all_of": {"intervals": [first, second], "ordered": True, "max_gaps": gaps}}

    clauses = []
    for reading in (reading for name in names for reading in _readings(name)):
        rule = phrase(*reading.words)
        if reading.ends_name:
            rule = then(rule, {"any_of": {"intervals": [phrase(word) for word in (END, *_GENERIC)]}}, 0)
        if reading.city:
            rule = then(rule, phrase(reading.city), _SAME_SITE)
        clauses.append({"intervals": {"open_facilities": rule}})
    return {"bool": {"should": clauses}}


def is_open_at(trial: Trial, name: str) -> bool:
    """Whether `facility_clause` lists the trial."""
    keys = [f" {facility_key(site.facility, site.city)} " for site in trial.open_sites]
    for words, ends_name, city in _readings(name):
        ending = f"({'|'.join(map(re.escape, (END, *_GENERIC)))}) " if ends_name else ""
        pattern = re.escape(f" {' '.join(words)} ") + ending + (f".*{city} " if city else "")
        if any(re.search(pattern, key) for key in keys):
            return True
    return False


def commonest_names(trials: Iterable[Trial], typed: str, size: int = 8) -> list[str]:
    """`Name, Town` for the open sites whose name has the typed words, each in its commonest spelling."""
    spellings: dict[str, Counter[str]] = {}
    for site in (site for trial in trials for site in trial.open_sites):
        if f" {typed}" in (key := facility_key(site.facility, site.city)):
            name = ", ".join(filter(None, (without_code(site.facility), site.city.partition(",")[0])))
            spellings.setdefault(key, Counter())[name] += 1
    ranked = sorted(spellings.values(), key=Counter.total, reverse=True)
    return [names.most_common(1)[0][0] for names in ranked[:size]]

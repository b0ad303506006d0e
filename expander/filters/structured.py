"""The structured filters, which alone can hide a trial. A missing value is unknown, never a mismatch."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal, Self

from msgspec import Struct

from trialsift.expander.filters.facilities import check_facilities, facility_clause
from trialsift.expander.filters.places import Place, gazetteer
from trialsift.expander.results.reasons import Conflict
from trialsift.expander.results.wording import age_range
from trialsift.indexer.sources.countries import present_name
from trialsift.model.errors import InputError
from trialsift.model.patient import Patient
from trialsift.model.query import Query
from trialsift.model.tags.checks import Clause, none_of
from trialsift.model.trial import CLOSED_STATUSES, OPEN_STATUSES, OTHER_SEX, STATUSES, Trial

PHASES = ("EARLY_PHASE1", "PHASE1", "PHASE2", "PHASE3", "PHASE4", "NA")
STUDY_TYPES = ("INTERVENTIONAL", "OBSERVATIONAL", "EXPANDED_ACCESS")

OPEN_OR_UNKNOWN = none_of({"terms": {"status": CLOSED_STATUSES}})

MAX_IDS = 5_000
MAX_WITHIN_KM = 20_100  # halfway round the globe
# About what naming the disease in the headline earns, so that a far better fit still comes first.
OPEN_STATUS_BONUS = 0.8
# Small enough to put every trial that cannot be placed after those known to be in reach.
UNPLACED_FACTOR = 0.001
# Ages converted from months or weeks must not miss an equal limit by a rounding error.
_AGE_TOLERANCE_YEARS = 0.001
_ID = re.compile(r"NCT\d{8}|EXAMPLE-\d+")


class Filters(Struct, frozen=True):
    status: Literal["open", "any"] | tuple[str, ...] = "open"
    phases: tuple[str, ...] = ()
    study_types: tuple[str, ...] = ()
    countries: tuple[str, ...] = ()
    human_pm: bool = False
    # Distances are measured from here; only `within_km` makes that a filter.
    near: Place | None = None
    within_km: float | None = None
    # Open at any of these hospitals; among these trials; new or reopened on this day or later.
    facility: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    since: date | None = None

    def __post_init__(self) -> None:
        statuses = () if self.status in ("open", "any") else self.status
        for given in (statuses, self.phases, self.study_types, self.countries, self.facility, self.ids):
            if isinstance(given, str):
                raise InputError(f"A filter takes several values; write ({given[:40]!r},) for just one.")
        if isinstance(self.near, str):
            raise InputError("`near` takes a place, not its name; get one from `trialsift.find_place`.")
        if isinstance(self.since, str):
            raise InputError("`since` takes a date, not text; get one from `date.fromisoformat`.")
        check_facilities(self.facility)
        if len(self.ids) > MAX_IDS:
            raise InputError(f"There are over {MAX_IDS:,} ids; give fewer.")
        for nct_id in self.ids:
            if not _ID.fullmatch(nct_id):
                raise InputError(f"{nct_id[:40]!r} is not a trial's id; give ids such as NCT01234567.")
        _check_codes("status", statuses, STATUSES, also="open, any, or from ")
        _check_codes("phase", self.phases, PHASES)
        _check_codes("study type", self.study_types, STUDY_TYPES)
        if self.within_km is not None and self.near is None:
            raise InputError("A distance needs a place to be measured from; give `near` as well.")
        if self.within_km is not None and not 0 < self.within_km <= MAX_WITHIN_KM:
            raise InputError(f"The distance is out of range; give over 0 and up to {MAX_WITHIN_KM:,} km.")

    @classmethod
    def any_status(cls) -> Self:
        return cls(status="any")


def _check_codes(name: str, codes: Iterable[str], known: tuple[str, ...], also: str = "from ") -> None:
    for code in codes:
        if code not in known:
            raise InputError(f"There is no {name} {code[:40]!r}; choose {also}{', '.join(known)}.")


def parse_status(values: Iterable[str]) -> Literal["open", "any"] | tuple[str, ...]:
    """From `open`, `any` or the registry's codes, in either case and perhaps joined by commas."""
    codes = parse_codes(values)
    if "ANY" in codes:
        return "any"
    if set(codes) <= {"OPEN"}:
        return "open"
    return tuple(
        code for typed in codes for code in ((*OPEN_STATUSES, "UNKNOWN") if typed == "OPEN" else [typed])
    )


def parse_codes(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(code.strip().upper() for value in values for code in value.split(",") if code.strip())


def parse_ids(values: Iterable[str]) -> tuple[str, ...]:
    """From lists with commas, semicolons, spaces or line breaks."""
    return tuple(dict.fromkeys(re.findall(r"[^\s,;]+", " ".join(values).upper())))


def filter_clauses(filters: Filters, query: Query | None = None) -> dict[str, Clause]:
    """A clause for each filter in use, by name. Human PM depends on the query, so the searcher adds it."""
    clauses = patient_clauses(query) if query else {}
    if filters.status == "open":
        clauses["status"] = OPEN_OR_UNKNOWN
    elif filters.status != "any":
        # UNKNOWN also stands for a missing status, which can only be selected by ruling out the others.
        others = [status for status in STATUSES if status not in filters.status]
        clauses["status"] = (
            none_of({"terms": {"status": others}})
            if "UNKNOWN" in filters.status
            else {"terms": {"status": filters.status}}
        )
    if filters.phases:
        clauses["phase"] = {"terms": {"phases": filters.phases}}
    if filters.study_types:
        clauses["study_type"] = {"terms": {"study_type": filters.study_types}}
    if filters.countries:
        clauses["country"] = {"terms": {"countries": list(map(present_name, filters.countries))}}
    if (in_reach := reach_clause(filters)) and filters.near and filters.within_km:
        regions = gazetteer().regions_near(filters.near, filters.within_km)
        clauses["distance"] = {"bool": {"should": [in_reach, {"terms": {"unplaced_regions": regions}}]}}
    if filters.facility:
        clauses["facility"] = facility_clause(filters.facility)
    if filters.ids:
        clauses["ids"] = {"bool": {"should": [{"terms": {f: filters.ids}} for f in ("nct_id", "former_ids")]}}
    if filters.since:
        clauses["since"] = _since_clause(filters.since)
    return clauses


def _since_clause(day: date) -> Clause:
    posted, seen_open, updated = (
        {"range": {name: {"gte": day.isoformat()}}} for name in ("first_posted", "seen_open", "updated")
    )
    # A trial that gives no date of posting may be as new as its last update.
    undated = {"bool": {"filter": updated, "must_not": {"exists": {"field": "first_posted"}}}}
    return {"bool": {"should": [posted, seen_open, undated]}}


def patient_clauses(query: Query) -> dict[str, Clause]:
    patient, clauses = query.patient, {}
    if patient.age_years is not None and query.filters_by("age"):
        clauses["age"] = none_of(
            {"range": {"min_age_years": {"gt": patient.age_years + _AGE_TOLERANCE_YEARS}}},
            {"range": {"max_age_years": {"lt": patient.age_years - _AGE_TOLERANCE_YEARS}}},
        )
    if patient.sex and query.filters_by("sex"):
        clauses["sex"] = none_of({"term": {"sex": OTHER_SEX[patient.sex]}})
    return clauses


def limit_conflicts(trial: Trial, patient: Patient) -> Iterator[Conflict]:
    """The same limits for a trial that is shown anyway: on its own page, or if they do not filter."""
    lowest, highest = trial.min_age_years, trial.max_age_years
    if (age := patient.age_years) is not None and (
        (lowest is not None and lowest > age + _AGE_TOLERANCE_YEARS)
        or (highest is not None and highest < age - _AGE_TOLERANCE_YEARS)
    ):
        yield Conflict("age", "Is for another age", age_range(lowest, highest), "limits")
    if patient.sex and trial.sex == OTHER_SEX[patient.sex]:
        yield Conflict("sex", "Is for another sex", f"{trial.sex.capitalize()} only", "limits")


def reach_clause(filters: Filters) -> Clause | None:
    """Trials known to have an open site within the distance, and closed ones that had a site there."""
    if filters.near is None or filters.within_km is None:
        return None
    centre = {"lat": filters.near.lat, "lon": filters.near.lon}
    distance = f"{max(filters.within_km, 0.001):f}km"
    is_open = {"geo_distance": {"distance": distance, "open_locations": centre}}
    if filters.status == "open":
        return is_open
    was_open = [
        {"terms": {"status": CLOSED_STATUSES}},
        {"geo_distance": {"distance": distance, "locations": centre}},
    ]
    return {"bool": {"should": [is_open, {"bool": {"filter": was_open}}]}}


def lower_unknowns(query: Clause, filters: Filters, bonus: float = OPEN_STATUS_BONUS) -> Clause:
    """Lower the trials that pass a filter only because they leave its value out."""
    if filters.status == "open":
        is_open = {"constant_score": {"filter": {"terms": {"status": OPEN_STATUSES}}, "boost": bonus}}
        query = {"bool": {"must": query, "should": is_open}}
    if in_reach := reach_clause(filters):
        # The second pass learns by its name which scores were lowered.
        unplaced = {"bool": {"must_not": in_reach, "_name": "unplaced"}}
        query = {"boosting": {"positive": query, "negative": unplaced, "negative_boost": UNPLACED_FACTOR}}
    return query

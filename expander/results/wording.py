"""The registry's codes, dates, ages and places in words, for the pages and the command line."""

from trialsift.model.eligibility.checklist import Tally
from trialsift.model.trial import Site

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
    units = (("year", 1), ("month", 12), ("week", 365.25 / 7))
    for unit, per_year in units if years < 18 else units[:1]:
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


def tally(counts: Tally, *, is_best: bool = True) -> str:
    """Failures come first, and no count says that the patient is eligible."""
    if not counts.passes + counts.fails + counts.unknown:
        return "No criteria to check"
    words = f"{counts.fails} failed, {counts.unknown} unknown, {counts.passes} passed"
    if counts.cohort is None:
        return f"Criteria: {words}"
    return f"{'Best cohort' if is_best else 'Other cohort'} ({counts.cohort}): {words}"


def reason(words: str, fact: str) -> str:
    return f"{words} (patient: {fact})" if fact else words


def distance(km: float) -> str:
    # The registry places a site at its city's centre, so nothing finer than this is known.
    return "under 5 km" if km < 5 else f"{km:,.0f} km ({km / _KM_PER_MILE:,.0f} mi)"


def city(site: Site) -> str:
    region = site.state if site.country == "United States" and site.state else site.country
    return ", ".join(part for part in (site.city, region) if part)


def site_name(site: Site) -> str:
    return ", ".join(part for part in (site.facility, city(site)) if part)


def credit(examples: bool, data_date: str) -> str:
    """What the registry's terms ask of an export: the source, its date, and what was changed."""
    source = "invented examples, not real trials" if examples else "ClinicalTrials.gov"
    return (
        f"Source: {source}; {f'data as of {day(data_date)}' if data_date else 'undated'}. "
        "Matches, conflicts and flags are added by trialsift. The study team decides eligibility."
    )

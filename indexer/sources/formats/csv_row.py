"""A row of the site's CSV download, in the classic layout or the present one, as a trial.

A row holds the columns that the user ticked and never the criteria, so it is only a part of a record.
"""

import re

import msgspec

from trialsift.indexer.sources.formats import values
from trialsift.indexer.sources.formats.legacy_xml import primary_purpose
from trialsift.indexer.sources.formats.record import BadRecord
from trialsift.indexer.sources.formats.text import markdown_text, one_line
from trialsift.model.trial import Intervention, Site, Trial

ID_COLUMNS = ("nct number", "study url", "url")
DATE_COLUMNS = (
    *("start date", "primary completion date", "completion date"),
    *("first posted", "results first posted", "last update posted", "last updated"),
)

_AGE = r"\d+ [A-Za-z]+"
_AGE_RANGE = re.compile(rf"(?:({_AGE}) (?:and older|to ({_AGE}))|up to ({_AGE}))\b", re.IGNORECASE)
_COUNTRY_TAIL = re.compile(r".* of(?: the)?|U\.S\.")  # as in "Korea, Republic of"
_COUNTRIES_WITH_STATES = ("United States", "Canada")
_INSTITUTION = re.compile(
    r"h[oô]s?pita|ospedal|univers|cent(?:er|re)|[ck]lini|institut|facult|school", re.IGNORECASE
)


def parse_csv(data: bytes) -> Trial:
    """`data` is a JSON object from each column's name, in lower case, to its cell."""
    row = msgspec.json.decode(data, type=dict[str, str])

    def cell(*columns: str) -> str:
        return next((row[column] for column in columns if row.get(column)), "")

    def items(*columns: str) -> list[str]:
        return values.names(cell(*columns).split("|"))

    min_age, max_age = _ages(one_line(cell("age")))
    return Trial(
        nct_id=values.trial_id(_id_in(cell(*ID_COLUMNS))),
        title=one_line(cell("study title", "title")),
        acronym=one_line(cell("acronym")),
        conditions=items("conditions"),
        summary=markdown_text(cell("brief summary")),
        interventions=[_intervention(item) for item in items("interventions")],
        primary_outcomes=items("primary outcome measures", "outcome measures"),
        secondary_outcomes=items("secondary outcome measures"),
        sex=values.sex(cell("sex", "gender")),
        min_age_years=min_age,
        max_age_years=max_age,
        status=values.status(cell("study status", "status", "recruitment")),
        phases=values.phases(cell("phases")),
        study_type=values.code(cell("study type").partition(":")[0]),
        primary_purpose=primary_purpose(cell("study design", "study designs")),
        sponsor=one_line(cell("sponsor", "sponsor/collaborators").partition("|")[0]),
        enrollment=values.count(cell("enrollment")),
        start_date=values.date(cell("start date")),
        completion_date=values.date(cell("completion date")),
        first_posted=values.date(cell("first posted")),
        last_update=values.date(cell("last update posted", "last updated")),
        sites=[_site(item) for item in items("locations")],
    )


def _id_in(address: str) -> str:
    """The id itself, or the last part of the path in a study's address."""
    return re.split("[?#]", address)[0].strip().rstrip("/").rpartition("/")[2]


def _ages(text: str) -> tuple[float | None, float | None]:
    """The present layout gives only groups such as ADULT, which are not limits."""
    if match := _AGE_RANGE.match(text):
        return values.years(match[1] or ""), values.years(match[2] or match[3] or "")
    if any(character.isdigit() for character in text):
        raise BadRecord(f"{text[:40]!r} is not an age range such as '18 Years to 65 Years'")
    return None, None


def _intervention(item: str) -> Intervention:
    kind, colon, name = item.partition(": ")
    return Intervention(name, values.code(kind)) if colon else Intervention(item)


def _site(item: str) -> Site:
    """From "facility, city, state, postcode, country", where any part may be missing or hold commas."""
    parts = item.split(", ")
    country = parts.pop()
    if parts and _COUNTRY_TAIL.fullmatch(country):
        country = f"{parts.pop()}, {country}"
    if len(parts) > 1 and sum(map(str.isdigit, parts[-1])) > 1:
        parts.pop()
    needs_state = len(parts) > 1 and country in _COUNTRIES_WITH_STATES
    state = parts.pop() if needs_state or (len(parts) > 2 and not _INSTITUTION.search(parts[-2])) else ""
    city = parts.pop() if parts else ""
    return Site(", ".join(parts), city, state, country)

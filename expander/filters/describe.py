"""The filters in words, for paper, where their controls are not shown."""

from trialsift.expander.filters.structured import Filters
from trialsift.expander.results.wording import count, day, label


def filter_lines(filters: Filters) -> list[str]:
    statuses = {"open": "Trials that are open or of unknown status", "any": "Trials of any status"}
    status = filters.status
    words = [
        statuses[status] if isinstance(status, str) else " or ".join(map(label, status)),
        " or ".join(map(label, filters.phases)),
        " or ".join(map(label, filters.study_types)),
        f"In {' or '.join(filters.countries)}" if filters.countries else "",
        f"Within {filters.within_km:g} km" if filters.within_km else "",
        f"Open at {' or '.join(filters.facility)}" if filters.facility else "",
        f"Among {count(len(filters.ids), 'listed trial')}" if filters.ids else "",
        f"New or reopened since {day(filters.since.isoformat())}" if filters.since else "",
        "Human PM" if filters.human_pm else "",
    ]
    return list(filter(None, words))

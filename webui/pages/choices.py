"""The choices that the results page offers: each is a label, a count and the search that it leads to."""

from typing import Any, NamedTuple

from trialsift.expander.filters.facets import Facets, Hidden
from trialsift.expander.filters.structured import PHASES, STUDY_TYPES, parse_codes, parse_status
from trialsift.expander.results.wording import label
from trialsift.model.trial import STATUSES
from trialsift.webui.parameters import Parameters


class Option(NamedTuple):
    label: str
    trials: int
    leads_to: Parameters
    chosen: bool = False


class Group(NamedTuple):
    name: str
    options: list[Option]
    # How many options show before the rest fold away, and what the fold is called.
    shown: int = 6
    more: str = "More"


def filter_groups(asked: Parameters, facets: Facets) -> list[Group]:
    status = parse_status(asked.status)
    asked = asked.changed(phase=parse_codes(asked.phase), study_type=parse_codes(asked.study_type))
    by_code = asked.changed(status=() if isinstance(status, str) else status)
    statuses = [
        Option("Open or unknown", facets.status["open"], asked.without("status"), status == "open"),
        Option("Any status", facets.status["any"], asked.changed(status=("any",)), status == "any"),
        *_coded(by_code, "status", STATUSES, facets.status),
    ]
    flagged = Option(
        "Human PM only", facets.human_pm, asked.changed(human_pm=not asked.human_pm), asked.human_pm
    )
    countries = [
        Option(name, facets.country.get(name, 0), asked.toggled("country", name), name in asked.country)
        for name in dict.fromkeys([*asked.country, *facets.country])
    ]
    groups = [
        Group("Status", statuses, shown=2, more="Choose statuses"),
        Group("Precision medicine", [flagged]),
        Group("Phase", _coded(asked, "phase", PHASES, facets.phase)),
        Group("Study type", _coded(asked, "study_type", STUDY_TYPES, facets.study_type)),
        Group("Country", countries, shown=5, more="More countries"),
    ]
    return [group for group in groups if group.options]


def _coded(asked: Parameters, name: str, codes: tuple[str, ...], counts: dict[str, int]) -> list[Option]:
    chosen = getattr(asked, name)
    return [
        Option(label(code), counts.get(code, 0), asked.toggled(name, code), code in chosen)
        for code in codes
        if code in counts or code in chosen
    ]


def ways_out(asked: Parameters, hidden: Hidden) -> list[Option]:
    """For each filter that hides trials, the search without it; and then the search without any."""
    lifts: dict[str, tuple[str, dict[str, Any]]] = {
        "status": ("any status", {"status": ("any",)}),
        "phase": ("any phase", {"phase": ()}),
        "study_type": ("any study type", {"study_type": ()}),
        "country": ("any country", {"country": ()}),
        "human_pm": ("not only Human PM", {"human_pm": False}),
        "distance": ("any distance", {"within": None}),
        "facility": ("any hospital", {"facility": ()}),
        "ids": ("not only my list", {"ids": ()}),
        "since": ("not only new ones", {"since": None}),
    }
    ways, unfiltered = [], asked.changed(remove=(*asked.remove, "age_filter", "sex_filter"))
    for name, (wording, changes) in lifts.items():
        unfiltered = unfiltered.changed(**changes)
        if name in hidden.by_filter:
            ways.append(Option(wording, hidden.by_filter[name], asked.changed(**changes)))
    ways += [
        Option(f"any {fact}", hidden.by_filter[fact], asked.toggled("remove", f"{fact}_filter"))
        for fact in ("age", "sex")
        if fact in hidden.by_filter
    ]
    if all(way.trials < hidden.total for way in ways):
        ways.append(Option("all of them", hidden.total, unfiltered))
    return ways

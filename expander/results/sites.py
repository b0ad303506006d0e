"""A trial's sites, by their distance from a place."""

import msgspec

from trialsift.expander.filters.places import Place
from trialsift.model.trial import Site, Trial


class LocatedSite(Site, kw_only=True):
    # None without a place to measure from, or without coordinates.
    distance_km: float | None


def distance_km(place: Place | None, site: Site) -> float | None:
    if place is None or site.lat is None or site.lon is None:
        return None
    return round(place.km_to(site.lat, site.lon), 1)


def nearest_site(sites: list[Site], place: Place) -> LocatedSite | None:
    placed = [site for site in sites if site.lat is not None]
    return _locate(min(placed, key=lambda site: distance_km(place, site) or 0), place) if placed else None


def sites_by_distance(trial: Trial, place: Place | None) -> list[LocatedSite]:
    """The nearest first, then those at no known distance, by country and city."""
    sites = (_locate(site, place) for site in trial.sites)
    return sorted(
        sites, key=lambda s: (s.distance_km is None, s.distance_km or 0, s.country, s.state, s.city)
    )


def _locate(site: Site, place: Place | None) -> LocatedSite:
    return LocatedSite(**msgspec.structs.asdict(site), distance_km=distance_km(place, site))

"""What a search gives back."""

import re

from msgspec import Struct

from trialsift.expander.expansion.arms import Expansion
from trialsift.expander.filters.facets import Facets, Hidden
from trialsift.expander.filters.places import Place
from trialsift.expander.results.explain import Explainer
from trialsift.expander.results.questions import NextQuestion
from trialsift.expander.results.reasons import Conflict, HumanPM, Match, Passage
from trialsift.expander.results.sites import LocatedSite, nearest_site
from trialsift.model.eligibility.checklist import Tally
from trialsift.model.trial import DRUG_TYPES, TaggedTrial

_REGISTRY_ID = re.compile(r"NCT\d{8}")
# An intervention of no stated type may be a drug.
_LISTED_TYPES = (*DRUG_TYPES, "")


class Hit(Struct, kw_only=True):
    """A trial, as it bears on one query."""

    nct_id: str
    title: str
    score: float
    status: str
    phases: list[str]
    study_type: str
    conditions: list[str]
    drugs: list[str]
    last_update: str
    # None for an id that is not the registry's, as the examples' are not.
    registry_url: str | None
    # The nearest open site, when the search has a place and some open site has coordinates.
    site: LocatedSite | None
    # How many sites are listed, how many of them are open or of unknown status, and where those are.
    site_count: int
    open_site_count: int
    countries: list[str]
    evidence: Passage | None
    matches: list[Match]
    # The best cohort, with how many of its criteria pass, fail and are unknown; and those that fail.
    checklist: Tally
    conflicts: list[Conflict]
    human_pm: HumanPM
    only_by_expansion: bool
    # None unless the operator has named a home hospital.
    open_at_home: bool | None = None
    # The names of the recommended conditions that it is for, if it names none of the patient's concepts.
    recommended_for: list[str]


class Results(Struct):
    total: int
    hits: list[Hit]
    expansion: Expansion
    # These two are None unless the request asks for facets.
    facets: Facets | None = None
    hidden: Hidden | None = None
    # None unless the request asks for facets or questions.
    questions: list[NextQuestion] | None = None


def make_hit(
    trial: TaggedTrial,
    explainer: Explainer,
    near: Place | None,
    score: float = 0.0,
) -> Hit:
    checklist, conflicts = explainer.checker.summary(trial)
    explanation = explainer.explain(trial, checklist.cohort)
    sites = trial.open_sites
    return Hit(
        nct_id=trial.nct_id,
        title=trial.title or trial.official_title,
        score=score,
        status=trial.status or "UNKNOWN",
        phases=list(trial.phases),
        study_type=trial.study_type,
        conditions=list(trial.conditions),
        drugs=list(dict.fromkeys(item.name for item in trial.interventions if item.type in _LISTED_TYPES)),
        last_update=trial.last_update,
        registry_url=_registry_url(trial.nct_id),
        site=nearest_site(sites, near) if near else None,
        site_count=len(trial.sites),
        open_site_count=len(sites),
        countries=sorted({site.country for site in sites} - {""}),
        evidence=explanation.evidence,
        matches=explanation.matches,
        checklist=checklist,
        conflicts=conflicts,
        human_pm=explanation.human_pm,
        only_by_expansion=explanation.only_by_expansion,
        recommended_for=explanation.recommended_for,
    )


def _registry_url(nct_id: str) -> str | None:
    return f"https://clinicaltrials.gov/study/{nct_id}" if _REGISTRY_ID.fullmatch(nct_id) else None

"""The patient and the site to call, as the handouts and the list of patients give them."""

from collections.abc import Sequence

from msgspec.structs import replace

from trialsift.expander.filters.facilities import is_open_at
from trialsift.expander.results.details import TrialDetails
from trialsift.expander.results.facts import fact_groups
from trialsift.model.patient import Patient
from trialsift.model.trial import Site, Trial

_FACTS_A_GROUP = 3
_FEW_SITES = 3


def describes_someone(patient: Patient) -> bool:
    """False for a plain search, such as `melanoma BRAF`."""
    return bool(fact_groups(replace(patient, diagnosis=None, markers=[], sought=[])))


def summary_line(patient: Patient) -> str:
    markers = sorted(patient.markers, key=lambda one: (one.result == "negative", "variant:" not in one.id))
    groups = fact_groups(replace(patient, markers=markers))
    telling = [groups[name] for name in ("Patient", "Diagnosis", "Markers") if name in groups]
    return " · ".join(", ".join(facts[:_FACTS_A_GROUP]) for facts in telling or groups.values())


def sites_to_call(trial: TrialDetails, hospitals: Sequence[str]) -> list[Site]:
    """The nearest, and one at each hospital that was named; or else all, if they are few."""
    sites = Trial("", status=trial.status, sites=list(trial.sites)).open_sites
    chosen = [next((x for x in sites if is_open_at(Trial("", sites=[x]), name)), None) for name in hospitals]
    if trial.site not in chosen:
        chosen.append(trial.site)
    return [site for site in chosen if site] or (sites if len(sites) <= _FEW_SITES else [])

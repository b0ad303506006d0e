"""For each patient of a list: the facts, the best trials, their deciding criteria and whom to call."""

import datetime
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from msgspec import Struct
from msgspec.structs import asdict, replace

from trialsift.expander.board.lists import MAX_LABEL_CHARACTERS, MAX_PATIENTS, Description, Entry, PatientList
from trialsift.expander.filters.describe import filter_lines
from trialsift.expander.filters.facilities import is_open_at
from trialsift.expander.filters.places import find_place
from trialsift.expander.filters.structured import Filters
from trialsift.expander.request import SearchRequest
from trialsift.expander.results import wording
from trialsift.expander.results.checklists import Checker
from trialsift.expander.results.deciding import deciding_items
from trialsift.expander.results.hits import Hit
from trialsift.expander.results.questions import NextQuestion
from trialsift.expander.results.sites import LocatedSite, sites_by_distance
from trialsift.expander.search import Searcher
from trialsift.model.eligibility.checklist import Item
from trialsift.model.errors import InputError
from trialsift.model.patient import Patient
from trialsift.model.query import Edits
from trialsift.model.trial import Contact, TaggedTrial, Trial

DEFAULT_TRIALS = 5
MAX_TRIALS = 30
_MOST_QUESTIONS = 3
_SEARCHES_AT_ONCE = 3
_NO_DIAGNOSIS = "No diagnosis was read, so the trials may be for any disease."


class BoardTrial(Hit, kw_only=True):
    deciding: list[Item]
    # The site to call, if a place or a hospital singles one out, and its contacts or else the study's.
    contact_site: LocatedSite | None
    contacts: list[Contact]


class BoardPatient(Struct):
    label: str
    # Why this patient could not be read, in which case there is nothing else.
    error: str | None = None
    patient: Patient | None = None
    near: str = ""
    total: int = 0
    hits: list[BoardTrial] = []
    questions: list[NextQuestion] = []


class Packet(Struct):
    date: datetime.date
    source: str
    # The filters in force, in words.
    filters: list[str]
    notes: list[str]
    patients: list[BoardPatient]


def make_packet(searcher: Searcher, listed: PatientList, filters: Filters, size: int) -> Packet:
    if not 0 < len(listed.entries) <= MAX_PATIENTS:
        raise InputError(f"The list has {len(listed.entries):,} patients; give 1 to {MAX_PATIENTS}.")
    if not 0 < size <= MAX_TRIALS:
        raise InputError(f"The size is out of range; ask for 1 to {MAX_TRIALS} trials for each patient.")
    searcher = searcher.pinned()
    info = searcher.generation().info
    with ThreadPoolExecutor(_SEARCHES_AT_ONCE) as pool:
        patients = list(pool.map(partial(_tried, searcher, filters, size), listed.entries))
    labels = [patient.label for patient in patients]
    repeated = [
        f"Several patients have the label “{one}”." for one in sorted(set(labels)) if labels.count(one) > 1
    ]
    source = wording.credit(info.examples, info.data_date)
    return Packet(datetime.date.today(), source, filter_lines(filters), [*listed.notes, *repeated], patients)


def _tried(searcher: Searcher, filters: Filters, size: int, entry: Entry) -> BoardPatient:
    """Only a fault of the patient's own is caught: with the engine away, there is no packet."""
    label = entry.label[:MAX_LABEL_CHARACTERS]
    try:
        return _searched(label, entry.describe(searcher.generation().vocabulary), searcher, filters, size)
    except InputError as error:
        return BoardPatient(label, str(error))


def _searched(
    label: str, described: Description, searcher: Searcher, filters: Filters, size: int
) -> BoardPatient:
    vocabulary = searcher.generation().vocabulary
    text, stated = described.intake.gathered(vocabulary)
    if not text.strip() and stated is None:
        raise InputError("Nothing describes this patient; give at least the diagnosis.")
    doubts = []
    try:
        filters = replace(filters, near=find_place(described.near)) if described.near else filters
    except InputError as error:
        instead = f"Distances are from {filters.near.name}." if filters.near else "No place was used."
        doubts.append(f"{error} {instead}")
    request = SearchRequest(text, edits=Edits(patient=stated), filters=filters, size=size, questions=True)
    results = searcher.search(request)
    patient = results.expansion.query.patient
    patient = replace(patient, warnings=[*patient.warnings, *doubts])
    if patient.diagnosis is None:
        if not patient.markers:
            raise InputError("Neither a diagnosis nor a marker was read; give the diagnosis, spelt out.")
        patient.warnings.append(_NO_DIAGNOSIS)

    checker, hits = Checker(patient, vocabulary), {hit.nct_id: hit for hit in results.hits}
    hospitals = filters.facility or tuple(filter(None, [searcher.home_hospital]))
    trials = []
    for trial in searcher.trials(list(hits)) if hits else ():
        site = _site_to_call(trial, filters, hospitals)
        trials.append(
            BoardTrial(
                **asdict(hits[trial.nct_id]),
                deciding=deciding_items(checker.checklists(trial)[0], vocabulary),
                contact_site=site,
                contacts=(site and site.contacts) or trial.contacts,
            )
        )
    near = filters.near.name if filters.near else ""
    return BoardPatient(
        label, None, patient, near, results.total, trials, (results.questions or [])[:_MOST_QUESTIONS]
    )


def _site_to_call(trial: TaggedTrial, filters: Filters, hospitals: tuple[str, ...]) -> LocatedSite | None:
    sites = sites_by_distance(Trial("", sites=trial.open_sites), filters.near)
    for site in sites:
        if any(is_open_at(Trial("", sites=[site]), name) for name in hospitals):
            return site
    sites = [site for site in sites if site.country in filters.countries] or sites
    return sites[0] if sites and (len(sites) == 1 or sites[0].distance_km is not None) else None

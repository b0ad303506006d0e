"""One trial, the same whichever format it was read from.

A missing value is empty or None and means unknown. Codes are spelt as in the registry's API v2
(`RECRUITING`, `PHASE2`, `FEMALE`), and dates are `yyyy`, `yyyy-MM` or `yyyy-MM-dd`, as exact as given.
"""

from msgspec import Struct

OPEN_STATUSES = ("RECRUITING", "NOT_YET_RECRUITING", "ENROLLING_BY_INVITATION", "AVAILABLE")
CLOSED_STATUSES = (
    "ACTIVE_NOT_RECRUITING",
    "COMPLETED",
    "SUSPENDED",
    "TERMINATED",
    "WITHDRAWN",
    "NO_LONGER_AVAILABLE",
    "TEMPORARILY_NOT_AVAILABLE",
    "APPROVED_FOR_MARKETING",
    "WITHHELD",
)
STATUSES = (*OPEN_STATUSES, "UNKNOWN", *CLOSED_STATUSES)
DRUG_TYPES = ("DRUG", "BIOLOGICAL", "GENETIC", "COMBINATION_PRODUCT")
OTHER_SEX = {"FEMALE": "MALE", "MALE": "FEMALE"}


class Contact(Struct, omit_defaults=True, gc=False):
    name: str = ""
    phone: str = ""
    email: str = ""
    extension: str = ""


class Site(Struct, omit_defaults=True, gc=False):
    facility: str = ""
    city: str = ""
    state: str = ""
    country: str = ""
    status: str = ""
    lat: float | None = None
    lon: float | None = None
    contacts: list[Contact] = []


class Intervention(Struct, omit_defaults=True, gc=False):
    name: str = ""
    type: str = ""
    description: str = ""
    other_names: list[str] = []


class StudyArm(Struct, omit_defaults=True, gc=False):
    label: str = ""
    type: str = ""
    description: str = ""
    interventions: list[str] = []


class Trial(Struct, omit_defaults=True, gc=False):
    """Text is plain, with a paragraph or a list item on each line."""

    nct_id: str
    title: str = ""
    official_title: str = ""
    acronym: str = ""
    former_ids: list[str] = []
    conditions: list[str] = []
    keywords: list[str] = []
    summary: str = ""
    description: str = ""
    interventions: list[Intervention] = []
    arms: list[StudyArm] = []
    primary_outcomes: list[str] = []
    secondary_outcomes: list[str] = []
    # The whole eligibility text. Tagging derives its two sides, which count as given only without it.
    criteria: str = ""
    inclusion: str = ""
    exclusion: str = ""
    sex: str = ""
    min_age_years: float | None = None
    max_age_years: float | None = None
    status: str = ""
    phases: list[str] = []
    study_type: str = ""
    primary_purpose: str = ""
    sponsor: str = ""
    enrollment: int | None = None
    start_date: str = ""
    completion_date: str = ""
    first_posted: str = ""
    last_update: str = ""
    sites: list[Site] = []
    contacts: list[Contact] = []

    @property
    def open_sites(self) -> list[Site]:
        """A site that gives no status may be open, unless the trial has closed."""
        if self.status in CLOSED_STATUSES:
            return []
        return [site for site in self.sites if site.status in (*OPEN_STATUSES, "UNKNOWN", "")]


def whole_criteria(trial: Trial) -> str:
    """The trial's `criteria`, or else its two sides under plain headings."""
    sides = (("Inclusion Criteria:", trial.inclusion), ("Exclusion Criteria:", trial.exclusion))
    return trial.criteria or "\n".join(f"{heading}\n{text}" for heading, text in sides if text)


class TaggedTrial(Trial, omit_defaults=True):
    """A trial with what the tagger found in it."""

    # `place:term` for each concept and place, such as `inclusion:gene:EGFR`; see `tags.py`.
    tags: str = ""
    # Where each tag was first seen, in the order of `tags`; see `annotation.py`.
    spans: list[int] = []
    # Its requirements, as `encode_eligibility` writes them.
    eligibility: str = ""
    # MeSH descriptors in the ten fields and the arms, and how often each occurs.
    mesh: list[str] = []
    mesh_counts: list[int] = []
    # What the trial is about: the concepts of its titles, conditions, keywords, interventions and summary.
    subjects: list[str] = []
    # How many diseases it takes in, and how many concepts its inclusion criteria ask for.
    scope_size: int = 0
    demands: int = 0

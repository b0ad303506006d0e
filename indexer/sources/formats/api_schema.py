"""The parts of an API v2 study that trialsift keeps. The decoder skips the rest without building it."""

from msgspec import Struct, field


class Part(Struct, rename="camel", gc=False):
    pass


class Identification(Part):
    nct_id: str = ""
    nct_id_aliases: list[str] = []
    brief_title: str = ""
    official_title: str = ""
    acronym: str = ""


class Dated(Part):
    date: str = ""


class Status(Part):
    overall_status: str = ""
    last_known_status: str = ""
    start_date_struct: Dated = field(default_factory=Dated)
    completion_date_struct: Dated = field(default_factory=Dated)
    study_first_post_date_struct: Dated = field(default_factory=Dated)
    last_update_post_date_struct: Dated = field(default_factory=Dated)


class Person(Part):
    name: str = ""
    phone: str = ""
    phone_ext: str = ""
    email: str = ""


class Sponsors(Part):
    lead_sponsor: Person = field(default_factory=Person)


class Description(Part):
    brief_summary: str = ""
    detailed_description: str = ""


class Conditions(Part):
    conditions: list[str] = []
    keywords: list[str] = []


class DesignInfo(Part):
    primary_purpose: str = ""


class Enrollment(Part):
    count: int | None = None


class Design(Part):
    study_type: str = ""
    phases: list[str] = []
    design_info: DesignInfo = field(default_factory=DesignInfo)
    enrollment_info: Enrollment = field(default_factory=Enrollment)


class ArmGroup(Part):
    label: str = ""
    type: str = ""
    description: str = ""
    intervention_names: list[str] = []


class Treatment(Part):
    name: str = ""
    type: str = ""
    description: str = ""
    other_names: list[str] = []


class ArmsInterventions(Part):
    arm_groups: list[ArmGroup] = []
    interventions: list[Treatment] = []


class Outcome(Part):
    measure: str = ""


class Outcomes(Part):
    primary_outcomes: list[Outcome] = []
    secondary_outcomes: list[Outcome] = []


class Eligibility(Part):
    eligibility_criteria: str = ""
    sex: str = ""
    minimum_age: str = ""
    maximum_age: str = ""


class GeoPoint(Part):
    lat: float | None = None
    lon: float | None = None


class Location(Part):
    facility: str = ""
    city: str = ""
    state: str = ""
    country: str = ""
    status: str = ""
    geo_point: GeoPoint = field(default_factory=GeoPoint)
    contacts: list[Person] = []


class ContactsLocations(Part):
    central_contacts: list[Person] = []
    locations: list[Location] = []


class Protocol(Part):
    identification_module: Identification = field(default_factory=Identification)
    status_module: Status = field(default_factory=Status)
    sponsor_collaborators_module: Sponsors = field(default_factory=Sponsors)
    description_module: Description = field(default_factory=Description)
    conditions_module: Conditions = field(default_factory=Conditions)
    design_module: Design = field(default_factory=Design)
    arms_interventions_module: ArmsInterventions = field(default_factory=ArmsInterventions)
    outcomes_module: Outcomes = field(default_factory=Outcomes)
    eligibility_module: Eligibility = field(default_factory=Eligibility)
    contacts_locations_module: ContactsLocations = field(default_factory=ContactsLocations)


class Study(Part):
    protocol_section: Protocol

"""A study of API v2, as a trial."""

from typing import Any

import msgspec

from trialsift.indexer.sources.formats import values
from trialsift.indexer.sources.formats.api_schema import ArmGroup, Location, Person, Study, Treatment
from trialsift.indexer.sources.formats.record import BadRecord
from trialsift.indexer.sources.formats.text import markdown_text, one_line
from trialsift.model.trial import Contact, Intervention, Site, StudyArm, Trial

_STUDY = msgspec.json.Decoder(Study)


def parse_json(data: bytes) -> Trial:
    protocol = _decode(data).protocol_section
    identity, status = protocol.identification_module, protocol.status_module
    design, eligibility = protocol.design_module, protocol.eligibility_module
    treatments, outcomes = protocol.arms_interventions_module, protocol.outcomes_module
    return Trial(
        nct_id=values.trial_id(identity.nct_id),
        title=one_line(identity.brief_title),
        official_title=one_line(identity.official_title),
        acronym=one_line(identity.acronym),
        former_ids=values.names(identity.nct_id_aliases),
        conditions=values.names(protocol.conditions_module.conditions),
        keywords=values.names(protocol.conditions_module.keywords),
        summary=markdown_text(protocol.description_module.brief_summary),
        description=markdown_text(protocol.description_module.detailed_description),
        interventions=[_intervention(treatment) for treatment in treatments.interventions],
        arms=[_arm(group) for group in treatments.arm_groups],
        primary_outcomes=values.names(outcome.measure for outcome in outcomes.primary_outcomes),
        secondary_outcomes=values.names(outcome.measure for outcome in outcomes.secondary_outcomes),
        criteria=markdown_text(eligibility.eligibility_criteria),
        sex=values.sex(eligibility.sex),
        min_age_years=values.years(eligibility.minimum_age),
        max_age_years=values.years(eligibility.maximum_age),
        status=values.status(status.overall_status, status.last_known_status),
        phases=values.phases(" ".join(design.phases)),
        study_type=values.code(design.study_type),
        primary_purpose=values.code(design.design_info.primary_purpose),
        sponsor=one_line(protocol.sponsor_collaborators_module.lead_sponsor.name),
        enrollment=design.enrollment_info.count,
        start_date=values.date(status.start_date_struct.date),
        completion_date=values.date(status.completion_date_struct.date),
        first_posted=values.date(status.study_first_post_date_struct.date),
        last_update=values.date(status.last_update_post_date_struct.date),
        sites=[_site(location) for location in protocol.contacts_locations_module.locations],
        contacts=_contacts(protocol.contacts_locations_module.central_contacts),
    )


def parse_identity(data: bytes) -> tuple[str, str]:
    """A study's id and status, without the cost of its texts."""
    protocol = _decode(data).protocol_section
    return values.trial_id(protocol.identification_module.nct_id), protocol.status_module.overall_status


def _decode(data: bytes) -> Study:
    try:
        try:
            return _STUDY.decode(data)
        except msgspec.ValidationError:
            return msgspec.convert(_tidy(msgspec.json.decode(data)), Study, strict=False)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadRecord(f"it is not an API v2 study in UTF-8 JSON ({error})") from None


def _tidy(study: Any) -> Any:
    """Undoes what data tools do to a study: they write nulls, and R boxes every value in a list."""
    match study:
        case {"protocolSection": {"identificationModule": {"nctId": [_]}}}:
            return _without_nulls(study, unbox=True)
    return _without_nulls(study, unbox=False)


def _without_nulls(value: Any, unbox: bool) -> Any:
    match value:
        case [str() | int() | float() as only] if unbox:
            return only
        case list():
            return [_without_nulls(item, unbox) for item in value if item is not None]
        case dict():
            return {key: _without_nulls(item, unbox) for key, item in value.items() if item is not None}
    return value


def _intervention(treatment: Treatment) -> Intervention:
    return Intervention(
        one_line(treatment.name),
        values.code(treatment.type),
        markdown_text(treatment.description),
        values.names(treatment.other_names),
    )


def _arm(group: ArmGroup) -> StudyArm:
    # Each name follows its type, as in "Drug: Osimertinib".
    given = values.names(name.split(": ", 1)[-1] for name in group.intervention_names)
    return StudyArm(one_line(group.label), values.code(group.type), markdown_text(group.description), given)


def _site(location: Location) -> Site:
    lat, lon = location.geo_point.lat, location.geo_point.lon
    if lat is None or lon is None or not (abs(lat) <= 90 and abs(lon) <= 180):
        lat = lon = None
    return Site(
        one_line(location.facility),
        one_line(location.city),
        one_line(location.state),
        one_line(location.country),
        values.code(location.status),
        lat,
        lon,
        _contacts(location.contacts),
    )


def _contacts(people: list[Person]) -> list[Contact]:
    """Those who can be reached; the API also lists investigators here, by name alone."""
    return [Contact(p.name, p.phone, p.email, p.phone_ext) for p in people if p.phone or p.email]

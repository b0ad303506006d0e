"""Finding a bundle in a text, and handing each resource to the reader of its kind."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec

from trialsift.model.errors import InputError
from trialsift.model.reports.fhir.conditions import add_conditions
from trialsift.model.reports.fhir.observations import add_observations
from trialsift.model.reports.fhir.resources import Resource
from trialsift.model.reports.fhir.treatments import add_medications, add_procedures
from trialsift.model.reports.limits import MAX_NESTING
from trialsift.model.reports.report import Report, check_count, several_patients

_OBJECT = re.compile(r'(\[\s*)?\{\s*"')
_MEDICATIONS = ("MedicationStatement", "MedicationRequest", "MedicationAdministration")
_READ = ("Patient", "Condition", "Observation", "Procedure", "Medication", *_MEDICATIONS)
_TOO_DEEP = f"The JSON is nested over {MAX_NESTING} deep; give the bundle as it was exported."


def find(text: str) -> tuple[int, int] | None:
    start = _OBJECT.search(text) if '"resourceType"' in text else None
    return (start.start(), _decode(text, start.start())[1]) if start else None


def read(text: str) -> Report:
    document = _decode(text, 0)[0]
    _check_nesting(document)
    entries = list(_entries(document))
    check_count(len(entries), "resources")
    kinds: defaultdict[str, list[Resource]] = defaultdict(list)
    drugs = {}
    for address, given in entries:
        if (kind := given.get("resourceType")) in _READ:
            resource = _convert(kind, given)
            if resource.status != "entered-in-error":
                kinds["medications" if kind in _MEDICATIONS else kind].append(resource)
            if kind == "Medication":
                drugs[_id(address)] = drugs[resource.id] = resource.code.label
    if not kinds:
        raise InputError("The FHIR data has no patient, condition, observation or drug; export the record.")
    _check_one_patient(kinds, {_id(address): str(given.get("id")) for address, given in entries})
    for medication in kinds["medications"]:
        drug = medication.medication_reference
        drug.display = drugs.get(_id(drug.reference)) or drug.display
    report = Report("FHIR bundle")
    for person in kinds["Patient"][:1]:
        report.set_sex(person.gender)
        report.set_birth(person.birth_date)
        if person.deceased_boolean or person.deceased_date_time:
            report.warn("the record says that the patient has died.")
    add_conditions(report, kinds["Condition"])
    add_observations(report, kinds["Observation"])
    add_medications(report, kinds["medications"])
    add_procedures(report, kinds["Procedure"])
    return report


def _decode(text: str, start: int) -> tuple[Any, int]:
    try:
        return json.JSONDecoder(parse_constant=lambda _: None).raw_decode(text, start)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except ValueError:
        raise InputError("The FHIR bundle is damaged or cut short; export it again as JSON.") from None


def _check_nesting(document: Any) -> None:
    level = [document]
    for _ in range(MAX_NESTING):
        inner = (item.values() if isinstance(item, dict) else item for item in level)
        level = [v for values in inner for v in values if isinstance(v, dict | list)]
    if level:
        raise InputError(_TOO_DEEP)


def _entries(given: object, address: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Each resource with its address, through bundles within bundles."""
    if isinstance(given, list):
        for item in given:
            yield from _entries(item)
    elif isinstance(given, dict) and "resourceType" not in given:
        yield from _entries(given.get("resource"), str(given.get("fullUrl", "")))
    elif isinstance(given, dict):
        yield address, given
        yield from _entries(given.get("entry"))
        yield from _entries(given.get("contained"))


def _convert(kind: str, given: dict[str, Any]) -> Resource:
    try:
        return msgspec.convert(given, Resource)
    except (msgspec.ValidationError, UnicodeError) as error:
        place = str(error).partition(" - at ")[2] or "a value"
        raise InputError(f"In a {kind}, {place} is not valid FHIR R4; export the bundle as R4.") from None


def _id(reference: str) -> str:
    return re.split("[/:#]", reference.partition("/_history")[0])[-1]


def _check_one_patient(kinds: dict[str, list[Resource]], ids: dict[str, str]) -> None:
    people = {(person.id, person.birth_date) for person in kinds["Patient"]}
    subjects = {_id(resource.subject.reference) for kind in kinds.values() for resource in kind} - {""}
    if (count := max(len(people), len({ids.get(subject, subject) for subject in subjects}))) > 1:
        raise several_patients(f"{count} in the bundle")

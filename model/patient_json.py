"""A patient to and from the JSON that forms and other programs use."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import msgspec
from msgspec import NODEFAULT, Struct

from trialsift.model.errors import InputError
from trialsift.model.patient import Patient

_FENCED = re.compile(r"(?:```|~~~)\w{0,10}\s{0,20}(?P<json>\{[^`]*\})\s{0,20}(?:```|~~~|$)")
_FIELD = re.compile(rf"""[{{,]\s{{0,20}}["'](?:{"|".join(Patient.__struct_fields__)})["'] ?:""")
_EXAMPLE = '{"age_years": 65, "diagnosis": {"name": "NSCLC"}}'


def parse_patient(given: object) -> Patient:
    """From JSON text, from what it decodes to, or from a `Patient`, whose values are checked too."""
    try:
        if isinstance(given, str | bytes):
            given = msgspec.json.decode(given)
        plain = msgspec.to_builtins(given)
    except (ValueError, TypeError, RecursionError):
        plain = None
    if not isinstance(plain, Mapping):
        raise InputError(f"The patient is not a JSON object; give one such as {_EXAMPLE}.")
    if plain.get("format", 1) != 1:
        raise InputError("The patient is not in format 1, which this version reads; upgrade trialsift.")
    try:
        return msgspec.convert(plain, Patient)
    except msgspec.ValidationError as error:
        problem, found, place = str(error).rpartition(" - at `$")
        where = f"'s `{place.lstrip('.')[:100]}" if found else ""
        raise InputError(
            f"The patient{where} cannot be used ({(problem or place)[:120]}); correct it."
        ) from None


def without_fence(text: str) -> tuple[str, str]:
    """The JSON object in a Markdown code block and the text around it; or else the text and nothing."""
    block = _FENCED.search(text)
    return (block["json"], f"{text[: block.start()]}{text[block.end() :]}".strip()) if block else (text, "")


def holds_a_patient(text: str) -> bool:
    """Whether part of a text looks like a patient's JSON, valid or not."""
    return bool(_FIELD.search(text))


def patient_json(patient: Patient) -> str:
    return msgspec.json.encode(stated_fields(patient)).decode()


# It evaluates the annotations anew at each call.
_fields_of = cache(msgspec.structs.fields)


def stated_fields(value: Any) -> Any:
    """A patient as plain data, with only what is known, which keeps an address or a form short."""
    if isinstance(value, list):
        return [stated_fields(item) for item in value]
    if not isinstance(value, Struct):
        return value
    return {
        field.name: stated_fields(given)
        for field in _fields_of(type(value))
        if (given := getattr(value, field.name))
        != (field.default if field.default_factory is NODEFAULT else field.default_factory())
    }

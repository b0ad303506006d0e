"""The parameters of the pages and the API: read from an address, a form or JSON, and written to links."""

from collections.abc import Collection, Iterable
from datetime import date
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self, get_origin
from urllib.parse import parse_qs, urlencode

import msgspec
from flask import g, request
from msgspec import Meta, Struct

from trialsift.expander.expansion.arms import ARMS, DEFAULT_ARM, Arm, arm_named
from trialsift.expander.expansion.intake import File, Intake, protocol_text
from trialsift.expander.filters.places import find_place
from trialsift.expander.filters.structured import (
    PHASES,
    STUDY_TYPES,
    Filters,
    parse_codes,
    parse_ids,
    parse_status,
)
from trialsift.expander.request import DEFAULT_SIZE, MAX_SIZE, SearchRequest, Sort
from trialsift.model.errors import InputError
from trialsift.model.patient import Patient
from trialsift.model.patient_json import parse_patient, patient_json
from trialsift.model.query import MAX_QUERY_CHARACTERS, Edits
from trialsift.webui.context import vocabulary
from trialsift.webui.uploads import uploads

# A query that is longer, or has several lines, counts as a pasted note and stays out of the address.
MAX_ADDRESS_QUERY = 120
MAX_SHORTLIST = 30
_MAX_VALUES = 300
# The fields in which files may be sent to an address that takes each parameter.
UPLOADS = {
    "patient": ("file", "files", "q", "patient"),
    "criteria": ("criteria",),
    "patients": ("list", "file"),
}

_Values = tuple[Annotated[str, Meta(max_length=200)], ...]


def _about(description: str, **limits: Any) -> Meta:
    return Meta(description=description, **limits)


def _list_of(description: str, limit: int = _MAX_VALUES) -> Meta:
    return Meta(description=description, max_length=limit)


class ListedPatient(Struct, frozen=True, forbid_unknown_fields=True):
    label: str
    q: str = ""
    # Checked later, so that one patient's fault does not refuse the whole list.
    patient: Annotated[dict[str, Any] | None, _about("A `Patient`.")] = None
    near: str = ""


class Parameters(Struct, frozen=True, omit_defaults=True):
    q: Annotated[str, _about(f"A few words or a note, of up to {MAX_QUERY_CHARACTERS:,} characters.")] = ""
    patient: Annotated[Patient | None, _about("Confirmed facts, beside `q` or in its place.")] = None
    # Empty unless chosen, so that a choice of the default arm stays in the links during an experiment.
    arm: Annotated[str, _about(f"How far to expand: {', '.join(ARMS)} (the default).")] = ""
    remove: Annotated[
        _Values, _list_of("Ids of concepts or additions, or age, sex, stage, treated, ecog.")
    ] = ()
    choose: Annotated[_Values, _list_of("Ids of alternative readings to apply.")] = ()
    status: Annotated[_Values, _list_of("open (the default), any, or the registry's codes.")] = ()
    phase: Annotated[_Values, _list_of(f"Any of {', '.join(PHASES)}.")] = ()
    study_type: Annotated[_Values, _list_of(f"Any of {', '.join(STUDY_TYPES)}.")] = ()
    country: Annotated[_Values, _list_of("Countries with a site, spelt as in the registry.")] = ()
    human_pm: Annotated[bool, _about("Only trials flagged Human PM for this query.")] = False
    near: Annotated[str, _about("A town, such as `Portland, Maine`, or `lat,lon`.")] = ""
    within: Annotated[float | None, _about("Only trials with an open site this many km from `near`.")] = None
    facility: Annotated[_Values, _list_of("Hospitals with an open site: `name`, or `name, town`.")] = ()
    ids: Annotated[tuple[str, ...], _about("Only these trials; commas or spaces may join the ids.")] = ()
    since: Annotated[date | None, _about("Only trials new or reopened on this day or later.")] = None
    sort: Annotated[Sort, _about("The order of the hits.")] = "fit"
    size: Annotated[int, _about("How many hits to return.", ge=0, le=MAX_SIZE)] = DEFAULT_SIZE
    offset: Annotated[int, _about("How many hits to skip.", ge=0)] = 0
    facets: Annotated[bool, _about("Also return `facets`, `hidden` and `questions`.")] = False
    questions: Annotated[bool, _about("Also return `questions`: what to find out next.")] = False
    criteria: Annotated[str, _about("A protocol's inclusion and exclusion criteria, as text.")] = ""
    patients: Annotated[tuple[ListedPatient, ...], _about("A board's patients, in a JSON body.")] = ()
    format: Annotated[Literal["json", "csv", "html"], _about("Of the reply; html is for a board.")] = "json"
    id: Annotated[_Values, _list_of("The trials to return.", MAX_SHORTLIST)] = ()
    ref: Annotated[str, _about("Which of a browser's patients a page is about.", max_length=40)] = ""

    @property
    def is_note(self) -> bool:
        return len(self.q) > MAX_ADDRESS_QUERY or "\n" in self.q

    def reading(self) -> tuple[str, Arm, Edits]:
        """The arguments of `Searcher.expand`."""
        arm = arm_named(self.arm) if self.arm else DEFAULT_ARM
        return self.q, arm, Edits(frozenset(self.remove), frozenset(self.choose), self.patient)

    def filters(self) -> Filters:
        return Filters(
            status=parse_status(self.status),
            phases=parse_codes(self.phase),
            study_types=parse_codes(self.study_type),
            countries=self.country,
            human_pm=self.human_pm,
            near=find_place(self.near) if self.near else None,
            within_km=self.within,
            facility=self.facility,
            ids=parse_ids(self.ids),
            since=self.since,
        )

    def search_request(self) -> SearchRequest:
        return SearchRequest(
            *self.reading(), self.filters(), self.size, self.offset, self.sort, self.facets, self.questions
        )

    def changed(self, **changes: Any) -> Self:
        """With other values, and back on the first page unless `offset` is one of them."""
        return msgspec.structs.replace(self, **{"offset": 0} | changes)

    def toggled(self, name: str, value: str) -> Self:
        values = getattr(self, name)
        kept = tuple(other for other in values if other != value)
        return self.changed(**{name: kept if value in values else (*values, value)})

    def without(self, *names: str) -> Self:
        return self.changed(**{name: getattr(_DEFAULTS, name) for name in names})

    def without_place(self) -> Self:
        return self.changed(near="", within=None, sort="fit" if self.sort == "distance" else self.sort)

    def pairs(self) -> list[tuple[str, str]]:
        """Each value that is not the default, as a form or an address spells it."""
        return [
            (name, _spelt(value))
            for name in self.__struct_fields__
            if (given := getattr(self, name)) != getattr(_DEFAULTS, name)
            for value in (given if name in _LISTS else (given,))
        ]

    def query_string(self) -> str:
        """All of it. What may stand in an address is for `pages/addresses.py` to say."""
        return urlencode(self.pairs(), safe=":,")


_DEFAULTS = Parameters()
_LISTS = {
    field.name for field in msgspec.structs.fields(Parameters) if get_origin(field.type.__origin__) is tuple
}


def _spelt(value: object) -> str:
    if isinstance(value, Patient):
        return patient_json(value)
    return f"{value:g}" if isinstance(value, float) else "true" if value is True else str(value)


def read_parameters(takes: Collection[str] | None = None, **defaults: Any) -> Parameters:
    """A name that is not among `takes` is refused, or a misspelt filter would seem to have been applied."""
    given = {name: [value] for name, value in defaults.items()} | request.args.to_dict(flat=False) | _posted()
    files = uploads()
    if takes is not None:
        _refuse_others(given, takes)
        _refuse_others(files, [field for name in takes for field in UPLOADS.get(name, ())], "upload")
    asked = _converted(given)
    if files and "uploaded" not in g and (takes is None or "patient" in takes):
        g.uploaded = _read_uploads(asked, files)
    return msgspec.structs.replace(asked, **g.get("uploaded", {}))


def parameters_in(query_string: str) -> Parameters:
    return _converted(parse_qs(query_string))


def _converted(given: dict[str, list[Any]]) -> Parameters:
    values = {}
    for name, items in given.items():
        if items := [item for item in items if item not in ("", None)]:
            values[name] = items if name in _LISTS else items[-1]
    patient = parse_patient(values.pop("patient")) if "patient" in values else None
    try:
        asked = msgspec.convert(values, Parameters, strict=False)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).rpartition(" - at `$.")
        raise InputError(f"The parameter `{place} cannot be used ({problem[:100]}); correct it.") from None
    return msgspec.structs.replace(asked, patient=patient)


def _read_uploads(asked: Parameters, files: dict[str, list[File]]) -> dict[str, Any]:
    """From here on, a request with files is like one with their prose as `q` and their facts as `patient`."""
    protocol = [asked.criteria, *(protocol_text(data) for _, data in files.pop("criteria", ()))]
    reports = [file for listed in files.values() for file in listed]
    q, patient = Intake(asked.q, reports, asked.patient).gathered(vocabulary())
    return {"q": q, "patient": patient, "criteria": "\n".join(filter(None, protocol))}


def _refuse_others(names: Iterable[str], takes: Collection[str], what: str = "parameter") -> None:
    for name in names:
        if name not in takes:
            nearest = get_close_matches(name[:50].lower(), takes, n=1)
            remedy = f"did you mean `{nearest[0]}`?" if nearest else f"it takes {', '.join(takes) or 'none'}."
            raise InputError(f"This address has no {what} {name[:50]!r}; {remedy}")


def _posted() -> dict[str, list[Any]]:
    if request.method != "POST":
        return {}
    if not request.is_json:
        # A page posts as `state` what a link would carry in its address. The later outweighs the earlier.
        form = request.form.to_dict(flat=False)
        states = [parse_qs(state, keep_blank_values=True) for state in form.pop("state", ())]
        return {name: values for given in (*states, form) for name, values in given.items()}
    try:
        body = msgspec.json.decode(request.get_data(), type=dict[str, Any])
    except (ValueError, RecursionError):
        raise InputError('The body is not a JSON object; send one such as {"q": "melanoma"}.') from None
    # A list of patients is refused whole, or all but the last would be dropped.
    return {
        name: value if isinstance(value, list) and name != "patient" else [value]
        for name, value in body.items()
    }

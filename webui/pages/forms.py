"""The search that a request asks for, once what its form says has been applied."""

from datetime import date

from flask import request

from trialsift.expander.filters.structured import parse_ids
from trialsift.model.errors import InputError
from trialsift.model.patient import Patient
from trialsift.model.queries.demographics import read_person
from trialsift.model.queries.resolve import merged
from trialsift.model.query import MAX_QUERY_CHARACTERS
from trialsift.webui.context import searcher
from trialsift.webui.pages.addresses import with_ref
from trialsift.webui.pages.confirming import with_facts
from trialsift.webui.pages.facts_form import read_facts
from trialsift.webui.parameters import Parameters, parameters_in, read_parameters

_TWO_PEOPLE = (
    "The box may hold two patients, whose facts are mixed here: the added text gives another age or sex. "
    "For another patient, press New patient first."
)


def submitted() -> tuple[Parameters, InputError | None]:
    """A filter that cannot be used, such as an unknown town, changes nothing and comes back as a problem."""
    asked = read_parameters()
    if "earlier" in request.form:
        asked = _from_the_box(asked, parameters_in(request.form["earlier"]))
    elif "facts" in request.form:
        facts = read_facts(request.form, searcher().generation().vocabulary)
        asked = with_facts(asked, merged(facts, asked.patient) if asked.patient else facts)
    asked = with_ref(asked)
    place = asked if asked.near.strip() else asked.without_place()
    asked = place.changed(
        q=asked.q.strip(),
        facility=tuple(dict.fromkeys(filter(None, map(str.strip, asked.facility)))),
        ids=parse_ids(asked.ids),
        size=asked.size or Parameters().size,
        offset=asked.offset,
    )
    try:
        asked.filters()
    except InputError as problem:
        is_filter_form = "state" in request.form and len(request.form) > 1
        return with_ref(
            parameters_in(request.form["state"])
        ) if is_filter_form else asked.without_place(), problem
    return asked, None


def _from_the_box(asked: Parameters, earlier: Parameters) -> Parameters:
    if _joins_two_people(asked.q, earlier.q):
        doubted = merged(asked.patient or Patient(), Patient(warnings=[_TWO_PEOPLE]))
        return Parameters(q=asked.q, patient=doubted, ref=asked.ref)
    if not _is_same_patient(asked, earlier):
        return Parameters(q=asked.q, patient=asked.patient, ref=asked.ref)
    return earlier.without("arm", "remove", "choose", "id").changed(
        q=asked.q, patient=asked.patient or earlier.patient, ref=asked.ref or earlier.ref
    )


def _joins_two_people(text: str, earlier: str) -> bool:
    """As when the next patient's note is pasted into a box that still holds the last one's."""
    before, kept, after = " ".join(text.split()).partition(" ".join(earlier.split()) or "\0")
    if not kept or len(text) > MAX_QUERY_CHARACTERS:
        return False
    one, other = (read_person(part, date.today()) for part in (kept, f"{before} {after}".strip()))
    sexes = {person.sex for person in (one, other) if person.sex and person.sex_certain}
    ages = [person.age_years for person in (one, other) if person.age_years is not None]
    # A birthday may fall between two notes.
    return len(sexes) > 1 or (len(ages) > 1 and max(ages) - min(ages) > 1)


def _is_same_patient(asked: Parameters, earlier: Parameters) -> bool:
    """Only text that goes on from the earlier text. Facts given beside a text stay with that very text."""
    words, before = (one.q.replace(",", " ").replace(".", " ").split() for one in (asked, earlier))
    if earlier.patient:
        return words == before and asked.patient is None
    return words[: len(before)] == before

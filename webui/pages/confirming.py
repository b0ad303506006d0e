"""From a text that was read to facts that stand alone, and the answers that add to either."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from trialsift.expander.expansion.intake import facts_of
from trialsift.model.patient import Fact, Patient
from trialsift.model.patient_json import parse_patient
from trialsift.model.queries.read import REMOVABLE
from trialsift.model.queries.resolve import merged
from trialsift.model.query import Query
from trialsift.model.vocabulary.derived import gene_of
from trialsift.webui.parameters import Parameters

_MAX_QUOTE_CHARACTERS = 60


def _with_each(patient: Patient, change: Callable[[Fact], Fact]) -> Patient:
    def changed(value: object) -> object:
        if isinstance(value, list):
            return list(map(changed, value))
        return change(value) if isinstance(value, Fact) else value

    return replace(patient, **{name: changed(getattr(patient, name)) for name in patient.__struct_fields__})


def detached(patient: Patient, text: str = "") -> Patient:
    """With no pointer into `text`. Each fact quotes its own words; the warnings, which quote more, go."""

    def quoting(fact: Fact) -> Fact:
        words = " ".join(text[slice(*fact.span)].split()) if fact.span else ""
        quote = f"“{words}”" if 0 < len(words) <= _MAX_QUOTE_CHARACTERS else "the text" if words else ""
        return replace(fact, span=None, source=fact.source or quote)

    return replace(_with_each(patient, quoting), spans={}, warnings=[])


def words_beside(query: Query) -> str:
    """What a short query seeks that is no fact of the patient. A note's other words are only its prose."""
    if Parameters(query.text).is_note:
        return ""
    stated = {fact.id for fact in facts_of(query.patient)}
    topics = [one.text for one in query.with_role("sought", {"term"}) if one.id not in stated]
    quoted = " ".join(query.phrases)
    unwanted = (f'-"{words}"' if " " in words else f"-{words}" for words in query.unwanted)
    words = (word for word in (*topics, *query.other_words) if word not in quoted)
    return " ".join([*query.nct_ids, *(f'"{phrase}"' for phrase in query.phrases), *words, *unwanted])


def with_facts(asked: Parameters, patient: Patient) -> Parameters:
    """The search for `patient`, which no earlier removal takes from."""
    taken = _removals_of(patient)
    return asked.changed(patient=patient, choose=(), remove=tuple(x for x in asked.remove if x not in taken))


def with_topic(asked: Parameters, query: Query | None, name: str) -> Parameters:
    """Also seeking `name`, which added to the text could be read as something that the patient has had."""
    if query is None:
        return asked.changed(q=name)
    words = ", ".join(filter(None, (words_beside(query), name)))
    return with_facts(asked.changed(q=words), detached(query.patient, query.text))


def answered(asked: Parameters, query: Query, patch: dict[str, Any]) -> Parameters:
    answer = _with_each(parse_patient(patch), lambda fact: replace(fact, name=""))
    if _removals_of(answer).isdisjoint(asked.remove):
        return asked.changed(patient=merged(asked.patient or Patient(), answer))
    # The text says otherwise, and would be heard again.
    facts = merged(detached(query.patient, query.text), answer)
    return with_facts(asked.changed(q=words_beside(query)), facts)


def _removals_of(patient: Patient) -> set[str]:
    ids = {name for fact in facts_of(patient) for name in (fact.id, gene_of(fact.id))}
    unknown = Patient()
    return ids | {
        name
        for name, fields in REMOVABLE.items()
        if any(getattr(patient, field) != getattr(unknown, field) for field in fields)
    }

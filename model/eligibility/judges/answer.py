"""Truth with three values, and how long ago a fact was."""

from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache

from msgspec import Struct

from trialsift.model.vocabulary.table import Vocabulary

# None is unknown.
Truth = bool | None


class Answer(Struct, frozen=True, gc=False):
    value: Truth
    # What was asked about, in a clinician's words.
    subject: str
    # The patient's fact that decides, or that is missing: a concept's id or a field of `Patient`.
    id: str = ""
    # What the patient's record says of it.
    fact: str = ""
    # The treatment in `fact` is known not to be the one asked about, as one from years ago is.
    is_beside_the_point: bool = False


def every(values: Iterable[Truth]) -> Truth:
    result: Truth = True
    for value in values:
        if value is None:
            result = None
        elif not value:
            return False
    return result


def some(values: Iterable[Truth]) -> Truth:
    result: Truth = False
    for value in values:
        if value:
            return True
        if value is None:
            result = None
    return result


def opposite(value: Truth) -> Truth:
    return None if value is None else not value


def first_day(when: str) -> date:
    year, month, day = map(int, f"{when}-01-01".split("-")[:3])
    return date(year, month, 1) + timedelta(day - 1)


def is_within(when: str, days: float, today: date) -> Truth:
    """A date that gives only its year or month may lie on either side."""
    if not when:
        return None
    most = (today - first_day(when)).days
    least = most - {4: 364, 7: 30}.get(len(when), 0)
    return True if most <= days else False if least > days else None


@lru_cache(maxsize=1000)
def period(days: float) -> str:
    for unit, length in (("year", 365.25), ("month", 30.44), ("week", 7)):
        if days >= length and abs(days / length - round(days / length)) < 0.01:
            count = round(days / length)
            return f"{count} {unit}{'s' * (count > 1)}"
    return f"{days:.0f} days" if days >= 2 else f"{days * 24:.0f} hours"


@lru_cache(maxsize=20_000)
def name_of(concept_id: str, vocabulary: Vocabulary) -> str:
    return in_a_sentence(vocabulary[concept_id].name)


def in_a_sentence(name: str) -> str:
    """A concept's name without the capitals that only its place in a list gave it."""
    words = name.split(" ")
    return " ".join(word.lower() if word[1:].islower() and word not in _EPONYMS else word for word in words)


_EPONYMS = frozenset(
    {
        "Hodgkin",
        "Crohn",
        "Ewing",
        "Kaposi",
        "Merkel",
        "Burkitt",
        "Wilms",
        "Waldenstrom",
        "Parkinson",
        "Alzheimer",
    }
)

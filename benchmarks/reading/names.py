"""Sets the names in labels against the ids and names of a patient's facts."""

import math
import re
from collections.abc import Container
from functools import cache
from typing import NamedTuple

from reading.subject import mentions, vocabulary
from trialsift.model.concepts import MARKER_KINDS, NEOPLASMS, split_term
from trialsift.model.patient import Fact, Measure

_ALSO = {"HPV": ("marker:p16",)}
# Words that many measures share, and that so tell none of them apart.
_VAGUE = re.compile(
    "absolute|blood|bone|cell|count|index|level|marrow|measure|of|performance|rate|ratio|scale|score|serum"
    "|status|the|total|tumor"
)
_SHORT_NAMES = {
    "alt": "alanine",
    "ast": "aspartate",
    "alp": "alkaline",
    "cea": "carcinoembryonic",
    "crcl": "clearance",
    "gfr": "glomerular",
    "hba1c": "a1c",
    "kps": "karnofsky",
    "ldh": "lactate",
    "spo2": "oxygen",
    "wbc": "white",
    "leukocyte": "white",
    "haemoglobin": "hemoglobin",
    "qtcf": "qtc",
}
# From conventional to molar units, apart from powers of ten.
_MOLAR = {
    "creatinine": 88.4,
    "bilirubin": 17.1,
    "hemoglobin": 0.6206,
    "calcium": 0.2495,
    "testosterone": 3.467,
}


class Named(NamedTuple):
    """What a label names. With no id, as when the vocabulary lacks it, only the same name matches."""

    name: str
    ids: tuple[str, ...]

    def covers(self, fact: Fact) -> bool:
        """The fact is this, or something narrower."""
        return _words(fact.name) == _words(self.name) or any(_is_a(fact.id, one) for one in self.ids)

    def is_within(self, fact: Fact) -> bool:
        return any(_is_a(one, fact.id) for one in self.ids)

    def is_akin(self, fact: Fact) -> bool:
        return self.covers(fact) or self.is_within(fact)


@cache
def disease(name: str) -> Named:
    return Named(name, _ids(name, ("disease",))[-1:])


@cache
def drug(name: str) -> Named:
    return Named(name, _ids(name, ("drug",))[:1])


@cache
def marker(gene: str, change: str = "") -> Named:
    name = f"{gene} {change}".strip()
    ids = tuple(found.id for found in mentions(name) if found.kind in MARKER_KINDS)
    return Named(name, (ids or _ids(name, ())) + _ALSO.get(gene, ()))


def is_cancer(name: str) -> bool:
    return any(_is_a(one, NEOPLASMS) for one in disease(name).ids)


def is_drug(fact: Fact) -> bool:
    concept = vocabulary().get(fact.id)
    return bool(concept and concept.kind == "drug")


def may_be_measure(name: str, measure: Measure) -> bool:
    """They share a telling word, or one is the other's initials."""
    return not _telling(name).isdisjoint(_telling(measure.name) | _telling(measure.id.rpartition(":")[2]))


def is_measure(name: str, measure: Measure) -> bool:
    return _words(name) in (_words(measure.name), _words(measure.id.rpartition(":")[2]))


def is_same_quantity(name: str, number: float, unit: str, measure: Measure) -> bool:
    if math.isclose(number, measure.value):
        return True
    if _words(unit) == _words(measure.unit) or number * measure.value <= 0:
        return False
    molar = next((_MOLAR[word] for word in _words(name) if word in _MOLAR), 1)
    powers = (math.log10(measure.value / number * factor) for factor in (1, molar, 1 / molar))
    return any(abs(power - round(power)) < 0.01 for power in powers)


def _ids(name: str, kinds: Container[str]) -> tuple[str, ...]:
    if whole := vocabulary().lookup(name):
        readings = [split_term(term)[0] for term in whole.readings]
        return (next((one for one in readings if vocabulary()[one].kind in kinds), readings[0]),)
    return tuple(found.id for found in mentions(name) if found.kind in kinds)


def _is_a(narrower: str, broader: str) -> bool:
    return vocabulary().get(narrower) is not None and vocabulary().is_a(narrower, broader)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def _telling(name: str) -> set[str]:
    words = _words(name)
    whole = {"".join(words), "".join(word[0] for word in words)} if words[1:] else set()
    plain = {_SHORT_NAMES.get(word.removesuffix("s"), _SHORT_NAMES.get(word, word)) for word in words}
    return whole | {
        word.removesuffix("s") if len(word) > 4 else word for word in plain if not _VAGUE.fullmatch(word)
    }

"""The measures that have a record in `rules/measures.toml`, and their units."""

from functools import cache
from math import log

from msgspec import Struct

from trialsift.model.text.rules import read_records, word_list

_OF_A_NAME = frozenset({"dna", "rna", "viral", "load", "ratio", "antigen", "surface", "oral"})
_INCREDIBLE, _HEAD_START = log(300), log(1.7)


class Scale(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    name: str
    phrases: list[str]
    units: dict[str, float] = {}
    usual: float | None = None
    upper_normal: tuple[float, float] | None = None

    def factor(self, value: float, unit: str) -> float | None:
        """What turns `value` into the first unit; None if its unit is of another sort."""
        if unit and self.units and unit not in self.units:
            return None
        if not (usual := self.usual) or value <= 0:
            return self.units.get(unit, 1.0)
        oddities = {factor: abs(log(value * factor / usual)) for factor in self.units.values()}
        # Hemoglobin's units lie close together, and the first is the commonest.
        oddities[1] -= _HEAD_START
        # "Platelets 112/uL" has lost its thousands.
        is_credible = unit and oddities[self.units[unit]] < _INCREDIBLE
        return self.units[unit] if is_credible else min(oddities, key=oddities.__getitem__)


@cache
def scales() -> dict[str, Scale]:
    return {scale.id: scale for scale in read_records("measures", Scale)}


def measure_key(words: list[str]) -> str:
    """The id of a measure without a record: its name, less words such as "score" and "serum"."""
    return " ".join(word for word in words if word in _OF_A_NAME or word not in word_list("plain"))

"""Arms beyond the built-in three, each a table of a TOML file:

[no-drugs]
base = "expanded"
drugs = false
"""

import re
import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from trialsift.expander.expansion.arms import ARMS, DEFAULT_ARM, Arm
from trialsift.expander.experiments.files import read_text
from trialsift.expander.experiments.store import Record, Store
from trialsift.expander.ranking.weights import shipped_weights
from trialsift.expander.search import Searcher
from trialsift.indexer.generations.generation import Generation
from trialsift.model.errors import InputError

MAX_ARMS = 20
MAX_WEIGHT = 1000
_NAME = re.compile(r"[A-Za-z0-9][\w.+-]{0,39}", re.ASCII)


class Variant(msgspec.Struct, frozen=True):
    arm: Arm
    # Another alias to search, such as a load with another vocabulary.
    index: str | None = None

    def searcher(self, usual: Searcher) -> Searcher:
        """Held to one generation, so that a load that goes live meanwhile does not change the results."""
        return (Searcher(usual.engine, self.index, usual.home_hospital) if self.index else usual).pinned()


BUILT_IN = {name: Variant(arm) for name, arm in ARMS.items()}


class Published(Record):
    """The variants that the side-by-side page offers."""

    kind = "variants"

    arms: list[Arm]

    @property
    def key(self) -> str:
        return ""


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(f"{name[:50]!r} cannot be a name; use up to 40 letters, digits and . _ + -")
    return name


def read_variants(path: Path | None) -> dict[str, Variant]:
    if path is None:
        return {}
    try:
        tables = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML ({error}); mend it there.") from error
    variants: dict[str, Variant] = {}
    for name, table in tables.items():
        try:
            variants[name] = _variant(checked_name(name), table, BUILT_IN | variants)
        except msgspec.ValidationError as error:
            keys = ", ".join(["base", *Arm.__struct_fields__[1:], "index"])
            raise InputError(f"Variant {name!r} of {path}: {error}; its keys can be {keys}.") from error
    return variants


def _variant(name: str, table: object, known: Mapping[str, Variant]) -> Variant:
    if name in known:
        raise InputError(f"{name!r} is a built-in arm; give the variant another name.")
    settings = msgspec.convert(table, dict[str, Any])
    base = _named(msgspec.convert(settings.pop("base", DEFAULT_ARM.name), str), known)
    index = msgspec.convert(settings.pop("index", base.index), str | None)
    if "weights" in settings:
        settings["weights"] = _undotted(settings["weights"])
    arm = msgspec.convert(asdict(base.arm) | settings | {"name": name}, Arm)
    if not arm.synonyms and any(settings.get(key) for key in ("related", "drugs", "recommended", "weights")):
        raise InputError(f"Variant {name!r} has no concepts to build on; add `synonyms = true` to it.")
    if fault := _unknown_weight(arm):
        raise InputError(fault)
    for feature, weight in arm.weights.items():
        if not 0 <= weight <= MAX_WEIGHT:
            raise InputError(f"Variant {name!r} gives {feature} the weight {weight}; give 0 to {MAX_WEIGHT}.")
    return Variant(replace(arm, weights=base.arm.weights | arm.weights), index and checked_name(index))


def _unknown_weight(arm: Arm) -> str | None:
    features = shipped_weights()
    for feature in arm.weights:
        if feature not in features:
            nearest = ", ".join(get_close_matches(feature, features, cutoff=0))
            return f"Variant {arm.name!r} weighs the unknown feature {feature!r}; try {nearest}."
    return None


def _undotted(table: object) -> dict[str, object]:
    """TOML reads `marker.drug = 1` as a table within a table, where one feature's name is meant."""
    weights: dict[str, object] = {}
    for key, value in msgspec.convert(table, dict[str, Any]).items():
        is_nested = isinstance(value, dict)
        weights |= {f"{key}.{inner}": value[inner] for inner in value} if is_nested else {key: value}
    return weights


def _named(name: str, known: Mapping[str, Variant]) -> Variant:
    if name not in known:
        raise InputError(f"There is no arm {name[:50]!r}; choose {', '.join(known)}, or define a variant.")
    return known[name]


def choose(names: Iterable[str], variants: Mapping[str, Variant]) -> list[Variant]:
    """The arms of these names. One that is named again, as in an A/A test, is numbered."""
    names = [name.strip() for name in names]
    if len(names) > MAX_ARMS:
        raise InputError(f"That is {len(names)} arms; compare up to {MAX_ARMS} at a time.")
    chosen = []
    for position, name in enumerate(names):
        variant = _named(name, {**BUILT_IN, **variants})
        if repeats := names[:position].count(name):
            variant = replace(variant, arm=replace(variant.arm, name=f"{name} #{repeats + 1}"))
        chosen.append(variant)
    return chosen


def fault_of(arm: Arm, generation: Generation) -> str | None:
    """Why the arm cannot be searched as it was defined. A stored one outlives releases and loads."""
    if arm.recommender:
        try:
            generation.recommender(arm.recommender)
        except InputError as error:
            return f"Variant {arm.name!r}: {error}"
    return _unknown_weight(arm)


def servable(variants: Iterable[Variant], generation: Generation) -> list[Arm]:
    """The arms, checked now so that no visitor meets their faults."""
    arms = []
    for variant in variants:
        if variant.index:
            raise InputError(f"Variant {variant.arm.name!r} names an index; use it with `compare` only.")
        if fault := fault_of(variant.arm, generation):
            raise InputError(fault)
        arms.append(variant.arm)
    return arms


def published(store: Store, generation: Generation) -> tuple[dict[str, Variant], dict[str, str]]:
    """By name: the variants on offer, and for those that are withheld, the reason."""
    record = store.get(Published, "")
    arms = record.arms if record else []
    withheld = {
        arm.name: f"{fault} It is withheld until you mend it and run `trialsift experiment publish`."
        for arm in arms
        if (fault := fault_of(arm, generation))
    }
    return {arm.name: Variant(arm) for arm in arms if arm.name not in withheld}, withheld

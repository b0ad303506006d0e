"""The model-labelled sets in labels/, and the split of every set into two parts."""

import hashlib
import re
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

LABELS = Path(__file__).parent / "labels"
PARTS = ("dev", "test")

T = TypeVar("T")


class Place(Struct, array_like=True, frozen=True):
    """A line of a trial's whole criteria text."""

    start: int
    end: int
    checksum: str


class Criterion(Struct, omit_defaults=True):
    at: Place
    side: str
    kind: str
    fails: str | None = None
    safe: str | None = None


class LabelledTrial(Struct, omit_defaults=True):
    id: str
    criteria: list[Criterion]
    line: str | None = None
    setting: str | None = None


class Facts(Struct, omit_defaults=True, forbid_unknown_fields=True):
    diagnosis: list[str]
    cancer: bool
    age: float | None = None
    sex: str | None = None
    stage: str | None = None
    extent: str | None = None
    markers: list[tuple[str, str, str]] = []
    not_markers: list[str] = []
    drugs: list[str] = []
    not_drugs: list[str] = []
    lines: int | None = None
    ecog: int | None = None
    brain: str | None = None
    illnesses: list[str] = []
    not_illnesses: list[str] = []
    values: list[tuple[str, float, str]] = []


class Chart(Struct, omit_defaults=True):
    id: str
    facts: Facts
    # Second labels have neither.
    kind: str = ""
    text: str = ""


class Pair(Struct, omit_defaults=True):
    """In place of a line, None is the title and the conditions."""

    chart: str
    id: str
    verdict: str
    fails: list[tuple[Place | None, str]] = []
    arguable: list[Place | None] = []


def part_of(key: str) -> str:
    """The part that a trial, a chart or a topic belongs to."""
    return PARTS[hashlib.sha256(key.encode()).digest()[0] % 2]


def checksum(line: str) -> str:
    """Of the letters and digits alone, so that it outlasts a change of bullets or spacing."""
    return hashlib.sha256(re.sub(r"[\W_]", "", line).encode()).hexdigest()[:6]


def load(name: str, part: str, kind: type[T]) -> list[T]:
    return msgspec.json.Decoder(kind).decode_lines((LABELS / f"{name}.{part}.jsonl").read_bytes())

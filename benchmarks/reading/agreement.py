"""How well the first labels agree with the second ones, which a tenth of each set has."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeVar

from reading.labelled import PARTS, Chart, Facts, LabelledTrial, Pair, load

T = TypeVar("T")
Row = tuple[str, str, int, str, str]

_SINGLE_FACTS = ("age", "sex", "stage", "extent", "lines", "ecog", "brain")
_LISTED_FACTS = ("drugs", "illnesses", "not_markers", "not_drugs", "not_illnesses")


def rows() -> Iterator[Row]:
    trials = _twice("criteria", LabelledTrial, lambda trial: trial.id)
    criteria = [(a, b) for one, two in trials for a in one.criteria for b in two.criteria if a.at == b.at]
    yield _kappa("criteria", "side", [(a.side, b.side) for a, b in criteria])
    yield _kappa("criteria", "kind", [(a.kind, b.kind) for a, b in criteria])
    yield _kappa("criteria", "can rule a patient out", [(bool(a.fails), bool(b.fails)) for a, b in criteria])
    yield _kappa("criteria", "trial's line", [(a.line, b.line) for a, b in trials if a.line and b.line])
    yield _kappa(
        "criteria", "trial's setting", [(a.setting, b.setting) for a, b in trials if a.line and b.line]
    )
    charts = _twice("charts", Chart, lambda chart: chart.id)
    yield _f1("charts", "facts", [(_facts(a.facts), _facts(b.facts)) for a, b in charts])
    pairs = _twice("pairs", Pair, lambda pair: (pair.chart, pair.id))
    yield _kappa("pairs", "verdict", [(a.verdict, b.verdict) for a, b in pairs])
    yield _f1("pairs", "failing lines", [(set(dict(a.fails)), set(dict(b.fails))) for a, b in pairs])


def _twice(name: str, kind: type[T], key: Callable[[T], Hashable]) -> list[tuple[T, T]]:
    first = {key(one): one for part in PARTS for one in load(name, part, kind)}
    return [(first[key(one)], one) for part in PARTS for one in load(f"{name}-again", part, kind)]


def _facts(facts: Facts) -> set[Hashable]:
    """Names must be the same to the letter, but for a value's, which its number stands for."""
    found: set[Hashable] = {("diagnosis", facts.diagnosis[0].lower()), *facts.markers}
    found |= {(kind, value) for kind in _SINGLE_FACTS if (value := getattr(facts, kind)) is not None}
    found |= {(kind, name.lower()) for kind in _LISTED_FACTS for name in getattr(facts, kind)}
    return found | {("value", number) for _, number, _ in facts.values}


def _kappa(name: str, label: str, both: Sequence[tuple[object, object]]) -> Row:
    # Importing it takes longer than scoring most sets.
    from sklearn.metrics import cohen_kappa_score

    return name, label, len(both), "Cohen's kappa", f"{cohen_kappa_score(*zip(*both, strict=True)):.2f}"


def _f1(name: str, label: str, both: Sequence[tuple[set[T], set[T]]]) -> Row:
    shared, total = sum(len(a & b) for a, b in both), sum(len(a) + len(b) for a, b in both)
    return name, label, total - shared, "F1", f"{2 * shared / total:.2f}"

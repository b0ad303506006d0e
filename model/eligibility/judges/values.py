"""Whether a value of the patient's lies within a limit."""

from math import inf, isclose

from trialsift.model.eligibility.judges.answer import Answer, Truth
from trialsift.model.eligibility.requirements import Measured
from trialsift.model.patient import Measure, Patient, Sign
from trialsift.model.text.measures import scales
from trialsift.model.text.quantities import DAYS_IN, UPPER_NORMAL

Range = tuple[float, float]

# Conversions between the two scales differ by a step, so only what all of them agree on decides.
_KARNOFSKY_FOR_ECOG = {0: (90, 100), 1: (70, 90), 2: (50, 70), 3: (30, 50), 4: (10, 30)}
_JUST_PAST, _HUGE = 1e-3, 1e12
_PD_L1 = {
    ("gene:CD274", "negative"): (0, 0.99),
    ("marker:PD-L1-high", "positive"): (50, 100),
    ("marker:PD-L1-high", "negative"): (0, 49),
}


class ValueJudge:
    def __init__(self, patient: Patient) -> None:
        self.patient = patient
        self.measures = {measure.id: measure for measure in patient.measures}

    def answer(self, atom: Measured) -> Answer:
        name = atom.names[0]
        scale = scales().get(name)
        subject = f"{scale.name if scale else name} {_limit(atom)}"
        measure = self._measure(atom.names)
        if stated := self._stated(name, measure):
            own, fact = stated
            factor = scale.units.get(atom.unit, 1) if scale else 1
            return Answer(_lies_within((own[0] / factor, own[1] / factor), atom), subject, name, fact)
        if measure is None:
            return Answer(None, subject, name)
        own_range = _in_unit(measure, atom)
        if own_range and measure.sign:
            own_range = _beyond(own_range, measure.sign)
        fact = f"{measure.name} {measure.sign}{measure.value:g} {measure.unit}".strip()
        return Answer(_lies_within(own_range, atom) if own_range else None, subject, measure.id, fact)

    def _measure(self, names: tuple[str, ...]) -> Measure | None:
        for name in names:
            if name in self.measures:
                return self.measures[name]
        if names[0] in scales():
            return None
        # One side may say more before the name, as in "resting heart rate".
        endings = (
            one
            for key, one in self.measures.items()
            for name in names
            if " " in min(key, name, key=len) and (f" {key}".endswith(f" {name}") or name.endswith(f" {key}"))
        )
        return next(endings, None)

    def _stated(self, name: str, measure: Measure | None) -> tuple[Range, str] | None:
        """What the patient's other fields say of a measure."""
        patient = self.patient
        if name == "age" and (age := patient.age_years) is not None and patient.age_certain:
            return (age, age), f"age {age:.3g}"
        if name == "ecog" and (karnofsky := self.measures.get("karnofsky")):
            fitting = [
                ecog for ecog, (low, high) in _KARNOFSKY_FOR_ECOG.items() if low <= karnofsky.value <= high
            ]
            if patient.ecog in fitting:
                return (fitting[0], fitting[-1]), f"Karnofsky {karnofsky.value:g}"
        if patient.ecog is not None and (name == "ecog" or (name == "karnofsky" and measure is None)):
            return (patient.ecog, patient.ecog) if name == "ecog" else _KARNOFSKY_FOR_ECOG[
                patient.ecog
            ], f"ECOG {patient.ecog}"
        if name == "pd-l1-tps" and measure is None:
            for marker in patient.markers:
                if known := _PD_L1.get((marker.id, marker.result)):
                    return known, f"{marker.name} {marker.result}"
        return None


def _beyond(bound: Range, sign: Sign) -> Range:
    """What a result such as "<20" may be."""
    step = _JUST_PAST if sign in ("<", ">") else 0
    return (0, bound[1] * (1 - step)) if sign in ("<", "≤") else (bound[0] * (1 + step) + step, _HUGE)


def _in_unit(measure: Measure, atom: Measured) -> Range | None:
    """The patient's value in the unit of the limit, as a range where the upper normal value is not known."""
    value, scale = measure.value, scales().get(measure.id)
    if measure.unit == atom.unit and not (scale and scale.usual and measure.unit in ("", *scale.units)):
        return value, value
    if scale is None or not (scale.units or scale.upper_normal):
        if measure.unit in DAYS_IN and atom.unit in DAYS_IN:
            value *= DAYS_IN[measure.unit] / DAYS_IN[atom.unit]
        elif scale and atom.unit == UPPER_NORMAL and measure.upper_normal:
            value /= measure.upper_normal
        elif (measure.unit and atom.unit) or (scale and UPPER_NORMAL in (measure.unit, atom.unit)):
            return None
        return value, value
    if atom.unit == UPPER_NORMAL and measure.upper_normal:
        return (value / measure.upper_normal,) * 2
    limit = next(end for end in (atom.low, atom.high, 0) if end is not None)
    ours = scale.upper_normal if measure.unit == UPPER_NORMAL else (scale.factor(value, measure.unit),) * 2
    theirs = scale.upper_normal if atom.unit == UPPER_NORMAL else (scale.factor(limit, atom.unit),) * 2
    if not (ours and theirs and ours[0] and ours[1] and theirs[0] and theirs[1]):
        return None
    return value * ours[0] / theirs[1], value * ours[1] / theirs[0]


def _lies_within(own: Range, atom: Measured) -> Truth:
    low, high = -inf if atom.low is None else atom.low, inf if atom.high is None else atom.high

    def is_inside(value: float) -> bool:
        return (
            not atom.is_strict
            if isclose(value, low, rel_tol=1e-4) or isclose(value, high, rel_tol=1e-4)
            else low < value < high
        )

    ends = is_inside(own[0]), is_inside(own[1])
    return True if all(ends) else None if any(ends) or (own[0] < low and own[1] > high) else False


def _limit(atom: Measured) -> str:
    if atom.low is not None and atom.high is not None:
        limit = f"{atom.low:g}" if atom.low == atom.high else f"{atom.low:g} to {atom.high:g}"
    elif atom.low is not None:
        limit = f"{'>' if atom.is_strict else '≥'} {atom.low:g}"
    else:
        limit = f"{'<' if atom.is_strict else '≤'} {atom.high:g}"
    return f"{limit} {atom.unit}{'s' * (atom.unit in DAYS_IN)}".strip()

"""What one token of a criterion says of a patient, with all that is bound to it."""

from math import inf
from typing import get_args

from trialsift.model.concepts import CANCER_DRUGS, NEOPLASMS
from trialsift.model.eligibility.requirements import (
    ANY_TREATMENT,
    UNREAD,
    Carries,
    Exemption,
    FitFor,
    Has,
    Measured,
    Not,
    Received,
    Requirement,
    Setting,
    Staged,
    all_of,
    any_of,
    in_doubt,
    negated,
)
from trialsift.model.patient import State
from trialsift.model.text.cutoffs import Cutoff
from trialsift.model.text.quantities import Quantity
from trialsift.model.text.readings import Reading
from trialsift.model.text.rules import word_list
from trialsift.model.text.staging import digits_of
from trialsift.model.text.tokens import TREATMENTS, Token

STATES: tuple[State, ...] = get_args(State)
TREATED = Received(CANCER_DRUGS, "current")
METASTATIC = Staged("metastatic")

# These say what kind of treatment is meant, and nothing of the disease.
OF_A_LINE = frozenset({"adjuvant", "first line", "second line", "third line", "maintenance"})

_PLAIN_STATES = (
    "metastatic", "advanced", "regional", "unresectable", "resectable", "early", "relapsed", "refractory",
    "progressing", "new",
)  # fmt: skip
_LINES_HAD = {"first line": 1, "second line": 2, "third line": 3}
_BEYOND_CURE = ("metastatic", "advanced", "unresectable", "relapsed", "refractory", "regional", "stage")
_ADVANCED = frozenset(f"as {state}" for state in (*_BEYOND_CURE, *_LINES_HAD))
_EARLY = frozenset(f"as {state}" for state in ("adjuvant", "early", "resectable", "nonmetastatic"))
# "Second malignancy" and "secondary malignancy".
_SECOND_CANCERS = ("D016609", "MONDO:0024881")
_ONLY_SPOKEN_OF = frozenset({"aside", "allergy", "optional"})
# Cues that narrow what stands beside them in a way that no atom holds.
_NARROWING = frozenset({"if", "both", "subtype", "waiver", "aside", "allergy", "stop"})


def is_spoken_of(token: Token) -> bool:
    """Whether the criterion only names it, and asks nothing about the patient's having it."""
    if not _ONLY_SPOKEN_OF.isdisjoint(token.context) or "aim" in token.roles or "pending" in token.roles:
        return True
    return token.kind in TREATMENTS and "plan" in token.context and "fit" not in token.context


def is_unread(token: Token) -> bool:
    """Whether the token, or the words before it, say something that no atom holds."""
    return token.kind in ("term", "number") or has_unread_gap(token) or not token.roles.isdisjoint(_NARROWING)


def has_unread_gap(token: Token) -> bool:
    return bool(token.gap) and not word_list("plain").issuperset(token.gap)


def atom_of(token: Token) -> Requirement:
    """What the token says where it is affirmed; its own sign counts, as in "HER2-negative"."""
    if token.kind == "measure":
        return all_of(map(measured, token.value))
    if token.kind == "extent":
        return _extent(token)
    if token.kind == "marker":
        return _at_its_cutoff(_signed(Carries(token.id, token.value.polarity == "low"), token), token)
    return _signed(_illness(token), token) if token.kind == "disease" else _treatment(token)


def _signed(atom: Requirement, token: Token) -> Requirement:
    return negated(atom) if token.value.polarity == "negative" else atom


def _at_its_cutoff(result: Requirement, marker: Token) -> Requirement:
    """A cut-off of the trial's own asks for more than the usual result, or lets in more."""
    if "cutoff" not in marker.context:
        return result
    cutoff: Cutoff = marker.context["cutoff"].value
    if cutoff.reading is None:
        return any_of((result, all_of((Not(Carries(marker.id)), UNREAD))))
    return (all_of if cutoff.is_stricter else any_of)((result, measured(cutoff.reading)))


def measured(reading: Reading) -> Requirement:
    quantity = reading.quantity
    # "Platelets 100,000" has lost its sign, but "ECOG 0" has not.
    if quantity.is_plain and reading.names[0] not in ("ecog", "nyha", "child-pugh", "gleason"):
        return UNREAD
    low, high = (None if abs(end) == inf else end for end in (quantity.low, quantity.high))
    return Measured(
        reading.names, low, high, "" if quantity.unit == "grade" else quantity.unit, quantity.is_strict
    )


def limits_in(tokens: list[Token]) -> list[Requirement]:
    return [measured(one) for token in tokens if token.kind == "measure" for one in token.value or ()]


def most_lines(token: Token) -> Requirement | None:
    """That the patient has had no more lines of a treatment than its count."""
    count = token.context.get("count")
    if token.kind not in TREATMENTS or count is None or count.value.high == inf:
        return None
    most = count.value.high - count.value.is_strict
    return Not(Received(token.id or CANCER_DRUGS, setting_of(token), int(most) + 1))


def exemption_of(token: Token, is_sure: bool) -> Exemption:
    time = token.context.get("time")
    over = time.value.days if time and time.value.high == inf else None
    name = CANCER_DRUGS if token.kind == "therapy" else token.id
    return Exemption(name, is_sure, states_of(token), setting_of(token), over)


def states_of(token: Token) -> tuple[State, ...]:
    """A "current" illness need only be there."""
    said = filter(token.context.__contains__, STATES)
    return tuple(state for state in said if "ongoing" not in token.context[state].roles)


def setting_of(token: Token) -> Setting:
    is_advanced, is_early = not _ADVANCED.isdisjoint(token.context), not _EARLY.isdisjoint(token.context)
    if is_advanced != is_early:
        return "advanced" if is_advanced else "early"
    return ""


def _window(token: Token) -> float | None:
    time = token.context.get("time")
    return time.value.days if time else None


def _illness(token: Token) -> Requirement:
    grade: Quantity | None = token.context["grade"].value if "grade" in token.context else None
    if grade and grade.low == -inf:
        # "Neuropathy of grade 1 or less" is said of those without worse.
        return Not(Has(token.id, least_grade=int(grade.high) + (not grade.is_strict)))
    least = int(grade.low) + grade.is_strict if grade else 0
    name = NEOPLASMS if token.id in _SECOND_CANCERS else token.id
    is_other = "other" in token.context or name != token.id
    is_ever = "history" in token.context or "cancer" in token.roles or "time" in token.context
    return Has(name, states_of(token), _window(token), least, is_other, is_ever=is_ever)


def _treatment(token: Token) -> Requirement:
    context = token.context
    if "unfit" in context or "fit" in context:
        fitness = FitFor(token.id) if token.id else UNREAD
        return negated(fitness) if "unfit" in context else fitness
    name = token.id or (
        CANCER_DRUGS if "systemic" in token.roles or "lines" in token.roles else ANY_TREATMENT
    )
    if "for illness" in context and (
        not token.id or "cancer drug" in token.roles or token.kind == "procedure"
    ):
        return UNREAD
    setting = setting_of(token)
    # An everyday drug with no word of the past is one that the patient takes.
    is_everyday = token.kind == "drug" and "cancer drug" not in token.roles and "time" not in context
    is_ongoing = ("ongoing" in context or is_everyday) and "prior" not in context
    if "brief" in context:
        # Whoever has had no more than a cycle has not seen it fail.
        return all_of((Not(Received(name, setting, has_failed=True)), UNREAD))
    if "count" not in context:
        return Received(name, setting, 1, _window(token), "failure" in context, is_ongoing)
    count: Quantity = context["count"].value
    least = count.low + count.is_strict
    fewest = Received(token.id or CANCER_DRUGS, setting, int(least)) if least >= 1 else None
    most = most_lines(token) if not count.is_plain or "only" in context["count"].gap else None
    return all_of(filter(None, (fewest, most)))


def _extent(token: Token) -> Requirement:
    roles = token.roles
    if "stage" in roles:
        return Staged("stage", token.value)
    if "tnm" in roles:
        return all_of(_category(letter, values) for letter, values in token.value.items())
    if state := next((state for state in _PLAIN_STATES if state in roles), None):
        return Staged(state)
    if "nonmetastatic" in roles or "adjuvant" in roles:
        return Not(METASTATIC)
    if "untreated" in roles:
        return Not(TREATED)
    if "pretreated" in roles:
        return Received(ANY_TREATMENT)
    if "remission" in roles:
        return all_of((Received(ANY_TREATMENT), Not(Staged("progressing")), UNREAD))
    if "maintenance" in roles:
        return in_doubt(TREATED)
    # A trial of the second line is for those who have had the first.
    lines = _LINES_HAD[min(roles & _LINES_HAD.keys())] - ("prior" not in token.context)
    return Received(CANCER_DRUGS, "current", lines) if lines else Not(TREATED)


def _category(letter: str, values: tuple[str, ...]) -> Requirement:
    if letter != "M":
        return Staged(letter, values)
    digits = digits_of(values)
    if digits == "1" and "1" not in values:
        return all_of((METASTATIC, Staged(letter, values)))
    return METASTATIC if digits == "1" else Not(METASTATIC) if digits == "0" else UNREAD

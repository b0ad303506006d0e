"""Pairs each number of a sentence with the measure that it is a value or a limit of."""

import re
from collections.abc import Iterator
from itertools import takewhile
from math import inf

from msgspec import Struct

from trialsift.model.text.folding import Text
from trialsift.model.text.measures import measure_key, scales
from trialsift.model.text.quantities import UPPER_NORMAL, Quantity
from trialsift.model.text.rules import word_list
from trialsift.model.text.tokens import Token

PD_L1 = ("gene:CD274", "marker:PD-L1-high")

_CHILD_PUGH = re.compile(
    r"\W*(?:(?:class|grade|score|status|stage|classification|of|liver|function|is|rating)\W+)*"
    r"(?P<sign>[<>] ?)?(?P<first>[abc])(?P<points>\d)?(?:(?: or | and |/|-)(?P<last>[bc])(?: ?\(?<? ?"
    r"(?P<most>7))?)?\b"
)
_CHILD_PUGH_POINTS = {"a": (5, 6), "b": (7, 9), "c": (10, 15)}
_SCORE = re.compile(
    r"(?P<sign>[<>]=?|at least|less than|greater than)? ?(?<![\w.-])(?P<low>\d{1,3})(?: ?%? ?(?:-|to) ?"
    r"(?P<high>\d\d))?(?![a-z\d]|-\d)(?P<up> ?%? or (?:more|greater|higher))?"
)
_NAME_ENDS = frozenset({",", ";", "or", "and", "must", "subgroup", "examples", "if", "then", "relative"})
_CHANGES = frozenset((
    "loss", "gain", "change", "variation", "increase", "decrease", "fall", "rise", "decline", "drop",
    "reduction", "improvement", "reversibility", "gained", "lost",
))  # fmt: skip
_YEARS_OLD = re.compile(r"\W*(?:old|of age|or older|and older)\b")
_BRACKET, _WORD = re.compile(r"\(([^()]*)\)"), re.compile(r"[a-z\d]+")
_LONGEST_NAME = 6
_REACH = 7


class Reading(Struct, gc=False):
    # The id of a known measure, or else each name that the text gives it.
    names: tuple[str, ...]
    quantity: Quantity
    # The tokens that say so; the first stands for the reading.
    tokens: list[Token]
    # It is a further number for a measure that already has one.
    is_second: bool = False


def readings_in(tokens: list[Token], text: Text) -> Iterator[Reading]:
    waiting: list[Token] = []
    answered: list[Token] = []
    distance = 0
    for at, token in enumerate(tokens):
        distance += len(token.gap)
        if token.id in PD_L1 and (score := _pd_l1(token, text)):
            yield score
        elif token.id == "child-pugh" and (points := _child_pugh(token, text)):
            yield Reading((token.id,), points, [token])
        elif token.kind == "measure":
            # "AST and ALT" share a number, but "weight loss and ALT" do not.
            is_shared = waiting and len(token.gap) <= 2 and distance <= _REACH
            if token.id != "age" or not is_shared:
                waiting = [*(one for one in waiting if is_shared and one.id != "age"), token]
            distance = 0
        elif token.kind == "number":
            fitting = [one for one in waiting if distance <= _REACH and _fits(one.id, token.value)]
            if (waiting or answered) and _is_a_change(token, tokens[at + 1 :]):
                waiting = []
            elif fitting:
                yield from (
                    Reading((one.id,), token.value, [one, token])
                    for one in {one.id: one for one in fitting}.values()
                )
                for twin in fitting:
                    twin.context["number"] = token
                answered, waiting = fitting, []
            elif token.value.unit == "year" and _is_age(token, text):
                yield Reading(("age",), token.value, [token])
            elif again := [one for one in answered if _repeats(one, token)]:
                yield from (Reading((one.id,), token.value, [token], is_second=True) for one in again)
            elif not waiting and (named := _named_before(tokens, at, text) or _named_after(tokens, at)):
                yield named
        elif token.kind != "cue":
            distance += 2


def _fits(measure: str, quantity: Quantity) -> bool:
    scale, unit = scales()[measure], quantity.unit
    if unit == UPPER_NORMAL:
        return measure != "age"
    if measure in ("ecog", "nyha"):
        return unit in ("", "grade", "point", "points") and quantity.value <= 5
    if measure == "gleason":
        # "Up to 3+4" gives a pattern, and not the sum.
        return unit in ("", "grade") and max(quantity.value, min(quantity.high, 10)) >= 6
    if unit in ("day", "week", "month", "year", "hour", "grade"):
        return unit in scale.units
    # A limit in a unit that the table lacks still holds for a value in that same unit.
    is_concentration = "/" in unit and any("/" in one or one == "%" for one in scale.units)
    return scale.factor(1, unit) is not None or (
        is_concentration and not unit.endswith(("/kg", "/day", "/m2"))
    )


def _is_a_change(number: Token, rest: list[Token]) -> bool:
    """As in "weight loss over 5 kg" and "FEV1 with at least 12% increase"."""
    beside = [*number.gap, *(rest[0].gap[:1] if rest else ())]
    return not number.value.is_plain and number.value.unit != "" and not _CHANGES.isdisjoint(beside)


def _repeats(measure: Token, number: Token) -> bool:
    first: Quantity = measure.context["number"].value
    is_limit = (
        measure.id not in ("ecog", "karnofsky")
        and not number.value.is_plain
        and (bool(number.value.unit) or not first.unit)
    )
    is_alike = number.value.unit == first.unit or not (number.gap or measure.id == "age")
    return is_limit and is_alike and _fits(measure.id, number.value)


def _is_age(number: Token, text: Text) -> bool:
    return bool(_YEARS_OLD.match(text.lowered, number.end)) or text.lowered.endswith(
        ("older", "younger"), 0, number.end
    )


def _named_before(tokens: list[Token], at: int, text: Text) -> Reading | None:
    """A measure that has no record goes by the words before its number, and by those in brackets."""
    number, first = tokens[at], at
    while (
        first
        and tokens[first - 1].roles.isdisjoint(_NAME_ENDS)
        and tokens[first - 1].kind not in ("number", "date")
    ):
        first -= 1
    start = tokens[first - 1].end if first else max(0, tokens[0].start - len(" ".join(tokens[0].gap)) - 1)
    start = max(start, text.lowered.rfind("\n", 0, number.start) + 1)
    words = text.lowered[start : number.start].rstrip(" :=")
    parts = [
        _BRACKET.sub(" ", words).rpartition("(")[2].rpartition(":")[2],
        *_BRACKET.findall(words)[-1:],
    ]
    keys = [key for part in parts if (key := measure_key(_WORD.findall(part)[-_LONGEST_NAME * 2 :]))]
    if not keys or len(keys[0].split()) > _LONGEST_NAME:
        return None
    return Reading(tuple(keys), number.value, [number, *tokens[first:at]])


def _named_after(tokens: list[Token], at: int) -> Reading | None:
    """As in "over 14 follicles" and "under 50 kg of weight"."""
    number, following = tokens[at], tokens[at + 1]
    if number.value.is_plain or "time" in number.roles:
        return None
    if following.kind == "measure" and following.gap == ["of"] and _fits(following.id, number.value):
        return Reading((following.id,), number.value, [following, number])
    words = list(takewhile(lambda word: word not in word_list("plain"), following.gap))
    if not 0 < len(words) <= 2 or following.kind != "cue":
        return None
    following.gap = following.gap[len(words) :]
    return Reading((" ".join(words),), number.value, [number])


def _child_pugh(token: Token, text: Text) -> Quantity | None:
    said = _CHILD_PUGH.match(text.lowered, token.end)
    if said is None:
        return None
    low, high = _CHILD_PUGH_POINTS[said["first"]][0], _CHILD_PUGH_POINTS[said["last"] or said["first"]][1]
    if said["points"]:
        low = high = int(said["points"])
    high = int(said["most"] or high)
    sign = (said["sign"] or " ")[0]
    return Quantity(-inf if sign == "<" else low, inf if sign == ">" else high)


def _pd_l1(marker: Token, text: Text) -> Reading | None:
    """The marker's grammar has taken in its score."""
    words = text.lowered[marker.start : marker.end]
    score = _SCORE.search(words, len("pd-l1"))
    is_cps = "cps" in words or "combined" in words
    if score is None or not (is_cps or "%" in words or "tps" in words):
        return None
    low, sign = float(score["low"]), score["sign"] or ""
    is_strict = (
        sign in ("<", ">", "less than", "greater than")
        and text.written[marker.start + score.start()] not in "≤≥≦≧"
    )
    if sign.startswith(("<", "less")):
        quantity = Quantity(-inf, low, "", is_strict)
    else:
        quantity = Quantity(low, inf if sign or score["up"] else float(score["high"] or low), "", is_strict)
    return Reading(("pd-l1-cps" if is_cps else "pd-l1-tps",), quantity, [marker])

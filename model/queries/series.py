"""Which of the numbers that follow a measure is today's: "PSA 4 -> 9 -> 31", "were 180, now 45"."""

import re
from itertools import pairwise

from trialsift.model.queries.chart import Sentence
from trialsift.model.text.tokens import Token

_SERIES_WORDS = frozenset({"to", "in", "on", "now", "preop", "at", "diagnosis", "dx"})
_AFTER_A_VALUE = _SERIES_WORDS | {"today", "after", "with", "despite", "this", "off", "since", "by"}
_MOVED = (
    r"(?:fell|fallen|dropp(?:ed|ing)|declined|decreased|rose|risen|increased|climbed|recovered|improved"
    r"|worsened|down|up|back)(?: back| further)? to"
)
# No other subject stands between the joint and these words, as one does in "pain now 4".
_UPDATE = re.compile(
    r"(?:[,;(\d%]|\b(?:and|but|which|month|week|year|ago|baseline|previously)) ?"
    r"(?:(?:now|then|is|are|ha(?:s|ve)|since|later|subsequently) )*"
    rf"(?:now|currently|today|latest|most recently|(?:on )?(?:repeat|recheck)|{_MOVED})"
    r"(?: (?:is|at|only))?:? $"
)
_TODAY = re.compile(r" (?:today|now|currently)\b")
_REACH = 48


def latest_number(first: Token, sentence: Sentence, lowered: str) -> Token:
    last = _last_in_series(first, sentence)
    later = [one for one in sentence.tokens if one.start >= last.end]
    for token, following in pairwise(later):
        if token.kind in ("measure", "marker"):
            break
        if token.kind == "number" and "time" not in token.roles:
            is_alike = token.value.unit in ("", first.value.unit) or (
                not first.value.unit and token.value.unit.endswith(("/l", "/dl", "/ul", "%"))
            )
            if not (is_alike and _is_an_update(token, following, lowered)):
                break
            last = token
    return last


def _is_an_update(number: Token, following: Token, lowered: str) -> bool:
    if lowered.endswith((", ", " and ", " but "), 0, number.start):
        return bool(_TODAY.match(lowered, number.end))
    ends_its_phrase = number.value.unit or _AFTER_A_VALUE.issuperset(following.gap[:1])
    counts_a_thing = not following.gap and following.kind in ("disease", "drug", "therapy", "extent")
    is_announced = _UPDATE.search(lowered, max(0, number.start - _REACH), number.start)
    return bool(is_announced and ends_its_phrase and not counts_a_thing)


def _last_in_series(first: Token, sentence: Sentence) -> Token:
    """As in "PSA 4 -> 9 -> 31", "0.1 (April), 0.4 (June)" and a table's columns."""
    last, depth, is_parted, is_dated = first, 0, False, False
    for token in (one for one in sentence.tokens if one.start >= first.end):
        was_inside = depth > 0
        depth += ("(" in token.roles) - (")" in token.roles)
        if not (was_inside or _SERIES_WORDS.issuperset(token.gap)) or depth < 0:
            break
        if was_inside or depth or token.kind == "date" or "now" in token.roles:
            is_dated = True
        elif token.roles & {",", "and"}:
            is_parted = True
        elif token.kind == "number" and _continues(first, token) and (is_dated or not is_parted):
            last, is_parted = token, False
        elif "then" not in token.roles:
            break
    # "Hb 9 (12-16), 3 nodes" is no series.
    following = next(one for one in sentence.tokens if one.start >= last.end)
    return last if last.value.unit or _SERIES_WORDS.issuperset(following.gap[:1]) else first


def _continues(first: Token, number: Token) -> bool:
    return (
        number.value.is_plain
        and "time" not in number.roles
        and (not (first.value.unit and number.value.unit) or number.value.unit == first.value.unit)
    )

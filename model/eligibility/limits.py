"""Binds each number of a criterion to what it limits: a measure, a time or a grade."""

from itertools import pairwise
from math import inf

from msgspec.structs import replace

from trialsift.model.eligibility.atoms import has_unread_gap
from trialsift.model.text.cutoffs import cutoff_of
from trialsift.model.text.folding import Text
from trialsift.model.text.readings import Reading, readings_in
from trialsift.model.text.tokens import TREATMENTS, Token

_SINCE = frozenset({"since", "from", "elapsed", "between", "washout", "wash"})
# After a limit, these open words that say how or when it is measured.
_MANNER = frozenset({"as", "by", "according", "using", "per", "at", "on", "based", "measured", "calculated"})
_MOST_ADJECTIVES = 2
_OTHER_SPECIMENS = frozenset(
    {"urine", "urinary", "csf", "fetal", "maternal", "donor", "marrow", "postoperative"}
)
_CONCENTRATIONS = ("/l", "/dl", "/ml")


def bind_limits(tokens: list[Token], text: Text) -> None:
    has_scale = any(token.kind == "measure" for token in tokens)
    for token in tokens:
        if token.kind == "number" and token.gap[-1:] == ["grade"] and not (token.value.unit or has_scale):
            token.value, token.gap = replace(token.value, unit="grade"), token.gap[:-1]
        elif token.kind == "marker" and (cutoff := cutoff_of(token, text, tokens[-1].end)):
            token.context["cutoff"] = Token("cue", token.start, token.end, value=cutoff)
    has_treatment = any(token.kind in TREATMENTS for token in tokens)
    for reading in list(readings_in(tokens, text)):
        first = reading.tokens[0]
        if first.kind == "measure" and isinstance(first.value, list):
            first.value.append(reading)
        elif first.kind != "number" or reading.is_second or reading.names == ("age",):
            _bind(reading)
            if first.id and len(first.gap) <= _MOST_ADJECTIVES and "with" not in first.gap:
                # "Peripheral" and "preserved" say nothing that the limit does not.
                first.gap = [word for word in first.gap if word in _OTHER_SPECIMENS]
        elif _is_a_limit(reading, text) and not (has_treatment and "time" in first.roles):
            for token in reading.tokens:
                token.gap = []
            _bind(reading)
    for token, following in pairwise(tokens):
        # In "ER expression under 1%", the number and not the name gives the result.
        is_unsigned = token.kind == "marker" and "signed" not in token.roles
        if is_unsigned and following.kind in ("number", "measure") and following.start - token.end < 12:
            token.kind = "term"
    if any(token.kind == "measure" for token in tokens):
        _drop_side_ages(tokens)
        for token in tokens:
            if token.kind == "measure" and not token.value:
                if "number" in token.context:
                    token.absorb()
                else:
                    token.kind = "term"
        _drop_manner(tokens)
        _drop_defined(tokens)


def _bind(reading: Reading) -> None:
    first, *others = reading.tokens
    first.kind, first.value, first.roles = "measure", [reading], frozenset()
    for token in others:
        if token.kind != "cue":
            token.absorb()


def _is_a_limit(reading: Reading, text: Text) -> bool:
    """Whether the words beside a number are a measure that has no record, and not a dose or a date."""
    number, *name = reading.tokens
    unit = reading.quantity.unit
    if (
        reading.quantity.is_plain
        or unit == "grade"
        or any(one.roles & {"earlier", "had", "negation"} for one in name)
    ):
        return False
    if any(one.kind == "extent" or "cancer" in one.roles for one in name):
        return False
    if any(one.kind in TREATMENTS for one in name):
        return unit.endswith(_CONCENTRATIONS)
    has_illness = any(one.kind == "disease" for one in name)
    if "time" in number.roles:
        is_window = text.lowered.startswith(("within", "in ", "during"), number.start)
        return bool(number.gap) and not (is_window or has_illness)
    return bool(number.gap or unit) or not has_illness


def _drop_side_ages(tokens: list[Token]) -> None:
    """Beside another limit, an age only says whom that is for."""
    measures = [token for token in tokens if token.kind == "measure"]
    names = [token.value[0].names[0] if token.value else token.id for token in measures]
    opening = next(one for one in tokens if one.kind != "cue")
    for token, name in zip(measures, names, strict=True):
        if name == "age" and token is not opening and len(set(names)) > 1:
            token.kind = "term"


def _drop_manner(tokens: list[Token]) -> None:
    """ "By echocardiography" and "within 14 days" narrow no limit."""
    is_only_about_limits = not any(one.kind in TREATMENTS or one.kind == "disease" for one in tokens)
    is_after_a_limit = False
    for last, token in pairwise(tokens):
        is_after_a_limit = last.kind == "measure" or (
            is_after_a_limit and not last.roles & {",", ";", "and", "or"}
        )
        if not is_after_a_limit:
            continue
        # "On room air" and "in the morning" open with a cue.
        is_manner = bool(last.roles & {"ongoing", "purpose"} and not last.gap) or not _MANNER.isdisjoint(
            token.gap[:1]
        )
        if is_manner and token.kind == "cue":
            token.gap = []
        if is_only_about_limits and "time" in token.roles and token.value.high != inf:
            token.absorb()


def _drop_defined(tokens: list[Token]) -> None:
    """In "renal failure (creatinine over 2)" the limit is the criterion, and the words before it its name."""
    for at, opening in enumerate(tokens):
        if not at or not opening.roles & {"(", "definition"}:
            continue
        end = next((to for to in range(at, len(tokens)) if ")" in tokens[to].roles), len(tokens))
        said = [one for one in tokens[at:end] if one.kind != "cue"]
        if not said or any(one.kind != "measure" for one in said):
            continue
        name = tokens[at - 1]
        if name.kind == "disease" and not name.roles & {"cancer", "spread"} and not opening.gap:
            name.absorb()
        elif name.kind == "cue" and "definition" in opening.roles:
            opening.gap = []
    if "definition" in tokens[0].roles and any(one.kind == "measure" for one in tokens[:3]):
        tokens[0].gap = []


def bind_times(tokens: list[Token]) -> None:
    """A time or a grade speaks of the list before it or, with nothing before it, of what follows."""
    since = 0
    for at, number in enumerate(tokens):
        if number.kind != "number":
            continue
        if number.value.unit == "grade":
            illnesses = (one for one in tokens[max(0, at - 3) : at + 4] if one.kind == "disease")
            if nearest := min(illnesses, key=lambda one: abs(one.start - number.start), default=None):
                nearest.context["grade"] = number
                number.absorb()
        elif "time" in number.roles and not _is_a_duration(tokens, at):
            named, after = _timed_before(tokens[since:at]), tokens[min(at + 1, len(tokens) - 1)]
            has_list = any(one.roles & {"examples", ":"} for one in tokens[at:])
            if not named or has_list or not _SINCE.isdisjoint(after.gap) or "sequel" in after.roles:
                named += (one for one in tokens[at + 1 :] if one.kind in TREATMENTS or one.kind == "disease")
            for token in named:
                token.context["time"] = number
            if named:
                number.absorb()
            since = at


def _is_a_duration(tokens: list[Token], at: int) -> bool:
    """ "For six months" and "at least six months of docetaxel" say how long it lasted, and not when."""
    last, number, following = tokens[at - 1], tokens[at], tokens[min(at + 1, len(tokens) - 1)]
    if following.kind in TREATMENTS and following.gap in ([], ["of"]) and number.value.high == inf:
        return True
    return (
        at > 0
        and "purpose" in last.roles
        and last.end - last.start == len("for")
        and not has_unread_gap(number)
    )


def _timed_before(tokens: list[Token]) -> list[Token]:
    commas = [at for at, token in enumerate(tokens[:-1]) if "," in token.roles]
    # "Osimertinib, or chemotherapy within 3 weeks" has two clauses; "A, B, or C within 3 weeks" has one.
    if len(commas) == 1 and tokens[commas[0] + 1].roles & {"or", "and"}:
        tokens = tokens[commas[0] :]
    named = (one for one in tokens if one.kind in TREATMENTS or one.kind == "disease")
    return [one for one in named if "ever" not in one.context]

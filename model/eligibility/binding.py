"""Binds the words that only describe a name to that name: its setting, its count, its time and its limit.

A token that has been bound becomes a plain cue, so that it asks for nothing by itself.
"""

from itertools import pairwise

from trialsift.model.concepts import CANCER_DRUGS
from trialsift.model.text.folding import Text
from trialsift.model.text.readings import readings_in
from trialsift.model.text.tokens import TREATMENTS, Token
from trialsift.model.vocabulary.table import Vocabulary

_LINKS = frozenset((
    "with", "of", "a", "an", "any", "the", "based", "containing", "using", "to", "at", "one", "type", "agent",
    "agents", "drug", "drugs", "other", "approved", "standard", "targeting", "directed", "targeted",
    "against", "following", "systemic", "cytotoxic", "doublet", "combination",
))  # fmt: skip
WIDE_CLASSES = frozenset({CANCER_DRUGS, "drug:chemotherapy", "D007167", "D058990"})
_DESCRIBE_A_TREATMENT = frozenset({"adjuvant", "first line", "second line", "third line", "maintenance"})
_NOT_LINES = frozenset(
    {"cycle", "cycles", "dose", "doses", "injections", "courses", "fractions", "lesion", "lesions"}
)
_SINCE = frozenset({"since", "from", "elapsed", "between", "washout", "wash"})
_ENDS_A_PURPOSE = frozenset({";", "must", "relative", "prior", "subgroup", "stop", "negation", "examples"})
_MOST_LINES = 10
_BOUND = frozenset({"bound"})


def bind_sentence(tokens: list[Token], text: Text) -> None:
    """What may reach from one clause into another, as a measure does to its second limit."""
    kinds = {token.kind for token in tokens}
    if "extent" in kinds:
        _bind_adjectives(tokens)
    if not kinds.isdisjoint(TREATMENTS) and "number" in kinds:
        _bind_counts(tokens)
    if not kinds.isdisjoint(("number", "measure", "marker")):
        _bind_limits(tokens, text)


def bind_clause(tokens: list[Token], vocabulary: Vocabulary, is_title: bool) -> None:
    kinds = {token.kind for token in tokens}
    if not kinds.isdisjoint(TREATMENTS):
        _bind_compounds(tokens, vocabulary)
        _bind_settings(tokens, is_title)
        _bind_needs(tokens)
    if "number" in kinds:
        _bind_times(tokens)


def _absorb(token: Token) -> None:
    token.kind, token.roles = "cue", _BOUND


def _bind_adjectives(tokens: list[Token]) -> None:
    """In "untreated brain metastases" and "refractory ascites", the first word is not about the cancer."""
    for token in tokens:
        if token.kind == "disease" and "cancer" not in token.roles:
            for cue in token.context.values():
                if cue.kind == "extent":
                    _absorb(cue)
        for cue in token.context.values() if token.kind in TREATMENTS else ():
            if cue.kind == "extent" and cue.start > token.start:
                _absorb(cue)
    for token, following in pairwise(tokens):
        if (
            token.kind == "extent"
            and following.kind == "disease"
            and "cancer" not in following.roles
            and not following.gap
        ):
            token.kind, token.roles = "term", frozenset()


def _bind_counts(tokens: list[Token]) -> None:
    for at, number in enumerate(tokens):
        if number.kind != "number" or number.value.unit or number.value.value > _MOST_LINES:
            continue
        words = 0
        for token in tokens[at + 1 : at + 7]:
            words += len(token.gap)
            if (
                words > 3
                or not _NOT_LINES.isdisjoint(token.gap)
                or token.kind in ("disease", "marker", "measure")
                or "," in token.roles
            ):
                break
            if token.kind in TREATMENTS:
                is_of_lines = (
                    any(one.roles & {"lines", "prior"} for one in tokens[at + 1 : at + 7])
                    or not number.value.is_plain
                )
                if not is_of_lines or (at and tokens[at - 1].kind == "measure" and not number.gap):
                    break
                token.context["count"] = number
                _absorb(number)
                break


def _bind_compounds(tokens: list[Token], vocabulary: Vocabulary) -> None:
    """ "Two lines of platinum-based chemotherapy" is one treatment, and its narrowest word names it."""
    heads: list[Token] = []
    for token in tokens:
        is_linked = _LINKS.issuperset(token.gap)
        if token.kind in TREATMENTS:
            head = heads[-1] if heads and is_linked else None
            wider, narrower = (head, token) if head and _is_wider(head, token, vocabulary) else (token, head)
            if wider and narrower and _is_wider(wider, narrower, vocabulary):
                narrower.context = wider.context | narrower.context
                narrower.roles |= wider.roles & {"systemic", "lines"}
                _absorb(wider)
                token = narrower
            heads = [token]
        elif (
            heads
            and "including" in token.roles
            and heads[0].kind == "therapy"
            and token.end - token.start == len("containing")
        ):
            continue
        elif not (
            is_linked
            and (token.kind == "extent" or not token.roles.isdisjoint(("prior", "any of", "bound", ":")))
        ):
            heads = []


def _is_wider(first: Token, second: Token, vocabulary: Vocabulary) -> bool:
    if first.kind == "therapy" or second.kind == "therapy":
        return first.kind == "therapy"
    if first.start == second.start or first.kind != second.kind:
        return False
    return vocabulary.is_a(second.id, first.id) or (
        first.id in WIDE_CLASSES and second.id not in WIDE_CLASSES
    )


def _bind_settings(tokens: list[Token], is_title: bool) -> None:
    """ "Adjuvant chemotherapy", and "chemotherapy or radiation for metastatic disease"."""
    treatments: list[Token] = []
    adjectives: list[Token] = []
    in_purpose = is_closed = False
    for token in tokens:
        if token.kind in TREATMENTS and (not is_title or "prior" in token.context):
            treatments = [token] if is_closed else [*treatments, token]
            in_purpose = is_closed = False
            for adjective in adjectives if len(token.gap) <= 2 else ():
                if "plan" not in adjective.context:
                    token.context[f"as {min(adjective.roles)}"] = adjective
                    _absorb(adjective)
            adjectives = []
        elif is_title and token.kind != "extent":
            adjectives = []
        elif "purpose" in token.roles and treatments and "plan" not in treatments[-1].context:
            in_purpose = True
        elif in_purpose and token.kind in ("extent", "disease"):
            is_its_cancer = "cancer" in token.roles and "other" not in token.context
            said = (
                ["for cancer" if is_its_cancer else "for illness"]
                if token.kind == "disease"
                else [f"as {role}" for role in token.roles]
            )
            for treatment in treatments:
                treatment.context |= dict.fromkeys(said, token)
            _absorb(token)
            is_closed = True
        elif token.kind == "extent" and not token.roles.isdisjoint(_DESCRIBE_A_TREATMENT):
            adjectives.append(token)
        elif len(token.gap) > 3 or not token.roles.isdisjoint(_ENDS_A_PURPOSE):
            in_purpose = False


def _bind_needs(tokens: list[Token]) -> None:
    """An illness "requiring systemic treatment" is an active one."""
    illness = None
    for at, token in enumerate(tokens):
        if token.kind == "disease":
            illness = token if "cancer" not in token.roles else None
        elif (
            illness
            and "need" in token.roles
            and (needed := next((one for one in tokens[at + 1 : at + 3] if one.kind in TREATMENTS), None))
        ):
            if "spread" not in illness.roles and "systemic" in needed.roles:
                illness.context["active"] = token
                _absorb(token)
                _absorb(needed)
            else:
                needed.kind = "term"
        elif "," in token.roles:
            illness = None


def _bind_limits(tokens: list[Token], text: Text) -> None:
    for reading in list(readings_in(tokens, text)):
        first, *others = reading.tokens
        is_named = first.kind == "number" and others
        if first.kind == "number" and not reading.is_second and reading.names != ("age",):
            # Without a record, only a limit after plain words makes a measure.
            is_of_a_name = any(one.kind in TREATMENTS or "prior" in one.roles for one in others)
            is_time = "time" in first.roles and (
                reading.quantity.is_plain
                or not first.gap
                or text.lowered.startswith(("within", "in ", "during"), first.start)
            )
            has_illness = any(one.kind == "disease" for one in others) and (
                not first.gap or "time" in first.roles
            )
            if (
                reading.quantity.is_plain
                or reading.quantity.unit == "grade"
                or is_of_a_name
                or is_time
                or has_illness
            ):
                continue
            first.gap = []
        if first.kind == "measure" and isinstance(first.value, list):
            first.value.append(reading)
            continue
        first.kind, first.value, first.roles = "measure", [reading], frozenset()
        for token in others:
            if is_named:
                token.gap = []
            if token.kind != "cue":
                _absorb(token)
    for token, following in pairwise(tokens):
        # In "ER expression under 1%", the number and not the name gives the result.
        if (
            token.kind == "marker"
            and "signed" not in token.roles
            and following.kind in ("number", "measure")
            and following.start - token.end < 12
        ):
            token.kind = "term"
    measures = [token for token in tokens if token.kind == "measure" and token.value]
    if len({token.value[0].names[0] for token in measures}) > 1 or any(
        token.kind == "measure" and not token.value and token.id != "age" for token in tokens
    ):
        # Beside another limit, an age only says whom that is for.
        for token in measures:
            if token.value[0].names == ("age",) and token is not next(
                one for one in tokens if one.kind != "cue"
            ):
                token.kind = "term"
    for token in tokens:
        if token.kind == "measure" and not token.value:
            if "number" in token.context:
                _absorb(token)
            else:
                token.kind = "term"


def _bind_times(tokens: list[Token]) -> None:
    """A time or a grade speaks of the list before it or, with nothing before it, of what follows."""
    since = 0
    for at, number in enumerate(tokens):
        if number.kind != "number":
            continue
        if number.value.unit == "grade":
            near = sorted(
                (one for one in tokens[max(0, at - 3) : at + 4] if one.kind == "disease"),
                key=lambda one: abs(one.start - number.start),
            )
            if near:
                near[0].context["grade"] = number
                _absorb(number)
        elif "time" in number.roles:
            named, after = _timed_before(tokens[since:at]), tokens[min(at + 1, len(tokens) - 1)]
            if (
                at
                and tokens[at - 1].end - tokens[at - 1].start == len("for")
                and "purpose" in tokens[at - 1].roles
                and not number.gap
            ):
                continue  # how long it lasted, and not when
            if (
                not named
                or any("examples" in one.roles or ":" in one.roles for one in tokens[at:])
                or not _SINCE.isdisjoint(after.gap)
                or "sequel" in after.roles
            ):
                named += (one for one in tokens[at + 1 :] if one.kind in TREATMENTS or one.kind == "disease")
            for token in named:
                token.context["time"] = number
            if named:
                _absorb(number)
            since = at


def _timed_before(tokens: list[Token]) -> list[Token]:
    commas = [at for at, token in enumerate(tokens[:-1]) if "," in token.roles]
    # "Prior osimertinib, or chemotherapy within 3 weeks" has two clauses; "A, B, or C within 3 weeks" has
    # one.
    if len(commas) == 1 and not tokens[commas[0] + 1].roles.isdisjoint(("or", "and")):
        tokens = tokens[commas[0] :]
    return [
        one
        for one in tokens
        if (one.kind in TREATMENTS or one.kind == "disease") and "ever" not in one.context
    ]

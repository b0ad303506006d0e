"""Binds to a treatment the words that describe it: its count, its setting and what it is for."""

from math import inf

from trialsift.model.concepts import CANCER_DRUGS
from trialsift.model.eligibility.atoms import OF_A_LINE, has_unread_gap
from trialsift.model.text.folding import Text
from trialsift.model.text.tokens import TREATMENTS, Token
from trialsift.model.vocabulary.table import Vocabulary

_LINKS = frozenset((
    "with", "of", "a", "an", "any", "the", "based", "containing", "using", "to", "at", "one", "type", "agent",
    "agents", "drug", "drugs", "other", "approved", "standard", "targeting", "directed", "targeted",
    "against", "following", "systemic", "cytotoxic", "doublet", "combination",
))  # fmt: skip
WIDE_CLASSES = frozenset({CANCER_DRUGS, "drug:chemotherapy", "D007167", "D058990"})
_NOT_LINES = frozenset(
    {"cycle", "cycles", "dose", "doses", "injections", "courses", "fractions", "lesion", "lesions"}
)
_ENDS_A_PURPOSE = frozenset({";", "must", "relative", "prior", "subgroup", "stop", "negation", "examples"})
_MOST_LINES = 10


def bind_unfitness(tokens: list[Token]) -> None:
    """Who "is ineligible for cisplatin" is unfit for the drug, and not barred from the trial."""
    for verdict, purpose, treatment in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if "barring" in verdict.roles and "purpose" in purpose.roles and treatment.id and not treatment.gap:
            for token in tokens if treatment.kind in TREATMENTS else ():
                if token.start >= treatment.start and token.kind in TREATMENTS:
                    token.context["unfit"] = verdict
                    verdict.absorb()


def bind_counts(tokens: list[Token], text: Text) -> None:
    for at, number in enumerate(tokens):
        if number.kind != "number" or number.value.unit or number.value.value not in range(_MOST_LINES + 1):
            continue
        is_in_a_name = text.lowered[number.start - 1] in "-+"
        is_a_value = at > 0 and tokens[at - 1].kind == "measure" and not number.gap
        following = tokens[at + 1 : at + 7]
        if is_in_a_name or is_a_value or not (counted := _counted(following)):
            continue
        treatment, words = counted
        if any(
            "other" in one.roles and "prior" not in one.roles
            for one in following
            if one.start < treatment.start
        ):
            continue  # beside how many, it does not say
        if not _NOT_LINES.isdisjoint(words) or len(words) > 3:
            if number.value.low == -inf and number.value.high <= 2:
                treatment.context["brief"] = number
                number.absorb()
        elif any(one.roles & {"lines", "prior"} for one in following) or not (
            number.value.is_plain or has_unread_gap(treatment) or treatment.kind == "procedure"
        ):
            treatment.context["count"] = number
            number.absorb()


def _counted(tokens: list[Token]) -> tuple[Token, list[str]] | None:
    """The first treatment, and the words on the way to it."""
    words: list[str] = []
    for token in tokens:
        words += token.gap
        if token.kind in TREATMENTS:
            return token, words
        if token.kind in ("disease", "marker", "measure", "number") or "," in token.roles:
            break
    return None


def bind_compounds(tokens: list[Token], vocabulary: Vocabulary) -> None:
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
                wider.absorb()
                token = narrower
            heads = [token]
        elif not (
            is_linked
            and (
                token.kind == "extent"
                or not token.roles.isdisjoint(("prior", "any of", "bound", ":", "containing"))
            )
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


def bind_settings(tokens: list[Token], is_title: bool) -> None:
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
                    adjective.absorb()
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
            token.absorb()
            is_closed = True
        elif token.kind == "extent" and not token.roles.isdisjoint(OF_A_LINE):
            adjectives.append(token)
        elif len(token.gap) > 3 or not token.roles.isdisjoint(_ENDS_A_PURPOSE):
            in_purpose = False


def bind_needs(tokens: list[Token]) -> None:
    """An illness "requiring systemic treatment" is an active one."""
    illness = None
    for at, token in enumerate(tokens):
        if token.kind == "disease":
            illness = token if "cancer" not in token.roles or "other" in token.context else None
        elif illness and "need" in token.roles:
            _bind_need(illness, token, tokens[at + 1 :])
        elif "," in token.roles:
            illness = None


def _bind_need(illness: Token, need: Token, rest: list[Token]) -> None:
    at = next((at for at, one in enumerate(rest[:2]) if one.kind in TREATMENTS), None)
    if at is None:
        return
    if "systemic" in rest[at].roles and "spread" not in illness.roles:
        illness.context["active"] = need
        need.absorb()
        rest[at].absorb()
    else:
        rest[at].kind = "term"
    # Any in the next brackets are examples of that treatment.
    depth = 0
    for token in rest[at + 1 :]:
        depth += ("(" in token.roles) - (")" in token.roles)
        if token.kind in TREATMENTS and depth > 0:
            token.absorb()
        elif depth <= 0 and token.roles & {")", ",", "or", "and"}:
            break

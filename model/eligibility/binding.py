"""Binds the words that only describe a name to that name: its setting, its count, its time and its limit.

A token that has been bound becomes a plain cue, so that it asks for nothing by itself.
"""

from itertools import pairwise
from math import inf

from trialsift.model.concepts import CANCER_DRUGS, Mention
from trialsift.model.eligibility.atoms import OF_A_LINE, has_unread_gap
from trialsift.model.eligibility.limits import bind_limits, bind_times
from trialsift.model.text.folding import Text
from trialsift.model.text.tokens import TREATMENTS, Token
from trialsift.model.vocabulary.sorts import sorts_of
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
_LONGEST_LABEL = 5
_REFERENCES = frozenset({"see", "refer", "appendix", "section", "table"})


def bind_sentence(tokens: list[Token], text: Text, is_title: bool) -> None:
    """What may reach from one clause into another, as a measure does to its second limit."""
    kinds = {token.kind for token in tokens}
    _drop_acronyms(tokens, text)
    if "extent" in kinds:
        _bind_adjectives(tokens)
    if "marker" in kinds:
        _bind_examples(tokens)
    if not kinds.isdisjoint(TREATMENTS) and not is_title:
        _drop_label(tokens)
        _bind_unfitness(tokens)
        if "number" in kinds:
            _bind_counts(tokens, text)
    if not kinds.isdisjoint(("number", "measure", "marker")):
        bind_limits(tokens, text)


def bind_clause(tokens: list[Token], vocabulary: Vocabulary, is_title: bool) -> None:
    kinds = {token.kind for token in tokens}
    if "disease" in kinds:
        _unbind_later_negatives(tokens)
        _bind_denied_organs(tokens, vocabulary)
        _bind_letters(tokens, vocabulary)
    if not kinds.isdisjoint(TREATMENTS):
        _bind_compounds(tokens, vocabulary)
        _bind_settings(tokens, is_title)
        _bind_needs(tokens)
    if "number" in kinds:
        bind_times(tokens)


def _drop_acronyms(tokens: list[Token], text: Text) -> None:
    """ "(MDRD)" restates the words before it or names a method, and "(see Appendix A)" adds nothing."""
    for opening, closing in pairwise(tokens):
        if not ("(" in opening.roles and ")" in closing.roles and closing.gap):
            continue
        is_acronym = len(closing.gap) == 1 and not text.written[opening.end + 1 : closing.start].islower()
        if is_acronym or closing.gap[0] in _REFERENCES:
            closing.gap = []


def _bind_unfitness(tokens: list[Token]) -> None:
    """Who "is ineligible for cisplatin" is unfit for the drug, and not barred from the trial."""
    for verdict, purpose, treatment in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if "barring" in verdict.roles and "purpose" in purpose.roles and treatment.id and not treatment.gap:
            for token in tokens if treatment.kind in TREATMENTS else ():
                if token.start >= treatment.start and token.kind in TREATMENTS:
                    token.context["unfit"] = verdict
                    verdict.absorb()


def _unbind_later_negatives(tokens: list[Token]) -> None:
    """An infection tests negative, but "NSCLC with negative margins" denies no cancer."""
    for token in tokens:
        cue = token.context.get("negation") if token.kind == "disease" else None
        is_adjective = cue is not None and cue.start > token.start and "result" in cue.roles
        if cue and is_adjective and ("cancer" in token.roles or "with" in cue.gap):
            del token.context["negation"]


def _bind_denied_organs(tokens: list[Token], vocabulary: Vocabulary) -> None:
    """In "non-colorectal solid tumor" the organ stands for its cancer."""
    for at in reversed(range(1, len(tokens))):
        denial, tumor = tokens[at - 1 : at + 1]
        is_organ = "non" in denial.roles and "cancer" in tumor.roles and len(tumor.gap) == 1
        if is_organ and (known := vocabulary.lookup(f"{tumor.gap[0]} cancer")):
            tokens.insert(at, _disease(known.readings[0], denial.end, {"negation": denial}, vocabulary))
            tumor.gap = []


def _bind_letters(tokens: list[Token], vocabulary: Vocabulary) -> None:
    """In "hepatitis B or C" the last letter names a second illness."""
    for at in reversed(range(2, len(tokens))):
        illness, joint, following = tokens[at - 2 : at + 1]
        if illness.kind != "disease" or joint.gap or not joint.roles & {"or", "and", "/", ","}:
            continue
        stem, _, letter = vocabulary[illness.id].name.lower().rpartition(" ")
        is_lettered = len(letter) == 1 and following.gap and len(following.gap[0]) == 1
        if is_lettered and (known := vocabulary.lookup(f"{stem} {following.gap[0]}")):
            tokens.insert(at, _disease(known.readings[0], joint.end, dict(illness.context), vocabulary))
            following.gap = following.gap[1:]


def _disease(name: str, start: int, context: dict[str, Token], vocabulary: Vocabulary) -> Token:
    mention = Mention(name, "disease", start, start + 1)
    return Token("disease", start, mention.end, sorts_of(name, vocabulary), name, mention, context=context)


def _bind_examples(tokens: list[Token]) -> None:
    """A gene among examples stands for its change, unless they are examples of a drug's targets."""
    examples = None
    for token in tokens:
        if token.kind in TREATMENTS and not examples:
            return
        if "examples" in token.roles:
            examples = token
        elif token.kind == "marker" and examples:
            token.context["examples"] = examples


def _drop_label(tokens: list[Token]) -> None:
    """In "Prior chemotherapy: none for a month" the first words are only the subject."""
    colon = next((at for at, token in enumerate(tokens[:_LONGEST_LABEL]) if ":" in token.roles), 0)
    label, rest = tokens[:colon], tokens[colon + 1 :]
    is_plain = all(one.kind != "number" and not one.roles & {"must", "negation", "failure"} for one in label)
    has_own_subject = any(one.kind in TREATMENTS or "negation" in one.roles for one in rest)
    if is_plain and has_own_subject and sum(len(one.gap) + 1 for one in label) <= _LONGEST_LABEL:
        for token in label:
            if token.kind in TREATMENTS:
                token.absorb()


def _bind_adjectives(tokens: list[Token]) -> None:
    """In "untreated brain metastases" and "refractory ascites", the first word is not about the cancer."""
    for token in tokens:
        if token.kind == "disease" and "cancer" not in token.roles:
            for cue in token.context.values():
                if cue.kind == "extent":
                    cue.absorb()
        for cue in token.context.values() if token.kind in TREATMENTS else ():
            if cue.kind == "extent" and cue.start > token.start:
                cue.absorb()
    illnesses = [one.roles for one in tokens if one.kind == "disease"]
    if illnesses and not any(roles & {"cancer", "spread"} for roles in illnesses):
        # Kidney disease has stages too.
        for token in tokens:
            if token.kind == "extent" and "stage" in token.roles:
                token.kind, token.roles = "term", frozenset()
    for token, following in pairwise(tokens):
        if (
            token.kind == "extent"
            and following.kind == "disease"
            and "cancer" not in following.roles
            and not following.gap
        ):
            token.kind, token.roles = "term", frozenset()


def _bind_counts(tokens: list[Token], text: Text) -> None:
    for at, number in enumerate(tokens):
        if number.kind != "number" or number.value.unit or number.value.value not in range(_MOST_LINES + 1):
            continue
        is_in_a_name = text.lowered[number.start - 1] in "-+"
        is_a_value = at > 0 and tokens[at - 1].kind == "measure" and not number.gap
        following = tokens[at + 1 : at + 7]
        if is_in_a_name or is_a_value or not (counted := _counted(following)):
            continue
        treatment, words = counted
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
                token.absorb()
                needed.absorb()
            else:
                needed.kind = "term"
        elif "," in token.roles:
            illness = None

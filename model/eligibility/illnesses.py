"""Binds to an illness the words that describe it, and spells out the names that a list shortens."""

from itertools import pairwise

from trialsift.model.concepts import Mention
from trialsift.model.text.tokens import TREATMENTS, Token
from trialsift.model.vocabulary.sorts import sorts_of
from trialsift.model.vocabulary.table import Vocabulary


def bind_adjectives(tokens: list[Token]) -> None:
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


def unbind_later_negatives(tokens: list[Token]) -> None:
    """An infection tests negative, but "NSCLC with negative margins" denies no cancer."""
    for token in tokens:
        cue = token.context.get("negation") if token.kind == "disease" else None
        is_adjective = cue is not None and cue.start > token.start and "result" in cue.roles
        if cue and is_adjective and ("cancer" in token.roles or "with" in cue.gap):
            del token.context["negation"]


def bind_denied_organs(tokens: list[Token], vocabulary: Vocabulary) -> None:
    """In "non-colorectal solid tumor" the organ stands for its cancer."""
    for at in reversed(range(1, len(tokens))):
        denial, tumor = tokens[at - 1 : at + 1]
        is_organ = "non" in denial.roles and "cancer" in tumor.roles and len(tumor.gap) == 1
        if is_organ and (known := vocabulary.lookup(f"{tumor.gap[0]} cancer")):
            tokens.insert(at, _disease(known.readings[0], denial.end, {"negation": denial}, vocabulary))
            tumor.gap = []


def bind_letters(tokens: list[Token], vocabulary: Vocabulary) -> None:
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

"""Binds the words that only describe a name to that name.

A token that has been bound becomes a plain cue, so that it asks for nothing by itself.
"""

from itertools import pairwise

from trialsift.model.eligibility.illnesses import (
    bind_adjectives,
    bind_denied_organs,
    bind_letters,
    unbind_later_negatives,
)
from trialsift.model.eligibility.limits import bind_limits, bind_times
from trialsift.model.eligibility.treatments import (
    bind_compounds,
    bind_counts,
    bind_needs,
    bind_settings,
    bind_unfitness,
)
from trialsift.model.text.folding import Text
from trialsift.model.text.tokens import TREATMENTS, Token
from trialsift.model.vocabulary.table import Vocabulary

_LONGEST_LABEL = 5
_REFERENCES = frozenset({"see", "refer", "appendix", "section", "table"})


def bind_sentence(tokens: list[Token], text: Text, is_title: bool) -> None:
    """What may reach from one clause into another, as a measure does to its second limit."""
    kinds = {token.kind for token in tokens}
    _drop_acronyms(tokens, text)
    if "extent" in kinds:
        bind_adjectives(tokens)
    if "marker" in kinds:
        _bind_examples(tokens)
    if not kinds.isdisjoint(TREATMENTS) and not is_title:
        _drop_label(tokens)
        bind_unfitness(tokens)
        if "number" in kinds:
            bind_counts(tokens, text)
    if not kinds.isdisjoint(("number", "measure", "marker")):
        bind_limits(tokens, text)


def bind_clause(tokens: list[Token], vocabulary: Vocabulary, is_title: bool) -> None:
    kinds = {token.kind for token in tokens}
    if "disease" in kinds:
        unbind_later_negatives(tokens)
        bind_denied_organs(tokens, vocabulary)
        bind_letters(tokens, vocabulary)
    if not kinds.isdisjoint(TREATMENTS):
        bind_compounds(tokens, vocabulary)
        bind_settings(tokens, is_title)
        bind_needs(tokens)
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
    start = 0
    for colon in (at for at, token in enumerate(tokens) if ":" in token.roles):
        label, rest = tokens[start:colon], tokens[colon + 1 :]
        is_plain = all(
            one.kind != "number" and not one.roles & {"must", "negation", "failure"} for one in label
        )
        has_own_subject = any(
            one.kind in TREATMENTS or "negation" in one.roles or "see" in one.gap for one in rest
        )
        if not (is_plain and has_own_subject) or sum(len(one.gap) + 1 for one in label) > _LONGEST_LABEL:
            return
        for token in label:
            if token.kind in TREATMENTS:
                token.absorb()
        start = colon + 1


def mark_unread_denials(tokens: list[Token]) -> None:
    """The "non" of "no non-cytotoxic therapy" is part of a word, and must not end the "no"."""
    for token, following in pairwise(tokens):
        if "non" in token.roles and following.kind in TREATMENTS:
            token.kind, token.roles, token.rules = "term", frozenset(), ()

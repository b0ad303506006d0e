"""Each rule's examples: what stands [in brackets] is governed, and what stands {in braces} is not."""

import re

import pytest

from trialsift.model.text.context import read_context
from trialsift.model.text.folding import Text
from trialsift.model.text.rules import rules_of
from trialsift.model.text.tagger import tagger_of
from trialsift.model.text.tokens import Tokenizer

EXAMPLES = [
    pytest.param(genre, rule, example, id=f"{genre}: {example}")
    for genre in ("criteria", "chart")
    for rule in rules_of(genre)
    for example in rule.examples
]


@pytest.mark.parametrize(("genre", "rule", "example"), EXAMPLES)
def test_a_rule_governs_what_its_example_marks(vocabulary, genre, rule, example):
    text = Text(re.sub(r"[\[\]{}]", "", example))
    tokens = Tokenizer(text, tagger_of(vocabulary).find(text), vocabulary, genre).tokens(0, len(text.written))
    read_context(tokens)
    for before, mark in enumerate(re.finditer(r"\[[^\]]+\]|\{[^}]+\}", example)):
        start, end = mark.start() - 2 * before, mark.end() - 2 * before - 2
        marked = [one for one in tokens if one.kind != "cue" and one.start < end and start < one.end]
        assert marked, mark[0]
        assert any(rule.gives <= one.context.keys() for one in marked) == mark[0].startswith("["), mark[0]

"""Tokens that only capitals or layout give away: a bare stage, `?lymphoma`, `>` and `2)` as "then"."""

import re
from collections.abc import Iterator
from functools import cache

from trialsift.model.concepts import Mention
from trialsift.model.text.folding import Text
from trialsift.model.text.rules import Rule, rules_by_phrase
from trialsift.model.text.staging import TNM, read_stages
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.sorts import sorts_of
from trialsift.model.vocabulary.table import Vocabulary

_NUMERAL = re.compile(
    r"(?<![\w/-])(?P<word>(?:FIGO|AJCC|UICC) ?(?:20\d\d|\d(?:th)?)? |(?:y?[cp])[Ss]tage |[Ss]t\.? ?|[cp])?"
    r"(?P<stage>(?:IV|I{1,3})(?P<letter>[A-Dabc])?)(?:[1-3][rpRP]?)?(?![\w/+-])"
)
_NUMBERS_ANOTHER_THING = re.compile(
    r"\b(?:stages?|stg|figo|phase|type|class|grade|level|group|tier|nyha|ckd|iss|rai|siewert|who"
    r"|arbor)\W{1,2}$"
)
_TNM_BEFORE = re.compile(rf"(?:{TNM})[ ,(=)]{{1,4}}$")
_BESIDE = re.compile(r"(?: ?\([^()]{1,25}\))?[ ,(]{1,3}")
_ANSWER = r"(?<=[:|?=-] )(?:{})(?= ?(?:[.,;|]|$))"
_STAND_INS = (
    ("then", re.compile(r"(?<=[\w)] )>{1,3}(?= [A-Za-z]{2})")),
    ("query", re.compile(r"(?<![\w)])\?(?=[A-Za-z])")),
    (
        "negative for",
        re.compile(r"(?:^|(?<=[.:] ))(?:not detected|negative|wild.?type)(?= [-(])", re.I | re.M),
    ),
    ("but", re.compile(r"\(\+\)(?= [a-z])")),
    ("no", re.compile(r"(?<=[:,] )\(-\)(?= [A-Za-z])")),
    ("upon progression", re.compile(r"(?:On|At) progression(?=:)")),
    ("answer is no", re.compile(_ANSWER.format("no|n|nil|none|never|false|denies|denied"), re.I | re.M)),
    ("answer is unknown", re.compile(_ANSWER.format(r"unknown|unk|n/a|tbd|\?"), re.I | re.M)),
)
_NUMBERED_LINE = re.compile(r"\b(?:L(?=[1-5]:)|(?i:line|lot) ?#?)([1-5])\b(?![/.-]\d)")
# Alone it would be a vertebra.
_LINE_OPENS_A_ROW = re.compile(r"^L([1-5])(?= )", re.M)
_LATER_ITEM = re.compile(r"(?<= )\(?[2-9]\)(?= [A-Za-z])")
_FIRST_ITEM = re.compile(r"(?<!\S)\(?1\) ")
_REACH = 30


def bare_stages(text: Text, mentions: list[Mention], vocabulary: Vocabulary) -> Iterator[Token]:
    cancers = [one for one in mentions if "cancer" in sorts_of(one.id, vocabulary)]
    ends, starts = {one.end for one in cancers}, {one.start for one in cancers}
    has_no_capitals = text.written.islower()
    for found in _NUMERAL.finditer(text.lowered.upper() if has_no_capitals else text.written):
        if _is_a_stage(found, text, ends, starts):
            stages = read_stages(f"stage {found['stage'].lower()}")
            yield Token("extent", *found.span(), frozenset({"stage"}), value=stages)


def layout_cues(text: Text) -> Iterator[Token]:
    """Signs and labels, each as the phrase that it stands for."""
    yield from (_cue(f"{found[1]}l", found) for found in _NUMBERED_LINE.finditer(text.written))
    for phrase, pattern in _STAND_INS:
        yield from (_cue(phrase, found) for found in pattern.finditer(text.written))
    if len(lines := list(_LINE_OPENS_A_ROW.finditer(text.written))) > 1 and lines[0][0] == "L1":
        yield from (_cue(f"{found[1]}l", found) for found in lines)
    if first := _FIRST_ITEM.search(text.written):
        yield from (_cue("then", found) for found in _LATER_ITEM.finditer(text.written, first.end()))


def _cue(phrase: str, found: re.Match[str]) -> Token:
    """What was found, as if it were the phrase."""
    rules = _rules()[phrase]
    roles = frozenset().union(*(rule.gives for rule in rules))
    return Token(
        rules[0].token, *found.span(), roles, rules=tuple(rule for rule in rules if rule.direction != "none")
    )


@cache
def _rules() -> dict[str, list[Rule]]:
    every = rules_by_phrase("chart")
    phrases = [*(phrase for phrase, _ in _STAND_INS), *(f"{line}l" for line in range(1, 6))]
    return {phrase: every[phrase] for phrase in phrases}


def _is_a_stage(found: re.Match[str], text: Text, cancer_ends: set[int], cancer_starts: set[int]) -> bool:
    """A numeral counts after its system or a TNM; with a letter, also beside a cancer."""
    start, earliest = found.start(), max(0, found.start() - _REACH)
    if len(found["word"] or "") > 1:
        return True
    if _NUMBERS_ANOTHER_THING.search(text.lowered, earliest, start):
        return False
    if _TNM_BEFORE.search(text.lowered, earliest, start):
        return True
    follows = any(
        _BESIDE.fullmatch(text.written, end, start) for end in cancer_ends & {*range(earliest, start)}
    )
    return bool(found["letter"]) and (follows or found.end() + 1 in cancer_starts)

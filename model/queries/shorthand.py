"""Tokens that only capitals or layout give away: a bare stage, `>` as an arrow, `2)` in a line."""

import re
from collections.abc import Iterator

from trialsift.model.concepts import Mention
from trialsift.model.text.folding import Text
from trialsift.model.text.staging import TNM, read_stages
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.sorts import sorts_of
from trialsift.model.vocabulary.table import Vocabulary

_NUMERAL = re.compile(
    r"(?<![\w/-])(?P<word>(?:FIGO|AJCC) ?(?:20\d\d|\d(?:th)?)? |[Ss]t\.? ?|[cp])?"
    r"(?P<stage>(?:IV|I{1,3})(?P<letter>[A-Dabc])?)(?:[1-3][rp]?)?(?![\w/+-])"
)
_NUMBERS_ANOTHER_THING = re.compile(
    r"\b(?:stages?|stg|figo|phase|type|class|grade|level|group|tier|nyha|ckd|iss|rai|siewert|who|arbor)\W{1,2}$"
)
_TNM_BEFORE = re.compile(rf"(?:{TNM})[ ,(=)]{{1,4}}$")
_BESIDE = re.compile(r"(?: ?\([^()]{1,25}\))?[ ,(]{1,3}")
_THEN = re.compile(r"(?<=[\w)]) >{1,2} (?=[A-Za-z]{2})|(?<= )(?P<item>\(?[2-9]\))(?= [A-Za-z])")
_FIRST_ITEM = re.compile(r"(?<!\S)\(?1\) ")
_REACH = 30


def shorthand_tokens(text: Text, mentions: list[Mention], vocabulary: Vocabulary) -> Iterator[Token]:
    cancers = [one for one in mentions if "cancer" in sorts_of(one.id, vocabulary)]
    ends, starts = {one.end for one in cancers}, {one.start for one in cancers}
    for found in _NUMERAL.finditer(text.written):
        if _is_a_stage(found, text, ends, starts):
            stages = read_stages(f"stage {found['stage'].lower()}")
            yield Token("extent", *found.span(), frozenset({"stage"}), value=stages)
    is_numbered = bool(_FIRST_ITEM.search(text.written))
    for found in _THEN.finditer(text.written):
        if is_numbered or not found["item"]:
            start = found.start() + found[0].startswith(" ")
            yield Token("cue", start, start + len(found[0].strip()), frozenset({"then", "arrow"}))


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

"""Tells a disease that is over, as in "melanoma, excised in 2012", from one that the patient has."""

import re
from datetime import date
from itertools import zip_longest

from trialsift.model.concepts import Mention
from trialsift.model.text.reach import Sentence

_OVER = re.compile(
    r"\b(?:remission|cured|ned|resolved|(?:disease|cancer) free|in childhood|as a child"
    r"|(?:no|without) (?:evidence of |signs? of )?(?:recurrence|relapse)|no evidence of disease)\b"
)
_NOT_YET = re.compile(r"\b(?:not?|never|without|partial|partially|until|if|induce|failed to)(?: \w+){0,3} $")
_LONG_AGO = re.compile(r"\b(?:remote|distant|childhood|resolved|cured)(?: history of| hx of| h o)? $")
_REMOVED = re.compile(r"\b(?:excised|removed|resected|excision|resection|mohs|\w+ectomy)\b")
_DATED = re.compile(
    r" +(?:in |back in )?(?:(?P<year>(?:19|20)\d\d)\b|(?P<ago>\d\d?|many|several|ten) years ago)"
)
_STILL_THERE = re.compile(
    r"\b(?:recurr\w+|relaps\w+|progress\w+|metasta\w+|mets|refractory|residual|mrd|transformed)\b"
)
_RETURN = re.compile(r"\b(?:recurred|recurrence|recurrent disease|relapsed?|metastasized)\b")
_YEARS_TO_BE_OVER = 5
_LOOK_BACK = 24


def mark_resolved(sentences: list[Sentence]) -> None:
    """What follows a disease, up to the next one, is said of that disease."""
    diseases = [
        (mention, sentence)
        for sentence in sentences
        for mention in sentence.mentions
        if mention.kind == "disease"
        and not _STILL_THERE.fullmatch(sentence.folded, mention.start, mention.end)
    ]
    for (disease, sentence), following in zip_longest(diseases, diseases[1:]):
        folded = sentence.folded
        end = following[0].start if following else len(folded)
        if _is_over(folded, disease, min(end, sentence.end)) and not _comes_back(folded, sentence.end, end):
            disease.context |= {"resolved"}


def _comes_back(folded: str, start: int, end: int) -> bool:
    return any(
        not _NOT_YET.search(folded, max(0, word.start() - _LOOK_BACK), word.start())
        for word in _RETURN.finditer(folded, start, end)
    )


def _is_over(folded: str, disease: Mention, end: int) -> bool:
    before = max(0, disease.start - _LOOK_BACK), disease.start
    if said := _OVER.search(folded, disease.end, end):
        is_denied = _NOT_YET.search(folded, max(disease.end, said.start() - _LOOK_BACK), said.start())
        has_returned = _STILL_THERE.search(folded, said.end(), end)
        return not (is_denied or has_returned)
    if _STILL_THERE.search(folded, before[0], end):
        return False
    if _LONG_AGO.search(folded, *before):
        return True
    if _REMOVED.search(folded, disease.end, end):
        return _is_old(_DATED.search(folded, disease.end, end))
    # "Diagnosed with CLL in 2005" dates the start of a disease, not its end.
    return "diagnosis" not in disease.context and _is_old(_DATED.match(folded, disease.end, end))


def _is_old(dated: re.Match[str] | None) -> bool:
    if dated is None:
        return False
    if dated["year"]:
        return date.today().year - int(dated["year"]) >= _YEARS_TO_BE_OVER
    return not dated["ago"].isdigit() or int(dated["ago"]) >= _YEARS_TO_BE_OVER

"""What the words next to a gene or marker say of it: its changes, its polarity, or that a drug is meant."""

import re

from msgspec import Struct

from trialsift.model.concepts import Mention, Polarity
from trialsift.model.text.markers.notation import hotspot_gene, is_bare_site, read_changes
from trialsift.model.text.markers.patterns import (
    ADJECTIVE,
    ALTERATIONS,
    FALSE_CODON,
    GLOSS,
    NEXT,
    PREVIOUS,
    SIGN,
    TEST_NAME,
)
from trialsift.model.text.markers.scores import PD_L1, Verdict, read_burden_before, read_score

_POLARITIES: dict[str, Polarity] = {
    **dict.fromkeys(("positive", "high", "strong", "found"), "positive"),
    **dict.fromkeys(("low", "faint"), "low"),
    **dict.fromkeys(("negative", "denial"), "negative"),
}
_GENETIC = frozenset({"change", "dna", "altered", "uncertain", *ALTERATIONS})
_NEW_ITEM = re.compile(r",| and | or ")
_ALTERNATIVE = re.compile(r" ?/ ?| (?:or|vs\.?|versus) ")
_ANSWER = re.compile(r"[:|=\t\n]|show")
# In "dMMR by IHC testing", the test is how the result came, not what is asked for.
_METHOD = re.compile(r"\b(?:by|via|on) |\($")
_OWN_MINUS = re.compile(r"[ :-]{1,2}(?:neg|not detected|absent)|-(?![\w ])")
# For these proteins, an absent stain is the finding.
_STAINED_FOR_LOSS = frozenset(
    f"gene:{symbol}" for symbol in ("MLH1", "MSH2", "MSH6", "PMS2", "PTEN", "ATRX", "MTAP", "BAP1", "SMARCB1")
)
_NO_STAIN = re.compile(r"(?:\W+(?:protein|expression|ihc|is))*\W+(?:absent|not expressed|no expression)")
_NO_STAIN_OF = re.compile(
    r"\b(?:no|absent|absence of|loss of) (?:nuclear )?(?:expression|staining) (?:of|for) $"
)
_STAIN_OF = re.compile(
    r"\b(?:intact|retained|preserved|normal) (?:nuclear )?(?:expression|staining) (?:of|for) $"
)
_PD_L1_SCALE = re.compile(r"\b(?:[ct]ps|combined positive|proportion score)\b")
_LOOK_BACK = 40


class Attributes(Struct):
    """`text[start:end]` is the marker with all that describes it."""

    start: int
    end: int
    changes: list[str] = []
    alterations: list[str] = []
    polarity: Polarity | None = None
    # For PD-L1, whether it reaches the upper cut-off.
    is_high: bool | None = None
    is_therapy: bool = False
    # As in "EGFR mutation status", which asks for a result and not for a mutation.
    is_question: bool = False
    # The name is a test's, such as "mismatch repair", and says nothing without a result.
    is_test: bool = False
    # The result is not in, or decides nothing: "pending", "VUS", "equivocal".
    is_pending: bool = False
    # A stain that a second test settles, as FISH does for HER2 2+.
    is_equivocal: bool = False
    # Set by any word that only a gene takes, where "positive" or "high" could be said of a blood test.
    is_genetic: bool = False

    def __bool__(self) -> bool:
        return self.is_genetic or self.is_therapy or self.polarity is not None or self.is_high is not None

    def note(self, group: str, written: str) -> None:
        if group == "change":
            self.changes += read_changes(written)
        elif group in ALTERATIONS or group == "dna":
            self.alterations.append("mutation" if group == "dna" else group)
            self.is_pending &= not self.is_equivocal
        elif group in _POLARITIES:
            self.judge(_POLARITIES[group], is_firm=group in ("positive", "strong"))
        elif group in ("pending", "uncertain", "equivocal"):
            self.is_pending = self.polarity is None or group == "uncertain"
        elif group == "question":
            self.is_question = True
        elif group == "therapy":
            self.is_therapy = True
        self.is_equivocal |= group in ("equivocal", "moderate") and self.polarity is None
        self.is_genetic |= group in _GENETIC

    def judge(self, polarity: Polarity, is_firm: bool = False) -> None:
        """The first verdict stands, unless a firm positive follows: "HER2 low or positive" rules few out."""
        if self.is_equivocal:
            self.is_pending = False
            polarity = "low" if polarity == "negative" else polarity
        if is_firm or self.polarity is None:
            self.polarity = polarity

    def leave_open(self) -> None:
        """For "positive or negative", which asks only that the result be known."""
        self.polarity = self.is_high = None
        self.is_question = True


def read_after(lowered: str, name: Mention, limit: int) -> Attributes:
    """Reads on from `name`, up to `limit`."""
    found = Attributes(name.start, name.end)
    if name.kind == "marker" and TEST_NAME.fullmatch(lowered, name.start, name.end):
        found.is_test = True
        found.is_question = lowered.endswith("status", 0, name.end)
    _read_sign(lowered, found)
    gloss = GLOSS.match(lowered, found.end, limit)
    position = gloss.end() if gloss else found.end
    is_scored = False
    while not found.is_therapy and (word := NEXT.match(lowered, position)) and word.end() <= limit:
        group, position = word.lastgroup or "gap", word.end()
        if group == "gap":
            continue
        between = lowered[gloss.end() if gloss and gloss.end() > found.end else found.end : word.end("gap")]
        # "TPS 20%, CPS 5" are two measures, and the second is read by itself.
        if group == "score" and is_scored and _PD_L1_SCALE.search(between):
            break
        is_scored |= group == "score"
        verdict = _verdict(found, name, group, word)
        # In "KRAS mutant or wild-type EGFR", the second verdict is the next gene's.
        is_alternative = _ALTERNATIVE.fullmatch(between) and (position + 1 < limit or limit == len(lowered))
        if verdict and is_alternative and _contradicts(verdict, found):
            found.leave_open()
            found.end = position
            break
        if not found and group in ALTERATIONS and lowered[position:limit] in (" of ", " in "):
            break
        if (group == "score" and verdict is None) or not _belongs(found, group, word, between):
            break
        if _ANSWER.search(between) and group != "question":
            found.is_question = False
        _take(found, group, word[group], verdict)
        found.end = position
        if group == "change":
            _read_sign(lowered, found)
            position = found.end
    if name.id in _STAINED_FOR_LOSS and _NO_STAIN.fullmatch(lowered, name.end, found.end):
        found.polarity, found.alterations, found.is_genetic = None, ["loss"], True
    return found


def _read_sign(lowered: str, found: Attributes) -> None:
    if sign := SIGN.match(lowered, found.end):
        found.polarity, found.end = "positive" if sign["plus"] else "negative", sign.end()


def _verdict(found: Attributes, name: Mention, group: str, word: re.Match[str]) -> Verdict | None:
    if group == "score":
        # After a variant, a percentage is the share of reads that carry it.
        is_share_of_reads = found.changes or "mutation" in found.alterations or name.kind == "variant"
        said_before = word.string[max(name.end, word.start() - _LOOK_BACK) : word.end("gap")]
        return None if is_share_of_reads else read_score(name.id, word, said_before)
    if name.id == PD_L1 and group in ("high", "low") and found.polarity != "negative":
        return Verdict("positive", is_high=True) if group == "high" else Verdict(None, is_high=False)
    return Verdict(_POLARITIES[group]) if group in ("positive", "negative") else None


def _contradicts(verdict: Verdict, found: Attributes) -> bool:
    polarities = {found.polarity or ("positive" if found.alterations else None), verdict.polarity}
    return polarities == {"positive", "negative"} or {found.is_high, verdict.is_high} == {True, False}


def _take(found: Attributes, group: str, written: str, verdict: Verdict | None) -> None:
    if verdict is None or group in ("positive", "negative"):
        found.note(group, written)
    elif found.polarity != "negative":
        if verdict.polarity:
            found.judge(verdict.polarity)
        found.is_high = verdict.is_high if found.is_high is None else found.is_high


def _belongs(found: Attributes, group: str, word: re.Match[str], between: str) -> bool:
    """After a comma, a conjunction or a verdict, only more of the same list belongs to this gene."""
    is_new_item = bool(_NEW_ITEM.search(between)) and not (found.is_equivocal and "ish" in between)
    if group == "change":
        return _is_own_change(found, word, is_new_item)
    if group == "therapy":
        return not (is_new_item or found.polarity or found.alterations)
    if group == "denial":
        return not is_new_item and (not found or bool(_ANSWER.search(between)))
    if group == "question" and _METHOD.search(between):
        return False
    if group == "uncertain":
        return not word.string.startswith((" in ", " of ", ":", " x"), word.end())
    if group in ("positive", "high", "negative", "low"):
        return not is_new_item or found.polarity is not None or (found.is_equivocal and "amp" in word[group])
    if group == "score":
        return not is_new_item or bool(word["unit"]) or "ps" in between
    return not (is_new_item and group in ("question", "pending", "equivocal", "found"))


def _is_own_change(found: Attributes, word: re.Match[str], is_new_item: bool) -> bool:
    if FALSE_CODON.match(word.string, word.start("change")):
        return False
    if "," in word["gap"] and (found.polarity or _OWN_MINUS.match(word.string, word.end())):
        return False
    change = read_changes(word["change"])[0]
    is_adrift = (is_new_item or found.polarity) and not found.changes
    return not (is_adrift and is_bare_site(change) and hotspot_gene(change) is None)


def read_before(lowered: str, name: Mention, limit: int) -> Attributes:
    """Reads back from `name`, down to `limit`."""
    if burden := read_burden_before(lowered, name):
        return Attributes(burden[0], name.start, polarity=burden[1].polarity)
    earliest = max(limit, name.start - _LOOK_BACK)
    if name.id in _STAINED_FOR_LOSS and (unstained := _NO_STAIN_OF.search(lowered, earliest, name.start)):
        return Attributes(unstained.start(), name.start, alterations=["loss"], is_genetic=True)
    if name.id in _STAINED_FOR_LOSS and (stained := _STAIN_OF.search(lowered, earliest, name.start)):
        return Attributes(stained.start(), name.start, polarity="negative")
    found = Attributes(name.start, name.start)
    word = PREVIOUS.search(lowered, earliest, name.start)
    if word is None:
        return found
    group = next(key for key, written in word.groupdict().items() if written and key != "other_than")
    is_linked = bool(word["link"] and word["link"].strip(" -"))
    if word["link"] and (
        group in ("therapy", "pending", "equivocal")
        or not (is_linked or group == "uncertain" or ADJECTIVE.match(word[group]))
    ):
        return found
    if group == "change" and FALSE_CODON.match(lowered, word.start(group)):
        return found
    found.note({"drug": "therapy", "non": "negative"}.get(group, group), word[group])
    if group in ("high", "low"):
        found.is_high = group == "high"
    if word["other_than"]:
        found.polarity = "negative"
    found.start = word.start()
    return found

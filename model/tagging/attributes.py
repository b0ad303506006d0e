"""What the words next to a gene or marker say of it: its changes, its polarity, or that a drug is meant."""

import re

from msgspec import Struct

from trialsift.model.concepts import Polarity
from trialsift.model.tagging.notation import CHANGE, read_changes

_ALTERATIONS = {
    "loss": r"loss[ -]of[ -]function|loss|lost|delet(?:ions?|ed)|del|deficien(?:t|cy)|null|inactivat\w+"
    r"|truncat\w+",
    "mutation": r"mutat\w+|mutants?|muts?|variants?",
    "amplification": r"amplif\w+|amp|(?:copy[ -]number )?gains?",
    "overexpression": r"over[ -]?express\w+",
    "fusion": r"fusions?|fused|re-?arrange\w+|translocat\w+",
}
_WORDS = {
    **_ALTERATIONS,
    "altered": r"alter(?:ations?|ed)|aberrations?|abnormalit\w+|driven|express\w+|genes?|oncogenes?"
    r"|carriers?|transcripts?",
    "negative": r"negativ(?:e|ity)(?! for)|neg|wild[ -]?type|wt|(?:un|non-? ?)(?:mutated|mutant|amplified"
    r"|expressing|methylated)"
    r"|not (?:detected|amplified|mutated|expressed)|absent|proficient|stable(?! disease)",
    "low": r"(?:ultra-?)?low(?![ -](?:grade|risk|dose))",
    "positive": r"positiv(?:e|ity)(?! for)|pos|methylat(?:ed|ion)|high(?![ -](?:grade|risk|dose))",
    "pending": r"pending|unknown|awaited|not (?:yet )?(?:tested|done|known)",
    "question": r"status|test(?:s|ing|ed)?|analysis",
    "therapy": r"inhibit\w+|tkis?|antibod\w+|mabs?|antagonists?|agonists?|block(?:ade|ers?|ing)"
    r"|degraders?|adcs?"
    r"|direct(?:ed)|target(?:ed|ing)|therap(?:y|ies)|agents?|bispecific|car(?:[ -]?t)?",
}
_FILLER = (
    r"activating|sensiti[sz]ing|sensitive|somatic|germline|pathogenic|deleterious|genomic|genetic|point"
    r"|driver"
    r"|tumou?r|protein|receptors?|tyrosine|kinase|pathway|checkpoint|monoclonal|small[ -]molecule"
    r"|resistance|homozygous|common|uncommon|promoter|ihc|tps|cps|score|is|was|are|were|and|or|either"
    r"|e\.g\.|i\.e\.|including"
)
_NAMED_WORDS = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _WORDS.items())
_NEXT = re.compile(
    rf"(?P<gap>[ \t(),:/\[\]-]{{0,4}})(?:(?P<change>{CHANGE})|(?:{_NAMED_WORDS}|{_FILLER})(?![a-z\d])"
    r"|(?P<below>< ?1 ?%|0 ?%|0(?![.\d]))|(?P<faint>1\+|2\+[ /,(]{0,2}(?:and )?f?ish[ -]?(?:negative"
    r"|neg\b|-(?!\w)))|(?P<strong>3\+|>?=? ?[1-9]\d{0,2} ?%))"
)
_PLUS = r"\+(?!/-)|\s?\(\+\)|\s\+(?=$|[,/;)])|\s?\+ve"
# A hyphen is a minus sign unless a word hangs on it, here or later as in "EGFR- or ALK-positive".
_HANGING = (
    r"[a-z\d(-]|,? (?:and|or|and/or) (?![a-z\d]+(?:\+|-(?!\w)))"
    r"|\)? ?(?:pos|mut|low|amp|targ|dir|tyr|tki|inh|path)"
)
_SIGN = re.compile(rf"(?P<plus>{_PLUS})|\s?\(-\)|\s?-ve\b|\s-(?=$|[,/;)])|-(?!{_HANGING})")
_PREVIOUS = re.compile(
    rf"(?<![a-z\d])(?:(?P<drug>anti[ -]{{0,2}}|(?:inhibitors?|inhibition|antibod\w+) (?:of|to|against) "
    rf"|(?:targeting|against) (?:the )?)"
    rf"|(?P<non>non[ -]?)|(?P<other_than>non-)?(?P<change>{CHANGE})(?:[ -]muta\w+)? (?:(?:in|of) (?:the )?)?"
    rf"|(?:{_NAMED_WORDS})(?P<link> (?:in|of|involving|for) (?:the |either )?|[ -]))$"
)
_ADJECTIVE = re.compile(r"mutant|mutated|amplified|deleted|rearranged|wild|wt|low|high|overexpressing|un|non")
_LOOK_BACK = 36


class Attributes(Struct):
    """`text[start:end]` is the marker with all that describes it."""

    start: int
    end: int
    changes: list[str] = []
    alterations: list[str] = []
    polarity: Polarity | None = None
    is_therapy: bool = False
    # As in "EGFR mutation status", which asks for a result and not for a mutation.
    is_question: bool = False
    is_pending: bool = False
    # Set by any word that only a gene takes, where "positive" or "high" could be said of a blood test.
    is_genetic: bool = False

    def __bool__(self) -> bool:
        return self.is_genetic or self.is_therapy or self.polarity is not None

    def note(self, group: str, written: str) -> None:
        if group == "change":
            self.changes += read_changes(written)
        elif group in _ALTERATIONS:
            self.alterations.append(group)
        elif group == "pending":
            self.is_pending = self.polarity is None
        elif group == "question":
            self.is_question = True
        elif group == "therapy":
            self.is_therapy = True
        elif group in ("positive", "strong"):
            self.polarity = "positive"
        elif group in ("low", "faint"):
            self.polarity = self.polarity or "low"
        elif group in ("negative", "below"):
            # "Positive or negative" rules nobody out.
            self.polarity = self.polarity or "negative"
        self.is_genetic |= group in ("change", "altered") or group in _ALTERATIONS


def read_after(lowered: str, start: int, end: int, limit: int) -> Attributes:
    """Reads on from the name at `start:end`, up to `limit`."""
    found = Attributes(start, end)
    if sign := _SIGN.match(lowered, end):
        found.polarity, found.end = "positive" if sign["plus"] else "negative", sign.end()
    position = found.end
    while not found.is_therapy and (word := _NEXT.match(lowered, position)) and word.end() <= limit:
        group = word.lastgroup or "gap"
        # After a comma, a conjunction or a verdict, only more of the same list belongs to this gene.
        goes_on = any(mark in lowered[found.end : word.end("gap")] for mark in (",", " and ", " or "))
        if group == "therapy" and (goes_on or found.polarity or found.alterations):
            break
        if group in ("positive", "negative", "low") and goes_on and not found.polarity:
            break
        if group in ("question", "pending") and goes_on:
            break
        position = word.end()
        if group != "gap":
            found.note(group, word[group])
            found.end = position
    return found


def read_before(lowered: str, start: int, limit: int) -> Attributes:
    """Reads back from the name at `start`, down to `limit`."""
    found = Attributes(start, start)
    word = _PREVIOUS.search(lowered, max(limit, start - _LOOK_BACK), start)
    if word is None:
        return found
    group = next(name for name, written in word.groupdict().items() if written and name != "other_than")
    is_linked = bool(word["link"] and word["link"].strip(" -"))
    if word["link"] and (
        group in ("therapy", "question", "pending") or not (is_linked or _ADJECTIVE.match(word[group]))
    ):
        return found
    found.note({"drug": "therapy", "non": "negative"}.get(group, group), word[group])
    if word["other_than"]:
        found.polarity = "negative"
    found.start = word.start()
    return found

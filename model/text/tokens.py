"""A stretch of text as tokens: names, known phrases, numbers, stages and punctuation.

Nothing is lost: the words that make no token stand in the `gap` of the token after them.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from msgspec import Struct

from trialsift.model.concepts import MARKER_KINDS, Mention, Polarity, Span
from trialsift.model.text.folding import Text
from trialsift.model.text.measures import scales
from trialsift.model.text.names.scanning import Scanner, automaton_scanner
from trialsift.model.text.quantities import DATE, DAYS_IN, QUANTITY, read_date, read_quantity
from trialsift.model.text.rules import Genre, Rule, TokenKind, rules_by_phrase, spell_out
from trialsift.model.text.staging import STAGE, TNM, read_stages, read_tnm
from trialsift.model.vocabulary.derived import symbol_of
from trialsift.model.vocabulary.sorts import sorts_of
from trialsift.model.vocabulary.table import Vocabulary

TREATMENTS: frozenset[TokenKind] = frozenset({"drug", "therapy", "procedure"})

_MARKS = r"(?P<mark>-{1,2}>|=>(?! ?\d)|[,;:()\[\]/+&?])"
_VALUES: dict[Genre, str] = {
    "criteria": QUANTITY,
    "chart": rf"(?P<date>{DATE})|(?<!->)(?!(?<=-)>){QUANTITY}",
}
_PATTERNS = {
    genre: re.compile(
        r"(?<![a-z](?=[a-z ]))"  # most places are within a word, and this is the quickest way past them
        rf"(?:(?:(?<![a-z\d])|(?=[<>]))(?:(?P<stage>{STAGE})|(?P<tnm>{TNM})|{values})|{_MARKS})"
    )
    for genre, values in _VALUES.items()
}
_MARK_ROLES = {mark: frozenset({mark}) for mark in ",;:()/"} | {
    "[": frozenset("("),
    "]": frozenset(")"),
    "+": frozenset({"and", "+"}),
    "&": frozenset({"and"}),
    **dict.fromkeys(("->", "-->", "=>", "→", "⇒", "➔"), frozenset({"then", "arrow"})),
}
_NO_ROLES: frozenset[str] = frozenset()
_BOUND = frozenset({"bound"})
_TIME, _STAGE, _TNM = frozenset({"time"}), frozenset({"stage"}), frozenset({"tnm"})
_OWN_SIGN = re.compile(r"(?:\+\)?|\bpos(?:itive)?|\bhigh|\bdetected|\bpresent)$")
_KINASE_INHIBITOR = re.compile("tki|tyrosine")
_CODON = re.compile(r"variant:\w+:[A-Z]\d")
_ORDER = itemgetter(0, 1, 2)


class Token(Struct, gc=False):
    kind: TokenKind
    start: int
    end: int
    # What the token is in itself: a phrase's roles, a mark, or the sorts of a name.
    roles: frozenset[str] = _NO_ROLES
    id: str = ""
    # A `Mention`, a `Quantity`, a date, stages or TNM.
    value: Any = None
    rules: tuple[Rule, ...] = ()
    gap: list[str] = []
    # What the sentence says of it, each with the cue that says so; see `context.py`.
    context: dict[str, "Token"] = {}

    def absorb(self) -> None:
        """It has been bound to another token, and says nothing by itself."""
        self.kind, self.roles = "cue", _BOUND

    @property
    def polarity(self) -> Polarity:
        own: Polarity = self.value.polarity if isinstance(self.value, Mention) else "positive"
        if "negation" not in self.context:
            return own
        return "positive" if own == "negative" else "negative"


class _Phrase(NamedTuple):
    length: int
    kind: TokenKind
    roles: frozenset[str]
    id: str
    rules: tuple[Rule, ...]
    is_name: bool


class Tokenizer:
    def __init__(self, text: Text, mentions: list[Mention], vocabulary: Vocabulary, genre: Genre) -> None:
        self.text, self.mentions, self.vocabulary, self.genre = text, mentions, vocabulary, genre
        self._starts = [mention.start for mention in mentions]

    def tokens(self, start: int, end: int, labels: Iterable[Span] = ()) -> list[Token]:
        """The longest at each place. The last is an empty one, whose gap holds the closing words.

        `labels` are stretches that the caller has already understood.
        """
        candidates = self._names(start, end) + self._phrases(start, end) + self._patterns(start, end)
        for opening, closing in labels:
            candidates.append((opening, -closing, _PHRASE, Token("cue", opening, closing)))
        candidates.sort(key=_ORDER)
        tokens: list[Token] = []
        folded, taken, last = self.text.folded, start, None
        for first, _, rank, token in candidates:
            if first < taken and last is not None:
                is_twin = first == last.start and token.end == last.end and rank == _SHARING
                if not (
                    is_twin
                    or self._is_unpaired(token, last)
                    or (rank in (_NAME, _CLASS) and _shares_words(token, last))
                ):
                    continue
            else:
                token.gap = folded[taken:first].split()
            tokens.append(token)
            if token.end >= taken:
                taken, last = token.end, token
        tokens.append(Token("cue", end, end, gap=folded[taken:end].split()))
        return tokens

    def _is_unpaired(self, mark: Token, name: Token) -> bool:
        """A name such as "VEGF) inhibitor" must not swallow the end of a bracket."""
        lowered = self.text.lowered
        if ")" in mark.roles:
            return not {"(", "["} & set(lowered[name.start : mark.start])
        return "(" in mark.roles and not {")", "]"} & set(lowered[mark.end : name.end])

    def _names(self, start: int, end: int) -> list[tuple[int, int, int, Token]]:
        first, last = bisect_left(self._starts, start), bisect_left(self._starts, end)
        found = []
        for mention in self.mentions[first:last]:
            kind, roles = _sort_of(mention.id, self.vocabulary)
            if kind == "marker":
                roles = mention.context | _marker_roles(mention, self.text.lowered)
            if kind != "term":
                token = Token(kind, mention.start, mention.end, roles, self._exact_id(mention), mention)
                found.append(
                    (mention.start, -mention.end, _CLASS if mention.id.startswith("class:") else _NAME, token)
                )
        return found

    def _exact_id(self, mention: Mention) -> str:
        """An "EGFR TKI" is no antibody, though both are against EGFR."""
        if mention.id.startswith("class:") and _KINASE_INHIBITOR.search(
            self.text.folded, mention.start, mention.end
        ):
            narrower = f"drug:{symbol_of(mention.id).lower()}-tki"
            return narrower if self.vocabulary.get(narrower) else mention.id
        return mention.id

    def _phrases(self, start: int, end: int) -> list[tuple[int, int, int, Token]]:
        scan, phrases = _phrase_table(self.genre)
        found = []
        for last, position in scan(self.text.folded[start:end]):
            length, kind, roles, measure, rules, is_name = phrases[position]
            last += start
            if rules and rules[0].is_never_capitals and self.text.written[last - length : last].isupper():
                continue
            rank = _SHARING if is_name else _SYMBOL if measure == "clearance" else _PHRASE
            found.append(
                (last - length, -last, rank, Token(kind, last - length, last, roles, measure, None, rules))
            )
        return found

    def _patterns(self, start: int, end: int) -> list[tuple[int, int, int, Token]]:
        found = []
        for match in _PATTERNS[self.genre].finditer(self.text.lowered, start, end):
            first, last = match.span()
            if (group := match.lastgroup) == "mark":
                roles = _MARK_ROLES.get(match[0]) or _MARK_ROLES.get(self.text.written[first])
                if roles is None:
                    continue
                token = Token("cue", first, last, roles)
            elif group == "stage":
                token = Token("extent", first, last, _STAGE, value=read_stages(match[0]))
            elif group == "tnm":
                token = Token("extent", first, last, _TNM, value=read_tnm(match[0]))
            elif group == "date":
                token = Token("date", first, last, value=read_date(match[0]))
            else:
                quantity = read_quantity(match, self.text.written)
                token = Token(
                    "number", first, last, _TIME if quantity.unit in DAYS_IN else _NO_ROLES, value=quantity
                )
            found.append((first, -last, _PATTERN, token))
        return found


# Of those with the same words, the first wins. The tagger has already told EGFR from eGFR.
_PHRASE, _NAME, _CLASS, _SHARING, _SYMBOL, _PATTERN = range(6)


def _shares_words(name: Token, last: Token) -> bool:
    """The tagger may give several names for one stretch, as for "KRAS G12C inhibitor"."""
    if isinstance(last.value, Mention):
        # "KRAS G12C inhibitor" is a narrower class than the gene's.
        return not (name.id.startswith("class:") and last.kind == "drug" and not last.id.startswith("class:"))
    return name.end > last.end and name.kind != "procedure"


def _marker_roles(mention: Mention, lowered: str) -> set[str]:
    roles = {"exact"} if _CODON.match(mention.id) else set()
    if mention.polarity != "positive" or _OWN_SIGN.search(lowered, mention.start, mention.end):
        roles.add("signed")
    return roles


@lru_cache(maxsize=50_000)
def _sort_of(concept_id: str, vocabulary: Vocabulary) -> tuple[TokenKind, frozenset[str]]:
    kind, sorts = vocabulary[concept_id].kind, sorts_of(concept_id, vocabulary)
    if kind == "disease" or kind == "drug":
        return kind, sorts
    return "marker" if kind in MARKER_KINDS else "procedure" if "procedure" in sorts else "term", sorts


@cache
def _phrase_table(genre: Genre) -> tuple[Scanner, list[_Phrase]]:
    phrases = {
        words: _Phrase(
            len(words),
            next((rule.token for rule in rules if rule.token != "cue"), "cue"),
            frozenset().union(*(rule.gives for rule in rules)),
            "",
            tuple(rule for rule in rules if rule.direction != "none"),
            any(rule.is_name for rule in rules),
        )
        for words, rules in rules_by_phrase(genre).items()
    }
    for scale in scales().values():
        for words in (words for pattern in scale.phrases for words in spell_out(pattern)):
            phrases[words] = _Phrase(len(words), "measure", _NO_ROLES, scale.id, (), False)
    return automaton_scanner(list(phrases)), list(phrases.values())

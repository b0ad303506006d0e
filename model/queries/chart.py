"""A chart as sentences of tokens, each with its section and its context. The readers of facts start here."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from trialsift.model.concepts import INFECTIONS, Mention, Span
from trialsift.model.queries.karyotype import signed_chromosomes
from trialsift.model.queries.layout import plain_layout
from trialsift.model.queries.sections import Section, sections_of
from trialsift.model.queries.shorthand import bare_stages, layout_cues
from trialsift.model.queries.subtypes import with_whole_cancers
from trialsift.model.text.context import read_context
from trialsift.model.text.folding import Text, squeeze_spaces
from trialsift.model.text.outline import BULLET, sentences_in
from trialsift.model.text.tagger import tagger_of
from trialsift.model.text.tokens import TREATMENTS, Token, Tokenizer
from trialsift.model.vocabulary.table import Vocabulary

_PROSE = re.compile(
    r"\b(?:the|she|he|was|were|is|are|has|have|her|his|we|i|which|that|this|these|there|been)\b"
)
_ABBREVIATED = re.compile(
    r"(?<![\w/.])(?:d|h|c|orig|cont|incl|approx|mat|pat|prev|adj|neoadj|excl|susp|homozyg|heterozyg)$"
)
_TELLING = TREATMENTS | {"disease", "marker", "extent", "measure"}
_NOT_THE_PATIENTS = frozenset({"family", "allergy", "hypothetical", "pending"})
# What a section says of each kind of token in it.
_SAID_BY_SECTIONS = {
    "family section": ("family", TREATMENTS | {"disease", "marker", "extent"}),
    "allergy section": ("allergy", TREATMENTS | {"disease"}),
    "history section": ("history", {"disease"}),
    "conclusion": ("conclusion", {"disease"}),
    "negative section": ("negation", {"marker"}),
    "uncertain section": ("pending", {"marker"}),
    "advice section": ("advice", TREATMENTS | {"disease", "extent"}),
}


class Sentence(Struct, gc=False):
    start: int
    end: int
    tokens: list[Token]
    # The roles of its section's heading.
    section: frozenset[str]
    # A few words without grammar, as a query or a chart's shorthand has them.
    is_terse: bool
    # The tokens of a line above that leads into it with a colon.
    lead: list[Token] = []

    def clause_of(self, token: Token) -> list[Token]:
        """The tokens between the semicolons around it."""
        stops = [one.start for one in self.tokens if ";" in one.roles]
        at = bisect_left(stops, token.start)
        start, end = [self.start, *stops][at], [*stops, self.end][at]
        return [one for one in self.tokens if start <= one.start <= end]


def is_the_patients(token: Token) -> bool:
    return token.context.keys().isdisjoint(_NOT_THE_PATIENTS) and "pending" not in token.roles


def is_affirmed(token: Token) -> bool:
    return is_the_patients(token) and token.polarity == "positive"


class Chart:
    """Positions are those of `text`, which is tidier than what was given; `span` leads back."""

    def __init__(
        self,
        given: str,
        vocabulary: Vocabulary,
        person: list[Span],
        keeps: Callable[[Mention, str], bool] | None = None,
    ) -> None:
        """`person` is where the age and sex stand. `keeps` may change a mention, or refuse it."""
        tidy, self._origins = squeeze_spaces(plain_layout(given))
        self.text, self.vocabulary = Text(tidy), vocabulary
        self._person = [
            (bisect_left(self._origins, start), bisect_left(self._origins, end)) for start, end in person
        ]
        self.sentences = list(self._sentences(list(sections_of(self.text))))
        self._cues = list(layout_cues(self.text))
        named = sorted(
            [*self._mentions(), *signed_chromosomes(self.text, vocabulary)], key=attrgetter("start")
        )
        self._read(self.sentences, named)
        # Which cancers are the patient's decides how their parts are put together.
        not_had = {
            one.start
            for one, sentence in self.tokens("disease")
            if not is_affirmed(one) or "doubtful" in one.context or "history section" in sentence.section
        }
        wholes = with_whole_cancers(named, self._without_the_person(), not_had, vocabulary)
        before = {(one.start, one.end, one.id) for one in named}
        self.mentions: list[Mention] = []
        self.removed: list[Mention] = []
        for mention in wholes:
            is_kept = keeps is None or keeps(mention, tidy[mention.start : mention.end])
            (self.mentions if is_kept else self.removed).append(mention)
        changed = before.symmetric_difference((one.start, one.end, one.id) for one in self.mentions)
        starts = [sentence.start for sentence in self.sentences]
        affected = sorted({bisect_right(starts, start) - 1 for start, _, _ in changed})
        self._read([self.sentences[at] for at in affected], self.mentions)
        for above, sentence in pairwise(self.sentences):
            sentence.lead = above.tokens if tidy[above.start : above.end].rstrip().endswith(":") else []

    def _read(self, sentences: list[Sentence], mentions: list[Mention]) -> None:
        if not sentences:
            return
        tokenizer = Tokenizer(self.text, mentions, self.vocabulary, "chart")
        known = {span: Token("cue", *span) for span in self._person}
        stages = bare_stages(self.text, mentions, self.vocabulary)
        known |= {(one.start, one.end): one for one in (*stages, *self._cues)}
        spans = sorted(known)
        for sentence in sentences:
            first, last = (bisect_left(spans, (edge, 0)) for edge in (sentence.start, sentence.end))
            sentence.tokens = [
                replace(own, gap=token.gap) if (own := known.get((token.start, token.end))) else token
                for token in tokenizer.tokens(sentence.start, sentence.end, spans[first:last])
            ]
            read_context(sentence.tokens)
            self._confine_test_results(sentence)
            _apply_section(sentence)

    def _confine_test_results(self, sentence: Sentence) -> None:
        """Only an infection is tested for, so "Crohn's, TB neg" denies one thing and "HIV, HBV neg" two."""
        for token in sentence.tokens:
            cue = token.context.get("negation")
            if (
                token.kind == "disease"
                and cue
                and "," in self.text.written[token.end : cue.start]
                and not self.vocabulary.is_a(token.id, INFECTIONS)
            ):
                del token.context["negation"]

    @cached_property
    def statements(self) -> int:
        """How many sentences say something of the illness. A list of medicines does not."""
        return sum(
            "medication section" not in sentence.section
            and any(one.kind in _TELLING for one in sentence.tokens)
            for sentence in self.sentences
        )

    def span(self, start: int, end: int) -> Span:
        return self._origins[start], self._origins[max(start, end - 1)] + 1

    def tokens(self, *kinds: str) -> Iterator[tuple[Token, Sentence]]:
        return (
            (token, sentence)
            for sentence in self.sentences
            for token in sentence.tokens
            if token.kind in kinds
        )

    def _sentences(self, sections: list[Section]) -> Iterator[Sentence]:
        written = self.text.written
        starts = [section.start for section in sections]
        edges = sorted({0, len(written), *(edge for section in sections for edge in section[:3])})
        for first, last in pairwise(edges):
            at = bisect_right(starts, first) - 1
            section = sections[at] if at >= 0 and first < sections[at].end else None
            if section and first < section.body:
                continue
            for start, end in self._whole_sentences(first, last):
                if bullet := BULLET.match(written, start, end):
                    start = bullet.end() if not bullet[0].strip()[:1].isalpha() else start
                is_terse = not _PROSE.search(self.text.lowered, start, end)
                yield Sentence(start, end, [], section.roles if section else frozenset(), is_terse)

    def _whole_sentences(self, first: int, last: int) -> list[Span]:
        """The full stop of a chart's abbreviation ends none."""
        spans: list[Span] = []
        for start, end in sentences_in(self.text.written, first, last):
            opening, stop = spans[-1] if spans else (0, 0)
            is_cut = self.text.written[stop:start] == ". " and self.text.written[start : start + 1].islower()
            if (
                spans
                and is_cut
                and end - opening < 400
                and _ABBREVIATED.search(self.text.lowered, max(opening, stop - 8), stop)
            ):
                spans[-1] = opening, end
            else:
                spans.append((start, end))
        return spans

    def _mentions(self) -> list[Mention]:
        """Outside any section, a terse sentence is read as typed, where case says nothing."""
        tagger, is_lower = tagger_of(self.vocabulary), self.text.written.islower()
        typed = [is_lower or (one.is_terse and not one.section) for one in self.sentences]
        found = tagger.find_each_way(self.text, set(typed))
        starts = {mode: [mention.start for mention in mentions] for mode, mentions in found.items()}
        return [
            mention
            for sentence, mode in zip(self.sentences, typed, strict=True)
            for mention in found[mode][
                bisect_left(starts[mode], sentence.start) : bisect_left(starts[mode], sentence.end)
            ]
            if not self._is_about_the_person(mention)
        ]

    def _without_the_person(self) -> str:
        characters = list(self.text.written)
        for start, end in self._person:
            characters[start:end] = " " * (end - start)
        return "".join(characters)

    def _is_about_the_person(self, mention: Mention) -> bool:
        return any(start <= mention.start and mention.end <= end for start, end in self._person)


def _apply_section(sentence: Sentence) -> None:
    """What the sentence says of a name outweighs its heading."""
    for heading in sentence.section & _SAID_BY_SECTIONS.keys():
        role, kinds = _SAID_BY_SECTIONS[heading]
        names_a_drug = any(token.kind in TREATMENTS for token in sentence.tokens)
        for token in sentence.tokens:
            is_signed = role in ("negation", "pending") and token.polarity != "positive"
            # A pathologist's comment may give the stage.
            is_staging = role == "advice" and "stage" in token.roles and not names_a_drug
            if token.kind in kinds and not (is_signed or is_staging):
                token.context.setdefault(role, sentence.tokens[-1])

"""Finds the sentence of a trial that a tag came from."""

import re
from functools import cached_property

from trialsift.expander.results.outline import line_at, parents_of
from trialsift.expander.results.reasons import Passage
from trialsift.model import tags
from trialsift.model.eligibility.requirements import Criterion, Eligibility, decode_eligibility
from trialsift.model.tags.checks import Check
from trialsift.model.tags.layout import SECTION_NAMES, Layout, pack_span, unpack_span
from trialsift.model.text.folding import lower
from trialsift.model.text.outline import BULLET, sentence_around
from trialsift.model.trial import TaggedTrial

# Characters kept on each side of a mention in a long sentence.
_MARGIN = 140


class Passages:
    def __init__(self, trial: TaggedTrial, cohort: str | None = None) -> None:
        """`cohort` is the one that is closest to the patient."""
        self._cohort = cohort
        self.spans = dict(zip(trial.tags.split(), trial.spans, strict=True))
        self.tags = frozenset(self.spans)
        self.layout = Layout(trial)
        self._stored, self._criteria = trial.eligibility, trial.criteria

    def section_at(self, position: int) -> str:
        section = self.layout.section_at(position)
        if section != tags.INCLUSION:
            return section
        line = self.eligibility.criteria[self._line_at(position)]
        return tags.EXCLUSION if line.side == "exclusion" else section

    def _line_at(self, position: int) -> int:
        return line_at(self.eligibility.criteria, position - self.layout.bounds(tags.INCLUSION)[0])

    def other_cohorts(self, span: int) -> list[str]:
        """Those that the words are for, if the patient's is not among them."""
        start = unpack_span(span)[0]
        if self._cohort is None or self.layout.section_at(start) != tags.INCLUSION:
            return []
        line = self.eligibility.criteria[self._line_at(start)]
        return [] if self._is_own(line) else list(line.cohorts)

    def _is_own(self, line: Criterion) -> bool:
        return not line.cohorts or self._cohort in line.cohorts

    def in_own_cohort(self, span: int) -> int:
        """A tag keeps one place. If that is another cohort's, the patient's may have the same words."""
        if not self.other_cohorts(span):
            return span
        words = re.compile(rf"(?<!\w){re.escape(self.words(span))}(?!\w)")
        offset, side = self.layout.bounds(tags.INCLUSION)[0], self.section_at(unpack_span(span)[0])
        for line in filter(self._is_own, self.eligibility.criteria):
            found = words.search(self.layout.text, offset + line.start, offset + line.end)
            if found and self.section_at(found.start()) == side:
                return pack_span(*found.span())
        return span

    @cached_property
    def eligibility(self) -> Eligibility:
        return decode_eligibility(self._stored)

    def spans_of(self, check: Check) -> list[int]:
        """Where the tags of a plain choice stand, in the order of the text."""
        return sorted({self.in_own_cohort(self.spans[tag]) for tag in self.tags & check.tags})

    def words(self, span: int) -> str:
        start, end = unpack_span(span)
        return self.layout.text[start:end]

    def passage(self, span: int, others: list[int]) -> Passage:
        """The sentence around `span`, with it and any of `others` marked."""
        text = self.layout.text
        mark_start, mark_end = unpack_span(span)
        start, end = sentence_around(text, mark_start)
        if (bullet := BULLET.match(text, start, mark_start)) is not None:
            start = bullet.end()
        end = max(end, mark_end)
        before = after = ""
        if mark_start - start > _MARGIN:
            start, before = text.find(" ", mark_start - _MARGIN, mark_start) + 1 or mark_start, "… "
        if end - mark_end > _MARGIN:
            end, after = max(text.rfind(" ", mark_end, mark_end + _MARGIN), mark_end), " …"
        shift = len(before) - start
        marks: list[tuple[int, int]] = []
        for first, last in map(unpack_span, sorted({span, *others})):
            if start <= first < last <= end and (not marks or first + shift >= marks[-1][1]):
                marks.append((first + shift, last + shift))
        found = Passage(SECTION_NAMES[self.section_at(mark_start)], before + text[start:end] + after, marks)
        if self.layout.section_at(mark_start) == tags.INCLUSION:
            found.parents = parents_of(self.eligibility.criteria, self._line_at(mark_start), self._criteria)
            found.other_cohorts = self.other_cohorts(span)
        return found

    def find(self, words: str) -> int:
        """Where lower-case `words` first start a word, or -1."""
        start = self.lowered.find(words)
        while start > 0 and self.lowered[start - 1].isalnum():
            start = self.lowered.find(words, start + 1)
        return start

    @cached_property
    def lowered(self) -> str:
        return lower(self.layout.text)

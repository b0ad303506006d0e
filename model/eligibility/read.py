"""Reads a trial's titles and criteria into an `Eligibility`, by rules. `trust.py` then weighs it."""

import logging
from typing import NamedTuple

from trialsift.model.concepts import Span
from trialsift.model.eligibility.cohorts import every_cohort
from trialsift.model.eligibility.diagnoses import CancerPools
from trialsift.model.eligibility.leads import Lead
from trialsift.model.eligibility.reconcile import reconcile
from trialsift.model.eligibility.requirements import UNREAD, Criterion, Eligibility
from trialsift.model.eligibility.statements import Statement, StatementReader
from trialsift.model.eligibility.tree import Tree
from trialsift.model.text.tokens import Tokenizer

log = logging.getLogger(__name__)


class Headline(NamedTuple):
    """Where a trial's titles and conditions stand in its text."""

    titles: list[Span]
    conditions: list[Span]


class Reading(NamedTuple):
    eligibility: Eligibility
    titles: list[Statement]
    # One for each line of the criteria.
    lines: list[Statement]
    # Folded.
    words: list[str]
    title_words: str
    condition_words: str


class _NoReader(StatementReader):
    def title(self, start: int, end: int) -> Statement:
        return Statement(Lead("want"))

    def line(self, start: int, end: int, above: Lead, has_cohort: bool, has_children: bool) -> Statement:
        return Statement(Lead(above.stance), [UNREAD])


def read_eligibility(
    tokenizer: Tokenizer, criteria: list[Criterion], offset: int, headline: Headline
) -> Reading:
    """`criteria` is the outline of the text that starts at `offset`; it gets its requirements."""
    try:
        return _read(StatementReader(tokenizer), criteria, offset, headline)
    except Exception:
        # One odd sentence must not stop the load of a whole registry.
        opening = tokenizer.text.written[:80]
        log.exception("A fault in trialsift left every criterion of %r unknown. Please report it.", opening)
        for line in criteria:
            line.requirement = None
        return _read(_NoReader(tokenizer), criteria, offset, headline)


def _read(reader: StatementReader, criteria: list[Criterion], offset: int, headline: Headline) -> Reading:
    tokenizer = reader.tokenizer
    titles = [reader.title(*span) for span in headline.titles]
    parents = {line.parent for line in criteria}
    lines: list[Statement] = []
    for at, line in enumerate(criteria):
        start, end = line.start + offset, line.end + offset
        own = Lead("want" if line.side == "inclusion" else "bar")
        above = own if line.parent is None else lines[line.parent].lead
        is_blank = line.is_heading
        lines.append(
            Statement(above)
            if is_blank
            else reader.line(start, end, above, bool(line.cohorts), at in parents)
        )

    pools = CancerPools(tokenizer, criteria, lines, titles, headline.conditions)
    words = [tokenizer.text.lowered[line.start + offset : line.end + offset] for line in criteria]
    Tree(criteria, lines, pools, words).require()
    eligibility = Eligibility(criteria, headline=pools.headline(titles))
    reconcile(eligibility, lines, pools.subjects, tokenizer.vocabulary)
    eligibility.cohorts = every_cohort(name for line in criteria if line.requirement for name in line.cohorts)
    folded = tokenizer.text.folded
    return Reading(
        eligibility,
        titles,
        lines,
        [folded[line.start + offset : line.end + offset] for line in criteria],
        *(" ".join(folded[start:end] for start, end in spans) for spans in headline),
    )

"""Reads a trial's titles and criteria into an `Eligibility`."""

import re
from collections import defaultdict
from typing import NamedTuple

from trialsift.model.concepts import Span
from trialsift.model.eligibility.atoms import exemption_of
from trialsift.model.eligibility.bars import exempted
from trialsift.model.eligibility.clauses import NAMES, Stance
from trialsift.model.eligibility.cohorts import every_cohort
from trialsift.model.eligibility.diagnoses import CancerPools
from trialsift.model.eligibility.reconcile import reconcile
from trialsift.model.eligibility.requirements import (
    UNREAD,
    Criterion,
    Eligibility,
    Exemption,
    Measured,
    Requirement,
    When,
    all_of,
    any_of,
    leaves,
)
from trialsift.model.eligibility.statements import Lead, Statement, StatementReader
from trialsift.model.text.tokens import Token, Tokenizer

_OR_AT_END = re.compile(r"(?:^|[\s,;])(?:and/)?or\W{0,3}$")
_OR_AT_START = re.compile(r"\W*or\b")
_ONLY_A_TOPIC = re.compile(r"(?:prior|previous)(?:\W+(?:and|or|concurrent))* (?:therapy|treatment)\W*(?<!\.)")
_GIVES_EXAMPLES = re.compile(r"includ|such as|e\.g")
_LONGEST_LABEL = 40


class Headline(NamedTuple):
    """Where a trial's titles and conditions stand in its text."""

    titles: list[Span]
    conditions: list[Span]


class Reading(NamedTuple):
    eligibility: Eligibility
    # Every name of the titles and criteria, with what its clause does to it.
    names: list[tuple[Token, Stance]]


def read_eligibility(
    tokenizer: Tokenizer, criteria: list[Criterion], offset: int, headline: Headline
) -> Reading:
    """`criteria` is the outline of the text that starts at `offset`; it gets its requirements."""
    reader = StatementReader(tokenizer, tokenizer.vocabulary)
    titles = [reader.read(*span, Lead("want"), is_title=True) for span in headline.titles]
    statements: list[Statement] = []
    children: dict[int | None, list[int]] = defaultdict(list)
    for at, line in enumerate(criteria):
        above = (
            Lead("want" if line.side == "inclusion" else "bar")
            if line.parent is None
            else statements[line.parent].lead
        )
        is_blank = line.is_heading
        statements.append(
            Statement(above)
            if is_blank
            else reader.read(line.start + offset, line.end + offset, above, has_cohort=bool(line.cohorts))
        )
        children[line.parent].append(at)

    pools = CancerPools(tokenizer, criteria, statements, titles, headline.conditions)
    tree = _Tree(criteria, statements, children, pools, tokenizer.text.lowered[offset:])
    tree.require(children[None], [])
    eligibility = Eligibility(criteria, headline=pools.headline(titles))
    reconcile(eligibility, statements + titles, pools, tokenizer.vocabulary)
    eligibility.cohorts = every_cohort(name for line in criteria if line.requirement for name in line.cohorts)
    return Reading(eligibility, [name for statement in titles + statements for name in statement.names])


class _Tree:
    """Gives each line its requirement, with its children where they are its choices or exceptions."""

    def __init__(
        self,
        criteria: list[Criterion],
        statements: list[Statement],
        children: dict[int | None, list[int]],
        pools: CancerPools,
        lowered: str,
    ) -> None:
        self.criteria, self.statements, self.children, self.pools, self.lowered = (
            criteria,
            statements,
            children,
            pools,
            lowered,
        )

    def require(self, siblings: list[int], cases: list[Requirement]) -> None:
        for group in self._joined_by_or(siblings):
            if len(group) > 1:
                self._set(group[0], self._choice(group), cases, group)
            else:
                self._require_line(group[0], cases)

    def _require_line(self, at: int, cases: list[Requirement]) -> None:
        statement, below = self.statements[at], self.children[at]
        parts = self._own_parts(at)
        if below and self._is_choice(at):
            self._set(
                at, all_of([*(one for one in parts if one != UNREAD), self._choice(below)]), cases, [at]
            )
            return
        if below and statement.lead.are_exceptions:
            parts = self._with_exceptions(parts, below)
        words = self._words(at)
        is_label = self._ends_with_colon(at) and (
            all(part == UNREAD for part in parts) or (len(words) < _LONGEST_LABEL and not statement.cancers)
        )
        is_label = is_label or (
            self.criteria[at].side == "inclusion" and bool(_ONLY_A_TOPIC.fullmatch(words))
        )
        if statement.lead.stance == "bar" and self._ends_with_colon(at) and not _GIVES_EXAMPLES.search(words):
            # The lines below say which of these are meant.
            parts = [any_of((part, UNREAD)) for part in parts]
        if statement.lead.case and below:
            parts, cases = [], [*cases, statement.lead.case]
        self._set(at, all_of(parts) if parts and not is_label else None, cases, [at])
        guard = self.pools.case_of(at)
        self.require(below, [*cases, guard] if guard else cases)

    def _own_parts(self, at: int) -> list[Requirement]:
        parts = self.statements[at].parts
        is_conjunction = (
            self.criteria[at].side == "inclusion" and self.children[at] and self._ends_with_colon(at)
        )
        return [part for part in parts if not (is_conjunction and part == UNREAD)] or parts

    def _set(
        self, at: int, requirement: Requirement | None, cases: list[Requirement], lines: list[int]
    ) -> None:
        guard = self.pools.case_of(at) if len(lines) == 1 else None
        if requirement and (cases or guard):
            requirement = When(all_of([*cases, guard] if guard else cases), requirement)
        parts = [one for one in (self.pools.asked_at(at), requirement) if one]
        self.criteria[at].requirement = all_of(parts) if parts else None

    def _choice(self, lines: list[int]) -> Requirement:
        options = [self._whole(at) for at in lines if not _OR_AT_END.fullmatch(self._words(at))]
        return any_of(one for one in options if one)

    def _whole(self, at: int) -> Requirement | None:
        """A line as one of several choices, with all that stands under it."""
        statement, below = self.statements[at], self.children[at]
        parts = [one for one in (self.pools.named_at(at), *statement.parts) if one]
        if below and statement.lead.stance != "permit":
            inner = (
                [self._choice(below)]
                if self._is_choice(at)
                else [one for child in below if (one := self._whole(child))]
            )
            parts = [part for part in parts if part != UNREAD] + inner
        return all_of(parts) if parts else UNREAD if statement.cancers or statement.permitted else None

    def _is_choice(self, at: int) -> bool:
        lead, below = self.statements[at].lead, self.children[at]
        if (
            lead.stance != "want"
            or len(below) < 2
            or any(self.criteria[one].cohorts != self.criteria[at].cohorts for one in below)
        ):
            return False
        if lead.is_choice is not None:
            return lead.is_choice
        if any(self._has_or(one) for one in below):
            return False
        # Unless the line says otherwise, alike things under it are a choice, and limits are each required.
        sorts = [
            {
                type(atom)
                for part in self.statements[one].parts
                for atom, is_wanted in leaves(part)
                if is_wanted
            }
            for one in below
        ]
        wanting = [sort for sort in sorts if sort]
        is_label = len(self._words(at)) < _LONGEST_LABEL and not self.statements[at].names
        return (
            bool(wanting)
            and not is_label
            and not any(Measured in sort for sort in wanting)
            and self._ends_with_colon(at)
            and not lead.case
        )

    def _with_exceptions(self, parts: list[Requirement], below: list[int]) -> list[Requirement]:
        """Those that are named reach every bar of the trial; here the others leave this one in doubt."""
        names = [token for at in below for token, _ in self.statements[at].names if token.kind in NAMES]
        vague = (
            [Exemption()]
            if not any(token.kind == "disease" or "cancer drug" in token.roles for token in names)
            else []
        )
        own = [exemption_of(token, False) for token in names]
        return [
            exempted(part, lambda atom: vague or [one for one in own if one.states or one.setting])
            for part in parts
        ]

    def _joined_by_or(self, siblings: list[int]) -> list[list[int]]:
        groups: list[list[int]] = []
        for at in siblings:
            last = groups[-1][-1] if groups else None
            is_wanted = last is not None and all(
                self.statements[one].lead.stance == "want" and self.criteria[one].side == "inclusion"
                for one in (last, at)
            )
            if (
                last is not None
                and is_wanted
                and self.criteria[last].cohorts == self.criteria[at].cohorts
                and (
                    _OR_AT_END.search(self._words(self._last_under(last)))
                    or _OR_AT_START.match(self._words(at))
                )
            ):
                groups[-1].append(at)
            else:
                groups.append([at])
        # "A, B, or C" has its "or" only before the last.
        if len(groups) > 1 and len(groups[-1]) > 1 and self.criteria[siblings[0]].parent is not None:
            return [siblings]
        return groups

    def _last_under(self, at: int) -> int:
        return self._last_under(self.children[at][-1]) if self.children[at] else at

    def _has_or(self, at: int) -> bool:
        return bool(_OR_AT_END.search(self._words(at)) or _OR_AT_START.match(self._words(at)))

    def _ends_with_colon(self, at: int) -> bool:
        return self._words(at).endswith(":")

    def _words(self, at: int) -> str:
        return self.lowered[self.criteria[at].start : self.criteria[at].end]

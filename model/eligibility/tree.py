"""Gives each line its requirement, with the lines under it where they are its choices or exceptions."""

import re
from collections import defaultdict

from trialsift.model.eligibility.atoms import exemption_of
from trialsift.model.eligibility.clauses import NAMES
from trialsift.model.eligibility.diagnoses import CancerPools
from trialsift.model.eligibility.exemptions import exempted
from trialsift.model.eligibility.requirements import (
    UNREAD,
    Criterion,
    Exemption,
    Measured,
    Requirement,
    When,
    all_of,
    any_of,
    in_doubt,
    leaves,
)
from trialsift.model.eligibility.statements import Statement
from trialsift.model.text.tokens import TREATMENTS

_OR_AT_END = re.compile(r"(?:^|[\s,;])(?:and/)?or\W{0,3}$")
_OR_AT_START = re.compile(r"\W*or\b")
_ONLY_A_TOPIC = re.compile(
    r"(?:prior|previous)(?:\W+(?:and|or|concurrent|concomitant))* (?:therapy|therapies|treatments?)\W*(?<!\.)"
)
_GIVES_EXAMPLES = re.compile(r"includ|such as|e\.g")
_LONGEST_LABEL = 40


class Tree:
    def __init__(
        self, criteria: list[Criterion], statements: list[Statement], pools: CancerPools, words: list[str]
    ) -> None:
        """`words` has each line in lower case."""
        self.criteria, self.statements, self.pools, self.words = criteria, statements, pools, words
        self.children: dict[int | None, list[int]] = defaultdict(list)
        for at, line in enumerate(criteria):
            self.children[line.parent].append(at)

    def require(self, parent: int | None = None, cases: tuple[Requirement, ...] = ()) -> None:
        """`cases` describe the patients of whom the lines under `parent` speak."""
        for first, *others in self._joined_by_or(self.children[parent]):
            if others:
                self._set(first, self._choice([first, *others]), cases)
            else:
                self._require_line(first, cases)

    def _require_line(self, at: int, cases: tuple[Requirement, ...]) -> None:
        lead, below, parts = self.statements[at].lead, self.children[at], self.statements[at].parts
        guard = (own,) if (own := self.pools.case_of(at)) else ()
        understood, leads_in = [part for part in parts if part != UNREAD], self.words[at].endswith(":")
        if below and self._is_choice(at):
            self._set(at, all_of([*understood, self._choice(below)]), cases + guard)
            return
        if below and leads_in and self.criteria[at].side == "inclusion":
            parts = understood or parts
        if below and lead.are_exceptions:
            parts = self._with_exceptions(parts, below)
        if self.criteria[at].side == "exclusion" and leads_in and not _GIVES_EXAMPLES.search(self.words[at]):
            # The lines below say which of these are meant.
            parts = parts if lead.are_exceptions else list(map(in_doubt, parts))
        if below and lead.case:
            parts, cases = [], (*cases, lead.case)
        is_label = self._is_topic(at) or (leads_in and not understood)
        self._set(at, all_of(parts) if parts and not is_label else None, cases + guard)
        if below:
            self.require(at, cases + guard)

    def _set(self, at: int, requirement: Requirement | None, cases: tuple[Requirement, ...]) -> None:
        if requirement and cases:
            requirement = When(all_of(cases), requirement)
        asked = self.pools.asked_at(at)
        self.criteria[at].requirement = (
            all_of((asked, requirement)) if asked and requirement else asked or requirement
        )

    def _is_topic(self, at: int) -> bool:
        """A label such as "Prior chemotherapy:", which asks for nothing."""
        words = self.words[at]
        if words.endswith(":") and len(words) < _LONGEST_LABEL:
            return not self.statements[at].cancers
        may_be_a_bar = self.criteria[at].side == "exclusion" and not self.children[at] and "/" not in words
        return not may_be_a_bar and bool(_ONLY_A_TOPIC.fullmatch(words))

    def _choice(self, lines: list[int]) -> Requirement:
        options = [self._whole(at) for at in lines if not _OR_AT_END.fullmatch(self.words[at])]
        return any_of(filter(None, options))

    def _whole(self, at: int) -> Requirement | None:
        """A line as one of several choices, with all that stands under it."""
        statement, below = self.statements[at], self.children[at]
        parts = list(filter(None, (self.pools.named_at(at), *statement.parts)))
        if below and statement.lead.stance != "permit":
            inner = [self._choice(below)] if self._is_choice(at) else filter(None, map(self._whole, below))
            parts = [*(part for part in parts if part != UNREAD), *inner]
        return all_of(parts) if parts else UNREAD if statement.cancers or statement.permitted else None

    def _is_choice(self, at: int) -> bool:
        statement, below = self.statements[at], self.children[at]
        are_of_one_cohort = all(self.criteria[one].cohorts == self.criteria[at].cohorts for one in below)
        if statement.lead.stance != "want" or len(below) < 2 or not are_of_one_cohort:
            return False
        if statement.lead.is_choice is not None:
            return statement.lead.is_choice
        if statement.lead.case or not self.words[at].endswith(":") or any(map(self._has_or, below)):
            return False
        if self._is_topic(at) and all(token.kind in TREATMENTS for token, _ in statement.names):
            return False
        # Unless the line says otherwise, alike things under it are a choice, and limits are each required.
        asked = [leaf for one in below for part in self.statements[one].parts for leaf in leaves(part)]
        wanted = [atom for atom, is_wanted in asked if is_wanted]
        return len(wanted) * 2 > len(asked) and not any(isinstance(atom, Measured) for atom in wanted)

    def _with_exceptions(self, parts: list[Requirement], below: list[int]) -> list[Requirement]:
        """Those that are named reach every bar of the trial; here the others leave this one in doubt."""
        names = [token for at in below for token, _ in self.statements[at].names if token.kind in NAMES]
        if any(token.kind == "disease" or "cancer drug" in token.roles for token in names):
            own = (exemption_of(token, False) for token in names)
            exemptions = [one for one in own if one.states or one.setting]
        else:
            exemptions = [Exemption()]
        return [exempted(part, lambda _: exemptions) for part in parts]

    def _joined_by_or(self, siblings: list[int]) -> list[list[int]]:
        groups: list[list[int]] = []
        for at in siblings:
            if groups and self._is_alternative(groups[-1][-1], at):
                groups[-1].append(at)
            else:
                groups.append([at])
        # "A, B, or C" has its "or" only before the last.
        if len(groups) > 1 and len(groups[-1]) > 1 and self.criteria[siblings[0]].parent is not None:
            return [siblings]
        return groups

    def _is_alternative(self, last: int, at: int) -> bool:
        if self.criteria[at].side != "inclusion" or self.criteria[last].side != "inclusion":
            return False
        ending = self.words[self._last_under(last)][-12:]
        return (
            bool(_OR_AT_END.search(ending) or _OR_AT_START.match(self.words[at]))
            and self.criteria[last].cohorts == self.criteria[at].cohorts
            and self.statements[last].lead.stance == self.statements[at].lead.stance == "want"
        )

    def _last_under(self, at: int) -> int:
        return self._last_under(self.children[at][-1]) if self.children[at] else at

    def _has_or(self, at: int) -> bool:
        return bool(_OR_AT_END.search(self.words[at]) or _OR_AT_START.match(self.words[at]))

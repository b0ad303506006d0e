"""The cancers that a trial is for. It may list them on many lines, and a patient needs only one."""

from collections import defaultdict
from itertools import pairwise

from trialsift.model.concepts import NEOPLASMS, Span
from trialsift.model.eligibility.requirements import UNREAD, Criterion, Diagnosed, Requirement, all_of, any_of
from trialsift.model.eligibility.statements import Statement
from trialsift.model.text.tokens import Token, Tokenizer
from trialsift.model.vocabulary.cancers import are_apart, is_a_histology


class CancerPools:
    def __init__(
        self,
        tokenizer: Tokenizer,
        criteria: list[Criterion],
        statements: list[Statement],
        titles: list[Statement],
        conditions: list[Span],
    ) -> None:
        self.vocabulary, self.criteria, self.statements = tokenizer.vocabulary, criteria, statements
        listed = [
            [token for token in tokenizer.tokens(*span) if token.kind == "disease"] for span in conditions
        ]
        headline = [token for title in titles for token in title.cancers]
        headline += (token for tokens in listed for token in tokens if "cancer" in token.roles)
        self._headline = self._sited(headline)
        self._is_headline_whole = all(listed) and not any(title.has_unread_cancer for title in titles)
        self._named = [self._sited(statement.cancers) for statement in statements]
        self._by_cohorts: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for at, line in enumerate(criteria):
            if self._named[at]:
                self._by_cohorts[line.cohorts].append(at)
        self.every = list(dict.fromkeys([*(one for named in self._named for one in named), *self._headline]))
        # With those that are no cancers.
        self.subjects = [*self.every, *(token.id for tokens in listed for token in tokens)]
        self.subjects += (
            token.id
            for title in titles
            for token, stance in title.names
            if token.kind == "disease" and stance == "want" and token.polarity == "positive"
        )
        if headline or not self.subjects or any(statement.cancers for statement in statements):
            self.subjects.append(NEOPLASMS)
        self._is_one_cancer = bool(self._headline) and self._is_headline_whole
        self._is_for_any = not self._headline and any(token.id == NEOPLASMS for token in headline)
        self._asked: dict[int, Requirement] = {}
        for cohorts, lines in self._by_cohorts.items():
            if first := next((at + 1 for at in lines if not statements[at].is_case), 0):
                self._asked[self._top(first - 1)] = self._pool(cohorts, first - 1)

    def asked_at(self, at: int) -> Requirement | None:
        """The first line that names a cancer asks for any of its cohort's."""
        return self._asked.get(at)

    def named_at(self, at: int) -> Requirement | None:
        return (
            self._diagnosed(self._named[at], self.statements[at].has_unread_cancer)
            if self._named[at]
            else None
        )

    def case_of(self, at: int) -> Requirement | None:
        """Where a trial has several cancers, a line that names some speaks of those alone."""
        named = self._named[at]
        if not named:
            return None
        cohorts = self.criteria[at].cohorts
        rivals = (
            [one for line in self._by_cohorts[cohorts] for one in self._named[line]]
            if cohorts
            else self.every
        )
        if self.statements[at].is_case:
            covers_all = all(any(self.vocabulary.is_a(one, own) for own in named) for one in rivals)
        else:
            covers_all = all(any(not are_apart(one, own, self.vocabulary) for own in named) for one in rivals)
            covers_all &= (
                self._top(at) in self._asked
                or all(
                    self.vocabulary.is_a(one, own)
                    or (self.vocabulary.is_a(own, one) and one not in self._headline)
                    for one in rivals
                    for own in named[:1]
                )
                or len(self._by_cohorts[cohorts]) == 1
            )
        return None if covers_all else Diagnosed(tuple(named))

    def headline(self, titles: list[Statement]) -> Requirement | None:
        parts = [part for title in titles for part in title.parts if part != UNREAD]
        if self._headline and not self._asked:
            is_basket = not self._is_headline_whole or any(one.has_unread_cancer for one in self.statements)
            parts.append(
                self._diagnosed(
                    self._narrowest(
                        self.every, [one for title in titles for one in self._sited(title.cancers)]
                    ),
                    is_basket,
                )
            )
        return all_of(parts) if parts else None

    def _pool(self, cohorts: tuple[str, ...], first: int) -> Requirement:
        lines = [
            at
            for own, ats in self._by_cohorts.items()
            if not cohorts or set(own) & set(cohorts)
            for at in ats
        ]
        pool = [one for at in lines for one in self._named[at]] + ([] if cohorts else self._headline)
        leading = [one for at in lines if self._top(at) == self._top(first) for one in self._named[at]]
        has_unread = any(self.statements[at].has_unread_cancer for at in lines)
        if has_unread and self._is_one_cancer:
            # Whatever was not understood lies within what the headline names.
            return Diagnosed(tuple(dict.fromkeys(pool + self._headline)))
        is_open = has_unread or (self._is_for_any and len(leading) > 2)
        return self._diagnosed(self._narrowest(pool, leading), is_open)

    def _narrowest(self, pool: list[str], leading: list[str]) -> list[str]:
        """A trial of "lung cancer" whose criterion says NSCLC is not one for every lung cancer."""
        broader = {one for own in leading for one in self.vocabulary.ancestors(own)} - set(leading)
        return [one for one in dict.fromkeys(pool) if one not in broader]

    def _top(self, at: int) -> int:
        """The line that heads a list of cancers asks for them."""
        parent = self.criteria[at].parent
        return (
            parent
            if parent is not None
            and self.criteria[parent].cohorts == self.criteria[at].cohorts
            and self.statements[parent].lead.is_choice is not False
            else at
        )

    @staticmethod
    def _diagnosed(ids: list[str], is_open: bool) -> Requirement:
        return any_of((Diagnosed(tuple(ids)), UNREAD)) if is_open else Diagnosed(tuple(ids))

    def _sited(self, cancers: list[Token]) -> list[str]:
        """A histology such as "mucinous adenocarcinoma" only describes the cancers named beside it."""
        # "Non-clear cell renal cell carcinoma (RCC)" restates only the end of its name.
        restated = [
            b
            for a, b in pairwise(cancers)
            if 0 < b.start - a.end <= len(" (") and self.vocabulary.is_a(a.id, b.id)
        ]
        named = dict.fromkeys(
            one.id for one in cancers if "siteless" not in one.roles and one not in restated
        )
        return [one for one in named if not is_a_histology(one, self.vocabulary)] or list(named)

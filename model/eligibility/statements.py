"""Reads a title, or one line of the criteria: what it requires, permits and names."""

from operator import attrgetter

from msgspec import Struct

from trialsift.model.eligibility.atoms import exemption_of, has_unread_gap, limits_in, most_lines
from trialsift.model.eligibility.bars import any_present
from trialsift.model.eligibility.binding import bind_clause, bind_sentence, mark_unread_denials
from trialsift.model.eligibility.clauses import NAMES, TARGETS, Clause, Stance, clauses_of
from trialsift.model.eligibility.cohorts import cohort_mentions
from trialsift.model.eligibility.exemptions import excepting, exemptions_in, permitting
from trialsift.model.eligibility.leads import Lead, inherit, lead_of
from trialsift.model.eligibility.requirements import (
    UNREAD,
    Carries,
    Diagnosed,
    Exemption,
    Has,
    Measured,
    Requirement,
    When,
    all_of,
    any_of,
    in_doubt,
    leaves,
    negated,
)
from trialsift.model.eligibility.wants import wants_in
from trialsift.model.text.context import read_context
from trialsift.model.text.outline import sentences_in
from trialsift.model.text.tokens import TREATMENTS, Token, Tokenizer

_WEIGHTY = TARGETS | {"number"}
_KIND = attrgetter("kind")
_DEMANDS = frozenset({"must", "negation", "barring"})


class Statement(Struct, gc=False):
    lead: Lead
    parts: list[Requirement] = []
    cancers: list[Token] = []
    has_unread_cancer: bool = False
    # The cancers only say whom the line is about.
    is_case: bool = False
    permitted: list[Exemption] = []
    # Looser limits for some patients, as "5 x ULN with liver metastases", each with those patients.
    leeway: list[tuple[Measured, Requirement]] = []
    # Every name, with what the line does to it.
    names: list[tuple[Token, Stance]] = []
    sentences: list[list[Token]] = []


class StatementReader:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer, self.vocabulary, self.text = tokenizer, tokenizer.vocabulary, tokenizer.text

    def title(self, start: int, end: int) -> Statement:
        """A title is one phrase, in which "for patients with" sets no case apart."""
        statement = Statement(Lead("want"))
        for first, last in sentences_in(self.text.written, start, end):
            tokens, _ = self._tokens(first, last, statement.lead, is_title=True)
            statement.sentences.append(tokens)
            for clause in clauses_of(tokens, "want", is_title=True):
                self._read_clause(clause, statement, is_title=True)
        statement.permitted = []
        return statement

    def line(self, start: int, end: int, above: Lead, has_cohort: bool, has_children: bool) -> Statement:
        statement = Statement(Lead(above.stance, above.context))
        for first, last in sentences_in(self.text.written, start, end):
            tokens, cohorts = self._tokens(first, last, above)
            statement.sentences.append(tokens)
            is_weighty, before = _is_weighty(tokens), len(statement.parts)
            for clause in clauses_of(tokens, above.stance):
                if is_weighty:
                    self._read_clause(clause, statement)
                elif clause.stance != "permit" and not clause.is_remark:
                    statement.parts.append(UNREAD)
                elif first > start and not clause.is_remark:
                    statement.parts = permitting(statement.parts, clause.body, self.vocabulary)
                if has_children and not clause.is_remark:
                    statement.lead = lead_of(clause, above, self.vocabulary)
            # It holds for some cohorts only, which are not the whole line's.
            is_for_some = bool(cohorts) and not (has_cohort and first == start and cohorts < 3)
            if is_for_some or (first > start and above.stance == "want" and _only_explains(tokens)):
                statement.parts[before:] = map(in_doubt, statement.parts[before:])
            statement.is_case |= is_for_some
        if above.is_partial:
            statement.parts = list(map(in_doubt, statement.parts))
        return statement

    def _tokens(self, start: int, end: int, above: Lead, is_title: bool = False) -> tuple[list[Token], int]:
        """With the number of different cohorts that the sentence names; all go through each step."""
        cohorts = cohort_mentions(self.text.written[start:end])
        tokens = self.tokenizer.tokens(start, end, [(start + a, start + b) for a, b, _ in cohorts])
        if _is_weighty(tokens):
            mark_unread_denials(tokens)
            read_context(tokens)
            inherit(tokens, above)
            bind_sentence(tokens, self.text, is_title)
        return tokens, len({names for *_, names in cohorts if not names[0].startswith("Step")})

    def _read_clause(self, clause: Clause, statement: Statement, is_title: bool = False) -> None:
        for tokens in (clause.body, clause.case, clause.exception):
            if tokens:
                bind_clause(tokens, self.vocabulary, is_title)
        statement.names += [(token, clause.stance) for token in clause.body if token.kind in TARGETS]
        if clause.case:
            statement.names += ((token, "permit") for token in clause.case if token.kind in TARGETS)
        if optional := [token for token in clause.body if "optional" in token.context]:
            statement.permitted += _let_in(optional)
        if clause.stance == "permit":
            self._permit(clause, statement)
            return
        if clause.stance == "bar":
            requirement: Requirement | None = negated(any_present(clause.body))
        else:
            wants = wants_in(clause.body, self.vocabulary, is_title)
            requirement = wants.requirement
            statement.cancers += wants.cancers
            statement.has_unread_cancer |= wants.has_unread_cancer
        if requirement and clause.case is not None:
            requirement = self._in_case(clause, requirement, statement)
        if clause.exception is not None:
            requirement = self._with_exception(clause, clause.exception, requirement, statement)
        if requirement:
            statement.parts.append(requirement)

    def _permit(self, clause: Clause, statement: Statement) -> None:
        statement.permitted += (exemption for exemption in exemptions_in(clause.body, True) if exemption.id)
        statement.leeway += _leeway(clause.body)
        if statement.lead.stance == "want" and (statement.cancers or not statement.parts):
            statement.cancers += (
                one for one in clause.body if "cancer" in one.roles and "other" not in one.context
            )
        statement.is_case |= not statement.parts
        statement.parts = permitting(statement.parts, clause.body, self.vocabulary)
        # To allow two lines is to bar a third.
        statement.parts += filter(None, map(most_lines, clause.body))
        if clause.exception:
            statement.parts.append(in_doubt(negated(any_present(clause.exception))))

    def _in_case(self, clause: Clause, requirement: Requirement, statement: Statement) -> Requirement:
        tokens = clause.case or []
        wants = wants_in(tokens, self.vocabulary)
        sited = tuple(token.id for token in wants.cancers if "siteless" not in token.roles)
        cases = [one for one in (wants.requirement, Diagnosed(sited) if sited else None) if one]
        if statement.lead.stance == "want":
            statement.is_case |= not statement.cancers
            statement.cancers += wants.cancers
        statement.leeway += _leeway([*tokens, *clause.body])
        if clause.stance == "want":
            # Whoever must meet a condition may enter.
            statement.permitted += _let_in(tokens)
        is_anyone = not cases and not any(token.kind in TARGETS or has_unread_gap(token) for token in tokens)
        return requirement if is_anyone else When(all_of(cases), requirement)

    def _with_exception(
        self, clause: Clause, tokens: list[Token], requirement: Requirement | None, statement: Statement
    ) -> Requirement | None:
        names = [token for token in tokens if token.kind in TARGETS]
        if not names and any(":" in token.roles for token in tokens) and not tokens[-1].gap:
            # The lines below give the exceptions.
            return requirement
        asked = list(leaves(requirement or UNREAD))
        if clause.stance == "want" and all(is_wanted for _, is_wanted in asked):
            markers = [atom.id for atom, _ in asked if isinstance(atom, Carries)]
            is_narrower = any(
                self.vocabulary.is_a(one.id, own) for one in names if one.kind == "marker" for own in markers
            )
            if is_narrower or (statement.cancers and any(one.kind in ("disease", "marker") for one in names)):
                # The exception to "any solid tumor" or "a KRAS mutation" is a bar.
                statement.names += ((token, "bar") for token in names)
                kept = [token for token in tokens if token.kind != "marker" or names[0].kind == "marker"]
                return all_of(filter(None, (requirement, negated(any_present(_opening_names(kept))))))
            if markers and requirement:
                requirement = all_of((requirement, UNREAD))
        statement.names += ((token, "permit") for token in names)
        statement.leeway += _leeway(tokens)
        return requirement and excepting(requirement, tokens, clause.excepted, self.vocabulary)


def _is_weighty(tokens: list[Token]) -> bool:
    return not _WEIGHTY.isdisjoint(map(_KIND, tokens))


def _let_in(tokens: list[Token]) -> list[Exemption]:
    """A treatment counts only as one that was had, and not as what the trial gives."""
    return [
        exemption_of(token, False)
        for token in tokens
        if token.kind in NAMES
        and (token.kind not in TREATMENTS or token.context.keys() & {"prior", "ongoing"})
    ]


def _leeway(tokens: list[Token]) -> list[tuple[Measured, Requirement]]:
    limits = [one for one in limits_in(tokens) if isinstance(one, Measured)]
    illnesses = [one for one in tokens if limits and one.kind == "disease"]
    is_clear = illnesses and all(
        one.polarity == "positive" and "cancer" not in one.roles for one in illnesses
    )
    has_rival = any("or" in one.roles for one in tokens)
    case = any_of(Has(one.id) for one in illnesses) if is_clear else UNREAD
    return [(limit, in_doubt(case) if has_rival else case) for limit in limits]


def _only_explains(tokens: list[Token]) -> bool:
    """A later sentence that demands nothing mostly explains the first."""
    return not any(token.roles & _DEMANDS or token.kind == "measure" for token in tokens)


def _opening_names(tokens: list[Token]) -> list[Token]:
    """In "other than NSCLC that has progressed", the last words are about the other tumors."""
    seen = False
    for at, token in enumerate(tokens):
        is_new_phrase = "relative" in token.roles or "with" in token.gap
        if seen and (is_new_phrase or token.kind in TREATMENTS or token.kind == "extent"):
            return tokens[:at]
        seen = seen or token.kind in TARGETS
    return tokens

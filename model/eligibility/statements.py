"""Reads a title, or one line of the criteria: what it requires, permits and names."""

from msgspec import Struct

from trialsift.model.eligibility.atoms import STATES, exemption_of, measured
from trialsift.model.eligibility.bars import any_present, exempted, exemptions_in
from trialsift.model.eligibility.binding import bind_clause, bind_sentence
from trialsift.model.eligibility.clauses import NAMES, TARGETS, Clause, Stance, clauses_of
from trialsift.model.eligibility.cohorts import cohort_mentions
from trialsift.model.eligibility.requirements import (
    UNREAD,
    Atom,
    Carries,
    Diagnosed,
    Exemption,
    Has,
    Measured,
    Received,
    Requirement,
    When,
    all_of,
    any_of,
    leaves,
    negated,
    rewritten,
)
from trialsift.model.eligibility.wants import wants_in
from trialsift.model.text.context import read_context
from trialsift.model.text.outline import sentences_in
from trialsift.model.text.tokens import TREATMENTS, Token, Tokenizer
from trialsift.model.vocabulary.table import Vocabulary

_PASSED_ON = frozenset({"prior", "had", "failure", "ongoing", "other", "aside", "allergy", "plan", *STATES})
_TENSES = ("prior", "ongoing")
_WEIGHTY = TARGETS | {"number"}


class Lead(Struct, gc=False):
    """What a line says of the lines under it."""

    stance: Stance
    # Roles that their names take on, such as `prior`, each with the cue that gave it.
    context: dict[str, Token] = {}
    # They are a choice; they are each required; or the line does not say.
    is_choice: bool | None = None
    # They are the exceptions to its bar.
    are_exceptions: bool = False
    case: Requirement | None = None
    # They only go on with it, and are no criteria by themselves.
    is_partial: bool = False


class Statement(Struct, gc=False):
    lead: Lead
    parts: list[Requirement] = []
    cancers: list[Token] = []
    has_unread_cancer: bool = False
    # The cancers only say whom the line is about.
    is_case: bool = False
    permitted: list[Exemption] = []
    # Looser limits for some patients, as "5 x ULN with liver metastases".
    leeway: list[Requirement] = []
    # Every name, with what the line does to it.
    names: list[tuple[Token, Stance]] = []


class StatementReader:
    def __init__(self, tokenizer: Tokenizer, vocabulary: Vocabulary) -> None:
        self.tokenizer, self.vocabulary, self.text = tokenizer, vocabulary, tokenizer.text

    def read(
        self, start: int, end: int, above: Lead, is_title: bool = False, has_cohort: bool = False
    ) -> Statement:
        statement = Statement(Lead(above.stance, above.context, are_exceptions=False))
        for first, last in sentences_in(self.text.written, start, end):
            cohorts = cohort_mentions(self.text.written[first:last])
            tokens = self.tokenizer.tokens(first, last, [(first + a, first + b) for a, b, _ in cohorts])
            is_weighty = any(token.kind in _WEIGHTY for token in tokens)
            if is_weighty:
                read_context(tokens)
                _inherit(tokens, above)
                bind_sentence(tokens, self.text)
            before = len(statement.parts)
            for clause in clauses_of(tokens, above.stance):
                if is_weighty:
                    self._read_clause(clause, statement, is_title)
                elif clause.stance != "permit" and not clause.is_remark:
                    statement.parts.append(UNREAD)
                elif first > start and not clause.is_remark:
                    self._except(statement, clause.body, 0)
                if not clause.is_remark:
                    statement.lead = self._lead(clause, above, statement)
            if (
                first > start
                and above.stance == "want"
                and not any(
                    token.roles & {"must", "negation", "barring"} or token.kind == "measure"
                    for token in tokens
                )
            ):
                # A later sentence that demands nothing mostly explains the first.
                statement.parts[before:] = [any_of((part, UNREAD)) for part in statement.parts[before:]]
            if (
                cohorts
                and not is_title
                and not (has_cohort and first == start and len({names for *_, names in cohorts}) < 3)
            ):
                # It holds for some cohorts only, which are not the whole line's.
                statement.parts[before:] = [any_of((part, UNREAD)) for part in statement.parts[before:]]
                statement.is_case = True
        if above.is_partial:
            statement.parts = [any_of((part, UNREAD)) for part in statement.parts]
        return statement

    def _read_clause(self, clause: Clause, statement: Statement, is_title: bool) -> None:
        for tokens in (clause.body, clause.case, clause.exception):
            bind_clause(tokens or [], self.vocabulary, is_title)
        statement.names += ((token, clause.stance) for token in clause.body if token.kind in TARGETS)
        statement.names += ((token, "permit") for token in clause.case or () if token.kind in TARGETS)
        statement.permitted += (
            exemption_of(token, False)
            for token in clause.body
            if "optional" in token.context and token.kind in NAMES
        )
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
        if requirement:
            statement.parts.append(requirement)
        if clause.exception is not None:
            self._except(statement, clause.exception, len(statement.parts) - bool(requirement), clause)

    def _permit(self, clause: Clause, statement: Statement) -> None:
        named = [exemption for exemption in exemptions_in(clause.body) if exemption.id]
        statement.permitted += named
        statement.leeway += _limits(clause.body)
        statement.cancers += (
            (
                token
                for token in clause.body
                if "cancer" in token.roles
                and statement.lead.stance == "want"
                and "other" not in token.context
            )
            if statement.cancers or not statement.parts
            else ()
        )
        statement.is_case |= not statement.parts
        if statement.parts:
            self._except(statement, clause.body, 0)
        if clause.exception:
            statement.parts.append(any_of((negated(any_present(clause.exception)), UNREAD)))

    def _in_case(self, clause: Clause, requirement: Requirement, statement: Statement) -> Requirement:
        wants = wants_in(clause.case or [], self.vocabulary)
        sited = tuple(token.id for token in wants.cancers if "siteless" not in token.roles)
        cases = [one for one in (wants.requirement, Diagnosed(sited) if sited else None) if one]
        if statement.lead.stance == "want":
            statement.is_case |= not statement.cancers
            statement.cancers += wants.cancers
        statement.leeway += _limits(clause.body)
        if clause.stance == "want":
            # Whoever must meet a condition may enter.
            statement.permitted += (
                exemption_of(one, False) for one in clause.case or () if one.kind in NAMES
            )
        if not cases and not any(token.kind in TARGETS or token.gap for token in clause.case or ()):
            return requirement
        return When(all_of(cases), requirement)

    def _except(
        self, statement: Statement, tokens: list[Token], first: int, clause: Clause | None = None
    ) -> None:
        """Applies an exception to the parts from `first` on. `clause` is its own, unless it stands apart."""
        names = [token for token in tokens if token.kind in TARGETS]
        barred = [
            atom for part in statement.parts[first:] for atom, is_wanted in leaves(part) if not is_wanted
        ]
        if (
            clause
            and clause.stance == "want"
            and not barred
            and any(one.kind in ("disease", "marker") for one in names)
            and statement.cancers
        ):
            # The exception to "any solid tumor" is a bar.
            only_names = [token for token in tokens if token.kind != "marker" or names[0].kind == "marker"]
            statement.parts.append(negated(any_present(only_names[: _end_of_names(only_names)])))
            statement.names += ((token, "bar") for token in names)
            return
        if clause:
            statement.names += ((token, "permit") for token in names)
            statement.leeway += _limits(tokens)
        exemptions = list(exemptions_in(tokens))
        is_limited = bool(_limits(tokens))
        has_bar_names = any(token.kind != "extent" and token.kind != "measure" for token in names)

        def fitting(atom: Has | Carries | Received) -> list[Exemption]:
            kin = [one for one in exemptions if not one.id or self._are_kin(one, atom)]
            is_alike = any(_kind_of(token) is type(atom) for token in names)
            return kin or ([Exemption()] if clause and has_bar_names and not is_alike else [])

        def loosened(atom: Atom, is_wanted: bool) -> Requirement | None:
            is_exempted = isinstance(atom, Has | Carries | Received) and not is_wanted
            is_waived = any(not one.roles.isdisjoint(("waiver", "unfit")) for one in tokens)
            if (
                is_exempted
                or not clause
                or is_waived
                or (isinstance(atom, Measured) and (is_limited or names))
            ):
                return None
            return any_of((atom if is_wanted else negated(atom), UNREAD))

        statement.parts[first:] = [
            rewritten(exempted(part, fitting), loosened) for part in statement.parts[first:]
        ]

    def _are_kin(self, exemption: Exemption, atom: Has | Carries | Received) -> bool:
        if not self.vocabulary.get(atom.id):
            return isinstance(atom, Received) and self.vocabulary[exemption.id].kind != "disease"
        is_qualified = bool(exemption.states or exemption.setting)
        return self.vocabulary.is_a(exemption.id, atom.id) or (
            is_qualified and self.vocabulary.is_a(atom.id, exemption.id)
        )

    def _lead(self, clause: Clause, above: Lead, statement: Statement) -> Lead:
        tokens = clause.body
        roles = frozenset().union(*(token.roles for token in tokens))
        lead = Lead(clause.stance, dict(above.context))
        if clause.exception is not None and not any(one.kind in TARGETS for one in clause.exception):
            is_bar = clause.stance == "bar" or "negation" in roles
            if clause.exception[-1].end >= tokens[-1].end:
                return Lead("permit" if is_bar else "bar", are_exceptions=is_bar)
        named = [token for token in tokens if token.kind in TARGETS and token.kind != "therapy"]
        denial = next((at for at, token in enumerate(tokens) if "negation" in token.roles), None)
        if (
            clause.stance == "want"
            and denial is not None
            and "adequate" not in roles
            and all("negation" in token.context for token in named)
        ):
            is_over_all = denial <= 1 or "must" in tokens[denial].roles or "any of" in roles
            lead.stance = "bar" if is_over_all else "want"
        elif clause.stance == "bar" and "adequate" in roles:
            return Lead("permit")
        # "Patients with diabetes, if any of these holds:", or a table of limits by age.
        lead.is_partial = (
            above.is_partial
            or any(token.kind == "measure" for token in named)
            or (
                lead.stance == "bar"
                and bool(named)
                and (
                    "if" in roles
                    or "relative" in roles
                    or "with" in tokens[-1].gap[-1:]
                    or clause.has_condition
                )
            )
        )
        lead.are_exceptions = clause.stance == "permit"
        lead.is_choice = True if "any of" in roles else False if "all of" in roles else None
        for token in tokens:
            if "time" in token.roles or "time" in token.context:
                lead.context["time"] = token.context.get("time", token)
            if "criteria" not in tokens[-1].gap:
                lead.context |= dict.fromkeys(token.roles & _PASSED_ON, token)
            if token.kind == "therapy":
                lead.context |= {role: cue for role, cue in token.context.items() if role.startswith("as ")}
        if clause.case is not None or (
            tokens and not tokens[0].gap and not tokens[0].roles.isdisjoint(("framing", "if"))
        ):
            lead.case = wants_in(tokens if clause.case is None else clause.case, self.vocabulary).requirement
        return lead


def _inherit(tokens: list[Token], above: Lead) -> None:
    examples = None
    for token in tokens:
        if "examples" in token.roles:
            examples = token
        elif token.kind == "marker" and examples:
            token.context["examples"] = examples
        elif above.context and (token.kind in TREATMENTS or token.kind == "disease"):
            # Its own tense outweighs that of the line above.
            has_tense = token.kind in TREATMENTS and not token.context.keys().isdisjoint(_TENSES)
            token.context = {
                role: cue for role, cue in above.context.items() if not (has_tense and role in _TENSES)
            } | token.context


def _limits(tokens: list[Token]) -> list[Requirement]:
    return [
        measured(reading)
        for token in tokens
        if token.kind == "measure" and token.value
        for reading in token.value
    ]


def _kind_of(token: Token) -> type | None:
    return (
        Received
        if token.kind in TREATMENTS
        else Has
        if token.kind == "disease"
        else Carries
        if token.kind == "marker"
        else None
    )


def _end_of_names(tokens: list[Token]) -> int:
    """In "other than NSCLC that has progressed", the last words are about the other tumors."""
    seen = False
    for at, token in enumerate(tokens):
        if seen and (
            token.kind in TREATMENTS
            or token.kind == "extent"
            or "relative" in token.roles
            or "with" in token.gap
        ):
            return at
        seen = seen or token.kind in TARGETS
    return len(tokens)

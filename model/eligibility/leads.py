"""What a line says of the lines under it: "any of the following", "prior treatment with", "except"."""

from msgspec import Struct

from trialsift.model.eligibility.atoms import STATES
from trialsift.model.eligibility.clauses import TARGETS, Clause, Stance
from trialsift.model.eligibility.requirements import Requirement
from trialsift.model.eligibility.wants import wants_in
from trialsift.model.text.tokens import TREATMENTS, Token
from trialsift.model.vocabulary.table import Vocabulary

_PASSED_ON = frozenset(
    {"prior", "had", "history", "failure", "ongoing", "other", "aside", "allergy", "plan", *STATES}
)
_TENSES = ("prior", "ongoing")


class Lead(Struct, gc=False):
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


def lead_of(clause: Clause, above: Lead, vocabulary: Vocabulary) -> Lead:
    tokens = clause.body
    roles = frozenset().union(*(token.roles for token in tokens))
    if _announces_exceptions(clause):
        is_bar = clause.stance == "bar" or "negation" in roles
        return Lead("permit" if is_bar else "bar", are_exceptions=is_bar)
    if clause.stance == "bar" and "adequate" in roles:
        return Lead("permit")
    named = [token for token in tokens if token.kind in TARGETS and token.kind != "therapy"]
    lead = Lead("bar" if _denies_all(clause, named, roles) else clause.stance, _passed_on(tokens, above))
    # "Patients with diabetes, if any of these holds:", or a table of limits by age.
    has_condition = clause.has_condition or roles & {"if", "relative"} or "with" in tokens[-1].gap[-1:]
    lead.is_partial = (
        above.is_partial
        or any(token.kind == "measure" for token in named)
        or bool(named and lead.stance == "bar" and has_condition)
    )
    lead.are_exceptions = clause.stance == "permit"
    lead.is_choice = True if "any of" in roles else False if "all of" in roles else None
    if clause.case is not None:
        lead.case = wants_in(clause.case, vocabulary).requirement
    elif not tokens[0].gap and tokens[0].roles & {"framing", "if"}:
        lead.case = wants_in(tokens, vocabulary).requirement
    return lead


def inherit(tokens: list[Token], above: Lead) -> None:
    for token in tokens if above.context else ():
        if token.kind in TREATMENTS or token.kind == "disease":
            # Its own tense outweighs that of the line above.
            has_tense = token.kind in TREATMENTS and not token.context.keys().isdisjoint(_TENSES)
            passed = {role: cue for role, cue in above.context.items() if not (has_tense and role in _TENSES)}
            if "time" in passed or any(one.kind == "number" for one in tokens):
                # Under "significant heart disease:", a window or a class says what is significant.
                passed.pop("severe", None)
            token.context = passed | token.context


def _announces_exceptions(clause: Clause) -> bool:
    if not clause.exception or any(one.kind in TARGETS for one in clause.exception):
        return False
    return clause.exception[-1].end >= clause.body[-1].end


def _denies_all(clause: Clause, named: list[Token], roles: frozenset[str]) -> bool:
    """As "None of the following:" does."""
    tokens = clause.body
    denial = next((at for at, token in enumerate(tokens) if "negation" in token.roles), None)
    if clause.stance != "want" or denial is None or "adequate" in roles:
        return False
    is_over_all = denial <= 1 or "must" in tokens[denial].roles or "any of" in roles
    return is_over_all and all("negation" in token.context for token in named)


def _passed_on(tokens: list[Token], above: Lead) -> dict[str, Token]:
    context = dict(above.context)
    is_about_criteria = "criteria" in tokens[-1].gap
    for token in tokens:
        if "time" in token.roles or "time" in token.context:
            context["time"] = token.context.get("time", token)
        if not is_about_criteria:
            context |= dict.fromkeys(token.roles & _PASSED_ON, token)
        if token.kind == "therapy":
            context |= {role: cue for role, cue in token.context.items() if role.startswith("as ")}
    return context

"""What each treatment that a chart names is to the patient: had, never had, sought, or none of these."""

from datetime import date
from itertools import pairwise
from typing import Literal

from trialsift.model.queries.chart import Chart, Sentence, is_affirmed, is_the_patients
from trialsift.model.queries.signs import is_of_the_cancer
from trialsift.model.text.tokens import TREATMENTS, Token

Standing = Literal["had", "never", "sought", "unrelated"]

# With one of these in its sentence, a drug is being told of.
_TELLING = frozenset({"narrative", "then", "time", "progressing", "failure", "dosing"})
_SETBACKS = frozenset({"progressing", "failure"})
_LATER_LINES = frozenset({"second line", "third line", "fourth line", "fifth line"})
_LATER = _LATER_LINES | {"now"}
_SECTIONS_OF_THE_HAD = frozenset({"medication section", "course section", "history section"})
_CAUSED = (["induced"], ["related"], ["associated"])
_DOSE_UNITS = ("mg", "ug", "g", "gy")


def mark_causes(chart: Chart) -> None:
    """A drug that has done harm was had: "grade 2 oxaliplatin neuropathy", "nivolumab-induced colitis"."""
    for sentence in chart.sentences:
        for at, (drug, harm) in enumerate(pairwise(sentence.tokens)):
            if drug.kind != "drug" or harm.kind != "disease" or "cancer" in harm.roles:
                continue
            before = sentence.tokens[at - 1]
            is_graded = before.kind == "number" and before.value.unit == "grade" and not drug.gap
            if is_affirmed(harm) and (harm.gap in _CAUSED or (is_graded and not harm.gap)):
                drug.context["cause"] = harm
                drug.context.setdefault("prior", harm)


def mark_unstarted(chart: Chart, today: date) -> None:
    """A drug is a plan if its date is to come, or if the chart only names it and says it was not given."""
    drugs = list(chart.tokens("drug"))
    denials = {one.id: one for one, _ in drugs if _is_denied(one) or "forgone" in one.context}
    untreated = next(
        (
            one
            for one, sentence in chart.tokens("extent")
            if "untreated" in one.roles and is_affirmed(one) and is_of_the_cancer(one, sentence, chart, None)
        ),
        None,
    )
    for token, sentence in drugs:
        denial = denials.get(token.id) or ("cancer drug" in token.roles and untreated)
        if denial and not _is_said_to_be_had(token, sentence) and not _is_dated(sentence):
            token.context.setdefault("plan", denial)
        dates = [one for one in sentence.clause_of(token) if one.kind == "date"]
        is_to_come = dates and all(one.value > today.isoformat() for one in dates)
        if is_to_come and not any("ended" in one.roles or "ongoing" in one.roles for one in sentence.tokens):
            token.context.setdefault("plan", dates[0])


def mark_course(chart: Chart) -> None:
    """A cancer drug that is only named is history in a list of lines, or before a setback or a plan."""
    sequel: Token | None = None
    is_a_list = sum(map(_opens_with_a_line, chart.sentences)) > 1
    for sentence in reversed(chart.sentences):
        if _opens_with_a_line(sentence) and (is_a_list or ":" in sentence.tokens[1].roles):
            sequel = sentence.tokens[0]
        drugs = [one for one in sentence.tokens if "cancer drug" in one.roles]
        for drug in drugs:
            is_only_named = not drug.context and not _is_among_plans(drug, sentence)
            if sequel and is_only_named and standing_of(drug, sentence) == "sought":
                drug.context["prior"] = sequel
        sequel = next((one for one in sentence.tokens if _is_a_sequel(one, sentence)), sequel)


def _opens_with_a_line(sentence: Sentence) -> bool:
    return not sentence.tokens[0].roles.isdisjoint(("first line", *_LATER_LINES))


def _is_a_sequel(token: Token, sentence: Sentence) -> bool:
    if "cancer drug" in token.roles:
        return "plan" in token.context or "plan section" in sentence.section
    return token.kind == "extent" and "progressing" in token.roles and is_affirmed(token)


def standing_of(token: Token, sentence: Sentence) -> Standing:
    context = token.context
    if _is_denied(token):
        return "never"
    if context.keys() & {"forgone", "allergy", "family"}:
        return "unrelated"
    if "advice" in context:
        is_advised_against = "failure" in context or "resistance section" in sentence.section
        return "unrelated" if is_advised_against else "sought"
    if _is_planned(token):
        return "sought"
    if not is_the_patients(token):
        return "unrelated"
    if _is_said_to_be_had(token, sentence):
        return "had"
    if _is_among_plans(token, sentence):
        return "sought"
    return "had" if _is_told_of(token, sentence) else "sought"


def _is_denied(token: Token) -> bool:
    """Not so in "no recurrence on anastrozole", which denies the recurrence."""
    denial, taking = token.context.get("negation"), token.context.get("ongoing")
    return denial is not None and "family" not in token.context and not (taking and taking.start > denial.end)


def _is_planned(token: Token) -> bool:
    plan, prior = token.context.get("plan"), token.context.get("prior")
    return plan is not None and (prior is None or plan.start > token.start or "failure" not in prior.roles)


def _is_said_to_be_had(token: Token, sentence: Sentence) -> bool:
    """Under a plan, "surgery after FLOT" only orders what is to come."""
    if cue := token.context.get("prior"):
        is_only_a_plan = "plan section" in sentence.section and "conclusion" not in sentence.section
        return not (is_only_a_plan and "order" in cue.roles)
    return not sentence.section.isdisjoint(_SECTIONS_OF_THE_HAD)


def _is_among_plans(token: Token, sentence: Sentence) -> bool:
    if any(one.roles & _SETBACKS and one.start > token.start and is_affirmed(one) for one in sentence.tokens):
        return False
    return "plan section" in sentence.section or any(
        "choice" in one.roles or (announces_a_plan(one) and one.start < token.start)
        for one in sentence.clause_of(token)
    )


def announces_a_plan(cue: Token) -> bool:
    return any("plan" in rule.gives and rule.direction == "forward" for rule in cue.rules)


def _is_dated(sentence: Sentence) -> bool:
    return any(one.kind == "date" for one in sentence.tokens)


def _is_told_of(token: Token, sentence: Sentence) -> bool:
    # Prose that names an operation or an everyday drug, and makes no plan, tells of one.
    is_dated = any(one.kind == "date" for one in sentence.clause_of(token))
    if is_dated or not (sentence.is_terse or "cancer drug" in token.roles):
        return True
    follows_a_drug = False
    for one in sentence.tokens:
        is_later = one.start > token.start
        # A setback before the drug is the reason for seeking it.
        is_course = one.roles & _TELLING and is_the_patients(one) and (is_later or not one.roles & _SETBACKS)
        if is_course or (follows_a_drug and one.roles & _LATER) or (is_later and _shows_use(one)):
            return True
        follows_a_drug |= one.kind == "drug"
    return False


def _shows_use(token: Token) -> bool:
    """A dose, or a treatment that was had after it."""
    if token.kind == "number":
        return token.value.unit in _DOSE_UNITS
    return token.kind in TREATMENTS and "prior" in token.context and "negation" not in token.context

"""The patient's illnesses and sites of spread, each with its state and date."""

import re
from bisect import bisect_left, bisect_right
from datetime import date

from trialsift.model.eligibility.atoms import STATES
from trialsift.model.patient import Finding, State
from trialsift.model.queries.brain import REMOVED, brain_findings
from trialsift.model.queries.chart import Chart, Sentence, is_affirmed, is_the_patients
from trialsift.model.queries.dates import latest_date
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.sorts import is_one_of

_OPPOSED: tuple[set[State], ...] = (
    {"active", "past"},
    {"untreated", "treated"},
    {"symptomatic", "asymptomatic"},
    {"uncontrolled", "controlled"},
    {"severe", "mild"},
)
_RETURNS = frozenset({"relapsed", "progressing", "refractory", "metastatic"})
_CAUSING = re.compile(r",? (?:causing|resulting in|leading to|presenting with|manifesting as) ")
_BEFORE_ITS_NAME = 24
_AGAINST_ACTIVE_DISEASE = ("immunosuppressant", "corticosteroid", "antirheumatic agents")
_YEARS_TO_BE_OVER = 5
_PASSING = ("pregnancy", "breastfeeding")
_ENDED = re.compile(r"\b(?:stopped|finished|discontinued|last|prior|previous) $")


def stretch_after(token: Token, sentence: Sentence) -> list[Token]:
    """The token and what is said of it: all up to the next illness."""
    tokens = [one for one in sentence.tokens if one.start >= token.start]
    ends = (
        at
        for at, one in enumerate(tokens)
        if at and (";" in one.roles or (one.kind == "disease" and one.start >= token.end))
    )
    end = next(ends, len(tokens))
    return tokens[:end]


def mark_past(chart: Chart, today: date) -> None:
    """A cancer is over if it was removed or dated long ago, unless the chart then tells of its return."""
    returns = [one.start for one, _ in chart.tokens("extent") if is_affirmed(one) and one.roles & _RETURNS]
    following, later = len(chart.text.written), None
    for token, sentence in reversed(list(chart.tokens("disease"))):
        if "cancer" not in token.roles:
            continue
        following = later.start if later and later.id != token.id else following
        later = token
        if bisect_right(returns, token.start - _BEFORE_ITS_NAME) < bisect_left(returns, following):
            token.context.pop("past", None)
        elif _is_long_over(stretch := stretch_after(token, sentence), chart, today):
            token.context["past"] = stretch[-1]


def _is_long_over(stretch: list[Token], chart: Chart, today: date) -> bool:
    cancer, when = stretch[0], latest_date(stretch, chart, today)
    if not when or today.year - int(when[:4]) < _YEARS_TO_BE_OVER:
        return False
    is_dated = any(one.kind == "date" and one.gap in ([], ["in"]) for one in stretch[1:2])
    is_removed = REMOVED.search(chart.text.folded, cancer.end, stretch[-1].end)
    return (is_dated and "diagnosis" not in cancer.context) or bool(is_removed)


def read_findings(chart: Chart, diagnosis: str | None, today: date, warnings: list[str]) -> list[Finding]:
    findings: dict[str, Finding] = {}
    for token, sentence in chart.tokens("disease"):
        is_stated = is_the_patients(token) and token.context.keys().isdisjoint(("advice", "doubtful"))
        if is_stated and "siteless" not in token.roles and not _is_the_diagnosis(token, diagnosis, chart):
            _add(findings, _finding(token, sentence, chart, today), warnings)
    for finding in brain_findings(chart, diagnosis) if diagnosis else ():
        _add(findings, finding, [])
    for cancer in _suspected_cancers(chart, diagnosis):
        if cancer not in findings:
            name = chart.vocabulary[cancer].name
            warnings.append(f"The text only suspects {name}, so it is left out. Add it if it is confirmed.")
    return list(findings.values())


def _suspected_cancers(chart: Chart, diagnosis: str | None) -> dict[str, None]:
    """A patient counts as clear of every cancer but their own, so the user must hear of these."""
    return {
        token.id: None
        for token, _ in chart.tokens("disease")
        if "doubtful" in token.context and "malignant" in token.roles and "siteless" not in token.roles
        if is_affirmed(token) and not _is_the_diagnosis(token, diagnosis, chart)
    }


def _is_the_diagnosis(token: Token, diagnosis: str | None, chart: Chart) -> bool:
    """Under its own name or, for a cancer, a broader one."""
    if diagnosis is None or token.id == diagnosis:
        return diagnosis is not None
    return "cancer" in token.roles and chart.vocabulary.is_a(diagnosis, token.id)


def _finding(token: Token, sentence: Sentence, chart: Chart, today: date) -> Finding:
    finding = Finding(
        id=token.id, name=chart.vocabulary[token.id].name, span=chart.span(token.start, token.end)
    )
    if token.polarity == "negative":
        finding.present = False
        return finding
    stretch = stretch_after(token, sentence)
    before = [one for one in sentence.tokens if one.start < token.start and "cause" not in one.context]
    finding.states = _one_of_each([state for state in STATES if state in token.context])
    finding.date = latest_date(stretch, chart, today)
    drugs = (one.id for one in stretch[:5] if one.kind == "drug" and "medicated" in token.context)
    if not finding.states and any(
        is_one_of(drug, _AGAINST_ACTIVE_DISEASE, chart.vocabulary) for drug in drugs
    ):
        finding.states = ["active"]
    if _is_over_by_itself(token, finding, chart, today):
        finding.states = ["past"]
    if _causes_symptoms(token, sentence, chart):
        finding.states = _one_of_each([*finding.states, "symptomatic"])
    near = [
        *(one for one in before[-1:] if len(token.gap) <= 2),
        *(one for one in stretch[1:4] if "," not in stretch[1].roles),
    ]
    finding.grade = next(
        (int(one.value.value) for one in near if one.kind == "number" and one.value.unit == "grade"), None
    )
    return finding


def _is_over_by_itself(token: Token, finding: Finding, chart: Chart, today: date) -> bool:
    """A pregnancy does not last, so that an old date ends it as a word does."""
    if not is_one_of(token.id, _PASSING, chart.vocabulary):
        return False
    is_old = bool(finding.date) and int(finding.date[:4]) < today.year - 1
    return is_old or bool(
        _ENDED.search(chart.text.lowered, max(0, token.start - _BEFORE_ITS_NAME), token.start)
    )


def _causes_symptoms(illness: Token, sentence: Sentence, chart: Chart) -> bool:
    cause = _CAUSING.match(chart.text.lowered, illness.end)
    return cause is not None and any(
        "symptom" in one.roles and is_affirmed(one) and one.start >= cause.end()
        for one in sentence.clause_of(illness)
    )


def _add(findings: dict[str, Finding], later: Finding, warnings: list[str]) -> None:
    """What the chart says later of an illness brings the earlier up to date."""
    earlier = findings.setdefault(later.id, later)
    if earlier.present != later.present:
        if later.present:
            findings[later.id] = later
        elif not earlier.date and not earlier.states:
            warnings.append(f"The text both states and denies {later.name.lower()}; it is taken as present.")
    elif earlier is not later:
        earlier.states = _one_of_each([*earlier.states, *later.states])
        earlier.date, earlier.grade = max(earlier.date, later.date), later.grade or earlier.grade


def _one_of_each(states: list[State]) -> list[State]:
    kept = [
        state
        for at, state in enumerate(states)
        if not any({state, later} in _OPPOSED for later in states[at:])
    ]
    return list(dict.fromkeys(kept))

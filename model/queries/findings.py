"""The patient's illnesses and sites of spread, each with its state and date."""

import re
from datetime import date

from trialsift.model.eligibility.atoms import STATES
from trialsift.model.patient import Finding, State
from trialsift.model.queries.chart import Chart, Sentence, is_affirmed, is_the_patients
from trialsift.model.queries.dates import latest_date
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.sorts import RADIOTHERAPY, is_one_of

_OPPOSED: tuple[set[State], ...] = (
    {"active", "past"},
    {"untreated", "treated"},
    {"symptomatic", "asymptomatic"},
    {"uncontrolled", "controlled"},
    {"severe", "mild"},
)
_REMOVED = re.compile(r"\b(?:excised|removed|resected|excision|resection|mohs|craniotomy|\w+ectomy)\b")
_NEW = re.compile(r"(?<!no )(?<!without )\b(?:new|newly|enlarging|growing|increasing)\b")
_LESIONS = re.compile(r"\b(?:met|mets|metasta\w+|lesions?|disease|involvement|progression)\b")
_AGAINST_ACTIVE_DISEASE = ("immunosuppressant", "corticosteroid", "antirheumatic agents")
_YEARS_TO_BE_OVER = 5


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
    returns = [
        token.start
        for token, _ in chart.tokens("extent")
        if is_affirmed(token) and token.roles & {"relapsed", "progressing", "refractory", "metastatic"}
    ]
    cancers = [(token, sentence) for token, sentence in chart.tokens("disease") if "cancer" in token.roles]
    for at, (token, sentence) in enumerate(cancers):
        stretch = stretch_after(token, sentence)
        following = next(
            (one.start for one, _ in cancers[at + 1 :] if one.id != token.id), len(chart.text.written)
        )
        when = latest_date(stretch, chart, today)
        is_old = bool(when) and today.year - int(when[:4]) >= _YEARS_TO_BE_OVER
        is_dated = (
            stretch[1:2]
            and stretch[1].kind == "date"
            and stretch[1].gap in ([], ["in"])
            and "diagnosis" not in token.context
        )
        if any(token.start - 24 < position < following for position in returns):
            token.context.pop("past", None)
        elif is_old and (is_dated or _REMOVED.search(chart.text.folded, token.end, stretch[-1].end)):
            token.context["past"] = stretch[-1]


def read_findings(chart: Chart, diagnosis: str | None, today: date, warnings: list[str]) -> list[Finding]:
    findings: dict[str, Finding] = {}
    vocabulary = chart.vocabulary
    brain = _brain_metastases(chart) if diagnosis else None
    for token, sentence in chart.tokens("disease"):
        is_the_diagnosis = (
            diagnosis
            and vocabulary.is_a(diagnosis, token.id)
            and ("cancer" in token.roles or token.id == diagnosis)
        )
        if (
            is_the_patients(token)
            and not is_the_diagnosis
            and "advice" not in token.context
            and "siteless" not in token.roles
        ):
            _add(findings, _finding(token, sentence, chart, today), warnings)
    if brain:
        for sentence in chart.sentences:
            if finding := _in_the_brain(sentence, chart, brain):
                _add(findings, finding, [])
    return list(findings.values())


def _finding(token: Token, sentence: Sentence, chart: Chart, today: date) -> Finding:
    finding = Finding(
        id=token.id, name=chart.vocabulary[token.id].name, span=chart.span(token.start, token.end)
    )
    if token.polarity == "negative":
        finding.present = False
        return finding
    stretch = stretch_after(token, sentence)
    before = [one for one in sentence.tokens if one.start < token.start][-2:]
    finding.states = _one_of_each([state for state in STATES if state in token.context])
    finding.date = latest_date(stretch, chart, today)
    drugs = (one.id for one in stretch[:5] if one.kind == "drug" and "medicated" in token.context)
    if not finding.states and any(
        is_one_of(drug, _AGAINST_ACTIVE_DISEASE, chart.vocabulary) for drug in drugs
    ):
        finding.states = ["active"]
    near = [
        *(one for one in before[-1:] if len(token.gap) <= 2),
        *(one for one in stretch[1:4] if "," not in stretch[1].roles),
    ]
    finding.grade = next(
        (int(one.value.value) for one in near if one.kind == "number" and one.value.unit == "grade"), None
    )
    return finding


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


def _brain_metastases(chart: Chart) -> str | None:
    """Their id, unless the cancer is itself of the brain or the chart has none."""
    vocabulary = chart.vocabulary
    spread, own = vocabulary.lookup("brain metastases"), vocabulary.lookup("central nervous system tumor")
    cancers = [
        token.id for token, _ in chart.tokens("disease") if "cancer" in token.roles and is_affirmed(token)
    ]
    is_own = own and any(vocabulary.is_a(one, own.readings[0]) for one in cancers)
    return spread.readings[0] if spread and cancers and not is_own else None


def _in_the_brain(sentence: Sentence, chart: Chart, brain: str) -> Finding | None:
    """Charts seldom use the name: "mets to liver and brain", "cerebellar lesion, SRS", "head MRI clear"."""
    tokens, folded = sentence.tokens, chart.text.folded
    site = next((one for one in tokens if one.id == brain or "brain" in one.roles), None)
    if (
        site is None
        or sentence.section & {"family section", "advice section"}
        or any("hypothetical" in one.roles for one in tokens)
    ):
        return None
    before, after = (
        [one for one in tokens if one.start < site.start],
        [one for one in tokens if one.start > site.start],
    )
    after = after[: next((at for at, one in enumerate(after) if ";" in one.roles), len(after))]
    end = after[-1].end if after else site.end
    finding = Finding(id=brain, name=chart.vocabulary[brain].name, span=chart.span(site.start, site.end))
    if site.id != brain:
        verdict = next(
            (one for one in after[:5] if one.roles & {"negation", "clear", "metastatic", ",", "controlled"}),
            None,
        )
        if (verdict and verdict.roles & {"negation", "clear"}) or (before and "negation" in before[-1].roles):
            finding.present = False
            return finding
        is_listed = (
            any(one.roles & {"metastatic", "spread", "progressing"} and is_affirmed(one) for one in before)
            and "brain scan" not in site.roles
        )
        if not is_listed and not _LESIONS.search(folded, site.end, min(end, site.end + 60)):
            return None
    elif not is_affirmed(site):
        return None
    is_irradiated = any(
        one.kind == "procedure"
        and chart.vocabulary.is_a(one.id, RADIOTHERAPY)
        and is_affirmed(one)
        and not one.context.keys() & {"plan", "forgone"}
        for one in tokens
    )
    if (
        is_irradiated
        or _REMOVED.search(folded, site.start, end)
        or any("treated" in one.roles and "negation" not in one.roles for one in after[:3])
    ):
        finding.states.append("treated")
    finding.states += (
        state
        for state in ("controlled", "asymptomatic", "untreated")
        if any(state in one.roles for one in after[:8])
    )
    is_growing = _NEW.search(folded, max(sentence.start, site.start - 25), min(end, site.end + 25)) or any(
        one.roles & {"progressing", "uncontrolled"} and is_affirmed(one) for one in (*before[-1:], *after[:1])
    )
    if is_growing and "treated" not in finding.states:
        finding.states += ["active", "uncontrolled"]
    return finding

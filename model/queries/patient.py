"""Reads a chart into a `Patient`, one kind of fact after another."""

import re
from datetime import date

from msgspec.structs import replace

from trialsift.model.concepts import Mention
from trialsift.model.eligibility.atoms import STATES
from trialsift.model.eligibility.judges.answer import first_day
from trialsift.model.patient import Finding, Patient, Sex, State
from trialsift.model.queries.chart import Chart, is_affirmed
from trialsift.model.queries.dates import date_of_note
from trialsift.model.queries.diagnosis import main_diagnosis, saliences
from trialsift.model.queries.drugs import mark_causes, mark_course, mark_unstarted
from trialsift.model.queries.extent import read_extent
from trialsift.model.queries.findings import mark_past, read_findings
from trialsift.model.queries.hepatitis import settle_hepatitis
from trialsift.model.queries.history import read_history
from trialsift.model.queries.markers import is_result, read_markers
from trialsift.model.queries.resolve import with_what_follows
from trialsift.model.queries.values import read_values
from trialsift.model.queries.verdicts import mark_verdicts
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.sorts import is_one_of, sorts_of

NO_CANCER = "The text speaks of cancer care, but no cancer was read in it. Add the diagnosis, spelt out."

_OF_ONE_SEX: dict[Sex, tuple[str, ...]] = {
    "MALE": ("prostate cancer", "testicular cancer", "penile cancer"),
    "FEMALE": ("gynecologic cancer",),
}
_ONCOLOGY = re.compile(r"\bonc(?!e)|carcino|metasta|malignan|chemo|tumou?r")


def mention_of(token: Token) -> Mention:
    """The token's name, with all that its sentence says of it."""
    mention: Mention = token.value
    return replace(mention, polarity=token.polarity, context=mention.context.union(token.context))


def read_patient(chart: Chart, patient: Patient, today: date) -> dict[str, float]:
    """Adds to `patient`, and returns how much speaks for each disease as the diagnosis."""
    patient.as_of = date_of_note(chart, today)
    today = first_day(patient.as_of) if patient.as_of else today
    mark_past(chart, today)
    mark_verdicts(chart)
    mark_causes(chart)
    mark_unstarted(chart, today)
    mark_course(chart)
    scores = _read_diagnosis(chart, patient)
    diagnosis = patient.diagnosis.id if patient.diagnosis else None
    patient.findings = read_findings(chart, diagnosis, today, patient.warnings)
    read_values(chart, patient)
    settle_hepatitis(chart, patient)
    read_markers(chart, patient)
    is_cancer = diagnosis is not None and "cancer" in sorts_of(diagnosis, chart.vocabulary)
    if is_cancer or diagnosis is None or "spread" in sorts_of(diagnosis, chart.vocabulary):
        read_extent(chart, patient)
    read_history(chart, patient, today)
    # A few typed words, such as a marker and a drug, need no diagnosis.
    needs_a_cancer = not is_cancer and (diagnosis is not None or chart.statements > 1)
    if needs_a_cancer and _looks_oncological(chart, patient):
        patient.warnings.append(NO_CANCER)
    if diagnosis and not is_cancer and "spread" not in sorts_of(diagnosis, chart.vocabulary):
        patient.treated = patient.prior_lines = None
        patient.history_complete = False
    _infer_sex(patient, chart)
    with_what_follows(patient, chart.vocabulary)
    return scores


def _read_diagnosis(chart: Chart, patient: Patient) -> dict[str, float]:
    diseases = [token for token, _ in chart.tokens("disease")]
    if (
        diseases
        and all(_is_screened_for(token, chart) for token in diseases)
        and all(one.is_terse for one in chart.sentences)
    ):
        # Typed alone, "lung cancer screening" is what is sought.
        for token in diseases:
            del token.context["hypothetical"]
    had = [token for token in diseases if is_affirmed(token) and "advice" not in token.context]
    results = [token for token, sentence in chart.tokens("marker") if is_result(token, sentence, chart)]
    is_in_care = any(
        is_affirmed(token)
        and ("metastatic" in token.roles or ("cancer drug" in token.roles and "failure" in token.context))
        for token, _ in chart.tokens("extent", "drug")
    )
    scores = saliences(
        [mention_of(token) for token in (*had, *results)], chart.text.written, is_in_care, chart.vocabulary
    )
    if leader := main_diagnosis(scores, chart.vocabulary):
        token = next(token for token in had if token.id == leader)
        states: list[State] = [state for state in STATES if state in token.context and state != "untreated"]
        patient.diagnosis = Finding(
            id=leader,
            name=chart.vocabulary[leader].name,
            span=chart.span(token.start, token.end),
            states=states,
        )
        if all("doubtful" in one.context for one in had if one.id == leader):
            patient.warnings.append(
                f"The text only suspects {patient.diagnosis.name}; it is taken as the diagnosis."
            )
    return scores


def _infer_sex(patient: Patient, chart: Chart) -> None:
    """Where a chart gives an age and no sex, the organ suggests one."""
    if patient.sex is None and patient.age_years is not None and patient.diagnosis:
        for sex, cancers in _OF_ONE_SEX.items():
            if is_one_of(patient.diagnosis.id, cancers, chart.vocabulary):
                patient.sex, patient.sex_certain = sex, False


def _is_screened_for(token: Token, chart: Chart) -> bool:
    return "hypothetical" in token.context and not any(
        "hypothetical" in cue.roles and cue.start < token.start for cue in chart.sentences[0].tokens
    )


def _looks_oncological(chart: Chart, patient: Patient) -> bool:
    tokens = [token for token, _ in chart.tokens("extent", "drug", "disease") if is_affirmed(token)]
    signs = [
        any(
            token.roles & {"metastatic", "tnm", "spread", "adjuvant", "resectable", "unresectable"}
            for token in tokens
        ),
        any("cancer drug" in token.roles for token in tokens),
        any(marker.id.startswith("variant:") for marker in patient.markers),
        patient.ecog is not None,
        bool(_ONCOLOGY.search(chart.text.folded)),
    ]
    return sum(signs) >= 2

"""The treatment history: what was had, in which lines, and whether that is all."""

import re
from collections.abc import Iterator
from datetime import date
from typing import TypeVar

from trialsift.model.concepts import CANCER_DRUGS, split_term
from trialsift.model.patient import Fact, Outcome, Patient, Therapy
from trialsift.model.queries.chart import Chart, Sentence, is_affirmed
from trialsift.model.queries.dates import latest_date
from trialsift.model.queries.drugs import standing_of
from trialsift.model.queries.lines import CELL_THERAPY, CHEMOTHERAPY, Course, course_of
from trialsift.model.queries.regimens import LINE_LABELS
from trialsift.model.queries.signs import has_settings, is_of_the_cancer
from trialsift.model.queries.timeline import regimens_in
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.sorts import is_one_of, sorts_of

SomeFact = TypeVar("SomeFact", bound=Fact)

_SUPPORTIVE = ("denosumab", "zoledronic acid")
_OF_OTHER_USES = (
    *("methotrexate", "mercaptopurine", "cyclophosphamide", "hydroxyurea", "cladribine", "fluorouracil"),
    *("rituximab", "ofatumumab", "alemtuzumab", "bevacizumab", "nintedanib", "ruxolitinib", "tretinoin"),
    *("mTOR inhibitor", "JAK inhibitor", "endocrine therapy", "somatostatin analog", "interferon"),
)
_PRETREATED = frozenset({*LINE_LABELS, "pretreated", "refractory"}) - {"first line"}
_NONE = re.compile(r"\W*(?:none|nil|no|n/a)\b(?: to date| so far| yet)?\W*")
_OF_ANY_KIND = frozenset(
    {"any", "prior", "drug", "disease", "directed", "tumor", "specific", "active", "oncologic", "oncological"}
)
_SO_FAR = re.compile(r" (?:to date|so far|yet)\b")
_MANY_LINES = 3
_MOST_LINES = 15
_COUNT_REACH = 22


def read_history(chart: Chart, patient: Patient, today: date) -> None:
    diagnosis = patient.diagnosis.id if patient.diagnosis else None
    had = {id(token) for token in _file_treatments(chart, patient, today)}
    course = course_of(regimens_in(chart, had, diagnosis, today), patient, chart)
    therapies = [*course.therapies, *_distinct(patient.therapies)]
    patient.therapies = sorted(therapies, key=lambda one: one.span or (0, 0))
    patient.medications = list({one.id: one for one in patient.medications}.values())
    patient.therapies += list(_implied_by_the_diagnosis(patient, chart))
    _drop_what_was_had(patient, chart)
    said = _statements(chart, diagnosis)
    _count_lines(patient, course, chart)
    _settle_treated(patient, said, chart)


def _file_treatments(chart: Chart, patient: Patient, today: date) -> Iterator[Token]:
    """Puts each treatment in its list, but for the cancer drugs that were had, which it yields."""
    is_oncology = patient.diagnosis is None or "cancer" in sorts_of(patient.diagnosis.id, chart.vocabulary)
    for token, sentence in chart.tokens("drug", "procedure"):
        standing = standing_of(token, sentence)
        fact = Fact(
            id=token.id, name=chart.vocabulary[token.id].name, span=chart.span(token.start, token.end)
        )
        if "unfit" in token.context or {"fit", "negation"} <= token.context.keys():
            patient.unfit_for.append(fact)
        elif "fit" in token.context:
            patient.fit_for.append(fact)
        # "No palliative chemotherapy" leaves room for one that was given for cure.
        if standing == "never" and "palliative" not in token.gap:
            patient.never_had.append(fact)
        elif standing == "sought" and token.kind == "drug":
            patient.sought.append(fact)
        elif standing == "had" and is_oncology and _is_against_the_cancer(token, sentence, patient, chart):
            yield token
        elif standing == "had":
            stretch = [one for one in sentence.tokens if one.start >= token.start][:4]
            had = Therapy(id=fact.id, name=fact.name, span=fact.span, outcome=_outcome(token, sentence))
            had.date = latest_date(stretch, chart, today)
            (patient.therapies if token.kind == "procedure" else patient.medications).append(had)


def _is_against_the_cancer(token: Token, sentence: Sentence, patient: Patient, chart: Chart) -> bool:
    """Methotrexate may be for arthritis."""
    if "cancer drug" not in token.roles or is_one_of(token.id, _SUPPORTIVE, chart.vocabulary):
        return False
    if "history section" in sentence.section:
        return any(
            "cancer drug" in one.roles and not is_one_of(one.id, _OF_OTHER_USES, chart.vocabulary)
            for one in sentence.tokens
        )
    if "medication section" in sentence.section:
        return all(one.id != token.id for one in patient.medications)
    taking = token.context.get("ongoing")
    return not (taking and is_one_of(token.id, _OF_OTHER_USES, chart.vocabulary)) or not any(
        one.context.get("medicated") is taking and one.roles.isdisjoint(("cancer", "spread", "symptom"))
        for one in sentence.tokens
    )


def _outcome(token: Token, sentence: Sentence) -> Outcome:
    is_listed = token.kind == "drug" and "medication section" in sentence.section
    if "failure" in token.context and not is_listed:
        return "progressed"
    is_taken = "ongoing" in token.context or (token.kind == "drug" and "prior" not in token.context)
    return "ongoing" if (is_listed or is_taken) and "stopped" not in token.context else "completed"


def _implied_by_the_diagnosis(patient: Patient, chart: Chart) -> Iterator[Therapy]:
    """A platinum-resistant cancer is one that has had platinum."""
    vocabulary, diagnosis = chart.vocabulary, patient.diagnosis
    for term in vocabulary[diagnosis.id].implies if diagnosis else ():
        drug = split_term(term)[0]
        is_named = any(vocabulary.is_a(one.id, drug) for one in patient.therapies)
        if diagnosis and vocabulary.is_a(drug, CANCER_DRUGS) and not is_named:
            yield Therapy(id=drug, name=vocabulary[drug].name, span=diagnosis.span)


def _drop_what_was_had(patient: Patient, chart: Chart) -> None:
    had = {one.id: one for one in (*patient.therapies, *patient.medications)}
    patient.sought = [one for one in _distinct(patient.sought) if one.id not in had]
    kinds = {broader for one in had for broader in (one, *chart.vocabulary.ancestors(one))}
    patient.never_had = [one for one in _distinct(patient.never_had) if one.id not in kinds]


def _statements(chart: Chart, diagnosis: str | None) -> dict[str, Token]:
    """What the chart says of treatment in general, by role: "untreated", "pretreated", "second line"."""
    said: dict[str, Token] = {}
    for token, sentence in chart.tokens("extent", "therapy"):
        if token.kind == "extent":
            if is_affirmed(token) and is_of_the_cancer(token, sentence, chart, diagnosis):
                said |= dict.fromkeys(token.roles, token)
        elif (standing := standing_of(token, sentence)) == "never" and _is_any_treatment(token, sentence):
            said["untreated"] = token
        elif standing == "had" and _is_systemic_and_past(token):
            said["pretreated"] = token
    for sentence in chart.sentences:
        if "course section" in sentence.section and _NONE.fullmatch(
            chart.text.lowered, sentence.start, sentence.end
        ):
            said["untreated"] = Token("cue", sentence.start, sentence.end)
    return said


def _is_any_treatment(token: Token, sentence: Sentence) -> bool:
    """As in "no prior treatment", but not "no hormonal treatment" or "no treatment with taxanes"."""
    following = next(one for one in sentence.tokens if one.start >= token.end)
    is_narrowed = following.gap[:1] == ["with"] or (following.kind == "drug" and not following.gap)
    return not is_narrowed and _OF_ANY_KIND.issuperset(token.gap)


def _is_systemic_and_past(token: Token) -> bool:
    return "prior" in token.context and bool(
        token.roles & {"systemic", "lines"} or "failure" in token.context
    )


def _stated_lines(chart: Chart) -> Iterator[tuple[int, int, int]]:
    """As in "three prior lines", with where the words start and end."""
    for token, sentence in chart.tokens("therapy"):
        if "lines" in token.roles and is_affirmed(token) and "plan" not in token.context:
            before = [one for one in sentence.tokens if 0 <= token.start - one.end < _COUNT_REACH][-3:]
            count = next((one for one in reversed(before) if one.kind == "number"), None)
            after = [one for one in sentence.tokens if one.start >= token.end][:3]
            if len(after) == 3 and ":" in after[0].roles and after[1].kind == "number" and not after[2].gap:
                count = after[1]
            if count and not count.value.unit and count.value.value <= _MOST_LINES:
                yield int(count.value.value), min(count.start, token.start), max(count.end, token.end)


def _count_lines(patient: Patient, course: Course, chart: Chart) -> None:
    """A count that the chart states outweighs one that is made here."""
    stated = max(_stated_lines(chart), key=lambda found: found[0], default=None)
    failed = [
        line
        for token, _ in chart.tokens("extent")
        for role, line in LINE_LABELS.items()
        if role in token.roles and "failure" in token.context and is_affirmed(token)
    ]
    lines = max([course.lines, *failed])
    is_partial = _leaves_lines_out(course, chart)
    patient.history_complete = not is_partial and (
        course.is_complete and max(lines, stated[0] if stated else 0) <= course.lines + 1
    )
    if stated:
        patient.prior_lines, patient.spans["prior_lines"] = (
            stated[0],
            chart.span(*stated[1:]),
        )
        if course.is_sure and course.lines > stated[0] + 1:
            patient.warnings.append(
                f"The text counts {stated[0]} lines but seems to name {course.lines}; its count is taken."
            )
    elif not is_partial and (failed or (course.therapies and (course.is_sure or patient.history_complete))):
        patient.prior_lines = lines if lines or patient.stage == "advanced" else None


def _leaves_lines_out(course: Course, chart: Chart) -> bool:
    """It says "heavily pretreated" and names few, or starts with a therapy that is never the first."""
    says_so = course.lines < _MANY_LINES and any(
        "more" in one.roles for one, _ in chart.tokens("extent", "cue")
    )
    return says_so or any(
        one.line == 1 and is_one_of(one.id, CELL_THERAPY, chart.vocabulary) for one in course.therapies
    )


def _settle_treated(patient: Patient, said: dict[str, Token], chart: Chart) -> None:
    drugs = [one for one in patient.therapies if "cancer drug" in sorts_of(one.id, chart.vocabulary)]
    patient.treated = _is_treated(patient, drugs, said, chart)
    if patient.treated is False:
        patient.history_complete |= not drugs and not patient.relapsed
        patient.prior_lines = 0 if patient.stage != "early" else None
    elif patient.treated and "untreated" in said and drugs and chart.statements == 1:
        patient.warnings.append(
            "The text says untreated but names a therapy as given; it is taken as treated."
        )
    if shown := next(
        (said[one] for one in ("untreated", "pretreated", "new", "first line") if one in said), None
    ):
        patient.spans["treated"] = chart.span(shown.start, shown.end)


def _is_treated(patient: Patient, drugs: list[Therapy], said: dict[str, Token], chart: Chart) -> bool | None:
    """For the disease at its present stage."""
    is_advanced = patient.stage == "advanced"
    is_for_this_stage = any(one.line or not is_advanced or one.setting is None for one in drugs)
    if patient.prior_lines or is_for_this_stage or not _PRETREATED.isdisjoint(said):
        return True
    if "untreated" in said or (drugs and is_advanced):
        return False
    if patient.relapsed:
        is_unstaged = patient.diagnosis is not None and not has_settings(patient.diagnosis.id, chart)
        return is_unstaged or ("progressing" in said and "failure" in said["progressing"].roles) or None
    if any(_is_yet_to_start(one, chart) for one, _ in chart.tokens("drug")):
        return False
    if "first line" in said:
        return "prior" in said["first line"].context
    return False if "new" in said else None


def _is_yet_to_start(drug: Token, chart: Chart) -> bool:
    """In a chart that names no cancer drug as had, "no chemotherapy" and "not yet started" speak for all."""
    denial = drug.context.get("negation")
    is_general = denial is not None and (drug.id == CHEMOTHERAPY or "unstarted" in denial.roles)
    is_a_history = chart.statements > 2 or bool(_SO_FAR.match(chart.text.folded, drug.end))
    return is_general and is_a_history and "cancer drug" in drug.roles and "family" not in drug.context


def _distinct(facts: list[SomeFact]) -> list[SomeFact]:
    """The first of each."""
    return list({fact.id: fact for fact in reversed(facts)}.values())[::-1]

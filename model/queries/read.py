"""From the search box, the files and the confirmed patient to a `Query`."""

import re
from datetime import date

from trialsift.model.concepts import MARKER_KINDS, NEOPLASMS, Mention
from trialsift.model.errors import InputError
from trialsift.model.patient import Patient
from trialsift.model.patient_json import holds_a_patient
from trialsift.model.queries.chart import Chart
from trialsift.model.queries.concepts import (
    concept_at,
    concepts_in,
    concepts_of,
    implied_concepts,
    readings_of,
)
from trialsift.model.queries.demographics import is_told_by_a_relative, read_person
from trialsift.model.queries.findings import mark_past
from trialsift.model.queries.operators import blank, read_syntax
from trialsift.model.queries.patient import NO_CANCER, mention_of, read_patient
from trialsift.model.queries.resolve import merged, resolved
from trialsift.model.queries.spelling import suggest
from trialsift.model.queries.words import is_telling
from trialsift.model.query import MAX_QUERY_CHARACTERS, NO_EDITS, Edits, Query, Suggestion, synonyms_id
from trialsift.model.text.tagger import tagger_of
from trialsift.model.vocabulary.derived import gene_of
from trialsift.model.vocabulary.table import Vocabulary

# More words than this make a note, which is ranked with other weights. It is read no differently.
NOTE_WORDS = 30
# So do more facts than this in a form or a file.
NOTE_FACTS = 6
_WORD = re.compile(r"\w+(?:[-'.]\w+)*")
_JSON_AS_PROSE = (
    "The text seems to hold a patient's JSON, which was read as prose; "
    "paste it alone, and check that it is valid."
)
_MOST_WORDS_CHECKED = 200
# What `Edits.removed` may name, and the fields that it then clears.
REMOVABLE = {
    "age": ("age_years",),
    "sex": ("sex",),
    "stage": ("stage", "stage_number", "tnm", "metastatic", "resectable"),
    "treated": ("treated", "prior_lines", "relapsed", "history_complete"),
    "ecog": ("ecog",),
}


def read_query(
    text: str,
    vocabulary: Vocabulary,
    edits: Edits = NO_EDITS,
    today: date | None = None,
    limit: int = MAX_QUERY_CHARACTERS,
) -> Query:
    if len(text) > limit:
        raise InputError(
            f"The query has {len(text):,} characters, over the limit of {limit:,}; "
            "paste only the diagnosis, markers and treatment, or give it as a file."
        )
    is_note = len(text.split()) > NOTE_WORDS
    syntax = read_syntax(text, is_note)
    today = today or date.today()
    patient = read_person(syntax.wanted, today)
    query = Query(text, patient=patient, phrases=syntax.phrases, nct_ids=syntax.nct_ids, is_note=is_note)
    query.words = " ".join(syntax.wanted.replace('"', " ").split())

    chart = Chart(
        syntax.wanted,
        vocabulary,
        list(patient.spans.values()),
        lambda found, words: _edited(found, words, vocabulary, edits),
    )
    _let_a_relative_be_the_patient(chart, text)
    scores = read_patient(chart, patient, today)
    if holds_a_patient(text):
        patient.warnings.append(_JSON_AS_PROSE)
    query.salience = {disease: round(score / max(scores.values()), 2) for disease, score in scores.items()}
    query.concepts = list(concepts_in(chart, text, is_note))
    patient.markers = [marker for marker in patient.markers if marker.id not in edits.removed]
    query.concepts += implied_concepts(query, vocabulary)
    for start, end in syntax.unwanted:
        _add_unwanted(query, start, end, vocabulary, edits)
    _read_other_words(query, chart, syntax.wanted, edits)
    if edits.patient:
        _add_given(query, resolved(edits.patient, vocabulary), vocabulary)
    for edit in edits.removed & REMOVABLE.keys():
        for field in REMOVABLE[edit]:
            setattr(query.patient, field, getattr(Patient(), field))
    query.unfiltered = [fact for fact in ("age", "sex") if f"{fact}_filter" in edits.removed]
    _lead_with_diagnosis(query, vocabulary)
    return query


def tag_in_context(text: str, vocabulary: Vocabulary) -> list[Mention]:
    """The names in running text, each with what its sentence says of it."""
    chart = Chart(text, vocabulary, [])
    mark_past(chart, date.today())
    read = {
        id(token.value): mention_of(token)
        for token, _ in chart.tokens("disease", "drug", "marker", "procedure")
    }
    mentions = [read.get(id(mention), mention) for mention in chart.mentions]
    for mention in mentions:
        mention.start, mention.end = chart.span(mention.start, mention.end)
    return mentions


def _edited(mention: Mention, words: str, vocabulary: Vocabulary, edits: Edits) -> bool:
    """Applies a chosen reading, and says whether the mention is kept."""
    if edits.chosen:
        mention.id = next((one for one in readings_of(words, vocabulary) if one in edits.chosen), mention.id)
        mention.kind = vocabulary[mention.id].kind
    return edits.removed.isdisjoint((mention.id, gene_of(mention.id), synonyms_id(mention.id)))


def _let_a_relative_be_the_patient(chart: Chart, text: str) -> None:
    if is_told_by_a_relative(text) and all("family" in token.context for token, _ in chart.tokens("disease")):
        for sentence in chart.sentences:
            for token in sentence.tokens:
                token.context.pop("family", None)


def _add_unwanted(query: Query, start: int, end: int, vocabulary: Vocabulary, edits: Edits) -> None:
    """An unwanted name is unwanted under its other names too."""
    words = query.text[start:end]
    for mention in tagger_of(vocabulary).tag(words, typed=True):
        if mention.end - mention.start == len(words):
            if mention.id in edits.removed:
                return
            query.concepts.append(concept_at(mention, (start, end), "unwanted", query.text, vocabulary))
    query.unwanted.append(words)


def _read_other_words(query: Query, chart: Chart, wanted: str, edits: Edits) -> None:
    # Without its synonyms, a name is only words.
    names = [one for one in (*chart.mentions, *chart.removed) if synonyms_id(one.id) not in edits.removed]
    facts = [
        token
        for token, _ in chart.tokens("extent", "therapy", "measure")
        if not token.roles & {"maintenance"}
    ]
    cues = [
        cue for token, _ in chart.tokens("drug", "procedure", "disease") for cue in token.context.values()
    ]
    understood = [chart.span(one.start, one.end) for one in (*names, *facts, *cues) if one.end > one.start]  # type: ignore[attr-defined]
    rest = blank(wanted, [*query.patient.spans.values(), *understood])
    others = [word for word in _WORD.finditer(rest) if is_telling(word[0])]
    query.other_words = list(dict.fromkeys(word[0] for word in others))
    is_in_doubt = query.patient.diagnosis is None or NO_CANCER in query.patient.warnings
    for word in others[:_MOST_WORDS_CHECKED] if is_in_doubt or not query.is_note else ():
        if replacement := suggest(query.text, *word.span(), chart.vocabulary):
            query.suggestions.append(Suggestion(word.start(), word.end(), replacement))


def _add_given(query: Query, given: Patient, vocabulary: Vocabulary) -> None:
    query.patient = merged(query.patient, given)
    stated = list(concepts_of(given, vocabulary))
    ids = {concept.id for concept in stated}
    query.concepts = [*(concept for concept in query.concepts if concept.id not in ids), *stated]
    if given.diagnosis:
        query.salience[given.diagnosis.id] = 1.0
        query.patient.warnings = [warning for warning in query.patient.warnings if warning != NO_CANCER]
    query.is_note |= len(stated) + len(given.measures) > NOTE_FACTS
    if not query.words:
        query.words = " ".join(
            concept.name for concept in stated if concept.role == "sought" and concept.polarity == "positive"
        )


def _lead_with_diagnosis(query: Query, vocabulary: Vocabulary) -> None:
    if query.patient.diagnosis is None:
        query.is_oncology = bool(query.with_role("sought", MARKER_KINDS))
        return
    query.diagnosis = query.patient.diagnosis.id
    query.is_oncology = vocabulary.is_a(query.diagnosis, NEOPLASMS)
    # In "melanoma with high tumor burden", the tumor is the melanoma.
    broader = vocabulary.ancestors(query.diagnosis)
    query.concepts = [c for c in query.concepts if c.id not in broader or c.role == "ignored"]
    for concept in query.concepts:
        if concept.id == query.diagnosis and concept.role != "ignored":
            concept.role = "sought"

"""From the text of the search box to a `Query`."""

import re
from functools import lru_cache

from trialsift.model.concepts import CANCER_DRUGS, MARKER_KINDS, NEOPLASMS, Mention, split_term
from trialsift.model.errors import InputError
from trialsift.model.queries.demographics import is_told_by_a_relative, read_patient
from trialsift.model.queries.diagnosis import main_diagnosis, saliences
from trialsift.model.queries.operators import blank, read_syntax
from trialsift.model.queries.roles import role_of
from trialsift.model.queries.spelling import suggest
from trialsift.model.queries.subtypes import with_whole_cancers
from trialsift.model.queries.words import is_telling
from trialsift.model.query import (
    MAX_QUERY_CHARACTERS,
    NO_EDITS,
    Edits,
    Query,
    QueryConcept,
    Reading,
    Role,
    Suggestion,
    synonyms_id,
)
from trialsift.model.text.tagger import Tagger
from trialsift.model.vocabulary.derived import gene_of
from trialsift.model.vocabulary.table import Vocabulary

# More words than this make a note, whose findings are the patient's rather than wishes.
NOTE_WORDS = 30
_WORD = re.compile(r"\w+(?:[-'.]\w+)*")
_MOST_ALTERNATIVES = 4


def read_query(text: str, vocabulary: Vocabulary, edits: Edits = NO_EDITS) -> Query:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InputError(
            f"The query has {len(text):,} characters, over the limit of {MAX_QUERY_CHARACTERS:,}; "
            "paste only the diagnosis, markers and treatment."
        )
    is_note = len(text.split()) > NOTE_WORDS
    syntax = read_syntax(text, is_note)
    patient, patient_spans = read_patient(syntax.wanted, is_note)
    query = Query(text, patient=patient, phrases=syntax.phrases, nct_ids=syntax.nct_ids, is_note=is_note)
    query.words = " ".join(syntax.wanted.replace('"', " ").split())

    tagger = tagger_of(vocabulary)
    mentions = [
        _chosen_reading(mention, text, vocabulary, edits)
        for mention in tagger.tag(syntax.wanted, typed=not is_note or text.islower())
        if not _is_about_the_person(mention, text, patient_spans, vocabulary)
    ]
    mentions = with_whole_cancers(mentions, blank(syntax.wanted, patient_spans), vocabulary, is_note)
    if is_told_by_a_relative(text) and all("family" in m.context for m in mentions if m.kind == "disease"):
        for mention in mentions:
            mention.context -= {"family"}
    # Without its synonyms, a name is only words.
    mentions = [mention for mention in mentions if synonyms_id(mention.id) not in edits.removed]
    kept = [mention for mention in mentions if edits.removed.isdisjoint((mention.id, gene_of(mention.id)))]
    query.concepts = [_concept(m, role_of(m, text, is_note), text, vocabulary) for m in kept]
    _lead_with_diagnosis(query, kept, vocabulary)
    for start, end in syntax.unwanted:
        _add_unwanted(query, start, end, tagger, edits)

    rest = blank(syntax.wanted, [*patient_spans, *((mention.start, mention.end) for mention in mentions)])
    others = [word for word in _WORD.finditer(rest) if is_telling(word[0])]
    query.other_words = list(dict.fromkeys(word[0] for word in others))
    for word in () if is_note else others:
        if replacement := suggest(text, *word.span(), vocabulary):
            query.suggestions.append(Suggestion(word.start(), word.end(), replacement))
    _settle_patient(query, vocabulary, edits)
    return query


@lru_cache(maxsize=2)
def tagger_of(vocabulary: Vocabulary) -> Tagger:
    return Tagger(vocabulary)


def _is_about_the_person(
    mention: Mention, text: str, patient_spans: list[tuple[int, int]], vocabulary: Vocabulary
) -> bool:
    """MeSH has headings for "male", "patients" and "therapy", which say nothing of what is sought."""
    if any(start <= mention.start and mention.end <= end for start, end in patient_spans):
        # The WM of "64 yo WM" is a white male.
        return not vocabulary.is_a(mention.id, NEOPLASMS) or mention.end - mention.start <= len("AAM")
    return mention.kind == "term" and not any(map(is_telling, text[mention.start : mention.end].split()))


def _readings(mention: Mention, text: str, vocabulary: Vocabulary) -> list[str]:
    name = vocabulary.lookup(text[mention.start : mention.end])
    return [split_term(term)[0] for term in name.readings] if name else []


def _chosen_reading(mention: Mention, text: str, vocabulary: Vocabulary, edits: Edits) -> Mention:
    if edits.chosen:
        mention.id = next(
            (one for one in _readings(mention, text, vocabulary) if one in edits.chosen), mention.id
        )
        mention.kind = vocabulary[mention.id].kind
    return mention


def _concept(mention: Mention, role: Role, text: str, vocabulary: Vocabulary) -> QueryConcept:
    others = (vocabulary[one] for one in _readings(mention, text, vocabulary) if one != mention.id)
    return QueryConcept(
        mention.id,
        vocabulary[mention.id].name,
        mention.kind,
        mention.start,
        mention.end,
        text[mention.start : mention.end],
        mention.polarity,
        role,
        [Reading(other.id, other.name, other.kind) for other in others][:_MOST_ALTERNATIVES],
    )


def _lead_with_diagnosis(query: Query, mentions: list[Mention], vocabulary: Vocabulary) -> None:
    pairs = zip(mentions, query.concepts, strict=True)
    had = [mention for mention, concept in pairs if concept.role != "ignored"]
    has_spread = query.patient.stage == "advanced" and "metasta" in query.text.lower()
    scores = saliences(had, query.text, has_spread, vocabulary)
    query.diagnosis = main_diagnosis(scores, vocabulary)
    most = max(scores.values(), default=1.0)
    query.salience = {disease: round(score / most, 2) for disease, score in scores.items()}
    if query.diagnosis is None:
        query.is_oncology = bool(query.with_role("sought", MARKER_KINDS))
        return
    query.is_oncology = vocabulary.is_a(query.diagnosis, NEOPLASMS)
    # In "melanoma with high tumor burden", the tumor is the melanoma.
    broader = vocabulary.ancestors(query.diagnosis)
    query.concepts = [c for c in query.concepts if c.id not in broader or c.role == "ignored"]
    for concept in query.concepts:
        if concept.id == query.diagnosis and concept.role != "ignored":
            concept.role = "sought"


def _add_unwanted(query: Query, start: int, end: int, tagger: Tagger, edits: Edits) -> None:
    """An unwanted name is unwanted under its other names too."""
    words = query.text[start:end]
    for mention in tagger.tag(words, typed=True):
        if mention.end - mention.start == len(words):
            if mention.id in edits.removed:
                return
            mention.start, mention.end = start, end
            query.concepts.append(_concept(mention, "unwanted", query.text, tagger.vocabulary))
    query.unwanted.append(words)


def _is_cancer_therapy(drug: str, vocabulary: Vocabulary) -> bool:
    return drug.startswith("class:") or vocabulary.is_a(split_term(drug)[0], CANCER_DRUGS)


def _settle_patient(query: Query, vocabulary: Vocabulary, edits: Edits) -> None:
    patient = query.patient
    had = [drug.id for drug in query.with_role("prior") if drug.polarity == "positive"]
    had += vocabulary[query.diagnosis].implies if query.diagnosis else ()
    # Only a cancer drug makes a cancer a treated one, and a note lists every tablet.
    counts_any = not (query.is_note or query.is_oncology) and patient.treated is None
    if any(counts_any or _is_cancer_therapy(drug, vocabulary) for drug in had):
        patient.treated = True
    if query.is_note and not query.is_oncology:
        patient.stage = patient.treated = None
    for edit, attribute in (("age", "age_years"), ("sex", "sex"), ("stage", "stage"), ("treated", "treated")):
        if edit in edits.removed:
            setattr(patient, attribute, None)

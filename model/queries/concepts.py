"""The concepts that a search looks for, each with its role, from a chart or from a patient's facts."""

from collections.abc import Iterator

from trialsift.model.concepts import Mention, Span, split_term
from trialsift.model.patient import Fact, Patient
from trialsift.model.queries.chart import Chart, Sentence, is_the_patients
from trialsift.model.queries.drugs import standing_of
from trialsift.model.queries.implied import MSI
from trialsift.model.queries.markers import is_result
from trialsift.model.queries.words import is_telling
from trialsift.model.query import Query, QueryConcept, Reading, Role
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.table import Vocabulary

_MOST_ALTERNATIVES = 4
_STANDINGS: dict[str, Role] = {"had": "prior", "never": "prior", "sought": "sought", "unrelated": "ignored"}


def readings_of(words: str, vocabulary: Vocabulary) -> list[str]:
    name = vocabulary.lookup(words)
    return [split_term(term)[0] for term in name.readings] if name else []


def concept_at(mention: Mention, span: Span, role: Role, text: str, vocabulary: Vocabulary) -> QueryConcept:
    words = text[span[0] : span[1]]
    others = (vocabulary[one] for one in readings_of(words, vocabulary) if one != mention.id)
    alternatives = [Reading(other.id, other.name, other.kind) for other in others][:_MOST_ALTERNATIVES]
    return QueryConcept(
        mention.id,
        vocabulary[mention.id].name,
        mention.kind,
        *span,
        words,
        mention.polarity,
        role,
        alternatives,
    )


def concepts_in(chart: Chart, text: str, is_note: bool) -> Iterator[QueryConcept]:
    """In a note, the findings beside the diagnosis count for less than they do among a few typed words."""
    tokens = {
        id(token.value): (token, sentence)
        for token, sentence in chart.tokens("disease", "drug", "marker", "procedure")
    }
    phrases = {
        at for token, _ in chart.tokens("cue", "extent", "therapy") for at in range(token.start, token.end)
    }
    denied = _denied_positions(chart)
    for mention in chart.mentions:
        role: Role
        if id(mention) in tokens:
            token, sentence = tokens[id(mention)]
            role, polarity = _role(token, sentence, chart, is_note), token.polarity
        elif (
            mention.kind == "term"
            and not {mention.start, mention.end - 1} <= phrases
            and any(map(is_telling, chart.text.written[mention.start : mention.end].split()))
        ):
            polarity = "negative" if mention.start in denied else "positive"
            role = "ignored" if mention.start in denied else "background" if is_note else "sought"
        else:
            continue
        concept = concept_at(mention, chart.span(mention.start, mention.end), role, text, chart.vocabulary)
        concept.polarity = polarity
        yield concept


def implied_concepts(query: Query, vocabulary: Vocabulary) -> Iterator[QueryConcept]:
    """Trials ask for dMMR, and a pathologist names the protein that is lost."""
    named = {concept.id for concept in query.concepts}
    for marker in query.patient.markers:
        if marker.id == MSI and marker.id not in named and marker.span:
            mention = Mention(MSI, "marker", *marker.span, marker.result)
            yield concept_at(mention, marker.span, "sought", query.text, vocabulary)


def _denied_positions(chart: Chart) -> set[int]:
    """Straight after a denial, and in the sections that are not about the patient."""
    after = {token.end + 1 for token, _ in chart.tokens("cue") if "negation" in token.roles}
    return after.union(
        *(
            range(one.start, one.end)
            for one in chart.sentences
            if one.section & {"family section", "allergy section"}
        )
    )


def _role(token: Token, sentence: Sentence, chart: Chart, is_note: bool) -> Role:
    if token.kind == "marker":
        if is_result(token, sentence, chart) or (
            "aim" in token.roles
            and standing_of(token, sentence) == "sought"
            and token.polarity == "positive"
            and not is_note
        ):
            return "sought"
        return (
            "background"
            if is_the_patients(token) and "bare" in token.roles and "aim" not in token.roles
            else "ignored"
        )
    if token.kind == "drug":
        role = _STANDINGS[standing_of(token, sentence)]
        return "background" if role == "sought" and is_note and "cancer drug" not in token.roles else role
    if not is_the_patients(token) or token.polarity == "negative" or "forgone" in token.context:
        return "ignored"
    return "background" if is_note or token.context.keys() & {"history", "prior", "past"} else "sought"


def concepts_of(patient: Patient, vocabulary: Vocabulary) -> Iterator[QueryConcept]:
    """For facts that no text states, which therefore have no place in one."""

    def concept(fact: Fact, role: Role, polarity: str = "positive") -> QueryConcept:
        return QueryConcept(fact.id, fact.name, vocabulary[fact.id].kind, 0, 0, fact.name, polarity, role)  # type: ignore[arg-type]

    if patient.diagnosis:
        yield concept(patient.diagnosis, "sought")
    yield from (concept(marker, "sought", marker.result) for marker in patient.markers)
    yield from (concept(drug, "sought") for drug in patient.sought)
    for had in (*patient.therapies, *patient.medications):
        yield concept(had, "prior" if vocabulary[had.id].kind == "drug" else "background")
    yield from (
        concept(drug, "prior", "negative") for drug in patient.never_had if vocabulary[drug.id].kind == "drug"
    )
    yield from (concept(finding, "background") for finding in patient.findings if finding.present)

"""From an expansion to one query for the engine: which trials match, and how each scores."""

from trialsift.expander.expansion.case import Case
from trialsift.expander.ranking.features import signals
from trialsift.expander.ranking.signal import scoring_clauses
from trialsift.expander.ranking.text import (
    WANTED_FIELDS,
    bm25,
    other_words,
    phrase,
    raw_query,
    required_phrase,
    shares_words,
)
from trialsift.expander.ranking.weights import weights_for
from trialsift.model import tags
from trialsift.model.concepts import BLOOD_CANCER, SOLID_TUMOR
from trialsift.model.errors import InputError
from trialsift.model.query import Query, Role
from trialsift.model.tags.checks import Check, Clause, any_of, fact, has, pooled

MOST_OPERATORS = 10
# Above any score that words can earn.
_ID_BOOST = 1000.0


def ranked_query(case: Case) -> Clause:
    query = case.query
    if len(query.phrases) + len(query.unwanted) > MOST_OPERATORS:
        raise InputError(
            f"The query has more than {MOST_OPERATORS} quoted phrases and -words; leave some out."
        )
    if case.expansion.arm.synonyms:
        ranked = _expanded(case)
    else:
        ranked = {"must": [raw_query(query)], "must_not": _unwanted_words(query)}
    ranked["filter"] = [
        *ranked.get("filter", ()),
        *(required_phrase(words) for words in query.phrases),
    ]
    if not query.nct_ids:
        return {"bool": ranked}
    by_id = {"bool": {"should": [{"terms": {field: query.nct_ids}} for field in ("nct_id", "former_ids")]}}
    return {"bool": {"should": [{"constant_score": {"filter": by_id, "boost": _ID_BOOST}}, {"bool": ranked}]}}


def _expanded(case: Case) -> Clause:
    query = case.query
    weights = weights_for(query, case.expansion.arm)
    unwanted = [
        has(tags.within(tags.ANYWHERE, concept.term)).clause() for concept in query.with_role("unwanted")
    ]
    return {
        # A phrase is enough to match by, but does not stand in for a diagnosis beside it.
        "filter": [matching(case)] if not query.phrases or _is_diagnosis_unquoted(query) else [],
        "should": scoring_clauses(signals(case), weights),
        "must_not": unwanted + _unwanted_words(query),
    }


def _is_diagnosis_unquoted(query: Query) -> bool:
    names = (concept.text for concept in query.concepts if concept.id == query.diagnosis)
    return any(all(name not in words for words in query.phrases) for name in names)


def _unwanted_words(query: Query) -> list[Clause]:
    return [phrase(words, WANTED_FIELDS) for words in query.unwanted]


def matching(case: Case) -> Clause:
    """With a diagnosis, a hit is a trial of that disease, or a basket with something else sought."""
    query, disease = case.query, case.disease
    sought = any_of(
        marker.mentioned | marker.family_at(tags.ANYWHERE) | marker.targeted for marker in case.markers
    )
    sought |= any_of(concept.anywhere for concept in case.drugs + case.topics)
    sought |= pooled(
        marker.gene_at(tags.REQUIRED) for marker in case.minor_markers if marker.polarity == "positive"
    )
    sought |= pooled(concept.at(tags.HEADLINE + tags.INTERVENTION) for concept in case.minor_concepts)
    if query.is_note:
        findings = (concept.id for concept in query.with_role("background", {"disease"}))
        sought |= has(tags.named(tags.HEADLINE + tags.INCLUSION, findings))
    options = [sought.clause()]
    if query.is_note:
        options.append(shares_words(case))
    elif query.other_words:
        options.append(other_words(query, "and" if disease or sought else "or"))
    neighbouring = _neighbouring(case)
    if disease is None:
        if not sought:
            options += [
                pooled(drug.anywhere for drug in case.prior).clause() if case.prior else raw_query(query)
            ]
        return {"bool": {"should": options + neighbouring}}
    by_disease = [(disease.anywhere | disease.parent | _other_diseases(case)).clause()]
    if disease.is_cancer:
        is_open = disease.basket | (fact(tags.UNREAD) & fact(tags.CANCER))
        options = [{"bool": {"filter": [is_open.clause(), {"bool": {"should": options}}]}}]
    else:
        # Outside oncology the vocabulary knows fewer spellings, and the words are the safety net.
        typed = next(concept.text for concept in query.concepts if concept.id == disease.id)
        by_disease.append(bm25(typed, ["title", "official_title", "conditions"], "and"))
        options = options if query.is_note else []
    return {"bool": {"should": by_disease + options + neighbouring}}


def _neighbouring(case: Case) -> list[Clause]:
    expansion = case.expansion
    conditions = has(tags.named(tags.HEADLINE, (one.id for one in expansion.added("conditions"))))
    options = [conditions.clause()] if conditions else []
    return [*options, {"ids": {"values": expansion.nearest}}] if expansion.nearest else options


def _other_diseases(case: Case) -> Check:
    """A second disease has trials of its own; but brain metastases, say, not those of another cancer."""
    query, kinds = case.query, (SOLID_TUMOR, BLOOD_CANCER)
    roles: tuple[Role, ...] = ("sought", "background") if query.is_note else ("sought",)
    others = {c.id for role in roles for c in query.with_role(role, {"disease"}) if c.id != query.diagnosis}
    cancers = {one for one in others if any(case.vocabulary.is_a(one, kind) for kind in kinds)}
    findings = has(tags.named(tags.SCOPE, others - cancers)) - has(tags.narrower(tags.HEADLINE, kinds))
    return has(tags.named(tags.SCOPE, cancers)) | findings

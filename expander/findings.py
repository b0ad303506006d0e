"""Signals from the patient's other findings, which a note has many of."""

from collections.abc import Iterator

from trialsift.expander.case import Case
from trialsift.expander.signal import Signal
from trialsift.model import tags
from trialsift.model.logic import fact, has, none_of

_MOST_FINDINGS = 40
_MOST_SUPERTYPES = 120
_PER_IDF_POINT = 0.1


def finding_signals(case: Case) -> Iterator[Signal]:
    query = case.query
    # A finding that is named twice counts twice.
    roles = ("background", "prior", "sought") if query.is_note and not query.is_oncology else ("background",)
    findings = [c for c in query.concepts if c.role in roles and c.polarity == "positive"]
    diseases = [finding.id for finding in findings if finding.kind == "disease"][:_MOST_FINDINGS]
    others = [finding.id for finding in findings if finding.kind != "disease"][:_MOST_FINDINGS]
    for feature, place, ids in (
        ("findings.title", tags.TITLE, diseases),
        ("findings.condition", tags.CONDITION, diseases),
        ("findings.inclusion", tags.INCLUSION, diseases),
        ("findings.other", tags.TITLE, others),
    ):
        if ids:
            # Scored by the engine, so that a rare finding counts for more than a common one.
            yield Signal(
                feature, {"match": {"tags": " ".join(tags.named(place, ids))}}, _PER_IDF_POINT, is_scored=True
            )
    if query.is_note and not query.is_oncology:
        yield from _whole_patient(case, diseases)


def _whole_patient(case: Case, diseases: list[str]) -> Iterator[Signal]:
    """Outside oncology the diagnosis is less sure, and what else a trial asks for decides more."""
    yield Signal("trial.not_cancer", none_of(fact(tags.CANCER).clause()))
    yield Signal("trial.observational", fact(tags.OBSERVATIONAL).clause())
    yield Signal("trial.few_criteria", fact(tags.FEW_CRITERIA).clause())
    if diseases:
        supertypes = (broader for disease in diseases for broader in case.vocabulary.ancestors(disease))
        had = list(dict.fromkeys([*diseases, *supertypes]))[:_MOST_SUPERTYPES]
        yield Signal("findings.scope", has(tags.named(tags.SCOPE, had)).clause())
        yield Signal("findings.subtype", has(tags.narrower(tags.HEADLINE, diseases)).clause())
        all_named = {"terms": tags.named(tags.TITLE, had), "minimum_should_match_field": "title_diseases"}
        yield Signal("findings.whole_title", {"terms_set": {"tags": all_named}})

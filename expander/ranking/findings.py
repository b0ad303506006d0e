"""Signals from the patient's other findings, which a note has many of."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from trialsift.expander.expansion.case import Case
from trialsift.expander.ranking.signal import Signal, halving
from trialsift.indexer.generations.bm25 import USUAL_K1
from trialsift.model import tags
from trialsift.model.tags.checks import fact, has, none_of
from trialsift.model.vocabulary.sorts import sorts_of

_MOST_FINDINGS = 20
_MOST_SUPERTYPES = 40
_PER_IDF_POINT = 0.1
# A trial that asks for this many things earns half of what one earns that asks for none.
_USUAL_DEMANDS = 4
_RESIDUAL, _METASTASIS = "D018365", "D009362"
_SETTLED = frozenset({"past", "treated", "controlled"})
_PRESSING = frozenset({"active", "uncontrolled", "symptomatic", "untreated"})
_SETTLED_SCALE = 0.3


def finding_signals(case: Case) -> Iterator[Signal]:
    query = case.query
    roles = ("background", "prior", "sought") if query.is_note and not query.is_oncology else ("background",)
    findings = [c for c in query.concepts if c.role in roles and c.polarity == "positive"]
    ids = Counter(finding.id for finding in findings)
    diseases = [one for one, _ in ids.most_common() if case.vocabulary[one].kind == "disease"]
    others = [one for one, _ in ids.most_common() if case.vocabulary[one].kind != "disease"]
    yield from _situation(case)
    for feature, section, named in (
        ("findings.condition", tags.CONDITION, diseases),
        ("findings.inclusion", tags.INCLUSION, diseases),
        ("findings.other", tags.TITLE, others),
    ):
        if named:
            # Scored by the engine, so that a rare finding counts for more than a common one.
            words = " ".join(tags.named(section, named[:_MOST_FINDINGS]))
            yield Signal(feature, {"match": {"tags": words}}, _PER_IDF_POINT, is_scored=True, k1=USUAL_K1)
    if query.is_note and not query.is_oncology:
        yield from _whole_patient(case, diseases)


def _situation(case: Case) -> Iterator[Signal]:
    """A trial that is made for where the cancer has spread, or for what treatment has left of it."""
    pressing, settled = set[str](), set[str]()
    for finding in case.query.patient.findings if case.query.is_oncology else ():
        if finding.present and (finding.id == _RESIDUAL or "spread" in sorts_of(finding.id, case.vocabulary)):
            is_settled = not _SETTLED.isdisjoint(finding.states) and _PRESSING.isdisjoint(finding.states)
            (settled if is_settled else pressing).add(finding.id)
    for ids, scale in ((pressing - {_METASTASIS}, 1.0), (settled - {_METASTASIS}, _SETTLED_SCALE)):
        if ids:
            yield Signal("findings.situation", has(tags.named(tags.HEADLINE, ids)).clause(), scale)


def _whole_patient(case: Case, diseases: list[str]) -> Iterator[Signal]:
    """Outside oncology the diagnosis is less sure, and what else a trial asks for decides more."""
    yield Signal("trial.not_cancer", none_of(fact(tags.CANCER).clause()))
    yield Signal("trial.observational", fact(tags.OBSERVATIONAL).clause())
    yield Signal("trial.few_demands", halving("demands", _USUAL_DEMANDS), is_scored=True)
    if diseases:
        had = _scopes_with_salience(case)
        best = [{"term": {"tags": {"value": tag, "boost": salience}}} for tag, salience in had.items()]
        yield Signal(
            "findings.best", {"dis_max": {"queries": best}}, _PER_IDF_POINT, is_scored=True, k1=USUAL_K1
        )
        yield Signal("findings.subtype", has(tags.narrower(tags.HEADLINE, diseases)).clause())
        every = {"terms": list(had), "minimum_should_match_field": "scope_size"}
        yield Signal("findings.whole_scope", {"terms_set": {"tags": every}})


def _scopes_with_salience(case: Case) -> dict[str, float]:
    """The tag of each disease that the patient has, or a supertype, and the most that speaks for it."""
    had: dict[str, float] = {}
    for disease, salience in sorted(case.query.salience.items(), key=lambda item: -item[1]):
        for tag in tags.named(tags.SCOPE, (disease, *case.vocabulary.ancestors(disease))):
            had.setdefault(tag, salience)
    return dict(islice(had.items(), _MOST_SUPERTYPES))

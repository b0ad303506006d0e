"""The Human PM flag as a filter, so that the engine can count and select by it."""

from trialsift.expander.expansion.case import Case
from trialsift.model.human_pm import Classifier
from trialsift.model.tags.checks import Clause, none_of


def human_pm_filter(case: Case) -> Clause:
    classifier = Classifier(case.markers)
    needed = classifier.coefficients.threshold - classifier.coefficients.intercept
    votes = []
    for check, weight in classifier.weighted:
        # The engine takes no negative scores, so such a weight is paid to the trials that fail the check.
        clause = check.clause() if weight >= 0 else none_of(check.clause())
        needed -= min(weight, 0)
        votes.append({"constant_score": {"filter": clause, "boost": abs(weight)}})
    total = {"bool": {"filter": classifier.required.clause(), "should": votes}}
    return {"function_score": {"query": total, "min_score": max(needed, 0)}}

"""Where each ranking weight starts, and stays unless the judgments say otherwise. Model-labelled.

The judged topics are few, and say nothing of prior therapy, stage or drugs sought.
"""

from trialsift.expander.ranking.weights import Profile

PRIOR_WEIGHTS = {
    "disease.headline": 0.8,
    "disease.title": 0.3,
    "disease.exact": 0.4,
    "disease.inclusion": 0.4,
    "disease.mentioned": 0.6,
    "disease.subject": 0.5,
    "disease.fits": 0.5,
    "disease.open": 0.7,
    "marker.headline": 0.8,
    "marker.required": 0.5,
    "marker.summary": 0.3,
    "marker.body": 0.2,
    "marker.mentioned": 0.6,
    "marker.change": 1.0,
    "marker.change_headline": 0.8,
    "marker.family": 0.3,
    "marker.any_state": 0.5,
    "marker.drug": 0.6,
    "marker.involved": 1.0,
    "both.named": 0.5,
    "both.selected": 1.0,
    "both.targeted": 0.7,
    "trial.profiling": 0.2,
    "trial.genomic": 0.1,
    "trial.drug_study": 0.2,
    "trial.treatment": 1.0,
    "trial.few_diseases": 1.0,
    "trial.for_children": 1.0,
    "drug.title": 0.7,
    "drug.studied": 2.0,
    "drug.mentioned": 1.2,
    "topic.headline": 1.5,
    "topic.mentioned": 0.7,
    "prior.required": 1.2,
    "prior.named": 2.0,
    "setting.line": 0.8,
    "setting.stage": 0.3,
    "recommended.tie": 0.01,
    "recommended.hint": 1.0,
    "findings.title": 0.5,
    "findings.condition": 0.5,
    "findings.inclusion": 0.3,
    "findings.other": 0.3,
    "findings.best": 1.5,
    "findings.subtype": 0.2,
    "findings.whole_scope": 0.5,
    "trial.not_cancer": 0.5,
    "trial.observational": 0.2,
    "trial.few_demands": 1.5,
    "text.other_words": 3.0,
    "text.names": 0.5,
    "text.markers": 0.5,
    "text.title": 0.5,
    "text.keywords": 0.3,
    "text.description": 0.3,
    "text.conditions": 0.5,
    "text.summary": 0.5,
    "text.inclusion": 0.5,
    "conflict.disease": 3.0,
    "conflict.marker": 3.0,
    "conflict.variant": 3.0,
    "conflict.other_marker": 0.5,
    "conflict.prior": 3.0,
    "conflict.again": 1.5,
    "conflict.line": 3.5,
    "conflict.stage": 2.5,
    "conflict.early": 2.0,
    "conflict.finding": 0.4,
    "conflict.person": 1.5,
}

# A weight keeps this share of its prior, whatever a few dozen noisy topics say.
_FLOOR, _FIRM_FLOOR = 0.3, 0.8
# What an oncologist would insist on, and TREC's assessors were not asked to reward.
_FIRM = (
    "conflict.",
    "prior.",
    "setting.",
    "drug.",
    "topic.",
    "marker.change",
    "marker.required",
    "both.selected",
    "disease.headline",
)


def floors(profile: Profile) -> list[float]:
    # The diagnosis of a note outside oncology is a guess, so there only conflicts are firm.
    firm, floor = ("conflict.", _FLOOR / 3) if profile == "general note" else (_FIRM, _FLOOR)
    return [
        prior * (_FIRM_FLOOR if name.startswith(firm) else floor) for name, prior in PRIOR_WEIGHTS.items()
    ]

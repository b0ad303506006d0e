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
    "minor.marker": 1.5,
    "minor.wild_type": 0.3,
    "minor.concept": 1.0,
    "both.named": 0.5,
    "both.selected": 1.0,
    "both.targeted": 0.7,
    "trial.profiling": 0.2,
    "trial.genomic": 0.1,
    "trial.drug_study": 0.2,
    "trial.treatment": 1.0,
    "trial.treats": 1.5,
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
    "recommended.conditions": 1.5,
    "findings.situation": 2.5,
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
    "text.words": 2.0,
    "text.markers": 0.5,
    "conflict.disease": 2.5,
    "conflict.marker": 2.5,
    "conflict.variant": 3.0,
    "conflict.other_marker": 0.5,
    "conflict.prior": 2.0,
    "conflict.again": 1.5,
    "conflict.line": 2.5,
    "conflict.stage": 2.0,
    "conflict.early": 2.0,
    "conflict.observational": 4.0,
    "conflict.person": 1.5,
    "entry.no_failure": 2.0,
    "entry.no_firm_failure": 3.0,
    "entry.one_failure_at_most": 1.0,
    "entry.share_passed": 2.0,
    "entry.few_unknown": 0.5,
    "asks.marker": 1.0,
    "asks.drug": 1.0,
    "asks.finding": 0.5,
    "asks.stage": 0.3,
    "asks.therapy": 0.5,
    "needs_no.marker": 2.0,
    "needs_no.drug": 1.5,
    "needs_no.finding": 1.0,
    "needs_no.diagnosis": 0.7,
    "overlap.conditions": 0.5,
    "overlap.inclusion": 0.5,
    "overlap.whole_conditions": 0.5,
    "overlap.whole_title": 0.5,
    "overlap.whole_inclusion": 0.5,
    "overlap.none_denied": 0.5,
    "overlap.none_excluded": 0.3,
}

# A weight keeps this share of its prior, whatever a few dozen noisy topics say.
_FLOOR, _FIRM_FLOOR = 0.3, 0.8
# What an oncologist would insist on, and TREC's assessors were not asked to reward.
_FIRM = (
    "conflict.",
    "entry.no_",
    "needs_no.marker",
    "needs_no.drug",
    "asks.drug",
    "findings.situation",
    "trial.treats",
    "minor.",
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
    # Outside oncology the diagnosis is a guess and criteria are read less well, so there little is firm.
    firm: tuple[str, ...]
    firm, floor = (_FIRM, _FLOOR) if profile.startswith("cancer") else (("conflict.", "minor."), _FLOOR / 3)
    if profile == "general":
        firm += ("drug.", "topic.", "disease.headline")
    return [
        prior * (_FIRM_FLOOR if name.startswith(firm) else floor) for name, prior in PRIOR_WEIGHTS.items()
    ]

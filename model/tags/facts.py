"""Facts about a whole trial: its scope and its kind."""

import re

from trialsift.model import tags
from trialsift.model.concepts import NEOPLASMS, SOLID_TUMOR, Mention
from trialsift.model.tags.layout import Layout, pack_span
from trialsift.model.trial import DRUG_TYPES, Trial
from trialsift.model.vocabulary.table import Vocabulary

_GENOMIC_WORDS = (" mutation", " genomic", " molecular ", " sequencing", " gene expression", " genetic alter")
_PROFILING_WORDS = re.compile(
    "molecular|genom|genetic|mutation|sequenc|profil|biomarker|personali[sz]|precision"
)
# For a record that does not give its type.
_OBSERVING_WORDS = re.compile(
    r"\b(?:observational|non.?interventional|real.(?:world|life)|rwe|retrospective|registry)\b"
)
_DOSE_WORDS = re.compile(r" (?:phase (?:[123]|i+)[ab]?|dose|pharmacokinetics) ")


def trial_facts(
    trial: Trial,
    layout: Layout,
    folded: str,
    mentions: dict[str, list[Mention]],
    found: dict[str, int],
    vocabulary: Vocabulary,
) -> dict[str, int]:
    """Tags with the span that shows each, or 0. `found` holds the tags of the trial's concepts."""
    headline = [m for section in tags.HEADLINE for m in mentions[section] if m.kind == "disease"]
    facts = _scope(headline, mentions[tags.INCLUSION], found, vocabulary)
    drugs = [
        m.id for section in (tags.TITLE, tags.INTERVENTION) for m in mentions[section] if m.kind == "drug"
    ]
    is_cancer = any(tag in found for tag in tags.within(tags.HEADLINE + tags.KEYWORD, NEOPLASMS)) or (
        not headline and any(tag in found for tag in tags.within(tags.INCLUSION, NEOPLASMS))
    )
    holds = {
        tags.UNREAD: not headline,
        tags.CANCER: is_cancer,
        tags.OBSERVATIONAL: trial.study_type == "OBSERVATIONAL"
        or (not trial.study_type and bool(_OBSERVING_WORDS.search(folded, 0, layout.ends[0]))),
        tags.DRUG_STUDY: bool(
            drugs
            or any(given.type in DRUG_TYPES for given in trial.interventions)
            or _DOSE_WORDS.search(folded, 0, layout.ends[0])
        ),
    }
    if is_cancer:
        holds[tags.MARKER_LED] = any(
            tag[0] == tags.REQUIRED and not tag.endswith("~negative") for tag in found
        )
        holds[tags.PROFILING] = bool(_PROFILING_WORDS.search(folded, 0, layout.ends[0]))
        holds[tags.GENOMIC] = any(word in folded for word in _GENOMIC_WORDS)
        holds[tags.TARGETED_STUDY] = any(
            broader.startswith("class:") for drug in drugs for broader in (drug, *vocabulary.ancestors(drug))
        )
    return facts | {fact: 0 for fact, is_true in holds.items() if is_true}


def _scope(
    headline: list[Mention], inclusion: list[Mention], found: dict[str, int], vocabulary: Vocabulary
) -> dict[str, int]:
    """A trial of "lung cancer" and "NSCLC" is not one for every lung cancer, but a basket stays a basket."""
    scope: dict[str, int] = {}
    baskets = (m for m in inclusion if m.id == SOLID_TUMOR and f"{tags.INCLUSION}:{SOLID_TUMOR}" in found)
    for mention in headline or [
        m for m in inclusion if m.kind == "disease" and f"{tags.INCLUSION}:{m.id}" in found
    ]:
        sections = tags.HEADLINE if headline else tags.INCLUSION
        if mention.id == SOLID_TUMOR or not any(
            tag in found for tag in tags.narrower(sections, [mention.id])
        ):
            # A subtype that only adds markers or a drug, as triple-negative does, takes in any histology.
            disease = vocabulary[mention.id]
            taken_in = (disease.id, *disease.parents) if disease.implies else (disease.id,)
            scope |= dict.fromkeys(tags.named(tags.SCOPE, taken_in), pack_span(mention.start, mention.end))
    if basket := next(baskets, None):
        scope.setdefault(f"{tags.SCOPE}:{SOLID_TUMOR}", pack_span(basket.start, basket.end))
    return scope

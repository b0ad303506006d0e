"""Facts about a whole trial: its scope, the stage and line of treatment that it is for, its kind."""

import re

from trialsift.model import tags
from trialsift.model.concepts import NEOPLASMS, SOLID_TUMOR, Mention
from trialsift.model.layout import Layout, pack_span
from trialsift.model.tagging.setting import find_setting
from trialsift.model.trial import DRUG_TYPES, Trial
from trialsift.model.vocabulary import Vocabulary

_GENOMIC_WORDS = (" mutation", " genomic", " molecular ", " sequencing", " gene expression", " genetic alter")
_PROFILING_WORDS = re.compile(
    "molecular|genom|genetic|mutation|sequenc|profil|biomarker|personali[sz]|precision"
)
_FEW_CRITERIA = 600
_DOSE_WORDS = re.compile(r" (?:phase (?:[123]|i+)[ab]?|dose|pharmacokinetics) ")
# Criteria that ask for no earlier treatment of any kind, rather than none with some drug or lately.
_ANY_THERAPY = (
    r"(?:any |prior |previous |systemic ){1,3}(?:anti ?(?:cancer|tumou?r) )?(?:therapy|therapies|treatment)"
    r"(?= for (?!at |more |less )| in the (?!last|past|prev)|  +(?! |including|within|such|e g|except"
    r"|chemo|radi|\d+ (?:da|we|mo)))"
)
_ASKS_NO_THERAPY = re.compile(
    rf" (?:no|not|never) (?:have )?(?:previously )?(?:received |had )?{_ANY_THERAPY}"
    r"| (?:previously untreated|(?:treatment|therapy) naive)(?= (?!brain|cns|lesion|metastases|target|or "
    r"|\w+ may ))"
)
_BARS_THERAPY = re.compile(rf"  (?:(?:has |have )?received )?(?=(?:\w+ ){{1,2}}systemic){_ANY_THERAPY}")
_SETTING_REACH = 600


def trial_facts(
    trial: Trial,
    layout: Layout,
    folded: str,
    mentions: dict[str, list[Mention]],
    found: dict[str, int],
    vocabulary: Vocabulary,
) -> dict[str, int]:
    """Tags with the span that shows each, or 0. `found` holds the tags of the trial's concepts."""
    headline = [m for place in tags.HEADLINE for m in mentions[place] if m.kind == "disease"]
    facts = _scope(headline, mentions[tags.INCLUSION], found)
    drugs = [m.id for place in (tags.TITLE, tags.INTERVENTION) for m in mentions[place] if m.kind == "drug"]
    is_cancer = any(tag in found for tag in tags.within(tags.HEADLINE + tags.KEYWORD, NEOPLASMS)) or (
        not headline and any(tag in found for tag in tags.within(tags.INCLUSION, NEOPLASMS))
    )
    holds = {
        tags.UNREAD: not headline,
        tags.CANCER: is_cancer,
        tags.FEW_CRITERIA: 0 < len(trial.inclusion) + len(trial.exclusion) < _FEW_CRITERIA,
        tags.OBSERVATIONAL: trial.study_type == "OBSERVATIONAL",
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
        facts |= _setting(layout, folded)
    return facts | {fact: 0 for fact, is_true in holds.items() if is_true}


def _scope(headline: list[Mention], inclusion: list[Mention], found: dict[str, int]) -> dict[str, int]:
    """A trial of "lung cancer" and "NSCLC" is not one for every lung cancer, but a basket stays a basket."""
    scope = {}
    baskets = (m for m in inclusion if m.id == SOLID_TUMOR and f"{tags.INCLUSION}:{SOLID_TUMOR}" in found)
    for mention in headline or [
        m for m in inclusion if m.kind == "disease" and f"{tags.INCLUSION}:{m.id}" in found
    ]:
        places = tags.HEADLINE if headline else tags.INCLUSION
        if mention.id == SOLID_TUMOR or not any(tag in found for tag in tags.narrower(places, [mention.id])):
            scope[f"{tags.SCOPE}:{mention.id}"] = pack_span(mention.start, mention.end)
    if basket := next((m for m in baskets if not m.context & {"history", "negation", "exception"}), None):
        scope.setdefault(f"{tags.SCOPE}:{SOLID_TUMOR}", pack_span(basket.start, basket.end))
    return scope


def _setting(layout: Layout, folded: str) -> dict[str, int]:
    """The headline decides; where it is silent, the first inclusion criteria do."""
    start, end = layout.bounds(tags.INCLUSION)
    setting = _setting_in(folded, 0, layout.bounds(tags.CONDITION)[1])
    from_criteria = _setting_in(folded, start, min(end, start + _SETTING_REACH))
    # Criteria use these words mostly of therapy that is over.
    from_criteria.pop(tags.UNTREATED, None)
    from_criteria.pop(tags.EARLY, None)
    # Each search starts in the gap before its section, and may end in the gap after it.
    naive = _ASKS_NO_THERAPY.search(folded, start - 1, end) or _BARS_THERAPY.search(
        folded, end - 2, layout.bounds(tags.EXCLUSION)[1]
    )
    if naive:
        from_criteria[tags.UNTREATED] = pack_span(naive.end() - len(naive[0].lstrip()), naive.end())
    for pair in ((tags.ADVANCED, tags.EARLY), (tags.UNTREATED, tags.PRETREATED)):
        if setting.keys().isdisjoint(pair):
            setting |= {fact: from_criteria[fact] for fact in pair if fact in from_criteria}
    return setting


def _setting_in(folded: str, start: int, end: int) -> dict[str, int]:
    return {f"is:{kind}": pack_span(*span) for kind, span in find_setting(folded, start, end).items()}

"""Whether a trial wants, bars or merely allows what one of its sentences names."""

from msgspec.structs import replace

from trialsift.model import tags
from trialsift.model.concepts import MARKER_KINDS, Mention

TARGETED_THERAPY = "D058990"
_CRITERIA = tags.INCLUSION + tags.EXCLUSION
# With one of these, a bar holds only for some of the patients who have the thing.
_PARTIAL = frozenset({"cohort", "conditional", "aside", "qualified"})
_PARTIAL_FOR_DRUGS = _PARTIAL | {"passing", "hypothetical", "wish", "jointly"}
# "Untreated brain metastases" and "brain metastases, unless treated" say the same.
WORSE_FORM = frozenset({"severe", "waiver"})
_NOT_HAD = frozenset({"conditional", "aside", "hypothetical", "wish"})


def stance(section: str, mention: Mention) -> tuple[str, str]:
    """The section that a mention is filed under, and its term there."""
    context = mention.context
    is_marker = mention.kind in MARKER_KINDS
    # "BRAF wild-type" is a finding to match; "no prior docetaxel" is a bar on docetaxel.
    is_denied = mention.polarity == "negative" and not is_marker
    term = mention.term if is_marker else mention.id
    if "aim" in context and (section in _CRITERIA or mention.polarity == "negative"):
        return tags.ALLOWED, mention.id
    if "optional" in context and (section in _CRITERIA or is_marker):
        return tags.ALLOWED, term
    if section not in _CRITERIA:
        is_left_out = "barring" in context or ("exception" in context and mention.kind == "disease")
        if is_left_out and section == tags.TITLE:
            return tags.EXCLUSION, term
        if is_denied:
            return tags.EXCLUSION if "prior" in context else tags.BODY, term
        return tags.PRIOR if _is_asked_for(mention) else section, term

    if "incidental" in context and not is_marker:
        return tags.ALLOWED, term
    if (
        "conditional" in context
        and is_marker
        and (mention.polarity == "negative" or section == tags.EXCLUSION)
    ):
        return tags.ALLOWED, term
    if "demand" in context and section == tags.EXCLUSION:
        if mention.polarity != "negative":
            return tags.ALLOWED, term
        section = tags.INCLUSION
    is_admitted = "admission" in context
    is_barred = "barring" in context or (section == tags.EXCLUSION and not is_admitted)
    if "permission" in context or "family" in context or (is_admitted and section == tags.EXCLUSION):
        return tags.BODY if is_marker and section == tags.INCLUSION else tags.ALLOWED, term
    if "exception" in context:
        # The exception to "no other cancer" is allowed; the exception to "any solid tumor" is barred.
        is_barred = not is_barred and "denial" not in context
    elif is_denied:
        is_barred = not is_barred
    elif not is_barred:
        return tags.PRIOR if _is_asked_for(mention) else section, term
    return tags.EXCLUSION if is_barred and _bars_everyone(mention) else tags.ALLOWED, term


def _bars_everyone(mention: Mention) -> bool:
    context = mention.context
    if mention.kind != "drug":
        is_only_named = "bare" in context and ("altered" not in context or "pending" in context)
        return not is_only_named and context.isdisjoint(_PARTIAL) and context.isdisjoint(WORSE_FORM)
    # Criteria name drugs for many reasons; a bar must speak of having had one.
    is_subject = "embedded" not in context and mention.id != TARGETED_THERAPY
    is_about_it = is_subject or "prior" in context or "use" in context
    return is_about_it and context.isdisjoint(_PARTIAL_FOR_DRUGS)


def _is_asked_for(mention: Mention) -> bool:
    """Whether patients must have had this drug. "Six months after X" sets a date, and does not ask for X."""
    context = mention.context
    if mention.kind != "drug" or "prior" not in context or not context.isdisjoint(_NOT_HAD):
        return False
    return "timed" not in context or "failure" in context


def is_barred_if_severe(section: str, mention: Mention) -> bool:
    return stance(section, replace(mention, context=mention.context - WORSE_FORM))[0] == tags.EXCLUSION


def is_welcome(section: str, mention: Mention) -> bool:
    """Whether a criterion says that patients with this may enter, rather than naming it in passing."""
    context = mention.context
    if "timed" in context and mention.kind == "drug":
        return False
    if "optional" in context or "permission" in context:
        return "negation" not in context or mention.kind != "drug"
    is_excepted = "exception" in context and (section == tags.EXCLUSION or "denial" in context)
    if mention.kind != "drug":
        return is_excepted or (section == tags.INCLUSION and "conditional" in context)
    # Whoever must wait out a drug may have had it.
    return "admission" in context or ("passing" not in context if is_excepted else "washout" in context)

"""Whether a trial wants, bars or merely allows what one of its sentences names."""

from trialsift.model import tags
from trialsift.model.concepts import MARKER_KINDS, Mention

_CRITERIA = tags.INCLUSION + tags.EXCLUSION


def stance(place: str, mention: Mention) -> tuple[str, str]:
    """The place that a mention is filed under, and its term there."""
    context = mention.context
    is_marker = mention.kind in MARKER_KINDS
    # "BRAF wild-type" is a finding to match; "no prior docetaxel" is a bar on docetaxel.
    is_denied = mention.polarity == "negative" and not is_marker
    term = mention.term if is_marker else mention.id
    if "aim" in context and (place in _CRITERIA or mention.polarity == "negative"):
        return tags.ALLOWED, mention.id
    if "optional" in context and (place in _CRITERIA or is_marker):
        return tags.ALLOWED, term
    if place not in _CRITERIA:
        if "barring" in context and place == tags.TITLE:
            return tags.EXCLUSION, term
        if is_denied:
            return tags.EXCLUSION if "prior" in context else tags.BODY, term
        return tags.PRIOR if mention.kind == "drug" and "prior" in context else place, term

    if "incidental" in context and not is_marker:
        return tags.ALLOWED, term
    if "conditional" in context and is_marker and (mention.polarity == "negative" or place == tags.EXCLUSION):
        return tags.ALLOWED, term
    if "demand" in context and place == tags.EXCLUSION:
        if mention.polarity != "negative":
            return tags.ALLOWED, term
        place = tags.INCLUSION
    is_admitted = "admission" in context
    is_barred = "barring" in context or (place == tags.EXCLUSION and not is_admitted)
    if "permission" in context or "family" in context or (is_admitted and place == tags.EXCLUSION):
        return tags.BODY if is_marker and place == tags.INCLUSION else tags.ALLOWED, term
    is_passing = "bare" in context or (mention.kind == "drug" and "passing" in context)
    if is_passing and (is_barred or is_denied):
        return tags.ALLOWED, term
    if "exception" in context:
        # The exception to "no other cancer" is allowed; the exception to "any solid tumor" is barred.
        return tags.ALLOWED if is_barred or "denial" in context else tags.EXCLUSION, term
    if is_denied:
        return tags.ALLOWED if is_barred else tags.EXCLUSION, term
    if is_barred:
        return tags.EXCLUSION, term
    return tags.PRIOR if mention.kind == "drug" and "prior" in context else place, term

"""Whether a trial wants, bars or merely allows what one of its sentences names."""

from msgspec.structs import replace

from trialsift.model import tags
from trialsift.model.concepts import MARKER_KINDS, Mention

_CRITERIA = tags.INCLUSION + tags.EXCLUSION
# With one of these, a bar holds only for some of the patients who have the thing.
_PARTIAL = frozenset({"bare", "cohort", "conditional", "aside", "severe", "qualified"})
_PARTIAL_FOR_DRUGS = _PARTIAL | {"passing", "hypothetical", "wish"}
_NOT_HAD = frozenset({"conditional", "aside", "hypothetical", "wish"})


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
        return tags.PRIOR if _is_asked_for(mention) else place, term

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
    if "exception" in context:
        # The exception to "no other cancer" is allowed; the exception to "any solid tumor" is barred.
        is_barred = not is_barred and "denial" not in context
    elif is_denied:
        is_barred = not is_barred
    elif not is_barred:
        return tags.PRIOR if _is_asked_for(mention) else place, term
    return tags.EXCLUSION if is_barred and _bars_everyone(mention) else tags.ALLOWED, term


def _bars_everyone(mention: Mention) -> bool:
    context = mention.context
    if mention.kind != "drug":
        return context.isdisjoint(_PARTIAL)
    # Criteria name drugs for many reasons; a bar must speak of having had one.
    is_about_it = "embedded" not in context or "prior" in context or "use" in context
    return is_about_it and context.isdisjoint(_PARTIAL_FOR_DRUGS)


def _is_asked_for(mention: Mention) -> bool:
    """Whether patients must have had this drug. "Six months after X" sets a date, and does not ask for X."""
    context = mention.context
    if mention.kind != "drug" or "prior" not in context or not context.isdisjoint(_NOT_HAD):
        return False
    return "timed" not in context or "failure" in context


def is_barred_if_severe(place: str, mention: Mention) -> bool:
    return stance(place, replace(mention, context=mention.context - {"severe"}))[0] == tags.EXCLUSION


def is_welcome(place: str, mention: Mention) -> bool:
    """Whether a criterion says that patients with this may enter, rather than naming it in passing."""
    context = mention.context
    if "timed" in context and mention.kind == "drug":
        return False
    if "optional" in context or "permission" in context:
        return "negation" not in context or mention.kind != "drug"
    if mention.kind != "drug":
        return place == tags.INCLUSION and "conditional" in context
    is_excepted = "exception" in context and (place == tags.EXCLUSION or "denial" in context)
    return "admission" in context or (is_excepted and "passing" not in context)

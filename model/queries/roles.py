"""What each concept is to the patient: sought, already tried, background, or not the patient's at all."""

import re

from trialsift.model.concepts import MARKER_KINDS, Mention
from trialsift.model.query import Role

_CURRENTLY_ON = re.compile(r"(?<!trial )(?<!trials )(?<!study )(?<!studies )\bon $", re.I)
_NOT_THE_PATIENTS = frozenset({"family", "in_relative", "barring", "allergy", "pending", "hypothetical"})


def role_of(mention: Mention, text: str, is_note: bool) -> Role:
    context = mention.context
    is_barred_aim = "aim" in context and mention.polarity == "negative"
    if context & _NOT_THE_PATIENTS or is_barred_aim:
        return "ignored"
    if mention.kind in MARKER_KINDS:
        return "background" if is_note and "bare" in context and mention.polarity == "positive" else "sought"
    if mention.kind == "drug":
        if "wish" in context:
            return "sought"
        is_taken = (
            is_note
            or "prior" in context
            or _CURRENTLY_ON.search(text, max(0, mention.start - 3), mention.start)
        )
        return "prior" if is_taken or mention.polarity == "negative" else "sought"
    if mention.polarity == "negative":
        return "ignored"
    return "background" if is_note or context & {"history", "prior", "resolved"} else "sought"

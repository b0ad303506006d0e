"""Reads the state of a cancer that a virus or a drug names: `HPV-negative`, `platinum-sensitive`.

Each is one marker with two polarities, so that a trial for the opposite state is a conflict.
"""

import re
from collections.abc import Iterator

from trialsift.model.concepts import PLATINUM_RESISTANCE, Mention
from trialsift.model.text.names.doubt import Doubt

_HPV, _HPV_STATUS = "D030361", "marker:p16"
_PLATINUM = "D010984"

_HPV_RESULT = re.compile(
    r"(?: \(hpv\))?(?:[ -]?1[68])?(?: ?/ ?p16| status:?| is)?[ -]?"
    r"(?:(?P<positive>positive|pos\b|associated|related|driven|mediated|\(\+\)|\+)"
    r"|negative|neg\b|unrelated|independent|\(-\))"
    r"(?P<either>(?: or | and |/)(?:neg|pos|-))?"
)
# Trials for resistant disease often bar refractory disease, so that is a third state.
_RESPONSE = re.compile(
    r"(?:[ -]refractory(?: or | and |/))?[ -]?(?P<state>resistant|sensitive)\b"
    r"(?P<either>(?: or | and |, |/)-?(?:resistant|sensitive))?"
)


def with_states(names: list[Mention], doubt: Doubt) -> Iterator[Mention]:
    for name in names:
        if name.id == _HPV and doubt.names_a_cancer:
            yield from _hpv_status(name, doubt.lowered)
            continue
        yield name
        if name.id == _PLATINUM and (said := _RESPONSE.match(doubt.lowered, name.end)) and not said["either"]:
            is_resistant = said["state"] == "resistant"
            yield Mention(
                PLATINUM_RESISTANCE,
                "marker",
                name.start,
                said.end(),
                "positive" if is_resistant else "negative",
            )


def _hpv_status(name: Mention, lowered: str) -> list[Mention]:
    """A positive tumour is an infection as well, which is all that a trial of a vaccine may name."""
    result = _HPV_RESULT.match(lowered, name.end)
    is_denied = name.polarity == "negative" or lowered.endswith(("non-", "non "), 0, name.start)
    if not is_denied and (result is None or result["either"]):
        return [name]
    status = Mention(_HPV_STATUS, "marker", name.start, result.end() if result else name.end)
    if result and result["positive"] and not is_denied:
        return [name, status]
    status.polarity = "negative"
    return [status]

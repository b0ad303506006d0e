"""When a thing happened, from the dates beside it."""

import re
from datetime import date, timedelta

from trialsift.model.queries.chart import Chart
from trialsift.model.text.tokens import Token

_AGO = re.compile(r" (?:ago|earlier|prior|before)\b")
_LAST = re.compile(r"\b(?:(?:last|this) (week|month|year)|(yesterday|today))\b")
_DAYS_BACK = {"week": 7, "month": 30, "year": 365}
_HEADER = 160
_FULL = len("yyyy-MM-dd")


def date_of_note(chart: Chart) -> str:
    """A whole date near the top, unless the chart goes on to later ones."""
    dates = [token for token, _ in chart.tokens("date")]
    stated = max(
        (token.value for token in dates if token.start < _HEADER and len(token.value) == _FULL), default=""
    )
    is_birth = (
        any(word in chart.text.folded[:_HEADER] for word in ("dob", "birth", "born")) and len(dates) == 1
    )
    return "" if is_birth or any(token.value[:7] > stated[:7] for token in dates) else stated


def latest_date(tokens: list[Token], chart: Chart, today: date) -> str:
    """Of those that the tokens state, or count back to."""
    found = [token.value for token in tokens if token.kind == "date"]
    for token in tokens:
        if "time" in token.roles and _AGO.match(chart.text.folded, token.end):
            days = min(token.value.days, 40_000)
            found.append(
                (today - timedelta(days)).isoformat()[
                    : 4 if token.value.unit == "year" and days > 1100 else _FULL
                ]
            )
    if tokens and (said := _LAST.search(chart.text.folded, tokens[0].start, tokens[-1].end)):
        found.append(
            (today - timedelta(_DAYS_BACK.get(said[1], 0))).isoformat()[: 4 if said[1] == "year" else _FULL]
        )
    return max((one for one in found if "1900" <= one[:4] <= str(today.year)), default="")

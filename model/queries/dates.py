"""When a thing happened, from the dates beside it."""

import re
from datetime import date, timedelta

from trialsift.model.queries.chart import Chart, Sentence
from trialsift.model.text.tokens import TREATMENTS, Token

_AGO = re.compile(r" (?:ago|earlier|prior|before)\b")
_LAST = re.compile(r"\b(?:(?:last|this) (week|month|year)|(yesterday|today))\b")
_EVENT = re.compile(r"\b(?:dob|birth|born|dx|diagnosed|since|in|on) +$")
_DAYS_BACK = {"week": 7, "month": 30, "year": 365}
_HEADER = 160
_FULL = len("yyyy-MM-dd")


def date_of_note(chart: Chart, today: date) -> str:
    """A whole date near the top that dates no event, unless the chart goes on to later ones."""
    dates = [
        (token, sentence) for token, sentence in chart.tokens("date") if token.value <= today.isoformat()
    ]
    stated: str = max(
        (token.value for token, sentence in dates if _heads_the_note(token, sentence, chart)), default=""
    )
    return "" if any(token.value[:7] > stated[:7] for token, _ in dates) else stated


def _heads_the_note(day: Token, sentence: Sentence, chart: Chart) -> bool:
    if day.start >= _HEADER or len(day.value) != _FULL:
        return False
    is_an_event = _EVENT.search(chart.text.folded, max(0, day.start - 16), day.start)
    return not is_an_event and all(one.kind not in (*TREATMENTS, "extent") for one in sentence.tokens)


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

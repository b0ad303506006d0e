"""Drugs that were given together, and what the chart says around them."""

import re
from datetime import date

from msgspec import Struct

from trialsift.model.concepts import split_term
from trialsift.model.patient import Extent, Outcome
from trialsift.model.queries.chart import Chart, Sentence
from trialsift.model.queries.dates import latest_date
from trialsift.model.text.tokens import Token
from trialsift.model.vocabulary.sorts import RADIOTHERAPY, is_one_of, sorts_of
from trialsift.model.vocabulary.table import Vocabulary

LINE_LABELS = {"first line": 1, "second line": 2, "third line": 3, "fourth line": 4, "fifth line": 5}

_OUTCOMES: dict[str, Outcome] = {"failure": "progressed", "intolerant": "intolerant", "ongoing": "ongoing"}
_TOGETHER = re.compile(r"(?:[ +/(-]|with|w\b|concurrent|concomitant|weekly|wkly|\d+ ?(?:gy|fx)?){0,12}")
_STOPPED_FOR = re.compile(
    r"\b(?:stopped|discontinued|d/?c'?d) (?:early )?(?:for|due to|because of|owing to|2/2) "
    r"(?P<harm>\w*toxicit|side.effect|adverse|intoleran)?"
)
_BEGUN = re.compile(r"\b(?:since|start(?:ed|ing)|beg[au]n|initiated)(?: in| on)? $")
_BEGUN_REACH = 16
# One name for different regimens, by the cancer.
_HOMONYMS = {
    "drug:tc-regimen": {"breast cancer": "docetaxel/cyclophosphamide", "gynecologic cancer": "CarboTaxol"},
    "drug:ep-regimen": {"germ cell tumor": "cis/etop"},
}


class Regimen(Struct):
    """Drugs given together."""

    sentence: Sentence
    # What the chart had last said of the disease.
    phase: Extent | None
    tokens: list[Token] = []
    # By id, each with the token that names it or its regimen.
    drugs: dict[str, Token] = {}
    # Since the regimen before, the chart has told of a setback; in this sentence; or of a remission.
    follows_a_setback: bool = False
    answers_a_setback: bool = False
    follows_a_remission: bool = False
    # Only a comma or an "and" parts it from the one before.
    is_listed: bool = False
    is_for_another_cancer: bool = False
    is_adjuvant: bool = False
    # Its own sentence says that the disease grew on it.
    ends_in_progression: bool = False
    is_maintenance: bool = False
    is_with_radiotherapy: bool = False
    # The chart goes on to say that the disease is advanced, or that it then spread.
    precedes_advance: bool = False
    precedes_spread: bool = False
    label: int | None = None
    outcome: Outcome | None = None
    date: str = ""
    # Its date is when it began, which does not tell when it was last given.
    is_dated_by_its_start: bool = False

    @property
    def last_given(self) -> str:
        return "" if self.is_dated_by_its_start and self.outcome != "ongoing" else self.date

    @property
    def is_in_the_course(self) -> bool:
        """It stands in the history proper, and not in a summary of it."""
        return bool(self.date or self.label) or "course section" in self.sentence.section


def describe(regimen: Regimen, stretch: list[Token], chart: Chart, today: date) -> None:
    regimen.date = latest_date(stretch, chart, today)
    regimen.is_dated_by_its_start = any(
        one.kind == "date"
        and one.value == regimen.date
        and _BEGUN.search(chart.text.lowered, max(0, one.start - _BEGUN_REACH), one.start)
        for one in stretch
    )
    regimen.is_with_radiotherapy = any(
        _is_radiotherapy(one, chart) and _is_concurrent(one, regimen, chart) for one in stretch
    )
    said = {role for token in regimen.tokens for role in token.context}
    if "medication section" in regimen.sentence.section or any("current" in one.roles for one in stretch):
        said.add("ongoing")
    if any("ended" in one.roles for one in stretch):
        said.discard("ongoing")
    if _was_stopped_for_harm(regimen, stretch, chart):
        regimen.outcome = "intolerant"
    regimen.outcome = regimen.outcome or next((_OUTCOMES[role] for role in _OUTCOMES if role in said), None)


def _was_stopped_for_harm(regimen: Regimen, stretch: list[Token], chart: Chart) -> bool:
    stop = _STOPPED_FOR.search(chart.text.lowered, regimen.tokens[0].start, stretch[-1].end)
    if stop is None:
        return False
    reason = next((one for one in stretch if one.start >= stop.end() and one.kind != "number"), None)
    is_an_illness = reason and reason.kind == "disease" and reason.roles.isdisjoint(("cancer", "spread"))
    return bool(stop["harm"] or is_an_illness)


def _is_concurrent(radiotherapy: Token, regimen: Regimen, chart: Chart) -> bool:
    first, last = regimen.tokens[0].start, regimen.tokens[-1].end
    between = (radiotherapy.end, first) if radiotherapy.start < first else (last, radiotherapy.start)
    return bool(_TOGETHER.fullmatch(chart.text.lowered, *between))


def _is_radiotherapy(token: Token, chart: Chart) -> bool:
    if token.kind == "number":
        return bool(token.value.unit == "gy")
    return token.kind == "procedure" and chart.vocabulary.is_a(token.id, RADIOTHERAPY)


def _meant_by(token: Token, diagnosis: str | None, vocabulary: Vocabulary) -> str:
    for cancer, regimen in _HOMONYMS.get(token.id, {}).items():
        if diagnosis and is_one_of(diagnosis, (cancer,), vocabulary) and (name := vocabulary.lookup(regimen)):
            return name.readings[0]
    return token.id


def drugs_of(tokens: list[Token], diagnosis: str | None, vocabulary: Vocabulary) -> dict[str, Token]:
    """A regimen's name stands for its drugs, and a class gives way to a member beside it."""
    drugs: dict[str, Token] = {}
    for token in tokens:
        parts = (split_term(term)[0] for term in vocabulary[_meant_by(token, diagnosis, vocabulary)].implies)
        active = [one for one in parts if "cancer drug" in sorts_of(one, vocabulary)]
        drugs |= dict.fromkeys(active or [token.id], token)
    classes = {broader for drug in drugs for broader in vocabulary.ancestors(drug)}
    return {drug: token for drug, token in drugs.items() if drug not in classes}

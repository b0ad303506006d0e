"""Whether a cancer trial is only for untreated or treated patients, and for early or advanced disease.

Rules miss this where it is spread over several sentences, so a model weighs all that the trial says.
"""

from collections.abc import Set
from itertools import pairwise
from typing import NamedTuple

from trialsift.model.concepts import CANCER_DRUGS
from trialsift.model.eligibility.atoms import METASTATIC
from trialsift.model.eligibility.projection import closed_by, closing_traits
from trialsift.model.eligibility.read import Reading
from trialsift.model.eligibility.requirements import (
    UNREAD,
    Exemption,
    Not,
    Received,
    Requirement,
    Staged,
    all_of,
)
from trialsift.model.eligibility.statements import Statement
from trialsift.model.eligibility.treatments import WIDE_CLASSES
from trialsift.model.eligibility.weights import Weights, log_odds, probability
from trialsift.model.text.staging import digits_of, numeral_of
from trialsift.model.text.tokens import TREATMENTS, Token
from trialsift.model.vocabulary.table import Vocabulary


class Sort(NamedTuple):
    requirement: Requirement
    # The usual patient of `projection.py` to whom such a trial is closed.
    closed_to: str


SORTS = {
    "untreated": Sort(
        Not(Received(CANCER_DRUGS, "current", unless=(Exemption(is_brief=True),))), "usual treated"
    ),
    "treated": Sort(Received(CANCER_DRUGS), "untreated"),
    "early": Sort(Not(METASTATIC), "metastatic"),
    "advanced": Sort(Staged("advanced"), "usual early"),
}
_RIVALS = (("untreated", "treated"), ("early", "advanced"))
_CLOSED_TO = frozenset(sort.closed_to for sort in SORTS.values())
# Opens the feature of a word of the inclusion criteria.
WORD = ":"
_LIKELY, _RULED = 0.45, 0.35
# From here a sort becomes a requirement, which `trust.py` then weighs like any other.
_NEARLY_SURE = 0.7


class Population(NamedTuple):
    chances: dict[str, float]
    # The features of each line that speaks of treatment or stage, and under None those of the headline.
    features: dict[int | None, set[str]]

    def sorts(self, closed: Set[str] = frozenset()) -> list[str]:
        """`closed` names the patients whom its requirements rule out, which speaks for a sort too."""
        chances = {
            name: chance + _RULED * (SORTS[name].closed_to in closed) for name, chance in self.chances.items()
        }
        best = (max(rivals, key=chances.__getitem__) for rivals in _RIVALS if chances)
        return [sort for sort in best if chances[sort] >= _LIKELY]


UNKNOWN = Population({}, {})


def population_of(reading: Reading, vocabulary: Vocabulary, weights: Weights) -> Population:
    by_line = features_of(reading, vocabulary)
    features = set().union(*by_line.values())
    return Population({sort: probability(weights.population[sort], features) for sort in SORTS}, by_line)


def require(population: Population, reading: Reading, vocabulary: Vocabulary, weights: Weights) -> None:
    """Adds what no rule has found to the line that most speaks for it."""
    eligibility = reading.eligibility
    closed = closing_traits(eligibility, vocabulary)
    for name in population.sorts():
        if population.chances[name] < _NEARLY_SURE or SORTS[name].closed_to in closed:
            continue
        common = [at for at in population.features if at is None or not eligibility.criteria[at].cohorts]
        odds = {at: round(log_odds(weights.population[name], population.features[at]), 6) for at in common}
        at, added = max(odds, key=odds.__getitem__), SORTS[name].requirement
        if at is None:
            eligibility.headline = all_of((eligibility.headline or UNREAD, added))
        else:
            line = eligibility.criteria[at]
            line.requirement = all_of((line.requirement or UNREAD, added))


def features_of(reading: Reading, vocabulary: Vocabulary) -> dict[int | None, set[str]]:
    eligibility = reading.eligibility
    headline = {f"closed {one}" for one in closing_traits(eligibility, vocabulary) & _CLOSED_TO}
    headline |= _words("title", reading.title_words) | _words("condition", reading.condition_words)
    for title in reading.titles:
        headline |= _names("title", title)
    found: dict[int | None, set[str]] = {None: headline}
    for at, (line, statement) in enumerate(zip(eligibility.criteria, reading.lines, strict=True)):
        place = "cohort" if line.cohorts else line.side
        if names := _names(place, statement):
            closed = closed_by(line.requirement or UNREAD, vocabulary) & _CLOSED_TO
            found[at] = names | {f"{place} closed {one}" for one in closed}
            if line.side == "inclusion":
                found[at] |= {f"{WORD}{word}" for word in reading.words[at].split()}
    return found


def _words(place: str, folded: str) -> set[str]:
    words = folded.split()
    return {f"{place}:{word}" for word in words} | {f"{place}:{a} {b}" for a, b in pairwise(words)}


def _names(place: str, statement: Statement) -> set[str]:
    found = set()
    for token, stance in statement.names:
        if (name := _name(token)) and not token.context.keys() & {"aside", "allergy"}:
            said = f"{place} {stance} {'no ' * ('negation' in token.context)}{name}"
            is_timed = "time" in token.context and "failure" not in token.context
            if not is_timed:
                found |= {said, *(f"{said} {role}" for role in token.context)}
    return found


def _name(token: Token) -> str:
    if token.kind == "extent":
        if "stage" in token.roles:
            return f"stage {numeral_of(token.value[0])}-{numeral_of(token.value[-1])}" if token.value else ""
        return f"M{digits_of(token.value.get('M', ()))}" if "tnm" in token.roles else min(token.roles)
    if token.kind not in TREATMENTS:
        return ""
    if token.kind == "therapy" or token.id in WIDE_CLASSES:
        return "therapy"
    return "drug" if "cancer drug" in token.roles else "procedure" if token.kind == "procedure" else ""

"""Weighs each thing that a line asks for: would a patient who lacks it truly be ruled out?

A requirement that was probably misread may pass but no longer fail. One that is in doubt only for words
that seldom matter may fail after all.
"""

from collections.abc import Iterator
from typing import NamedTuple

from trialsift.model.concepts import CANCER_DRUGS
from trialsift.model.eligibility.clauses import TARGETS
from trialsift.model.eligibility.judges.history import is_a_wait
from trialsift.model.eligibility.population import SORTS, Population
from trialsift.model.eligibility.projection import closed_by
from trialsift.model.eligibility.read import Reading
from trialsift.model.eligibility.requirements import (
    ANY_TREATMENT,
    UNREAD,
    AllOf,
    AnyOf,
    Atom,
    Carries,
    Diagnosed,
    Has,
    Measured,
    Received,
    Requirement,
    Staged,
    When,
    all_of,
    any_of,
    in_doubt,
    leaves,
)
from trialsift.model.eligibility.statements import Statement
from trialsift.model.eligibility.treatments import WIDE_CLASSES
from trialsift.model.eligibility.weights import Weights, probability
from trialsift.model.text.measures import scales
from trialsift.model.text.rules import word_list
from trialsift.model.text.tokens import TREATMENTS, Token
from trialsift.model.vocabulary.sorts import sorts_of
from trialsift.model.vocabulary.table import Vocabulary

# How likely a failure must be to be right: to stand, and to stand despite words that were not understood.
KEEP, PROMOTE = 0.7, 0.78
# A limit fails only where the chart names the same measure, which the weights cannot know.
KEEP_A_LIMIT = 0.45
_LEARNED = {sort.requirement: name for name, sort in SORTS.items()}
_MOST_LEAVES = 4
# One sentence that is short or wholly understood is taken at its word.
_PLAIN, _SHORT_LINE = "plain", 70


class Demand(NamedTuple):
    """One of the requirements of a line, all of which must hold."""

    # None for the headline.
    line: int | None
    as_read: Requirement
    # As it would be if the words that were not understood did not matter.
    firm: Requirement
    features: set[str]


def weigh(reading: Reading, population: Population, vocabulary: Vocabulary, weights: Weights) -> None:
    changes: dict[int | None, dict[Requirement, Requirement]] = {}
    for demand in demands_of(reading, population, vocabulary):
        chance, is_firm = probability(weights.trust, demand.features), demand.firm == demand.as_read
        is_a_limit = all(
            isinstance(one, Measured) and one.names != ("age",) for one, _ in leaves(demand.firm)
        )
        if is_firm and chance < (KEEP_A_LIMIT if is_a_limit else KEEP) and _PLAIN not in demand.features:
            changes.setdefault(demand.line, {})[demand.as_read] = in_doubt(demand.as_read)
        elif not is_firm and chance >= PROMOTE:
            changes.setdefault(demand.line, {})[demand.as_read] = demand.firm
    eligibility = reading.eligibility
    for at, changed in changes.items():
        if at is None:
            eligibility.headline = all_of(changed.get(one, one) for one in _parts(eligibility.headline))
        else:
            line = eligibility.criteria[at]
            line.requirement = all_of(changed.get(one, one) for one in _parts(line.requirement))


def demands_of(reading: Reading, population: Population, vocabulary: Vocabulary) -> Iterator[Demand]:
    eligibility = reading.eligibility
    places = [(None, eligibility.headline), *enumerate(line.requirement for line in eligibility.criteria)]
    for at, requirement in places:
        parts = [part for part in _parts(requirement) if not all(is_a_wait(atom) for atom, _ in leaves(part))]
        if not parts:
            continue
        statements = reading.titles if at is None else [reading.lines[at]]
        place = {f"parts {_size(len(parts))}"} | ({"title"} if at is None else _place(at, reading))
        for part in parts:
            firm = _firm(part)
            features = _features(firm, place | {"firm" if firm == part else "soft"}, statements, vocabulary)
            yield Demand(at, part, firm, features | _agreement(firm, population, vocabulary))


def _parts(requirement: Requirement | None) -> tuple[Requirement, ...]:
    return requirement.parts if isinstance(requirement, AllOf) else (requirement or UNREAD,)


def _firm(requirement: Requirement) -> Requirement:
    if isinstance(requirement, AnyOf):
        return any_of(_firm(part) for part in requirement.parts if part != UNREAD)
    if isinstance(requirement, AllOf):
        return all_of(map(_firm, requirement.parts))
    return When(requirement.case, _firm(requirement.then)) if isinstance(requirement, When) else requirement


def _place(at: int, reading: Reading) -> set[str]:
    line, sentences = reading.eligibility.criteria[at], len(reading.lines[at].sentences)
    is_nested = line.parent is not None and reading.lines[line.parent].lead.is_choice is not False
    is_simple = UNREAD not in _parts(line.requirement) or line.end - line.start <= _SHORT_LINE
    holds = {
        "nested": is_nested,
        "cohort": bool(line.cohorts),
        _PLAIN: is_simple and sentences == 1 and not is_nested,
    }
    return {line.side, f"sentences {_size(sentences)}", *(name for name in holds if holds[name])}


def _features(
    firm: Requirement, place: set[str], statements: list[Statement], vocabulary: Vocabulary
) -> set[str]:
    asked = list(leaves(firm))
    atom, is_wanted = asked[0]
    sign = "+" if is_wanted else "-"
    kind = f"{sign}{type(atom).__name__}"
    place = place | {f"leaves {_size(len(asked))}", type(firm).__name__}
    if len({(type(one), wanted) for one, wanted in asked}) > 1:
        place.add("mixed")
    softness = "soft" if "soft" in place else "firm"
    features = {*place, kind, *(f"{kind} {one}" for one in place)}
    for one, wanted in asked[:_MOST_LEAVES]:
        for trait in _traits(one, vocabulary):
            features |= {(said := f"{'+' if wanted else '-'}{trait}"), f"{said} {softness}"}
    if source := _source(atom, statements):
        number, tokens, at = source
        words = [word for token in tokens for word in token.gap]
        unread = [word for word in words if word not in word_list("plain")]
        shape = {f"sentence {_size(number)}", f"unread {_size(len(unread))}", f"position {_size(at)}"}
        shape |= {f"role {role}" for token in tokens if token.kind == "cue" for role in token.roles}
        shape |= {f"with {token.kind}" for token in tokens if token.kind != "cue" and token is not tokens[at]}
        shape |= {f"is {role}" for role in (*tokens[at].context, *tokens[at].roles)}
        shape |= _neighbours(tokens, at)
        features |= {*shape, *(f"{cross} {one}" for one in shape for cross in (kind, softness))}
        features |= {f"{sign}{word}" for word in words}
    else:
        features.add(f"{kind} from elsewhere")
    return features


def _neighbours(tokens: list[Token], at: int) -> set[str]:
    before, after = tokens[at].gap[-2:], tokens[at + 1].gap[:2]
    plain = word_list("plain")
    found = {f"before {word}" for word in before} | {f"after {word}" for word in after}
    found |= {"unread before"} if not plain.issuperset(before) else set()
    found |= {"unread after"} if not plain.issuperset(after) else set()
    found |= {f"follows {role}" for role in tokens[at - 1].roles if at and not before}
    return found | {f"precedes {role}" for role in tokens[at + 1].roles if not after}


def _traits(atom: Atom, vocabulary: Vocabulary) -> list[str]:
    if isinstance(atom, Staged):
        return [atom.state]
    if isinstance(atom, Measured):
        return [atom.names[0] if atom.names[0] in scales() else "some measure"]
    if isinstance(atom, Diagnosed):
        return [f"cancers {_size(len(atom.ids))}"]
    if isinstance(atom, Received):
        is_any = atom.id in (ANY_TREATMENT, CANCER_DRUGS) or atom.id in WIDE_CLASSES
        name = atom.id if is_any else min(sorts_of(atom.id, vocabulary), default="other drug")
        flags = {"lines": atom.least_lines > 1, "failed": atom.has_failed, "ongoing": atom.is_ongoing}
        flags |= {f"for {atom.setting}": True, "unless": bool(atom.unless)}
        return [name, *(f"{head} {flag}" for flag in flags if flags[flag] for head in (name, "treatment"))]
    if isinstance(atom, Has):
        depth = f"depth {_size(len(vocabulary.ancestors(atom.id)))}"
        flags = {"states": bool(atom.states), "window": bool(atom.within_days), "other": atom.is_other}
        return [
            atom.id,
            depth,
            *sorts_of(atom.id, vocabulary),
            *(f"illness {one}" for one in flags if flags[one]),
        ]
    return [atom.id.partition(":")[0], atom.id] if isinstance(atom, Carries) else []


def _source(atom: Atom, statements: list[Statement]) -> tuple[int, list[Token], int] | None:
    """The first token that may have given the atom: its sentence's number, that sentence, and its place."""
    for statement in statements:
        for number, tokens in enumerate(statement.sentences):
            for at, token in enumerate(tokens):
                if token.kind in TARGETS and _gives(token, atom):
                    return number, tokens, at
    return None


def _gives(token: Token, atom: Atom) -> bool:
    if isinstance(atom, Measured):
        return token.kind == "measure" and token.value[0].names == atom.names
    if isinstance(atom, Staged):
        return token.kind == "extent" and bool(token.roles & {atom.state, "tnm", "adjuvant", "nonmetastatic"})
    if isinstance(atom, Diagnosed):
        return token.id in atom.ids
    if atom.id in (ANY_TREATMENT, CANCER_DRUGS) and token.kind == "extent":
        return bool(token.roles & {"untreated", "pretreated", "first line", "second line", "third line"})
    return token.id == atom.id or (
        token.kind in TREATMENTS and not token.id and atom.id in (ANY_TREATMENT, CANCER_DRUGS)
    )


def _agreement(firm: Requirement, population: Population, vocabulary: Vocabulary) -> set[str]:
    """Whether the trial as a whole is for the patients whom this requirement lets in."""
    if not population.chances:
        return set()
    closed = closed_by(firm, vocabulary)
    fifths = {
        name: int(population.chances[name] * 5) for name, sort in SORTS.items() if sort.closed_to in closed
    }
    found = {f"{head} {fifth}" for name, fifth in fifths.items() for head in (name, "population")}
    return found | {f"learned {_LEARNED[firm]}"} if firm in _LEARNED else found


def _size(count: int) -> int:
    return count.bit_length()

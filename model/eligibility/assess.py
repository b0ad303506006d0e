"""Sets a patient against a trial's requirements: each passes, fails or is unknown."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from typing import Any

from trialsift.model.eligibility.checklist import Checklist, Item, Question, Tally, Verdict
from trialsift.model.eligibility.judges.answer import Answer, Truth, every, first_day, opposite, some
from trialsift.model.eligibility.judges.history import HistoryJudge, is_a_wait
from trialsift.model.eligibility.judges.illnesses import IllnessJudge
from trialsift.model.eligibility.judges.markers import MarkerJudge
from trialsift.model.eligibility.judges.stage import staged
from trialsift.model.eligibility.judges.values import ValueJudge
from trialsift.model.eligibility.requirements import (
    AllOf,
    AnyOf,
    Atom,
    Carries,
    Criterion,
    Diagnosed,
    Eligibility,
    FitFor,
    Has,
    Measured,
    Not,
    Received,
    Requirement,
    Staged,
    Unread,
    When,
    leaves,
)
from trialsift.model.eligibility.sides import is_bare_heading
from trialsift.model.patient import Patient
from trialsift.model.text.measures import scales
from trialsift.model.vocabulary.table import Vocabulary

_VERDICTS: dict[Truth, Verdict] = {True: "passes", False: "fails", None: "unknown"}
_FIELDS = ("diagnosis", "stage", "treated", "prior_lines", "fitness")
_NOT_CHECKED = "Not checked: read this criterion yourself"
_MOST_REMEMBERED = 100_000
_MOST_SUBJECTS = 3


class Assessor:
    """Remembers each answer, since trials ask the same things."""

    def __init__(self, patient: Patient, vocabulary: Vocabulary, today: date | None = None) -> None:
        today = first_day(patient.as_of) if patient.as_of else today or date.today()
        markers = MarkerJudge(patient, vocabulary)
        illnesses = IllnessJudge(patient, vocabulary, today, markers)
        history = HistoryJudge(patient, vocabulary, today)
        self._judges: dict[type[Atom], Callable[[Any], Answer]] = {
            Has: illnesses.has,
            Diagnosed: illnesses.diagnosed,
            Carries: markers.answer,
            Received: history.received,
            FitFor: history.fit_for,
            Staged: partial(staged, patient),
            Measured: ValueJudge(patient).answer,
        }
        self._answers: dict[Atom, Answer] = {}

    def holds(self, requirement: Requirement) -> Truth:
        if type(requirement) is Not:
            return opposite(self._answer(requirement.atom).value)
        if type(requirement) is Unread:
            return None
        if type(requirement) is AllOf:
            return every(map(self.holds, requirement.parts))
        if type(requirement) is AnyOf:
            return some(map(self.holds, requirement.parts))
        if type(requirement) is When:
            return some((opposite(self.holds(requirement.case)), self.holds(requirement.then)))
        return self._answer(requirement).value

    def tally(self, eligibility: Eligibility) -> Tally:
        """Of the best cohort."""
        return self.tallies(eligibility)[0]

    def failures(self, eligibility: Eligibility, cohort: str | None, text: str, title: str) -> list[Item]:
        """`text` is the whole criteria."""
        lines = [
            line
            for line in _lines_of(eligibility, cohort)
            if line.requirement and self.holds(line.requirement) is False
        ]
        items = [self._item(line, text) for line in lines]
        if eligibility.headline and self.holds(eligibility.headline) is False:
            items.append(self._title_item(eligibility.headline, title))
        return items

    def checklists(self, eligibility: Eligibility, text: str, title: str = "") -> list[Checklist]:
        """One for each cohort, the best first."""
        return [
            Checklist(
                one.cohort,
                one.passes,
                one.fails,
                one.unknown,
                self.items(eligibility, text, title, one.cohort),
            )
            for one in self.tallies(eligibility)
        ]

    def items(
        self, eligibility: Eligibility, text: str, title: str = "", cohort: str | None = None
    ) -> list[Item]:
        """Every line in its outline; with a cohort, less those of other cohorts."""
        items = [self._title_item(eligibility.headline, title)] if eligibility.headline and title else []
        positions: dict[int, int] = {}
        for at, line in enumerate(eligibility.criteria):
            is_plain_heading = line.is_heading and is_bare_heading(text[line.start : line.end])
            if not is_plain_heading and (cohort is None or not line.cohorts or cohort in line.cohorts):
                item = self._item(line, text)
                item.parent = None if line.parent is None else positions.get(line.parent)
                item.depth = 0 if item.parent is None else items[item.parent].depth + 1
                positions[at] = len(items)
                items.append(item)
        return items

    def questions(self, eligibility: Eligibility, cohort: str | None) -> set[Question]:
        """The missing facts, each of which could alone make a criterion fail."""
        asked = [line.requirement for line in _lines_of(eligibility, cohort)] + [eligibility.headline]
        return {
            question for one in asked if one and self.holds(one) is None for question in self._missing(one)
        }

    def tallies(self, eligibility: Eligibility) -> list[Tally]:
        """Of each cohort, the best first."""
        common = {True: 0, False: 0, None: 0}
        own = {cohort: dict(common) for cohort in eligibility.cohorts}
        if eligibility.headline:
            common[self.holds(eligibility.headline)] += 1
        for line in eligibility.criteria:
            if line.requirement:
                value = self.holds(line.requirement)
                for cohort in line.cohorts:
                    own[cohort][value] += 1
                common[value] += not line.cohorts
        tallies = [
            Tally(name, *(common[value] + counts[value] for value in _VERDICTS))
            for name, counts in own.items()
        ]
        return sorted(tallies, key=lambda one: (one.fails, -one.passes)) or [Tally(None, *common.values())]

    def _answer(self, atom: Atom) -> Answer:
        answer = self._answers.get(atom)
        if answer is None:
            if len(self._answers) > _MOST_REMEMBERED:
                self._answers.clear()
            answer = self._answers[atom] = self._judges[type(atom)](atom)
        return answer

    def _item(self, line: Criterion, text: str) -> Item:
        item = Item(
            text[line.start : line.end],
            line.side,
            "unknown",
            "",
            span=(line.start, line.end),
            bullet=line.bullet,
            cohorts=list(line.cohorts),
        )
        if line.requirement:
            self._judge(item, line.requirement)
        elif line.is_heading or item.text.endswith(":"):
            item.kind, item.reason = "heading", "A heading"
        else:
            item.kind, item.reason = "detail", "Adds to another criterion, and rules nobody out by itself"
        return item

    def _title_item(self, requirement: Requirement, title: str) -> Item:
        item = Item(title, "inclusion", "unknown", "", kind="title")
        self._judge(item, requirement)
        return item

    def _judge(self, item: Item, requirement: Requirement) -> None:
        value = self.holds(requirement)
        item.verdict = _VERDICTS[value]
        deciding = [leaf for leaf in self._deciding(requirement, value) if self._is_named(leaf[0])]
        if not deciding:
            met = [
                self._answer(atom).subject
                for atom, is_wanted in self._deciding(requirement, True)
                if is_wanted
            ]
            item.reason = f"Fits {_listed(met, 'and')}; read the rest yourself" if met else _NOT_CHECKED
            return
        deciding.sort(key=lambda leaf: not self._answer(leaf[0]).fact)
        first, is_wanted = deciding[0]
        atoms = [atom for atom, wanted in deciding if wanted == is_wanted or value is None]
        answers = list(map(self._answer, atoms))
        item.id, item.fact = answers[0].id, "; ".join(dict.fromkeys(one.fact for one in answers if one.fact))
        subjects = _subjects(atoms, answers)
        if value is None:
            may_be_recent = any(one.fact and not one.is_beside_the_point for one in answers)
            is_wait = may_be_recent and (
                is_a_wait(first) or (isinstance(first, Received) and first.is_ongoing)
            )
            item.reason = (
                f"May need a wait: excludes {subjects[0]}"
                if is_wait
                else f"Not settled: {_listed(subjects, 'or')}"
            )
        elif value:
            is_exempt = (
                isinstance(first, Received) and first.unless and item.fact.startswith(("had ", "is on "))
            )
            verb = "Fits" if is_wanted else "Falls under an exception to" if is_exempt else "Is clear of"
            item.reason = f"{verb} {_listed(subjects, 'and')}"
        elif is_wanted:
            verb = "Is for" if all(isinstance(atom, Diagnosed | Staged) for atom in atoms) else "Needs"
            item.reason = f"{verb} {_listed(subjects, 'or' if _is_choice(requirement, first) else 'and')}"
        else:
            item.reason = f"Excludes {_listed(subjects, 'and')}"

    def _is_named(self, atom: Atom) -> bool:
        """The words before a number may be no measure at all, unless the chart has it too."""
        return not isinstance(atom, Measured) or atom.names[0] in scales() or bool(self._answer(atom).fact)

    def _deciding(self, requirement: Requirement, value: Truth) -> Iterator[tuple[Atom, bool]]:
        """The leaves that have `value`, each with whether it is wanted."""
        if isinstance(requirement, AllOf | AnyOf):
            for part in requirement.parts:
                if self.holds(part) is value or (
                    value and isinstance(part, AllOf) and self.holds(requirement) is None
                ):
                    yield from self._deciding(part, value)
        elif isinstance(requirement, When):
            if self.holds(requirement.then) is value:
                yield from self._deciding(requirement.then, value)
            else:
                yield from (
                    (atom, not is_wanted)
                    for atom, is_wanted in self._deciding(requirement.case, opposite(value))
                )
        elif not isinstance(requirement, Unread) and self.holds(requirement) is value:
            yield (requirement.atom, False) if isinstance(requirement, Not) else (requirement, True)

    def _missing(self, requirement: Requirement) -> Iterator[Question]:
        if isinstance(requirement, AllOf | AnyOf):
            open_parts = [part for part in requirement.parts if self.holds(part) is None]
            if isinstance(requirement, AllOf) or not any(isinstance(part, Unread) for part in open_parts):
                for part in open_parts:
                    yield from self._missing(part)
        elif isinstance(requirement, When):
            if self.holds(requirement.case):
                yield from self._missing(requirement.then)
        elif not isinstance(requirement, Unread):
            atom = requirement.atom if isinstance(requirement, Not) else requirement
            answer = self._answer(atom)
            is_recent = isinstance(atom, Received) and (atom.within_days or atom.is_ongoing)
            if not (answer.fact or is_recent) and self._is_named(atom):
                yield _question(atom, answer.id)


def _subjects(atoms: list[Atom], answers: list[Answer]) -> list[str]:
    """Of several limits on one measure, the first is the rule and the others are leeway."""
    subjects: dict[object, str] = {}
    for atom, answer in zip(atoms, answers, strict=True):
        subjects.setdefault(atom.names if isinstance(atom, Measured) else atom, answer.subject)
    return list(subjects.values())


def _question(atom: Atom, missing: str) -> Question:
    if missing in _FIELDS:
        return Question(missing, "field")
    if isinstance(atom, Carries | Received):
        return Question(missing, "marker" if isinstance(atom, Carries) else "therapy")
    return Question(missing, "measure" if isinstance(atom, Measured) else "finding")


def _is_choice(requirement: Requirement, atom: Atom) -> bool:
    """Whether the atom stands among alternatives."""
    if isinstance(requirement, When):
        return _is_choice(requirement.then, atom)
    if isinstance(requirement, AllOf):
        return any(_is_choice(part, atom) for part in requirement.parts)
    return isinstance(requirement, AnyOf) and (atom, True) in leaves(requirement)


def _lines_of(eligibility: Eligibility, cohort: str | None) -> list[Criterion]:
    return [line for line in eligibility.criteria if not line.cohorts or cohort in line.cohorts]


def _listed(subjects: list[str], joint: str) -> str:
    *others, last = list(dict.fromkeys(subjects))[: _MOST_SUBJECTS + 1]
    if len(others) == _MOST_SUBJECTS:
        last = "more"
    return f"{', '.join(others)} {joint} {last}" if others else last

"""What to ask next: the few missing facts that would settle most of the leading trials."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from trialsift.expander.results.checklists import Checker
from trialsift.expander.results.topics import Topic, TopicKind, Topics
from trialsift.model.eligibility.assess import Assessor
from trialsift.model.eligibility.requirements import Atom, Criterion, Eligibility, decode_eligibility, leaves
from trialsift.model.patient import Patient
from trialsift.model.patient_json import stated_fields
from trialsift.model.queries.resolve import merged, resolved
from trialsift.model.trial import TaggedTrial

LEADING_TRIALS = 50
MOST_QUESTIONS = 5
# How evenly patients divide on a fact. Nearly every trial bars an ECOG of 3 or hepatitis, but few have them.
_WEIGHTS: dict[TopicKind, float] = {
    "marker": 1.0,
    "treatment": 1.0,
    "stage": 1.0,
    "fitness": 0.6,
    "spread": 0.4,
    "performance": 0.2,
    "illness": 0.05,
}


class Choice(Struct):
    label: str
    # Fields of a patient. A list is added to the patient's own, and any other value replaces it.
    patch: dict[str, Any]
    # How many more of the trials would then fail.
    fails: int


class NextQuestion(Struct):
    id: str
    kind: TopicKind
    label: str
    # Of the `among` leading hits, those that have no failure yet and get one under some answer.
    decides: int
    among: int
    answers: list[Choice]


class _Asked:
    """What the trials ask under one topic."""

    def __init__(self) -> None:
        self.atoms: list[Atom] = []
        self.lines: dict[int, list[Criterion]] = defaultdict(list)


def next_questions(checker: Checker, trials: Sequence[TaggedTrial]) -> list[NextQuestion]:
    trials = trials[:LEADING_TRIALS]
    eligibilities = [decode_eligibility(trial.eligibility) for trial in trials]
    required = (line.requirement for one in eligibilities for line in _lines(one) if line.requirement)
    topics = Topics(
        checker.patient, checker.vocabulary, (atom for one in required for atom, _ in leaves(one))
    )
    asked = defaultdict[str, _Asked](_Asked)
    cohorts: dict[int, list[str]] = {}
    for at, (trial, eligibility) in enumerate(zip(trials, eligibilities, strict=True)):
        tallies = [tally for tally in checker.assessor.tallies(eligibility) if not tally.fails]
        if tallies and not checker.limits(trial):
            cohorts[at] = [tally.cohort for tally in tallies if tally.cohort is not None]
            for topic_id, line, atoms in _open_lines(eligibility, cohorts[at], checker.assessor, topics):
                asked[topic_id].atoms += atoms
                asked[topic_id].lines[at].append(line)

    found = [(topic, one) for name, one in asked.items() if (topic := topics.topic(name, one.atoms))]
    questions: list[NextQuestion] = []
    # No topic decides more trials than ask of it, so most never need trying.
    for topic, one in sorted(found, key=lambda pair: -_WEIGHTS[pair[0].kind] * len(pair[1].lines)):
        if len(questions) == MOST_QUESTIONS and _worth(questions[-1]) >= _WEIGHTS[topic.kind] * len(
            one.lines
        ):
            break
        parts = {at: Eligibility(lines, cohorts[at]) for at, lines in one.lines.items()}
        if (question := _tried(topic, parts, checker, len(trials))).decides:
            questions = sorted([*questions, question], key=_worth, reverse=True)[:MOST_QUESTIONS]
    return questions


def _worth(question: NextQuestion) -> float:
    return _WEIGHTS[question.kind] * question.decides


def _lines(eligibility: Eligibility) -> list[Criterion]:
    return [Criterion(0, 0, "inclusion", eligibility.headline), *eligibility.criteria]


def _open_lines(
    eligibility: Eligibility, cohorts: list[str], assessor: Assessor, topics: Topics
) -> Iterator[tuple[str, Criterion, list[Atom]]]:
    """Each criterion that a missing fact could fail, once for each topic, with its undecided atoms."""
    for line in _lines(eligibility):
        own = tuple(cohort for cohort in line.cohorts if cohort in cohorts)
        if line.requirement is None or (line.cohorts and not own):
            continue
        if missing := assessor.questions(Eligibility(headline=line.requirement), None):
            atoms = [atom for atom, _ in leaves(line.requirement) if assessor.holds(atom) is None]
            line = Criterion(0, 0, line.side, line.requirement, cohorts=own)
            for topic_id in sorted({topics.id_of(question, atoms) or "" for question in missing} - {""}):
                yield topic_id, line, atoms


def _tried(topic: Topic, parts: dict[int, Eligibility], checker: Checker, among: int) -> NextQuestion:
    """Judges the trials again under each answer."""

    def failing(patch: Patient) -> set[int]:
        patient = merged(checker.patient, resolved(patch, checker.vocabulary))
        assessor = Assessor(patient, checker.vocabulary, checker.today)
        return {at for at, part in parts.items() if assessor.tally(part).fails}

    outcomes = {label: failing(patch) for label, patch in topic.answers.items()}
    answers = [
        Choice(label, stated_fields(topic.answers[label]), len(ats)) for label, ats in outcomes.items()
    ]
    return NextQuestion(
        topic.id, topic.kind, topic.label, len(set().union(*outcomes.values())), among, answers
    )

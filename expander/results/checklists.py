"""The patient set against a stored trial, or against any protocol's text."""

from datetime import date

from msgspec import Struct

from trialsift.expander.expansion.intake import understand
from trialsift.expander.filters.structured import limit_conflicts
from trialsift.expander.results.outline import details_of, line_at, parents_of
from trialsift.expander.results.reasons import Conflict
from trialsift.model.eligibility.assess import Assessor
from trialsift.model.eligibility.checklist import Checklist, Item, Tally
from trialsift.model.eligibility.requirements import Eligibility, decode_eligibility
from trialsift.model.errors import InputError
from trialsift.model.patient import Patient
from trialsift.model.query import Edits
from trialsift.model.tags.annotate import Annotator
from trialsift.model.text.folding import squeeze_spaces
from trialsift.model.text.wrapping import unwrap
from trialsift.model.trial import TaggedTrial, Trial
from trialsift.model.vocabulary.table import Vocabulary

MAX_CRITERIA_CHARACTERS = 100_000


class ProtocolCheck(Struct):
    """Every line of a protocol with its verdict, whichever cohort it is for."""

    items: list[Item]
    # The best cohort, and then each of them.
    checklist: Tally
    cohorts: list[Tally]
    patient: Patient


class Checker:
    def __init__(
        self,
        patient: Patient,
        vocabulary: Vocabulary,
        today: date | None = None,
        assessor: Assessor | None = None,
    ) -> None:
        self.patient, self.vocabulary, self.today = patient, vocabulary, today
        self.assessor = assessor or Assessor(patient, vocabulary, today)

    def limits(self, trial: Trial) -> list[Conflict]:
        """The limits of age and sex that the patient does not fit."""
        return list(limit_conflicts(trial, self.patient))

    def summary(self, trial: TaggedTrial) -> tuple[Tally, list[Conflict]]:
        """The best cohort's counts, and what fails in it."""
        eligibility = decode_eligibility(trial.eligibility)
        tally, limits = self.assessor.tally(eligibility), self.limits(trial)
        failures = (
            self.assessor.failures(eligibility, tally.cohort, trial.criteria, _title(trial))
            if tally.fails
            else []
        )
        tally.fails += len(limits)
        return tally, [*limits, *(_conflict(item, eligibility, trial.criteria) for item in failures)]

    def checklists(self, trial: TaggedTrial) -> list[Checklist]:
        """One for each cohort, the best first."""
        checklists = self.assessor.checklists(
            decode_eligibility(trial.eligibility), trial.criteria, _title(trial)
        )
        limits = [
            Item(limit.sentence, "inclusion", "fails", limit.reason, id=limit.id, kind="limit")
            for limit in self.limits(trial)
        ]
        for checklist in checklists:
            checklist.items += limits
            checklist.fails += len(limits)
        return checklists

    def check(self, criteria: str) -> ProtocolCheck:
        if not criteria.strip():
            raise InputError(
                "The criteria are empty; give the protocol's inclusion and exclusion criteria as text."
            )
        if len(criteria) > MAX_CRITERIA_CHARACTERS:
            raise InputError(
                f"The criteria have {len(criteria):,} characters, over the limit of "
                f"{MAX_CRITERIA_CHARACTERS:,}; "
                "paste only the protocol's section on eligibility."
            )
        plain, _ = squeeze_spaces(unwrap(criteria))
        trial = Annotator(self.vocabulary, is_for_many=False).annotate(Trial("", criteria=plain))
        eligibility = decode_eligibility(trial.eligibility)
        tallies = self.assessor.tallies(eligibility)
        items = self.assessor.items(eligibility, trial.criteria)
        return ProtocolCheck(items, tallies[0], tallies, self.patient)


def check_protocol(criteria: str, text: str, edits: Edits, vocabulary: Vocabulary) -> ProtocolCheck:
    if not text.strip() and edits.patient is None:
        raise InputError("There is no patient to check; describe one in words, or give files or JSON.")
    return Checker(understand(text, vocabulary, edits).patient, vocabulary).check(criteria)


def _title(trial: Trial) -> str:
    return trial.title or trial.official_title or "; ".join(trial.conditions)


def _conflict(item: Item, eligibility: Eligibility, criteria: str) -> Conflict:
    conflict = Conflict(item.id, item.reason, item.text, "title", fact=item.fact)
    if item.span:
        line = eligibility.criteria, line_at(eligibility.criteria, item.span[0]), criteria
        conflict.place, conflict.parents, conflict.details = item.side, parents_of(*line), details_of(*line)
    return conflict

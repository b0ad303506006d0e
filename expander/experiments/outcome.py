"""What an offline comparison finds. Its JSON is this, field for field."""

from msgspec import Struct

from trialsift.expander.experiments.listings import Pairing
from trialsift.expander.experiments.verdicts import Difference, Verdict
from trialsift.expander.results.wording import count

FORMAT = 1


class ArmSummary(Struct):
    name: str
    index: str
    # Queries with no results.
    empty: int
    median_ms: float
    p95_ms: float
    # The mean of each metric; empty without judgments.
    scores: dict[str, float]


class Coverage(Struct):
    """How much of the judgments could be used."""

    judged_trials: int
    missing_trials: int
    scored_queries: int
    # Queries that have no relevant trial in the index, and judged topics that were not among the queries.
    unscored_queries: list[str]
    absent_topics: list[str]


class QueryContrast(Struct):
    topic: str
    query: str
    lists: Pairing
    # The baseline's and the arm's score on the verdict's metric, if the query is scored.
    scores: tuple[float, float] | None

    @property
    def gain(self) -> float:
        return self.scores[1] - self.scores[0] if self.scores else 0.0


class Contrast(Struct):
    """One arm against the baseline."""

    arm: str
    baseline: str
    overlap: float
    rank_change: float
    differences: dict[str, Difference]
    verdict: Verdict | None
    # The most changed first: by score if there are judgments, and then by rank.
    queries: list[QueryContrast]


class Comparison(Struct):
    format: int
    queries: int
    # How many results of each list are set side by side.
    size: int
    # The metric of the verdicts. Like `coverage`, None without judgments.
    metric: str | None
    coverage: Coverage | None
    # The baseline is first.
    arms: list[ArmSummary]
    contrasts: list[Contrast]

    def worse_arms(self) -> list[str]:
        return [each.arm for each in self.contrasts if each.verdict and each.verdict.outcome == "worse"]

    def notes(self) -> list[str]:
        if not (coverage := self.coverage):
            return ["Without judgments this shows what changed, not which arm is better."]
        notes = []
        if missing := coverage.missing_trials:
            notes.append(
                f"The index lacks {missing:,} of the {coverage.judged_trials:,} judged trials; "
                "their judgments are left out."
            )
        if unscored := coverage.unscored_queries:
            notes.append(f"Not scored, for want of a relevant trial in the index: {_some(unscored)}.")
        if absent := coverage.absent_topics:
            notes.append(f"Judged, but not in the topics file: {_some(absent)}.")
        return notes


def _some(topics: list[str]) -> str:
    return f"{count(len(topics), 'topic')} ({', '.join(topics[:10])}{', ...' if topics[10:] else ''})"

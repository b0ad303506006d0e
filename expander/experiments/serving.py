"""The results that one visitor gets during an experiment."""

from collections.abc import Sequence
from random import Random

from msgspec import Struct
from msgspec.structs import replace

from trialsift.expander.expansion.arms import Arm, Expansion
from trialsift.expander.expansion.case import Case
from trialsift.expander.experiments.interleaving import team_draft
from trialsift.expander.experiments.live import Experiment
from trialsift.expander.request import MAX_DEPTH, MAX_SIZE, SearchRequest
from trialsift.expander.results.explain import Explainer
from trialsift.expander.results.hits import Results, make_hit
from trialsift.expander.results.questions import next_questions
from trialsift.expander.search import Searcher


class Served(Struct):
    results: Results
    # As in an impression.
    leader: int
    trials: list[tuple[str, int | None]]


def serve(
    searcher: Searcher, experiment: Experiment, visitor: str, search: str, asked: SearchRequest
) -> Served:
    if experiment.method == "interleave":
        # The same coins on every page of a search, so that none repeats or skips a trial.
        return _interleaved(searcher.pinned(), experiment.arms, Random(search), asked)
    position = experiment.assigned(visitor)
    results = searcher.search(replace(asked, arm=experiment.arms[position]))
    return Served(results, position, [(hit.nct_id, position) for hit in results.hits])


def _interleaved(searcher: Searcher, arms: Sequence[Arm], coin: Random, asked: SearchRequest) -> Served:
    # One explanation for all, or a trial's marks and conflicts would give its arm away and sway the clicks.
    expansion = _combined([searcher.expand(asked.q, arm, asked.edits) for arm in arms])
    is_ranked = asked.sort == "fit"
    either = replace(asked, arm=expansion.arm, size=0 if is_ranked else asked.size)
    results = replace(searcher.search(either, found_by=arms), expansion=expansion)
    if not is_ranked:
        return Served(results, 0, [])

    end = asked.offset + asked.size
    # One more than is shown, so that a list that was cut is not taken for one that ran out.
    rankings = [_first(searcher, replace(asked, arm=arm), min(end + 1, MAX_DEPTH)) for arm in arms]
    leader, draft = team_draft(rankings, coin)
    page = list(draft.items())[asked.offset : end]
    explainer = Explainer(Case(expansion, searcher.generation().vocabulary))
    trials = searcher.trials([trial for trial, _ in page])
    hits = [make_hit(trial, explainer, asked.filters.near) for trial in trials]
    searcher.mark_home(hits, trials)
    questions = None if results.questions is None else next_questions(explainer.checker, trials)
    return Served(replace(results, hits=hits, questions=questions), leader, page)


def _combined(expansions: Sequence[Expansion]) -> Expansion:
    """What any of the arms added, and nothing else."""
    arms = [each.arm for each in expansions if each.arm.synonyms] or [expansions[0].arm]
    arm = replace(
        arms[-1],
        related=any(arm.related for arm in arms),
        drugs=any(arm.drugs for arm in arms),
        recommended=any(arm.recommended for arm in arms),
    )
    additions = {(one.id, one.origin): one for each in expansions for one in each.additions}
    return replace(expansions[0], arm=arm, additions=list(additions.values()))


def _first(searcher: Searcher, asked: SearchRequest, depth: int) -> list[str]:
    pages = (
        replace(asked, offset=offset, size=min(MAX_SIZE, depth - offset), facets=False)
        for offset in range(0, depth, MAX_SIZE)
    )
    return [trial for page in pages for trial, _ in searcher.ranked_ids(page)]
